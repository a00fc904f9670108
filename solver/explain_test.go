package solver_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

func TestEachAlternativeIsWhatTheCheckerSaysOfThatMove(outer *testing.T) {
	for kind := range draws {
		outer.Run(kind, func(outer *testing.T) {
			open, barred := 0, 0
			seeded.Check(outer, 80, func(t *rapid.T) {
				s, problem := drawProblem(outer, t, kind)
				plan := solver.Solve(t.Context(), problem, solver.Options{}).Plan
				if plan == nil {
					return
				}
				at, running := s.number(0, len(plan.Units)-1), *problem
				if running.Previous == nil {
					running.Previous = plan
				}
				outcome, hosts := solver.Explain(t.Context(), problem, plan, plan.Units[at].Name(), "", solver.Options{}), 1
				for _, group := range outcome.Explanation.Alternatives {
					for _, host := range group.Hosts {
						moved := &model.Plan{Units: slices.Clone(plan.Units)}
						moved.Units[at].Host, hosts = host, hosts+1
						cost, violations := verify.Plan(&running, moved)
						var broken, blamed []string
						for _, violation := range violations {
							if !violation.Soft {
								broken = append(broken, violation.ID)
							}
						}
						if slices.Sort(broken); group.Cost != nil {
							open++
						} else {
							blamed, barred = idsOf(&model.Conflict{Members: group.Reasons}), barred+1
						}
						if !slices.Equal(broken, blamed) || group.Cost != nil && *group.Cost != cost {
							t.Fatalf("%s breaks %v at %v, not %v at %v", verifytest.Words(moved), broken, cost, blamed, group.Cost)
						}
					}
				}
				if hosts != len(problem.Hosts) {
					t.Fatalf("%d of %d hosts are explained", hosts, len(problem.Hosts))
				}
			})
			if open < 10 || barred < 10 {
				outer.Errorf("the moves are lopsided: %d open, %d barred", open, barred)
			}
		})
	}
}

func TestAWantedHostGetsTheBestReplanThatHasTheUnitThere(outer *testing.T) {
	statuses := map[model.Status]int{}
	seeded.Check(outer, 140, func(t *rapid.T) {
		s, problem := drawProblem(outer, t, "first plans and replans")
		problem.Previous = nil
		plan := solver.Solve(t.Context(), problem, solver.Options{}).Plan
		if plan == nil {
			return
		}
		name, host, running := plan.Units[s.number(0, len(plan.Units)-1)].Name(), s.pick(s.hosts...), *problem
		running.Previous = plan
		isThere := func(plan *model.Plan) bool {
			return slices.ContainsFunc(plan.Units, func(unit model.Unit) bool { return unit.Name() == name && unit.Host == host })
		}
		var best *model.Cost
		for other := range everyPlan(&running) {
			if cost, _ := verify.Plan(&running, other); isThere(other) && isSound(&running, other) && (best == nil || ground.Better(cost, *best, model.Objectives()[:2])) {
				best = &cost
			}
		}
		outcome := solver.Explain(t.Context(), problem, plan, name, host, solver.Options{})
		if statuses[outcome.Status]++; best == nil && outcome.Status != model.Infeasible ||
			best != nil && (outcome.Status != model.Optimal || !isThere(outcome.Plan) || outcome.Cost.Moves != best.Moves || outcome.Cost.Penalty != best.Penalty) {
			t.Fatalf("%s on %s from %s is %s at %v, but the best is %v", name, host, verifytest.Words(plan), outcome.Status, outcome.Cost, best)
		}
	})
	if statuses[model.Optimal] < 20 || statuses[model.Infeasible] < 10 {
		outer.Errorf("the answers are lopsided: %v", statuses)
	}
}
