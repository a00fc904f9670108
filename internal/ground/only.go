package ground

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// Only leaves out the groups that are not wanted. It is a relaxation: what is
// left of any plan is a plan, because the rules that taking units away could break
// are dropped, as is the cap on moves. Constraints keep their numbers.
func (p *Problem) Only(wanted []bool) *Problem {
	part := *p
	part.Groups, part.Units, part.RosterUnits, part.Rules, part.Pools = nil, 0, nil, nil, nil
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
	whole := func(set int32) bool { return set == None || len(part.Sets[set]) == len(p.Sets[set]) }
	for _, rule := range p.Rules {
		switch {
		case len(part.Sets[rule.A]) == 0:
			continue
		case rule.Kind == model.Stay:
			var kept []int32
			for _, old := range rule.Pools {
				if index, ok := pools[old]; ok && len(part.Pools[index].Groups) == len(p.Pools[old].Groups) {
					kept = append(kept, index)
				}
			}
			rule.Pools = kept
		case TraitsOf(rule.Kind).SurvivesRemoval && (rule.Kind != model.Together || !rule.OnArrival):
		case !whole(rule.B) || rule.Kind != model.Beside && !whole(rule.A):
			continue
		}
		part.Rules = append(part.Rules, rule)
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
		p.Pools = append(p.Pools, Pool{Homes: pool.Homes, Lost: pool.Lost})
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
