package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

func oneOf(t *rapid.T, words ...string) string { return rapid.SampledFrom(words).Draw(t, "word") }

var hostNames = []string{"h0", "h1", "h2", "h3", "h4"}

func randomSite(t *rapid.T) string {
	var site strings.Builder
	site.WriteString("hosts:\n")
	for _, name := range hostNames {
		fmt.Fprintf(&site, "  %s: {zone: %s, labels: {%s}, resources: {cpu: %s}, cost: %s, state: %s}\n", name, oneOf(t, "z1", "z2", "z3"),
			oneOf(t, "", "rack: r1", "rack: r2"), oneOf(t, "20", "9", "4"), oneOf(t, "1", "2"), oneOf(t, "ready", "ready", "ready", "cordoned"))
	}
	fmt.Fprintf(&site, "applications:\n  a: {units: %s, stack: s, needs: {cpu: 1}}\n", oneOf(t, "2", "3", "5"))
	fmt.Fprintf(&site, "  b: {units: 2, stack: t, needs: {cpu: 2}, %s}\n", oneOf(t, "", "to: a", "to: ['lxd:a=1', any]", "ports: 80", "to: 'lxd:any', ports: 80"))
	fmt.Fprintf(&site, "  g: {%s}\n", oneOf(t, "units: all, needs: {cpu: 1}", "units: 1, ports: 80"))
	fmt.Fprintf(&site, "  f: {%s}\nrules:\n", oneOf(t, "stack: s", "for-each: a", "for-each: g"))
	units := func() string { return oneOf(t, "a", "b", "g", "f", "[a, b]", "'*'", "a/0", "stack=s") }
	for range rapid.IntRange(0, 4).Draw(t, "rules") {
		scope := ", scope: " + oneOf(t, "host", "zone", "rack")
		form := oneOf(t, "affinity: %s, hosts: zone!=z1", "anti-affinity: %s, hosts: rack=r1", "affinity: %s, with: "+units()+scope,
			"anti-affinity: %s, max: 1, with: "+units()+scope, "affinity: %s"+scope, "anti-affinity: %s, max: 2"+scope,
			"spread: %s"+scope, "stay: %s", "isolate: %s"+scope, "isolate: %s, from: "+units()+scope)
		fmt.Fprintf(&site, "  - {"+form+", soft: %s, %s}\n", units(), oneOf(t, "3", "1", "false"), oneOf(t, "", "", "each: stack", "each: application"))
	}
	return site.String()
}

// qualify gives some rules the conditions that a native file cannot say.
func qualify(t *rapid.T, rules []model.Rule) {
	for i := range rules {
		rule := &rules[i]
		rule.OnArrival = rule.Kind != model.Stay && rapid.Bool().Draw(t, "on arrival")
		if rule.Hosts == nil && rule.Kind != model.Stay && rapid.Bool().Draw(t, "within") {
			rule.Within = model.Selector{{{Kind: model.Present, Key: "rack"}}}
		}
		if rule.Kind == model.Spread {
			rule.WithDown = rule.Within != nil && rapid.Bool().Draw(t, "with down")
			if rule.MinDomains = rapid.IntRange(0, 3).Draw(t, "domains"); rapid.Bool().Draw(t, "counted") {
				rule.Others = model.Names("a", "b")
			}
		}
	}
}

// randomPlan keeps to the `to` lists, so that a fair share of plans is sound.
func randomPlan(t *rapid.T, r *roster.Roster) *model.Plan {
	hosts := make([]string, len(r.Units))
	for i, seat := range r.Units {
		if hosts[i] = seat.Pinned; hosts[i] == "" {
			hosts[i] = oneOf(t, hostNames...)
		}
	}
	for i, seat := range r.Units {
		hosts[i] = hosts[seat.Root]
	}
	plan := r.Plan(roster.Layout{Units: hosts})
	for i := range plan.Units {
		plan.Units[i].Machine = ""
	}
	return plan
}

// restart loses some hosts and moves some units, and spells out the result.
func restart(t *rapid.T, problem model.Problem, plan *model.Plan) (lost []string, moved map[string]string, _ *model.Problem, _ *model.Plan) {
	lost = rapid.SliceOfNDistinct(rapid.SampledFrom(hostNames), 0, 2, rapid.ID).Draw(t, "lost")
	problem.Previous, problem.Hosts = plan, slices.Clone(problem.Hosts)
	var left []string
	for i := range problem.Hosts {
		if host := &problem.Hosts[i]; slices.Contains(lost, host.Name) {
			host.State = model.Down
		} else {
			left = append(left, host.Name)
		}
	}
	g, f := problem.Applications[2], problem.Applications[3]
	moved, after := map[string]string{}, &model.Plan{}
	for _, unit := range plan.Units {
		isGlobal := g.Global && unit.Application == "g"
		if (isGlobal || unit.Application == "f" && f.ForEach == "g") && slices.Contains(lost, unit.Key) {
			continue
		}
		if chance := rapid.IntRange(0, 15).Draw(t, "chance"); !isGlobal && slices.Contains(lost, unit.Host) != (chance == 7) {
			unit.Host = oneOf(t, left...)
			moved[unit.Name()] = unit.Host
		}
		after.Units = append(after.Units, unit)
	}
	return lost, moved, &problem, after
}

func TestRescorerAgreesWithAFullCheck(t *testing.T) {
	verdicts := map[bool]int{}
	seeded.Check(t, 1500, func(random *rapid.T) {
		site := randomSite(random)
		problem := verifytest.Problem(t, site)
		qualify(random, problem.Rules)
		plan := randomPlan(random, roster.Check(problem, &diag.List{}))
		rescorer := verify.NewRescorer(problem, plan)
		for range 4 { // one Rescorer serves many restarts
			lost, moved, whole, after := restart(random, *problem, plan)
			wantCost, violations := verify.Plan(whole, after)
			wantHolds := len(violations) == 0 || violations[0].Soft
			if cost, holds := rescorer.After(lost, moved); cost != wantCost || holds != wantHolds {
				random.Fatalf("%s\n%s\nlosing %v and moving %v gives %+v, %t; a full check gives %+v, %v",
					site, verifytest.Words(plan), lost, moved, cost, holds, wantCost, violations)
			}
			verdicts[wantHolds]++
		}
	})
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("the restarts are too one-sided to show much: %v", verdicts)
	}
}
