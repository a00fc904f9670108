package bench

import (
	"bytes"
	"context"
	"io"
	"os"
	"regexp"
	"testing"
	"testing/fstest"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/bench/internal/contest"
	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/model"
)

// BenchmarkMakingRoom sets a replan of 10,000 hosts, 90% full, against their plain solve. A tenth of the
// hosts with an SSD have lost it, so their units need room on the others.
func BenchmarkMakingRoom(b *testing.B) {
	spec := generate.Default("planted", 10_000)
	spec.Fill = 0.9
	problem, err := generate.New(spec)
	var previous bytes.Buffer
	if err != nil || contest.WritePlan(&previous, problem.Hidden) != nil {
		b.Fatal(err)
	}
	changed := regexp.MustCompile(`(node-\d*0: .*)disk: ssd`).ReplaceAll(problem.YAML, []byte("${1}disk: hdd"))
	files := fstest.MapFS{"site.yaml": {Data: changed}, "plan.json": {Data: previous.Bytes()}}
	var replan, solve float64
	var result *berth.Result
	for b.Loop() {
		solve += timeSolve(b, problem.YAML)
		replan += timed(func() {
			result = berth.Run(b.Context(), files, berth.Request{Inputs: []string{"site.yaml"}, Previous: "plan.json"})
			if err := result.Write(io.Discard, berth.Style{Format: "json"}); err != nil || result.Plan == nil {
				b.Fatal(result.Status, result.Diagnostics, err)
			}
		})
	}
	reportRatio(b, "sec", replan, solve)
	b.ReportMetric(float64(result.Cost.Moves), "moves")
	b.ReportMetric(float64(result.Bound[model.Moves]), "bound")
}

// BenchmarkFirstPlan sets the time to a first plan with hosts as the first objective against the
// default's, on the page's example of 1,000 hosts.
func BenchmarkFirstPlan(b *testing.B) {
	untilPlan := func(objectives ...model.Objective) (seconds float64) {
		ctx, cancel := context.WithCancel(b.Context())
		defer cancel()
		start := time.Now()
		berth.Run(ctx, os.DirFS("../wasm/examples"), berth.Request{Inputs: []string{"fleet"}, Objectives: objectives, Progress: func(p berth.Progress) {
			if p.Cost != nil && seconds == 0 {
				seconds = time.Since(start).Seconds()
				cancel()
			}
		}})
		if seconds == 0 {
			b.Fatal("no plan")
		}
		return seconds
	}
	var packing, usual float64
	for b.Loop() {
		packing += untilPlan(model.Hosts, model.Penalty)
		usual += untilPlan()
	}
	reportRatio(b, "sec", packing, usual)
}
