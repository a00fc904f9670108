package search

import (
	"math"
	"slices"
)

const (
	// repairWidth is how many hosts a step samples.
	repairWidth = 16
	// tabu is the most steps for which a piece rests after it moved.
	tabu = 4
	// noise is the most that a move may make things worse by.
	noise = 0.5
)

// breadth gives how many hosts, and pieces of an overloaded host, a step tries.
func (s *Search) breadth() (hosts, pieces int) {
	switch {
	case s.thorough:
		return 2 * repairWidth, 5
	case s.triesKin():
		return repairWidth * 3 / 4, 3
	}
	return repairWidth, 3
}

// step is a shift of a piece to a host, or a swap with a piece there.
type step struct {
	piece, host, other int32
	change             float64
}

// repair works on one open trouble: it makes the best move that helps, or else
// makes the trouble matter more.
func (s *Search) repair() {
	s.steps++
	s.work += 20
	trouble := s.anyOf(s.open.items)
	best := step{piece: none, change: tiny}
	if trouble < int32(len(s.g.Hosts)) {
		best.change += float64(noise * s.random.Float64())
	}
	if index := trouble - int32(len(s.g.Hosts)); index < 0 {
		s.relieve(trouble, &best)
	} else {
		if index == s.moveCap && len(s.sore[moves].items) > 0 {
			index = s.anyOf(s.sore[moves].items)
			trouble = index + int32(len(s.g.Hosts))
		}
		s.hints, s.hopeful = s.hints[:0], false
		if piece := s.culprit(index); piece != none {
			s.findMove(piece, s.bargain(s.kindOf(piece)), &best)
		}
		if best.change > -tiny && !s.fail(index) {
			return
		}
	}
	if best.change > -tiny {
		s.raise(trouble)
	}
	if best.piece == none {
		return
	}
	from := s.host[best.piece]
	s.move(best.piece, best.host)
	s.restsUntil[best.piece] = s.steps + 1 + int64(s.below(tabu))
	if best.other != none {
		s.move(best.other, from)
		s.restsUntil[best.other] = s.steps + 1 + int64(s.below(tabu))
	}
}

// relieve looks for a move off an overloaded host.
func (s *Search) relieve(host int32, best *step) {
	residents := s.residents[host]
	if len(residents) == 0 {
		return
	}
	visit := s.tourOf(len(residents))
	_, left := s.breadth()
	for range residents {
		s.work++
		if piece := residents[visit.next()]; s.restsUntil[piece] <= s.steps && s.burdens(piece, host) {
			s.hints = s.hints[:0]
			s.findMove(piece, 0, best)
			if left--; left == 0 {
				return
			}
		}
	}
}

func (s *Search) burdens(piece, host int32) bool {
	for r, room := range s.roomOf(host) {
		if room.free < 0 && s.needsOf(piece)[r] > 0 {
			return true
		}
	}
	return false
}

// leaving is a piece that is uncounted while moves for it are priced.
type leaving struct {
	*kind
	piece, from int32
	// stay is its price where it is, and hope the most that rules could give back.
	stay, hope float64
	// strain is its host's with it, and relief the change without it.
	strain, relief float64
}

// findMove improves on best with moves of one piece to the hints and a sample.
func (s *Search) findMove(piece int32, bargain float64, best *step) {
	k, from := s.kindOf(piece), s.host[piece]
	s.hintCompany(k, repairWidth)
	s.count(k, from, -1)
	l := leaving{kind: k, piece: piece, from: from, stay: s.price(k, from), strain: s.heatedStrain(from)}
	l.hope = math.Min(0, bargain-l.stay)
	rooms := s.roomOf(from)
	for r := range rooms {
		l.relief += rooms[r].strain(rooms[r].free + k.needs[r])
	}
	l.relief = float64(l.relief*(s.hostHeat[from]-s.heat[piece])) - l.strain
	s.hints = slices.DeleteFunc(s.hints, func(host int32) bool { return host == from || !s.admits(k, host) })
	if !s.findShift(&l, best) {
		s.findSwap(&l, best)
	}
	s.count(k, from, 1)
}

// findShift adds a sample to the hints, and tries the piece on each. It reports
// whether one takes it with no harm at all, which no swap would better by much.
func (s *Search) findShift(l *leaving, best *step) (clean bool) {
	region := &l.reach.allowed
	if l.wish != none && !s.oneIn(4) {
		region = &l.reach.liked
	}
	hosts := s.sample(l.kind, region)
	width, _ := s.breadth()
	for range width {
		if host := s.draw(&hosts, l.kind); host != none && host != l.from {
			s.hints = append(s.hints, host)
		}
	}
	for _, host := range s.hints {
		clean = s.tryShift(l, host, best) || clean
	}
	// Now and then a long look finds the rare host with room.
	const seldom = 16
	if clean || hosts.left < 8*width || !s.oneIn(seldom) {
		return clean
	}
	for range width * seldom * int(1+s.below(2)*s.below(seldom)) {
		host := s.draw(&hosts, l.kind)
		if host == none || best.change < -tiny {
			break
		}
		clean = host != l.from && s.tryShift(l, host, best)
	}
	return clean
}

func (s *Search) findSwap(l *leaving, best *step) {
	hope := l.hope
	// Mostly, a host that the piece's rules object to is not worth a swap. Sometimes
	// the swap is with the very piece that they object to.
	wary := !s.oneIn(4)
	for _, host := range s.hints {
		if hope < 0 {
			gain := s.price(l.kind, host) - l.stay
			if s.hopeful = s.hopeful || gain < -tiny; wary {
				l.hope = gain
			}
		}
		s.trySwaps(l, host, best)
	}
	if l.hope = hope; s.triesKin() {
		for _, other := range s.kinOf(l.kind) {
			if host := s.host[other]; host != l.from && s.admits(l.kind, host) {
				s.work++
				s.trySeats(l, host, int(s.seat[other]), 1, best)
			}
		}
	}
}

func (s *Search) heatedStrain(host int32) float64 {
	if !s.open.has(host) {
		return 0
	}
	return float64(s.strainOf(host) * s.hostHeat[host])
}

func (s *Search) tryShift(l *leaving, host int32, best *step) (clean bool) {
	strain := s.strainWith(host, l.needs)
	change := l.relief + float64(strain*(s.hostHeat[host]+s.heat[l.piece])) - s.heatedStrain(host)
	if change+l.hope >= best.change {
		return false
	}
	price := s.price(l.kind, host)
	if change += price - l.stay; change < best.change {
		*best = step{l.piece, host, none, change}
	}
	return strain == 0 && price < tiny && change < -tiny
}

func (s *Search) trySwaps(l *leaving, host int32, best *step) {
	const mostPartners = 24
	if n := len(s.residents[host]); n > mostPartners {
		s.trySeats(l, host, int(s.below(n-mostPartners+1)), mostPartners, best)
	} else {
		s.trySeats(l, host, 0, n, best)
	}
}

// trySeats prices swaps with a run of a host's residents.
func (s *Search) trySeats(l *leaving, host int32, first, n int, best *step) {
	others, cargo := s.residents[host][first:][:n], s.cargo[host][first*s.resources:]
	s.work += int64(len(others))
	needs := l.needs
	here, there := s.roomOf(l.from)[:len(needs)], s.roomOf(host)[:len(needs)]
	before := l.strain + s.heatedStrain(host)
	heatHere, heatThere := s.hostHeat[l.from]-s.heat[l.piece], s.hostHeat[host]+s.heat[l.piece]
	for i, other := range others {
		theirs := cargo[i*len(needs):][:len(needs)]
		var strainHere, strainThere float64
		for r, need := range needs {
			more := need - theirs[r]
			strainHere += here[r].strain(here[r].free + more)
			strainThere += there[r].strain(there[r].free - more)
		}
		var heat float64
		if s.confined {
			heat = s.heat[other]
		}
		change := float64(strainHere*(heatHere+heat)) + float64(strainThere*(heatThere-heat)) - before
		if change+l.hope >= best.change || change+l.hope > -tiny && !l.bare() || s.restsUntil[other] > s.steps {
			continue
		}
		if k := s.kindOf(other); k != l.kind && k.reach.allowed.Has(l.from) {
			if change += s.priceSwap(l, k, host); change < best.change {
				*best = step{l.piece, host, other, change}
			}
		}
	}
}

func (s *Search) priceSwap(l *leaving, other *kind, host int32) float64 {
	s.work += int64(2 + 2*len(other.shares) + 2*len(l.shares))
	change := math.Inf(1)
	s.count(other, host, -1)
	if s.admits(other, l.from) {
		change = s.price(l.kind, host) - l.stay - s.price(other, host)
		s.count(l.kind, host, 1)
		change += s.price(other, l.from)
		s.count(l.kind, host, -1)
	}
	s.count(other, host, 1)
	return change
}
