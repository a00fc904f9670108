package search

import (
	"math"
	"slices"

	"github.com/berth-planner/berth/model"
)

// breadth gives how many hosts, and items of an overloaded host, a step tries.
func (s *Search) breadth(confined bool) (hosts, items int) {
	switch {
	case s.thorough:
		return 2 * repairWidth, 5
	case s.triesSwapCandidates(confined):
		return repairWidth * 3 / 4, 3
	}
	return repairWidth, 3
}

// step is a shift of an item to a host, or a swap with an item there.
type step struct {
	item, host, other int32
	change            float64
	// sawBetterHost says that some host suits the item's rules better, room aside.
	sawBetterHost bool
}

// repair works on one open violation: it makes the best move that helps, or else
// makes the violation matter more.
func (s *Search) repair(confined bool) {
	s.steps++
	s.work += 20
	violation := s.anyOf(s.violated.items)
	best := step{item: none, change: tiny}
	if violation < int32(len(s.g.Hosts)) {
		best.change += float64(noise * s.random.Float64())
	}
	if index := violation - int32(len(s.g.Hosts)); index < 0 {
		s.relieve(violation, confined, &best)
	} else {
		if index == s.moveCap && len(s.violatedSoft[moves].items) > 0 {
			index = s.anyOf(s.violatedSoft[moves].items)
			violation = index + int32(len(s.g.Hosts))
		}
		if item, hints := s.itemToMove(index); item != none {
			bestDelta := s.bestDelta(s.typeOf(item))
			if rule := s.constraintAt(index); rule.watched && rule.Kind == model.Beside {
				bestDelta -= float64(rule.weight * float64(rule.broken))
			}
			s.findMove(item, hints, bestDelta, confined, &best)
		}
		if best.change > -tiny && !s.fail(index, best.sawBetterHost, confined) {
			return
		}
	}
	if best.change > -tiny {
		s.raise(violation, confined)
	}
	if best.item == none {
		return
	}
	from := s.host[best.item]
	s.move(best.item, best.host)
	s.tabuUntil[best.item] = s.steps + 1 + int64(s.below(tabuTenure))
	if best.other != none {
		s.move(best.other, from)
		s.tabuUntil[best.other] = s.steps + 1 + int64(s.below(tabuTenure))
	}
}

// relieve looks for a move off an overloaded host.
func (s *Search) relieve(host int32, confined bool, best *step) {
	residents := s.residents[host]
	if len(residents) == 0 {
		return
	}
	visit := s.tourOf(len(residents))
	_, left := s.breadth(confined)
	for range residents {
		s.work++
		if item := residents[visit.next()]; s.tabuUntil[item] <= s.steps && s.addsToOverload(item, host) {
			s.findMove(item, s.noHints(), 0, confined, best)
			if left--; left == 0 {
				return
			}
		}
	}
}

func (s *Search) addsToOverload(item, host int32) bool {
	for r, room := range s.roomOf(host) {
		if room.free < 0 && s.needsOf(item)[r] > 0 {
			return true
		}
	}
	return false
}

// candidateMove is an item that is uncounted while moves for it are priced.
type candidateMove struct {
	*itemType
	item, from int32
	confined   bool
	hosts      []int32 // to try
	// stay is its cost delta where it is, narrowStay a part of that, and bestCase the most that rules could give back.
	stay, narrowStay, bestCase float64
	// overloadPenalty is its host's with it, and relief the change without it.
	overloadPenalty, relief float64
}

// findMove improves on best with moves of one item to the hints and a sample.
func (s *Search) findMove(item int32, hints []int32, bestDelta float64, confined bool, best *step) {
	k, from := s.typeOf(item), s.host[item]
	hints = s.hintReceivers(s.hintPartners(hints, k, repairWidth))
	s.count(k, from, -1)
	l := candidateMove{itemType: k, item: item, from: from, confined: confined, stay: s.costDelta(k, from), overloadPenalty: s.weightedOverload(from)}
	if l.bestCase = math.Min(0, bestDelta-l.stay); k.wide > 0 {
		l.narrowStay = s.narrowDelta(k, from)
	}
	rooms := s.roomOf(from)
	for r := range rooms {
		l.relief += rooms[r].overloadPenalty(rooms[r].free + k.needs[r])
	}
	l.relief = float64(l.relief*(s.hostWeight[from]-s.itemWeight[item])) - l.overloadPenalty
	l.hosts = slices.DeleteFunc(hints, func(host int32) bool { return host == from || !s.admits(k, host, confined) })
	if !s.findShift(&l, best) {
		s.findSwap(&l, best)
	}
	s.count(k, from, 1)
}

// findShift adds a sample to the hints, and tries the item on each. It reports
// whether one takes it with no harm at all, which no swap would better by much.
func (s *Search) findShift(l *candidateMove, best *step) (clean bool) {
	region := &l.domain.allowed
	if l.preference != none && !s.oneIn(4) {
		region = &l.domain.preferred
	}
	hosts := s.sample(l.itemType, region, l.confined)
	width, _ := s.breadth(l.confined)
	for range width {
		if host := s.draw(&hosts, l.itemType); host != none && host != l.from {
			l.hosts = append(l.hosts, host)
		}
	}
	for _, host := range l.hosts {
		clean = s.tryShift(l, host, best) || clean
	}
	// Now and then a long look finds the rare host with room.
	const seldom = 16
	if clean || hosts.left < 8*width || !s.oneIn(seldom) {
		return clean
	}
	for range width * seldom * int(1+s.below(2)*s.below(seldom)) {
		host := s.draw(&hosts, l.itemType)
		if host == none || best.change < -tiny {
			break
		}
		clean = host != l.from && s.tryShift(l, host, best)
	}
	return clean
}

func (s *Search) findSwap(l *candidateMove, best *step) {
	bestCase := l.bestCase
	// Mostly, a host that the item's rules object to is not worth a swap. Sometimes
	// the swap is with the very item that they object to.
	wary := !s.oneIn(4)
	for _, host := range l.hosts {
		if bestCase < 0 || l.tenancy != nil || l.wide > 0 || l.pools != nil {
			gain := s.costDelta(l.itemType, host) - l.stay
			if best.sawBetterHost = best.sawBetterHost || gain < -tiny; wary {
				l.bestCase = gain
			}
		}
		s.trySwaps(l, host, best)
	}
	if l.bestCase = bestCase; s.triesSwapCandidates(l.confined) {
		for _, other := range s.swapCandidatesOf(l.itemType) {
			if host := s.host[other]; host != l.from && s.admits(l.itemType, host, l.confined) {
				s.work++
				s.tryResidents(l, host, int(s.residentIndex[other]), 1, best)
			}
		}
	}
}

func (s *Search) weightedOverload(host int32) float64 {
	if !s.violated.has(host) {
		return 0
	}
	return float64(s.overloadOf(host) * s.hostWeight[host])
}

func (s *Search) tryShift(l *candidateMove, host int32, best *step) (clean bool) {
	overloadPenalty := s.overloadWith(host, l.needs)
	change := l.relief + float64(overloadPenalty*(s.hostWeight[host]+s.itemWeight[l.item])) - s.weightedOverload(host)
	if change+l.bestCase >= best.change {
		return false
	}
	delta := s.costDelta(l.itemType, host)
	if change += delta - l.stay; change < best.change {
		best.item, best.host, best.other, best.change = l.item, host, none, change
	}
	return overloadPenalty == 0 && delta < tiny && change < -tiny
}

func (s *Search) trySwaps(l *candidateMove, host int32, best *step) {
	const mostPartners = 24
	if n := len(s.residents[host]); n > mostPartners {
		s.tryResidents(l, host, int(s.below(n-mostPartners+1)), mostPartners, best)
	} else {
		s.tryResidents(l, host, 0, n, best)
	}
}

// tryResidents prices swaps with a run of a host's residents.
func (s *Search) tryResidents(l *candidateMove, host int32, first, n int, best *step) {
	others, residentNeeds := s.residents[host][first:][:n], s.residentNeeds[host][first*s.resources:]
	s.work += int64(len(others))
	needs := l.needs
	here, there := s.roomOf(l.from)[:len(needs)], s.roomOf(host)[:len(needs)]
	before := l.overloadPenalty + s.weightedOverload(host)
	weightHere, weightThere := s.hostWeight[l.from]-s.itemWeight[l.item], s.hostWeight[host]+s.itemWeight[l.item]
	for i, other := range others {
		theirs := residentNeeds[i*len(needs):][:len(needs)]
		var overloadHere, overloadThere float64
		for r, need := range needs {
			more := need - theirs[r]
			overloadHere += here[r].overloadPenalty(here[r].free + more)
			overloadThere += there[r].overloadPenalty(there[r].free - more)
		}
		var itemWeight float64
		if l.confined {
			itemWeight = s.itemWeight[other]
		}
		change := float64(overloadHere*(weightHere+itemWeight)) + float64(overloadThere*(weightThere-itemWeight)) - before
		if change+l.bestCase >= best.change || change+l.bestCase > -tiny && !l.bare() || s.tabuUntil[other] > s.steps {
			continue
		}
		if k := s.typeOf(other); k != l.itemType && k.domain.allowed.Has(l.from) && change+l.bestCase+s.homeDelta(k, host, l.from) < best.change {
			if change += s.swapDelta(l, k, host); change < best.change {
				best.item, best.host, best.other, best.change = l.item, host, other, change
			}
		}
	}
}

func (s *Search) swapDelta(l *candidateMove, other *itemType, host int32) float64 {
	s.work += int64(2 + 2*len(other.shares) + 2*len(l.shares))
	change := math.Inf(1)
	s.count(other, host, -1)
	if s.admits(other, l.from, l.confined) {
		// Within one domain, a swap changes nothing for the rules of a wide scope.
		delta, stay := (*state).costDelta, l.stay
		if domainOf := s.g.Scopes[l.wideScope].DomainOf; l.wide > 0 && l.wideScope == other.wideScope && domainOf[host] == domainOf[l.from] {
			delta, stay = (*state).narrowDelta, l.narrowStay
		}
		change = delta(&s.state, l.itemType, host) - stay - delta(&s.state, other, host)
		s.count(l.itemType, host, 1)
		change += delta(&s.state, other, l.from)
		s.count(l.itemType, host, -1)
	}
	s.count(other, host, 1)
	return change
}
