package search

import "slices"

// NeighbourhoodSeeds gives the units behind one violation of a search that has no plan yet.
// Heavier violations are likelier.
func (s *Search) NeighbourhoodSeeds() (units []int32) {
	for _, item := range s.seedItems() {
		units = slices.AppendSeq(units, s.unitsOf(item))
	}
	return units
}

func (s *Search) seedItems() []int32 {
	if s.stuck != none {
		return []int32{s.types[s.typeOfGroup[s.stuck]].first}
	}
	hosts, worst, heaviest := int32(len(s.g.Hosts)), int32(none), 0.0
	weigh := func(violation int32, weight float64) {
		if weight *= 1 + s.random.Float64(); weight > heaviest {
			worst, heaviest = violation, weight
		}
	}
	for _, violation := range s.violated.items {
		if violation < hosts {
			weigh(violation, s.overloadOf(violation))
		} else if constraint := s.constraintAt(violation - hosts); constraint.class == hard {
			weigh(violation, constraint.weight)
		}
	}
	switch {
	case worst == none:
		return nil
	case worst < hosts:
		return s.residents[worst]
	}
	s.steps += tabuTenure + 1 // so that no item is tabu
	if item, _ := s.itemToMove(worst - hosts); item != none {
		return []int32{item}
	} else if constraint := s.constraintAt(worst - hosts); constraint.a != nil {
		return s.membersOf(constraint.A)[:1]
	}
	return nil
}
