package solver_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

func TestADrillJudgesEachLossByTheMinimums(t *testing.T) {
	const site = "hosts: {a: {zone: z1}, b: {zone: z1}, c: {zone: z2}, d: {zone: z3}}\napplications: {db: {units: 3}, web: {units: 4}}\n"
	plan := verifytest.Plan("db/0=a db/1=c db/2=d web/0=a web/1=b web/2=c web/3=d")
	for _, test := range []struct {
		rules      string
		mayDegrade bool
		want       string
	}{
		{"", false, "broken: fails [web] [], survives [] [], survives [] []"},
		{"{available: web, min: 1}", false, "valid: survives [] [], survives [] [], survives [] []"},
		{"{available: web/0, min: 0}", false, "broken: fails [web] [], survives [] [], survives [] []"},
		{"{available: '*', max-down: 2}", false, "broken: fails [db web] [], survives [] [], survives [] []"},
		{"{available: web, min: 1}, {anti-affinity: db, scope: zone}", false, "broken: degraded [] [db/0], degraded [] [db/1], degraded [] [db/2]"},
		{"{available: web, min: 1}, {anti-affinity: db, scope: zone}", true, "valid: degraded [] [db/0], degraded [] [db/1], degraded [] [db/2]"},
	} {
		problem := verifytest.Problem(t, site+"rules: ["+test.rules+"]")
		problem.MayDegrade = test.mayDegrade
		outcome := solver.Drill(t.Context(), problem, plan, "zone", solver.Options{})
		var losses []string
		for _, loss := range outcome.Losses {
			losses = append(losses, fmt.Sprint(loss.Verdict, " ", loss.NoQuorum, " ", loss.Pending))
		}
		if got := string(outcome.Status) + ": " + strings.Join(losses, ", "); got != test.want {
			t.Errorf("%s gives %s", test.rules, got)
		}
	}
}

func TestADrillOfWhatRunsAgreesWithTryingEveryRestart(outer *testing.T) {
	verdicts := map[model.Status]int{}
	seeded.Check(outer, 250, func(t *rapid.T) {
		s, problem := drawProblem(outer, t, "what runs")
		scope := s.pick("host", "zone")
		drilled := solver.Drill(t.Context(), problem, nil, scope, solver.Options{Objectives: []model.Objective{model.Moves}, Engine: engines[s.number(0, 3)/3]})
		for _, loss := range drilled.Losses {
			after := *problem
			after.Previous, after.Hosts, after.Applications = drilled.Plan, slices.Clone(problem.Hosts), slices.Clone(problem.Applications)
			for i := range after.Applications {
				after.Applications[i].Renewed = false
			}
			for i := range after.Hosts {
				if host := &after.Hosts[i]; host.Domain(scope) == loss.Lost {
					host.State, host.Draining = model.Down, false
				}
			}
			// The enumeration knows only keys that count from 0.
			if slices.ContainsFunc(drilled.Plan.Units, func(unit model.Unit) bool { return unit.Slot >= len(unitsOf(drilled.Plan, unit.Application)) }) {
				return
			}
			best := tryEverything(&after, []model.Objective{model.Moves}).best
			if verdicts[loss.Restart]++; (best == nil) != (loss.Restart == model.Infeasible) || loss.Restart == model.Unknown ||
				loss.Restart == model.Optimal && int64(loss.Moves) != best.Moves {
				t.Fatalf("from %s, losing %s is %s with %d moves, but the best is %v", verifytest.Words(drilled.Plan), loss.Lost, loss.Restart, loss.Moves, best)
			}
			after.Partial = true
			replan := solver.Solve(t.Context(), &after, solver.Options{})
			if replan.Status == model.Partial {
				verdicts[model.Partial]++
			}
			if replan.Plan != nil && len(replan.Plan.Pending) != len(loss.Pending) {
				t.Fatalf("from %s, losing %s leaves %v pending, and a replan %v", verifytest.Words(drilled.Plan), loss.Lost, loss.Pending, replan.Plan.Pending)
			}
		}
	})
	if verdicts[model.Optimal] < 30 || verdicts[model.Partial] < 20 || verdicts[model.Infeasible] < 30 {
		outer.Errorf("the problems are lopsided: %v", verdicts)
	}
}

func TestARestartMakesRoomOnlyAsTheStatedMinimumsAllow(t *testing.T) {
	const site = `
hosts: {a: {resources: {cpu: 4}}, b: {resources: {cpu: 4}}, c: {resources: {cpu: 2}}}
applications: {db: {needs: {cpu: 3}}, web: {needs: {cpu: 2}}}
`
	for rule, want := range map[string]model.Verdict{"min: 0": model.Survives, "max-down: 0": model.Degraded} {
		problem := verifytest.Problem(t, site+"rules: [{available: db, min: 0}, {available: web, "+rule+"}]")
		if loss := solver.Drill(t.Context(), problem, verifytest.Plan("db/0=a web/0=b"), "host", solver.Options{}).Losses[0]; loss.Verdict != want {
			t.Errorf("with %s: %+v", rule, loss)
		}
	}
}

func TestUnitsWaitEvenWhereTheLossBreaksARuleOfThoseThatRun(t *testing.T) {
	problem := verifytest.Problem(t, `
hosts: {a: {}, b: {}}
applications: {db: {}, web: {}}
rules: [{affinity: db, hosts: a}, {affinity: web, with: db, scope: zone}, {available: "*", min: 0}]`)
	loss := solver.Drill(t.Context(), problem, verifytest.Plan("db/0=a web/0=b"), "host", solver.Options{}).Losses[0]
	if loss.Restart != model.Infeasible || !slices.Equal(loss.Pending, []string{"db/0"}) {
		t.Errorf("%+v", loss)
	}
}

func TestNoLossIsBlamedForAUnitThatWaitedBefore(t *testing.T) {
	problem := verifytest.Problem(t, `
hosts: {a: {resources: {cpu: 4}}, b: {resources: {cpu: 4}}, empty: {resources: {cpu: 1}}}
applications: {db: {units: 3, needs: {cpu: 3}}, web: {needs: {cpu: 1}}}
rules: [{affinity: db/2, hosts: empty}, {available: "*", min: 0}]`)
	plan := verifytest.Plan("db/0#0=a db/1#1=b web/0#0=a")
	plan.Pending = verifytest.Plan("db/2#2=").Units
	outcome := solver.Drill(t.Context(), problem, plan, "host", solver.Options{})
	var losses []string
	for _, loss := range outcome.Losses {
		losses = append(losses, fmt.Sprint(loss.Verdict, loss.Pending))
	}
	if got := strings.Join(losses, " "); outcome.Status != model.Broken || got != "degraded[db/0] degraded[db/1] survives[]" {
		t.Error(outcome.Status, got)
	}
}

func TestAHostWithNoRackCouldBeInAny(t *testing.T) {
	const hosts = "hosts: {a: {labels: {rack: r1}}, b: {labels: {rack: r2}}, bare: {cost: 0}"
	problem := verifytest.Problem(t, hosts+"}\napplications: {db: {units: 3}}")
	plan := verifytest.Plan("db/0=a db/1=b db/2=bare")
	outcome := solver.Drill(t.Context(), problem, plan, "rack", solver.Options{})
	if outcome.Status != model.Invalid || outcome.Diagnostics[0].Code != "unlabelled-host" ||
		!strings.HasPrefix(outcome.Diagnostics[0].Text, "bare has no rack, and if it is in rack r1,") {
		t.Error(outcome.Status, outcome.Diagnostics)
	}
	for _, problem.MayDegrade = range []bool{false, true} {
		problem.Survive = "rack"
		if outcome := solver.Solve(t.Context(), problem, solver.Options{}); outcome.Status != model.Invalid {
			t.Error("--survive gives", outcome.Status)
		}
	}
	problem.Survive, problem.MayLackLabels = "", true
	if outcome := solver.Drill(t.Context(), problem, plan, "rack", solver.Options{}); outcome.Status != model.Valid {
		t.Error("where that is allowed, the drill gives", outcome.Status)
	}

	problem = verifytest.Problem(t, hosts+", c: {labels: {rack: r3}}}\napplications: {db: {units: 3}}")
	problem.Survive = "rack"
	outcome = solver.Solve(t.Context(), problem, solver.Options{Objectives: []model.Objective{model.Hosts}})
	if outcome.Plan == nil || strings.Contains(verifytest.Words(outcome.Plan), "bare") {
		t.Errorf("with three racks: %s, %s", outcome.Status, verifytest.Words(outcome.Plan))
	}
}

// hardThenEasy has two zones, and needs both. Without the first it is one host short, which the SAT engine cannot prove.
func hardThenEasy(t *testing.T) (*model.Problem, *model.Plan) {
	const hosts = 24
	text, apps, rules, plan := "hosts:\n  first: {zone: hard}\n", "applications:\n  a: {}\n", "rules:\n  - {available: '*', min: 0}\n", "a/0=first"
	for i := range hosts {
		text += fmt.Sprintf("  h%d: {zone: rest, cost: %[1]d}\n", i)
		apps, plan = apps+fmt.Sprintf("  a%d: {}\n", i), plan+fmt.Sprintf(" a%d/0=h%[1]d", i)
		rules += fmt.Sprintf("  - {anti-affinity: a%d, hosts: h%d}\n  - {anti-affinity: [a, a%[1]d]}\n", i, (i+1)%hosts)
		for j := range i {
			rules += fmt.Sprintf("  - {anti-affinity: [a%d, a%d]}\n", i, j)
		}
	}
	return verifytest.Problem(t, text+apps+rules), verifytest.Plan(plan)
}

func TestAHardLossLeavesTimeForTheRest(t *testing.T) {
	problem, plan := hardThenEasy(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	losses := solver.Drill(ctx, problem, plan, "zone", solver.Options{Engine: solver.SAT}).Losses
	if losses[0].Restart != model.Unknown || losses[1].Restart != model.Infeasible {
		t.Errorf("the restarts are %s and %s", losses[0].Restart, losses[1].Restart)
	}
}

func TestCancellingEndsADrillWithinALoss(t *testing.T) {
	problem, plan := hardThenEasy(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// Both losses are noted once before the first is replanned.
	noted, polls := 0, 0
	ctx = clock.WithPause(ctx, func() {
		if noted == 2 {
			if polls++; polls == 20 {
				cancel()
			}
		}
	})
	outcome := solver.Drill(ctx, problem, plan, "zone", solver.Options{Engine: solver.SAT, Progress: func(solver.Progress) { noted++ }})
	if ctx.Err() == nil || outcome.Status != model.Unknown || outcome.Losses[1].Restart != model.Unknown {
		t.Errorf("%s, with %+v", outcome.Status, outcome.Losses)
	}
}
