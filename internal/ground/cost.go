package ground

import "github.com/berth-planner/berth/model"

// Better reports whether cost a beats cost b, most important objective first.
func Better(a, b model.Cost, objectives []model.Objective) bool {
	for _, objective := range objectives {
		if a.Of(objective) != b.Of(objective) {
			return a.Of(objective) < b.Of(objective)
		}
	}
	return false
}

// Highest takes the higher of two costs on each objective.
func Highest(a, b model.Cost) model.Cost {
	return model.Cost{Moves: max(a.Moves, b.Moves), Penalty: max(a.Penalty, b.Penalty), Hosts: max(a.Hosts, b.Hosts)}
}

// Costing is that amount on one objective, and nothing on the others.
func Costing(objective model.Objective, amount int64) model.Cost {
	switch objective {
	case model.Moves:
		return model.Cost{Moves: amount}
	case model.Penalty:
		return model.Cost{Penalty: amount}
	default:
		return model.Cost{Hosts: amount}
	}
}
