package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/berth-planner/berth/model"
)

// ranking orders the hosts for a search that minimises their cost.
type ranking struct {
	byValue []int32 // the ready hosts, best value first; made on demand
	// The hosts of byValue before unproven were opened unseen, and may turn out to suit no item.
	unproven int
	opened   int       // those before it are open, until there is a plan
	poolsAt  [][]*pool // by home; made on demand
}

// OpenCost is that of the hosts to which a search with no plan yet is confined, if it is.
func (s *Search) OpenCost() (cost int64, confined bool) {
	if s.found || !s.confined || s.stuck != none {
		return 0, false
	}
	for _, host := range s.open.items {
		cost += s.g.Hosts[host].Cost
	}
	return cost, true
}

func (s *Search) openUsed() {
	s.work += int64(len(s.open.items) / 4)
	for _, host := range slices.Backward(s.open.items) {
		s.open.set(host, s.used.has(host))
	}
	if len(s.open.items) < len(s.used.items) {
		for _, host := range s.used.items {
			s.open.set(host, true)
		}
	}
}

// openCheapest opens cheap hosts that just hold the demand.
func (s *Search) openCheapest() {
	s.openUsed()
	s.unproven = s.rankHosts()
	for _, host := range s.byValue[:s.unproven] {
		s.open.set(host, true)
	}
}

// readyHosts lists first those that keep most units at home, and takes the zones in turn.
func (s *Search) readyHosts() (order []int32) {
	turn, seen := make([]int, len(s.g.Hosts)), map[string]int{}
	for host := range int32(len(s.g.Hosts)) {
		if zone := s.g.Hosts[host].Source.Zone; !s.cordoned.Has(host) {
			order, turn[host] = append(order, host), seen[zone]
			seen[zone]++
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.homeUnitsOn[b], s.homeUnitsOn[a]), cmp.Compare(turn[a], turn[b]))
	})
	return order
}

// covers gives, by host and demand, the share that the host could meet. The demands are the resources
// and, under a cap on moves, the units that must stay at home.
func (s *Search) covers() (shares []float64, demands int) {
	demand := s.demand
	if s.moveCap != none {
		staying := -s.g.MaxMoves
		for _, pool := range s.g.Pools {
			staying += int64(pool.Remain)
		}
		demand = append(slices.Clip(demand), float64(max(0, staying)))
	}
	for h, host := range s.g.Hosts {
		for r, amount := range append(slices.Clip(host.Capacity), int64(s.homeUnitsOn[h]))[:len(demand)] {
			if demand[r] == 0 {
				shares = append(shares, 1)
			} else {
				shares = append(shares, min(1, float64(amount)/demand[r]))
			}
		}
	}
	return shares, len(demand)
}

// rankHosts orders hosts by cost for what they offer, at prices under which the
// first ones cover every demand about equally. It says how many do.
func (s *Search) rankHosts() (enough int) {
	const rounds = 40
	order := s.readyHosts()
	position := make([]int, len(s.g.Hosts))
	for i, host := range order {
		position[host] = i
	}
	covers, demands := s.covers()
	costOf := func(host int32) int64 {
		if s.taken.Has(host) {
			return 0
		}
		return s.g.Hosts[host].Cost
	}
	prices, rate := slices.Repeat([]float64{1}, demands), make([]float64, len(s.g.Hosts))
	cheapest := int64(math.MaxInt64)
	for round := range rounds {
		for _, host := range order {
			worth := tiny
			for r, price := range prices {
				worth += float64(price * covers[int(host)*demands+r])
			}
			rate[host] = (float64(costOf(host)) + tiny) / worth
		}
		slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(rate[a], rate[b]), position[a]-position[b]) })
		covered, cost, n := make([]float64, demands+1), int64(0), 0
		for covered[demands] = math.Inf(1); n < len(order) && (n == 0 || slices.Min(covered) < 1-1e-9); n++ {
			cost += costOf(order[n])
			for r := range prices {
				covered[r] += covers[int(order[n])*demands+r]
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

// closedHostFor gives the best-value closed host that suits a lifted item.
func (s *Search) closedHostFor(k *itemType) choice {
	best, samples := noChoice, 0
	for s.opened < len(s.byValue) && s.open.has(s.byValue[s.opened]) {
		s.opened++
	}
	for _, host := range s.byValue[s.opened:] {
		if s.open.has(host) || !k.domain.allowed.Has(host) {
			continue
		}
		overloadPenalty := s.overloadWith(host, k.needs)
		best.consider(choice{host: host, delta: overloadPenalty + s.costDelta(k, host)})
		if samples++; overloadPenalty == 0 && (best.delta <= s.spreadDelta(k)+tiny+k.acceptedCost || samples > widestSample) {
			break
		}
	}
	s.work += int64(samples)
	return best
}

// openIfNeeded gives an item that has no clean host a closed one: in the place of an open
// one that is still empty, or else because its rules object to all. Overloads are left to repair.
func (s *Search) openIfNeeded(p *placement) {
	for s.unproven > 0 && s.used.has(s.byValue[s.unproven-1]) {
		s.unproven--
	}
	needed := s.firstFit || p.host == none || s.rulesObjectToAll(p)
	if !needed && s.unproven == 0 {
		return
	}
	closed := s.closedHostFor(p.itemType)
	if closed.delta >= p.delta-tiny {
		return
	}
	p.choice = closed
	if s.open.set(closed.host, true); s.unproven > 0 && s.byValue[s.unproven-1] != closed.host {
		s.unproven--
		s.open.set(s.byValue[s.unproven], false)
		s.opened = min(s.opened, s.unproven)
	}
}

// rulesObjectToAll reports whether a sample of open hosts has none that suits an item's rules, room aside.
func (s *Search) rulesObjectToAll(p *placement) bool {
	tolerated := p.cleanDelta
	if s.objectives[0] == model.Hosts {
		tolerated += 0.75 * s.level[hard]
	}
	hosts := s.sample(p.itemType, &p.domain.allowed, true)
	for range longSample {
		if host := s.draw(&hosts, p.itemType); host != none && s.costDelta(p.itemType, host) <= tolerated {
			return false
		}
	}
	return true
}

// openMore adds hosts for some of the violations that repair cannot end, and reports whether any had one.
func (s *Search) openMore() (helped bool) {
	for range 1 + len(s.violated.items)/8 {
		if len(s.violated.items) == 0 {
			return true
		}
		violation := s.anyOf(s.violated.items)
		var item int32
		if index := violation - int32(len(s.g.Hosts)); index == s.moveCap && len(s.violatedSoft[moves].items) > 0 {
			item, _ = s.itemToMove(s.anyOf(s.violatedSoft[moves].items))
		} else if index >= 0 {
			item, _ = s.itemToMove(index)
		} else {
			item = s.find(s.residents[violation], func(item int32) bool { return s.addsToOverload(item, violation) })
		}
		if item == none {
			continue
		}
		to := s.host[item]
		s.move(item, none)
		if closed := s.closedHostFor(s.typeOf(item)); closed.host != none {
			to, helped = closed.host, true
			s.open.set(to, true)
		}
		s.move(item, to)
		// Under a cap, the moves of those that return can be spent elsewhere.
		if s.moveCap != none {
			s.bringHome(to)
		}
	}
	return helped
}
