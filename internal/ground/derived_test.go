package ground_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/ground/groundtest"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func flags(t *rapid.T, n int) []bool { return rapid.SliceOfN(rapid.Bool(), n, n).Draw(t, "flags") }

func TestOnlyIsARelaxation(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		if part := g.Only(flags(t, len(g.Groups))); groundtest.Feasible(g) && !groundtest.Feasible(part) {
			t.Fatal("the whole has a plan and the part has none")
		}
	})
}

func TestASliceHasAPlanExactlyWhenTheProblemHas(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		first, second := flags(t, len(g.Constraints)), flags(t, len(g.Constraints))
		g = g.Keep(func(c int32) bool { return first[c] })
		fewer := func(c int32) bool { return second[c] }
		if slice := g.Slice(); groundtest.Feasible(slice) != groundtest.Feasible(g) ||
			groundtest.Feasible(slice.Keep(fewer)) != groundtest.Feasible(g.Keep(fewer)) {
			t.Fatal("the slice and the problem disagree")
		}
	})
}

func TestPinnedPlansKeepTheirCost(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		for a := range groundtest.Plans(g) {
			pinned := g.Pin(a, flags(t, int(g.Units)))
			if !slices.Equal(pinned.Outward(pinned.Inward(a)), a) || !groundtest.Feasible(pinned.Problem) {
				t.Fatal("the plan was lost")
			}
			for inner, cost := range groundtest.Plans(pinned.Problem) {
				if outer, holds := g.Score(pinned.Outward(inner)); !holds || outer != cost {
					t.Fatalf("costs %v inside and %v outside, holds %v", cost, outer, holds)
				}
			}
			break
		}
	})
}

func TestComponentsAddUpToTheWhole(t *testing.T) {
	split := 0
	seeded.Check(t, 1500, func(t *rapid.T) {
		g, objectives := groundtest.Divided(t), groundtest.Objectives(t)
		components := g.Components()
		if components == nil {
			return
		}
		split++
		_, want, exists := groundtest.Optimum(g, objectives)
		var sum model.Cost
		whole := make(ground.Assignment, g.Units)
		for _, c := range components {
			best, cost, found := groundtest.Optimum(c.Problem, objectives)
			if !found {
				if exists {
					t.Fatal("a component has no plan, but the whole has")
				}
				return
			}
			c.Outward(best, whole)
			if sum = ground.Sum(sum, cost); !slices.Equal(c.Inward(whole), best) {
				t.Fatal("a plan changed on its way out and in")
			}
		}
		if cost, holds := g.Score(whole); !holds || cost != sum || ground.Better(want, cost, objectives) {
			t.Fatalf("the parts cost %v, together %v, holds %v; the optimum is %v", sum, cost, holds, want)
		}
	})
	if split < 200 {
		t.Errorf("only %d problems split", split)
	}
}

func TestAnchoringKeepsTheOptimum(t *testing.T) {
	objectives, tried := []model.Objective{model.Moves, model.Penalty, model.Hosts}, 0
	seeded.Check(t, 1500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		if anchored, constraints := g.Anchored(); constraints != nil {
			tried++
			_, want, exists := groundtest.Optimum(g, objectives)
			if _, got, found := groundtest.Optimum(anchored.Problem, objectives); got != want || found != exists {
				t.Fatalf("the optimum is %v, %v, but %v, %v once anchored", want, exists, got, found)
			}
		}
	})
	if tried == 0 {
		t.Error("nothing was anchored")
	}
}

func TestASliceOfManyRacksHasTheSameLeastPenalty(t *testing.T) {
	penalty, shrunk := []model.Objective{model.Penalty}, 0
	seeded.Check(t, 3000, func(t *rapid.T) {
		g := groundtest.Problem(t)
		if g.Units > 3 || len(g.Hosts) > 2 {
			return
		}
		g = inRacks(g.Boundless(), 6)
		slice := g.Slice()
		if len(slice.Hosts) < len(g.Hosts) {
			shrunk++
		}
		_, want, exists := groundtest.Optimum(g, penalty)
		if _, got, found := groundtest.Optimum(slice, penalty); found != exists || got.Penalty != want.Penalty {
			t.Fatalf("the slice gives %v, %v and the problem %v, %v", got, found, want, exists)
		}
	})
	if shrunk == 0 {
		t.Error("no slice lost a host")
	}
}

// inRacks copies a problem's hosts that many times, each copy into racks of its own.
func inRacks(g *ground.Problem, copies int) *ground.Problem {
	const rack = 2
	hosts, racks := int32(len(g.Hosts)), int32(len(g.Scopes[rack].Domains))
	spread := func(items []int32, stride int32) (all []int32) {
		for i := range int32(copies) {
			for _, item := range items {
				all = append(all, item+i*stride)
			}
		}
		return all
	}
	strides := []int32{hosts, 0, racks, 0}
	g.Hosts = slices.Repeat(g.Hosts, copies)
	for i := range g.Scopes {
		if g.Scopes[i].DomainOf = spread(g.Scopes[i].DomainOf, strides[i]); strides[i] > 0 {
			g.Scopes[i].Domains = slices.Repeat(g.Scopes[i].Domains, copies)
		}
	}
	for i, set := range g.HostSets {
		g.HostSets[i] = ground.NewHostSet(len(g.Hosts))
		for _, host := range spread(slices.Collect(set.All()), hosts) {
			g.HostSets[i].Add(host)
		}
	}
	for i, rule := range g.Rules {
		if strides[rule.Scope] > 0 {
			g.Rules[i].Domains = spread(rule.Domains, strides[rule.Scope])
		}
	}
	return g
}
