package bench

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/model"
)

// solved gives a planted problem of 10,000 hosts, 70% full, with its plan as plan.json.
func solved(b *testing.B) (fstest.MapFS, *model.Plan) {
	text := generated(b, "planted", 10_000)
	var file bytes.Buffer
	result := toJSON(b, text, berth.Request{})
	if err := result.Write(&file, berth.Style{Format: "json"}); err != nil {
		b.Fatal(err)
	}
	return fstest.MapFS{"site.yaml": {Data: text}, "plan.json": {Data: file.Bytes()}}, result.Plan
}

// BenchmarkSteps sets a drain among 10,000 hosts against the same less the time that it
// takes to find its steps and to check them. It drains no tenant's host and asks only for
// the fewest moves: that is the quickest replan, so steps weigh most in it.
func BenchmarkSteps(b *testing.B) {
	files, plan := solved(b)
	shared := map[string]bool{}
	for _, unit := range plan.Units {
		shared[unit.Host] = !strings.HasPrefix(unit.Application, "tenant-")
	}
	hosts := slices.DeleteFunc(slices.Sorted(maps.Keys(shared)), func(host string) bool { return !shared[host] })
	for _, drained := range []int{16, 160} {
		b.Run(fmt.Sprint("drained=", drained), func(b *testing.B) {
			var replan, ordering float64
			for b.Loop() {
				recorder := &instrument.Recorder{}
				replan += timed(func() {
					request := berth.Request{Inputs: []string{"site.yaml"}, Previous: "plan.json", Drain: hosts[:drained], Objectives: []model.Objective{model.Moves}}
					result := berth.Run(instrument.With(b.Context(), recorder), files, request)
					if err := result.Write(io.Discard, berth.Style{Format: "json"}); err != nil || result.Status != model.Optimal || len(result.Plan.Steps) == 0 {
						b.Fatal(result.Status, result.Diagnostics, err)
					}
				})
				ordering += recorder.Took("ordering").Seconds()
			}
			reportRatio(b, "sec", replan, replan-ordering)
		})
	}
}

// BenchmarkWaves sets the waves of a plan for 10,000 hosts against solving for that plan.
func BenchmarkWaves(b *testing.B) {
	files, _ := solved(b)
	var waves, solve float64
	var answer *model.Waves
	for b.Loop() {
		solve += timeSolve(b, files["site.yaml"].Data)
		waves += timed(func() { answer = wavesOf(b, files) })
	}
	reportRatio(b, "sec", waves, solve)
	b.ReportMetric(float64(len(answer.Groups)), "waves")
	b.ReportMetric(float64(answer.Bound), "bound")
}

func wavesOf(b *testing.B, files fstest.MapFS) *model.Waves {
	result := berth.Run(b.Context(), files, berth.Request{Command: berth.Waves, Inputs: []string{"site.yaml"}, Plan: "plan.json"})
	if err := result.Write(io.Discard, berth.Style{Format: "json"}); err != nil || result.Waves == nil {
		b.Fatal(result.Status, result.Diagnostics, err)
	}
	return result.Waves
}
