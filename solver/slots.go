package solver

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/exact"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// withSlots gives a plan that records no slots those that a replan would: the ones
// under which it holds, or else under which most units are where `to` wants them.
func withSlots(ctx context.Context, problem *model.Problem, plan *model.Plan) *model.Plan {
	if !slices.ContainsFunc(plan.Units, func(unit model.Unit) bool { return unit.Slot == model.NoSlot }) ||
		!slices.ContainsFunc(problem.Applications, func(app model.Application) bool { return len(app.To) > 0 }) {
		return plan
	}
	running := *problem
	running.Previous, running.Retired, running.MaxMoves = plan, nil, new(int)
	r := roster.New(&running, nil)
	f := finder{Options: portfolio.Options{Objectives: []model.Objective{model.Moves, model.Penalty}, Effort: 2 * portfolio.MegaWork, StallLimit: 50 * portfolio.KiloWork}}
	replanned := f.find(ctx, r, nil).plan
	for _, matters := range []func(*ground.Constraint) bool{dependsOnSlots(problem), func(c *ground.Constraint) bool { return c.Origin == ground.FromTo }} {
		if replanned == nil {
			f.restrict = func(g *ground.Problem) *ground.Problem {
				return g.Keep(func(constraint int32) bool { return matters(&g.Constraints[constraint]) })
			}
			replanned = f.find(ctx, r, nil).plan
		}
	}
	if replanned == nil {
		return plan
	}
	slots := map[string]int{}
	for _, unit := range replanned.Units {
		slots[unit.Name()] = unit.Slot
	}
	slotted := *plan
	slotted.Units = slices.Clone(plan.Units)
	for i := range slotted.Units {
		if slot, ok := slots[slotted.Units[i].Name()]; ok && slotted.Units[i].Slot == model.NoSlot {
			slotted.Units[i].Slot = slot
		}
	}
	return &slotted
}

// dependsOnSlots accepts the constraints that ask different things of different slots.
func dependsOnSlots(problem *model.Problem) func(*ground.Constraint) bool {
	ids := map[string]bool{}
	for _, machine := range problem.Machines {
		for _, filter := range machine.Filters {
			ids[filter.ID] = true
		}
	}
	for _, rule := range problem.Rules {
		if slices.ContainsFunc(slices.Concat(rule.Units...), func(term model.Term) bool { return term.Kind == model.PlacedBy }) {
			ids[rule.ID] = true
		}
	}
	return func(c *ground.Constraint) bool {
		return c.Origin == ground.FromTo || c.Origin == ground.FromMachines || ids[c.ID]
	}
}

// keepContainers looks for a plan that is as good, in whose slots running units keep their containers.
func (f finder) keepContainers(ctx context.Context, r *roster.Roster, found *finding) {
	f.UntilDeadline, f.Improved, f.Incumbent, f.Effort = false, nil, nil, 2*found.Spent+200*portfolio.KiloWork
	f.strategy = keepingContainers(func(ctx context.Context, f finder, r *roster.Roster) finding {
		f.strategy = nil
		return f.run(ctx, r, nil, nil)
	})
	if other := f.among(ctx, r.Choice().WithCompany()); other.plan != nil && !ground.Better(found.Cost, other.Cost, f.Objectives) {
		found.plan, found.Cost, found.Best = other.plan, other.Cost, nil
	}
}

// keepingContainers has a strategy turn down the choices whose plans take a running unit out of its container.
func keepingContainers(solve strategy) strategy {
	return func(ctx context.Context, f finder, r *roster.Roster) finding {
		found := solve(ctx, f, r)
		if found.plan != nil && r.IsExact() && r.ChangesContainers(found.plan) {
			return finding{Result: portfolio.Result{Answer: exact.Answer{Verdict: sat.Unsatisfiable, Spent: found.Spent}}}
		}
		return found
	}
}
