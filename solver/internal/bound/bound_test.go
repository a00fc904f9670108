package bound

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/ground/groundtest"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func TestRefutationsAreSound(t *testing.T) {
	var infeasible, refuted int
	seeded.Check(t, 1500, func(t *rapid.T) {
		g := groundtest.Problem(t)
		if !groundtest.Feasible(g) {
			infeasible++
		}
		if refutation := New(g).Refute(); refutation != nil {
			if refuted++; groundtest.Feasible(g.KeepOnly(refutation.Constraints)) {
				t.Fatalf("argument %d blames %v, which have a plan", refutation.Argument, refutation.Constraints)
			}
		}
	})
	if refuted < infeasible*3/4 {
		t.Errorf("counting refuted only %d of %d problems that have no plan", refuted, infeasible)
	}
}

func holdBounds(t *rapid.T, g *ground.Problem, objectives ...model.Objective) {
	for _, objective := range objectives {
		_, least, exists := groundtest.Optimum(g, []model.Objective{objective})
		if lower := New(g).Lower(objective); exists && lower > least.Of(objective) {
			t.Fatalf("%s is bounded by %d, but a plan costs %d", objective, lower, least.Of(objective))
		}
	}
}

func TestNoPlanBeatsABound(t *testing.T) {
	seeded.Check(t, 1000, func(t *rapid.T) { holdBounds(t, groundtest.Problem(t), model.Moves, model.Penalty, model.Hosts) })
}

func TestBoundsHoldOnceUnitsArePinned(t *testing.T) {
	seeded.Check(t, 1000, func(t *rapid.T) {
		g := groundtest.Problem(t)
		for a := range groundtest.Plans(g) {
			pinned := g.Pin(a, rapid.SliceOfN(rapid.Bool(), len(a), len(a)).Draw(t, "free"))
			if New(pinned.Problem).Refute() != nil {
				t.Fatal("refuted a problem that was pinned to a plan")
			}
			holdBounds(t, pinned.Problem, model.Penalty, model.Hosts)
			break
		}
	})
}
