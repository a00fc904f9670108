package ground

import (
	"fmt"
	"slices"

	"github.com/berth-planner/berth/model"
)

// Slice gives a smaller problem that has a plan exactly when this one has, and
// likewise under any Keep. It drops the groups that nothing constrains, which can
// go on any ready host. Of hosts that nothing tells apart, a plan uses no more
// than it has units to place, so it keeps that many and one that stays empty. The
// same goes for whole zones or racks that nothing tells apart. Soft rules that are
// present count as constraints do, so the least penalty stays the same too.
func (p *Problem) Slice() *Problem {
	wanted, seen := make([]bool, len(p.Groups)), make([]bool, len(p.Sets))
	for _, rule := range p.Rules {
		for _, set := range []int32{rule.A, rule.B} {
			if set != None && !seen[set] {
				seen[set] = true
				for _, group := range p.Sets[set] {
					wanted[group] = true
				}
			}
		}
	}
	noneReady := !slices.ContainsFunc(p.Hosts, func(host Host) bool { return !host.Cordoned })
	for i, group := range p.Groups {
		wanted[i] = wanted[i] || noneReady || group.Pool != None && p.MaxMovesBy != None
	}
	for r := range p.Resources {
		if slices.ContainsFunc(p.Hosts, func(host Host) bool { return host.Capacity[r] < Unlimited }) {
			for i, group := range p.Groups {
				wanted[i] = wanted[i] || group.Needs[r] > 0
			}
		}
	}
	return p.Only(wanted).forgetHomes().fewerHosts()
}

// forgetHomes empties the pools that no constraint looks at, as homes tell hosts apart.
func (p *Problem) forgetHomes() *Problem {
	if p.MaxMovesBy != None {
		return p
	}
	matters, seen := make([]bool, len(p.Pools)), map[int32]bool{None: true}
	for _, rule := range p.Rules {
		for _, set := range []int32{rule.A, rule.B} {
			if (rule.OnArrival || rule.Kind == model.Stay) && !seen[set] {
				seen[set] = true
				for _, group := range p.Sets[set] {
					if pool := p.Groups[group].Pool; pool != None {
						matters[pool] = true
					}
				}
			}
		}
	}
	for i, pool := range p.Pools {
		if !matters[i] {
			p.Pools[i].Homes = slices.DeleteFunc(slices.Clone(pool.Homes), func(home Home) bool { return !p.Hosts[home.Host].Cordoned })
		}
	}
	return p
}

func (p *Problem) fewerHosts() *Problem {
	enough := int32(1)
	for _, group := range p.Groups {
		if group.Fixed == nil {
			enough += group.Count
		}
	}
	if int(enough) >= len(p.Hosts) {
		return p
	}
	var kept []int32
	taken := map[int32]int32{}
	for host, class := range p.HostClasses(false) {
		if taken[class]++; taken[class] <= enough {
			kept = append(kept, int32(host))
		}
	}
	part := p.onHosts(kept)
	for scope := int32(len(p.Scopes)) - 1; scope > HostScope; scope-- {
		if len(p.Scopes[scope].Domains) > int(enough) && slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Scope == scope }) {
			part = part.fewerDomains(scope, enough)
		}
	}
	return part
}

// fewerDomains keeps enough of the domains that hold the same kinds of host.
func (p *Problem) fewerDomains(scope, enough int32) *Problem {
	domainOf, contents := p.Scopes[scope].DomainOf, make([][]int32, len(p.Scopes[scope].Domains))
	for host, class := range p.classesBar(scope, false) {
		contents[domainOf[host]] = append(contents[domainOf[host]], class)
	}
	taken, dropped := map[string]int32{}, make([]bool, len(contents))
	for domain, classes := range contents {
		slices.Sort(classes)
		key := fmt.Sprint(classes)
		taken[key]++
		dropped[domain] = taken[key] > enough && classes != nil
	}
	var kept []int32
	for host, domain := range domainOf {
		if !dropped[domain] {
			kept = append(kept, int32(host))
		}
	}
	part := p.onHosts(kept)
	for i := range part.Rules {
		if rule := &part.Rules[i]; rule.Scope == scope {
			rule.Domains = slices.DeleteFunc(slices.Clone(rule.Domains), func(domain int32) bool { return dropped[domain] })
		}
	}
	return part
}

// onHosts drops the other hosts, none of which is a home or holds a fixed unit.
func (p *Problem) onHosts(kept []int32) *Problem {
	part, number := *p, slices.Repeat([]int32{None}, len(p.Hosts))
	part.Hosts, part.Scopes, part.Groups = pick(p.Hosts, kept), slices.Clone(p.Scopes), slices.Clone(p.Groups)
	for i, host := range kept {
		number[host] = int32(i)
	}
	for i := range part.Scopes {
		part.Scopes[i].DomainOf = pick(p.Scopes[i].DomainOf, kept)
	}
	part.Scopes[HostScope].DomainOf, part.Scopes[HostScope].Domains = pick(number, kept), pick(p.Scopes[HostScope].Domains, kept)
	for i := range part.Groups {
		part.Groups[i].Fixed = pick(number, p.Groups[i].Fixed)
	}
	part.Pools = slices.Clone(p.Pools)
	for i := range part.Pools {
		part.Pools[i].Homes = slices.Clone(p.Pools[i].Homes)
		for j, home := range p.Pools[i].Homes {
			part.Pools[i].Homes[j].Host = number[home.Host]
		}
	}
	part.HostSets, part.Rules = make([]HostSet, len(p.HostSets)), slices.Clone(p.Rules)
	for i := range part.Rules {
		switch rule := &part.Rules[i]; {
		case rule.Kind == model.Spread && rule.Scope == HostScope:
			rule.Domains = slices.DeleteFunc(pick(number, rule.Domains), func(host int32) bool { return host == None })
		case rule.Hosts != None && part.HostSets[rule.Hosts] == nil:
			part.HostSets[rule.Hosts] = NewHostSet(len(kept))
			for j, host := range kept {
				if p.HostSets[rule.Hosts].Has(host) {
					part.HostSets[rule.Hosts].Add(int32(j))
				}
			}
		}
	}
	return &part
}

func pick[T any](from []T, indexes []int32) (picked []T) {
	for _, i := range indexes {
		picked = append(picked, from[i])
	}
	return picked
}
