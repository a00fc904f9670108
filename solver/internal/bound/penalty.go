package bound

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A preference is what one item of a block pays for lying outside a region.
type preference struct {
	region region
	price  int64
}

// leastPenalty adds bounds over parts of the penalty that do not overlap: the soft host rules,
// each clique of soft anti-affinities, and each other soft rule by itself.
func (c *Counter) leastPenalty() (penalty int64) {
	preferences, byRule := make([][]preference, len(c.blocks)), c.amongFixedUnits()
	cache, reached := wanted{}, map[int32]region{}
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		switch {
		case rule.Hard():
		case rule.Kind != model.OnHosts && rule.Kind != model.OffHosts:
			if b := c.violationOf(rule, reached); b != nil {
				byRule[i] = max(byRule[i], rule.Weight*b.violations)
			}
		case c.afford(len(c.g.Sets[rule.A])):
			for _, index := range c.g.Sets[rule.A] {
				if group, b := &c.g.Groups[index], c.blockOf[index]; group.Fixed == nil {
					preferences[b] = append(preferences[b], preference{c.wantedBy(rule, cache), rule.Weight * (int64(group.Count) / c.blocks[b].items)})
				}
			}
		}
		penalty += byRule[i]
	}
	c.resetBudget()
	penalty += c.softCliques(byRule)
	c.resetBudget()
	return penalty + c.leastPreferenceCost(preferences)
}

// amongFixedUnits gives, by rule, the penalty that the fixed units cause whatever the others do.
func (c *Counter) amongFixedUnits() []int64 {
	byRule, fixed := make([]int64, len(c.g.Rules)), make([]bool, len(c.g.Groups))
	var hosts ground.Assignment
	for i := range c.g.Groups {
		fixed[i], hosts = c.g.Groups[i].Fixed != nil, append(hosts, c.g.Groups[i].Fixed...)
	}
	soft := *c.g
	soft.Rules = nil
	for i, rule := range c.g.Rules {
		if !rule.Hard() && hosts != nil && rule.Kind != model.Stay {
			rule.Constraint = int32(i)
			soft.Rules = append(soft.Rules, rule)
		}
	}
	if soft.Rules != nil {
		part := soft.Only(fixed)
		for i, count := range part.Violations(hosts) {
			byRule[part.Rules[i].Constraint] = part.Rules[i].Weight * int64(count)
		}
	}
	return byRule
}

// prices is what an item pays at least: on any host, and beyond that outside each of some regions.
type prices struct {
	anywhere int64
	outside  []preference
}

// leastPreferenceCost has every item pay the price of its best host, and those that a preferred region cannot hold pay for that.
func (c *Counter) leastPreferenceCost(preferences [][]preference) (penalty int64) {
	known, contestOf := map[string]prices{}, map[region]int{}
	var contests []contest
	for i, list := range preferences {
		if list == nil {
			continue
		}
		b := &c.blocks[i]
		key := binary.AppendVarint(nil, int64(b.region))
		for _, w := range list {
			key = binary.AppendVarint(binary.AppendVarint(key, int64(w.region)), w.price)
		}
		if _, ok := known[string(key)]; !ok {
			known[string(key)] = c.pricesFor(b.region, list)
		}
		own := known[string(key)]
		if penalty += own.anywhere * b.items; own.outside == nil {
			continue
		}
		// A block enters one contest: where it loses most alone, or else most for the room that there is.
		alone := func(w preference) int64 { return w.price * (b.items - c.roomIn(b, w.region)) }
		keenest := slices.MaxFunc(own.outside, func(x, y preference) int {
			return cmp.Or(cmp.Compare(alone(x), alone(y)), cmp.Compare(float64(x.price)/float64(c.sizes[x.region]+1), float64(y.price)/float64(c.sizes[y.region]+1)))
		})
		if _, ok := contestOf[keenest.region]; !ok {
			contestOf[keenest.region], contests = len(contests), append(contests, contest{region: keenest.region})
		}
		t := &contests[contestOf[keenest.region]]
		t.requests, t.penalty = append(t.requests, request{int32(i), keenest.region, keenest.price}), t.penalty+alone(keenest)
	}
	c.resetBudget()
	return penalty + c.scarcity(contests)
}

func (c *Counter) pricesFor(within region, preferences []preference) prices {
	own := prices{anywhere: c.cheapestHost(within, preferences, math.MaxInt64)}
	for _, w := range preferences {
		price := w.price
		if inside := c.meet(within, w.region); inside == within {
			continue
		} else if len(preferences) > 1 && c.afford(2*len(c.sets[within])) {
			price = max(price, c.cheapestHost(c.meet(within, c.outside(w.region)), preferences, math.MaxInt64))
		}
		if price > own.anywhere {
			own.outside = append(own.outside, preference{c.meet(within, w.region), price - own.anywhere})
		}
	}
	return own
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
