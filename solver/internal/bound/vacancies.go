package bound

import (
	"cmp"
	"slices"
	"sort"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Boundless is more units than any problem has.
const Boundless = 1 << 24

// Vacancies counts the places that placed units leave for those of one group, which all arrive.
type Vacancies struct {
	g *ground.Problem
	// placed has each unit's host, or None.
	placed ground.Assignment
	load   []int64 // by host and resource
	// isFinal says that no unit will come but those of the group.
	isFinal bool
	tallies map[[2]int32][]int32 // by set and scope, then by domain
}

// NewVacancies takes the hosts of some units, and None for the rest. Fixed units are placed too. If isFinal
// is set, no other units than those asked about will come, and the counts are estimates; otherwise they are bounds.
func NewVacancies(g *ground.Problem, placed ground.Assignment, isFinal bool) *Vacancies {
	if placed == nil {
		placed = slices.Repeat(ground.Assignment{ground.None}, int(g.Units))
	}
	v := &Vacancies{g: g, placed: placed, isFinal: isFinal, load: make([]int64, len(g.Hosts)*len(g.Resources)), tallies: map[[2]int32][]int32{}}
	for i := range g.Groups {
		group := &g.Groups[i]
		copy(placed.Hosts(group), group.Fixed)
		for _, host := range placed.Hosts(group) {
			for r := 0; r < len(group.Needs) && host != ground.None; r++ {
				v.load[int(host)*len(g.Resources)+r] += group.Needs[r]
			}
		}
	}
	return v
}

// tally counts the placed units of a set in each domain.
func (v *Vacancies) tally(set, scope int32) []int32 {
	key := [2]int32{set, scope}
	if v.tallies[key] == nil {
		v.tallies[key] = make([]int32, len(v.g.Scopes[scope].Domains))
		for i := 0; set != ground.None && i < len(v.g.Sets[set]); i++ {
			for _, host := range v.placed.Hosts(&v.g.Groups[v.g.Sets[set][i]]) {
				if host != ground.None {
					v.tallies[key][v.g.Scopes[scope].DomainOf[host]]++
				}
			}
		}
	}
	return v.tallies[key]
}

// A vacancy is the count for one group as it is narrowed.
type vacancy struct {
	*Vacancies
	group int32
	hosts ground.HostSet
	// room is by scope and domain. That of the hosts is always there.
	room map[int32][]int
	// used are the constraints that took some room away.
	used []int32
}

// Count gives the places on some hosts for units of a group that each need so much.
func (v *Vacancies) Count(group int32, needs []int64, hosts ground.HostSet) int {
	places, _ := v.count(group, needs, hosts)
	return places
}

func (v *Vacancies) count(group int32, needs []int64, hosts ground.HostSet) (places int, _ *vacancy) {
	c := &vacancy{Vacancies: v, group: group, hosts: hosts, room: map[int32][]int{ground.HostScope: make([]int, len(v.g.Hosts))}}
	room := c.room[ground.HostScope]
	for host := range hosts.All() {
		room[host] = Boundless
	}
	for r, need := range needs {
		c.narrow(ground.HostScope, v.g.Resources[r].Constraint, func(host, most int) int {
			if need == 0 {
				return most
			}
			return int(min(int64(most), max(0, v.g.Hosts[host].Capacity[r]-v.load[host*len(needs)+r])/need))
		})
	}
	var rules []*ground.Rule
	for i := range v.g.Rules {
		if rule := &v.g.Rules[i]; rule.Hard() && (c.isIn(rule.A) || c.isIn(rule.B)) {
			rules = append(rules, rule)
		}
	}
	// Zones sum the room of their hosts, and a spread depends on the room that the other rules leave.
	rank := func(rule *ground.Rule) (rank int32) {
		if rule.Hosts == ground.None && rule.Scope != ground.HostScope {
			rank = 2
		}
		if rule.Kind == model.Spread {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(rules, func(a, b *ground.Rule) int { return cmp.Compare(rank(a), rank(b)) })
	for _, rule := range rules {
		c.obey(rule)
	}
	places = Boundless
	for _, room := range c.room {
		sum := 0
		for _, units := range room {
			sum = min(sum+units, Boundless)
		}
		places = min(places, sum)
	}
	return places, c
}

func (c *vacancy) isIn(set int32) bool {
	if set == ground.None {
		return false
	}
	_, found := slices.BinarySearch(c.g.Sets[set], c.group)
	return found
}

func (c *vacancy) roomIn(scope int32) []int {
	if c.room[scope] == nil {
		c.room[scope] = make([]int, len(c.g.Scopes[scope].Domains))
		for host, domain := range c.g.Scopes[scope].DomainOf {
			c.room[scope][domain] = min(c.room[scope][domain]+c.room[ground.HostScope][host], Boundless)
		}
	}
	return c.room[scope]
}

// narrow lowers the room of each domain that has any.
func (c *vacancy) narrow(scope, constraint int32, allowed func(domain, most int) int) {
	room, isUsed := c.roomIn(scope), false
	for domain, most := range room {
		if most > 0 && int32(domain) != c.g.Scopes[scope].Exempt() {
			room[domain] = max(0, min(most, allowed(domain, most)))
			isUsed = isUsed || room[domain] < most
		}
	}
	if isUsed {
		c.used = append(c.used, constraint)
	}
}

// isSettled reports whether no more units of a set will come, but those of the group.
func (c *vacancy) isSettled(set int32) bool {
	return c.isFinal || !slices.ContainsFunc(c.g.Sets[set], func(group int32) bool { return group != c.group && c.g.Groups[group].Fixed == nil })
}

func (c *vacancy) obey(rule *ground.Rule) {
	inA, inB := c.isIn(rule.A), c.isIn(rule.B)
	switch rule.Kind {
	case model.Stay:
	case model.OnHosts, model.OffHosts:
		c.narrow(ground.HostScope, rule.Constraint, func(host, most int) int { return unless(c.g.Bars(rule, int32(host)), most) })
	case model.Spread:
		if inA && c.isIn(rule.Counted()) && c.isSettled(rule.Counted()) {
			c.evenOut(rule)
		}
	case model.Together:
		held := c.tally(rule.A, rule.Scope)
		if exempt := c.g.Scopes[rule.Scope].Exempt(); !rule.OnArrival && exempt == ground.None && slices.Max(append([]int32{0}, held...)) > 0 {
			c.narrow(rule.Scope, rule.Constraint, func(domain, most int) int { return unless(held[domain] == 0, most) })
		}
	case model.Beside:
		if inA && !inB && c.isSettled(rule.B) {
			partners := c.tally(rule.B, rule.Scope)
			c.narrow(rule.Scope, rule.Constraint, func(domain, most int) int { return unless(partners[domain] == 0, most) })
		}
	case model.Apart, model.AwayFrom, model.Isolate:
		a, b, both := c.tally(rule.A, rule.Scope), c.tally(rule.B, rule.Scope), c.tally(rule.Both, rule.Scope)
		c.narrow(rule.Scope, rule.Constraint, func(domain, most int) int {
			breaks := func(more int) bool {
				return rule.Broken(ground.Tally{Arrived: 1, A: a[domain] + int32(unless(!inA, more)), B: b[domain] + int32(unless(!inB, more)),
					Both: both[domain] + int32(unless(!inA || !inB, more))}) > 0
			}
			if !breaks(most) {
				return most
			}
			return sort.Search(most, func(more int) bool { return breaks(more + 1) })
		})
	}
}

func unless(isBarred bool, units int) int {
	if isBarred {
		return 0
	}
	return units
}

// evenOut lets no domain of a spread grow far past the one that can hold least.
func (c *vacancy) evenOut(rule *ground.Rule) {
	held, room, least := c.tally(rule.Counted(), rule.Scope), c.roomIn(rule.Scope), Boundless
	for _, domain := range rule.Domains {
		least = min(least, unless(rule.FromZero, int(held[domain])+room[domain]))
	}
	c.narrow(rule.Scope, rule.Constraint, func(domain, most int) int {
		if _, compared := slices.BinarySearch(rule.Domains, int32(domain)); !compared {
			return most
		}
		return least + int(rule.Limit) - int(held[domain])
	})
}

// refuteVacancies looks for a large group of new units that has too few places beside the fixed ones.
// Unlike the other arguments, it knows the rules that bind only on arrival.
func refuteVacancies(g *ground.Problem) *Refutation {
	const mostGroups = 3
	ready := ground.AllHosts(len(g.Hosts))
	var groups []int32
	for i, group := range g.Groups {
		if group.Fixed == nil && !group.IsMachine() && (group.Pool == ground.None || len(g.Pools[group.Pool].Homes) == 0) {
			groups = append(groups, int32(i))
		}
	}
	if groups == nil || !g.HasArrivalRules() && !slices.ContainsFunc(g.Groups, func(group ground.Group) bool { return group.Fixed != nil }) {
		return nil
	}
	for h, host := range g.Hosts {
		if host.Cordoned {
			ready.Remove(int32(h))
		}
	}
	slices.SortStableFunc(groups, func(a, b int32) int { return cmp.Compare(g.Groups[b].Count, g.Groups[a].Count) })
	vacancies := NewVacancies(g, nil, false)
	for _, group := range groups[:min(len(groups), mostGroups)] {
		if places, found := vacancies.count(group, g.Groups[group].Needs, ready); places < int(g.Groups[group].Count) {
			return &Refutation{Argument: Vacant, Constraints: sorted(found.used), Groups: []int32{group}, Hosts: ready, Demand: int64(g.Groups[group].Count), Supply: int64(places)}
		}
	}
	return nil
}
