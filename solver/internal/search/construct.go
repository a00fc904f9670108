package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/model"
)

// construct places every piece: where it was, or else on the best of a sample.
func (s *Search) construct(ctx context.Context) bool {
	order := s.buildOrder()
	if !s.placePinned() {
		return false
	}
	s.placeAtHome(order)
	if s.packsFirst() {
		s.inviteCheapest()
	}
	// Long looks for a clean host are rationed, or a crowded problem would be quadratic.
	s.lookCredit = 256*len(s.host) + 64*len(s.g.Hosts)
	for _, index := range order {
		k := &s.kinds[index]
		for piece := k.first; piece < k.first+k.count; piece++ {
			if piece%256 == 0 && clock.Expired(ctx) {
				return false
			}
			s.hints = s.hints[:0]
			if s.host[piece] == none && !s.place(piece) && !s.inviteFor(piece) {
				s.stuck = k.groups[0]
				return false
			}
		}
	}
	s.built, s.fewestBroken = true, s.hardBroken
	return true
}

// chooseBuildWidth samples more hosts for each piece the fuller they will be,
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
	for piece := range int32(len(s.host)) {
		if k := s.kindOf(piece); k.pinned && s.host[piece] == none {
			host := s.pinOf(piece)
			if host == none || !s.admits(k, host) {
				s.stuck = k.groups[0]
				return false
			}
			s.move(piece, host)
		}
	}
	return true
}

// placeAtHome leaves every piece that can stay where it was.
func (s *Search) placeAtHome(order []int32) {
	if len(s.pools) == 0 {
		return
	}
	// A piece that spans several pools has the fewest homes that suit all its units.
	order = slices.Clone(order)
	slices.SortStableFunc(order, func(a, b int32) int { return len(s.kinds[b].pools) - len(s.kinds[a].pools) })
	for _, index := range order {
		k := &s.kinds[index]
		choosy := s.start == nil || slices.ContainsFunc(k.pools, func(p poolShare) bool { return p.choosy })
		for piece := k.first; piece < k.first+k.count && !k.pinned; piece++ {
			s.hints = s.hints[:0]
			start := s.startOf(piece)
			if start != none {
				s.hints = append(s.hints, start)
			}
			if choosy {
				s.hintHomes(k)
			}
			best := choice{host: none, price: math.Inf(1)}
			for _, host := range s.hints {
				if s.admits(k, host) && slices.ContainsFunc(k.pools, func(p poolShare) bool { return p.housed(host, p.units) > 0 }) {
					best.consider(choice{host, s.strainWith(host, k.needs) - s.strainOf(host) + s.price(k, host), k.flock.crowding(host)})
				}
			}
			if best.host != none {
				s.move(piece, best.host)
			}
		}
	}
}

// buildOrder puts the kinds with least choice first, and followers right after
// those they follow.
func (s *Search) buildOrder() []int32 {
	type urgency struct {
		kind, choice int32
		size         float64
	}
	ranked, followers := make([]urgency, len(s.kinds)), make([][]int32, len(s.kinds))
	follows := make([]bool, len(s.kinds))
	for i := range int32(len(s.kinds)) {
		k := &s.kinds[i]
		u := urgency{kind: i, choice: int32(len(s.g.Hosts)), size: s.bulk(k)}
		if few := 8 * k.reach.liked.size; few <= len(s.g.Hosts) || k.tied && s.g.PreferTaken {
			u.choice = int32(k.reach.liked.size)
		}
		for _, e := range k.effects {
			rule := s.goal(e.goal)
			if rule.Kind == model.Isolate && e.A > 0 {
				u.choice -= int32(len(s.g.Hosts)) * min(1, max(0, u.choice))
			} else if rule.Kind == model.Beside && e.A > 0 && e.B == 0 && !follows[i] && len(s.g.Sets[rule.B]) > 0 {
				leader := s.kindOfGroup[s.g.Sets[rule.B][len(s.g.Sets[rule.B])-1]]
				follows[i], followers[leader] = true, append(followers[leader], i)
			}
		}
		ranked[i] = u
	}
	slices.SortFunc(ranked, func(a, b urgency) int {
		return cmp.Or(cmp.Compare(a.choice, b.choice), cmp.Compare(b.size, a.size), cmp.Compare(a.kind, b.kind))
	})
	order, listed := make([]int32, 0, len(ranked)), make([]bool, len(ranked))
	for _, leadersOnly := range []bool{true, false} {
		for _, u := range ranked {
			if leadersOnly && follows[u.kind] {
				continue
			}
			for queue := []int32{u.kind}; len(queue) > 0; queue = queue[1:] {
				if !listed[queue[0]] {
					listed[queue[0]], order, queue = true, append(order, queue[0]), append(queue, followers[queue[0]]...)
				}
			}
		}
	}
	return order
}

// choice is a host for a piece: the lowest price wins, then the lowest distaste.
type choice struct {
	host            int32
	price, distaste float64
}

// tiny is below any real difference in price, and above rounding.
const tiny = 1e-12

func (c *choice) consider(other choice) {
	if other.price < c.price-tiny || other.price < c.price+tiny && other.distaste < c.distaste {
		*c = other
	}
}

// place puts a lifted piece on a good host, unless none admits it.
func (s *Search) place(piece int32) bool {
	k := s.kindOf(piece)
	best, bargain := choice{host: none, price: math.Inf(1)}, s.bargain(k)
	try := func(host int32) {
		strain := s.strainWith(host, k.needs)
		if strain > 0 {
			// Any overload is worse than a preference, however slight.
			strain += 1 - s.strainOf(host)
		}
		if strain+bargain > best.price+tiny {
			return
		}
		distaste := s.distaste(k, host)
		if strain+bargain < best.price-tiny || distaste < best.distaste {
			best.consider(choice{host, strain + s.price(k, host), distaste})
		}
	}
	s.hintCompany(k, 2*s.buildWidth)
	for _, host := range s.hints {
		if s.admits(k, host) {
			try(host)
		}
	}
	regions := []*region{&k.reach.liked, &k.reach.allowed}
	if k.wish == none {
		regions = regions[1:]
	}
	clean := s.owed(k) + tiny + k.resigned
	for _, from := range regions {
		hosts := s.sample(k, from)
		for looks := 0; looks < s.buildWidth || best.price > clean && s.mayLookOn(looks, best.host); looks++ {
			host := s.draw(&hosts, k)
			if host == none {
				break
			}
			try(host)
		}
		if best.price <= clean {
			break
		}
	}
	if regret := best.price - clean; regret > 0 && regret+k.resigned < s.level[hard] && !s.built {
		k.resigned += regret
	}
	if best.host != none {
		s.move(piece, best.host)
	}
	return best.host != none
}

// mayLookOn rations the look for a clean host.
func (s *Search) mayLookOn(looks int, best int32) bool {
	const always = 96
	if looks < always || best == none {
		return true
	}
	s.lookCredit--
	return s.lookCredit > 0 && (looks < 4*always || len(s.open.items) == 0)
}
