package contest

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/berth-planner/berth/internal/platform/kubernetes/controlplane"
	"github.com/berth-planner/berth/model"
)

// schedule has a real control plane make a problem's pods, and then starts its scheduler on them.
func (rules Rules) schedule(ctx context.Context, result *Result) error {
	cluster, err := controlplane.Start(ctx, rules.Kubernetes)
	if err != nil {
		return err
	}
	defer cluster.Close()
	text, units := "", result.Problem.Units
	for _, name := range result.Problem.files {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		text += "\n---\n" + string(data)
	}
	if err := cluster.Apply(text); err != nil {
		return err
	}
	if pods, err := cluster.Settle(func(pods []*controlplane.Pod) bool { return len(pods) >= units }); err != nil {
		return err
	} else if len(pods) == 0 {
		result.Status, result.Note = Skipped, "the files make no pods"
		return nil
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
