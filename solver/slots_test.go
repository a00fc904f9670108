package solver_test

import (
	"testing"

	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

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
	}
}
