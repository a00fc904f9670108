// Package baseline places units as cluster schedulers do: one at a time, on the
// best-scoring of the hosts that pass every filter, and never moving one again.
package baseline

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// candidates is how many hosts that pass the filters are scored for a unit.
const candidates = 100

// Place gives each unit's host, or [ground.None] for a unit left pending. Units
// that wait for others are tried again for as long as any finds a host.
func Place(ctx context.Context, p *ground.Problem, objective model.Objective) ground.Assignment {
	c := newCluster(p)
	plan := slices.Repeat(ground.Assignment{ground.None}, int(p.Units))
	for g := range p.Groups {
		for i, host := range p.Groups[g].Fixed {
			plan.Hosts(&p.Groups[g])[i] = host
			c.add(int32(g), host)
		}
	}
	// What runs is left where it is.
	for _, pool := range p.Pools {
		group := pool.Groups[0]
		free := plan.Hosts(&p.Groups[group])
		for _, home := range pool.Homes {
			for ; home.Count > 0 && len(free) > 0 && free[0] == ground.None; home.Count-- {
				free[0], free = home.Host, free[1:]
				c.add(group, home.Host)
			}
		}
	}
	for round, progress := 0, true; progress; round++ {
		progress = false
		for g := range p.Groups {
			if round > 0 && !slices.ContainsFunc(c.rules[g], (*rule).mayRelent) {
				continue
			}
			hosts := plan.Hosts(&p.Groups[g])
			for i := slices.Index(hosts, ground.None); i >= 0 && i < len(hosts) && ctx.Err() == nil; i++ {
				if hosts[i] = c.choose(int32(g), objective); hosts[i] == ground.None {
					break // its replicas would fare no better
				}
				c.add(int32(g), hosts[i])
				progress = true
			}
		}
	}
	return plan
}

// mayRelent reports whether placing other units can lift the rule's ban on a host.
func (r *rule) mayRelent() bool {
	return r.Hard() && (r.Kind == model.Beside || r.Kind == model.Spread)
}

// hostsFor goes round the hosts from where the last unit stopped, or through those
// of the unit's partners if it must share one.
func (c *cluster) hostsFor(group int32) iter.Seq[int32] {
	for _, r := range c.rules[group] {
		if r.Kind == model.Beside && r.Hard() && r.Scope == ground.HostScope && !c.has(r.B, group) {
			return slices.Values(slices.Sorted(maps.Keys(r.b.in)))
		}
	}
	return func(yield func(int32) bool) {
		for range c.Hosts {
			host := c.next
			if c.next = (c.next + 1) % int32(len(c.Hosts)); !yield(host) {
				return
			}
		}
	}
}

func (c *cluster) choose(group int32, objective model.Objective) int32 {
	if objective == model.Hosts {
		c.next = 0 // packing fills the first hosts first
	}
	best, bestPenalty, bestLoad, scored := int32(ground.None), int64(0), 0.0, 0
	for host := range c.hostsFor(group) {
		fullest, emptiest, fits := c.loadWith(group, host)
		if !fits {
			continue
		}
		penalty, allowed := c.penalty(group, host)
		if !allowed {
			continue
		}
		// Resources in step, and then the emptiest host or, to pack, the fullest.
		load := fullest - emptiest + fullest
		if objective == model.Hosts {
			load = -fullest - emptiest
		}
		if best == ground.None || penalty < bestPenalty || penalty == bestPenalty && load < bestLoad {
			best, bestPenalty, bestLoad = host, penalty, load
		}
		if scored++; scored == candidates {
			break
		}
	}
	return best
}

// loadWith is the highest and lowest share of a resource in use with one more unit.
func (c *cluster) loadWith(group, host int32) (fullest, emptiest float64, fits bool) {
	emptiest = 1
	for r, need := range c.Groups[group].Needs {
		used, capacity := c.used[host][r]+need, c.Hosts[host].Capacity[r]
		if used > capacity {
			return 0, 0, false
		} else if capacity > 0 {
			share := float64(used) / float64(capacity)
			fullest, emptiest = max(fullest, share), min(emptiest, share)
		}
	}
	return fullest, emptiest, !c.Hosts[host].Cordoned
}
