package heat

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// avoidVacatedHosts looks for a plan that is as good and puts no server where
// another has to go first, since Heat makes new servers without waiting for that.
func avoidVacatedHosts(in *platform.Input) func(*model.Problem, *model.Outcome) *model.Outcome {
	return func(problem *model.Problem, outcome *model.Outcome) *model.Outcome {
		vacated := map[string]bool{}
		for _, change := range outcome.Changes {
			vacated[change.From] = true
		}
		delete(vacated, "")
		isPlan := outcome.Status == model.Optimal || outcome.Status == model.Feasible
		if !isPlan || !slices.ContainsFunc(outcome.Changes, func(change model.Change) bool { return vacated[change.To] }) {
			return outcome
		}
		rule := model.Rule{ID: "vacated", Kind: model.OffHosts, Text: "should not wait for another server to go"}
		for _, change := range outcome.Changes {
			if change.To != "" {
				rule.Units = append(rule.Units, model.Names(change.Unit)...)
			}
		}
		for _, host := range slices.Sorted(maps.Keys(vacated)) {
			rule.Hosts = append(rule.Hosts, []model.Term{{Kind: model.Equal, Key: "host", Value: host}})
		}
		stricter := *problem
		stricter.Rules = append(slices.Clip(problem.Rules), rule)
		other := in.Solve(&stricter)
		if other.Status != model.Optimal && other.Status != model.Feasible {
			return outcome
		}
		for objective := range outcome.Bound {
			if other.Cost.Of(objective) > outcome.Cost.Of(objective) {
				return outcome
			}
		}
		other.Status, other.Bound = outcome.Status, outcome.Bound // what was proven of the problem itself
		return other
	}
}
