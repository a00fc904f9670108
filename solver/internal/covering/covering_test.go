package covering

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/ground/groundtest"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func TestAttemptsAgreeWithBruteForce(t *testing.T) {
	var plans, refutations, open int
	seeded.Check(t, 500, func(t *rapid.T) {
		g := groundtest.Crowded(t)
		for h := range g.Hosts {
			g.Hosts[h].Capacity, g.Hosts[h].Cost, g.Hosts[h].Cordoned = g.Hosts[0].Capacity, 1, false
		}
		g.MaxMovesBy = ground.None
		g.Rules = slices.DeleteFunc(g.Rules, func(rule ground.Rule) bool { return rule.Hosts != ground.None || rule.Scope != ground.HostScope })
		hosts := rapid.IntRange(1, len(g.Hosts)).Draw(t, "hosts")
		if !Suits(g, hosts) {
			return
		}
		_, least, exists := groundtest.Optimum(g, []model.Objective{model.Hosts})
		a := NewAttempt(g, hosts, rand.New(rand.NewPCG(1, 1)))
		switch a.Run(t.Context(), 2000); {
		case a.Refuted:
			if refutations++; exists && least.Hosts <= int64(hosts) {
				t.Fatalf("refuted %d hosts, but %d will do", hosts, least.Hosts)
			}
		case a.Plan != nil:
			plans++
			if cost, holds := g.Score(a.Plan); !holds || cost.Hosts > int64(hosts) {
				t.Fatalf("%v is on %d hosts of %d, holds %v", a.Plan, cost.Hosts, hosts, holds)
			}
		default:
			open++
		}
	})
	if plans < 30 || refutations < 30 || open > 10 {
		t.Errorf("%d plans, %d refutations, %d open", plans, refutations, open)
	}
}
