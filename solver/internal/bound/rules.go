package bound

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A violation is the violations of one rule that no plan avoids, and why.
type violation struct {
	violations int64
	figures    Refutation
	premises   premises
}

func (c *Counter) refuteRules() *Refutation {
	reached := map[int32]region{}
	for i := range c.g.Rules {
		if rule := &c.g.Rules[i]; rule.Hard() {
			if b := c.violationOf(rule, reached); b != nil {
				b.figures.Rule = rule
				return c.conclude(b.figures, b.premises)
			}
		}
	}
	return nil
}

// violationOf gives nil where it can prove no violation, and for host rules.
func (c *Counter) violationOf(rule *ground.Rule, reached map[int32]region) *violation {
	if !c.afford(len(c.g.Sets[rule.A])) {
		return nil
	}
	switch rule.Kind {
	case model.OnHosts, model.OffHosts:
	case model.AwayFrom, model.Isolate:
		return c.tiedViolation(rule)
	case model.Stay:
		return c.stayViolation(rule)
	case model.Apart:
		return worse(c.tiedViolation(rule), c.pigeonhole(rule))
	case model.Beside:
		return c.partnerViolation(rule, reached)
	case model.Together:
		return c.togetherViolation(rule)
	case model.Spread:
		return c.skewViolation(rule)
	}
	return nil
}

func worse(a, b *violation) *violation {
	if a == nil || b != nil && b.violations > a.violations {
		return b
	}
	return a
}

// tiedViolation counts what single items break by themselves. More units in
// their domain cannot mend an Apart, AwayFrom or Isolate.
func (c *Counter) tiedViolation(rule *ground.Rule) *violation {
	var found *violation
	for _, part := range c.sharesOf(rule.A) {
		if b := &c.blocks[part.block]; b.items > 1 || len(b.groups) == 1 && part.units == 1 {
			continue
		}
		tally := ground.Tally{A: int32(part.units)}
		if rule.Kind != model.Apart {
			tally.B, tally.Both = int32(c.unitsIn(rule.B, part.block)), int32(c.unitsIn(rule.Both, part.block))
		}
		if broken := rule.Broken(tally); broken > 0 {
			if found == nil {
				found = &violation{figures: Refutation{Argument: Tied}, premises: premises{blocks: []int32{part.block}}}
			}
			found.violations += int64(broken)
		}
	}
	return found
}

// pigeonhole is the pigeonhole principle, over every subset of the units.
func (c *Counter) pigeonhole(rule *ground.Rule) *violation {
	shares := c.sharesOf(rule.A)
	demands := make([]demand, len(shares))
	for i, part := range shares {
		demands[i] = demand{c.blocks[part.block].region, part.units}
	}
	short := c.shortage(demands, supply{scope: rule.Scope, each: int64(rule.Limit)})
	if short == nil {
		return nil
	}
	found := &violation{violations: short.missing, figures: Refutation{Argument: Pigeonhole, Hosts: c.sets[short.hosts],
		Demand: short.demand, Supply: short.supply, Size: c.view(short.hosts, rule.Scope).count}}
	for _, group := range c.g.Sets[rule.A] {
		if b := c.blockOf[group]; short.regions[c.blocks[b].region] {
			found.figures.Groups = append(found.figures.Groups, group)
			found.premises.aside = append(found.premises.aside, b)
		}
	}
	return found
}

// partnerViolation counts the units that cannot reach a partner, or that the few
// domains with a partner cannot hold.
func (c *Counter) partnerViolation(rule *ground.Rule, reached map[int32]region) *violation {
	if !c.afford(len(c.g.Sets[rule.B])) {
		return nil
	}
	partners := c.sharesOf(rule.B)
	var items int64
	for _, part := range partners {
		items += c.blocks[part.block].items
	}
	near, alone := c.partnersRegion(rule, reached), c.g.Size(rule.B) == 1
	found := &violation{figures: Refutation{Argument: Partners, Size: items}, premises: premises{limited: true}}
	for _, part := range c.sharesOf(rule.A) {
		b := &c.blocks[part.block]
		served := min(c.roomIn(b, c.meet(b.region, near)), items*b.perDomain(rule.Scope)) * (part.units / b.items)
		if alone {
			served = min(served, part.units-c.unitsIn(rule.Both, part.block))
		}
		if served < part.units {
			found.violations += part.units - served
			found.figures.Demand += part.units
			found.figures.Supply += served
			found.premises.blocks = append(found.premises.blocks, part.block)
		}
	}
	if found.violations == 0 {
		return nil
	}
	found.premises.aside = blocksIn(partners)
	return found
}

// togetherViolation counts the domains that a Together cannot do without.
func (c *Counter) togetherViolation(rule *ground.Rule) *violation {
	shares := c.sharesOf(rule.A)
	if len(shares) == 1 && c.blocks[shares[0].block].items == 1 {
		return nil
	}
	domains := c.footprint(shares, rule.Scope).amount
	if domains == 1 && c.partnersRegion(rule, nil) == nowhere {
		domains = 2
	}
	if domains == 1 {
		return nil
	}
	return &violation{domains - 1, Refutation{Argument: Scattered, Demand: domains}, premises{blocks: blocksIn(shares), limited: true}}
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
	if scope == ground.HostScope && (len(shares) > 1 || c.blocks[shares[0].block].items > 1) {
		reach := c.reach(shares)
		for r := range c.residuals {
			if count := c.hostsToCover(reach, r, c.volume(shares, r)); count > best.amount {
				best = demand{reach, count}
			}
		}
	}
	return best
}
