package search

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// costDelta is the change in weighted violations for an item, now uncounted, to join a host.
func (s *Search) costDelta(k *itemType, host int32) (delta float64) {
	s.work += int64(1 + len(k.effects))
	for i := range k.effects {
		e := &k.effects[i]
		rule := s.constraintAt(e.index)
		if rule.conditional {
			delta += float64(rule.weight * rule.conditionalSlope(k, host, e.Tally))
		} else {
			delta += float64(rule.weight * rule.slope(rule.domainOf[host], e.Tally))
		}
	}
	for _, scope := range k.watched {
		for _, index := range s.watch[scope][s.g.Scopes[scope].DomainOf[host]] {
			if rule := s.constraintAt(index); k.unitsIn(rule.a) == 0 {
				if s.work++; rule.conditional {
					delta += float64(rule.weight * rule.conditionalSlope(k, host, ground.Tally{B: k.unitsIn(rule.b)}))
				} else {
					delta += float64(rule.weight * rule.slope(rule.domainOf[host], ground.Tally{B: k.unitsIn(rule.b)}))
				}
			}
		}
	}
	if k.preference != none {
		delta += float64(s.constraintAt(k.preference).weight * float64(k.domain.preferenceCost(host)) / k.domain.heaviestPreference)
	}
	for _, part := range k.pools {
		if gain := part.homeGain(host, part.units); gain > 0 {
			delta -= float64(s.homeWeight(part.pool) * float64(gain))
		}
	}
	return delta
}

// bestDelta is the lowest cost delta that an item is likely to find on any host.
func (s *Search) bestDelta(k *itemType) (delta float64) {
	for _, e := range k.effects {
		switch rule := s.constraintAt(e.index); rule.Kind {
		case model.Spread, model.Together:
			delta -= float64(rule.weight * float64(e.A))
		case model.Beside:
			delta -= float64(rule.weight * float64(min(rule.broken+1, int64(e.B))))
		case model.OnHosts, model.OffHosts, model.AwayFrom, model.Apart, model.Isolate, model.Stay:
		}
	}
	for _, part := range k.pools {
		delta -= float64(s.homeWeight(part.pool) * float64(part.units))
	}
	return delta
}

// slope measures how much worse a rule gets when units join a domain. Unlike the
// count of violations it also moves with each step towards mending one.
func (g *constraint) slope(domain int32, more ground.Tally) float64 {
	subjects := g.a.in(domain)
	switch g.Kind {
	case model.Apart:
		return float64(max(0, min(more.A, subjects+more.A-g.Limit)))
	case model.Spread:
		return float64(g.window.slope(domain, subjects, more.A))
	case model.Together:
		if g.a.total == 0 {
			return 0
		}
		return scatter(subjects+more.A) - scatter(subjects)
	case model.OnHosts, model.OffHosts, model.Beside, model.AwayFrom, model.Isolate, model.Stay:
	}
	if subjects+more.A == 0 {
		return 0
	}
	before := ground.Tally{A: subjects, B: g.b.in(domain)}
	if g.both.total > 0 {
		before.Both = g.both.in(domain)
	}
	return g.clash(plus(before, more)) - g.clash(before)
}

// scatter is concave, so a unit gains by leaving a small group for a larger one.
func scatter(units int32) float64 {
	if units == 0 {
		return 0
	}
	return 1.5 - 0.5/float64(units) - float64(units)/4
}

// clash adds to a domain's violations a half for each further unit that would
// have to leave before they end.
func (g *constraint) clash(t ground.Tally) float64 {
	broken := g.Broken(t)
	switch {
	case broken == 0 || g.Kind == model.Beside:
		return float64(broken)
	case g.Kind == model.Isolate:
		return float64(2*broken+t.B-t.Both-1) / 2
	}
	return float64(2*broken+t.B-g.Limit-1) / 2
}

// spreadDelta is the cost delta of a host that brings each of an item's spreads nearer to even.
func (s *Search) spreadDelta(k *itemType) (delta float64) {
	for _, e := range k.effects {
		if rule := s.constraintAt(e.index); rule.window != nil && !rule.conditional && rule.window.least < rule.window.low {
			delta -= rule.weight
		}
	}
	return delta
}
