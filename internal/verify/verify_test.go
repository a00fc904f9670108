package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

const hosts = `
hosts:
  a: {zone: z1, labels: {rack: r}, resources: {cpu: 4}, used: {cpu: 1}, cost: 3}
  b: {zone: z1, resources: {cpu: 4}}
  c: {zone: z2}
  held: {zone: z3, state: cordoned}
  dead: {zone: z4, state: down}
`

func counts(violations []model.Violation) string {
	var words []string
	for _, violation := range violations {
		words = append(words, fmt.Sprintf("%s×%d", violation.ID, violation.Count))
	}
	return strings.Join(words, " ")
}

func TestEachRuleCountsAsDefined(t *testing.T) {
	const applications = "applications: {x: {units: 4, stack: s}, y: {units: 2, stack: t}, g: {units: all}}\n"
	plan := verifytest.Plan("x/0=a x/1=a x/2=a x/3=b y/0=b y/1=c g/a=a g/b=b g/c=c")
	for rule, want := range map[string]int64{
		"affinity: x, hosts: rack=r":                 1,
		"anti-affinity: x, hosts: zone=z1":           4,
		"affinity: x, with: y":                       3,
		"affinity: x, with: x":                       1,
		"affinity: y, with: x, scope: zone":          1,
		"affinity: y, with: x, scope: rack":          0, // b and c share the unnamed rack
		"anti-affinity: x, with: y":                  1,
		"anti-affinity: x, with: x, max: 1":          3,
		"anti-affinity: x, with: x, max: 2":          0,
		"affinity: [x, y]":                           2,
		"affinity: [x, y], each: stack, scope: zone": 1,
		"anti-affinity: x":                           2,
		"anti-affinity: [x, y], max: 2, scope: zone": 3,
		"anti-affinity: '*', each: application":      2,
		"spread: x":                                  3, // z3 and z4 have no ready host
		"spread: x, scope: host, max-skew: 2":        1,
		"isolate: x":                                 1,
		"isolate: x, from: g":                        4,
		"isolate: '*', each: stack":                  2,
	} {
		cost, violations := verify.Plan(verifytest.Problem(t, hosts+applications+"rules: [{soft: 7, "+rule+"}]"), plan)
		if cost.Penalty != 7*want || want > 0 && counts(violations) != fmt.Sprintf("rule:1×%d", want) {
			t.Errorf("%s: penalty %d from %s, want %d violations", rule, cost.Penalty, counts(violations), want)
		}
	}
}

func TestHardFaults(t *testing.T) {
	for _, c := range []struct{ applications, rules, previous, plan, want string }{
		{applications: "x: {needs: {cpu: 3}}", plan: "x/0=a"},
		{applications: "x: {needs: {cpu: 3.001}}", plan: "x/0=a", want: "capacity:cpu×1"},
		{applications: "x: {needs: {cpu: 1, gpu: 1}}", plan: "x/0=c", want: "capacity:cpu×1"},
		{applications: "x: {units: 2, ports: 80}", plan: "x/0=a x/1=a", want: "port:80/tcp×1"},
		{applications: "x: {units: 2, ports: 80, to: 'lxd:any'}", plan: "x/0=a x/1=a"},
		{applications: "x: {ports: '10.0.0.1:80'}, y: {ports: ['10.0.0.2:80', 80/udp]}", plan: "x/0=a y/0=a"},
		{applications: "x: {ports: '10.0.0.1:80'}, y: {ports: 80}", plan: "x/0=a y/0=a", want: "port:80/tcp×1"},
		{applications: "x: {units: 3}", plan: "x/0=a", want: "units:x×2"},
		{applications: "g: {units: all}", plan: "g/a=a g/b=b", want: "units:g×1"},
		{applications: "x: {}", plan: "x/0=dead", want: "state:dead×1"},
		{applications: "x: {}", plan: "x/0=nowhere", want: "state:nowhere×1"},
		{applications: "x: {}", previous: "x/0=a", plan: "x/0=held", want: "state:held×1"},
		{applications: "x: {}", previous: "x/0=held", plan: "x/0=held"},
		{applications: "x: {units: 3, to: ['zone:z1', 'zone:z2']}", plan: "x/0=a x/1=c x/2=c", want: "to:x×1"},
		{applications: "x: {units: 2}, y: {to: x=0}", plan: "x/0#1=a x/5#0=b y/0=b"},
		{applications: "x: {units: 2}, y: {to: x=0}", plan: "x/0=a x/5=b y/0=b", want: "to:y×1"},
		{applications: "x: {}, y: {to: 'lxd:x/0'}", plan: "x/0=a@a y/0=a@a", want: "to:y×1"},
		{applications: "x: {units: 2}", rules: "{affinity: x, hosts: zone=z1}, {spread: x}", plan: "x/0=a x/1=a"},
	} {
		problem := verifytest.Problem(t, hosts+"applications: {"+c.applications+"}\nrules: ["+c.rules+"]")
		if c.previous != "" {
			problem.Previous = verifytest.Plan(c.previous)
		}
		if _, violations := verify.Plan(problem, verifytest.Plan(c.plan)); counts(violations) != c.want {
			t.Errorf("%+v gives %v", c, violations)
		}
	}
}

func TestCosts(t *testing.T) {
	problem := verifytest.Problem(t, hosts+"applications: {x: {units: 3, needs: {cpu: 2}}, g: {units: all}}")
	problem.Previous, problem.MaxMoves = verifytest.Plan("x/0=a x/1=dead x/2=c"), new(0)
	problem.Overcommit = model.Resources{"cpu": 1250}
	plan := verifytest.Plan("x/0=a x/1=a x/3=b g/a=a g/b=b g/c=c")
	if cost, violations := verify.Plan(problem, plan); cost != (model.Cost{Moves: 1, Hosts: 4}) || counts(violations) != "max-moves×1" {
		t.Errorf("got %+v and %v", cost, violations)
	}
	if loads := verify.Loads(problem, plan); loads[0]["cpu"] != 4000 || loads[1]["cpu"] != 2000 {
		t.Errorf("the loads are %v", loads)
	}
}
