package bound

import (
	"slices"
	"sort"

	"github.com/berth-planner/berth/internal/ground"
)

// span is the fewest and the most units of a Spread that one domain can get.
type span struct{ least, most int64 }

// skewViolation sets how full the fullest domain must be against how full the emptiest can be.
func (c *Counter) skewViolation(rule *ground.Rule) *violation {
	shares, units := c.sharesOf(rule.A), int64(c.g.Size(rule.A))
	if len(rule.Domains) < 2 || units <= int64(rule.Limit) || !c.afford(len(shares)*len(rule.Domains)) {
		return nil
	}
	spans := make([]span, len(rule.Domains))
	var counted, fullest int64
	for _, part := range shares {
		if c.addToSpans(spans, part, rule) {
			counted += part.units
			fullest = max(fullest, part.units/c.blocks[part.block].items)
		}
	}
	tightest := 0
	for i, s := range spans {
		if fullest = max(fullest, s.least); s.most < spans[tightest].most {
			tightest = i
		}
	}
	filled := func(level int, fill func(span, int64) int64) (sum int64) {
		for _, s := range spans {
			sum += fill(s, int64(level))
		}
		return sum
	}
	holdsAll := func(level int) bool {
		return filled(level, func(s span, level int64) int64 { return min(s.most, level) }) >= counted
	}
	// With too little room at any level, every figure is a bound, but only the mean makes sense to a reader.
	if fullest = max(fullest, divideUp(counted, int64(len(spans)))); holdsAll(int(counted)) {
		fullest = max(fullest, int64(sort.Search(int(counted), holdsAll)))
	}
	emptiest := int64(sort.Search(int(spans[tightest].most), func(level int) bool {
		return filled(level+1, func(s span, level int64) int64 { return max(s.least, level) }) > units
	}))
	excess := fullest - emptiest - int64(rule.Limit)
	if excess <= 0 {
		return nil
	}
	figures := Refutation{Argument: Skew, Demand: fullest, Supply: emptiest, Domain: ground.None}
	if emptiest == spans[tightest].most {
		figures.Domain = rule.Domains[tightest]
	}
	return &violation{excess, figures, premises{blocks: blocksIn(shares), limited: true}}
}

// addToSpans reports whether the share is sure to lie in the domains compared.
func (c *Counter) addToSpans(spans []span, part share, rule *ground.Rule) bool {
	b := &c.blocks[part.block]
	seen := c.view(b.region, rule.Scope)
	var compared int64
	for i, domain := range rule.Domains {
		if !seen.domains.Has(domain) {
			continue
		}
		compared++
		hosts := []int32{domain}
		if rule.Scope != ground.HostScope {
			hosts = c.byDomain(b.region, rule.Scope)[domain]
		}
		spans[i].most += c.roomAmong(b, hosts, rule.Scope) * (part.units / b.items)
		if seen.count == 1 {
			spans[i].least += part.units
		}
	}
	return compared == seen.count
}

// evenShare gives the fewest and most units that a hard Spread leaves each of
// its domains, if it is about a single block that cannot go elsewhere.
func (c *Counter) evenShare(rule *ground.Rule) (even span, ok bool) {
	groups := c.g.Sets[rule.A]
	b := &c.blocks[c.blockOf[groups[0]]]
	if len(groups) > 1 || b.items == 1 || !c.afford(len(rule.Domains)) {
		return span{}, false
	}
	seen, domains := c.view(b.region, rule.Scope), int64(len(rule.Domains))
	if seen.count != domains || slices.ContainsFunc(rule.Domains, func(d int32) bool { return !seen.domains.Has(d) }) {
		return span{}, false
	}
	play := (domains - 1) * int64(rule.Limit)
	return span{divideUp(max(0, b.items-play), domains), (b.items + play) / domains}, true
}
