package covering

import (
	"cmp"
	"math"
	"slices"
)

// rounding outweighs the error in a bound's sums.
const rounding = 1e-6

// pricing has all the patterns, and picks from them by the units' multipliers.
type pricing struct {
	all         *patterns
	multipliers []float64
	// seen has every pattern that a core has had. Without them, the multipliers would swing from core to core.
	seen  []int32
	steps int64
}

// cheapest picks each unit's patterns of lowest reduced cost, so many at most. It gives also a
// number of hosts that no cover can do with fewer than.
func (p *pricing) cheapest(perUnit int) (picked []int32, bound float64) {
	type entry struct {
		cost    float64
		pattern int32
	}
	best, worst := make([][]entry, len(p.multipliers)), slices.Repeat([]float64{math.Inf(1)}, len(p.multipliers))
	var gains, lowest, sum float64
	for pattern := range int32(len(p.all.ends)) {
		units := p.all.at(pattern)
		cost := reducedCost(units, p.multipliers)
		gains, lowest = gains+min(0, cost), min(lowest, cost)
		for _, unit := range units {
			if cost < worst[unit] {
				at, _ := slices.BinarySearchFunc(best[unit], cost, func(e entry, cost float64) int { return cmp.Compare(e.cost, cost) })
				if best[unit] = slices.Insert(best[unit][:min(len(best[unit]), perUnit-1)], at, entry{cost, pattern}); len(best[unit]) == perUnit {
					worst[unit] = best[unit][perUnit-1].cost
				}
			}
		}
	}
	p.steps += int64(2 * len(p.all.units))

	for unit, entries := range best {
		if sum += p.multipliers[unit]; entries == nil {
			return nil, math.Inf(1)
		}
		for _, e := range entries {
			picked = append(picked, e.pattern)
		}
	}
	// The second is Farley's bound.
	return picked, max(sum+gains, sum/(1-lowest)) - rounding
}

// core copies some patterns, once each.
func (p *pricing) core(picked []int32) *patterns {
	core := &patterns{}
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(picked))) {
		core.add(p.all.at(pattern))
	}
	return core
}
