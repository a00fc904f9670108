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
