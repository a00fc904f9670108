package bound

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// narrow confines a block to a region, and remembers the rules if that is news.
func (c *Counter) narrow(b *block, to region, rules ...int32) bool {
	narrowed := c.meet(b.region, to)
	if narrowed == b.region {
		return false
	}
	b.region, b.because = narrowed, append(b.because, rules...)
	return true
}

// wanted caches the region that each host rule asks for.
type wanted map[[2]int32]region

func (c *Counter) wantedBy(rule *ground.Rule, cache wanted) region {
	key := [2]int32{rule.Hosts, int32(rule.Kind)}
	r, known := cache[key]
	if !known {
		if r = c.intern(c.g.HostSets[rule.Hosts]); rule.Kind == model.OffHosts {
			r = c.outside(r)
		}
		cache[key] = r
	}
	return r
}

// obeyHostRules confines each block by cordons, fixed units and hard host rules.
func (c *Counter) obeyHostRules() *Refutation {
	open := c.openHosts()
	for i := range c.g.Groups {
		c.narrow(&c.blocks[c.blockOf[i]], open[i])
	}
	cache := wanted{}
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		if !rule.Hard() || rule.Kind != model.OnHosts && rule.Kind != model.OffHosts {
			continue
		}
		allowed := c.wantedBy(rule, cache)
		for _, group := range c.g.Sets[rule.A] {
			if c.g.Groups[group].Fixed != nil && !c.within(open[group], allowed) {
				barred := c.sets[c.meet(open[group], c.outside(allowed))]
				return c.conclude(Refutation{Argument: Stuck, Rule: rule, Groups: []int32{group}, Hosts: barred}, premises{})
			}
			c.narrow(&c.blocks[c.blockOf[group]], allowed, int32(i))
		}
	}
	return c.emptyDomain()
}

// openHosts gives the hosts that each group may use before any rule is read.
func (c *Counter) openHosts() []region {
	var ready []int32
	for h := range c.g.Hosts {
		if !c.g.Hosts[h].Cordoned {
			ready = append(ready, int32(h))
		}
	}
	anyReady := c.regionOf(ready)
	byPool := make([]region, len(c.g.Pools))
	for p, pool := range c.g.Pools {
		var kept []int32
		for _, home := range pool.Homes {
			if c.g.Hosts[home.Host].Cordoned {
				kept = append(kept, home.Host)
			}
		}
		if byPool[p] = anyReady; kept != nil {
			byPool[p] = c.join([]region{anyReady, c.regionOf(kept)})
		}
	}
	open := make([]region, len(c.g.Groups))
	for i := range c.g.Groups {
		switch group := &c.g.Groups[i]; {
		case group.Fixed != nil:
			open[i] = c.regionOf(group.Fixed)
		case group.Pool != ground.None:
			open[i] = byPool[group.Pool]
		case group.IsMachine():
			open[i] = everywhere
		default:
			open[i] = anyReady
		}
	}
	return open
}

func (c *Counter) emptyDomain() *Refutation {
	b := slices.IndexFunc(c.blocks, func(b block) bool { return c.sizes[b.region] == 0 })
	if b < 0 {
		return nil
	}
	return c.conclude(Refutation{Argument: NoHost}, premises{blocks: []int32{int32(b)}})
}

// followPartners confines blocks to the domains that their partners can reach.
// A few rounds catch short chains; the longer ones that `to` makes are tied.
func (c *Counter) followPartners() *Refutation {
	const rounds = 6
	for round, changed := 0, true; changed && round < rounds; round++ {
		changed = false
		reached := map[int32]region{}
		for i := range c.g.Rules {
			rule := &c.g.Rules[i]
			follows := rule.Kind == model.Beside || rule.Kind == model.Together && rule.Scope != ground.HostScope
			if !follows || !rule.Hard() || !c.afford(len(c.g.Sets[rule.A])) {
				continue
			}
			to := c.partnersRegion(rule, reached)
			for _, group := range c.g.Sets[rule.A] {
				changed = c.narrow(&c.blocks[c.blockOf[group]], to, int32(i)) || changed
			}
		}
		if refutation := c.emptyDomain(); refutation != nil {
			return refutation
		}
	}
	return nil
}

// partnersRegion is where a Beside or Together can hold. The cache is by set.
func (c *Counter) partnersRegion(rule *ground.Rule, reached map[int32]region) region {
	if rule.Kind == model.Together {
		common := everywhere
		for _, part := range c.sharesOf(rule.A) {
			common = c.meet(common, c.widen(c.blocks[part.block].region, rule.Scope))
		}
		return common
	}
	r, known := reached[rule.B]
	if !known {
		r = c.reach(c.sharesOf(rule.B))
		reached[rule.B] = r
	}
	return c.widen(r, rule.Scope)
}
