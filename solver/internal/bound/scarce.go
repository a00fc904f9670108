package bound

import (
	"cmp"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// A contest is blocks whose preferred hosts all lie in one region, and the least that they pay for its being too small.
type contest struct {
	region   region
	requests []request
	penalty  int64
}

// scarcity bounds what blocks pay because their preferred hosts cannot hold them all. Each
// contest comes with what its blocks pay one by one. A region takes in the contests inside it if that proves more.
func (c *Counter) scarcity(contests []contest) (penalty int64) {
	slices.SortStableFunc(contests, func(a, b contest) int { return cmp.Compare(c.sizes[a.region], c.sizes[b.region]) })
	for i := range contests {
		outer := &contests[i]
		if !c.afford(i*len(c.sets[outer.region]) + int(c.sizes[outer.region])) {
			break
		}
		whole, inside := contest{region: outer.region}, []*contest{}
		for j := range contests[:i+1] {
			if inner := &contests[j]; inner.requests != nil && c.within(inner.region, outer.region) {
				whole.requests, whole.penalty, inside = append(whole.requests, inner.requests...), whole.penalty+inner.penalty, append(inside, inner)
			}
		}
		if least := c.contestPenalty(whole); least > whole.penalty {
			for _, inner := range inside {
				inner.requests, inner.penalty = nil, 0
			}
			outer.requests, outer.penalty = whole.requests, least
		}
	}
	for _, settled := range contests {
		penalty += settled.penalty
	}
	return penalty
}

// contestPenalty counts by volume, then by configurations. Blocks that must lie in the region take their room first.
func (c *Counter) contestPenalty(t contest) (penalty int64) {
	if !c.afford(len(t.requests) * len(c.residuals)) {
		return 0
	}
	var highest int64
	contending, requests := map[int32]bool{}, slices.Clone(t.requests)
	for _, wanted := range t.requests {
		contending[wanted.block], highest = true, max(highest, wanted.price)
	}
	inside := map[region]bool{}
	if c.afford(len(c.blocks)) {
		for i := range int32(len(c.blocks)) {
			within := c.blocks[i].region
			if _, known := inside[within]; !known {
				inside[within] = c.sizes[within] <= c.sizes[t.region] && c.within(within, t.region)
			}
			if inside[within] && !contending[i] {
				// It never pays, so any price will do.
				requests = append(requests, request{i, within, 1024 * min(highest, 1<<30)})
			}
		}
	}
	crowded := false
	for r := range c.residuals {
		if c.residuals[r].scarce {
			least, full := c.fractionalKnapsack(requests, r, c.offered(t.region, supply{scope: ground.HostScope, byHost: c.residuals[r].left}))
			penalty, crowded = max(penalty, least), crowded || full > 0.3
		}
	}
	if crowded {
		if lp := c.configurations(requests, free); lp != nil {
			least, _ := c.least(lp, max(penalty, t.penalty))
			penalty = max(penalty, least)
		}
	}
	return penalty
}

// fractionalKnapsack is the least price of the items that must go for the rest to need no more than the
// supply. It gives also the share of the supply that all of them need.
func (c *Counter) fractionalKnapsack(requests []request, r int, supply int64) (price int64, full float64) {
	need := func(wanted request) int64 { return c.blocks[wanted.block].needs[r] }
	var volume int64
	for _, wanted := range requests {
		volume += need(wanted) * c.blocks[wanted.block].items
	}
	if full = float64(volume) / float64(max(1, supply)); volume <= supply {
		return 0, full
	}
	requests = slices.DeleteFunc(slices.Clone(requests), func(wanted request) bool { return need(wanted) == 0 })
	rate := func(wanted request) float64 { return float64(wanted.price) / float64(need(wanted)) }
	slices.SortStableFunc(requests, func(a, b request) int { return cmp.Compare(rate(a), rate(b)) })
	var sum float64
	for excess := volume - supply; excess > 0; requests = requests[1:] {
		gone := min(excess, need(requests[0])*c.blocks[requests[0].block].items)
		sum, excess = sum+float64(float64(gone)*rate(requests[0])), excess-gone
	}
	return int64(math.Ceil(min(sum*(1-1e-9), ground.Unlimited))), full
}
