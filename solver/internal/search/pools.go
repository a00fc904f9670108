package search

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// pool follows how many units of a ground.Pool are at home.
type pool struct {
	*ground.Pool
	homes, present counts
	// homeUnits counts the places at those of its homes that its host rules allow.
	homeUnits, atHome int64
	index             int32   // its movesConstraint
	stays             []int32 // a constraint for each Stay that it is under
	// ambiguous pools have more homes than units, or units that differ, so who stays
	// where is for the search to find.
	ambiguous bool
	items     []int32 // made on demand
}

// poolShare is the units that an item has in a pool.
type poolShare struct {
	*pool
	units int32
}

func (s *state) listPools() {
	s.pools, s.moveCap = make([]pool, len(s.g.Pools)), none
	s.atHomeOn, s.homeUnitsOn, s.receiving = make([]int32, len(s.g.Hosts)), make([]int32, len(s.g.Hosts)), newBag(len(s.g.Hosts))
	for i := range s.pools {
		source, p, units := &s.g.Pools[i], &s.pools[i], 0
		for _, group := range source.Groups {
			units += int(s.g.Groups[group].Count)
			k := &s.types[s.typeOfGroup[group]]
			if last := len(k.pools) - 1; last < 0 || k.pools[last].pool != p {
				k.pools = append(k.pools, poolShare{pool: p})
			}
			k.pools[len(k.pools)-1].units += s.unitsPerItem(k, group)
		}
		p.Pool, p.homes, p.present = source, newCounts(len(source.Homes), len(s.g.Hosts)), newCounts(units, len(s.g.Hosts))
		for _, home := range source.Homes {
			p.homes.add(home.Host, home.Count)
			p.homeUnits += int64(home.Count)
			s.homeUnitsOn[home.Host] += home.Count
		}
		p.ambiguous = len(source.Groups) > 1 || p.homeUnits > int64(units)
		p.index = s.addConstraint(constraint{Rule: ground.Rule{Kind: movesConstraint}, owner: int32(i), class: moves})
		s.cost.Moves += int64(source.Remain)
	}
	for _, rule := range s.g.Rules {
		for _, index := range rule.Pools {
			made := constraint{Rule: rule, owner: index, class: hard}
			if !rule.Hard() {
				made.class = penalty
			}
			s.pools[index].stays = append(s.pools[index].stays, s.addConstraint(made))
		}
	}
	if s.g.MaxMovesBy != none {
		s.moveCap = s.addConstraint(constraint{Rule: ground.Rule{Kind: maxMovesConstraint}, class: hard})
	}
}

// forgetBarredHomes keeps the search from pursuing moves that host rules force.
func (s *state) forgetBarredHomes(p *pool) {
	for _, home := range p.Homes {
		if !slices.ContainsFunc(p.Groups, func(group int32) bool { return s.types[s.typeOfGroup[group]].domain.allowed.Has(home.Host) }) {
			p.homeUnits -= int64(home.Count)
			s.homeUnitsOn[home.Host] -= home.Count
		}
	}
}

// homeGain is how many more units are at home after that many join a host.
func (p *pool) homeGain(host, units int32) int32 {
	homeUnits := p.homes.in(host)
	if homeUnits == 0 {
		return 0
	}
	present := p.present.in(host)
	return min(homeUnits, present+units) - min(homeUnits, present)
}

func (s *state) recountMoves(p *pool, homeGain int32) {
	p.atHome += int64(homeGain)
	s.cost.Moves -= int64(homeGain)
	s.recount(p.index, max(0, min(p.homeUnits, int64(p.Remain))-p.atHome))
	for _, index := range p.stays {
		s.recount(index, max(0, int64(p.MustStay())-p.atHome))
	}
	if s.moveCap != none {
		s.recount(s.moveCap, max(0, s.cost.Moves-s.g.MaxMoves))
	}
}

// homeWorth is the weight of one more unit at home.
func (s *state) homeWorth(p *pool) float64 {
	weight := float64(s.constraintAt(p.index).weight * s.homeShare)
	for _, index := range p.stays {
		weight += s.constraintAt(index).weight
	}
	return weight
}

// homeDelta is the part of the cost delta of moving a counted item that is for its homes.
func (s *state) homeDelta(k *itemType, from, to int32) (delta float64) {
	for _, part := range k.pools {
		delta -= float64(s.homeWorth(part.pool) * float64(part.homeGain(from, -part.units)+part.homeGain(to, part.units)))
	}
	return delta
}

// passesCordon reports whether all of an item's units would be at home on a host.
func (s *state) passesCordon(k *itemType, host int32) bool {
	for _, i := range k.groups {
		if group := &s.g.Groups[i]; group.Pool == none && group.Fixed == nil && !group.IsMachine() {
			return false
		}
	}
	for _, part := range k.pools {
		if part.homeGain(host, part.units) < part.units {
			return false
		}
	}
	return true
}
