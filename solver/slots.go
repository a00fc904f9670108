package solver

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// withSlots gives a plan that records no slots those under which most of its
// units are where the `to` lists want them.
func withSlots(ctx context.Context, problem *model.Problem, plan *model.Plan) *model.Plan {
	if !slices.ContainsFunc(plan.Units, func(unit model.Unit) bool { return unit.Slot == model.NoSlot }) ||
		!slices.ContainsFunc(problem.Applications, func(app model.Application) bool { return len(app.To) > 0 }) {
		return plan
	}
	running := *problem
	running.Previous, running.Retired = plan, nil
	r := roster.New(&running, nil)
	g := ground.FromRoster(r)
	g = g.Keep(func(constraint int32) bool { return g.Constraints[constraint].Origin == ground.FromTo })
	result := portfolio.Run(ctx, g, portfolio.Options{Objectives: []model.Objective{model.Moves}, Start: g.Locate(r, plan), Effort: 5 * portfolio.MegaWork})
	if result.Best == nil {
		return plan
	}
	slots := map[string]int{}
	for _, unit := range r.Plan(g.Layout(r, result.Best)).Units {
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
