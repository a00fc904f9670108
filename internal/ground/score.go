package ground

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// Tally counts the units of a rule's three sets in one domain.
type Tally struct{ A, B, Both int32 }

// Broken is the violations in one domain of Beside, AwayFrom, Apart or Isolate.
func (r *Rule) Broken(t Tally) int32 {
	switch r.Kind {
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
	cache := map[[2]int32]map[int32]int32{}
	perDomain := func(set, scope int32) map[int32]int32 {
		if set == None {
			return nil
		}
		counts := cache[[2]int32{set, scope}]
		if counts == nil {
			counts = map[int32]int32{}
			for _, group := range p.Sets[set] {
				for _, host := range a.Hosts(&p.Groups[group]) {
					counts[p.Scopes[scope].DomainOf[host]]++
				}
			}
			cache[[2]int32{set, scope}] = counts
		}
		return counts
	}
	broken := make([]int32, len(p.Rules))
	for i := range p.Rules {
		rule := &p.Rules[i]
		mine := perDomain(rule.A, rule.Scope)
		switch rule.Kind {
		case model.OnHosts, model.OffHosts:
			for host, count := range mine {
				if p.HostSets[rule.Hosts].Has(host) != (rule.Kind == model.OnHosts) {
					broken[i] += count
				}
			}
		case model.Together:
			broken[i] = int32(len(mine) - 1)
		case model.Spread:
			least, most := p.Units, int32(0)
			for _, domain := range rule.Domains {
				least, most = min(least, mine[domain]), max(most, mine[domain])
			}
			broken[i] = max(0, most-least-rule.Limit)
		default:
			others, both := perDomain(rule.B, rule.Scope), perDomain(rule.Both, rule.Scope)
			for domain, count := range mine {
				broken[i] += rule.Broken(Tally{count, others[domain], both[domain]})
			}
		}
	}
	return broken
}
