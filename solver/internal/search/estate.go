package search

import (
	"cmp"
	"math"
	"slices"
)

// estate is which hosts are paid for, when that is an objective.
type estate struct {
	used bag
	// While confined, paid pieces keep to the invited hosts.
	confined bool
	invited  bag
	demand   []float64 // by resource
	thrifty  []int32   // the ready hosts, best value first; made on demand
}

func (s *Search) invite(host int32) { s.invited.set(host, true) }

func (s *Search) inviteUsed() {
	s.work += int64(len(s.invited.items) / 4)
	for _, host := range slices.Backward(s.invited.items) {
		s.invited.set(host, s.used.has(host))
	}
	if len(s.invited.items) < len(s.used.items) {
		for _, host := range s.used.items {
			s.invite(host)
		}
	}
}

// inviteCheapest confines the search to cheap hosts that just hold the demand.
func (s *Search) inviteCheapest() {
	s.confined = true
	s.inviteUsed()
	enough := s.rankHosts()
	for _, host := range s.thrifty[:enough] {
		s.invite(host)
	}
}

// rankHosts orders hosts by cost for what they offer, at resource prices under
// which the first ones cover every demand about equally. It says how many do.
func (s *Search) rankHosts() (enough int) {
	const rounds = 40
	var order []int32
	for host := range int32(len(s.g.Hosts)) {
		if !s.cordoned.Has(host) {
			order = append(order, host)
		}
	}
	prices, rate := slices.Repeat([]float64{1}, s.resources), make([]float64, len(s.g.Hosts))
	cheapest := int64(math.MaxInt64)
	for round := range rounds {
		for _, host := range order {
			worth := tiny
			for r, price := range prices {
				worth += float64(price * s.cover(host, r))
			}
			rate[host] = (float64(s.g.Hosts[host].Cost) + tiny) / worth
		}
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(rate[a], rate[b]) })
		covered, cost, n := make([]float64, s.resources+1), int64(0), 0
		for covered[s.resources] = math.Inf(1); n < len(order) && (n == 0 || slices.Min(covered) < 1-tiny); n++ {
			cost += s.g.Hosts[order[n]].Cost
			for r := range prices {
				covered[r] += s.cover(order[n], r)
			}
		}
		if cost < cheapest {
			cheapest, enough, s.thrifty = cost, n, slices.Clone(order)
		}
		for r := range prices {
			excess := min(1, covered[r]-slices.Min(covered))
			prices[r] /= 1 + float64(excess*40)/float64(round+10)
		}
	}
	return enough
}

// cover is the share of all demand for a resource that a host could hold.
func (s *Search) cover(host int32, r int) float64 {
	if s.demand[r] == 0 {
		return 1
	}
	return min(1, float64(s.g.Hosts[host].Capacity[r])/s.demand[r])
}

// inviteFor moves a piece to the thriftiest uninvited host that suits it.
func (s *Search) inviteFor(piece int32) bool {
	if !s.confined {
		return false
	}
	const patience = 64
	k, from := s.kindOf(piece), s.host[piece]
	s.move(piece, none)
	best, looks := choice{host: from, price: math.Inf(1)}, 0
	for _, host := range s.thrifty {
		if s.invited.has(host) || !k.reach.allowed.Has(host) {
			continue
		}
		strain := s.strainWith(host, k.needs)
		best.consider(choice{host: host, price: strain + s.price(k, host)})
		if looks++; strain == 0 && (best.price < s.level[hard] || looks > patience) {
			break
		}
	}
	if best.host != none {
		s.invite(best.host)
		s.move(piece, best.host)
	}
	return best.host != from
}

// inviteMore adds hosts for some of the troubles that repair cannot end.
func (s *Search) inviteMore() {
	helped := false
	for range 1 + len(s.open.items)/4 {
		if len(s.open.items) == 0 {
			return
		}
		trouble := s.anyOf(s.open.items)
		var piece int32
		if index := trouble - int32(len(s.g.Hosts)); index >= 0 {
			piece = s.culprit(index)
		} else {
			piece = s.find(s.residents[trouble], func(piece int32) bool { return s.burdens(piece, trouble) })
		}
		helped = piece != none && s.inviteFor(piece) || helped
	}
	s.confined = helped || s.oneIn(2)
}

// trade gives up some hosts for others.
type trade struct{ out, in []int32 }

// proposals is how many trades a kick looks at, on average.
const proposals = 64

// shed kicks the plan by emptying a host or two, perhaps for cheaper ones.
func (s *Search) shed() {
	slack := make([]float64, s.resources)
	for _, host := range s.used.items {
		for r, room := range s.roomOf(host) {
			slack[r] += float64(room.free)
		}
	}
	s.work += int64(len(s.used.items) / 2)
	var best trade
	easiest := 0.0
	for range 1 + s.below(2*proposals) {
		t := s.propose()
		if ease := s.ease(t, slack); ease > easiest {
			best, easiest = t, ease
		}
	}
	for _, host := range best.in {
		s.invite(host)
	}
	var evicted []int32
	for _, host := range best.out {
		s.invited.set(host, false)
		for _, piece := range slices.Backward(s.residents[host]) {
			if s.kindOf(piece).paid {
				evicted = append(evicted, piece)
				s.move(piece, none)
			}
		}
	}
	if !s.rehouse(evicted, best.in) {
		s.rollBack()
	}
}

// rehouse places lifted pieces, largest first, and tries the given hosts too.
func (s *Search) rehouse(lifted, hosts []int32) bool {
	slices.SortFunc(lifted, func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.bulk(s.kindOf(b)), s.bulk(s.kindOf(a))), cmp.Compare(a, b))
	})
	for _, piece := range lifted {
		if s.hints = append(s.hints[:0], hosts...); !s.place(piece) {
			return false
		}
	}
	return true
}

func (s *Search) propose() (t trade) {
	s.work += 10
	if len(s.used.items) == 0 {
		return t
	}
	for range 1 + s.below(2)*s.below(2) {
		if host := s.anyOf(s.used.items); !slices.Contains(t.out, host) {
			t.out = append(t.out, host)
		}
	}
	if s.thrifty == nil {
		s.rankHosts()
	}
	for range s.below(3) {
		// The hosts just past those in use are the likeliest bargains.
		if n := min(len(s.thrifty), 4+len(s.used.items)*int(2+s.below(3))/2); n > 0 {
			if s.oneIn(8) {
				n = len(s.thrifty)
			}
			for range 8 {
				if host := s.anyOf(s.thrifty[:n]); !s.used.has(host) && !slices.Contains(t.in, host) {
					t.in = append(t.in, host)
					break
				}
			}
		}
	}
	return t
}

// ease rates a trade by the room that it leaves. It is 0 if the trade gains
// nothing or leaves too little.
func (s *Search) ease(t trade, slack []float64) float64 {
	var saving int64
	evicted := 0
	for _, host := range t.out {
		saving, evicted = saving+s.g.Hosts[host].Cost, evicted+len(s.residents[host])
	}
	for _, host := range t.in {
		saving -= s.g.Hosts[host].Cost
	}
	ease := 1.0
	for r, before := range slack {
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
		ease *= (after + threshold/s.grain[r]) / (before + threshold/s.grain[r])
	}
	if saving < 0 || saving == 0 && ease <= 1 {
		return 0
	}
	return ease * (1 + 0.001/float64(1+evicted))
}
