package search

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/ground/groundtest"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func TestPlansHoldAndCostWhatTheSearchSays(t *testing.T) {
	var feasible, found, optimal int
	seeded.Check(t, 200, func(t *rapid.T) {
		g, objectives := groundtest.Problem(t), groundtest.Objectives(t)
		_, least, exists := groundtest.Optimum(g, objectives)
		s := New(g, Options{Objectives: objectives})
		s.Run(t.Context(), 3000, model.Cost{})
		claimed, ok := s.Cost()
		if exists {
			feasible++
		}
		if !ok {
			return
		}
		found++
		if cost, holds := g.Score(s.Assignment()); !holds || cost != claimed {
			t.Fatalf("claims %v; is %v, holds %v", claimed, cost, holds)
		}
		if !ground.Better(least, claimed, objectives) {
			optimal++
		}
		s.BreakTies(t.Context())
		if cost, holds := g.Score(s.Assignment()); !holds || ground.Better(claimed, cost, objectives) {
			t.Fatalf("polish turned %v into %v, holds %v", claimed, cost, holds)
		}
	})
	t.Logf("%d have a plan, %d found, %d optimal", feasible, found, optimal)
	if optimal < feasible*9/10 {
		t.Errorf("only %d of %d small problems reached their optimum", optimal, feasible)
	}
}

func TestCountsAgreeWithAMap(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		const units, domains = 6, 100
		table, want := newCounts(units, domains), map[int32]int32{}
		where := filled(units, none)
		for range 200 {
			unit, to := rapid.IntRange(0, units-1).Draw(t, "unit"), rapid.Int32Range(0, domains-1).Draw(t, "domain")
			if from := where[unit]; from != none {
				table.add(from, -1)
				want[from]--
			}
			table.add(to, 1)
			where[unit] = to
			want[to]++
			for domain, count := range want {
				if table.in(domain) != count {
					t.Fatalf("domain %d holds %d, not %d", domain, table.in(domain), count)
				}
			}
		}
	})
}
