package colouring

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/ground/groundtest"
	"github.com/berth-planner/berth/internal/seeded"
)

func TestAColouringIsAPlan(t *testing.T) {
	var feasible, found int
	seeded.Check(t, 600, func(t *rapid.T) {
		g := rapid.SampledFrom([]func(*rapid.T) *ground.Problem{groundtest.Problem, groundtest.Crowded}).Draw(t, "kind")(t)
		graph := NewGraph(g)
		if graph == nil || slices.ContainsFunc(g.Hosts, func(host ground.Host) bool { return host.Cordoned }) {
			return
		}
		start := make(ground.Assignment, g.Units)
		for i := range g.Groups {
			copy(start.Hosts(&g.Groups[i]), g.Groups[i].Fixed)
		}
		if groundtest.Feasible(g) {
			feasible++
		}
		if s := graph.Start(start, g.Scopes[ground.HostScope].DomainOf, rand.New(rand.NewPCG(1, 1))); s != nil {
			if a := s.Run(t.Context(), 100); a != nil {
				found++
				if _, holds := g.Score(a); !holds {
					t.Fatalf("%v is no plan", a)
				}
			}
		}
	})
	if found < max(10, feasible*3/4) {
		t.Errorf("coloured %d of %d", found, feasible)
	}
}
