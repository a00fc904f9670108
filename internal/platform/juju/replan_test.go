package juju_test

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func TestAnyPlanPassesAsAStatusWithNoSlots(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		bundle, first := drawRunning(t)
		status := deployed(t, first.Plan).status()
		given := files{"b.yaml": bundle, "h.yaml": mixedHosts, "included.json": status}
		if checked := given.run(berth.Request{Command: berth.Check, Plan: "included.json"}); checked.Status != model.Valid {
			t.Fatalf("check: %s %+v %v\n%s\n%s", checked.Status, checked.Violations, checked.Diagnostics, bundle, status)
		}
		again := given.run(berth.Request{Previous: "included.json", Output: "juju-script"})
		if len(again.Files) == 0 || len(again.Changes) > 0 || !strings.Contains(written(again), "already matches") {
			t.Fatalf("solve: %s %+v %v\n%s\n%s", again.Status, again.Changes, again.Diagnostics, bundle, status)
		}
	})
}

// drawShuffle gives rules that send each application to the hosts of another, so that moves wait for each other.
func drawShuffle(t *rapid.T, live *jujuModel) string {
	hosts := map[string][]string{}
	for _, unit := range live.placed() {
		hosts[unit.Application] = append(hosts[unit.Application], unit.Host)
	}
	rules, apps := "rules:\n", slices.Sorted(maps.Keys(hosts))
	for i, other := range rapid.Permutation(apps).Draw(t, "others") {
		rules += fmt.Sprintf("- {affinity: %s, hosts: [%s]}\n", apps[i], strings.Join(slices.Sorted(slices.Values(hosts[other])), ", "))
	}
	return rules
}

func TestAnyScriptTakesALiveModelToThePlan(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	ran := 0
	seeded.Check(t, 50, func(r *rapid.T) {
		bundle, first := drawRunning(r)
		live := deployed(r, first.Plan)
		request, bundle := drawChange(r, bundle, slices.Sorted(maps.Keys(live.units)), slices.Sorted(maps.Values(live.hosts)))
		for _, host := range request.Down {
			live.dead[host] = true
		}
		request.Output, request.Partial = "juju-script", request.Drain != nil
		given := files{"b.yaml": bundle, "h.yaml": mixedHosts, "status.yaml": live.status()}
		if rapid.Bool().Draw(r, "shuffle") {
			given["r.yaml"] = drawShuffle(r, live)
		}
		result := given.run(request)
		if len(result.Files) == 0 {
			return
		}
		ran++
		run := runScript(t.TempDir(), written(result), live.agents())
		r.Logf("%+v\n%s\n%s\n%s", request, bundle, given["status.yaml"], written(result))
		if run.err != nil {
			r.Fatalf("%v: %s", run.err, run.output)
		}
		goesBelow := slices.ContainsFunc(slices.Concat(result.Plan.Steps...), func(change model.Change) bool { return change.Below != "" })
		live.replay(r, run.file("calls"), func(unit string) {
			// Each of these counts has a default minimum of one less.
			if app := applicationOf(unit); !goesBelow && live.up(app) < len(unitsOf(result, app))-1 {
				r.Fatalf("removing %s leaves %d up:\n%s", unit, live.up(app), run.file("calls"))
			}
		})
		if got, want := shape(live.placed()), shape(result.Plan.Units); got != want {
			r.Fatalf("the model has\n%sand the plan\n%s", got, want)
		}
	})
	if ran < 20 {
		t.Errorf("only %d scripts were written", ran)
	}
}

func TestScriptBreaksACycleThroughASpareHost(t *testing.T) {
	for _, to := range []string{"new", "lxd:any"} {
		live := &jujuModel{hosts: map[string]string{"0": "ash", "1": "elm"}, units: map[string]string{"a/0": "0", "b/0": "1"}, states: map[string]string{}}
		if to != "new" {
			live.units = map[string]string{"a/0": "0/lxd/0", "b/0": "1/lxd/0"}
			live.hosts["0/lxd/0"], live.hosts["1/lxd/0"] = "ash", "elm"
		}
		result := files{
			"b.yaml":      fmt.Sprintf("applications: {a: {charm: x, num_units: 1, to: [%q]}, b: {charm: x, num_units: 1, to: [%[1]q]}}", to),
			"h.yaml":      "hosts: {ash: , elm: , fir: }\nrules: [{anti-affinity: a, with: b}, {anti-affinity: a, hosts: ash}, {affinity: b, hosts: ash}, {affinity: a, hosts: elm, soft: 9}]",
			"status.yaml": live.status(),
		}.solve(t, "juju-script")
		shellcheck(t, written(result))
		mustHave(t, written(result), "on fir for now")
		run := runScript(t.TempDir(), written(result), live.agents())
		live.replay(t, run.file("calls"), func(string) {})
		if got := shape(live.placed()); run.err != nil || got != shape(result.Plan.Units) || slices.Contains(slices.Collect(maps.Values(live.hosts)), "fir") {
			t.Errorf("%v: the model has\n%s%v after\n%s", run.err, got, live.hosts, written(result))
		}
	}
}
