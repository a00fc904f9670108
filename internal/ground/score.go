package ground

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// Tally counts the units of a rule's three sets in one domain. Arrived counts
// those that make a rule with OnArrival judge the domain.
type Tally struct{ A, B, Both, Arrived int32 }

// Broken is the violations in one domain of Beside, AwayFrom, Apart or Isolate.
func (r *Rule) Broken(t Tally) int32 {
	if r.OnArrival && t.Arrived == 0 {
		return 0
	}
	switch r.Kind {
	case model.OnHosts, model.OffHosts, model.Together, model.Spread, model.Stay:
	case model.Apart:
		return max(0, t.A-r.Limit)
	case model.Beside:
		switch t.B {
		case 0:
			return t.A
		case 1:
			return t.Both // the one unit of B is not its own partner
		}
	case model.AwayFrom:
		if t.B-1 > r.Limit {
			return t.A
		} else if t.B > r.Limit {
			return t.A - t.Both
		}
	case model.Isolate:
		if t.B > t.Both {
			return t.A
		}
	}
	return 0
}

// Score gives an assignment's cost and whether it is a plan. Engines use it to
// compare their results; the independent checker has the last word.
func (p *Problem) Score(a Assignment) (cost model.Cost, feasible bool) {
	cost.Hosts, feasible = p.scoreHosts(a)
	moves, cordonsHold := p.scoreHomes(a)
	cost.Moves = moves
	feasible = feasible && cordonsHold && (p.MaxMovesBy == None || moves <= p.MaxMoves)
	for i, count := range p.Violations(a) {
		cost.Penalty += p.Rules[i].Weight * int64(count)
		feasible = feasible && (count == 0 || !p.Rules[i].Hard())
	}
	return cost, feasible
}

func (p *Problem) scoreHosts(a Assignment) (cost int64, fits bool) {
	load := make([]int64, len(p.Hosts)*len(p.Resources))
	used := NewHostSet(len(p.Hosts))
	fits = true
	for i := range p.Groups {
		group := &p.Groups[i]
		fits = fits && (group.Fixed == nil || slices.Equal(group.Fixed, a.Hosts(group)))
		for _, host := range a.Hosts(group) {
			for r, need := range group.Needs {
				at := int(host)*len(p.Resources) + r
				load[at] += need
				fits = fits && load[at] <= p.Hosts[host].Capacity[r]
			}
			if !group.Free && !used.Has(host) {
				used.Add(host)
				cost += p.Hosts[host].Cost
			}
		}
	}
	return cost, fits
}

func (p *Problem) scoreHomes(a Assignment) (moves int64, cordonsHold bool) {
	cordonsHold = true
	for i := range p.Groups {
		if group := &p.Groups[i]; group.Pool == None && group.Fixed == nil && !group.IsMachine() {
			for _, host := range a.Hosts(group) {
				cordonsHold = cordonsHold && !p.Hosts[host].Cordoned
			}
		}
	}
	vacant := make([]int32, len(p.Hosts))
	for _, pool := range p.Pools {
		moves += int64(pool.Remain)
		for _, home := range pool.Homes {
			vacant[home.Host] = home.Count
		}
		for _, group := range pool.Groups {
			for _, host := range a.Hosts(&p.Groups[group]) {
				if vacant[host] > 0 {
					vacant[host]--
					moves--
				} else if p.Hosts[host].Cordoned {
					cordonsHold = false
				}
			}
		}
		for _, home := range pool.Homes {
			vacant[home.Host] = 0
		}
	}
	return moves, cordonsHold
}

// Violations counts how often an assignment breaks each rule.
func (p *Problem) Violations(a Assignment) []int32 {
	s := scorer{Problem: p, a: a, counts: map[countKey]map[int32]int32{}}
	if p.HasArrivalRules() {
		s.arrives = p.arrivals(a)
	}
	broken := make([]int32, len(p.Rules))
	for i := range p.Rules {
		broken[i] = s.violations(&p.Rules[i])
	}
	return broken
}

type scorer struct {
	*Problem
	a       Assignment
	arrives []bool
	counts  map[countKey]map[int32]int32
}

type countKey struct {
	set, scope   int32
	onlyArrivals bool
}

// perDomain counts a set's units in each domain that has any.
func (s *scorer) perDomain(set, scope int32, onlyArrivals bool) map[int32]int32 {
	key := countKey{set, scope, onlyArrivals}
	counts := s.counts[key]
	if counts != nil || set == None {
		return counts
	}
	counts = map[int32]int32{}
	for _, index := range s.Sets[set] {
		group := &s.Groups[index]
		for unit, host := range s.a.Hosts(group) {
			if !onlyArrivals || s.arrives[int(group.First)+unit] {
				counts[s.Scopes[scope].DomainOf[host]]++
			}
		}
	}
	s.counts[key] = counts
	return counts
}

func (s *scorer) violations(rule *Rule) (broken int32) {
	// judged has the subjects that the rule binds.
	mine, judged := s.perDomain(rule.A, rule.Scope, false), s.perDomain(rule.A, rule.Scope, rule.OnArrival)
	exempt := s.Scopes[rule.Scope].Exempt()
	switch rule.Kind {
	case model.OnHosts, model.OffHosts:
		for host, count := range judged {
			if s.Bars(rule, host) {
				broken += count
			}
		}
	case model.Together:
		var used, anchored int32
		for domain, count := range mine {
			if domain != exempt {
				used, anchored = used+1, anchored+min(1, count-judged[domain])
			}
		}
		return max(0, used-max(1, anchored))
	case model.Spread:
		return s.skew(rule, judged)
	case model.Stay:
		for _, pool := range rule.Pools {
			broken += max(0, s.Pools[pool].MustStay()-s.atHome(&s.Pools[pool]))
		}
	case model.Beside, model.AwayFrom, model.Apart, model.Isolate:
		others, both := s.perDomain(rule.B, rule.Scope, false), s.perDomain(rule.Both, rule.Scope, false)
		var othersArrived map[int32]int32
		if rule.OnArrival && rule.Kind != model.Beside {
			othersArrived = s.perDomain(rule.B, rule.Scope, true)
		}
		for domain, count := range mine {
			if domain != exempt {
				broken += rule.Broken(Tally{count, others[domain], both[domain], judged[domain] + othersArrived[domain]})
			}
		}
	}
	return broken
}

func (s *scorer) skew(rule *Rule, judged map[int32]int32) int32 {
	counted := s.perDomain(rule.Counted(), rule.Scope, false)
	least, most := s.Units, int32(0)
	for _, domain := range rule.Domains {
		if least = min(least, counted[domain]); judged[domain] > 0 {
			most = max(most, counted[domain])
		}
	}
	if rule.FromZero {
		least = 0
	}
	return max(0, most-least-rule.Limit)
}

func (s *scorer) atHome(pool *Pool) (units int32) {
	present := map[int32]int32{}
	for _, group := range pool.Groups {
		for _, host := range s.a.Hosts(&s.Groups[group]) {
			present[host]++
		}
	}
	for _, home := range pool.Homes {
		units += min(home.Count, present[home.Host])
	}
	return units
}
