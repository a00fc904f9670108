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
