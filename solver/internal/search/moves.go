package search

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// move puts an item on a host, or on none, and keeps every count true.
func (s *state) move(item, to int32) {
	from := s.host[item]
	if from != none {
		if s.found && s.origin[item] == none {
			s.origin[item], s.moved = from, append(s.moved, item)
		}
		s.account(item, from, -1)
	}
	if s.host[item] = to; to != none {
		s.account(item, to, 1)
	}
}

func (s *state) account(item, host, sign int32) {
	k := s.typeOf(item)
	s.work += int64(8 + 3*len(k.effects))
	for _, e := range k.effects {
		s.accountRule(k, e.index, host, sign, ground.Tally{A: sign * e.A, B: sign * e.B, Both: sign * e.Both})
	}
	for _, part := range k.watched {
		for _, index := range part.watchers(part.domainOf[host], sign*part.units) {
			if s.work += 3; k.unitsIn(s.constraintAt(index).a) == 0 {
				s.accountRule(k, index, host, sign, ground.Tally{B: sign * part.units})
			}
		}
	}
	if k.preference != none {
		s.recount(k.preference, s.constraintAt(k.preference).broken+int64(sign)*k.domain.preferenceCost(host))
	}
	for _, part := range k.pools {
		gain := part.homeGain(host, sign*part.units)
		s.atHomeOn[host] += gain
		s.recountMoves(part.pool, gain)
	}
	for _, part := range k.shares {
		part.lifted -= sign * part.units
	}
	s.count(k, host, sign)
	s.updateLoad(item, host, sign)
	if k.replicaCounts.add(host, sign); len(s.pools) > 0 {
		s.receiving.set(host, len(s.residents[host]) > int(s.atHomeOn[host]))
	}
}

// count changes the counters alone, which is enough to evaluate a move.
func (s *state) count(k *itemType, host, sign int32) {
	s.memo.forget()
	for _, part := range k.shares {
		part.add(part.domainOf[host], sign*part.units)
		part.total += sign * part.units
	}
	for i := range k.arrivals {
		part := &k.arrivals[i]
		part.arrived.add(part.domainOf[host], part.arriving(host, sign))
	}
	for _, part := range k.pools {
		part.present.add(host, sign*part.units)
	}
}

// accountRule recounts a rule's violations, before its counters change.
func (s *state) accountRule(k *itemType, index, host, sign int32, change ground.Tally) {
	rule := s.constraintAt(index)
	domain := rule.domainOf[host]
	if domain == rule.exempt {
		return
	}
	if rule.OnArrival {
		change.Arrived = k.arriving(rule, host, sign)
	}
	before := rule.tally(domain)
	after := plus(before, change)
	switch rule.Kind {
	case model.Spread:
		s.recount(index, rule.window.shift(domain, rule.counted(before), rule.counted(after), rule.judges(before), rule.judges(after)))
	case model.Together:
		if rule.occupied += min(1, after.A) - min(1, before.A); rule.OnArrival {
			rule.anchored += min(1, after.A-after.Arrived) - min(1, before.A-before.Arrived)
		}
		s.recount(index, int64(max(0, rule.occupied-max(1, rule.anchored))))
	case model.OnHosts, model.OffHosts, model.Beside, model.AwayFrom, model.Apart, model.Isolate, model.Stay:
		more := rule.violationsIn(domain, after) - rule.violationsIn(domain, before)
		if more > 0 {
			rule.hot = domain
		}
		s.recount(index, rule.broken+int64(more))
	}
	if rule.watched {
		if list := &rule.b.watching[domain]; before.A == 0 && after.A > 0 {
			*list = append(*list, index)
		} else if before.A > 0 && after.A == 0 {
			*list = slices.DeleteFunc(*list, func(other int32) bool { return other == index })
		}
	}
}

// violationsIn counts a rule's violations in a domain, if it has them by domain.
func (g *constraint) violationsIn(domain int32, t ground.Tally) int32 {
	switch {
	case domain == g.exempt:
		return 0
	case g.hosts != nil && g.hosts.Has(domain) != (g.Kind == model.OnHosts):
		return t.Arrived
	}
	return g.Broken(t)
}

func (g *constraint) tally(domain int32) ground.Tally {
	if g.b == nil {
		return ground.Tally{A: g.a.in(domain), Arrived: g.arrivedIn(domain)}
	}
	return ground.Tally{A: g.a.in(domain), B: g.b.in(domain), Both: g.both.in(domain), Arrived: g.arrivedIn(domain)}
}

func plus(a, b ground.Tally) ground.Tally {
	return ground.Tally{A: a.A + b.A, B: a.B + b.B, Both: a.Both + b.Both, Arrived: a.Arrived + b.Arrived}
}
