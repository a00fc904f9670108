package search

// Restart loses some hosts from the best plan and rehouses their units. It offers
// accept the new host of each unit that moved, first without disturbing any other
// and then after a short repair, and reports whether one was taken. The work grows
// with the units lost, and the best plan stays as it was.
//
// Spreads still compare the lost domains, so only accept can judge the result.
func (s *Search) Restart(lost []int32, accept func(moved map[int32]int32) bool) bool {
	s.rollBack()
	s.confined, s.chased[penalty], s.chased[moves] = false, false, false
	defer func() {
		s.rollBack()
		clear(s.lost)
	}()
	var evicted []int32
	for _, host := range lost {
		s.lost.Add(host)
		evicted = append(evicted, s.residents[host]...)
	}
	for _, piece := range evicted {
		s.move(piece, none)
	}
	s.lookCredit = len(s.g.Hosts) + 256*len(evicted)
	if !s.rehouse(evicted, nil) {
		return false
	}
	if accept(s.movedUnits()) {
		return true
	}
	for range 200 + 50*len(evicted) {
		if len(s.open.items) == 0 {
			break
		}
		s.repair()
	}
	return accept(s.movedUnits())
}

func (s *Search) movedUnits() map[int32]int32 {
	moved := map[int32]int32{}
	for _, piece := range s.moved {
		if s.host[piece] != s.origin[piece] {
			for unit := range s.unitsOf(piece) {
				moved[unit] = s.host[piece]
			}
		}
	}
	return moved
}
