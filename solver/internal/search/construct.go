package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/model"
)

// construct places every item: where it was, or else on the best of a sample.
func (s *Search) construct(ctx context.Context) bool {
	order := s.buildOrder()
	if !s.placePinned() {
		return false
	}
	s.placeAtHome(order)
	if s.packsFirst() {
		s.openCheapest()
	}
	// Long looks for a clean host are rationed, or a crowded problem would be quadratic.
	s.sampleBudget = 256*len(s.host) + 64*len(s.g.Hosts)
	for _, index := range order {
		k := &s.types[index]
		for item := k.first; item < k.first+k.count; item++ {
			if item%256 == 0 && clock.Expired(ctx) {
				return false
			}
			s.hints = s.hints[:0]
			if s.host[item] == none && !s.place(item) && !s.openFor(item) {
				s.stuck = k.groups[0]
				return false
			}
		}
	}
	s.built, s.fewestBroken = true, s.hardBroken
	return true
}

// chooseBuildWidth samples more hosts for each item the fuller they will be,
// where a careless choice costs more to repair than a careful one to make.
func (s *Search) chooseBuildWidth() int {
	fill := 0.0
	for r, demand := range s.demand {
		supply := tiny
		for _, host := range s.g.Hosts {
			supply += float64(host.Capacity[r])
		}
		fill = max(fill, demand/supply)
	}
	const narrowest, widest = 10, 64
	if s.packs || len(s.g.Hosts) <= widest {
		return widest
	}
	return max(narrowest, int(min(widest, 2.5/max(tiny, 1-fill))))
}

func (s *Search) placePinned() bool {
	for item := range int32(len(s.host)) {
		if k := s.typeOf(item); k.pinned && s.host[item] == none {
			host := s.pinOf(item)
			if host == none || !s.admits(k, host) {
				s.stuck = k.groups[0]
				return false
			}
			s.move(item, host)
		}
	}
	return true
}

// placeAtHome leaves every item that can stay where it was.
func (s *Search) placeAtHome(order []int32) {
	if len(s.pools) == 0 {
		return
	}
	// An item that spans several pools has the fewest homes that suit all its units.
	order = slices.Clone(order)
	slices.SortStableFunc(order, func(a, b int32) int { return len(s.types[b].pools) - len(s.types[a].pools) })
	for _, index := range order {
		k := &s.types[index]
		ambiguous := s.start == nil || slices.ContainsFunc(k.pools, func(p poolShare) bool { return p.ambiguous })
		for item := k.first; item < k.first+k.count && !k.pinned; item++ {
			s.hints = s.hints[:0]
			start := s.startOf(item)
			if start != none {
				s.hints = append(s.hints, start)
			}
			if ambiguous {
				s.hintHomes(k)
			}
			best := choice{host: none, delta: math.Inf(1)}
			for _, host := range s.hints {
				if s.admits(k, host) && slices.ContainsFunc(k.pools, func(p poolShare) bool { return p.homeGain(host, p.units) > 0 }) {
					best.consider(choice{host, s.overloadWith(host, k.needs) - s.overloadOf(host) + s.costDelta(k, host), k.replicaCounts.crowding(host)})
				}
			}
			if best.host != none {
				s.move(item, best.host)
			}
		}
	}
}

// buildOrder puts the item types with least choice first, and followers right after
// those they follow.
func (s *Search) buildOrder() []int32 {
	type urgency struct {
		itemType, choice int32
		size             float64
	}
	ranked, followers := make([]urgency, len(s.types)), make([][]int32, len(s.types))
	follows := make([]bool, len(s.types))
	for i := range int32(len(s.types)) {
		k := &s.types[i]
		u := urgency{itemType: i, choice: int32(len(s.g.Hosts)), size: s.normalisedSize(k)}
		if few := 8 * k.domain.preferred.size; few <= len(s.g.Hosts) || k.tied && s.g.PreferTaken {
			u.choice = int32(k.domain.preferred.size)
		}
		for _, e := range k.effects {
			rule := s.constraintAt(e.index)
			if rule.Kind == model.Isolate && e.A > 0 {
				u.choice -= int32(len(s.g.Hosts)) * min(1, max(0, u.choice))
			} else if rule.Kind == model.Beside && e.A > 0 && e.B == 0 && !follows[i] && len(s.g.Sets[rule.B]) > 0 {
				leader := s.typeOfGroup[s.g.Sets[rule.B][len(s.g.Sets[rule.B])-1]]
				follows[i], followers[leader] = true, append(followers[leader], i)
			}
		}
		ranked[i] = u
	}
	slices.SortFunc(ranked, func(a, b urgency) int {
		return cmp.Or(cmp.Compare(a.choice, b.choice), cmp.Compare(b.size, a.size), cmp.Compare(a.itemType, b.itemType))
	})
	order, listed := make([]int32, 0, len(ranked)), make([]bool, len(ranked))
	for _, leadersOnly := range []bool{true, false} {
		for _, u := range ranked {
			if leadersOnly && follows[u.itemType] {
				continue
			}
			for queue := []int32{u.itemType}; len(queue) > 0; queue = queue[1:] {
				if !listed[queue[0]] {
					listed[queue[0]], order, queue = true, append(order, queue[0]), append(queue, followers[queue[0]]...)
				}
			}
		}
	}
	return order
}

// choice is a host for an item: the lowest cost delta wins, then the lowest tie-break.
type choice struct {
	host            int32
	delta, tieBreak float64
}

// tiny is below any real difference in cost delta, and above rounding.
const tiny = 1e-12

func (c *choice) consider(other choice) {
	if other.delta < c.delta-tiny || other.delta < c.delta+tiny && other.tieBreak < c.tieBreak {
		*c = other
	}
}

// place puts a lifted item on a good host, unless none admits it.
func (s *Search) place(item int32) bool {
	k := s.typeOf(item)
	best, bestDelta := choice{host: none, delta: math.Inf(1)}, s.bestDelta(k)
	try := func(host int32) {
		overloadPenalty := s.overloadWith(host, k.needs)
		if overloadPenalty > 0 {
			// Any overload is worse than a preference, however slight.
			overloadPenalty += 1 - s.overloadOf(host)
		}
		if overloadPenalty+bestDelta > best.delta+tiny {
			return
		}
		tieBreak := s.buildTieBreak(k, host)
		if overloadPenalty+bestDelta < best.delta-tiny || tieBreak < best.tieBreak {
			best.consider(choice{host, overloadPenalty + s.costDelta(k, host), tieBreak})
		}
	}
	s.hintPartners(k, 2*s.buildWidth)
	s.hintOverflow()
	for _, host := range s.hints {
		if s.admits(k, host) {
			try(host)
		}
	}
	regions := []*region{&k.domain.preferred, &k.domain.allowed}
	if k.preference == none {
		regions = regions[1:]
	}
	clean := s.spreadDelta(k) + tiny + k.acceptedCost
	for _, from := range regions {
		hosts := s.sample(k, from)
		for samples := 0; samples < s.buildWidth || best.delta > clean && s.maySampleMore(samples, best.host); samples++ {
			host := s.draw(&hosts, k)
			if host == none {
				break
			}
			try(host)
		}
		if best.delta <= clean {
			break
		}
	}
	if preferenceCost := best.delta - clean; preferenceCost > 0 && preferenceCost+k.acceptedCost < s.level[hard] && !s.built {
		k.acceptedCost += preferenceCost
	}
	if best.host != none {
		s.move(item, best.host)
	}
	return best.host != none
}

// maySampleMore rations the look for a clean host.
func (s *Search) maySampleMore(samples int, best int32) bool {
	const always = 96
	if samples < always || best == none {
		return true
	}
	s.sampleBudget--
	return s.sampleBudget > 0 && (samples < 4*always || len(s.violated.items) == 0)
}
