package contest

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/berth-planner/berth/internal/platform/kubernetes/controlplane"
	"github.com/berth-planner/berth/model"
)

// schedule has a real control plane make a problem's pods, and then starts its scheduler on them.
func (rules Rules) schedule(ctx context.Context, result *Result) error {
	text, units := "", result.Problem.Units
	for _, name := range result.Problem.request.Inputs {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		text += "\n---\n" + string(data)
	}
	if !strings.Contains(text, "apiVersion") {
		result.Status, result.Note = Skipped, "these are not Kubernetes' files"
		return nil
	}
	cluster, err := controlplane.Start(ctx, rules.Kubernetes)
	if err != nil {
		return err
	}
	defer cluster.Close()
	cluster.NeverReady = !strings.Contains(text, "StatefulSet") // whose pods wait for each other
	if err := cluster.Apply(text); err != nil {
		return err
	}
	if _, err := cluster.Await("the first pod", func(pods []*controlplane.Pod) bool { return len(pods) > 0 }); err != nil {
		return err
	}
	if _, err := cluster.Settle(func(pods []*controlplane.Pod) bool { return len(pods) >= units }); err != nil {
		return err
	}
	if err := cluster.Schedule(false); err != nil {
		return err
	}
	start, bound := time.Now(), 0
	_, err = cluster.Settle(func(pods []*controlplane.Pod) bool {
		if now := controlplane.Bound(pods); now > bound {
			bound, result.Seconds = now, time.Since(start).Seconds()
		}
		return bound >= units
	})
	if result.Status, result.Note = model.Feasible, "0 left Pending"; bound < units {
		result.Status, result.Note = model.Unknown, fmt.Sprint(units-bound, " left Pending")
	}
	return err
}
