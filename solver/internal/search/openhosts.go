package search

import (
	"cmp"
	"math"
	"slices"
)

// openHosts is which hosts are paid for, when that is an objective.
type openHosts struct {
	used bag
	// While confined, paid items keep to the open hosts.
	confined bool
	open     bag
	demand   []float64 // by resource
	byValue  []int32   // the ready hosts, best value first; made on demand
}

func (s *Search) openHost(host int32) { s.open.set(host, true) }

func (s *Search) openUsed() {
	s.work += int64(len(s.open.items) / 4)
	for _, host := range slices.Backward(s.open.items) {
		s.open.set(host, s.used.has(host))
	}
	if len(s.open.items) < len(s.used.items) {
		for _, host := range s.used.items {
			s.openHost(host)
		}
	}
}

// openCheapest confines the search to cheap hosts that just hold the demand.
func (s *Search) openCheapest() {
	s.confined = true
	s.openUsed()
	enough := s.rankHosts()
	for _, host := range s.byValue[:enough] {
		s.openHost(host)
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
			for r, delta := range prices {
				worth += float64(delta * s.cover(host, r))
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
			cheapest, enough, s.byValue = cost, n, slices.Clone(order)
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

// openFor moves an item to the best-value closed host that suits it.
func (s *Search) openFor(item int32) bool {
	if !s.confined {
		return false
	}
	const patience = 64
	k, from := s.typeOf(item), s.host[item]
	s.move(item, none)
	best, samples := choice{host: from, delta: math.Inf(1)}, 0
	for _, host := range s.byValue {
		if s.open.has(host) || !k.domain.allowed.Has(host) {
			continue
		}
		overloadPenalty := s.overloadWith(host, k.needs)
		best.consider(choice{host: host, delta: overloadPenalty + s.costDelta(k, host)})
		if samples++; overloadPenalty == 0 && (best.delta < s.level[hard] || samples > patience) {
			break
		}
	}
	if best.host != none {
		s.openHost(best.host)
		s.move(item, best.host)
	}
	return best.host != from
}

// openMore adds hosts for some of the violations that repair cannot end.
func (s *Search) openMore() {
	helped := false
	for range 1 + len(s.violated.items)/4 {
		if len(s.violated.items) == 0 {
			return
		}
		violation := s.anyOf(s.violated.items)
		var item int32
		if index := violation - int32(len(s.g.Hosts)); index >= 0 {
			item = s.itemToMove(index)
		} else {
			item = s.find(s.residents[violation], func(item int32) bool { return s.addsToOverload(item, violation) })
		}
		helped = item != none && s.openFor(item) || helped
	}
	s.confined = helped || s.oneIn(2)
}

// exchange gives up some hosts for others.
type exchange struct{ out, in []int32 }

// proposals is how many exchanges a perturbation looks at, on average.
const proposals = 64

// closeHosts perturbs the plan by emptying a host or two, perhaps for cheaper ones.
func (s *Search) closeHosts() {
	slack := make([]float64, s.resources)
	for _, host := range s.used.items {
		for r, room := range s.roomOf(host) {
			slack[r] += float64(room.free)
		}
	}
	s.work += int64(len(s.used.items) / 2)
	var best exchange
	easiest := 0.0
	for range 1 + s.below(2*proposals) {
		t := s.propose()
		if ease := s.ease(t, slack); ease > easiest {
			best, easiest = t, ease
		}
	}
	for _, host := range best.in {
		s.openHost(host)
	}
	var evicted []int32
	for _, host := range best.out {
		s.open.set(host, false)
		for _, item := range slices.Backward(s.residents[host]) {
			if s.typeOf(item).paid {
				evicted = append(evicted, item)
				s.move(item, none)
			}
		}
	}
	if !s.reinsert(evicted, best.in) {
		s.rollBack()
	}
}

// reinsert places lifted items, largest first, and tries the given hosts too.
func (s *Search) reinsert(lifted, hosts []int32) bool {
	slices.SortFunc(lifted, func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.normalisedSize(s.typeOf(b)), s.normalisedSize(s.typeOf(a))), cmp.Compare(a, b))
	})
	for _, item := range lifted {
		if s.hints = append(s.hints[:0], hosts...); !s.place(item) {
			return false
		}
	}
	return true
}

func (s *Search) propose() (t exchange) {
	s.work += 10
	if len(s.used.items) == 0 {
		return t
	}
	for range 1 + s.below(2)*s.below(2) {
		if host := s.anyOf(s.used.items); !slices.Contains(t.out, host) {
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
				if host := s.anyOf(s.byValue[:n]); !s.used.has(host) && !slices.Contains(t.in, host) {
					t.in = append(t.in, host)
					break
				}
			}
		}
	}
	return t
}

// ease rates an exchange by the room that it leaves. It is 0 if the exchange gains
// nothing or leaves too little.
func (s *Search) ease(t exchange, slack []float64) float64 {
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
		ease *= (after + threshold/s.scale[r]) / (before + threshold/s.scale[r])
	}
	if saving < 0 || saving == 0 && ease <= 1 {
		return 0
	}
	return ease * (1 + 0.001/float64(1+evicted))
}
