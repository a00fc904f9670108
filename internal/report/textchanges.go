package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

var actions = []struct {
	name, sign string
	style      style
}{{"add", "+", green}, {"move", "~", yellow}, {"remove", "-", red}, {"stop", "!", red}, {"start", ">", green}}

// changes writes the way from the previous plan as a runbook.
func (t *text) changes() {
	const mostSteps = 12 // of a runbook that is too long to list
	defer t.renewals()
	if len(t.Changes) == 0 {
		t.heading(bold, "No changes: every unit stays where it is.")
		return
	}
	var counts []string
	for _, action := range actions {
		if n := len(withAction(t.Changes, action.name)); n > 0 {
			counts = append(counts, strconv.Itoa(n)+" to "+action.name)
		}
	}
	headline, steps := phrase.Count(len(t.Changes), "change"), t.Plan.Steps
	if len(steps) == 0 {
		steps = [][]model.Change{t.Changes}
	}
	if len(steps) == 1 {
		t.heading(bold, headline+": "+strings.Join(counts, ", ")+".")
		t.step(steps[0], len(t.Changes) > mostRows)
		return
	}
	t.heading(bold, fmt.Sprintf("%s in %d steps: %s.", headline, len(steps), strings.Join(counts, ", ")))
	t.paragraph(plain, "Start a step only when all of the one before has ended.")
	summarise, shown := len(t.Changes) > mostRows, steps
	if summarise {
		shown = first(steps, mostSteps)
	}
	for i, step := range shown {
		t.heading(bold, fmt.Sprintf("Step %d", i+1))
		t.step(step, summarise && len(step) > mostNames)
	}
	if n := len(steps) - len(shown); n > 0 {
		t.heading(faint, "-o json lists "+phrase.Count(n, "more step")+".")
	}
}

// renewals names the applications with units that restart where they are, which no step does.
func (t *text) renewals() {
	renewed, changing := map[string]bool{}, map[string]bool{}
	for i := range t.problem.Applications {
		if app := &t.problem.Applications[i]; app.Renewed {
			renewed[app.Name] = true
		}
	}
	for _, change := range t.Changes {
		changing[change.Unit] = true
	}
	var names []string
	for i := range t.Plan.Units {
		if unit := &t.Plan.Units[i]; renewed[unit.Application] && !changing[unit.Name()] {
			names, renewed[unit.Application] = append(names, unit.Application), false
		}
	}
	if names != nil {
		t.heading(yellow, "The files change "+phrase.List(names, mostNames)+", so units that stay are restarted too, at the pace of their rollout.")
	}
}

func withAction(changes []model.Change, action string) []model.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change model.Change) bool { return change.Action != action })
}

// step lists actions that can run at the same time, and what they cost.
func (t *text) step(step []model.Change, summarise bool) {
	var rows []row
	for _, action := range actions {
		changes, lead := withAction(step, action.name), word(action.style, action.sign+" "+action.name)
		if summarise {
			rows = append(rows, changesByReason(lead, changes)...)
			continue
		}
		for _, change := range changes {
			rows = append(rows, row{lead, word(plain, calledBy(change)), word(plain, route(change)), word(plain, change.Reason)})
		}
	}
	t.gap()
	t.table(rows, roomForNames)
	var down, data, below []string
	for _, change := range step {
		if change.Interrupts && change.Action != "remove" {
			down = append(down, change.Unit)
		}
		if change.LeftBehind != "" {
			data = append(data, fmt.Sprintf("%s of %s, on %s", change.LeftBehind, change.Unit, change.From))
		}
		if change.Below != "" && !slices.Contains(below, change.Below) {
			below = append(below, change.Below)
		}
	}
	if len(down)+len(data) > 0 || below != nil {
		t.gap()
	}
	remark := func(s style, label string, items []string) {
		if items != nil {
			t.table([]row{{word(s, label), word(plain, phrase.List(items, mostNames))}}, 0)
		}
	}
	remark(plain, "Down meanwhile:", down)
	remark(red, "Left behind:", data)
	remark(red, "Below a minimum:", below)
}

// calledBy adds the platform's own name for a unit, by which a person acts on it.
func calledBy(change model.Change) string {
	if change.Alias == "" {
		return change.Unit
	}
	return change.Unit + " (" + change.Alias + ")"
}

func route(change model.Change) string {
	switch {
	case change.From == "" || change.Action == "stop":
		return "on " + cmp.Or(change.To, change.From)
	case change.To == "":
		return "from " + change.From
	}
	return change.From + " -> " + change.To
}

// changesByReason counts changes too many to list, the commonest reasons first.
func changesByReason(lead cell, changes []model.Change) []row {
	const mostReasons = 10
	groups := groupBy(changes, func(change model.Change) string { return change.Reason })
	slices.SortStableFunc(groups, func(a, b []model.Change) int { return len(b) - len(a) })
	var rows []row
	add := func(n int, why string) {
		rows = append(rows, row{lead, figure(plain, phrase.Count(n, "unit")), word(plain, why)})
	}
	rest := len(changes)
	for _, group := range first(groups, mostReasons) {
		units := make([]string, len(group))
		for i := range group {
			units[i] = group[i].Unit
		}
		add(len(group), cmp.Or(group[0].Reason, phrase.List(units, 3)))
		rest -= len(group)
	}
	if rest > 0 {
		add(rest, "for other reasons, which -o json lists")
	}
	return rows
}

// groupBy gathers items of equal key, in order of first appearance.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, item := range items {
		name := key(item)
		i, known := index[name]
		if !known {
			i, index[name] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
