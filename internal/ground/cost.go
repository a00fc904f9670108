package ground

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// Better reports whether cost a beats cost b, most important objective first.
func Better(a, b model.Cost, objectives []model.Objective) bool {
	for _, objective := range objectives {
		if a.Of(objective) != b.Of(objective) {
			return a.Of(objective) < b.Of(objective)
		}
	}
	return false
}

// Varies reports whether the problem has anything that an objective counts.
func (p *Problem) Varies(objective model.Objective) bool {
	switch objective {
	case model.Moves:
		return len(p.Pools) > 0
	case model.Penalty:
		return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return !rule.Hard() })
	case model.Hosts:
	}
	return true
}

// Sum adds two costs.
func Sum(a, b model.Cost) model.Cost {
	return model.Cost{Moves: a.Moves + b.Moves, Penalty: a.Penalty + b.Penalty, Hosts: a.Hosts + b.Hosts}
}

// Highest takes the higher of two costs on each objective.
func Highest(a, b model.Cost) model.Cost {
	return model.Cost{Moves: max(a.Moves, b.Moves), Penalty: max(a.Penalty, b.Penalty), Hosts: max(a.Hosts, b.Hosts)}
}
