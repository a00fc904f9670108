package solver_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// Small problems fall to counting and the local search before any other subsolver starts. So each
// is forced on, with those two switched off in turn. It may then settle nothing, but must claim nothing false.
func TestEverySubsolverAgreesWithTryingEverything(outer *testing.T) {
	tasks, gains := map[string]int{}, map[string]int{}
	hold := func(t *rapid.T, problem *model.Problem, objectives []model.Objective) {
		all := tryEverything(problem, objectives)
		for _, name := range portfolio.Names() {
			for _, off := range [][]string{{instrument.Counting}, {instrument.LocalSearch}} {
				recorder := &instrument.Recorder{Forced: []string{name}, Off: off}
				holdClaims(t, name, all, objectives, solver.SolveBriefly(instrument.With(t.Context(), recorder), problem, objectives))
				for _, ran := range recorder.Subsolvers() {
					if ran.Name == name {
						tasks[name], gains[name] = tasks[name]+ran.Tasks, gains[name]+ran.Plans+ran.Bounds+ran.Repairs
					}
				}
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(draws)) {
		seeded.Check(outer, 50, func(t *rapid.T) {
			s, problem := drawProblem(outer, t, kind)
			hold(t, problem, s.objectives())
		})
	}
	seeded.Check(outer, 20, func(t *rapid.T) {
		s, text := &site{t: t}, "hosts: {h: {count: 4, resources: {cpu: 9, disk: 9}}}\nrules: [{anti-affinity: a0, with: a1}]\napplications:\n"
		for i := range 4 {
			text += fmt.Sprintf("  a%d: {needs: {cpu: %d, disk: %d}}\n", i, s.number(1, 7), s.number(1, 7))
		}
		hold(t, verifytest.Problem(outer, text), []model.Objective{model.Hosts})
	})

	for _, name := range portfolio.Names() {
		if gains[name] == 0 {
			outer.Errorf("%s found nothing to check in %d turns: draw problems that it works on", name, tasks[name])
		}
	}
}

func holdClaims(t *rapid.T, name string, all truth, objectives []model.Objective, outcome *model.Outcome) {
	var bound model.Cost
	for objective, least := range outcome.Bound {
		bound = bound.With(objective, least)
	}
	switch {
	case slices.ContainsFunc(outcome.Diagnostics, func(d model.Diagnostic) bool { return d.Code == "solver-fault" }):
		t.Fatalf("%s: %v", name, outcome.Diagnostics)
	case outcome.Status == model.Infeasible && all.best != nil:
		t.Fatalf("%s refutes a problem whose best is %v", name, all.best)
	case outcome.Plan != nil && (all.best == nil || ground.Better(*all.best, bound, objectives)):
		t.Fatalf("%s: %s with the bound %v for %s, but the best is %v", name, outcome.Status, bound, verifytest.Words(outcome.Plan), all.best)
	}
}
