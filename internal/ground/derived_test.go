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

func TestSettlingKeepsTheOptimum(t *testing.T) {
	objectives := []model.Objective{model.Moves, model.Penalty, model.Hosts}
	seeded.Check(t, 500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		_, least, _ := groundtest.Optimum(g, objectives)
		for a, cost := range groundtest.Plans(g) {
			if settled, ok := g.Settled(a, cost.Moves); ok {
				if _, inner, _ := groundtest.Optimum(settled.Problem, objectives); ground.Better(least, inner, objectives) {
					t.Fatalf("the optimum is %v, but %v once settled", least, inner)
				}
				break
			}
		}
	})
}
