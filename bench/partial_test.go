package bench

import (
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// BenchmarkPartial sets a partial plan for 10,000 hosts, with its conflict, against
// solving the problem without the units that clash.
func BenchmarkPartial(b *testing.B) {
	sound := generated(b, "planted", 10_000)
	for _, kind := range []string{"replicas", "capacity", "triangle", "zones"} {
		b.Run(kind, func(b *testing.B) {
			text := generated(b, "conflict-"+kind, 10_000)
			var partial, solve float64
			var result *berth.Result
			for b.Loop() {
				solve += timeSolve(b, sound)
				partial += timed(func() { result = toJSON(b, text, berth.Request{Partial: true}) })
				if result.Status != model.Partial {
					b.Fatalf("%s: %v", result.Status, result.Diagnostics)
				}
			}
			reportRatio(b, "sec", partial, solve)
			b.ReportMetric(float64(len(result.Plan.Pending)), "pending")
			b.ReportMetric(float64(result.Waiting.Bound), "bound")
		})
	}
}
