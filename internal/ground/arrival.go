package ground

import (
	"iter"
	"slices"

	"github.com/berth-planner/berth/model"
)

// homesOf yields where a group's units may stay without arriving. Those of a pool
// are its first group's, so that a set counts them once.
func (p *Problem) homesOf(index int32) iter.Seq[Home] {
	return func(yield func(Home) bool) {
		switch group := &p.Groups[index]; {
		case group.Stays:
			for _, host := range group.Fixed {
				if !yield(Home{host, 1}) {
					return
				}
			}
		case group.Pool != None && !group.Renewed && p.Pools[group.Pool].Groups[0] == index:
			slices.Values(p.Pools[group.Pool].Homes)(yield)
		}
	}
}

// bindOnArrival marks the rules that bind only arrivals. One that means the same
// without the mark stays plain, so that counting can use it.
func (b *builder) bindOnArrival() {
	homes := map[[2]int32]map[int32]int32{}
	atHome := func(set, scope int32) map[int32]int32 {
		key := [2]int32{set, scope}
		if homes[key] == nil && set != None {
			homes[key] = map[int32]int32{}
			for _, group := range b.Sets[set] {
				for home := range b.homesOf(group) {
					homes[key][b.Scopes[scope].DomainOf[home.Host]] += home.Count
				}
			}
		}
		return homes[key]
	}
	for _, i := range b.onArrival {
		rule, traits := b.Rules[i], TraitsOf(b.Rules[i].Kind)
		var broken []int32
		for domain, count := range atHome(rule.A, rule.Scope) {
			if traits.PicksHosts && b.Bars(&rule, domain) || !traits.PicksHosts && !traits.Excludes ||
				traits.Excludes && rule.Broken(Tally{A: count, B: atHome(rule.B, rule.Scope)[domain], Both: atHome(rule.Both, rule.Scope)[domain]}) > 0 {
				broken = append(broken, domain)
			}
		}
		// A pool that shrinks may leave any part of its homes, and no part breaks what the whole keeps.
		if broken == nil {
			continue
		}
		if b.Rules[i].OnArrival = true; traits.PicksHosts {
			b.filterBarHomes(rule)
		}
	}
}

// filterBarHomes adds what a host rule that binds on arrival says outright: each
// group keeps to the allowed hosts and to its own homes.
func (b *builder) filterBarHomes(rule Rule) {
	var homeless []int32
	for _, index := range b.Sets[rule.A] {
		var hosts HostSet
		owner := index
		if pool := b.Groups[index].Pool; pool != None {
			owner = b.Pools[pool].Groups[0]
		}
		for home := range b.homesOf(owner) {
			if !b.Bars(&rule, home.Host) {
				continue
			}
			if hosts == nil {
				hosts = slices.Clone(b.HostSets[rule.Hosts])
			}
			if rule.Kind == model.OnHosts {
				hosts.Add(home.Host)
			} else {
				hosts.Remove(home.Host)
			}
		}
		if hosts == nil {
			homeless = append(homeless, index)
		} else if b.Groups[index].Fixed == nil {
			own := rule
			own.A, own.Hosts = b.set([]int32{index}), int32(len(b.HostSets))
			b.HostSets, b.HostSelectors = append(b.HostSets, hosts), append(b.HostSelectors, b.HostSelectors[rule.Hosts])
			b.emit(own)
		}
	}
	rule.A = b.set(homeless)
	b.emit(rule)
}

// arrivals marks the units of an assignment that do not stay where they were.
func (p *Problem) arrivals(a Assignment) []bool {
	arrives, vacant := make([]bool, len(a)), make([]int32, len(p.Hosts))
	for _, group := range p.Groups {
		for unit := range group.Count {
			arrives[group.First+unit] = !group.Stays
		}
	}
	for _, pool := range p.Pools {
		for _, home := range pool.Homes {
			vacant[home.Host] = home.Count
		}
		for _, index := range pool.Groups {
			group := &p.Groups[index]
			for unit, host := range a.Hosts(group) {
				if vacant[host] > 0 && !group.Renewed {
					vacant[host], arrives[int(group.First)+unit] = vacant[host]-1, false
				}
			}
		}
		for _, home := range pool.Homes {
			vacant[home.Host] = 0
		}
	}
	return arrives
}

// HasArrivalRules reports whether any rule binds only on arrival.
func (p *Problem) HasArrivalRules() bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.OnArrival })
}
