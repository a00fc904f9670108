package search

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// state is an assignment with all that follows from it: each host's load, each
// rule's violations and the cost. It makes and prices moves, and chooses none.
type state struct {
	g    *ground.Problem
	work int64
	items
	hosts
	constraintSet
	weights
	journal
}

// setUp makes the state in which no item is placed.
func (s *state) setUp(objectives []model.Objective) {
	s.formItems()
	s.listHosts()
	s.addConstraints()
	s.findDomains()
	s.finishConstraints(objectives)
	s.origin = filled(len(s.host), none)
}
