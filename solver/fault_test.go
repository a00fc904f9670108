package solver

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

// The engines are misled here, as a fault in the grounding or in a bound would mislead them.
func TestWhatTheCheckerRejectsIsNoAnswer(t *testing.T) {
	forgetRules := func(g *ground.Problem) *ground.Problem { return g.Keep(func(int32) bool { return false }) }
	for name, test := range map[string]struct {
		units   string
		mislead func(*finder)
		want    string
	}{
		"a plan that breaks a rule": {"3", func(f *finder) { f.restrict = forgetRules }, "its plan breaks apart: no two db units may share a host"},
		"a bound above the cost":    {"2", func(f *finder) { f.Known.Penalty = 1 }, "its plan beats its own bound"},
	} {
		for _, engine := range []Engine{Auto, SAT} {
			problem := verifytest.Problem(t, "hosts: {a: {}, b: {}}\napplications: {db: {units: "+test.units+"}}\nrules: [{name: apart, anti-affinity: db}]")
			f := finder{Options: Options{Engine: engine}.portfolio()}
			test.mislead(&f)
			found := f.find(t.Context(), roster.New(problem, nil), nil)
			outcome := found.outcome(problem, f.Objectives)
			if found.plan == nil || outcome.Status != model.Unknown || outcome.Plan != nil || outcome.Cost != nil || len(outcome.Diagnostics) != 1 ||
				outcome.Diagnostics[0].Code != "solver-fault" || !strings.Contains(outcome.Diagnostics[0].Text, test.want) {
				t.Errorf("%s, engine %d: %+v", name, engine, outcome)
			}
		}
	}
}
