package berth_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

const livingSite = `
berth: 1
hosts:
  a: {count: 3, zone: az1, resources: {cpu: 16}}
  b: {count: 3, zone: az2, resources: {cpu: 16}}
  c: {count: 3, zone: az3, resources: {cpu: 16}}
applications:
  db: {units: %d, needs: {cpu: 4}}
  web: {units: %d, needs: {cpu: 2}}
  first: {to: [db=0]}
  second: {to: ["lxd:db=1"]}
  probe: {for-each: db}
  agent: {units: all}
rules:
  - {anti-affinity: db}
  - {spread: web, soft: 1}
`

// history is a deployment through the years, with only its plan file as memory.
type history struct {
	db, web int
	down    []string
	file    []byte
	units   map[string]model.Unit
	gone    map[string]bool
}

func (h *history) solve(t *rapid.T, retire ...string) *berth.Result {
	fsys := fstest.MapFS{"site": {Data: fmt.Appendf(nil, livingSite, h.db, h.web)}, "plan": {Data: h.file}}
	request := berth.Request{Inputs: []string{"site"}, Down: h.down, Retire: retire}
	if h.file != nil {
		request.Previous = "plan"
	}
	result := berth.Run(context.Background(), fsys, request)
	var file bytes.Buffer
	if err := result.Write(&file, berth.Style{Format: "json"}); err != nil || result.Plan == nil {
		t.Fatalf("no plan (%v):\n%s", err, &file)
	}
	h.file = file.Bytes()
	return result
}

func byName(plan *model.Plan) map[string]model.Unit {
	units := map[string]model.Unit{}
	for _, unit := range plan.Units {
		units[unit.Name()] = unit
	}
	return units
}

// replan takes one step, and holds it to what must be true of every step.
func (h *history) replan(t *rapid.T, retire ...string) {
	before := h.units
	h.units = byName(h.solve(t, retire...).Plan)
	for name, old := range before {
		unit, stays := h.units[name]
		switch {
		case old.Application == "agent": // named after its host, with which it may come back
		case !stays:
			h.gone[name] = true
		case unit.Slot != old.Slot:
			t.Fatalf("%s went from slot %d to %d:\n%s", name, old.Slot, unit.Slot, h.file)
		case unit.Host != old.Host && !slices.Contains(h.down, old.Host) && unit.Application == "web":
			t.Fatalf("%s left %s for no reason", name, old.Host)
		}
	}
	for name, unit := range h.units {
		if h.gone[name] || slices.Contains(retire, name) || slices.Contains(h.down, unit.Host) {
			t.Fatalf("%s is on %s, with %v down and %v gone", name, unit.Host, h.down, h.gone)
		}
		if probe, has := h.units["probe/"+unit.Key]; unit.Application == "db" && (!has || probe.Slot != unit.Slot) {
			t.Fatalf("%s has the probe %+v", name, probe)
		}
	}
	if h.inSlot("db", 0).Host != h.inSlot("first", 0).Host || h.inSlot("db", 1).Host != h.inSlot("second", 0).Host {
		t.Fatalf("a follower has left its slot:\n%s", h.file)
	}
	if again := h.solve(t); len(again.Changes) > 0 || !maps.Equal(byName(again.Plan), h.units) {
		t.Fatalf("replanning twice changes %v:\n%s", again.Changes, h.file)
	}
}

func (h *history) inSlot(application string, slot int) model.Unit {
	for _, unit := range h.units {
		if unit.Application == application && unit.Slot == slot {
			return unit
		}
	}
	return model.Unit{}
}

func (h *history) retire(t *rapid.T) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(h.units)), func(name string) bool {
		return h.units[name].Application == "agent" || h.units[name].Application == "probe"
	})
	name := rapid.SampledFrom(names).Draw(t, "retired")
	old := h.units[name]
	h.replan(t, name)
	if heir := h.inSlot(old.Application, old.Slot); heir.Key == "" {
		t.Fatalf("nothing took slot %d from %s", old.Slot, name)
	}
}

func TestLongHistories(t *testing.T) {
	hosts := []string{"a-0", "a-1", "a-2", "b-0", "b-1", "b-2", "c-0", "c-1", "c-2"}
	seeded.Check(t, 12, func(t *rapid.T) {
		h := &history{db: 3, web: 4, gone: map[string]bool{}}
		h.replan(t)
		for range 40 {
			switch rapid.SampledFrom([]string{"retire", "scale", "fail"}).Draw(t, "event") {
			case "retire":
				h.retire(t)
				continue
			case "scale":
				h.db, h.web = rapid.IntRange(2, 5).Draw(t, "db"), rapid.IntRange(0, 9).Draw(t, "web")
			case "fail": // and those that failed before come back
				h.down = rapid.SliceOfN(rapid.SampledFrom(hosts), 0, 3).Draw(t, "down")
			}
			h.replan(t)
		}
	})
}
