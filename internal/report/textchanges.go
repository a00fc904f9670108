package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

var actions = []struct {
	name, sign string
	style      style
}{{"add", "+", green}, {"move", "~", yellow}, {"remove", "-", red}}

// changes writes the plan as a diff against the previous one.
func (t *text) changes() {
	if len(t.Changes) == 0 {
		t.heading(bold, "No changes: every unit stays where it is.")
		return
	}
	var counts []string
	var rows []row
	for _, action := range actions {
		changes := slices.DeleteFunc(slices.Clone(t.Changes), func(change model.Change) bool { return change.Action != action.name })
		if len(changes) == 0 {
			continue
		}
		counts = append(counts, strconv.Itoa(len(changes))+" to "+action.name)
		lead := word(action.style, action.sign+" "+action.name)
		if len(t.Changes) > mostRows {
			rows = append(rows, changesByReason(lead, changes)...)
			continue
		}
		for _, change := range changes {
			rows = append(rows, row{lead, word(plain, change.Unit), word(plain, route(change)), word(plain, change.Reason)})
		}
	}
	t.heading(bold, phrase.Count(len(t.Changes), "change")+": "+strings.Join(counts, ", ")+".")
	t.gap()
	t.table(rows, roomForNames)
}

func route(change model.Change) string {
	switch {
	case change.From == "":
		return "on " + change.To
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
