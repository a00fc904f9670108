package ground

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// Pinned is a problem in which some units of another are fixed.
type Pinned struct {
	*Problem
	units []int32 // each unit's number in the other
}

// A unit's side says which part of its group it is in, once pinned.
const (
	pinnedSide  = iota
	stayingSide // pinned at home, if a rule tells that apart
	freeSide
	sides
)

// Pin fixes every unit that is not free where an assignment has it. Plans keep
// their costs; groups, sets and units get new numbers.
func (p *Problem) Pin(a Assignment, free []bool) Pinned {
	derived := *p
	pinned := Pinned{&derived, make([]int32, 0, p.Units)}
	derived.Groups, derived.RosterUnits = make([]Group, 0, len(p.Groups)), nil
	var side []int8
	side, derived.Pools = p.takeHomes(a, free)
	parts := make([][sides]int32, len(p.Groups))
	for i, group := range p.Groups {
		for wanted := range int8(sides) {
			part := group
			part.First, part.Fixed, part.Stays, parts[i][wanted] = int32(len(pinned.units)), nil, wanted == stayingSide, None
			for unit := group.First; unit < group.First+group.Count; unit++ {
				if side[unit] != wanted {
					continue
				}
				if pinned.units = append(pinned.units, unit); wanted != freeSide {
					part.Fixed, part.Pool = append(part.Fixed, a[unit]), None
				}
			}
			if part.Count = int32(len(pinned.units)) - part.First; part.Count == 0 {
				continue
			}
			if part.Pool != None {
				derived.Pools[part.Pool].Groups = append(derived.Pools[part.Pool].Groups, int32(len(derived.Groups)))
			}
			parts[i][wanted], derived.Groups = int32(len(derived.Groups)), append(derived.Groups, part)
		}
	}
	derived.Sets = make([][]int32, len(p.Sets))
	for i, set := range p.Sets {
		derived.Sets[i] = make([]int32, 0, len(set))
		for _, group := range set {
			for _, part := range parts[group] {
				if part != None {
					derived.Sets[i] = append(derived.Sets[i], part)
				}
			}
		}
	}
	return pinned
}

// takeHomes gives each unit's side, and the pools without their groups and without
// the homes that pinned units fill.
func (p *Problem) takeHomes(a Assignment, free []bool) (side []int8, pools []Pool) {
	side, pools = make([]int8, p.Units), make([]Pool, len(p.Pools))
	for i, pool := range p.Pools {
		pools[i] = Pool{Remain: pool.Remain, Lost: pool.Lost, Homes: slices.Clone(pool.Homes)}
	}
	tellsApart := p.HasArrivalRules()
	for _, group := range p.Groups {
		for unit := group.First; unit < group.First+group.Count; unit++ {
			switch {
			case group.Stays:
				side[unit] = stayingSide
			case group.Fixed != nil:
			case free[unit]:
				side[unit] = freeSide
			case group.Pool != None:
				pool := &pools[group.Pool]
				if at, ok := pool.homeAt(a[unit]); ok && pool.Homes[at].Count > 0 {
					pool.Homes[at].Count--
					if pool.Remain--; tellsApart && !group.Renewed {
						side[unit] = stayingSide
					}
				}
			}
		}
	}
	for i := range pools {
		pools[i].Homes = slices.DeleteFunc(pools[i].Homes, func(home Home) bool { return home.Count == 0 })
	}
	return side, pools
}

func (p *Pool) homeAt(host int32) (int, bool) {
	return slices.BinarySearchFunc(p.Homes, host, func(home Home, host int32) int { return int(home.Host - host) })
}

// HomeUnits is how many units of the pool a host held.
func (p *Pool) HomeUnits(host int32) int32 {
	if at, ok := p.homeAt(host); ok {
		return p.Homes[at].Count
	}
	return 0
}

// Housed is how many units all the pool's homes held.
func (p *Pool) Housed() (units int32) {
	for _, home := range p.Homes {
		units += home.Count
	}
	return units
}

// Inward renumbers an assignment of the original problem that keeps the pins.
func (p Pinned) Inward(a Assignment) Assignment {
	if a == nil {
		return nil
	}
	inner := make(Assignment, len(a))
	for unit, outer := range p.units {
		inner[unit] = a[outer]
	}
	return inner
}

// Outward renumbers an assignment for the original problem.
func (p Pinned) Outward(inner Assignment) Assignment {
	if inner == nil {
		return nil
	}
	a := make(Assignment, len(inner))
	for unit, outer := range p.units {
		a[outer] = inner[unit]
	}
	return a
}

// pinAtHome fills every home of the chosen pools, which have one group each and
// enough units. It reports false if that pins nothing.
func (p *Problem) pinAtHome(chosen []bool) (Pinned, bool) {
	a, free := make(Assignment, p.Units), slices.Repeat([]bool{true}, int(p.Units))
	for i := range p.Groups {
		copy(a.Hosts(&p.Groups[i]), p.Groups[i].Fixed)
	}
	for i, pool := range p.Pools {
		if !chosen[i] {
			continue
		}
		unit := p.Groups[pool.Groups[0]].First
		for _, home := range pool.Homes {
			for range home.Count {
				a[unit], free[unit] = home.Host, false
				unit++
			}
		}
	}
	if !slices.Contains(free, false) {
		return Pinned{}, false
	}
	return p.Pin(a, free), true
}

// Anchored pins the units that every plan leaves at home, by a hard Stay or because
// the cap on moves leaves none to spare, and lists those constraints. It lists
// none if there is no such unit.
func (p *Problem) Anchored() (anchored Pinned, constraints []int32) {
	chosen := make([]bool, len(p.Pools))
	choose := func(index int32, mustStay, constraint int32) {
		if pool := &p.Pools[index]; len(pool.Groups) == 1 && len(pool.Homes) > 0 && pool.Housed() <= mustStay {
			chosen[index], constraints = true, append(constraints, constraint)
		}
	}
	for _, rule := range p.Rules {
		if rule.Kind == model.Stay && rule.Hard() {
			for _, index := range rule.Pools {
				choose(index, p.Pools[index].MustStay(), rule.Constraint)
			}
		}
	}
	if p.MaxMovesBy != None && p.MaxMoves <= p.HomelessMoves() {
		for index, pool := range p.Pools {
			choose(int32(index), pool.Remain, p.MaxMovesBy)
		}
	}
	anchored, _ = p.pinAtHome(chosen)
	slices.Sort(constraints)
	return anchored, slices.Compact(constraints)
}

// HomelessMoves counts the moves that lost homes force.
func (p *Problem) HomelessMoves() (moves int64) {
	for i := range p.Pools {
		moves += int64(max(0, p.Pools[i].Remain-p.Pools[i].Housed()))
	}
	return moves
}

// PinHomes pins so many units of each pool at some of its homes, which an assignment must fill. It
// passes over pools whose units differ, and reports false if nothing is pinned.
func (p *Problem) PinHomes(a Assignment, kept [][]Home) (Pinned, bool) {
	free := slices.Repeat([]bool{true}, int(p.Units))
	vacant := make([]int32, len(p.Hosts))
	for i, pool := range p.Pools {
		if len(pool.Groups) != 1 {
			continue
		}
		for _, home := range kept[i] {
			vacant[home.Host] = home.Count
		}
		group := &p.Groups[pool.Groups[0]]
		for i, host := range a.Hosts(group) {
			if vacant[host] > 0 {
				vacant[host], free[int(group.First)+i] = vacant[host]-1, false
			}
		}
	}
	if !slices.Contains(free, false) {
		return Pinned{}, false
	}
	return p.Pin(a, free), true
}
