package ground

import "slices"

// Pinned is a problem in which some units of another are fixed.
type Pinned struct {
	*Problem
	units []int32 // each unit's number in the other
}

// Pin fixes every unit that is not free where an assignment has it. Plans keep
// their costs; groups, sets and units get new numbers.
func (p *Problem) Pin(a Assignment, free []bool) Pinned {
	derived := *p
	pinned := Pinned{&derived, make([]int32, 0, p.Units)}
	derived.Groups, derived.RosterUnits = make([]Group, 0, len(p.Groups)), nil
	parts := make([][2]int32, len(p.Groups)) // the fixed part of each group, and the free one
	for i, group := range p.Groups {
		for side, loose := range []bool{false, true} {
			part := group
			part.First, part.Fixed, parts[i][side] = int32(len(pinned.units)), nil, None
			for unit := group.First; unit < group.First+group.Count; unit++ {
				if loose == (free[unit] && group.Fixed == nil) {
					if pinned.units = append(pinned.units, unit); !loose {
						part.Fixed, part.Pool = append(part.Fixed, a[unit]), None
					}
				}
			}
			if part.Count = int32(len(pinned.units)) - part.First; part.Count > 0 {
				parts[i][side], derived.Groups = int32(len(derived.Groups)), append(derived.Groups, part)
			}
		}
	}
	derived.Sets = make([][]int32, len(p.Sets))
	for i, set := range p.Sets {
		for _, group := range set {
			derived.Sets[i] = append(derived.Sets[i], parts[group][:]...)
		}
		derived.Sets[i] = slices.DeleteFunc(derived.Sets[i], func(group int32) bool { return group == None })
	}
	derived.Pools = make([]Pool, len(p.Pools))
	for i, pool := range p.Pools {
		derived.Pools[i] = pinned.shrink(pool, parts)
	}
	return pinned
}

// shrink takes the fixed units out of a pool, with the homes that they fill.
func (p Pinned) shrink(pool Pool, parts [][2]int32) Pool {
	rest := Pool{Remain: pool.Remain, Homes: slices.Clone(pool.Homes)}
	for _, group := range pool.Groups {
		fixed, free := parts[group][0], parts[group][1]
		if free != None {
			rest.Groups = append(rest.Groups, free)
		}
		if fixed == None {
			continue
		}
		for _, host := range p.Groups[fixed].Fixed {
			if at, ok := rest.homeAt(host); ok && rest.Homes[at].Count > 0 {
				rest.Homes[at].Count--
				rest.Remain--
			}
		}
	}
	rest.Homes = slices.DeleteFunc(rest.Homes, func(home Home) bool { return home.Count == 0 })
	return rest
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

// Inward renumbers an assignment of the original problem that keeps the pins.
func (p Pinned) Inward(a Assignment) Assignment {
	inner := make(Assignment, len(a))
	for unit, outer := range p.units {
		inner[unit] = a[outer]
	}
	return inner
}

// Outward renumbers an assignment for the original problem.
func (p Pinned) Outward(inner Assignment) Assignment {
	a := make(Assignment, len(inner))
	for unit, outer := range p.units {
		a[outer] = inner[unit]
	}
	return a
}

// Settled pins the units that every plan with as few moves as this one leaves
// at home. It reports false if the plan has moves that lost homes do not force.
func (p *Problem) Settled(a Assignment, moves int64) (Pinned, bool) {
	free := slices.Repeat([]bool{true}, int(p.Units))
	vacant := make([]int32, len(p.Hosts))
	for _, pool := range p.Pools {
		var homeUnits int32
		for _, home := range pool.Homes {
			homeUnits, vacant[home.Host] = homeUnits+home.Count, home.Count
		}
		moves -= int64(max(0, pool.Remain-homeUnits))
		if len(pool.Groups) == 1 && homeUnits <= pool.Remain {
			group := &p.Groups[pool.Groups[0]]
			for i, host := range a.Hosts(group) {
				if vacant[host] > 0 {
					vacant[host], free[int(group.First)+i] = vacant[host]-1, false
				}
			}
		}
		for _, home := range pool.Homes {
			vacant[home.Host] = 0
		}
	}
	if moves != 0 || !slices.Contains(free, false) {
		return Pinned{}, false
	}
	return p.Pin(a, free), true
}
