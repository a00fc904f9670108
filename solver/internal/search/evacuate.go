package search

// Evacuate loses some hosts from the best plan and reinserts their units. It offers
// accept the new host of each unit that moved, first without disturbing any other
// and then after a short repair, and reports whether one was taken. The work grows
// with the units lost, and the best plan stays as it was.
//
// Spreads still compare the lost domains, so only accept can judge the result.
func (s *Search) Evacuate(lost []int32, accept func(moved map[int32]int32) bool) bool {
	s.rollBack()
	s.confined, s.pursued[penalty], s.pursued[moves] = false, false, false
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
	s.sampleBudget = len(s.g.Hosts) + 256*len(evicted)
	if !s.reinsert(evicted, nil) {
		return false
	}
	if accept(s.movedUnits()) {
		return true
	}
	for range 200 + 50*len(evicted) {
		if len(s.violated.items) == 0 {
			break
		}
		s.repair()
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
