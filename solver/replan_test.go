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

// Machines that differ in their filters tell slots apart, as in a Juju bundle.
func TestCheckChoosesSlotsThatSuitDeclaredMachines(t *testing.T) {
	problem := verifytest.Problem(t, threeHosts+"applications: {db: {units: 2}, ui: {to: [db/0]}}")
	for i, zone := range []string{"z2", "z1"} {
		filter := model.Rule{ID: "zone:" + zone, Hosts: model.Selector{{{Kind: model.Equal, Key: "zone", Value: zone}}}}
		problem.Machines = append(problem.Machines, model.Machine{ID: fmt.Sprint(i), Filters: []model.Rule{filter}})
		problem.Applications[0].To = append(problem.Applications[0].To, model.Placement{Kind: model.OnMachine, Target: fmt.Sprint(i)})
	}
	for plan, want := range map[string]model.Status{"db/0=a db/1=c ui/0=a": model.Valid, "db/0=c db/1=b ui/0=c": model.Valid, "db/0=a db/1=b ui/0=a": model.Broken} {
		if got := solver.Check(t.Context(), problem, verifytest.Plan(plan)); got.Status != want {
			t.Errorf("%s is %s, want %s: %v", plan, got.Status, want, got.Violations)
		}
	}
}

// There are far too many ways to shrink these to try each.
func TestLargeApplicationsShrinkWell(t *testing.T) {
	for name, test := range map[string]struct {
		apps, rules string
		want        model.Status
	}{
		"a copy's rule picks the survivors": {"web: {units: 40}, probe: {for-each: web}", "{anti-affinity: probe, hosts: zone=z0}", model.Optimal},
		"both have a say": {"web: {units: 30}, probe: {for-each: web}",
			`{anti-affinity: probe, hosts: zone=z0}, {anti-affinity: web, hosts: "*-1*"}`, model.Optimal},
		"a zone of the list is barred":     {`web: {units: 60, to: ["zone:z0", "zone:z1", "zone:z2"]}`, "{anti-affinity: web, hosts: zone=z1}", model.Optimal},
		"too many for the other two zones": {`web: {units: 61, to: ["zone:z0", "zone:z1", "zone:z2"]}`, "{anti-affinity: web, hosts: zone=z1}", model.Infeasible},
		"a rule picks by key":              {"web: {units: 60}", `{affinity: "web/1*", hosts: nowhere}`, model.Optimal},
		"followers in turn":                {"web: {units: 50}, probe: {units: 50, to: [web]}", "", model.Optimal},
	} {
		t.Run(name, func(t *testing.T) {
			problem := verifytest.Problem(t, "hosts: {h0: {count: 30, zone: z0}, h1: {count: 30, zone: z1}, h2: {count: 30, zone: z2}}\n"+
				"applications: {"+test.apps+"}\nrules: ["+test.rules+"]")
			var words []string
			for key := range 90 {
				words = append(words, fmt.Sprintf("web/%d#%[1]d=h%d-%d probe/%[1]d#%[1]d=h%[2]d-%[3]d", key, key%3, key/3))
			}
			problem.Previous = verifytest.Plan(strings.Join(words, " "))
			outcome := solver.Solve(t.Context(), problem, solver.Options{})
			if outcome.Status != test.want || outcome.Cost != nil && outcome.Cost.Moves > 0 {
				t.Errorf("%s at %v, want %s with no move", outcome.Status, outcome.Cost, test.want)
			}
		})
	}
}
