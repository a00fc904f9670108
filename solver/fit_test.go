package solver_test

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
	"github.com/berth-planner/berth/solver"
)

// isSound reports whether a plan breaks no hard rule, and survives what its problem says it must.
func isSound(problem *model.Problem, plan *model.Plan) bool {
	plain := *problem
	plain.Survive = ""
	_, violations := verify.Plan(&plain, plan)
	return !slices.ContainsFunc(violations, func(v model.Violation) bool { return !v.Soft }) &&
		(problem.Survive == "" || survives(cluster{Problem: &plain}, plan, problem.Survive))
}

func hasSoundPlan(problem *model.Problem) bool {
	var diags diag.List
	if roster.Check(problem, &diags); diags.HasErrors() {
		return false
	}
	for plan := range everyPlan(problem) {
		if isSound(problem, plan) {
			return true
		}
	}
	return false
}

// holdFit compares the answer for the first application with trying every plan of up to so many units.
func holdFit(t *rapid.T, problem *model.Problem, most int, engine solver.Engine) model.Status {
	still := *problem
	if still.Previous != nil && still.MaxMoves == nil {
		still.MaxMoves = new(int)
	}
	sized := func(units int) *model.Problem {
		sized := still
		sized.Applications = slices.Clone(still.Applications)
		sized.Applications[0].Units = units
		return &sized
	}
	truth := most
	for truth >= 0 && !hasSoundPlan(sized(truth)) {
		truth--
	}
	outcome := solver.Fit(t.Context(), problem, problem.Applications[0].Name, solver.Options{Engine: engine})
	switch fit := outcome.Fit; {
	case fit == nil:
		if truth >= 0 || outcome.Status == model.Invalid {
			t.Fatalf("%s, but %d units fit: %v", outcome.Status, truth, outcome.Diagnostics)
		}
	case fit.Units > truth || fit.Bound < truth || (outcome.Status == model.Optimal) != (fit.Units == fit.Bound):
		t.Fatalf("%s with %d units and a bound of %d, but the most is %d", outcome.Status, fit.Units, fit.Bound, truth)
	case len(unitsOf(outcome.Plan, fit.Application)) != fit.Units || !isSound(sized(fit.Units), outcome.Plan):
		t.Fatalf("%s is no plan for %d units", verifytest.Words(outcome.Plan), fit.Units)
	case problem.Survive == "" && outcome.Status != model.Optimal:
		t.Fatalf("%d units are not proven the most: the bound is %d", fit.Units, fit.Bound)
	case problem.Survive == "" && fit.Units < most && (outcome.Conflict == nil || tryEverything(sized(fit.Units+1), nil).satisfies(idsOf(outcome.Conflict))):
		t.Fatalf("%+v does not stop %d units", outcome.Conflict, fit.Units+1)
	}
	return outcome.Status
}

// mostThatFit gives the first application needs of which few fit, and says how many at most.
func mostThatFit(problem *model.Problem, most int) int {
	for need := model.One; ; need += model.One {
		units := 0
		for _, host := range problem.Hosts {
			units += int(host.Resources["cpu"] / need)
		}
		if problem.Applications[0].Needs = (model.Resources{"cpu": need}); units <= most {
			return units
		}
	}
}

func TestFitAgreesWithTryingEveryNumber(outer *testing.T) {
	for _, kind := range []string{"first plans and replans", "what runs", "shrinking"} {
		outer.Run(kind, func(outer *testing.T) {
			statuses := map[model.Status]int{}
			seeded.Check(outer, 45, func(t *rapid.T) {
				s, problem := drawProblem(outer, t, kind)
				most, largest := mostThatFit(problem, 4), *problem
				largest.Applications = slices.Clone(problem.Applications)
				if largest.Applications[0].Units = most + 1; problem.Applications[0].Resident || countPlans(&largest) > 5000 {
					return
				}
				if problem.Previous != nil && s.number(0, 3) > 0 {
					problem.MaxMoves = new(s.number(1, 4))
				}
				t.Log(problem.Applications[0].Needs, unspelt(problem))
				statuses[holdFit(t, problem, most, engines[s.number(0, 1)])]++
			})
			if statuses[model.Optimal] < 8 || statuses[model.Infeasible] < 1 || statuses[model.Unknown] > 0 {
				outer.Errorf("the answers are lopsided: %v", statuses)
			}
		})
	}
}

func TestFitThatSurvivesAgreesWithDrillingEveryPlan(outer *testing.T) {
	statuses := map[model.Status]int{}
	seeded.Check(outer, 25, func(t *rapid.T) {
		s, text := site{t: t}, "hosts:\n"
		for h := range s.number(3, 4) {
			text += fmt.Sprintf("  h%d: {zone: az%d, resources: {cpu: %d}}\n", h, min(h, s.number(1, 2)), s.number(3, 8))
		}
		text += "applications:\n  a: {}\n" + s.sometimes(3, "  b: {units: 2, needs: {cpu: 1}}\n") + "rules:\n" +
			s.sometimes(3, "  - {available: a, min: 1}\n") + s.sometimes(4, "  - {anti-affinity: a}\n") + s.sometimes(4, "  - {spread: a}\n")
		problem := verifytest.Problem(outer, text)
		problem.Survive, problem.MayDegrade = s.pick("host", "zone"), s.number(0, 4) == 0
		most := mostThatFit(problem, 8-2*len(problem.Applications)-len(problem.Hosts)/4)
		t.Log(text, problem.Survive, problem.MayDegrade, problem.Applications[0].Needs)
		statuses[holdFit(t, problem, most, solver.Auto)]++
	})
	if statuses[model.Optimal] < 22 {
		outer.Errorf("too few answers are proven: %v", statuses)
	}
}

func TestFitInWords(t *testing.T) {
	const zones = "hosts: {a: {zone: z1, resources: {cpu: 9}}, b: {zone: z2, resources: {cpu: 9}}, c: {zone: z3, resources: {cpu: 2}}}\n"
	for _, c := range []struct{ name, text, app, survive, want string }{
		{"a spread holds all to the smallest zone", zones + "applications: {web: {needs: {cpu: 1}}}\nrules: [{spread: web}]", "web", "", "optimal 8"},
		{"five keep a quorum where four cannot", zones + "applications: {web: {needs: {cpu: 2}}}", "web", "zone", "optimal 5"},
		{"two zones keep no quorum", "hosts: {a: {count: 50, zone: z1, resources: {cpu: 90}}, b: {count: 50, zone: z2, resources: {cpu: 90}}}\n" +
			"applications: {web: {needs: {cpu: 1}}}", "web", "zone", "optimal 2"},
		{"copies take room too", zones + "applications: {web: {needs: {cpu: 2}}, log: {for-each: web, to: [web], needs: {cpu: 1}}}", "web", "", "optimal 6"},
		{"a port is the only limit", zones + "applications: {web: {ports: [80]}}", "web", "", "optimal 3"},
		{"none fits", zones + "applications: {web: {needs: {cpu: 10}}}", "web", "", "optimal 0"},
		{"the rest do not fit", zones + "applications: {web: {needs: {cpu: 1}}, db: {needs: {cpu: 10}}}", "web", "", "infeasible"},
		{"another application cannot survive", zones + "applications: {web: {needs: {cpu: 1}}, db: {}}", "web", "host", "infeasible"},
		{"no limit", zones + "applications: {web: {}}\nrules: [{spread: web}]", "web", "", "invalid nothing limits web"},
		{"a misspelt name", zones + "applications: {web: {}}", "wbe", "", `invalid there is no application "wbe"; did you mean "web"?`},
		{"a global application", zones + "applications: {web: {units: all}}", "web", "", "invalid web has one unit on each host"},
	} {
		problem := verifytest.Problem(t, c.text)
		problem.Survive = c.survive
		outcome := solver.Fit(t.Context(), problem, c.app, solver.Options{})
		got := string(outcome.Status)
		if outcome.Fit != nil {
			got += fmt.Sprint(" ", outcome.Fit.Units)
		} else if outcome.Status == model.Invalid {
			got += " " + outcome.Diagnostics[0].Text
		}
		if !strings.HasPrefix(got+" ", c.want+phraseEnd(c.want)) || outcome.Status != model.Invalid && outcome.Conflict == nil {
			t.Errorf("%s: got %s with %+v, want %s", c.name, got, outcome.Conflict, c.want)
		}
	}
}

// phraseEnd keeps a number from matching a longer one.
func phraseEnd(want string) string {
	if strings.HasPrefix(want, "invalid") {
		return ""
	}
	return " "
}
