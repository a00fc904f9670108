package solver_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// everyPartialPlan yields every way to put a problem's units on its hosts or leave them pending.
func everyPartialPlan(problem *model.Problem) iter.Seq[*model.Plan] {
	wider := *problem
	wider.Hosts = append(slices.Clip(problem.Hosts), model.Host{Name: "-"})
	floors := roster.New(problem, nil).RunningUnits()
	return func(yield func(*model.Plan) bool) {
		for whole := range everyPlan(&wider) {
			var global []int
			for i, unit := range whole.Units {
				if unit.Key == unit.Host {
					global = append(global, i)
				}
			}
			for _, waiting := range subsets(global) {
				plan := &model.Plan{}
				for i, unit := range whole.Units {
					if unit.Host == "-" || slices.Contains(waiting, i) {
						unit.Host = ""
						plan.Pending = append(plan.Pending, unit)
					} else {
						plan.Units = append(plan.Units, unit)
					}
				}
				evicts := false // by removing a running unit in favour of one that waits
				for app, floor := range floors {
					evicts = evicts || len(unitsOf(plan, app.Name)) < floor
				}
				if !evicts && !yield(plan) {
					return
				}
			}
		}
	}
}

// shortage gives the units that the minimums lack, and those that wait.
func shortage(problem *model.Problem, plan *model.Plan) []int {
	short := 0
	for _, app := range problem.Applications {
		placed := len(unitsOf(plan, app.Name))
		size := placed + len(unitsOf(&model.Plan{Units: plan.Pending}, app.Name))
		least := min(size, 1)
		if size >= 3 {
			least = size/2 + 1
		}
		if i := slices.IndexFunc(problem.Availability, func(a model.Availability) bool { return a.Units[0][0].Value == app.Name }); i >= 0 {
			least = problem.Availability[i].Amount
		}
		short += max(0, least-placed)
	}
	return []int{short, len(plan.Pending)}
}

// crowd makes a problem less likely to fit, in the ways that bear on what may wait.
func (s *site) crowd(problem *model.Problem) {
	problem.Partial = true
	for i := range problem.Hosts {
		host := &problem.Hosts[i]
		host.Resources = model.Resources{"cpu": model.Quantity(s.number(2, 5)) * model.One}
		if problem.Previous != nil && s.number(0, 3) == 0 {
			host.State, host.Draining = model.Down, s.number(0, 1) == 0
		}
	}
	if last := problem.Applications[len(problem.Applications)-1]; problem.Previous != nil && !last.Resident && s.number(0, 1) == 0 {
		problem.Previous.Units = slices.DeleteFunc(problem.Previous.Units, func(unit model.Unit) bool { return unit.Application == last.Name })
	}
	// With a previous plan a stated minimum also bears on the steps, which this does not try.
	if app := problem.Applications[0]; problem.Previous == nil && s.number(0, 1) == 0 {
		problem.Availability = []model.Availability{{ID: "up", Units: model.Names(app.Name), Amount: s.number(0, app.Units)}}
	}
	if s.number(0, 5) == 0 && len(problem.Hosts) <= 3 {
		problem.Applications = append(problem.Applications, model.Application{Name: "agent", Global: true, Needs: model.Resources{"cpu": 3 * model.One}})
	}
	if app := &problem.Applications[0]; s.number(0, 3) == 0 && app.To == nil && !app.Resident && len(unitsOf(problem.Previous, app.Name)) <= app.Units {
		filter := model.Rule{ID: "filter", Kind: model.OnHosts, Hosts: model.Selector{{{Kind: model.Equal, Key: "disk", Value: "ssd"}}}}
		problem.Machines = []model.Machine{{ID: "0", Filters: []model.Rule{filter}}}
		app.To = []model.Placement{{Kind: model.OnMachine, Target: "0"}, {NewMachine: true}}
	}
}

func TestPartialPlansAgreeWithTryingEverything(outer *testing.T) {
	for kind := range draws {
		outer.Run(kind, func(outer *testing.T) {
			statuses := map[model.Status]int{}
			seeded.Check(outer, 50, func(t *rapid.T) {
				s, problem := drawProblem(outer, t, kind)
				s.crowd(problem)
				var diags diag.List
				if roster.Check(problem, &diags); diags.HasErrors() || countPlans(problem) > 800 {
					return
				}
				t.Logf("crowded: %v %v %v\n%s%s", problem.Hosts, problem.Availability, problem.Machines, unspelt(problem), verifytest.Words(problem.Previous))
				objectives := s.objectives()
				all, least := tryEveryPartialPlan(problem, objectives)
				for _, engine := range []solver.Engine{solver.Auto, solver.SAT} {
					outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: objectives, Engine: engine})
					switch statuses[outcome.Status]++; {
					case all.best == nil && outcome.Status == model.Infeasible && !hasPlainConflicts(problem):
					case all.best == nil || least[1] == 0:
						holdOutcome(t, all, objectives, outcome)
					default:
						holdPartial(t, problem, *all.best, least, objectives, outcome)
					}
				}
			})
			if statuses[model.Partial] < 10 {
				outer.Errorf("too few plans are partial: %v", statuses)
			}
		})
	}
}

func tryEveryPartialPlan(problem *model.Problem, objectives []model.Objective) (all truth, least []int) {
	for plan := range everyPartialPlan(problem) {
		cost, violations := verify.Plan(problem, plan)
		ids := hardIDs(violations)
		if all.broken = append(all.broken, ids); ids != nil {
			continue
		}
		own := shortage(problem, plan)
		if order := slices.Compare(own, least); least == nil || order < 0 || order == 0 && ground.Better(cost, *all.best, objectives) {
			all.best, least = &cost, own
		}
	}
	return all, least
}

func holdPartial(t *rapid.T, problem *model.Problem, best model.Cost, least []int, objectives []model.Objective, outcome *model.Outcome) {
	if outcome.Status != model.Partial || !slices.Equal(shortage(problem, outcome.Plan), least) ||
		ground.Better(best, *outcome.Cost, objectives) || ground.Better(*outcome.Cost, best, objectives) {
		t.Fatalf("%s at %v with %s, but the best lacks %v at %v; %v %+v", outcome.Status, outcome.Cost, verifytest.Words(outcome.Plan), least, best, outcome.Diagnostics, outcome.Conflict)
	}
	short := 0
	for _, below := range outcome.Waiting.Below {
		short += below.Least - below.Placed
	}
	if !outcome.Waiting.Proven || outcome.Waiting.Bound != least[1] || short != least[0] {
		t.Fatalf("%+v, but the best lacks %v", outcome.Waiting, least)
	}
	if !hasPlainConflicts(problem) {
		return
	}
	whole := tryEverything(problem, nil)
	for _, conflict := range append(outcome.Waiting.Others, *outcome.Conflict) {
		holdConflict(t, whole, &model.Outcome{Status: model.Infeasible, Conflict: &conflict})
	}
}

// hasPlainConflicts reports whether dropping a rule only drops its violations. It is not
// so for the `to` list that makes a machine, or the host rules of a global application.
func hasPlainConflicts(problem *model.Problem) bool {
	return problem.Machines == nil && !problem.Applications[len(problem.Applications)-1].Global
}

func pendingOf(outcome *model.Outcome) string {
	if outcome.Plan == nil {
		return string(outcome.Status) + " " + strings.Join(idsOf(outcome.Conflict), " ")
	}
	var names []string
	for _, unit := range outcome.Plan.Pending {
		names = append(names, unit.Name())
	}
	return strings.Join(names, " ")
}

func TestWhatWaits(t *testing.T) {
	const one, three = "hosts: {a: {resources: {cpu: 8}}}\n", "hosts: {a: {}, b: {}, c: {}}\n"
	for name, test := range map[string]struct{ text, previous, drain, want string }{
		"the fewest":                     {one + "applications: {big: {units: 2, needs: {cpu: 4}}, small: {units: 2, needs: {cpu: 2}}}", "", "", "big/1"},
		"a minimum comes before a count": {one + "applications: {big: {needs: {cpu: 6}}, small: {units: 4, needs: {cpu: 2}}}\nrules: [{available: small, min: 1}]", "", "", "small/1 small/2 small/3"},
		"no running unit":                {one + "applications: {big: {needs: {cpu: 6}}, small: {units: 4, needs: {cpu: 2}}}", "big/0=a", "", "small/1 small/2 small/3"},
		"nor by scaling one away": {one + "applications: {big: {units: 2, needs: {cpu: 3}}, small: {units: 5, needs: {cpu: 1}}}\nrules: [{available: small, min: 0}]",
			"big/0=gone big/1=a big/2=a", "", "small/2 small/3 small/4"},
		"a follower with its target": {three + "applications: {db: {units: 4}, log: {units: 4, to: [db]}}\nrules: [{anti-affinity: db}]", "", "", "db/3 log/3"},
		"a follower alone":           {one + "applications: {db: {needs: {cpu: 1}}, log: {needs: {cpu: 8}, to: [db]}}", "", "", "log/0"},
		"a global unit":              {"hosts: {a: {resources: {cpu: 1}}, b: {resources: {cpu: 2}}}\napplications: {agent: {units: all, needs: {cpu: 2}}}", "", "", "agent/a"},
		"a drained unit":             {three + "applications: {db: {units: 3}}\nrules: [{name: apart, anti-affinity: db}]", "db/0=a db/1=b db/2=c", "a", "db/0"},
		"but not below its minimum":  {three + "applications: {db: {units: 3}}\nrules: [{name: apart, anti-affinity: db}]", "db/0=a db/1=b db/2=c", "a b", "infeasible available:db apart"},
		"nor against a stay":         {three + "applications: {db: {units: 3}}\nrules: [{name: home, stay: db}]", "db/0=a db/1=b db/2=c", "a", "infeasible home"},
		"a minimum of one unit":      {one + "applications: {db: {units: 3, needs: {cpu: 4}}}\nrules: [{available: db/2, min: 1}]", "", "", "db/1"},
	} {
		for _, engine := range []solver.Engine{solver.Auto, solver.SAT} {
			problem := verifytest.Problem(t, test.text)
			if problem.Partial = true; test.previous != "" {
				problem.Previous = verifytest.Plan(test.previous)
			}
			for i := range problem.Hosts {
				if host := &problem.Hosts[i]; strings.Contains(test.drain, host.Name) {
					host.State, host.Draining = model.Down, true
				}
			}
			got := pendingOf(solver.Solve(t.Context(), problem, solver.Options{Engine: engine}))
			// Any one of the four pairs will do.
			if name == "a follower with its target" && len(got) == len(test.want) && got[3] == got[9] {
				continue
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("%s, engine %d: %s", name, engine, diff)
			}
		}
	}
}

// These are too large for gini, so they rest on the search finding the overflow host, and on counting.
func TestLargePartialPlansAreProven(t *testing.T) {
	hosts := "hosts:\n"
	for rack := range 100 {
		hosts += fmt.Sprintf("  r%d: {count: 10, labels: {rack: r%d}, resources: {cpu: 16}}\n", rack, rack)
	}
	for name, test := range map[string]struct {
		text string
		want int
	}{
		"two applications with too few racks": {"applications: {a: {units: 103}, b: {units: 105}, rest: {units: 5000, needs: {cpu: 2}}}\n" +
			"rules: [{anti-affinity: a, scope: rack}, {anti-affinity: b, scope: rack}]", 8},
		"too little cpu":  {"applications: {big: {units: 1500, needs: {cpu: 8}}, small: {units: 3000, needs: {cpu: 2}}}", 250},
		"no host of kind": {"applications: {gpu: {units: 40}, rest: {units: 5000, needs: {cpu: 2}}}\nrules: [{affinity: gpu, hosts: gpu=yes}]", 40},
	} {
		problem := verifytest.Problem(t, hosts+test.text)
		problem.Partial = true
		outcome := solver.Solve(t.Context(), problem, solver.Options{})
		if outcome.Status != model.Partial || len(outcome.Plan.Pending) != test.want || !outcome.Waiting.Proven {
			t.Errorf("%s: %s with %+v, and not %d pending: %.100s", name, outcome.Status, outcome.Waiting, test.want, pendingOf(outcome))
		}
	}
}
