package search

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
)

// Evacuate loses some hosts from the best plan and reinserts their units. It offers
// accept the new host of each unit that moved, first without disturbing any other
// and then after a short repair, and reports whether one was taken. The work grows
// with the units lost, and the best plan stays as it was.
//
// Spreads still compare the lost domains, so only accept can judge the result.
func (s *Search) Evacuate(ctx context.Context, lost []int32, accept func(moved map[int32]int32) bool) bool {
	s.rollBack()
	s.pursued[penalty], s.pursued[moves] = false, false
	defer func() {
		s.rollBack()
		clear(s.lost)
	}()
	var evicted []int32
	for _, host := range lost {
		s.lost.Add(host)
		evicted = append(evicted, s.residents[host]...)
	}
	for _, item := range evicted {
		s.move(item, none)
	}
	s.sampleBudget = len(s.g.Hosts) + samplesPerItem*len(evicted)
	s.sortBySize(evicted)
	for some := range slices.Chunk(evicted, 256) {
		if clock.Expired(ctx) || !s.reinsert(some, nil, false) {
			return false
		}
	}
	if accept(s.movedUnits()) {
		return true
	}
	for step := 0; step < 200+50*len(evicted) && len(s.violated.items) > 0; step++ {
		if step%256 == 255 && clock.Expired(ctx) {
			return false
		}
		s.repair(false)
	}
	return accept(s.movedUnits())
}

func (s *Search) movedUnits() map[int32]int32 {
	moved := map[int32]int32{}
	for _, item := range s.moved {
		if s.host[item] != s.origin[item] {
			for unit := range s.unitsOf(item) {
				moved[unit] = s.host[item]
			}
		}
	}
	return moved
}
