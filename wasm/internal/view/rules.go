package view

import (
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// Rule stands for all the rules of one id.
type Rule struct {
	ID     string `json:"id"`
	At     string `json:"at"`
	Text   string `json:"text"`
	Weight int64  `json:"weight"`
	// Groups index View.Groups.
	Groups []int `json:"groups"`
}

func rules(problem *model.Problem, plan *model.Plan) ([]Rule, [][]string) {
	described := []Rule{}
	if len(plan.Units) == 0 {
		return described, [][]string{}
	}
	groups := newGrouper(problem, plan)
	byID := map[string]int{}
	for i := range problem.Rules {
		rule := &problem.Rules[i]
		index, seen := byID[rule.ID]
		if !seen {
			index, byID[rule.ID] = len(described), len(described)
			described = append(described, Rule{rule.ID, rule.At.String(), phrase.Rule(rule), rule.Weight, nil})
		}
		described[index].Groups = append(described[index].Groups, groups.of(rule.Units))
		if rule.Others != nil {
			described[index].Groups = append(described[index].Groups, groups.of(rule.Others))
		}
	}
	return described, groups.names
}

// grouper lists each distinct selector's units once, however many rules use it.
type grouper struct {
	roster *roster.Roster
	units  map[string][]*model.Unit // by application
	known  map[string]int           // by the selector's fingerprint
	names  [][]string
}

func newGrouper(problem *model.Problem, plan *model.Plan) *grouper {
	g := &grouper{roster.New(problem, nil), map[string][]*model.Unit{}, map[string]int{}, [][]string{}}
	for i := range plan.Units {
		unit := &plan.Units[i]
		g.units[unit.Application] = append(g.units[unit.Application], unit)
	}
	return g
}

func (g *grouper) of(selector model.Selector) int {
	fingerprint := selection.Fingerprint(selector)
	if index, ok := g.known[fingerprint]; ok {
		return index
	}
	names := []string{}
	for _, pick := range g.roster.Index.Select(selector) {
		for _, unit := range g.units[g.roster.Problem.Applications[pick.App].Name] {
			if pick.Has(unit.Key, g.item(pick.App, unit)) {
				names = append(names, unit.Name())
			}
		}
	}
	slices.Sort(names)
	g.known[fingerprint] = len(g.names)
	g.names = append(g.names, slices.Compact(names))
	return len(g.names) - 1
}

// item is the index of the `to` item that placed a unit.
func (g *grouper) item(app int32, unit *model.Unit) int {
	if seat, ok := g.roster.InSlot(app, unit.Slot); ok {
		return int(g.roster.Units[seat].Item)
	}
	return roster.None
}
