package bound

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/ground/groundtest"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func TestCountingIsSoundWhereUnitsCompete(t *testing.T) {
	var byMixes, tight, positive int
	seeded.Check(t, 1200, func(t *rapid.T) {
		g, objectives := groundtest.Crowded(t), groundtest.Objectives(t)
		_, least, exists := groundtest.Optimum(g, objectives)
		c := New(g)
		if c.resetBudget(); c.refuted == nil {
			if refutation := c.refuteConfigurations(); refutation != nil {
				if byMixes++; groundtest.Feasible(g.KeepOnly(refutation.Constraints)) {
					t.Fatalf("blames %v, which have a plan", refutation.Constraints)
				}
			}
		}
		for i, objective := range objectives {
			lower := max(c.Lower(objective), c.LowerGiven(objective, objectives[:i], least))
			if exists && lower > least.Of(objective) {
				t.Fatalf("%s is bounded by %d, but the optimum is %v", objective, lower, least)
			}
			if exists && least.Of(objective) > 0 {
				if positive++; lower == least.Of(objective) {
					tight++
				}
			}
		}
	})
	if byMixes < 20 || tight < positive/2 {
		t.Errorf("%d refuted by mixes; %d of %d bounds were exact", byMixes, tight, positive)
	}
}

func TestBoundsGivenEarlierObjectivesAreSound(t *testing.T) {
	seeded.Check(t, 600, func(t *rapid.T) {
		g, objectives := groundtest.Problem(t), groundtest.Objectives(t)
		_, least, exists := groundtest.Optimum(g, objectives)
		for i, objective := range objectives {
			if lower := New(g).LowerGiven(objective, objectives[:i], least); exists && lower > least.Of(objective) {
				t.Fatalf("%s is bounded by %d, but the optimum is %v", objective, lower, least)
			}
		}
	})
}

func TestPinningKeptHomesKeepsTheOptimum(t *testing.T) {
	objectives, pins := []model.Objective{model.Moves, model.Penalty, model.Hosts}, 0
	seeded.Check(t, 800, func(t *rapid.T) {
		g := rapid.SampledFrom([]func(*rapid.T) *ground.Problem{groundtest.Problem, groundtest.Crowded}).Draw(t, "kind")(t)
		moves, kept := New(g).KeptHomes()
		for a, cost := range groundtest.Plans(g) {
			if cost.Moves != moves {
				continue
			}
			if pinned, ok := g.PinHomes(a, kept); ok {
				pins++
				_, want, _ := groundtest.Optimum(g, objectives)
				if _, got, _ := groundtest.Optimum(pinned.Problem, objectives); got != want {
					t.Fatalf("the optimum is %v, but %v once pinned", want, got)
				}
			}
			break
		}
	})
	if pins < 50 {
		t.Errorf("only %d problems were pinned", pins)
	}
}

func TestKnapsackFindsTheBestMix(t *testing.T) {
	seeded.Check(t, 300, func(t *rapid.T) {
		amounts := rapid.SliceOfN(rapid.Int64Range(0, 9), 2, 2)
		capacity := rapid.SliceOfN(rapid.Int64Range(0, 25), 2, 2).Draw(t, "capacity")
		var items []knapsackItem
		for i := range rapid.IntRange(0, 4).Draw(t, "items") {
			needs := amounts.Filter(func(n []int64) bool { return n[0]+n[1] > 0 }).Draw(t, "needs")
			items = append(items, knapsackItem{class: i, needs: needs, most: rapid.Int64Range(1, 5).Draw(t, "most"), value: float64(rapid.IntRange(1, 9).Draw(t, "value"))})
		}
		var best func(items []knapsackItem, a, b int64) float64
		best = func(items []knapsackItem, a, b int64) (most float64) {
			for n := int64(0); len(items) > 0 && n <= items[0].most && n*items[0].needs[0] <= a && n*items[0].needs[1] <= b; n++ {
				most = max(most, float64(n)*items[0].value+best(items[1:], a-n*items[0].needs[0], b-n*items[0].needs[1]))
			}
			return most
		}
		want, plenty, few := best(items, capacity[0], capacity[1]), 1<<20, 3
		if got, _ := fill(items, capacity, 4, &plenty); got < want || got > want+1e-6 {
			t.Fatalf("gave %v for %v", got, want)
		}
		if got, _ := fill(items, capacity, 4, &few); got < want {
			t.Fatalf("cut short, gave %v for %v", got, want)
		}
	})
}
