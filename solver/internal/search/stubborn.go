package search

import "slices"

// Stubborn gives the units behind one trouble of a search that has no plan yet.
// Heavier troubles are likelier.
func (s *Search) Stubborn() (units []int32) {
	for _, piece := range s.stubbornPieces() {
		units = slices.AppendSeq(units, s.unitsOf(piece))
	}
	return units
}

func (s *Search) stubbornPieces() []int32 {
	if s.stuck != none {
		return []int32{s.kinds[s.kindOfGroup[s.stuck]].first}
	}
	hosts, worst, heaviest := int32(len(s.g.Hosts)), int32(none), 0.0
	weigh := func(trouble int32, weight float64) {
		if weight *= 1 + s.random.Float64(); weight > heaviest {
			worst, heaviest = trouble, weight
		}
	}
	for _, trouble := range s.open.items {
		if trouble < hosts {
			weigh(trouble, s.strainOf(trouble))
		} else if goal := s.goal(trouble - hosts); goal.class == hard {
			weigh(trouble, goal.weight)
		}
	}
	switch {
	case worst == none:
		return nil
	case worst < hosts:
		return s.residents[worst]
	}
	s.steps += tabu + 1 // so that no piece is resting
	if piece := s.culprit(worst - hosts); piece != none {
		return []int32{piece}
	} else if goal := s.goal(worst - hosts); goal.a != nil {
		return s.membersOf(goal.A)[:1]
	}
	return nil
}
