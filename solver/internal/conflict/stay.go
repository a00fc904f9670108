package conflict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// guardsData reports whether a rule is one that an importer adds, and --allow moving-data drops.
func guardsData(rule model.Rule) bool {
	return rule.Kind == model.Stay && strings.HasPrefix(rule.ID, "stay:")
}

// stayDetail says where the units are that a Stay binds, those on draining hosts first.
func (c *Clash) stayDetail(id string) string {
	if c.problem.Previous == nil {
		return ""
	}
	index, picks := selection.Index(c.problem.Applications), map[string][]selection.Pick{}
	for _, rule := range c.problem.Rules {
		if rule.ID != id {
			continue
		}
		for _, pick := range index.Select(rule.Units) {
			name := c.problem.Applications[pick.App].Name
			picks[name] = append(picks[name], pick)
		}
	}
	states := map[string]string{}
	for i := range c.problem.Hosts {
		states[c.problem.Hosts[i].Name] = cmp.Or(stateOf(&c.problem.Hosts[i]), string(model.Ready))
	}
	var draining, others []string
	for _, unit := range c.problem.Previous.Units {
		switch place := cmp.Or(unit.Alias, unit.Name()) + " is on " + unit.Host; {
		case !slices.ContainsFunc(picks[unit.Application], func(pick selection.Pick) bool { return pick.Has(unit.Key, roster.None) }):
		case slices.Contains(c.problem.Retired, unit.Name()):
		case states[unit.Host] == "draining":
			draining = append(draining, place+" (draining)")
		case states[unit.Host] != "" && states[unit.Host] != "down":
			others = append(others, place)
		}
	}
	return phrase.List(append(draining, others...), mostNames)
}

// retirements replace the units that the clash's Stay rules hold back, or lift an importer's rules.
func (c *Clash) retirements() (changes []change) {
	ids, guards := map[string]bool{}, []*ground.Constraint(nil)
	for _, constraint := range c.members(ground.FromRule) {
		// Retiring a unit takes it down as surely as moving it.
		isMinimum := slices.ContainsFunc(c.problem.Availability, func(a model.Availability) bool { return a.ID == constraint.ID })
		if constraint.Rule.Kind == model.Stay && !constraint.Rule.NoRemedy && constraint.Rule.Remedy == "" && !isMinimum {
			ids[constraint.ID] = true
		}
		if guardsData(*constraint.Rule) {
			guards = append(guards, constraint)
		}
	}
	if len(ids) > 0 {
		changes = append(changes, change{most: 1, objectives: []model.Objective{model.Penalty},
			apply: func(p *model.Problem, _ int) { soften(p, ids) },
			then:  func(outcome *model.Outcome) (change, bool) { return c.retiring(ids, outcome.Violations) },
		})
	}
	if guards != nil {
		text := fmt.Sprintf("let units move, and leave %s behind (--allow moving-data)", cmp.Or(guards[0].Rule.Data, "their data"))
		changes = append(changes, dropping(guardsData, text, guards[0].At))
	}
	return changes
}

// retiring retires the units that had to break some Stay rules, if they are few.
func (c *Clash) retiring(ids map[string]bool, violations []model.Violation) (retire change, ok bool) {
	const most = 8
	index := selection.Index(c.problem.Applications)
	var names, members []string
	for _, violation := range violations {
		for _, name := range violation.Units {
			app, key, known := index.FindUnit(name)
			if !known || !ids[violation.ID] {
				continue
			}
			// A copy goes with the unit whose key it has.
			for c.problem.Applications[app].ForEach != "" {
				app, _ = index.Find(c.problem.Applications[app].ForEach)
			}
			if name = c.problem.Applications[app].Name + "/" + key; c.problem.Applications[app].Members != nil {
				members = append(members, name)
			}
			names = append(names, name)
		}
	}
	slices.SortFunc(names, roster.CompareKeys)
	names = slices.Compact(names)
	return change{most: 1,
		apply: func(p *model.Problem, _ int) {
			// Where the platform decides the keys, its reader gives the new unit one.
			previous := *p.Previous
			previous.Units = slices.DeleteFunc(slices.Clone(previous.Units), func(unit model.Unit) bool { return slices.Contains(members, unit.Name()) })
			p.Previous, p.Retired = &previous, slices.Concat(p.Retired, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(members, name) }))
		},
		text: func(int, *model.Outcome) string {
			return fmt.Sprintf("replace %s with %s (--retire %s)", phrase.List(names, most), phrase.Agree(len(names) > 1, "a new unit", "new units"), strings.Join(names, ","))
		},
	}, len(names) > 0 && len(names) <= most
}
