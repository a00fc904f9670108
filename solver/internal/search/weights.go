package search

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// class says what a constraint's violations count towards.
type class int

const (
	penalty class = iota
	moves
	hard
)

func (c class) objective() model.Objective {
	return [...]model.Objective{model.Penalty, model.Moves}[c]
}

// weights say how much each overload and constraint matters now. One that resists
// mending gains weight until something else gives way, then slowly loses it.
type weights struct {
	level    [hard + 1]float64 // by class
	heaviest float64           // of the soft rules
	// homeShare is how much of their weight the moves have, which is less while they stand in the way of fewer hosts.
	homeShare float64
	nothing   []int64
	raised    bag // numbered as in violated
	raises    int

	// Among equal hosts an overload escapes its weight by changing host. So when
	// packing, items gain weight too, which multiplies the overload penalty of the host they are on.
	itemWeight, hostWeight []float64
	weightedItems          bag
}

func (s *state) setWeights(objectives []model.Objective) {
	// Each objective is priced well below those that matter more.
	const drop = 32
	level := 1.0
	s.itemWeight, s.weightedItems = make([]float64, len(s.host)), newBag(len(s.host))
	s.hostWeight = slices.Repeat([]float64{1}, len(s.g.Hosts))
	s.level[hard] = level
	for _, objective := range slices.Concat(objectives, []model.Objective{model.Moves, model.Penalty}) {
		for c := range hard {
			if c.objective() == objective && s.level[c] == 0 && (c != moves || len(s.pools) > 0) {
				s.level[c], level = level, level/drop
			}
		}
	}
	s.heaviest, s.homeShare = 1, 1
	for i := range s.g.Rules {
		s.heaviest = max(s.heaviest, float64(s.g.Rules[i].Weight))
	}
	for i := range s.constraints {
		s.constraints[i].weight = s.baseWeight(&s.constraints[i])
	}
	s.nothing = make([]int64, s.resources)
}

func (s *state) baseWeight(g *constraint) float64 {
	switch {
	case g.Kind == preferenceConstraint:
		return s.level[penalty] * min(2, s.types[g.owner].domain.heaviestPreference/s.heaviest) / 2
	case g.class == penalty:
		return s.level[penalty] * float64(g.Weight) / s.heaviest / 2
	case g.Kind == model.Stay, g.class == moves && s.level[moves] == s.level[hard]:
		return homeWeight
	case g.class == moves:
		return s.level[moves] / 2
	}
	return 1
}

// raise adds weight to an overloaded host or a constraint.
func (s *Search) raise(violation int32, confined bool) {
	if index := violation - int32(len(s.g.Hosts)); index >= 0 {
		constraint := s.constraintAt(index)
		constraint.weight += s.level[constraint.class]
		if constraint.Kind == movesConstraint && s.moveCap != none {
			constraint.weight += s.level[hard] / 2
		}
	} else {
		for _, item := range s.residents[violation] {
			if confined && s.typeOf(item).bare() {
				s.weighItem(item, itemRaise)
			}
		}
		rooms := s.roomOf(violation)
		for r := range rooms {
			if rooms[r].free < 0 {
				rooms[r].weight += float64(overloadRaise * s.scale[r])
			}
		}
	}
	s.raised.set(violation, true)
	if s.raises++; s.raises > 100+fadeEvery*len(s.raised.items) {
		s.raises = 0
		s.relax()
	}
}

func (s *Search) weighItem(item int32, by float64) {
	s.itemWeight[item] += by
	s.hostWeight[s.host[item]] += by
	s.weightedItems.set(item, s.itemWeight[item] > 0)
}

func (s *Search) relax() {
	fade := fade
	if s.thorough {
		fade = thoroughFade
	}
	for _, item := range slices.Backward(s.weightedItems.items) {
		loss := float64(s.itemWeight[item] * (1 - fade))
		if s.itemWeight[item] < itemRaise/8 {
			loss = s.itemWeight[item]
		}
		s.weighItem(item, -loss)
	}
	toward := func(weight *float64, base float64) (rests bool) {
		if *weight = base + float64(fade*(*weight-base)); *weight < 1.1*base {
			*weight = base
		}
		return *weight == base
	}
	for _, violation := range slices.Backward(s.raised.items) {
		rests := true
		if index := violation - int32(len(s.g.Hosts)); index >= 0 {
			rests = toward(&s.constraintAt(index).weight, s.baseWeight(s.constraintAt(index)))
		} else {
			for r, scale := range s.scale {
				rests = toward(&s.roomOf(violation)[r].weight, scale) && rests
			}
		}
		s.raised.set(violation, !rests)
	}
}
