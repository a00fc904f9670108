package solver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

func TestChangesSayWhy(t *testing.T) {
	for name, test := range map[string]struct {
		apps, rules, previous, down, retire string
		want                                []string
	}{
		"hosts that are down or gone": {apps: "db: {units: 2}", previous: "db/0#0=a db/1#1=old", down: "a",
			want: []string{"move db/0: a is down", "move db/1: old is not in the inventory"}},
		"a rule": {apps: "db: {}", rules: "{name: far, affinity: db, hosts: c}", previous: "db/0#0=a",
			want: []string{"move db/0: staying would break far (site.yaml:5)"}},
		"a retired unit and its copy": {apps: "db: {}, probe: {for-each: db}", previous: "db/0#0=a probe/0#0=b", retire: "db/0",
			want: []string{"add db/1: replaces db/0", "add probe/1: ", "remove db/0: retired", "remove probe/0: db/0 is gone"}},
		"a retired unit with no slot": {apps: "db: {units: 2}", previous: "db/3=a db/7=b", retire: "db/7",
			want: []string{"add db/8: replaces db/7", "remove db/7: retired"}},
		"an application that left": {apps: "db: {}", previous: "db/0#0=a web/0#0=b",
			want: []string{"remove web/0: web is no longer in the deployment"}},
		"a host that a rule now keeps out": {apps: "agent: {units: all}", rules: "{affinity: agent, hosts: zone=z1}", previous: "agent/a#0=a agent/b#1=b agent/c#2=c",
			want: []string{"remove agent/c: agent may no longer run on c"}},
		"an application that became global": {apps: "agent: {units: all}", rules: "{affinity: agent, hosts: c}", previous: "agent/0#0=c",
			want: []string{"add agent/c: ", "remove agent/0: agent now has one unit on each host"}},
		"scaling in drops the unit whose copy lost its host": {apps: "db: {units: 1}, probe: {for-each: db}",
			previous: "db/0#0=a db/1#1=b probe/0#0=c probe/1#1=a", down: "c",
			want: []string{"remove db/0: db has fewer units", "remove probe/0: db/0 is gone"}},
		"scaling in keeps the unit whose copy is followed": {apps: "db: {units: 1}, probe: {for-each: db}, ui: {to: [probe=0]}",
			previous: "db/0#0=c db/1#1=b probe/0#0=a probe/1#1=b ui/0#0=a", down: "c",
			want: []string{"move db/0: c is down", "remove db/1: db has fewer units", "remove probe/1: db/1 is gone"}},
	} {
		t.Run(name, func(t *testing.T) {
			problem := verifytest.Problem(t, threeHosts+"applications: {"+test.apps+"}\nrules: ["+test.rules+"]")
			problem.Previous, problem.Retired = verifytest.Plan(test.previous), strings.Fields(test.retire)
			takeDown(problem, test.down)
			var got []string
			for _, change := range solver.Solve(t.Context(), problem, solver.Options{}).Changes {
				got = append(got, fmt.Sprintf("%s %s: %s", change.Action, change.Unit, change.Reason))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCheckChoosesSlotsThatAPlanLacks(t *testing.T) {
	problem := verifytest.Problem(t, threeHosts+"applications: {db: {units: 2}, ui: {to: [db=0]}}")
	for plan, want := range map[string]model.Status{
		"db/3=a db/7=b ui/0=a":       model.Valid,
		"db/3=a db/7=b ui/0=b":       model.Valid,
		"db/3=a db/7=b ui/0=c":       model.Broken,
		"db/3#0=a db/7#1=b ui/0#0=b": model.Broken,
	} {
		if got := solver.Check(t.Context(), problem, verifytest.Plan(plan)).Status; got != want {
			t.Errorf("%s is %s, want %s", plan, got, want)
		}
	}
}

func TestDrillLosesAUnitThatAnotherFollows(t *testing.T) {
	problem := verifytest.Problem(t, threeHosts+"applications: {agent: {units: all}, ui: {to: [agent/b]}}")
	for _, loss := range solver.Drill(t.Context(), problem, nil, "host", solver.Options{}).Losses {
		words := strings.Join(wording(loss.Conflict), "\n")
		if stuck := loss.Lost == "b"; stuck != (loss.Restart == model.Infeasible) || stuck != strings.Contains(words, "there is no unit agent/b") {
			t.Errorf("losing %s gives %s: %s", loss.Lost, loss.Restart, words)
		}
	}
}
