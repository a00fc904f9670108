package exact

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/ground/groundtest"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

const ample = 10_000_000

func TestProverFindsTheOptimumOrRefutes(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		g, objectives := groundtest.Problem(t), groundtest.Objectives(t)
		_, least, exists := groundtest.Optimum(g, objectives)
		p, err := NewProver(t.Context(), g, objectives, sat.MaxClauses)
		if err != nil {
			t.Fatal(err)
		}
		if p.Run(t.Context(), ample); !p.Done() || p.Refuted == exists {
			t.Fatalf("done %v and refuted %v, but a plan exists: %v", p.Done(), p.Refuted, exists)
		}
		if !exists {
			return
		}
		cost, holds := g.Score(p.Best)
		for _, objective := range objectives {
			if !holds || cost.Of(objective) != least.Of(objective) || p.LowerBound.Of(objective) != least.Of(objective) {
				t.Fatalf("cost %v, floor %v, holds %v; the optimum is %v", cost, p.LowerBound, holds, least)
			}
		}
	})
}

func TestDeciderAnswersForAnyChoiceOfConstraints(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		d, err := NewDecider(t.Context(), g, sat.MaxClauses)
		if err != nil {
			t.Fatal(err)
		}
		for range 3 {
			kept := slices.DeleteFunc(g.Binding(), func(int32) bool { return rapid.IntRange(0, 3).Draw(t, "drop") == 3 })
			answer := d.Decide(t.Context(), kept, ample)
			if exists := groundtest.Feasible(g.KeepOnly(kept)); answer.Verdict == sat.Unknown || exists != (answer.Verdict == sat.Satisfiable) {
				t.Fatalf("verdict %v for %v, but a plan exists: %v", answer.Verdict, kept, exists)
			}
			if answer.Verdict == sat.Unsatisfiable && groundtest.Feasible(g.KeepOnly(answer.Core)) {
				t.Fatalf("the core %v has a plan", answer.Core)
			}
		}
	})
}

func TestANeighbourhoodIsRefutedOnlyIfTheWholeHasNoPlan(t *testing.T) {
	refuted := 0
	seeded.Check(t, 500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		seed := rapid.Int32Range(0, g.Units-1).Draw(t, "seed")
		neighbourhoods := NewNeighbourhoods(g, 0)
		answer := neighbourhoods.Refute(t.Context(), neighbourhoods.Around([]int32{seed}, rapid.IntRange(1, 12).Draw(t, "width"), false), ample)
		if answer.Verdict == sat.Unsatisfiable {
			if refuted++; groundtest.Feasible(g.KeepOnly(answer.Core)) {
				t.Fatalf("the core %v has a plan", answer.Core)
			}
		}
	})
	if refuted == 0 {
		t.Error("no neighbourhood was ever refuted")
	}
}

func TestRepairPutsAStrayUnitRight(t *testing.T) {
	strayed := 0
	seeded.Check(t, 500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		a, _, exists := groundtest.Optimum(g, nil)
		group := g.Groups[rapid.IntRange(0, len(g.Groups)-1).Draw(t, "group")]
		if !exists || group.Fixed != nil {
			return
		}
		a[group.First] = (a[group.First] + 1) % int32(len(g.Hosts))
		if _, holds := g.Score(a); !holds {
			strayed++
		}
		neighbourhoods := NewNeighbourhoods(g, 0)
		repaired := neighbourhoods.Repair(t.Context(), a, neighbourhoods.Around([]int32{group.First}, 4, false), nil, ample)
		if repaired == nil {
			t.Fatal("no way back was found")
		} else if _, holds := g.Score(repaired); !holds {
			t.Fatalf("%v is no plan", repaired)
		}
	})
	if strayed == 0 {
		t.Error("no stray unit broke its plan")
	}
}

func TestDecompositionNeverBoundsThePenaltyTooHigh(t *testing.T) {
	raised := 0
	seeded.Check(t, 1000, func(t *rapid.T) {
		g := groundtest.Problem(t)
		a, least, exists := groundtest.Optimum(g, []model.Objective{model.Penalty})
		if !exists {
			return
		}
		decomposition := NewNeighbourhoods(g, 0).NewDecomposition(a)
		lowerBound := decomposition.Run(t.Context(), ample)
		if lowerBound > least.Penalty || !decomposition.Done() {
			t.Fatalf("the bound is %d and the optimum %d; done %v", lowerBound, least.Penalty, decomposition.Done())
		}
		if lowerBound > bound.New(g).Lower(model.Penalty) {
			raised++
		}
	})
	if raised == 0 {
		t.Error("corners never beat counting")
	}
}

func TestLabelsThatIgnoreCaseContradictEachOtherAnywhere(t *testing.T) {
	role := func(id string, kind model.TermKind, value string) model.Rule {
		return model.Rule{ID: id, Kind: model.OnHosts, Units: model.Names("web"), Hosts: model.Selector{{{Kind: kind, Key: "role", Value: value, FoldValue: true}}}}
	}
	for _, c := range []struct {
		other model.Rule
		want  sat.Verdict
	}{
		{role("b", model.NotEqual, "Manager"), sat.Unsatisfiable},
		{role("b", model.Equal, "worker"), sat.Unsatisfiable},
		{role("b", model.Equal, "MANAGER"), sat.Satisfiable},
	} {
		g, _ := ground.Build(&model.Problem{
			Applications: []model.Application{{Name: "web", Units: 1}},
			Rules:        []model.Rule{role("a", model.Equal, "manager"), c.other},
		})
		if got := NewHostFree(g).Decide(t.Context(), g.Binding(), ample).Verdict; got != c.want {
			t.Errorf("with %v: got %v", c.other.Hosts, got)
		}
	}
}
