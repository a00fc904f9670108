package bench

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// These tests hold the solver to known answers, at sizes past trying everything.
// No clock runs, so they take the same steps on every machine.

func known(t *testing.T, kind string, size int, fill float64) (*model.Problem, *generate.Problem) {
	t.Helper()
	spec := generate.Default(kind, size)
	spec.Fill = fill
	answer, err := generate.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	return verifytest.Problem(t, strings.Replace(string(answer.YAML), "berth: 1\n", "", 1)), answer
}

func TestKnownOptimaAreFoundAndProven(t *testing.T) {
	for _, c := range []struct {
		kind string
		size int
		fill float64
	}{{"planted", 200, 0.95}, {"packing", 40, 0.7}, {"interlocked", 20, 0.7}, {"mixed", 60, 0.7}, {"stacks", 200, 0.7}, {"chain", 200, 0.7}} {
		t.Run(c.kind, func(t *testing.T) {
			problem, answer := known(t, c.kind, c.size, c.fill)
			outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: []model.Objective{answer.Objective}})
			if outcome.Status != model.Optimal || outcome.Cost.Of(answer.Objective) != answer.Optimum {
				t.Errorf("%s at %v, but the optimum is %d", outcome.Status, outcome.Cost, answer.Optimum)
			}
		})
	}
}

func TestAConflictIsFoundAmongManyInnocentRules(t *testing.T) {
	for _, kind := range []string{"conflict-triangle", "conflict-zones"} {
		problem, answer := known(t, kind, 300, 0.7)
		conflict := solver.Solve(t.Context(), problem, solver.Options{}).Conflict
		if conflict == nil {
			t.Fatalf("%s has no conflict", kind)
		}
		var ids []string
		for _, member := range conflict.Members {
			ids = append(ids, member.ID)
		}
		if slices.Sort(ids); !slices.Equal(ids, answer.Guilty) || !conflict.Minimal || len(conflict.Remedies) == 0 {
			t.Errorf("%s: got %+v, want %v", kind, conflict, answer.Guilty)
		}
	}
}

func TestAReplanMovesOnlyWhatWasLostAndIsProvenDespiteBrokenPreferences(t *testing.T) {
	problem, answer := known(t, "torn", 200, 0.7)
	problem.Previous = answer.Hidden
	if outcome := solver.Solve(t.Context(), problem, solver.Options{}); outcome.Status != model.Optimal || outcome.Changes != nil {
		t.Errorf("with nothing lost: %s, %v", outcome.Status, outcome.Changes)
	}
	problem, answer = known(t, "planted", 200, 0.4)
	problem.Previous, problem.Hosts[7].State = answer.Hidden, model.Down
	outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: []model.Objective{model.Moves}})
	if outcome.Status != model.Optimal || len(outcome.Changes) == 0 ||
		slices.ContainsFunc(outcome.Changes, func(change model.Change) bool { return change.From != problem.Hosts[7].Name }) {
		t.Errorf("with one host lost: %s, %v", outcome.Status, outcome.Changes)
	}
}

func TestThePlanIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for kind, size := range map[string]int{"packing": 30, "mixed": 20, "conflict-triangle": 100} {
		var outcomes []*model.Outcome
		for _, cores := range []int{1, 4} {
			runtime.GOMAXPROCS(cores)
			problem, answer := known(t, kind, size, 0.7)
			outcomes = append(outcomes, solver.Solve(t.Context(), problem, solver.Options{Objectives: []model.Objective{answer.Objective}, Seed: 3}))
		}
		if diff := cmp.Diff(outcomes[0], outcomes[1]); diff != "" {
			t.Errorf("%s:\n%s", kind, diff)
		}
	}
}

func TestWorkThatIsStoppedClaimsNothing(t *testing.T) {
	for _, engine := range []solver.Engine{solver.Auto, solver.SAT} {
		for turns := range 3 {
			t.Run(fmt.Sprint(engine, turns), func(t *testing.T) {
				problem, _ := known(t, "interlocked", 20, 0.7)
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				count := func(solver.Progress) {
					if turns--; turns < 0 {
						stop()
					}
				}
				count(solver.Progress{})
				outcome := solver.Solve(ctx, problem, solver.Options{Engine: engine, Progress: count})
				if outcome.Status != model.Unknown && outcome.Plan == nil || outcome.Diagnostics != nil {
					t.Errorf("%s, %v", outcome.Status, outcome.Diagnostics)
				}
			})
		}
	}
}
