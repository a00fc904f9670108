// Package groundtest makes small ground problems and solves them by trying
// everything, so that engines can be held to the truth.
package groundtest

import (
	"iter"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Plans yields every assignment that is a plan, with its cost, up to the order
// of a group's units. The assignment is overwritten by the next.
func Plans(p *ground.Problem) iter.Seq2[ground.Assignment, model.Cost] {
	return func(yield func(ground.Assignment, model.Cost) bool) {
		a := make(ground.Assignment, p.Units)
		var place func(group int, unit, from int32) bool
		place = func(group int, unit, from int32) bool {
			if group == len(p.Groups) {
				cost, feasible := p.Score(a)
				return !feasible || yield(a, cost)
			}
			g := &p.Groups[group]
			if g.Fixed != nil || unit == g.Count {
				copy(a.Hosts(g), g.Fixed)
				return place(group+1, 0, 0)
			}
			for host := from; int(host) < len(p.Hosts); host++ {
				if a[g.First+unit] = host; !place(group, unit+1, host) {
					return false
				}
			}
			return true
		}
		place(0, 0, 0)
	}
}

// Optimum gives a best plan, if there is any.
func Optimum(p *ground.Problem, objectives []model.Objective) (best ground.Assignment, least model.Cost, found bool) {
	for a, cost := range Plans(p) {
		if !found || ground.Better(cost, least, objectives) {
			best, least, found = slices.Clone(a), cost, true
		}
	}
	return best, least, found
}

// Feasible reports whether there is a plan.
func Feasible(p *ground.Problem) bool {
	for range Plans(p) {
		return true
	}
	return false
}
