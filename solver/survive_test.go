package solver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// survives loses each domain in turn, and tries every way to restart.
func survives(c cluster, plan *model.Plan, scope string) bool {
	at := c.running(plan)
	return !slices.ContainsFunc(c.Hosts, func(lost model.Host) bool {
		isLost := func(host *model.Host) bool { return host.Domain(scope) == lost.Domain(scope) }
		if short, ok := c.shortfall(at, false, func(unit string) bool { return isLost(c.host(at[unit])) }); short > 0 || !ok {
			return true
		}
		after := *c.Problem
		after.Previous, after.Hosts = plan, slices.Clone(c.Hosts)
		for i := range after.Hosts {
			if isLost(&after.Hosts[i]) {
				after.Hosts[i].State = model.Down
			}
		}
		return !c.MayDegrade && tryEverything(&after, nil).best == nil
	})
}

func TestSurviveAgreesWithDrillingEveryPlan(outer *testing.T) {
	statuses := map[model.Status]int{}
	seeded.Check(outer, 120, func(t *rapid.T) {
		s := site{t: t}
		text, rules := "hosts:\n", "rules:\n"
		for h := range s.number(3, 4) {
			text += fmt.Sprintf("  h%d: {zone: az%d, cost: %d, resources: {cpu: %d}}\n", h, s.number(1, 3), s.number(1, 3), s.number(3, 7))
		}
		text += "applications:\n"
		for i, left := 0, 4; left > 0; i++ {
			units := s.number(min(2, left), min(3, left))
			text, left = text+fmt.Sprintf("  a%d: {units: %d, needs: {cpu: %d}}\n", i, units, s.number(1, 3)), left-units
			rules += s.sometimes(units, fmt.Sprintf("  - {available: a%d, min: %d}\n", i, s.number(0, min(1, units-1))))
			rules += s.sometimes(4, fmt.Sprintf("  - {%s: a%d}\n", s.pick("anti-affinity", "isolate", "stay"), i))
		}
		t.Log(text + rules)
		c, scope := cluster{Problem: verifytest.Problem(outer, text+rules)}, s.pick("host", "zone")
		c.MayDegrade = s.number(0, 3) == 0
		cheapest := int64(-1)
		for plan := range everyPlan(c.Problem) {
			if cost, violations := verify.Plan(c.Problem, plan); violations == nil && (cheapest < 0 || cost.Hosts < cheapest) && survives(c, plan, scope) {
				cheapest = cost.Hosts
			}
		}
		asked := *c.Problem
		asked.Survive = scope
		outcome := solver.Solve(t.Context(), &asked, solver.Options{Objectives: []model.Objective{model.Hosts}, Engine: engines[s.number(0, 1)]})
		switch statuses[outcome.Status]++; {
		case outcome.Plan != nil && !survives(c, outcome.Plan, scope):
			t.Fatalf("%s does not survive", verifytest.Words(outcome.Plan))
		case outcome.Status == model.Optimal && outcome.Cost.Hosts != cheapest, outcome.Plan == nil && cheapest >= 0,
			outcome.Status == model.Unknown && !strings.Contains(rules, "stay"):
			t.Fatalf("%s at %v, but the cheapest that survives costs %d", outcome.Status, outcome.Cost, cheapest)
		}
	})
	if statuses[model.Optimal] < 25 || statuses[model.Infeasible] < 25 {
		outer.Errorf("the problems are lopsided: %v", statuses)
	}
}

func TestSurviveNamesEveryLoneUnitAndTheRuleThatExcusesThem(t *testing.T) {
	problem := verifytest.Problem(t, threeHosts+"applications: {cron: {}, web: {units: 2}, log: {}}")
	problem.Survive = "host"
	outcome := solver.Solve(t.Context(), problem, solver.Options{})
	const rule = "{available: [cron, log], min: 0}"
	if got := gist(outcome); got != "infeasible: available:cron available:log" || !strings.Contains(outcome.Conflict.Summary, rule) {
		t.Fatal(got, outcome.Conflict)
	}
	if remedies := outcome.Conflict.Remedies; len(remedies) != 1 || remedies[0].Text != "add the rule "+rule {
		t.Error(remedies)
	}
}

func TestARemedyForSurviveLeavesRoomToRestart(t *testing.T) {
	problem := verifytest.Problem(t, "hosts: {a: {zone: z1, resources: {cpu: 2}}, b: {zone: z2, resources: {cpu: 2}}}\napplications: {db: {units: 3, needs: {cpu: 1}}}")
	problem.Survive = "zone"
	for _, remedy := range solver.Solve(t.Context(), problem, solver.Options{}).Conflict.Remedies {
		// With min: 1 the minimum holds, but three units do not fit in one zone.
		if strings.Contains(remedy.Text, "available") {
			t.Error(remedy.Text)
		}
	}
}
