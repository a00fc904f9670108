package solver_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// truth is what the checker says of every plan.
type truth struct {
	best   *model.Cost
	broken [][]string // the hard rules that each plan breaks
}

func tryEverything(problem *model.Problem, objectives []model.Objective) (all truth) {
	for plan := range everyPlan(problem) {
		cost, violations := verify.Plan(problem, plan)
		var ids []string
		for _, violation := range violations {
			if !violation.Soft {
				ids = append(ids, violation.ID)
			}
		}
		if ids == nil && (all.best == nil || ground.Better(cost, *all.best, objectives)) {
			all.best = &cost
		}
		all.broken = append(all.broken, ids)
	}
	return all
}

func (all truth) satisfies(ids []string) bool {
	return slices.ContainsFunc(all.broken, func(broken []string) bool {
		return !slices.ContainsFunc(broken, func(id string) bool { return strings.HasPrefix(id, "state:") || slices.Contains(ids, id) })
	})
}

func idsOf(conflict *model.Conflict) (ids []string) {
	for _, member := range conflict.Members {
		ids = append(ids, member.ID)
	}
	return ids
}

func TestBothEnginesAgreeWithTryingEverything(outer *testing.T) {
	statuses := map[model.Status]int{}
	seeded.Check(outer, 250, func(t *rapid.T) {
		s := site{t: t}
		text := s.inventory() + s.deployment()
		t.Log(text)
		problem := verifytest.Problem(outer, text)
		if s.number(0, 2) == 0 {
			problem.Previous = verifytest.Plan(s.previous())
		}
		objectives := rapid.Permutation([]model.Objective{model.Moves, model.Penalty, model.Hosts}).Draw(t, "objectives")[:s.number(1, 3)]
		all := tryEverything(problem, objectives)
		for _, engine := range []solver.Engine{solver.Auto, solver.SAT} {
			outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: objectives, Engine: engine})
			statuses[outcome.Status]++
			if all.best == nil {
				holdConflict(t, all, outcome)
				continue
			}
			if outcome.Status != model.Optimal || ground.Better(*all.best, *outcome.Cost, objectives) {
				t.Fatalf("engine %d: %s at %v, but the best is %v; %v", engine, outcome.Status, outcome.Cost, *all.best, outcome.Diagnostics)
			}
		}
	})
	if statuses[model.Optimal] < 100 || statuses[model.Infeasible] < 100 {
		outer.Errorf("the problems are lopsided: %v", statuses)
	}
}

func holdConflict(t *rapid.T, all truth, outcome *model.Outcome) {
	if outcome.Status != model.Infeasible || !outcome.Conflict.Minimal {
		t.Fatalf("%s with %+v, but there is no plan", outcome.Status, outcome.Conflict)
	}
	ids := idsOf(outcome.Conflict)
	if all.satisfies(ids) {
		t.Fatalf("%v can hold together", ids)
	}
	for i := range ids {
		if !all.satisfies(slices.Delete(slices.Clone(ids), i, i+1)) {
			t.Fatalf("%v clash without %s", ids, ids[i])
		}
	}
}

// follow edits a problem as a reader of the remedy would, and reports whether it knew how.
func follow(problem *model.Problem, remedy string) bool {
	match := func(pattern string) []string {
		return regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(remedy)
	}
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	if m := match(`run (\d+) units? of (\w+)`); m != nil {
		problem.Applications[number(m[2][1:])].Units = number(m[1])
	} else if m := match(`add (\d) hosts? like h(\d) in (az\d)`); m != nil && number(m[1]) <= 2 {
		for i := range number(m[1]) {
			host := problem.Hosts[number(m[2])]
			host.Name, host.Zone, host.State = fmt.Sprint("new", i), m[3], model.Ready
			problem.Hosts = append(problem.Hosts, host)
		}
	} else if m := match(`make the rule at site.yaml:(\d+) soft .*`); m != nil {
		problem.Rules[slices.IndexFunc(problem.Rules, func(rule model.Rule) bool { return rule.At.Line == number(m[1]) })].Weight = 1
	} else if m := match(`overcommit cpu \(--overcommit cpu=(\d)\.(\d)\)`); m != nil {
		problem.Overcommit = model.Resources{"cpu": model.Quantity(number(m[1])*1000 + number(m[2])*100)}
	} else {
		return false
	}
	return true
}

func TestEveryRemedyGivesAPlan(outer *testing.T) {
	followed := 0
	seeded.Check(outer, 100, func(t *rapid.T) {
		s := site{t: t}
		text := s.inventory() + s.deployment()
		outcome := solver.Solve(t.Context(), verifytest.Problem(outer, text), solver.Options{})
		if outcome.Conflict == nil {
			return
		}
		for _, remedy := range outcome.Conflict.Remedies {
			if problem := verifytest.Problem(outer, text); follow(problem, remedy.Text) {
				if followed++; tryEverything(problem, nil).best == nil {
					t.Fatalf("%q leaves no plan for\n%s", remedy.Text, text)
				}
			}
		}
	})
	if followed < 30 {
		outer.Errorf("only %d remedies were followed", followed)
	}
}

func TestRulesCalledContradictoryFitNoHosts(outer *testing.T) {
	contradictions := 0
	seeded.Check(outer, 400, func(t *rapid.T) {
		s := site{t: t}
		hosts, deployment := s.inventory(), s.deployment()
		outcome := solver.Validate(t.Context(), verifytest.Problem(outer, deployment), solver.Options{})
		if outcome.Status == model.Valid {
			return
		}
		if contradictions++; tryEverything(verifytest.Problem(outer, hosts+deployment), nil).satisfies(idsOf(outcome.Conflict)) {
			t.Fatalf("%v hold together in\n%s", idsOf(outcome.Conflict), hosts+deployment)
		}
	})
	if contradictions < 30 {
		outer.Errorf("only %d contradictions were found", contradictions)
	}
}

func TestADrillAgreesWithSolvingEachLoss(outer *testing.T) {
	seeded.Check(outer, 150, func(t *rapid.T) {
		s := site{t: t}
		text, scope := s.inventory()+s.deployment(), s.pick("host", "zone")
		drilled := solver.Drill(t.Context(), verifytest.Problem(outer, text), nil, scope, solver.Options{})
		for _, loss := range drilled.Losses {
			after := verifytest.Problem(outer, text)
			after.Previous = drilled.Plan
			for i := range after.Hosts {
				if after.Hosts[i].Domain(scope) == loss.Lost {
					after.Hosts[i].State = model.Down
				}
			}
			best := tryEverything(after, []model.Objective{model.Moves}).best
			if (best == nil) != (loss.Restart == model.Infeasible) || loss.Restart == model.Optimal && int64(loss.Moves) != best.Moves {
				t.Fatalf("losing %s is %s with %d moves, but the best is %v, in\n%s", loss.Lost, loss.Restart, loss.Moves, best, text)
			}
		}
	})
}
