package solver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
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
		ids := hardIDs(violations)
		if ids == nil && (all.best == nil || ground.Better(cost, *all.best, objectives)) {
			all.best = &cost
		}
		all.broken = append(all.broken, ids)
	}
	return all
}

func hardIDs(violations []model.Violation) (ids []string) {
	for _, violation := range violations {
		if !violation.Soft {
			ids = append(ids, violation.ID)
		}
	}
	return ids
}

func (all truth) satisfies(ids []string) bool {
	return slices.ContainsFunc(all.broken, func(broken []string) bool {
		return !slices.ContainsFunc(broken, func(id string) bool {
			return strings.HasPrefix(id, "state:") || strings.HasPrefix(id, "units:") || slices.Contains(ids, id)
		})
	})
}

func idsOf(conflict *model.Conflict) (ids []string) {
	for _, member := range conflict.Members {
		ids = append(ids, member.ID)
	}
	return ids
}

// draws are the kinds of problem, each with what it adds to a drawn file.
var draws = map[string]struct {
	coupled bool
	draw    func(*site, *model.Problem)
}{
	"first plans and replans": {false, func(s *site, problem *model.Problem) {
		if s.number(0, 2) == 0 {
			problem.Previous = s.previous(problem, 1)
		}
	}},
	"what runs": {false, func(s *site, problem *model.Problem) {
		problem.Previous = s.previous(problem, s.number(0, 1))
		s.running(problem)
	}},
	"shrinking": {true, func(s *site, problem *model.Problem) { problem.Previous = s.previous(problem, 2) }},
	"shrinking what runs": {true, func(s *site, problem *model.Problem) {
		problem.Previous = s.previous(problem, 1)
		s.running(problem)
	}},
}

// drawProblem gives a sound problem that is small enough to try every plan of.
func drawProblem(outer *testing.T, t *rapid.T, kind string) (*site, *model.Problem) {
	for {
		s := &site{t: t, coupled: draws[kind].coupled}
		text := s.inventory() + s.deployment()
		problem := verifytest.Problem(outer, text)
		draws[kind].draw(s, problem)
		var diags diag.List
		if roster.Check(problem, &diags); !diags.HasErrors() && countPlans(problem) <= 2000 {
			t.Logf("%sprevious: %s\n%s", text, verifytest.Words(problem.Previous), unspelt(problem))
			return s, problem
		}
	}
}

// unspelt shows what was drawn beyond a problem's file.
func unspelt(problem *model.Problem) (text string) {
	for _, host := range problem.Hosts {
		text += fmt.Sprintf("%s: %s, draining %t, age %q\n", host.Name, host.State, host.Draining, host.Labels["age"])
	}
	for _, app := range problem.Applications {
		text += fmt.Sprintf("%s: renewed %t, resident %t\n", app.Name, app.Renewed, app.Resident)
	}
	for _, rule := range problem.Rules {
		text += fmt.Sprintf("%s: %s; on arrival %t, within %v, with down %t, min domains %d, others %s\n",
			rule.ID, phrase.Rule(&rule), rule.OnArrival, rule.Within, rule.WithDown, rule.MinDomains, phrase.Selector(rule.Others))
	}
	if problem.MaxMoves != nil {
		text += fmt.Sprintln("max moves:", *problem.MaxMoves)
	}
	return text
}

func (s *site) objectives() []model.Objective {
	return rapid.Permutation(model.Objectives()).Draw(s.t, "objectives")[:s.number(1, 3)]
}

func TestBothEnginesAgreeWithTryingEverything(outer *testing.T) {
	for kind := range draws {
		outer.Run(kind, func(outer *testing.T) {
			statuses := map[model.Status]int{}
			seeded.Check(outer, 150, func(t *rapid.T) {
				s, problem := drawProblem(outer, t, kind)
				objectives := s.objectives()
				all := tryEverything(problem, objectives)
				for _, engine := range []solver.Engine{solver.Auto, solver.SAT} {
					outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: objectives, Engine: engine})
					statuses[outcome.Status]++
					holdOutcome(t, all, objectives, outcome)
				}
			})
			if statuses[model.Optimal] < 50 || statuses[model.Infeasible] < 50 {
				outer.Errorf("the problems are lopsided: %v", statuses)
			}
		})
	}
}

func holdOutcome(t *rapid.T, all truth, objectives []model.Objective, outcome *model.Outcome) {
	if all.best == nil {
		holdConflict(t, all, outcome)
	} else if outcome.Status != model.Optimal || ground.Better(*all.best, *outcome.Cost, objectives) || ground.Better(*outcome.Cost, *all.best, objectives) {
		t.Fatalf("%s at %v with %s, but the best is %v; %v %+v", outcome.Status, outcome.Cost, verifytest.Words(outcome.Plan), *all.best, outcome.Diagnostics, outcome.Conflict)
	}
}

func TestCheckAcceptsEveryPlanWithOrWithoutSlots(outer *testing.T) {
	checked := 0
	seeded.Check(outer, 300, func(t *rapid.T) {
		s, problem := drawProblem(outer, t, "shrinking")
		problem.ToDefinesUnits = s.number(0, 1) == 0 && !slices.ContainsFunc(problem.Applications, func(app model.Application) bool { return app.ForEach != "" })
		plan := solver.Solve(t.Context(), problem, solver.Options{}).Plan
		// Where any slots may remain, only those of written items can be told from a fault.
		if plan == nil || !problem.ToDefinesUnits && slices.ContainsFunc(plan.Units, func(unit model.Unit) bool {
			app := problem.Applications[unit.Application[1]-'0']
			return len(app.To) > 1 && unit.Slot >= min(len(app.To), len(unitsOf(plan, app.Name))+1)
		}) {
			return
		}
		for _, slots := range []string{"with", "without"} {
			after := *problem
			after.Previous = nil
			if outcome := solver.Check(t.Context(), &after, plan); outcome.Status != model.Valid {
				t.Fatalf("%s slots, %s is %s: %v %v", slots, verifytest.Words(plan), outcome.Status, outcome.Violations, outcome.Diagnostics)
			}
			// Of the files that have no slots, only a live model's gives machines.
			plan.Live = problem.ToDefinesUnits
			for i := range plan.Units {
				if plan.Units[i].Slot = model.NoSlot; !plan.Live {
					plan.Units[i].Machine = ""
				}
			}
		}
		checked++
	})
	if checked < 50 {
		outer.Errorf("only %d plans were checked", checked)
	}
}

func TestWhatAReplanLeavesAlonePassesCheckAndDrill(outer *testing.T) {
	unchanged := 0
	seeded.Check(outer, 300, func(t *rapid.T) {
		s, problem := drawProblem(outer, t, "shrinking")
		problem.ToDefinesUnits = s.number(0, 1) == 0 && !slices.ContainsFunc(problem.Applications, func(app model.Application) bool { return app.ForEach != "" })
		running := solver.Solve(t.Context(), problem, solver.Options{}).Plan
		if running == nil {
			return
		}
		// Keys change hands, so that their order says nothing of the slots.
		for i := range running.Units {
			if running.Units[i].Slot, running.Units[i].Machine = model.NoSlot, ""; i > 0 && running.Units[i-1].Application == running.Units[i].Application && s.number(0, 1) == 0 {
				running.Units[i-1].Key, running.Units[i].Key = running.Units[i].Key, running.Units[i-1].Key
			}
		}
		problem.Previous = running
		if replan := solver.Solve(t.Context(), problem, solver.Options{}); replan.Plan == nil || replan.Changes != nil {
			return
		}
		unchanged, problem.Previous = unchanged+1, nil
		for _, outcome := range []*model.Outcome{solver.Check(t.Context(), problem, running), solver.Drill(t.Context(), problem, running, "zone", solver.Options{})} {
			if outcome.Status == model.Invalid || hardIDs(outcome.Violations) != nil {
				t.Fatalf("%s is %s: %v %v", verifytest.Words(running), outcome.Status, outcome.Violations, outcome.Diagnostics)
			}
		}
	})
	if unchanged < 50 {
		outer.Errorf("only %d replans changed nothing", unchanged)
	}
}

func TestAConflictWithAGlobalApplicationClashesAsListed(outer *testing.T) {
	named := 0
	seeded.Check(outer, 300, func(t *rapid.T) {
		s := site{t: t}
		hosts := func() string { return s.pick("disk=ssd", "disk=hdd", "zone=az1", "rack=r1") }
		text := s.inventory() + fmt.Sprintf(`
applications: {agent: {units: all%s}, web: {units: %d}}
rules:
  - {name: r0, affinity: agent, hosts: %s}
  - {name: r1, anti-affinity: agent, hosts: %s}
  - {name: r2, affinity: web, hosts: %s}
  - {name: r3, affinity: web, with: agent, scope: %s}
  - {name: r4, anti-affinity: web}`, s.sometimes(3, `, to: ["zone:az2", "host:h0"]`), s.number(1, 2), hosts(), hosts(), hosts(), s.pick("host", "rack"))
		outcome := solver.Solve(t.Context(), verifytest.Problem(outer, text), solver.Options{})
		if outcome.Conflict == nil {
			return
		}
		holds := func(ids []string) bool {
			listed := verifytest.Problem(outer, text)
			listed.Rules = slices.DeleteFunc(listed.Rules, func(rule model.Rule) bool { return !slices.Contains(ids, rule.ID) })
			if !slices.Contains(ids, "to:agent") {
				listed.Applications[0].To = nil
			}
			return tryEverything(listed, nil).best != nil
		}
		ids := idsOf(outcome.Conflict)
		if holds(ids) {
			t.Fatalf("%v hold together in\n%s", ids, text)
		}
		for i := range ids {
			if !holds(slices.Delete(slices.Clone(ids), i, i+1)) {
				t.Fatalf("%v clash without %s in\n%s", ids, ids[i], text)
			}
		}
		if slices.Contains(ids, "r0") || slices.Contains(ids, "r1") {
			named++
		}
	})
	if named < 30 {
		outer.Errorf("only %d conflicts named a host rule of the global application", named)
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
