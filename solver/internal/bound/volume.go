package bound

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A part is items of a block that lie in one region.
type part struct {
	block  int32
	region region
	items  int64
	rule   int32 // that sends them there, or None
}

// refuteVolume looks for hosts that have less of a resource than the units confined to them need.
func (c *Counter) refuteVolume() *Refutation {
	whole := make([]part, len(c.blocks))
	for i := range c.blocks {
		whole[i] = part{int32(i), c.blocks[i].region, c.blocks[i].items, ground.None}
	}
	if refutation := c.overload(whole); refutation != nil {
		return refutation
	}
	if divided := c.divideParts(whole); len(divided) > len(whole) {
		return c.overload(divided)
	}
	return nil
}

func (c *Counter) overload(parts []part) *Refutation {
	demands := make([]demand, 0, len(parts))
	for r := range c.residuals {
		demands = demands[:0]
		for _, l := range parts {
			if amount := l.items * c.blocks[l.block].needs[r]; amount > 0 && c.residuals[r].scarce {
				demands = append(demands, demand{l.region, amount})
			}
		}
		short := c.shortage(demands, supply{scope: ground.HostScope, byHost: c.residuals[r].left})
		if short == nil {
			continue
		}
		on := premises{extra: []int32{c.g.Resources[r].Constraint}}
		figures := Refutation{Argument: Volume, Resource: r, Hosts: c.sets[short.hosts], Demand: short.demand, Supply: short.supply}
		for _, l := range parts {
			if b := &c.blocks[l.block]; !short.regions[l.region] || l.items*b.needs[r] == 0 {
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

// divideParts sends to each zone the items that a hard Spread or Apart forces into it.
func (c *Counter) divideParts(parts []part) []part {
	const fewDomains = 16
	domainRegions := map[[2]int32]region{}
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		if !rule.Hard() || len(c.g.Scopes[rule.Scope].Domains) > fewDomains {
			continue
		}
		b := c.blockOf[c.g.Sets[rule.A][0]]
		each := c.quota(rule, &c.blocks[b])
		if each <= 0 || parts[b].items < c.blocks[b].items {
			continue
		}
		for domain := range c.view(parts[b].region, rule.Scope).domains.All() {
			key := [2]int32{rule.Scope, domain}
			if domainRegions[key] == nowhere {
				domainRegions[key] = c.regionOf(c.byDomain(everywhere, rule.Scope)[domain])
			}
			items := min(each, parts[b].items)
			parts[b].items -= items
			parts = append(parts, part{b, c.meet(parts[b].region, domainRegions[key]), items, int32(i)})
		}
	}
	return parts
}

// quota is how many items of the block the rule puts in every domain of its region.
func (c *Counter) quota(rule *ground.Rule, b *block) int64 {
	switch {
	case rule.Kind == model.Spread:
		even, _ := c.evenShare(rule)
		return even.least
	case rule.Kind == model.Apart && b.items > 1:
		return b.items - (c.view(b.region, rule.Scope).count-1)*int64(rule.Limit)
	}
	return 0
}

// volume is how much of a resource the blocks of the shares need.
func (c *Counter) volume(shares []share, r int) (sum int64) {
	for _, part := range shares {
		sum += c.blocks[part.block].items * c.blocks[part.block].needs[r]
	}
	return sum
}

// hostsToCover counts the region's largest hosts until they hold the volume or run out.
func (c *Counter) hostsToCover(within region, r int, volume int64) (count int64) {
	for _, host := range c.residuals[r].largest {
		if volume <= 0 || !c.afford(1) {
			break
		}
		if c.sets[within].Has(host) {
			volume -= c.residuals[r].left[host]
			count++
		}
	}
	return count
}
