// Package conflict turns a proof that there is no plan into the few lines that
// clash, in the user's words, and changes that were tried and give a plan.
package conflict

import (
	"slices"

	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/solver/internal/exact"
)

// Shrink drops from sorted constraints that cannot hold together all that the
// rest do without. It reports whether each one left was shown to be needed.
// It asks no more once exhausted says so.
func Shrink(core []int32, exhausted func() bool, decide func(constraints []int32) exact.Answer) (shrunk []int32, minimal bool) {
	// Most of a long list is innocent, so it is first cut by the handful.
	const short = 96
	for size := len(core) / 2; size > 1 && len(core) > short; size = min(size, len(core)) / 2 {
		before := len(core)
		if core, _ = sweep(core, size, exhausted, decide); len(core) == before && size <= before/8 {
			break
		}
	}
	return sweep(core, 1, exhausted, decide)
}

// sweep tries to do without each run of that many constraints, the last first, so
// that what a user wrote first is likeliest to stay.
func sweep(core []int32, size int, exhausted func() bool, decide func([]int32) exact.Answer) (shrunk []int32, needed bool) {
	needed = true
	for end := len(core); end > 0; {
		if exhausted() {
			return core, false
		}
		start := max(0, end-size)
		boundary := core[start]
		switch answer := decide(slices.Concat(core[:start], core[end:])); answer.Verdict {
		case sat.Unsatisfiable:
			core = answer.Core
		case sat.Unknown:
			needed = false
		case sat.Satisfiable:
		}
		end, _ = slices.BinarySearch(core, boundary)
	}
	return core, needed
}
