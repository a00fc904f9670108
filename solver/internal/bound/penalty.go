package bound

import (
	"encoding/binary"
	"math"

	"github.com/berth-planner/berth/model"
)

// A preference is what one item of a block pays for lying outside a region.
type preference struct {
	region region
	price  int64
}

// leastPenalty adds bounds over parts of the penalty that do not overlap: each
// block's share of the soft host rules, and each other soft rule by itself.
func (c *Counter) leastPenalty() (penalty int64) {
	preferences := make([][]preference, len(c.blocks))
	cache, reached := wanted{}, map[int32]region{}
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		switch {
		case rule.Hard():
		case rule.Kind != model.OnHosts && rule.Kind != model.OffHosts:
			if b := c.violationOf(rule, reached); b != nil {
				penalty += rule.Weight * b.violations
			}
		case c.afford(len(c.g.Sets[rule.A])):
			for _, part := range c.sharesOf(rule.A) {
				price := rule.Weight * (part.units / c.blocks[part.block].items)
				preferences[part.block] = append(preferences[part.block], preference{c.wantedBy(rule, cache), price})
			}
		}
	}
	c.resetBudget()
	cheapest := map[string]int64{}
	for i, list := range preferences {
		if list != nil {
			penalty += c.leastPreferenceCost(&c.blocks[i], list, cheapest)
		}
	}
	return penalty
}

// leastPreferenceCost bounds what a block pays for its preferences: every item pays the
// price of the best host, and those that a preferred region cannot hold pay for that.
func (c *Counter) leastPreferenceCost(b *block, preferences []preference, cheapest map[string]int64) int64 {
	key := binary.AppendVarint(nil, int64(b.region))
	for _, w := range preferences {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(w.region)), w.price)
	}
	best, known := cheapest[string(key)]
	if !known {
		best = c.cheapestHost(b.region, preferences, math.MaxInt64)
		cheapest[string(key)] = best
	}
	var extra int64
	for _, w := range preferences {
		if w.price > best {
			extra = max(extra, (w.price-best)*(b.items-c.roomIn(b, c.meet(b.region, w.region))))
		}
	}
	return best*b.items + extra
}

// cheapestHost is the least that a host of the region pays, or ceiling if that is lower.
func (c *Counter) cheapestHost(within region, preferences []preference, ceiling int64) int64 {
	if within == nowhere {
		return ceiling
	}
	if len(preferences) == 0 || !c.afford(4*len(c.sets[within])) {
		return 0
	}
	w := preferences[0]
	best := c.cheapestHost(c.meet(within, w.region), preferences[1:], ceiling)
	if best > w.price {
		best = w.price + c.cheapestHost(c.meet(within, c.outside(w.region)), preferences[1:], best-w.price)
	}
	return best
}
