package solver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

var engines = []solver.Engine{solver.Auto, solver.SAT}

func TestStepsAreSafeAndDoNoMoreThanAnyOrderMust(outer *testing.T) {
	kinds := map[string]int{}
	seeded.Check(outer, 600, func(t *rapid.T) {
		s := site{t: t}
		c := s.cluster(outer)
		t.Log(c.text)
		outcome := solver.Solve(t.Context(), c.Problem, solver.Options{Objectives: []model.Objective{model.Penalty}, Engine: engines[s.number(0, 1)]})
		if outcome.Status == model.Infeasible {
			return
		} else if outcome.Plan == nil {
			t.Fatal(outcome.Status, outcome.Diagnostics)
		}
		least, steps := c.leastExtras(outcome.Plan), outcome.Plan.Steps
		if outcome.Status == model.Broken {
			if kinds["broken"]++; least != nil || steps != nil {
				t.Fatalf("%s is called broken, but has an order with %v", verifytest.Words(outcome.Plan), least)
			}
			return
		}
		spent, ok := c.replay(outcome.Plan, steps)
		if !ok || least == nil || spent != *least {
			t.Fatalf("%s: safe is %v, with %v against %v", runbook(steps), ok, spent, least)
		}
		if said := slices.ContainsFunc(outcome.Diagnostics, func(d model.Diagnostic) bool { return d.Code == "below-minimum" }); said != (spent[0] > 0) {
			t.Fatalf("%s goes %d below, and says %v", runbook(steps), spent[0], outcome.Diagnostics)
		}
		for i, kind := range []string{"below", "stop", "detour"} {
			kinds[kind] += min(1, spent[i])
		}
		holdEarliest(t, c, outcome.Plan, spent)
	})
	if kinds["below"] < 3 || kinds["stop"] < 10 || kinds["detour"] < 5 || kinds["broken"] < 1 {
		outer.Errorf("the problems are lopsided: %v", kinds)
	}
}

func TestOnlyAPlanWithASafeOrderIsGivenOrCounted(outer *testing.T) {
	statuses, objectives := map[model.Status]int{}, []model.Objective{model.Penalty}
	seeded.Check(outer, 200, func(t *rapid.T) {
		s := site{t: t}
		c := s.cluster(outer)
		c.Availability = append(c.Availability, model.Availability{ID: "all", Units: model.Names(s.apps...), Kind: model.MaxDown, Amount: 1})
		t.Log(c.text)
		least := int64(-1)
		for plan := range everyPlan(c.Problem) {
			cost, violations := verify.Plan(c.Problem, plan)
			holds := !slices.ContainsFunc(violations, func(v model.Violation) bool { return !v.Soft })
			if holds && (least < 0 || cost.Penalty < least) && c.leastExtras(plan) != nil {
				least = cost.Penalty
			}
		}
		outcome := solver.Solve(t.Context(), c.Problem, solver.Options{Objectives: objectives, Engine: engines[s.number(0, 1)]})
		statuses[outcome.Status]++
		if found := outcome.Plan != nil && outcome.Plan.Steps != nil; found != (least >= 0) || outcome.Status == model.Unknown ||
			found && (outcome.Cost.Penalty < least || outcome.Bound[model.Penalty] > least || outcome.Status == model.Optimal && outcome.Cost.Penalty != least) {
			t.Fatalf("%s at %v with %s, but the best plan that has an order costs %d", outcome.Status, outcome.Cost, verifytest.Words(outcome.Plan), least)
		}
	})
	if statuses[model.Optimal] < 30 || statuses[model.Feasible] < 3 || statuses[model.Infeasible] < 30 {
		outer.Errorf("the problems are lopsided: %v", statuses)
	}
}

// The checker replays what the definitions above cannot: `to`, containers, and choices of who stays.
func TestEveryFormOfRuleGetsStepsThatPassTheChecker(outer *testing.T) {
	several := 0
	seeded.Check(outer, 300, func(t *rapid.T) {
		s, problem := drawProblem(outer, t, (&site{t: t}).pick("what runs", "shrinking", "shrinking what runs"))
		problem.Availability = s.minimums()
		outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: []model.Objective{model.Penalty, model.Hosts}})
		if outcome.Status == model.Unknown || outcome.Status == model.Broken && (outcome.Plan.Steps != nil || outcome.Violations[0].Soft) {
			t.Fatalf("%s under %+v: %v", outcome.Status, problem.Availability, outcome.Diagnostics)
		} else if outcome.Plan != nil && len(outcome.Plan.Steps) > 1 {
			several++
		}
	})
	if several < 20 {
		outer.Errorf("only %d replans had several steps", several)
	}
}

// minimums draws a few `available` rules.
func (s *site) minimums() (rules []model.Availability) {
	for i := range s.number(0, 2) {
		rule := model.Availability{ID: fmt.Sprint("keep", i), Units: model.Names(s.pick(append(s.apps, "*")...)), Each: s.sometimes(4, "stack"),
			Kind: model.AvailabilityKind(s.number(int(model.MinUp), int(model.MaxDown))), Amount: s.number(0, 1)}
		rules = append(rules, rule)
	}
	return rules
}

// holdEarliest tries each action a step sooner, which the checker must turn down just as the definitions do.
func holdEarliest(t *rapid.T, c cluster, plan *model.Plan, spent extras) {
	for n := 1; n < len(plan.Steps); n++ {
		for i, action := range plan.Steps[n] {
			hasty := *plan
			hasty.Steps = slices.Clone(plan.Steps)
			hasty.Steps[n-1], hasty.Steps[n] = append(slices.Clone(plan.Steps[n-1]), action), slices.Delete(slices.Clone(plan.Steps[n]), i, i+1)
			hasty.Steps = slices.DeleteFunc(hasty.Steps, func(step []model.Change) bool { return len(step) == 0 })
			if spent[0] > 0 {
				continue // the sum of shortfalls does not compare across groupings
			}
			cost, safe := c.replay(plan, hasty.Steps)
			objection := verify.Steps(c.Problem, &hasty)
			if safe = safe && cost == spent; safe || objection == nil {
				t.Fatalf("in %s, %s a step sooner is safe: %v; the checker says %v", runbook(plan.Steps), action.Unit, safe, objection)
			}
		}
	}
}

// runbook spells steps as "move db/0 a>b, add web/0 >c | …".
func runbook(steps [][]model.Change) string {
	var words []string
	for _, step := range steps {
		var actions []string
		for _, action := range step {
			actions = append(actions, fmt.Sprintf("%s %s %s>%s", action.Action, action.Unit, action.From, action.To))
		}
		words = append(words, strings.Join(actions, ", "))
	}
	return strings.Join(words, " | ")
}

func drain(problem *model.Problem, names string) {
	for i := range problem.Hosts {
		if host := &problem.Hosts[i]; slices.Contains(strings.Fields(names), host.Name) {
			host.State, host.Draining = model.Down, true
		}
	}
}

func TestSteps(t *testing.T) {
	const hosts = "hosts: {a: {resources: {cpu: 4}}, b: {resources: {cpu: 4}}, c: {resources: {cpu: 4}}}\n"
	for name, test := range map[string]struct {
		apps, rules, previous, drain, down, retire string
		edit                                       func(*model.Problem)
		want                                       string
	}{
		"tied units move together, at the pace of the slower": {
			apps: "db: {units: 2}, ui: {units: 2, to: ['lxd:db']}", rules: "{affinity: db, hosts: c}, {available: db, min: 0}",
			previous: "db/0#0=a db/1#1=b ui/0#0=a ui/1#1=b",
			want:     "move db/0 a>c, move ui/0 a>c | move db/1 b>c, move ui/1 b>c"},
		"tied units that a stated minimum cannot spare stay": {
			apps: "vm: {}, db: {units: 2, to: ['lxd:vm/0']}", rules: "{name: keep, available: db, min: 1}",
			previous: "vm/0#0=a db/0#0=a db/1#1=a", drain: "a", want: "infeasible: keep to:db"},
		"a container's port is its own": {
			apps: "old: {ports: [80], to: ['lxd:host:b']}, new: {ports: [80], to: ['lxd:host:a']}", previous: "old/0#0=a@a/lxd/0",
			want: "move old/0 a>b, add new/0 >a"},
		"a port on the metal is waited for": {
			apps: "old: {ports: [80], to: ['host:b']}, new: {ports: [80], to: ['host:a']}", previous: "old/0#0=a",
			want: "move old/0 a>b | add new/0 >a"},
		"a machine waits for its whole host": {
			apps: "old: {to: ['host:b']}, new: {to: ['host:a']}", previous: "old/0#0=a",
			edit: func(p *model.Problem) {
				p.Applications[0].To[0].NewMachine, p.Applications[1].To[0].NewMachine = true, true
			},
			want: "move old/0 a>b | add new/0 >a"},
		"what an application that has gone may have held is waited for": {
			apps: "big: {needs: {cpu: 1}, to: ['host:a']}, tiny: {to: ['host:a']}", previous: "gone/0#0=a",
			want: "add tiny/0 >a, remove gone/0 a> | add big/0 >a"},
		"a replacement comes up before the unit that it replaces goes": {
			apps: "db: {to: ['host:a']}", rules: "{available: db, max-down: 0}", previous: "db/0#0=a", retire: "db/0",
			want: "add db/1 >a | remove db/0 a>"},
		"a surplus unit stays up while another moves": {
			apps: "db: {}", rules: "{available: db, min: 1}, {affinity: db, hosts: c}", previous: "db/0#0=a db/1#1=b",
			want: "move db/0 a>c | remove db/1 b>"},
		"a dead unit restarts before its sibling leaves": {
			apps: "db: {units: 2}", previous: "db/0#0=a db/1#1=b", drain: "a", down: "b", want: "move db/1 b>c | move db/0 a>c"},
		"a drain may not take too many units of an agent": {
			apps: "agent: {units: all}", rules: "{name: keep, available: agent, min: 3}", previous: "agent/a=a agent/b=b agent/c=c", drain: "a",
			want: "infeasible: keep"},
		"a plan with no safe order gives way to one that has": {
			apps:     "x: {needs: {cpu: 3}}, y: {needs: {cpu: 3}}, z: {needs: {cpu: 3}, to: ['host:c']}",
			rules:    "{affinity: x, hosts: b, soft: 1}, {affinity: y, hosts: a, soft: 1}, {available: [x, y], max-down: 1}",
			previous: "x/0#0=a y/0#0=b z/0#0=c", want: ""},
		"a spread that counts from zero holds in every step": {
			apps: "web: {units: 2}", rules: "{spread: web, scope: host}, {available: web, min: 0}", previous: "web/0#0=a web/1#1=b", down: "c", retire: "web/0",
			edit: func(p *model.Problem) {
				p.Rules[0].Within, p.Rules[0].WithDown, p.Rules[0].OnArrival = model.Names("*"), true, true
			},
			want: "remove web/0 a> | add web/2 >a"},
		"any other spread may be broken between steps": {
			apps: "web: {units: 2}", rules: "{spread: web, scope: host}, {available: web, min: 0}, {affinity: web, hosts: [a, b]}",
			previous: "web/0#0=a web/1#1=b", retire: "web/0",
			edit: func(p *model.Problem) {
				p.Rules[0].Within, p.Rules[0].WithDown, p.Rules[0].OnArrival = model.Names("*"), true, true
			},
			want: "add web/2 >a, remove web/0 a>"},
		"a plan that the first one's deadlock gave way to is not called broken": {
			apps: "db: {units: 3, needs: {cpu: 2}}", previous: "db/0#0=a db/1#1=a",
			rules: "{affinity: db/0, hosts: b}, {affinity: db/1, hosts: b}, {affinity: db/2, hosts: a, soft: 1}, {available: db, max-down: 1}",
			want:  "add db/2 >c | move db/0 a>b | move db/1 a>b"},
		"with no other plan there are no steps": {
			apps:     "x: {needs: {cpu: 3}, to: ['host:b']}, y: {needs: {cpu: 3}, to: ['host:a']}",
			rules:    "{name: keep, available: [x, y], max-down: 1}",
			previous: "x/0#0=a y/0#0=b", want: "broken: keep"},
	} {
		t.Run(name, func(t *testing.T) {
			problem := verifytest.Problem(t, hosts+"applications: {"+test.apps+"}\nrules: ["+test.rules+"]")
			problem.Previous, problem.Retired = verifytest.Plan(test.previous), strings.Fields(test.retire)
			takeDown(problem, test.down)
			if drain(problem, test.drain); test.edit != nil {
				test.edit(problem)
			}
			outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: []model.Objective{model.Penalty, model.Moves}})
			if diff := cmp.Diff(test.want, gist(outcome)); diff != "" {
				t.Error(diff, outcome.Diagnostics)
			}
		})
	}
}

func gist(outcome *model.Outcome) string {
	switch {
	case outcome.Status == model.Infeasible:
		return "infeasible: " + strings.Join(slices.Sorted(slices.Values(idsOf(outcome.Conflict))), " ")
	case outcome.Status == model.Broken && outcome.Plan.Steps == nil:
		return "broken: " + outcome.Violations[0].ID
	case outcome.Plan == nil:
		return string(outcome.Status)
	}
	return runbook(outcome.Plan.Steps)
}

// Too many cycles for the exhaustive search, and all in one component.
func TestManyCyclesEachTakeOneDetourOrStop(t *testing.T) {
	const pairs = 40
	for spares, want := range map[int]string{0: "stop", 3: "detour"} {
		text := fmt.Sprintf("hosts: {h: {count: %d, resources: {cpu: 4}}}\napplications:\n", 2*pairs+spares)
		rules, previous := "rules:\n  - {available: '*', min: 1}\n", ""
		for i := range 2 * pairs {
			text += fmt.Sprintf("  a%d: {needs: {cpu: 3}}\n", i)
			rules += fmt.Sprintf("  - {affinity: a%d, hosts: h-%d, soft: 1}\n", i, i^1)
			previous += fmt.Sprintf(" a%d/0#0=h-%[1]d", i)
		}
		problem := verifytest.Problem(t, text+rules)
		problem.Previous = verifytest.Plan(previous)
		outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: []model.Objective{model.Penalty}})
		counts := map[string]int{}
		for _, action := range slices.Concat(outcome.Plan.Steps...) {
			if action.Detour {
				counts["detour"]++
			} else if action.Action == "stop" {
				counts["stop"]++
			}
		}
		if outcome.Cost.Moves != 2*pairs || len(counts) != 1 || counts[want] != pairs {
			t.Errorf("with %d spare hosts: %d moves and %v", spares, outcome.Cost.Moves, counts)
		}
	}
}

func TestDataThatADeadHostKeepsIsNamed(t *testing.T) {
	problem := verifytest.Problem(t, threeHosts+"applications: {db: {}}\nrules: [{stay: db}]")
	problem.Rules[0].Data, problem.Previous = "the volume pgdata", verifytest.Plan("db/0#0=a")
	problem.Previous.Units[0].Alias = "db-7c9d5"
	if losses := solver.Drill(t.Context(), problem, problem.Previous, "host", solver.Options{}).Losses; !slices.Equal(losses[0].LeftBehind, []string{"db/0"}) {
		t.Errorf("the drill says %+v", losses[0])
	}
	takeDown(problem, "a")
	outcome := solver.Solve(t.Context(), problem, solver.Options{})
	if action := outcome.Plan.Steps[0][0]; action.LeftBehind != "the volume pgdata" || action.Alias != "db-7c9d5" || action.Interrupts {
		t.Errorf("the step says %+v", action)
	}
	if len(outcome.Diagnostics) != 1 || !strings.Contains(outcome.Diagnostics[0].Text, "db/0 restarts elsewhere and leaves the volume pgdata behind on a") {
		t.Error(outcome.Diagnostics)
	}
}
