package juju_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

const mixedHosts = `hosts:
  a: {count: 3, zone: az1, tags: [ssd], resources: {memory: 16G}}
  b: {count: 2, zone: az2, tags: [ssd], resources: {memory: 8G}}
  c: {count: 2, zone: az2, resources: {memory: 16G}}
  d: {zone: az3, resources: {memory: 4G}}`

// drawBundle draws a sound bundle with every kind of placement. Applications
// follow those written before them, whose names sort both earlier and later.
func drawBundle(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	apps, declared, used := "applications:\n", "machines:\n", map[string]bool{}
	targets := []string{"new", "3", "10", "3", "10", "zone:az1", "zone:az2", "any"}
	for _, name := range rapid.Permutation([]string{"ant", "bee", "cat", "dog"}).Draw(t, "names")[:rapid.IntRange(1, 4).Draw(t, "count")] {
		units := rapid.IntRange(1, 3).Draw(t, "units")
		var items []string
		for range rapid.IntRange(0, units).Draw(t, "items") {
			kind, target := pick("", "lxd:", "kvm:"), pick(targets...)
			if target == "any" {
				kind = "lxd:"
			} else if (target == "3" || target == "10") && !used[target] {
				used[target], declared = true, declared+fmt.Sprintf("  %s: {%s}\n", target, pick("", "constraints: tags=ssd", "zone: az2"))
			}
			items = append(items, `"`+kind+target+`"`)
		}
		apps += fmt.Sprintf("  %s: {charm: x, num_units: %d, constraints: %q, to: [%s]}\n", name, units, pick("", "", "mem=6G", "tags=ssd"), strings.Join(items, ", "))
		targets = append(targets, name, name+"/0", fmt.Sprint(name, "=", units-1))
	}
	return apps + declared
}

func TestAnyPlanIsWrittenAsAStockBundle(t *testing.T) {
	seeded.Check(t, 150, func(t *rapid.T) {
		result := files{"b.yaml": drawBundle(t), "h.yaml": mixedHosts}.run(berth.Request{Output: "juju"})
		if result.Status != model.Infeasible {
			holdToJuju(t, result, mixedHosts)
		}
	})
}

func TestAnyBundleSolvesAlikeOnceConverted(t *testing.T) {
	seeded.Check(t, 150, func(t *rapid.T) {
		given := files{"b.yaml": drawBundle(t), "h.yaml": mixedHosts}
		converted := given.run(berth.Request{Command: berth.Convert})
		if strings.Contains(codes(converted), "not-converted") {
			return
		}
		request := berth.Request{Objectives: []model.Objective{model.Penalty, model.Hosts}}
		want, got := given.run(request), files{"n.yaml": written(converted)}.run(request)
		if got.Status != want.Status || want.Cost != nil && *got.Cost != *want.Cost {
			t.Fatalf("got %s %v %v, want %s %v\n%s\n%s", got.Status, got.Cost, got.Diagnostics, want.Status, want.Cost, given["b.yaml"], written(converted))
		}
	})
}
