package bound

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// hostsCurve bounds how many hosts are used, and prices the cheapest hosts that
// are so many, hold every resource, and keep enough units at home.
func (c *Counter) hostsCurve() curve {
	var paid []share
	for i := range c.blocks {
		if c.blocks[i].paid {
			paid = append(paid, share{block: int32(i)})
		}
	}
	if paid == nil {
		return func(int64) int64 { return 0 }
	}
	reach := c.reach(paid)
	count := max(c.footprint(paid, ground.HostScope).amount, c.hostsBySize(blocksIn(paid), reach))
	c.resetBudget()
	count = max(count, c.hostsByRules(), c.hostsByIsolation())
	count = c.hostsByCliques(count)

	taken := c.takenHosts()
	demands := []covering{{count, slices.Repeat([]int64{1}, len(c.g.Hosts))}}
	for r := range c.residuals {
		if volume := c.volume(paid, r); c.residuals[r].scarce && volume > 0 {
			demands = append(demands, covering{volume, c.residuals[r].left})
		}
	}
	candidates := c.join([]region{reach, taken})
	c.resetBudget()
	least := c.hostsByConfigurations(c.cheapestCover(demands, candidates, taken), taken)
	homeUnits, staying := c.homeUnits()
	return func(moves int64) int64 {
		if moves >= staying {
			return least
		}
		return max(least, c.cheapestCover(append(slices.Clip(demands), covering{staying - moves, homeUnits}), candidates, taken))
	}
}

// A covering is a demand that the hosts in use must meet together.
type covering struct {
	demand int64
	byHost []int64
}

func (c *Counter) cheapestCover(demands []covering, candidates, taken region) int64 {
	var relaxation lagrangian
	for _, d := range demands {
		relaxation.demands = append(relaxation.demands, float64(d.demand))
	}
	var sunk int64
	for host := range c.sets[candidates].All() {
		cost, covers := c.g.Hosts[host].Cost, make([]float64, len(demands))
		if c.sets[taken].Has(host) {
			sunk, cost = sunk+cost, 0
		}
		for i, d := range demands {
			covers[i] = float64(d.byHost[host])
		}
		relaxation.add(cost, covers)
	}
	return sunk + relaxation.leastCost()
}

// takenHosts are those that every plan pays for.
func (c *Counter) takenHosts() region {
	var hosts []int32
	for i := range c.g.Groups {
		if group := &c.g.Groups[i]; !group.Free {
			hosts = append(hosts, group.Fixed...)
		}
	}
	for i := range c.blocks {
		if b := &c.blocks[i]; b.paid && c.sizes[b.region] <= b.width(ground.HostScope) {
			hosts = slices.AppendSeq(hosts, c.sets[b.region].All())
		}
	}
	return c.regionOf(hosts)
}

func (c *Counter) hostsBySize(blocks []int32, reach region) (count int64) {
	largest := slices.Repeat([]int64{ground.Unlimited}, len(c.residuals))
	for r := range c.residuals {
		if c.residuals[r].scarce {
			largest[r] = c.largestIn(reach, r)
			count = max(count, fewestBins(c.needHistogram(blocks, r), largest[r]))
		}
	}
	return max(count, c.largeItems(blocks, largest))
}

func (c *Counter) paidShares(shares []share) []share {
	return slices.DeleteFunc(slices.Clone(shares), func(s share) bool { return !c.blocks[s.block].paid })
}

// hostsByRules is the most domains that one hard Apart or Spread fills.
func (c *Counter) hostsByRules() (count int64) {
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		if !rule.Hard() || rule.Kind != model.Apart && rule.Kind != model.Spread || !c.afford(len(c.g.Sets[rule.A])) {
			continue
		}
		var units int64
		for _, part := range c.paidShares(c.sharesOf(rule.A)) {
			units += part.units
		}
		if rule.Kind == model.Apart {
			count = max(count, divideUp(units, max(1, int64(rule.Limit))))
		} else if _, confined := c.evenShare(rule); confined {
			// Either every domain is used, or none holds more than the skew.
			count = max(count, min(int64(len(rule.Domains)), divideUp(units, max(1, int64(rule.Limit)))))
		}
	}
	return count
}

func (c *Counter) hostsByIsolation() (count int64) {
	for _, s := range c.isolations() {
		var sum int64
		for _, p := range s.tenants {
			if paid := c.paidShares(p.shares); len(paid) > 0 {
				sum += c.footprint(paid, ground.HostScope).amount
			}
		}
		count = max(count, sum)
	}
	return count
}

// hostsByCliques raises a count of hosts where blocks that exclude each other need more.
func (c *Counter) hostsByCliques(count int64) int64 {
	for clique := range c.cliques(c.conflictEdges(ground.HostScope, false), c.widths(ground.HostScope), func(*block) int64 { return count }) {
		var sum int64
		for _, b := range clique {
			if c.blocks[b].paid {
				sum += c.blocks[b].width(ground.HostScope)
			}
		}
		count = max(count, sum)
	}
	return count
}
