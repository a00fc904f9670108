package compose_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

func TestPartialPlansAreWrittenAsTheyArePlaced(t *testing.T) {
	var partial, levelled int
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 2))
		sizes, text := make([]int, 2+random.IntN(3)), "version: '3.8'\nservices:\n"
		for i := range 1 + random.IntN(3) {
			text += fmt.Sprintf("  s%d: {image: x, deploy: {replicas: %d, resources: {reservations: {memory: %dG}}}}\n", i, 2+random.IntN(7), 1+random.IntN(3))
		}
		text += "-- hosts.yaml --\nhosts:\n"
		for h := range sizes {
			sizes[h] = 3 + random.IntN(6)
			text += fmt.Sprintf("  h%d: {resources: {memory: %dG}}\n", h, sizes[h])
		}
		best := run(t, text, berth.Request{Partial: true})
		if best.Status != model.Partial {
			continue
		}
		p := pinFiles(t, text, berth.Request{Partial: true})
		if partial++; len(p.Plan.Pending) > len(best.Plan.Pending) {
			levelled++
		}
		if p.Status != model.Partial || p.Waiting.Proven && len(p.Plan.Pending) > len(best.Plan.Pending) {
			t.Fatalf("%s, %+v for\n%s", p.Status, p.Waiting, text)
		}
		if got, want := p.deployAtRandom(t, random, slices.Clone(sizes)), hostsByService(p.Plan, ""); !maps.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("deployed as %v, planned as %v, for\n%s", got, want, text)
		}
		text += "-- (plan.json) --\n" + p.text("berth-plan.json")
		if checked := run(t, text, berth.Request{Command: berth.Check, Plan: "plan.json", Partial: true}); checked.Status != model.Partial {
			t.Fatalf("its record is %s: %v %v, for\n%s", checked.Status, checked.Violations, checked.Diagnostics, text)
		}
		// Whatever is written after a loss, no unit on a live host is dropped.
		if next := run(t, text, berth.Request{Previous: "plan.json", Down: []string{"h0"}, Partial: true, Output: "compose"}); next.Files != nil {
			if at := slices.IndexFunc(next.Changes, func(c model.Change) bool { return c.Action == "remove" }); at >= 0 {
				t.Fatalf("%+v for\n%s", next.Changes[at], text)
			}
		} else if !next.warns("inexact-pin") {
			t.Fatalf("%s %v for\n%s", next.Status, next.Diagnostics, text)
		}
	}
	if levelled == 0 || levelled == partial {
		t.Errorf("the problems no longer reach both ends: %d partial, %d levelled", partial, levelled)
	}
}

func TestAGlobalServiceIsKeptOffWhereItWaits(t *testing.T) {
	p := pinFiles(t, `version: '3.8'
services:
  agent: {image: x, deploy: {mode: global, resources: {reservations: {memory: 2G}}}}
  web: {image: x, deploy: {replicas: 4}}
-- hosts.yaml --
hosts: {big: {count: 2, resources: {memory: 4G}}, small: {resources: {memory: 1G}}}`, berth.Request{Partial: true})
	if len(p.Plan.Pending) != 1 || p.labelledHosts()["small"][p.pinLabel()] != "" || p.labelledHosts()["big-0"][p.pinLabel()] != "true" {
		t.Errorf("%s\n%s", p.where(), p.text("label-hosts.sh"))
	}
}

func TestRancherLeavesOutWhatWaits(t *testing.T) {
	p := pinFiles(t, `version: '2'
services:
  web: {image: x, scale: 5, ports: ['80:80']}
  huge: {image: x, mem_reservation: 9g, labels: {io.rancher.sidekicks: helper}}
  helper: {image: y}
-- hosts.yaml --
hosts: {h: {count: 3, resources: {memory: 4G}}}`, berth.Request{Partial: true})
	p.checkText(t, "shop/docker-compose.yml", lines("scale: 3"), lines("huge", "helper"))
}
