package search

import (
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// exchange gives up some hosts for others.
type exchange struct{ out, in []int32 }

// allowance is what exchanges may still use up.
type allowance struct {
	room  []float64 // by resource
	moves int64
}

func (s *Search) allowance() allowance {
	left := allowance{make([]float64, s.resources), math.MaxInt64}
	for _, host := range s.used.items {
		for r, room := range s.roomOf(host) {
			left.room[r] += float64(room.free)
		}
	}
	s.work += int64(len(s.used.items) / 2)
	if s.moveCap != none {
		left.moves = s.g.MaxMoves - s.cost.Moves
	}
	if slices.Contains(s.objectives[:s.objective], model.Moves) {
		left.moves = 0
	}
	return left
}

// closeHosts perturbs the plan by emptying some hosts, perhaps for cheaper ones. It makes up
// to that many exchanges at once.
func (s *Search) closeHosts(batch int) {
	left := s.allowance()
	var all exchange
	for range batch {
		var best exchange
		easiest := 0.0
		for range 1 + s.below(2*proposals) {
			t := s.propose()
			if ease := s.ease(t, left); ease > easiest {
				best, easiest = t, ease
			}
		}
		for _, host := range best.in {
			s.open.set(host, true)
			s.credit(&left, host, 1)
		}
		for _, host := range best.out {
			s.open.set(host, false)
			s.credit(&left, host, -1)
		}
		all = exchange{append(all.out, best.out...), append(all.in, best.in...)}
	}
	s.apply(all)
}

// credit adds a host to an allowance, or with a sign of -1 takes it out.
func (s *Search) credit(left *allowance, host int32, sign int64) {
	for r, capacity := range s.g.Hosts[host].Capacity {
		left.room[r] += float64(sign * capacity)
	}
	if sign < 0 {
		left.moves -= int64(s.atHomeOn[host])
	}
}

// apply empties the hosts that close, and brings home the units of those that open.
func (s *Search) apply(t exchange) {
	var evicted []int32
	for _, host := range t.out {
		s.open.set(host, false)
		for _, item := range slices.Backward(s.residents[host]) {
			if s.typeOf(item).paid {
				evicted = append(evicted, item)
				s.move(item, none)
			}
		}
	}
	for _, host := range t.in {
		s.open.set(host, true)
		evicted = s.liftNatives(evicted, host)
	}
	s.sortBySize(evicted)
	s.sampleBudget = max(s.sampleBudget, samplesPerItem*len(evicted))
	if s.stepsLeft += int64(len(evicted) * (len(t.out) - 1) / max(1, len(t.out))); !s.reinsert(evicted, t.in[:min(len(t.in), widestSample)], true) {
		s.rollBack()
	}
}

// bringHome returns to a host the items that have left it.
func (s *Search) bringHome(home int32) {
	for _, item := range s.liftNatives(nil, home) {
		s.place(item, append(s.noHints(), home), false)
		s.open.set(s.host[item], true)
	}
}

// liftNatives lifts the items that have left a home, and adds them to a list.
func (s *Search) liftNatives(lifted []int32, home int32) []int32 {
	if len(s.pools) == 0 {
		return lifted
	}
	if s.poolsAt == nil {
		s.poolsAt = make([][]*pool, len(s.g.Hosts))
		for i := range s.pools {
			for _, at := range s.pools[i].Homes {
				s.poolsAt[at.Host] = append(s.poolsAt[at.Host], &s.pools[i])
			}
		}
	}
	for _, p := range s.poolsAt[home] {
		for range p.homes.in(home) - p.present.in(home) {
			if item := s.awayItem(p); item != none {
				lifted = append(lifted, item)
				s.move(item, none)
			}
		}
	}
	return lifted
}

func (s *Search) propose() (t exchange) {
	s.work += 10
	if len(s.used.items) == 0 {
		return t
	}
	for range 1 + s.below(2)*s.below(2) {
		if host := s.anyOf(s.used.items); s.closable(host) && !slices.Contains(t.out, host) {
			t.out = append(t.out, host)
		}
	}
	if s.byValue == nil {
		s.rankHosts()
	}
	for range s.below(3) {
		// The hosts just past those in use are the likeliest to be cheaper.
		if n := min(len(s.byValue), 4+len(s.used.items)*int(2+s.below(3))/2); n > 0 {
			if s.oneIn(8) {
				n = len(s.byValue)
			}
			for range 8 {
				if host := s.anyOf(s.byValue[:n]); !s.used.has(host) && !s.open.has(host) && !slices.Contains(t.in, host) {
					t.in = append(t.in, host)
					break
				}
			}
		}
	}
	return t
}

func (s *Search) closable(host int32) bool { return s.open.has(host) && !s.taken.Has(host) }

// ease rates an exchange by the room that it leaves, then by the units that it disturbs.
// It is 0 if the exchange gains nothing or leaves too little.
func (s *Search) ease(t exchange, left allowance) float64 {
	var saving, moves int64
	evicted := 0
	for _, host := range t.out {
		saving, moves, evicted = saving+s.g.Hosts[host].Cost, moves+int64(s.atHomeOn[host]), evicted+len(s.residents[host])
	}
	for _, host := range t.in {
		saving, moves = saving-s.g.Hosts[host].Cost, moves-int64(s.homeUnitsOn[host])
	}
	ease := 1.0
	for r, before := range left.room {
		after := before
		for _, host := range t.out {
			after -= float64(s.g.Hosts[host].Capacity[r])
		}
		for _, host := range t.in {
			after += float64(s.g.Hosts[host].Capacity[r])
		}
		if after < 0 {
			return 0
		}
		ease *= (after + threshold/s.scale[r]) / (before + threshold/s.scale[r])
	}
	if saving < 0 || saving == 0 && ease <= 1 || moves > left.moves {
		return 0
	}
	return ease * (1 + 0.001/float64(1+evicted+8*int(max(0, moves))))
}

// exchangeHomes perturbs the plan by opening a host that many units have left, in the
// place of one that keeps fewer at home. It reports whether it found such a pair.
func (s *Search) exchangeHomes() bool {
	in, out := int32(none), int32(none)
	s.work += 2 * proposals
	for range 1 + s.below(proposals) {
		if host := s.below(len(s.g.Hosts)); !s.open.has(host) && (in == none || s.homeUnitsOn[host] > s.homeUnitsOn[in]) {
			in = host
		}
	}
	if in == none || len(s.used.items) == 0 {
		return false
	}
	for range 1 + s.below(proposals) {
		if host := s.anyOf(s.used.items); s.closable(host) && s.g.Hosts[host].Cost >= s.g.Hosts[in].Cost && (out == none || s.atHomeOn[host] < s.atHomeOn[out]) {
			out = host
		}
	}
	if out == none || s.atHomeOn[out] >= s.homeUnitsOn[in] {
		return false
	}
	s.stepsLeft += int64(4 * len(s.residents[out]))
	s.apply(exchange{[]int32{out}, []int32{in}})
	return true
}

// canReturn reports whether a pool has a vacant home that is open.
func (s *Search) canReturn(p *pool) bool {
	s.work += int64(len(p.Homes))
	return slices.ContainsFunc(p.Homes, func(home ground.Home) bool { return s.open.has(home.Host) && p.present.in(home.Host) < home.Count })
}
