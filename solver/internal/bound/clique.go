package bound

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A conflictEdge is a block that a rule keeps out of another's domains.
type conflictEdge struct{ block, rule int32 }

// conflictEdges lists each block's neighbours in a scope, once each and by the strongest rule.
// Rules about very many pairs are left to the arguments that take a rule whole.
func (c *Counter) conflictEdges(scope int32, softToo bool) [][]conflictEdge {
	const mostPairs, pairWork = 1 << 14, 16
	var conflictEdges [][]conflictEdge
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		others := rule.B
		switch {
		case !rule.Hard() && (!softToo || rule.Scope != scope), rule.Scope != scope && scope != ground.HostScope:
			continue
		case rule.Kind == model.Apart && rule.Limit == 1 && len(c.g.Sets[rule.A]) > 1:
			others = rule.A
		case rule.Kind != model.Isolate && (rule.Kind != model.AwayFrom || rule.Limit > 0):
			continue
		}
		if pairs := len(c.g.Sets[rule.A]) * len(c.g.Sets[others]); pairs > mostPairs || !c.afford(pairs*pairWork) {
			continue
		}
		if conflictEdges == nil {
			conflictEdges = make([][]conflictEdge, len(c.blocks))
		}
		for _, b := range c.sharesOf(others) {
			if rule.Kind == model.Isolate && c.unitsIn(rule.Both, b.block) == b.units {
				continue
			}
			for _, a := range c.sharesOf(rule.A) {
				if a.block != b.block {
					conflictEdges[a.block] = append(conflictEdges[a.block], conflictEdge{b.block, int32(i)})
					conflictEdges[b.block] = append(conflictEdges[b.block], conflictEdge{a.block, int32(i)})
				}
			}
		}
	}
	for b, list := range conflictEdges {
		slices.SortStableFunc(list, func(x, y conflictEdge) int {
			return cmp.Or(cmp.Compare(x.block, y.block), cmp.Compare(c.strength(y.rule), c.strength(x.rule)))
		})
		conflictEdges[b] = slices.CompactFunc(list, func(x, y conflictEdge) bool { return x.block == y.block })
	}
	return conflictEdges
}

func (c *Counter) strength(rule int32) int64 { return cmp.Or(c.g.Rules[rule].Weight, math.MaxInt64) }

func (c *Counter) widths(scope int32) func(block int32) int64 {
	return func(block int32) int64 { return c.blocks[block].width(scope) }
}

// width is the fewest domains that a block occupies.
func (b *block) width(scope int32) int64 { return divideUp(b.items, b.perDomain(scope)) }

// cliques yields blocks that all exclude each other, grown greedily around each
// block whose neighbours could bring the sum of widths above its mark.
func (c *Counter) cliques(conflictEdges [][]conflictEdge, width func(block int32) int64, mark func(*block) int64) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		adjacent := make([]int, len(conflictEdges)) // in the clique so far
		for seed, list := range conflictEdges {
			promise := width(int32(seed))
			for _, f := range list {
				promise += width(f.block)
			}
			if len(list) == 0 || promise <= mark(&c.blocks[seed]) || !c.afford(16*len(list)) {
				continue
			}
			if !yield(c.growClique(int32(seed), conflictEdges, width, adjacent)) {
				return
			}
		}
	}
}

func (c *Counter) growClique(seed int32, conflictEdges [][]conflictEdge, width func(block int32) int64, adjacent []int) []int32 {
	candidates := slices.Clone(conflictEdges[seed])
	slices.SortStableFunc(candidates, func(x, y conflictEdge) int {
		a, b := &c.blocks[x.block], &c.blocks[y.block]
		return cmp.Or(cmp.Compare(c.sizes[a.region], c.sizes[b.region]),
			cmp.Compare(width(y.block), width(x.block)), cmp.Compare(len(conflictEdges[y.block]), len(conflictEdges[x.block])))
	})
	clique := []int32{seed}
	for _, next := range candidates {
		if adjacent[next.block] == len(clique)-1 && c.afford(2*len(conflictEdges[next.block])) {
			clique = append(clique, next.block)
			for _, f := range conflictEdges[next.block] {
				adjacent[f.block]++
			}
		}
	}
	for _, member := range clique[1:] {
		for _, f := range conflictEdges[member] {
			adjacent[f.block] = 0
		}
	}
	return clique
}

// refuteCliques looks for blocks that exclude each other and outnumber their domains.
func (c *Counter) refuteCliques() *Refutation {
	for scope := range int32(len(c.g.Scopes)) {
		conflictEdges := c.conflictEdges(scope, false)
		for clique := range c.cliques(conflictEdges, c.widths(scope), func(b *block) int64 { return c.view(b.region, scope).count }) {
			demands := make([]demand, len(clique))
			for i, b := range clique {
				demands[i] = demand{c.blocks[b].region, c.blocks[b].width(scope)}
			}
			if short := c.shortage(demands, supply{scope: scope, each: 1}); short != nil {
				clique = slices.DeleteFunc(clique, func(b int32) bool { return !short.regions[c.blocks[b].region] })
				return c.concludeClique(sorted(clique), conflictEdges, c.exclusive(short, scope))
			}
		}
	}
	return nil
}

func (c *Counter) concludeClique(clique []int32, conflictEdges [][]conflictEdge, figures Refutation) *Refutation {
	figures.Size = int64(len(clique))
	on := premises{blocks: clique, limited: figures.Demand > figures.Size}
	for _, b := range clique {
		for _, f := range conflictEdges[b] {
			if _, inside := slices.BinarySearch(clique, f.block); inside {
				on.rules = append(on.rules, f.rule)
			}
		}
	}
	return c.conclude(figures, on)
}
