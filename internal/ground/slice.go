package ground

import (
	"iter"
	"slices"

	"github.com/berth-planner/berth/model"
)

// Only leaves out the groups that are not wanted. It is a relaxation: what is
// left of any plan is a plan, because taking units away can break nothing but a
// Beside that loses partners, a Spread that loses subjects or the count of
// moves, and those are dropped. Constraints keep their numbers.
func (p *Problem) Only(wanted []bool) *Problem {
	part := *p
	part.Groups, part.Units, part.Seats, part.Rules, part.Pools = nil, 0, nil, nil, nil
	number, pools := slices.Repeat([]int32{None}, len(p.Groups)), map[int32]int32{}
	for i, group := range p.Groups {
		if !wanted[i] {
			if group.Pool != None {
				part.MaxMovesBy = None
			}
			continue
		}
		number[i], group.First = int32(len(part.Groups)), part.Units
		if group.Pool != None {
			group.Pool = part.joinPool(pools, group.Pool, p.Pools[group.Pool], group.Count)
		}
		part.Groups, part.Units = append(part.Groups, group), part.Units+group.Count
	}
	for old, index := range pools {
		part.Pools[index].Remain = min(part.Pools[index].Remain, p.Pools[old].Remain)
	}
	part.Sets = make([][]int32, len(p.Sets))
	for i, set := range p.Sets {
		for _, group := range set {
			if wanted[group] {
				part.Sets[i] = append(part.Sets[i], number[group])
			}
		}
	}
	whole := func(set int32) bool { return len(part.Sets[set]) == len(p.Sets[set]) }
	for _, rule := range p.Rules {
		if len(part.Sets[rule.A]) > 0 && (rule.Kind != model.Beside || whole(rule.B)) && (rule.Kind != model.Spread || whole(rule.A)) {
			part.Rules = append(part.Rules, rule)
		}
	}
	if part.MaxMovesBy != None {
		part.MaxMoves -= p.emptyPoolMoves()
	}
	return &part
}

// joinPool adds the group that is about to be appended to the copy of its pool.
func (p *Problem) joinPool(copies map[int32]int32, old int32, pool Pool, units int32) int32 {
	index, ok := copies[old]
	if !ok {
		index, copies[old] = int32(len(p.Pools)), int32(len(p.Pools))
		p.Pools = append(p.Pools, Pool{Homes: pool.Homes})
	}
	p.Pools[index].Groups = append(p.Pools[index].Groups, int32(len(p.Groups)))
	p.Pools[index].Remain += units
	return index
}

// emptyPoolMoves counts the moves of pools whose units were all pinned.
func (p *Problem) emptyPoolMoves() (moves int64) {
	for _, pool := range p.Pools {
		if len(pool.Groups) == 0 {
			moves += int64(pool.Remain)
		}
	}
	return moves
}

// Slice gives a smaller problem that has a plan exactly when this one has, and
// likewise under any Keep. It drops the groups that nothing constrains, which can
// go on any ready host. Of hosts that nothing tells apart, a plan uses no more
// than it has units to place, so it keeps that many and one that stays empty.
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
	return p.Only(wanted).fewerHosts()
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
	return p.onHosts(kept)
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

// HostClasses numbers the hosts, equally where swapping the units of two turns
// every plan into a plan with the same moves and penalty, and if priced, cost.
func (p *Problem) HostClasses(priced bool) []int32 {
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
	scopes, sets := map[int32]bool{HostScope: true}, map[int32]bool{None: true}
	for _, rule := range p.Rules {
		switch {
		case !scopes[rule.Scope]:
			c.split(all, func(host int32) int64 { return int64(p.Scopes[rule.Scope].DomainOf[host]) })
		case !sets[rule.Hosts]:
			c.split(p.HostSets[rule.Hosts].All(), alike)
		case rule.Kind == model.Spread && rule.Scope == HostScope && len(rule.Domains) < len(p.Hosts):
			c.split(slices.Values(rule.Domains), alike)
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
