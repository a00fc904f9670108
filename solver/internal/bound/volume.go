package bound

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A lot is pieces of a block that lie in one region.
type lot struct {
	block  int32
	region region
	pieces int64
	rule   int32 // that sends them there, or None
}

// refuteVolume looks for hosts that have less of a resource than the units confined to them need.
func (c *Counter) refuteVolume() *Refutation {
	whole := make([]lot, len(c.blocks))
	for i := range c.blocks {
		whole[i] = lot{int32(i), c.blocks[i].region, c.blocks[i].pieces, ground.None}
	}
	if refutation := c.overload(whole); refutation != nil {
		return refutation
	}
	if divided := c.divideLots(whole); len(divided) > len(whole) {
		return c.overload(divided)
	}
	return nil
}

func (c *Counter) overload(lots []lot) *Refutation {
	demands := make([]demand, 0, len(lots))
	for r := range c.stock {
		demands = demands[:0]
		for _, l := range lots {
			if amount := l.pieces * c.blocks[l.block].needs[r]; amount > 0 && c.stock[r].scarce {
				demands = append(demands, demand{l.region, amount})
			}
		}
		short := c.shortage(demands, supply{scope: ground.HostScope, byHost: c.stock[r].left})
		if short == nil {
			continue
		}
		on := grounds{extra: []int32{c.g.Resources[r].Constraint}}
		figures := Refutation{Argument: Volume, Resource: r, Hosts: c.sets[short.hosts], Demand: short.demand, Supply: short.supply}
		for _, l := range lots {
			if b := &c.blocks[l.block]; !short.regions[l.region] || l.pieces*b.needs[r] == 0 {
				continue
			} else if short.hosts == everywhere {
				// No rule is needed to keep units on all hosts.
				figures.Groups = append(figures.Groups, b.groups...)
				continue
			}
			if on.blocks = append(on.blocks, l.block); l.rule != ground.None {
				on.rules = append(on.rules, l.rule)
			}
		}
		return c.conclude(figures, on)
	}
	return nil
}

// divideLots sends to each zone the pieces that a hard Spread or Apart forces into it.
func (c *Counter) divideLots(lots []lot) []lot {
	const fewDomains = 16
	domainRegions := map[[2]int32]region{}
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		if !rule.Hard() || len(c.g.Scopes[rule.Scope].Domains) > fewDomains {
			continue
		}
		b := c.blockOf[c.g.Sets[rule.A][0]]
		each := c.quota(rule, &c.blocks[b])
		if each <= 0 || lots[b].pieces < c.blocks[b].pieces {
			continue
		}
		for domain := range c.view(lots[b].region, rule.Scope).domains.All() {
			key := [2]int32{rule.Scope, domain}
			if domainRegions[key] == nowhere {
				domainRegions[key] = c.regionOf(c.byDomain(everywhere, rule.Scope)[domain])
			}
			pieces := min(each, lots[b].pieces)
			lots[b].pieces -= pieces
			lots = append(lots, lot{b, c.meet(lots[b].region, domainRegions[key]), pieces, int32(i)})
		}
	}
	return lots
}

// quota is how many pieces of the block the rule puts in every domain of its region.
func (c *Counter) quota(rule *ground.Rule, b *block) int64 {
	switch {
	case rule.Kind == model.Spread:
		even, _ := c.evenShare(rule)
		return even.least
	case rule.Kind == model.Apart && b.pieces > 1:
		return b.pieces - (c.view(b.region, rule.Scope).count-1)*int64(rule.Limit)
	}
	return 0
}

// volume is how much of a resource the blocks of the shares need.
func (c *Counter) volume(shares []share, r int) (sum int64) {
	for _, part := range shares {
		sum += c.blocks[part.block].pieces * c.blocks[part.block].needs[r]
	}
	return sum
}

// hostsToCover counts the region's largest hosts until they hold the volume or run out.
func (c *Counter) hostsToCover(within region, r int, volume int64) (count int64) {
	for _, host := range c.stock[r].largest {
		if volume <= 0 || !c.afford(1) {
			break
		}
		if c.sets[within].Has(host) {
			volume -= c.stock[r].left[host]
			count++
		}
	}
	return count
}
