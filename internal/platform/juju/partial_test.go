package juju_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func TestAnyPartialPlanIsWrittenAsItsPlacedPart(t *testing.T) {
	const fewHosts = "hosts: {a: {zone: az1, tags: [ssd], resources: {memory: 8G}}, b: {zone: az2, resources: {memory: 8G}}}"
	partial := 0
	seeded.Check(t, 100, func(t *rapid.T) {
		given := files{"b.yaml": drawBundle(t), "h.yaml": fewHosts}
		result := given.run(berth.Request{Partial: true, Output: "juju"})
		if result.Status != model.Partial {
			return
		}
		partial++
		text := written(result)
		mustHave(t, text, "Left out for want of room: "+result.Plan.Pending[0].Name())
		again := files{"b.yaml": text}.validate()
		if again.Plan == nil || strings.Contains(codes(again), "!") {
			t.Fatalf("%v in\n%s", again.Diagnostics, text)
		}
		for i := range again.Plan.Units { // Juju numbers the machines anew, in their order
			unit := &again.Plan.Units[i]
			unit.Host = hostOfMachine(decode(t, text), unit.Machine)
		}
		if got, want := shape(again.Plan.Units), shape(result.Plan.Units); got != want {
			t.Fatalf("the bundle makes\n%sand the plan has\n%s%s", got, want, text)
		}
		if result = given.run(berth.Request{Partial: true, Output: "terraform"}); len(result.Files) == 0 {
			return
		}
		state := apply(t, written(result))
		if got, want := shape(state.placed()), shape(result.Plan.Units); got != want {
			t.Fatalf("Terraform makes\n%sand the plan has\n%s", got, want)
		}
		for name, app := range state.applications {
			if app.Machines == nil && (app.Units == nil || *app.Units != 0) {
				t.Fatalf("the provider gives %s a unit on any host", name)
			}
		}
	})
	if partial < 30 {
		t.Errorf("only %d plans were partial", partial)
	}
}

func hostOfMachine(bundle stockBundle, machine string) string {
	ids := slices.SortedFunc(maps.Keys(bundle.Machines), roster.CompareKeys)
	top, _, _ := strings.Cut(machine, "/")
	number, _ := strconv.Atoi(top)
	return bundle.Machines[ids[number]].Annotations["berth-host"]
}

func TestNoOutputDestroysAUnitOfAnotherStage(t *testing.T) {
	given := maps.Clone(threeReplicas)
	given["b.yaml"] = "applications: {web: {charm: x, num_units: 0}}"
	for _, output := range []string{"juju-script", "terraform"} {
		mustHave(t, machines(given.run(berth.Request{Output: output, Drain: []string{"h-0"}})), "would destroy db/0")
	}
	try(t, given.run(berth.Request{Output: "juju-script", Down: []string{"h-0"}})).mustCall(t, "deploy|BUNDLE")
}

func TestScriptLeavesALostUnitThatNothingReplaces(t *testing.T) {
	given := maps.Clone(threeReplicas)
	given["h.yaml"] = "hosts: {h: {count: 3}}"
	result := given.run(berth.Request{Partial: true, Output: "juju-script", Down: []string{"h-0"}})
	mustHave(t, written(result), "Left out for want of room: db/0.")
	runScript(t.TempDir(), written(result), strings.Replace(threeAgents, "idle", "lost", 1)).mustCall(t)

	result = given.run(berth.Request{Partial: true, Output: "juju-script", Drain: []string{"h-0"}})
	runScript(t.TempDir(), written(result), threeAgents).mustCall(t, "remove-unit|db/0")
}
