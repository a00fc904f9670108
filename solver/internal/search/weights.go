package search

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// class says what a goal's violations count towards.
type class int

const (
	penalty class = iota
	moves
	hard
)

func (c class) objective() model.Objective {
	return [...]model.Objective{model.Penalty, model.Moves}[c]
}

// weights say how much each overload and goal matters now. One that resists
// mending gains weight until something else gives way, then slowly loses it.
type weights struct {
	level    [hard + 1]float64 // by class
	heaviest float64           // of the soft rules
	nothing  []int64
	raised   bag // numbered as in open
	raises   int

	// Among equal hosts an overload escapes its weight by changing host. So when
	// packing, pieces heat up too, and multiply the strain of the host they are on.
	heat, hostHeat []float64
	heated         bag
}

const (
	overloadRaise = 0.5 // in average pieces
	heatRaise     = 0.5
	// Raised weights fade once each has been raised this often, on average.
	fadeEvery = 6
)

func (s *Search) setWeights() {
	// Each objective is priced well below those that matter more.
	const drop = 32
	level := 1.0
	s.heat, s.heated = make([]float64, len(s.host)), newBag(len(s.host))
	s.hostHeat = slices.Repeat([]float64{1}, len(s.g.Hosts))
	s.level[hard] = level
	for _, objective := range slices.Concat(s.objectives, []model.Objective{model.Moves, model.Penalty}) {
		for c := range hard {
			if c.objective() == objective && s.level[c] == 0 && (c != moves || len(s.pools) > 0) {
				s.level[c], level = level, level/drop
			}
		}
	}
	s.heaviest = 1
	for i := range s.g.Rules {
		s.heaviest = max(s.heaviest, float64(s.g.Rules[i].Weight))
	}
	for i := range s.goals {
		s.goals[i].weight = s.baseWeight(&s.goals[i])
	}
	s.nothing = make([]int64, s.resources)
}

func (s *Search) baseWeight(g *goal) float64 {
	switch {
	case g.Kind == wishGoal:
		return s.level[penalty] * min(2, s.kinds[g.owner].reach.keenest/s.heaviest) / 2
	case g.class == penalty:
		return s.level[penalty] * float64(g.Weight) / s.heaviest / 2
	case g.class == moves && s.level[moves] == s.level[hard]:
		// A unit leaves home only for a trouble that has resisted all else for a while.
		return 8
	case g.class == moves:
		return s.level[moves] / 2
	}
	return 1
}

// raise adds weight to an overloaded host or a goal.
func (s *Search) raise(trouble int32) {
	if index := trouble - int32(len(s.g.Hosts)); index >= 0 {
		goal := s.goal(index)
		goal.weight += s.level[goal.class]
		if goal.Kind == homeGoal && s.moveCap != none {
			goal.weight += s.level[hard] / 2
		}
	} else {
		for _, piece := range s.residents[trouble] {
			if s.confined && s.kindOf(piece).bare() {
				s.warm(piece, heatRaise)
			}
		}
		rooms := s.roomOf(trouble)
		for r := range rooms {
			if rooms[r].free < 0 {
				rooms[r].weight += float64(overloadRaise * s.grain[r])
			}
		}
	}
	s.raised.set(trouble, true)
	if s.raises++; s.raises > 100+fadeEvery*len(s.raised.items) {
		s.raises = 0
		s.relax()
	}
}

func (s *Search) warm(piece int32, by float64) {
	s.heat[piece] += by
	s.hostHeat[s.host[piece]] += by
	s.heated.set(piece, s.heat[piece] > 0)
}

func (s *Search) relax() {
	fade := 0.9
	if s.thorough {
		fade = 0.98
	}
	for _, piece := range slices.Backward(s.heated.items) {
		loss := float64(s.heat[piece] * (1 - fade))
		if s.heat[piece] < heatRaise/8 {
			loss = s.heat[piece]
		}
		s.warm(piece, -loss)
	}
	toward := func(weight *float64, base float64) (rests bool) {
		if *weight = base + float64(fade*(*weight-base)); *weight < 1.1*base {
			*weight = base
		}
		return *weight == base
	}
	for _, trouble := range slices.Backward(s.raised.items) {
		rests := true
		if index := trouble - int32(len(s.g.Hosts)); index >= 0 {
			rests = toward(&s.goal(index).weight, s.baseWeight(s.goal(index)))
		} else {
			for r, grain := range s.grain {
				rests = toward(&s.roomOf(trouble)[r].weight, grain) && rests
			}
		}
		s.raised.set(trouble, !rests)
	}
}
