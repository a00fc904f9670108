package solver

import (
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// withoutPending gives a problem that asks only for the units which its previous plan
// has placed, so that no loss is blamed for those that wait already. It is not ok if
// the plan breaks that problem, as where a placed unit needs one that waits.
func withoutPending(problem model.Problem, minimums *availability.Minimums) (placed model.Problem, ok bool) {
	plan, keys, waits := *problem.Previous, map[string][]string{}, map[string]bool{}
	counting := map[int32]bool{}
	for _, unit := range plan.Pending {
		keys[unit.Application], waits[unit.Name()] = append(keys[unit.Application], unit.Key), true
		for _, m := range minimums.Of(unit.Application, unit.Key) {
			counting[m] = true
		}
	}
	placed, plan.Pending = problem, nil
	placed.Previous, placed.Rules, placed.Applications = &plan, nil, slices.Clone(problem.Applications)
	namesOne := func(terms []model.Term) bool {
		return slices.ContainsFunc(terms, func(term model.Term) bool { return term.Kind == model.Named && waits[term.Value] })
	}
	for _, rule := range problem.Rules {
		if rule.Units = slices.DeleteFunc(slices.Clone(rule.Units), namesOne); len(rule.Units) > 0 {
			placed.Rules = append(placed.Rules, rule)
		}
	}
	for i := range placed.Applications {
		switch app := &placed.Applications[i]; {
		case keys[app.Name] == nil:
		case app.Members != nil:
			app.Members = slices.DeleteFunc(slices.Clone(app.Members), func(member model.Member) bool { return waits[app.Name+"/"+member.Key] })
		case app.Global:
			placed.Rules = append(placed.Rules, model.Rule{ID: "units:" + app.Name, Kind: model.OffHosts, Units: model.Names(app.Name), Hosts: model.Names(keys[app.Name]...)})
		default:
			app.Units = max(0, app.Units-len(keys[app.Name]))
		}
	}
	// A minimum still counts from all that the files ask for.
	for i := range minimums.All {
		if m := &minimums.All[i]; m.Rule != nil && counting[int32(i)] {
			placed.Availability = append(slices.Clip(placed.Availability), model.Availability{ID: m.ID, At: m.At, Units: m.Selector, Amount: m.Planned, Text: m.Text(m.Planned)})
		}
	}
	var diags diag.List
	if roster.Check(&placed, &diags); diags.HasErrors() {
		return placed, false
	}
	_, violations := verify.Plan(&placed, &plan)
	return placed, !slices.ContainsFunc(violations, isHard)
}
