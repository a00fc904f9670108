package bound

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// forcedMoves is the moves that no plan avoids, and why.
type forcedMoves struct {
	moves    int64
	premises premises
	// kept has, by pool, the stays that no plan with only these moves gives up.
	kept [][]stay
}

// KeptHomes gives the moves that no plan avoids and, by pool, the units that every plan with no more leaves at home.
func (c *Counter) KeptHomes() (moves int64, kept [][]ground.Home) {
	if kept = make([][]ground.Home, len(c.g.Pools)); c.refuted != nil {
		return 0, kept
	}
	c.resetBudget()
	forced := c.countForcedMoves()
	for p, stays := range forced.kept {
		for _, s := range stays {
			kept[p] = append(kept[p], ground.Home{Host: s.host, Count: int32(s.units)})
		}
	}
	return forced.moves, kept
}

// A stay is how many units of a pool could remain on a host.
type stay struct {
	pool, host int32
	units      int64
}

func (c *Counter) refuteMoves() *Refutation {
	if c.g.MaxMovesBy == ground.None {
		return nil
	}
	forced := c.countForcedMoves()
	if forced.moves <= c.g.MaxMoves {
		return nil
	}
	forced.premises.extra = append(forced.premises.extra, c.g.MaxMovesBy)
	return c.conclude(Refutation{Argument: Moves, Demand: forced.moves, Supply: c.g.MaxMoves}, forced.premises)
}

// countForcedMoves first counts each pool by itself. Pools for which every further
// unit that leaves is one more move are then counted together, host by host.
func (c *Counter) countForcedMoves() forcedMoves {
	if len(c.g.Pools) == 0 {
		return forcedMoves{}
	}
	forced := forcedMoves{premises: premises{limited: true}}
	spreads := c.hardSpreads()
	staysOf := make([][]stay, len(c.g.Pools))
	for p := range c.g.Pools {
		pool := &c.g.Pools[p]
		stays := c.staysOf(int32(p))
		var apiece, housed int64
		for i, s := range stays {
			apiece, housed = apiece+s.units, housed+int64(pool.Homes[i].Count)
		}
		staying := apiece
		if len(pool.Groups) == 1 {
			staying = c.staysWithin(stays, pool.Groups[0], spreads[pool.Groups[0]], &forced.premises)
		}
		forced.moves += max(0, int64(pool.Remain)-staying)
		if staying < housed {
			forced.premises.blocks = append(forced.premises.blocks, blocksIn(c.divide(pool.Groups))...)
		}
		if staying == apiece && apiece <= int64(pool.Remain) {
			staysOf[p] = stays
		}
	}
	evicted := make([]int64, len(c.g.Hosts))
	c.evictByCapacity(staysOf, evicted, &forced.premises)
	c.evictByRules(staysOf, evicted, &forced.premises)
	for _, units := range evicted {
		forced.moves += units
	}
	for _, stays := range staysOf {
		forced.kept = append(forced.kept, slices.DeleteFunc(stays, func(s stay) bool { return evicted[s.host] > 0 }))
	}
	return forced
}

// stayViolation counts the units under a Stay that their homes cannot keep.
func (c *Counter) stayViolation(rule *ground.Rule) *violation {
	found := &violation{figures: Refutation{Argument: Moves}, premises: premises{limited: true}}
	for _, p := range rule.Pools {
		leaving := int64(c.g.Pools[p].MustStay())
		for _, s := range c.staysOf(p) {
			leaving -= s.units
		}
		if leaving > 0 {
			found.violations, found.figures.Demand = found.violations+leaving, found.violations+leaving
			found.premises.blocks = append(found.premises.blocks, blocksIn(c.divide(c.g.Pools[p].Groups))...)
		}
	}
	if found.violations == 0 {
		return nil
	}
	return found
}

// staysOf gives one stay for each home of the pool.
func (c *Counter) staysOf(p int32) []stay {
	pool := &c.g.Pools[p]
	stays := make([]stay, len(pool.Homes))
	exact := c.afford(len(pool.Homes) * len(pool.Groups))
	for i, home := range pool.Homes {
		room := int64(home.Count)
		if exact {
			room = 0
			for _, group := range pool.Groups {
				if b := &c.blocks[c.blockOf[group]]; c.sets[b.region].Has(home.Host) {
					room += c.roomOn(b, home.Host) * (int64(c.g.Groups[group].Count) / b.items)
				}
			}
		}
		stays[i] = stay{p, home.Host, min(room, int64(home.Count))}
	}
	return stays
}

// hardSpreads lists the hard Spread rules by the first group that each is about.
func (c *Counter) hardSpreads() map[int32][]int32 {
	spreads := map[int32][]int32{}
	for i := range c.g.Rules {
		if rule := &c.g.Rules[i]; rule.Kind == model.Spread && rule.Hard() {
			group := c.g.Sets[rule.A][0]
			spreads[group] = append(spreads[group], int32(i))
		}
	}
	return spreads
}

// staysWithin is how many units of a group can stay under its limits per domain.
func (c *Counter) staysWithin(stays []stay, group int32, spreads []int32, on *premises) int64 {
	b := &c.blocks[c.blockOf[group]]
	var sum, most int64
	for _, s := range stays {
		sum, most = sum+s.units, max(most, s.units)
	}
	if b.items == 1 {
		return most
	}
	staying := sum
	for _, limit := range b.limits {
		if limit.scope != ground.HostScope {
			staying = min(staying, c.staysUnder(stays, limit.scope, limit.items))
		}
	}
	for _, i := range spreads {
		rule := &c.g.Rules[i]
		if even, ok := c.evenShare(rule); ok {
			// Units must also come from somewhere to fill the domains that are short.
			incoming := even.least*int64(len(rule.Domains)) - c.staysUnder(stays, rule.Scope, even.least)
			if left := min(c.staysUnder(stays, rule.Scope, even.most), b.items-incoming); left < staying {
				staying, on.rules = left, append(on.rules, i)
			}
		}
	}
	return staying
}

func (c *Counter) staysUnder(stays []stay, scope int32, most int64) (staying int64) {
	inDomain := map[int32]int64{}
	for _, s := range stays {
		domain := c.g.Scopes[scope].DomainOf[s.host]
		more := min(s.units, most-inDomain[domain])
		inDomain[domain] += more
		staying += more
	}
	return staying
}

// evictByCapacity finds how few units can leave each overfull host: the largest go first.
func (c *Counter) evictByCapacity(staysOf [][]stay, evicted []int64, on *premises) {
	for r := range c.residuals {
		over, residents := make([]int64, len(evicted)), map[int32][]bucket{}
		needs := c.leastNeeds(r)
		for p, stays := range staysOf {
			for _, s := range stays {
				over[s.host] += s.units * needs[p]
			}
		}
		for p, stays := range staysOf {
			for _, s := range stays {
				if over[s.host] > c.residuals[r].left[s.host] && needs[p] > 0 {
					residents[s.host] = append(residents[s.host], bucket{needs[p], s.units})
				}
			}
		}
		for host, buckets := range residents {
			slices.SortFunc(buckets, func(a, b bucket) int { return cmp.Compare(b.size, a.size) })
			excess, units := over[host]-c.residuals[r].left[host], int64(0)
			for _, h := range buckets {
				leaving := min(h.count, divideUp(max(0, excess), h.size))
				excess, units = excess-leaving*h.size, units+leaving
			}
			evicted[host] = max(evicted[host], units)
		}
		if len(residents) > 0 {
			on.extra = append(on.extra, c.g.Resources[r].Constraint)
		}
	}
}

// leastNeeds is, by pool, the least that one of its units takes from a host's residual capacity.
func (c *Counter) leastNeeds(r int) []int64 {
	needs := slices.Repeat([]int64{ground.Unlimited}, len(c.g.Pools))
	for i := range c.g.Groups {
		if group := &c.g.Groups[i]; group.Pool != ground.None {
			if needs[group.Pool] = min(needs[group.Pool], group.Needs[r]); group.Fixed != nil {
				needs[group.Pool] = 0
			}
		}
	}
	return needs
}

// evictByRules finds how few units can leave each host where those at home break a hard rule.
func (c *Counter) evictByRules(staysOf [][]stay, evicted []int64, on *premises) {
	mine, theirs := make([]int64, len(evicted)), make([]int64, len(evicted))
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		away := rule.Kind == model.AwayFrom && len(c.g.Sets[rule.Both]) == 0
		if !rule.Hard() || !away && (rule.Kind != model.Apart || len(c.g.Sets[rule.A]) == 1) {
			continue
		}
		hosts := c.tallyStays(rule.A, staysOf, mine)
		if away {
			hosts = append(hosts, c.tallyStays(rule.B, staysOf, theirs)...)
		}
		for _, host := range hosts {
			leaving := mine[host] - int64(rule.Limit)
			if away {
				leaving = min(mine[host], theirs[host]-int64(rule.Limit))
			}
			if leaving > evicted[host] {
				evicted[host], on.rules = leaving, append(on.rules, int32(i))
			}
			mine[host], theirs[host] = 0, 0
		}
	}
}

// tallyStays adds up by host the stays of pools that lie whole in a set, and gives those hosts.
func (c *Counter) tallyStays(set int32, staysOf [][]stay, tally []int64) (hosts []int32) {
	groups := c.g.Sets[set]
	if !c.afford(len(groups)) {
		return nil
	}
	missing := func(group int32) bool {
		_, found := slices.BinarySearch(groups, group)
		return !found
	}
	for _, group := range groups {
		p := c.g.Groups[group].Pool
		if p == ground.None || c.g.Pools[p].Groups[0] != group || slices.ContainsFunc(c.g.Pools[p].Groups, missing) || !c.afford(len(staysOf[p])) {
			continue
		}
		for _, s := range staysOf[p] {
			tally[s.host] += s.units
			hosts = append(hosts, s.host)
		}
	}
	return hosts
}
