package exact

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

// neighbourhoodClauses is the most that the formula of one neighbourhood may have.
const neighbourhoodClauses = 1_000_000

// Neighbourhoods is large neighbourhood search: gini solves the units around a
// violation that local search cannot repair.
type Neighbourhoods struct {
	g       *ground.Problem
	random  *rand.Rand
	groupOf []int32   // by unit
	setsOf  [][]int32 // by group
	rulesOf [][]int32 // by set: the rules that have it as their subjects or others
	allowed ground.Allowed
}

// NewNeighbourhoods indexes a problem.
func NewNeighbourhoods(g *ground.Problem, seed uint64) *Neighbourhoods {
	c := &Neighbourhoods{g: g, random: rand.New(rand.NewPCG(seed, 1)), allowed: g.Allowed(),
		setsOf: make([][]int32, len(g.Groups)), rulesOf: make([][]int32, len(g.Sets))}
	for i, group := range g.Groups {
		c.groupOf = append(c.groupOf, slices.Repeat([]int32{int32(i)}, int(group.Count))...)
	}
	for i, rule := range g.Rules {
		for _, set := range []int32{rule.A, rule.B} {
			if set != ground.None {
				c.rulesOf[set] = append(c.rulesOf[set], int32(i))
			}
		}
	}
	for set, groups := range g.Sets {
		for _, group := range groups {
			if c.rulesOf[set] != nil {
				c.setsOf[group] = append(c.setsOf[group], int32(set))
			}
		}
	}
	return c
}

// Around grows some units into about width, along the rules that bind them. Sets
// wider than that, such as "everything else", say little about who is involved.
func (c *Neighbourhoods) Around(seeds []int32, width int, softToo bool) []int32 {
	taken, followed := map[int32]bool{}, map[int32]bool{ground.None: true}
	var units []int32
	take := func(unit int32) {
		if !taken[unit] {
			taken[unit], units = true, append(units, unit)
		}
	}
	follow := func(set int32) {
		if !followed[set] && len(units) < width && len(c.g.Sets[set]) <= width && c.g.Size(set) <= width {
			for _, group := range c.g.Sets[set] {
				for unit := range c.g.Groups[group].Count {
					take(c.g.Groups[group].First + unit)
				}
			}
		}
		followed[set] = true
	}
	for _, unit := range seeds {
		take(unit)
	}
	visited := map[int32]bool{}
	for i := 0; i < len(units) && len(units) < width; i++ {
		for _, set := range c.setsOf[c.groupOf[units[i]]] {
			if visited[set] || len(c.g.Sets[set]) > width {
				continue
			}
			visited[set] = true
			for _, index := range c.rulesOf[set] {
				if rule := &c.g.Rules[index]; softToo || rule.Hard() {
					follow(rule.A)
					follow(rule.B)
				}
			}
		}
	}
	return units
}

// Refute tries to prove that some units have no plan even without
// all the others. It can answer only Unsatisfiable or Unknown.
func (c *Neighbourhoods) Refute(ctx context.Context, units []int32, effort int64) Answer {
	wanted := make([]bool, len(c.g.Groups))
	for _, unit := range units {
		wanted[c.groupOf[unit]] = true
	}
	for i, group := range c.g.Groups {
		wanted[i] = wanted[i] || group.Fixed != nil
	}
	part := c.g.Only(wanted).Keep(func(int32) bool { return true })
	// Without capacity, far more hosts are equal.
	boundless := part.Boundless()
	var spent int64
	for _, relaxed := range []*ground.Problem{boundless, part}[:1+min(1, len(c.g.Resources))] {
		slice := relaxed.Slice()
		if refutation := bound.New(slice).Refute(); refutation != nil {
			return Answer{sat.Unsatisfiable, refutation.Constraints, spent}
		}
		if p, err := NewProver(ctx, slice, nil, int(min(neighbourhoodClauses, 2*effort))); err == nil {
			p.Run(ctx, effort)
			if spent += p.Spent(); p.Refuted {
				return Answer{sat.Unsatisfiable, slice.Binding(), spent}
			}
		}
	}
	return Answer{Spent: spent}
}

// Repair frees some units, fixes the rest where an assignment has them, and looks for
// the best way for those units to break no hard rule. Nil proves nothing.
func (c *Neighbourhoods) Repair(ctx context.Context, a ground.Assignment, units []int32, objectives []model.Objective, effort int64) ground.Assignment {
	free := make([]bool, c.g.Units)
	for _, unit := range units {
		free[unit] = true
	}
	pinned := c.g.Pin(a, free)
	ignoreFixed(pinned.Problem)
	c.confine(pinned.Problem, a, units)
	p, err := NewProver(ctx, pinned.Problem, objectives, neighbourhoodClauses)
	if err != nil {
		return nil
	}
	p.solver.Prefer(p.encoding.Occupied(pinned.Inward(a))...)
	if p.Run(ctx, effort); p.Best == nil {
		return nil
	}
	return pinned.Outward(p.Best)
}

// ignoreFixed drops the rules, and forgives the overloads, that no free unit can change.
func ignoreFixed(g *ground.Problem) {
	loose := make([]bool, len(g.Sets))
	for i, set := range g.Sets {
		loose[i] = slices.ContainsFunc(set, func(group int32) bool { return g.Groups[group].Fixed == nil })
	}
	g.Rules = slices.DeleteFunc(slices.Clone(g.Rules), func(rule ground.Rule) bool {
		return !loose[rule.A] && (rule.B == ground.None || !loose[rule.B])
	})
	resources := len(g.Resources)
	loads := make([]int64, len(g.Hosts)*resources)
	for _, group := range g.Groups {
		for _, host := range group.Fixed {
			for r, need := range group.Needs {
				loads[int(host)*resources+r] += need
			}
		}
	}
	g.Hosts = slices.Clone(g.Hosts)
	for h := range g.Hosts {
		capacity := loads[h*resources:][:resources]
		for r := range capacity {
			capacity[r] = max(capacity[r], g.Hosts[h].Capacity[r])
		}
		g.Hosts[h].Capacity = capacity
	}
}

// confine keeps the free units that could go almost anywhere to the hosts that
// they are on, and a few more.
func (c *Neighbourhoods) confine(g *ground.Problem, a ground.Assignment, units []int32) {
	const manyHosts, extraHosts = 64, 12
	nearby := ground.NewHostSet(len(g.Hosts))
	for _, unit := range units {
		nearby.Add(a[unit])
	}
	for range extraHosts {
		wanted := c.allowed.Sets[c.allowed.Of[c.groupOf[units[c.random.IntN(len(units))]]]]
		if host := c.random.Int32N(int32(len(g.Hosts))); wanted.Has(host) {
			nearby.Add(host)
		}
	}
	var unconfined []int32
	allowed := g.Allowed()
	for i, group := range g.Groups {
		if group.Fixed == nil && allowed.Sets[allowed.Of[i]].Len() > manyHosts {
			unconfined = append(unconfined, int32(i))
		}
	}
	if unconfined == nil {
		return
	}
	g.Rules = append(g.Rules, ground.Rule{Kind: model.OnHosts, A: int32(len(g.Sets)), B: ground.None, Both: ground.None,
		Hosts: int32(len(g.HostSets)), Constraint: int32(len(g.Constraints))})
	g.Sets, g.HostSets = append(g.Sets, unconfined), append(slices.Clip(g.HostSets), nearby)
	g.Constraints = append(slices.Clip(g.Constraints), ground.Constraint{ID: "nearby"})
}
