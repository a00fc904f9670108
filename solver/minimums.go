package solver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// imply works out the rules that the minimums set on a plan, or why they leave none.
func (a *arrangement) imply() *model.Conflict {
	if a.Problem.Previous != nil && len(a.Problem.Availability) > 0 {
		if conflict := a.freeze(); conflict != nil {
			return conflict
		}
	}
	if a.Problem.Survive == "" {
		return nil
	}
	rules, conflict := a.survivalRules()
	a.implied = append(a.implied, rules...)
	return conflict
}

// freeze implies a `stay` for the units that can never go down without breaking a stated
// minimum. The conflict is for those that have to go all the same.
func (a *arrangement) freeze() *model.Conflict {
	r, minimums := a.Roster, a.minimums
	surplus, leaving := surplusOf(r, minimums)
	a.tied = map[string][]int32{}
	for i := range minimums.All {
		m := &minimums.All[i]
		if m.Rule == nil {
			break
		}
		culprit := m.Culprit(m.Planned)
		if names := leaving[int32(i)]; m.Planned > len(m.Units) && names != nil {
			culprit.Detail = fmt.Sprintf("%s must stay up, and without %s only %d can", phrase.Count(m.Planned, "unit"), phrase.List(names, mostNames), len(m.Units))
			return &model.Conflict{Minimal: true, Members: []model.Culprit{culprit}}
		}
		stay := model.Rule{ID: m.ID, Kind: model.Stay, Scope: "host", Units: m.Selector, At: m.At, Text: culprit.Text + ", so none can move"}
		if spare := len(m.Units) + surplus[int32(i)] - m.Planned; spare > 0 {
			var names []string
			for _, unit := range tiedBeyond(r, m, spare) {
				names, a.tied[m.ID] = append(names, r.Name(unit)), append(a.tied[m.ID], unit)
			}
			if names == nil {
				continue
			}
			stay.Units, stay.Text = model.Names(names...), fmt.Sprintf("%s, so %s, which `to` ties together, cannot move", culprit.Text, phrase.List(names, mostNames))
		}
		a.implied = append(a.implied, stay)
	}
	return nil
}

// blameTies adds to a conflict the `to` lists without which its minimums would let units move one by one.
func (a *arrangement) blameTies(conflict *model.Conflict) {
	listed, added := map[string]bool{}, 0
	for _, member := range conflict.Members {
		listed[member.ID] = true
	}
	for _, member := range conflict.Members {
		for _, unit := range a.tied[member.ID] {
			for ; unit != roster.None; unit = a.Units[unit].Link {
				source, app := &a.Units[unit], &a.Problem.Applications[a.Units[unit].App]
				if id := "to:" + app.Name; !listed[id] && (source.Link != roster.None || source.Declared != roster.None) {
					listed[id], added = true, added+1
					conflict.Members = append(conflict.Members, model.Culprit{ID: id, At: app.ToAt,
						Text: "the units of " + app.Name + " move in one step with those that `to` ties them to"})
				}
			}
		}
	}
	// Of several lists, some may tie units that need not move.
	conflict.Minimal = conflict.Minimal && added <= 1
}

// mostNames is how many names a sentence lists before it counts the rest.
const mostNames = 4

// surplusOf counts, for each minimum, the previous units that may still be up while
// others move, though the plan removes them. It names those that surely run and go.
func surplusOf(r *roster.Roster, minimums *availability.Minimums) (surplus map[int32]int, leaving map[int32][]string) {
	kept, runs, retired := make(map[*model.Unit]bool, len(r.Units)), map[string]bool{}, setOf(r.Problem.Retired)
	for i := range r.Units {
		kept[r.Units[i].Old] = true
	}
	for i := range r.Problem.Hosts {
		runs[r.Problem.Hosts[i].Name] = r.Problem.Hosts[i].Runs()
	}
	surplus, leaving = map[int32]int{}, map[int32][]string{}
	for i := range r.Problem.Previous.Units {
		old := &r.Problem.Previous.Units[i]
		if kept[old] {
			continue
		}
		for _, m := range minimums.Of(old.Application, old.Key) {
			app, _ := r.Index.Find(old.Application)
			// When an application shrinks, a running unit may go in place of a dead one.
			if runs[old.Host] || !retired[old.Name()] && !r.Problem.Applications[app].Global {
				surplus[m]++
			}
			if runs[old.Host] {
				leaving[m] = append(leaving[m], old.Name())
			}
		}
	}
	return surplus, leaving
}

// tiedBeyond lists the units of a minimum that could move only with more of its others than it can spare.
func tiedBeyond(r *roster.Roster, m *availability.Minimum, spare int) (units []int32) {
	type tie struct {
		root, declared int32
		host           string
	}
	tieOf := func(index int32) (tie, bool) {
		unit := &r.Units[index]
		if unit.Old == nil || !unit.Singular || unit.Pool != roster.None {
			return tie{}, false
		} else if declared := r.Units[unit.Root].Declared; declared != roster.None {
			return tie{roster.None, declared, unit.Old.Host}, true
		}
		// Those who join a unit that is elsewhere can do so one by one.
		root := r.Units[unit.Root].Old
		return tie{unit.Root, roster.None, unit.Old.Host}, root != nil && root.Host == unit.Old.Host && r.Units[unit.Root].Pool == roster.None
	}
	counts := map[tie]int{}
	for _, unit := range m.Units {
		if key, tied := tieOf(unit); tied {
			counts[key]++
		}
	}
	for _, unit := range m.Units {
		if key, tied := tieOf(unit); tied && counts[key] > spare {
			units = append(units, unit)
		}
	}
	return units
}

// remedies tries lower minimums in place of those in a conflict, and a drill that lets losses degrade.
func (a *arrangement) remedies(ctx context.Context, conflict *model.Conflict) (remedies []model.Remedy) {
	offer := func(changed model.Problem, remedy model.Remedy) bool {
		works := isArrangeable(ctx, &changed, a.options.Seed)
		if works {
			remedies = append(remedies, remedy)
		}
		return works
	}
	var apps []string
	var stated []model.Culprit
	for _, member := range conflict.Members {
		if slices.ContainsFunc(a.Problem.Availability, func(rule model.Availability) bool { return rule.ID == member.ID }) {
			stated = append(stated, member)
		} else if app, isDefault := strings.CutPrefix(member.ID, availability.DefaultPrefix); isDefault {
			apps = append(apps, app)
		} else if member.ID == surviveID || member.ID == managersID {
			changed := *a.Problem
			changed.MayDegrade = true
			offer(changed, model.Remedy{Text: "accept that some units wait after a loss (--allow cannot-restart)"})
		}
	}
	for _, member := range stated[:min(len(stated), 2)] {
		changed := *a.Problem
		changed.Availability = slices.DeleteFunc(slices.Clone(changed.Availability), func(rule model.Availability) bool { return rule.ID == member.ID })
		text := "drop the rule " + member.ID
		if member.At.File != "" {
			text = "drop the rule at " + model.Position{File: member.At.File, Line: member.At.Line}.String()
		}
		offer(changed, model.Remedy{Text: text, At: member.At})
	}
	for least := 1; least >= 0 && apps != nil; least-- {
		changed := *a.Problem
		changed.Availability = append(slices.Clip(changed.Availability), model.Availability{ID: excluded, Units: model.Names(apps...), Each: "application", Amount: least})
		if offer(changed, model.Remedy{Text: "add the rule " + availableRule(apps, least)}) {
			break
		}
	}
	return remedies
}

// availableRule spells the rule that gives each of some applications a minimum.
func availableRule(apps []string, least int) string {
	if len(apps) == 1 {
		return fmt.Sprintf("{available: %s, min: %d}", apps[0], least)
	} else if least == 0 {
		return fmt.Sprintf("{available: [%s], min: 0}", strings.Join(apps, ", "))
	}
	return fmt.Sprintf("{available: [%s], each: application, min: %d}", strings.Join(apps, ", "), least)
}

// keepsMinimums reports whether a problem that a remedy changed, and that has a plan
// under the rules which its minimums implied before, has one under those they imply now.
func keepsMinimums(ctx context.Context, changed *model.Problem, seed uint64) bool {
	if changed.Survive == "" && len(changed.Availability) == 0 {
		return true
	}
	problem, stated := *changed, map[string]bool{}
	for _, rule := range problem.Availability {
		stated[rule.ID] = true
	}
	problem.Rules = slices.DeleteFunc(slices.Clone(problem.Rules), func(rule model.Rule) bool {
		return stated[rule.ID] || strings.HasPrefix(rule.ID, availability.DefaultPrefix)
	})
	return isArrangeable(ctx, &problem, seed)
}

// isArrangeable looks briefly for any plan that has steps, and survives what it must.
func isArrangeable(ctx context.Context, problem *model.Problem, seed uint64) bool {
	if clock.Expired(ctx) {
		return false
	}
	var diags diag.List
	r := roster.Check(problem, &diags)
	if diags.HasErrors() {
		return false
	}
	if availability.Check(r, &diags); diags.HasErrors() {
		return false
	}
	options := portfolio.Options{Objectives: []model.Objective{model.Moves}, Seed: seed, Effort: remedyEffort + 8*int64(len(r.Units))}
	outcome := arrange(ctx, r, options, statusOnly, solve)
	return outcome.Plan != nil && outcome.Status != model.Broken
}
