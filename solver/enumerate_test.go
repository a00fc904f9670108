package solver_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

func unitsOf(plan *model.Plan, app string) []model.Unit {
	if plan == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(plan.Units), func(unit model.Unit) bool { return unit.Application != app })
}

func subsets[T any](items []T) [][]T {
	all := [][]T{nil}
	for _, item := range items {
		for _, subset := range all {
			all = append(all, append(slices.Clip(subset), item))
		}
	}
	return all
}

// everyRoster lists every way to give a problem's applications their keys and slots.
// Copies must come after what they copy.
func everyRoster(problem *model.Problem) [][]model.Unit {
	rosters := [][]model.Unit{nil}
	for _, app := range problem.Applications {
		var longer [][]model.Unit
		for _, roster := range rosters {
			for _, units := range everySetOfUnits(problem, &app, roster) {
				longer = append(longer, slices.Concat(roster, units))
			}
		}
		rosters = longer
	}
	return slices.DeleteFunc(rosters, func(roster []model.Unit) bool { return !keepsNamedUnits(problem, roster) })
}

func everySetOfUnits(problem *model.Problem, app *model.Application, earlier []model.Unit) (sets [][]model.Unit) {
	var units []model.Unit
	add := func(key string, slot int, host string) {
		units = append(units, model.Unit{Application: app.Name, Key: key, Slot: slot, Host: host})
	}
	if app.Global { // the checker knows which of these is right
		for slot, host := range problem.Hosts {
			add(host.Name, slot, host.Name)
		}
		return subsets(units)
	}
	if app.ForEach != "" {
		for _, unit := range unitsOf(&model.Plan{Units: earlier}, app.ForEach) {
			add(unit.Key, unit.Slot, "")
		}
		return [][]model.Unit{units}
	}
	old := unitsOf(problem.Previous, app.Name)
	for key := range max(app.Units, len(old)) {
		add(fmt.Sprint(key), key, "")
	}
	sets = slices.DeleteFunc(subsets(units), func(set []model.Unit) bool { return len(set) != app.Units })
	if len(old) == 0 || old[0].Slot != model.NoSlot {
		return sets
	}
	for i := range app.Units {
		var slotted [][]model.Unit
		for _, set := range sets {
			for slot := range units {
				if !slices.ContainsFunc(set[:i], func(unit model.Unit) bool { return unit.Slot == slot }) {
					slotted = append(slotted, slices.Clone(set))
					slotted[len(slotted)-1][i].Slot = slot
				}
			}
		}
		sets = slotted
	}
	return sets
}

// keepsNamedUnits reports whether a roster has each key and slot that the files spell out.
func keepsNamedUnits(problem *model.Problem, roster []model.Unit) bool {
	has := map[string]bool{}
	for _, unit := range roster {
		has[unit.Name()], has[fmt.Sprint(unit.Application, "=", unit.Slot)] = true, true
	}
	for _, app := range problem.Applications {
		for _, to := range app.To {
			if (to.Kind == model.OnUnit || to.Kind == model.OnSlot) && !has[strings.TrimPrefix(to.Text, "lxd:")] && len(unitsOf(&model.Plan{Units: roster}, app.Name)) > 0 {
				return false
			}
		}
	}
	return !slices.ContainsFunc(problem.Rules, func(rule model.Rule) bool {
		return slices.ContainsFunc(slices.Concat(slices.Concat(rule.Units, rule.Others)...), func(term model.Term) bool {
			return strings.Contains(term.Value, "/") && !strings.Contains(term.Value, "*") && !has[term.Value]
		})
	})
}

func countPlans(problem *model.Problem) (plans int) {
	for _, roster := range everyRoster(problem) {
		ways := 1
		for range roster {
			ways *= len(problem.Hosts)
		}
		plans += ways
	}
	return plans
}

// everyPlan yields every way to put a problem's units on its hosts.
func everyPlan(problem *model.Problem) iter.Seq[*model.Plan] {
	hosts := slices.DeleteFunc(slices.Clone(problem.Hosts), func(host model.Host) bool { return host.State == model.Down })
	return func(yield func(*model.Plan) bool) {
		for _, roster := range everyRoster(problem) {
			plan := &model.Plan{Units: slices.Clone(roster)}
			var place func(unit int) bool
			place = func(unit int) bool {
				switch {
				case unit == len(roster):
					return yield(plan)
				case roster[unit].Host != "":
					return place(unit + 1)
				}
				for _, host := range hosts {
					if plan.Units[unit].Host = host.Name; !place(unit + 1) {
						return false
					}
				}
				return true
			}
			if !place(0) {
				return
			}
		}
	}
}
