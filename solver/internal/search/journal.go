package search

import "github.com/berth-planner/berth/model"

// journal is the way back to the best plan.
type journal struct {
	found   bool
	best    model.Cost
	origin  []int32 // by item: its host in the best plan if it has moved since, or none
	moved   []int32
	shifted bag // soft constraints whose count or tolerance has changed since
}

// commit makes the present assignment, which must be a plan, the best one.
func (s *Search) commit() {
	s.found, s.best, s.fewestBroken = true, s.cost, 0
	s.clearJournal()
}

func (s *Search) rollBack() {
	if s.found {
		for _, item := range s.moved {
			if s.host[item] != s.origin[item] {
				s.move(item, s.origin[item])
			}
		}
		s.clearJournal()
	}
}

func (s *Search) clearJournal() {
	for _, item := range s.moved {
		s.origin[item] = none
	}
	s.moved = s.moved[:0]
	for len(s.shifted.items) > 0 {
		index := s.shifted.items[0]
		constraint := s.constraintAt(index)
		constraint.tolerated, constraint.weight = constraint.broken, s.baseWeight(constraint)
		s.updateViolated(index)
		s.shifted.set(index, false)
	}
	s.stepsLeft = 0
}
