package solver_test

import (
	"fmt"
	"testing"

	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

func machines(plan *model.Plan) string {
	byUnit := map[string]string{}
	for _, unit := range plan.Units {
		byUnit[unit.Name()] = unit.Machine
	}
	return fmt.Sprint(byUnit)
}

func TestSlotsFollowTheContainersOfALiveModel(t *testing.T) {
	for name, test := range map[string]struct{ apps, running string }{
		"two alike on one host": {`{bee: {units: 2, to: ["kvm:host:a"]}, dog: {to: [bee=0]}}`,
			"bee/0=a@0/kvm/1 bee/2=a@0/kvm/0 dog/0=a@0/kvm/0"},
		"a guest and a sibling that could change places": {`{bee: {units: 2, to: ["kvm:any"]}, cat: {units: 2, to: ["kvm:bee=1", bee=0]}}`,
			"bee/0=b@1/kvm/0 bee/1=a@0/kvm/0 cat/0=a@0/kvm/0 cat/2=b@1/kvm/1"},
		"the same, the other way round": {`{bee: {units: 2, to: ["kvm:any"]}, cat: {units: 2, to: ["kvm:bee=1", bee=0]}}`,
			"bee/0=a@0/kvm/0 bee/1=b@1/kvm/0 cat/0=b@1/kvm/1 cat/2=a@0/kvm/0"},
	} {
		problem, running := verifytest.Problem(t, "hosts: {a: {}, b: {}}\napplications: "+test.apps), verifytest.Plan(test.running)
		problem.ToDefinesUnits, problem.NumberMachines = true, true
		running.Live, running.LiveMachines = true, map[string]string{"a": "0", "b": "1"}
		if outcome := solver.Check(t.Context(), problem, running); outcome.Status != model.Valid {
			t.Errorf("%s: %s, %v", name, outcome.Status, outcome.Violations)
		}
		// So they do beside a unit that waits.
		problem.Previous, problem.Partial, problem.Applications[1].Units = running, true, problem.Applications[1].Units+1
		problem.Applications[1].To = append(problem.Applications[1].To, model.Placement{Kind: model.OnHost, Target: "c"})
		if outcome := solver.Solve(t.Context(), problem, solver.Options{}); outcome.Status != model.Partial || machines(outcome.Plan) != machines(running) {
			t.Errorf("%s: %s, %s", name, outcome.Status, verifytest.Words(outcome.Plan))
		}
	}
}
