package bound

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A breach is the violations of one rule that no plan avoids, and why.
type breach struct {
	violations int64
	figures    Refutation
	grounds    grounds
}

func (c *Counter) refuteRules() *Refutation {
	reached := map[int32]region{}
	for i := range c.g.Rules {
		if rule := &c.g.Rules[i]; rule.Hard() {
			if b := c.breachOf(rule, reached); b != nil {
				b.figures.Rule = rule
				return c.conclude(b.figures, b.grounds)
			}
		}
	}
	return nil
}

// breachOf gives nil where it can prove no violation, and for host rules.
func (c *Counter) breachOf(rule *ground.Rule, reached map[int32]region) *breach {
	if rule.Kind == model.OnHosts || rule.Kind == model.OffHosts || !c.afford(len(c.g.Sets[rule.A])) {
		return nil
	}
	switch rule.Kind {
	case model.Apart:
		return worse(c.tiedBreach(rule), c.crowdBreach(rule))
	case model.Beside:
		return c.partnerBreach(rule, reached)
	case model.Together:
		return c.scatterBreach(rule)
	case model.Spread:
		return c.skewBreach(rule)
	}
	return c.tiedBreach(rule)
}

func worse(a, b *breach) *breach {
	if a == nil || b != nil && b.violations > a.violations {
		return b
	}
	return a
}

// tiedBreach counts what single pieces break by themselves. More units in
// their domain cannot mend an Apart, AwayFrom or Isolate.
func (c *Counter) tiedBreach(rule *ground.Rule) *breach {
	var found *breach
	for _, part := range c.sharesOf(rule.A) {
		if b := &c.blocks[part.block]; b.pieces > 1 || len(b.groups) == 1 && part.units == 1 {
			continue
		}
		tally := ground.Tally{A: int32(part.units)}
		if rule.Kind != model.Apart {
			tally.B, tally.Both = int32(c.unitsIn(rule.B, part.block)), int32(c.unitsIn(rule.Both, part.block))
		}
		if broken := rule.Broken(tally); broken > 0 {
			if found == nil {
				found = &breach{figures: Refutation{Argument: Tied}, grounds: grounds{blocks: []int32{part.block}}}
			}
			found.violations += int64(broken)
		}
	}
	return found
}

// crowdBreach is the pigeonhole principle, over every subset of the units.
func (c *Counter) crowdBreach(rule *ground.Rule) *breach {
	shares := c.sharesOf(rule.A)
	demands := make([]demand, len(shares))
	for i, part := range shares {
		demands[i] = demand{c.blocks[part.block].region, part.units}
	}
	short := c.shortage(demands, supply{scope: rule.Scope, each: int64(rule.Limit)})
	if short == nil {
		return nil
	}
	found := &breach{violations: short.missing, figures: Refutation{Argument: Crowd, Hosts: c.sets[short.hosts],
		Demand: short.demand, Supply: short.supply, Size: c.view(short.hosts, rule.Scope).count}}
	for _, group := range c.g.Sets[rule.A] {
		if b := c.blockOf[group]; short.regions[c.blocks[b].region] {
			found.figures.Groups = append(found.figures.Groups, group)
			found.grounds.aside = append(found.grounds.aside, b)
		}
	}
	return found
}

// partnerBreach counts the units that cannot reach a partner, or that the few
// domains with a partner cannot hold.
func (c *Counter) partnerBreach(rule *ground.Rule, reached map[int32]region) *breach {
	if !c.afford(len(c.g.Sets[rule.B])) {
		return nil
	}
	partners := c.sharesOf(rule.B)
	var pieces int64
	for _, part := range partners {
		pieces += c.blocks[part.block].pieces
	}
	near, alone := c.partnersRegion(rule, reached), c.g.Size(rule.B) == 1
	found := &breach{figures: Refutation{Argument: Partners, Size: pieces}, grounds: grounds{limited: true}}
	for _, part := range c.sharesOf(rule.A) {
		b := &c.blocks[part.block]
		served := min(c.roomIn(b, c.meet(b.region, near)), pieces*b.perDomain(rule.Scope)) * (part.units / b.pieces)
		if alone {
			served = min(served, part.units-c.unitsIn(rule.Both, part.block))
		}
		if served < part.units {
			found.violations += part.units - served
			found.figures.Demand += part.units
			found.figures.Supply += served
			found.grounds.blocks = append(found.grounds.blocks, part.block)
		}
	}
	if found.violations == 0 {
		return nil
	}
	found.grounds.aside = blocksIn(partners)
	return found
}

// scatterBreach counts the domains that a Together cannot do without.
func (c *Counter) scatterBreach(rule *ground.Rule) *breach {
	shares := c.sharesOf(rule.A)
	if len(shares) == 1 && c.blocks[shares[0].block].pieces == 1 {
		return nil
	}
	domains := c.footprint(shares, rule.Scope).amount
	if domains == 1 && c.partnersRegion(rule, nil) == nowhere {
		domains = 2
	}
	if domains == 1 {
		return nil
	}
	return &breach{domains - 1, Refutation{Argument: Scattered, Demand: domains}, grounds{blocks: blocksIn(shares), limited: true}}
}

// footprint gives a number of domains, at least one, that the shares occupy within some region.
func (c *Counter) footprint(shares []share, scope int32) demand {
	var best demand
	for _, part := range shares {
		b := &c.blocks[part.block]
		if count := b.width(scope); count > best.amount ||
			count == best.amount && c.sizes[b.region] < c.sizes[best.region] {
			best = demand{b.region, count}
		}
	}
	if scope == ground.HostScope && (len(shares) > 1 || c.blocks[shares[0].block].pieces > 1) {
		reach := c.reach(shares)
		for r := range c.stock {
			if count := c.hostsToCover(reach, r, c.volume(shares, r)); count > best.amount {
				best = demand{reach, count}
			}
		}
	}
	return best
}
