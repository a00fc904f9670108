package ground

import (
	"iter"
	"slices"

	"github.com/berth-planner/berth/model"
)

// HostClasses numbers the hosts, equally where swapping the units of two turns
// every plan into a plan with the same moves and penalty, and if priced, cost.
func (p *Problem) HostClasses(priced bool) []int32 { return p.classesBar(HostScope, priced) }

// classesBar ignores which domain of one scope a host is in, though not whether a
// Spread compares that domain.
func (p *Problem) classesBar(scope int32, priced bool) []int32 {
	c := classes{of: make([]int32, len(p.Hosts)), count: 1}
	all := AllHosts(len(p.Hosts)).All()
	for r := range p.Resources {
		c.split(all, func(host int32) int64 { return p.Hosts[host].Capacity[r] })
	}
	c.split(all, func(host int32) (trait int64) {
		if priced {
			trait = 2 * p.Hosts[host].Cost
		}
		if p.Hosts[host].Cordoned {
			trait++
		}
		return trait
	})
	alike, unique := func(int32) int64 { return 0 }, func(host int32) int64 { return int64(host) }
	if exempt := p.Scopes[scope].Exempt(); exempt != None {
		c.split(all, func(host int32) int64 { return int64(max(p.Scopes[scope].DomainOf[host], exempt-1)) })
	}
	scopes, sets := map[int32]bool{HostScope: true, scope: true}, map[int32]bool{None: true}
	for _, rule := range p.Rules {
		switch {
		case !scopes[rule.Scope] && p.isHostsInPart(rule.Scope):
			outside := &p.Scopes[rule.Scope]
			c.split(all, func(host int32) int64 { return int64(max(outside.DomainOf[host], outside.Exempt()-1)) })
		case !scopes[rule.Scope]:
			c.split(all, func(host int32) int64 { return int64(p.Scopes[rule.Scope].DomainOf[host]) })
		case !sets[rule.Hosts]:
			c.split(p.HostSets[rule.Hosts].All(), alike)
		case rule.Kind == model.Spread && (rule.Scope == HostScope || rule.Scope == scope) && len(rule.Domains) < len(p.Scopes[rule.Scope].Domains):
			c.split(all, func(host int32) int64 {
				if _, compared := slices.BinarySearch(rule.Domains, p.Scopes[rule.Scope].DomainOf[host]); compared {
					return 1
				}
				return 0
			})
		}
		scopes[rule.Scope], sets[rule.Hosts] = true, true
	}
	special := NewHostSet(len(p.Hosts))
	for _, group := range p.Groups {
		for _, host := range group.Fixed {
			special.Add(host)
		}
	}
	for _, pool := range p.Pools {
		for _, home := range pool.Homes {
			special.Add(home.Host)
		}
	}
	c.split(special.All(), unique)
	return c.of
}

// isHostsInPart reports whether a scope only leaves some hosts out, and no Spread compares the others.
func (p *Problem) isHostsInPart(scope int32) bool {
	return p.Scopes[scope].Outside && p.Scopes[scope].Name == "host" &&
		!slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Scope == scope && rule.Kind == model.Spread })
}

type classes struct {
	of    []int32
	count int32
}

// split moves some hosts into new classes, by their old class and a trait.
func (c *classes) split(hosts iter.Seq[int32], trait func(host int32) int64) {
	made := map[[2]int64]int32{}
	for host := range hosts {
		key := [2]int64{int64(c.of[host]), trait(host)}
		if _, ok := made[key]; !ok {
			made[key] = c.count
			c.count++
		}
		c.of[host] = made[key]
	}
}
