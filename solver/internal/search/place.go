package search

import (
	"cmp"
	"math"
	"slices"
)

// choice is a host for an item: the lowest cost delta wins, then the lowest tie-break.
type choice struct {
	host            int32
	delta, tieBreak float64
}

var noChoice = choice{host: none, delta: math.Inf(1)}

// tiny is below any real difference in cost delta, and above rounding.
const tiny = 1e-12

func (c *choice) consider(other choice) {
	if other.delta < c.delta-tiny || other.delta < c.delta+tiny && other.tieBreak < c.tieBreak {
		*c = other
	}
}

// placement is the look for a host for one lifted item.
type placement struct {
	*itemType
	choice
	confined bool
	// bestDelta is the most that it can hope for, and cleanDelta what it settles for.
	bestDelta, cleanDelta float64
}

func (s *Search) newPlacement(item int32, confined bool) placement {
	k := s.typeOf(item)
	s.memo.forget()
	return placement{k, noChoice, confined, s.bestDelta(k), s.spreadDelta(k) + tiny + k.acceptedCost}
}

func (p *placement) clean() bool { return p.delta <= p.cleanDelta }

func (s *Search) try(p *placement, host int32) {
	overloadPenalty := s.overloadWith(host, p.needs)
	if overloadPenalty > 0 {
		// Any overload is worse than a preference, however slight.
		overloadPenalty += 1 - s.overloadOf(host)
	}
	if overloadPenalty+p.bestDelta > p.delta+tiny {
		return
	}
	tieBreak := s.buildTieBreak(p.itemType, host, p.confined)
	if overloadPenalty+p.bestDelta < p.delta-tiny || tieBreak < p.tieBreak {
		p.consider(choice{host, overloadPenalty + s.costDelta(p.itemType, host), tieBreak})
	}
}

func (s *Search) tryHints(p *placement, hints []int32) {
	for _, host := range hints {
		if s.admits(p.itemType, host, p.confined) {
			s.try(p, host)
		}
	}
}

// place puts a lifted item on a good host, unless none admits it.
func (s *Search) place(item int32, hints []int32, confined bool) bool {
	p := s.newPlacement(item, confined)
	if s.choose(&p, hints); p.host != none {
		s.move(item, p.host)
	}
	return p.host != none
}

// choose tries the hints, the hosts of partners, and a sample.
func (s *Search) choose(p *placement, hints []int32) {
	k, width := p.itemType, s.buildWidth
	if p.confined {
		width = widestSample
	}
	s.tryHints(p, s.hintPartners(hints, k, 2*width))
	if p.clean() && k.tenancy != nil && !s.grows(k) {
		return
	}
	regions := []*region{&k.domain.preferred, &k.domain.allowed}
	if k.preference == none {
		regions = regions[1:]
	}
	for _, from := range regions {
		hosts := s.sample(k, from, p.confined)
		for samples := 0; samples < width || !p.clean() && s.maySampleMore(samples, p.host); samples++ {
			host := s.draw(&hosts, k)
			if host == none {
				break
			}
			s.try(p, host)
		}
		if p.clean() {
			return
		}
	}
	if preferenceCost := p.delta - p.cleanDelta; preferenceCost+k.acceptedCost < s.level[hard] && !s.built {
		k.acceptedCost += preferenceCost
	}
}

// maySampleMore rations the look for a clean host, or a crowded problem would be quadratic.
func (s *Search) maySampleMore(samples int, best int32) bool {
	if samples < longSample || best == none {
		return true
	}
	s.sampleBudget--
	return s.sampleBudget > 0 && (samples < 4*longSample || len(s.violated.items) <= len(s.g.Hosts)/100)
}

// sortBySize puts the largest items first.
func (s *Search) sortBySize(items []int32) {
	slices.SortFunc(items, func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.normalisedSize(s.typeOf(b)), s.normalisedSize(s.typeOf(a))), cmp.Compare(a, b))
	})
}

// reinsert places lifted items, and tries the given hosts too.
func (s *Search) reinsert(lifted, hosts []int32, confined bool) bool {
	for _, item := range lifted {
		if !s.place(item, append(s.noHints(), hosts...), confined) {
			return false
		}
	}
	return true
}
