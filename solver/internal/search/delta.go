package search

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// costDelta is the change in weighted violations for an item, now uncounted, to join a host.
func (s *state) costDelta(k *itemType, host int32) float64 {
	if k.wide == 0 {
		return s.narrowDelta(k, host)
	}
	return s.wideDelta(k, host) + s.narrowDelta(k, host)
}

// memo remembers the wide deltas of one item type, by domain, for as long as no count changes.
type memo struct {
	owner   *itemType
	version uint32
	entries [64]struct {
		version uint32
		domain  int32
		delta   float64
	}
}

func (m *memo) forget() { m.owner = nil }

// wideDelta is the part of a cost delta that all hosts of a domain of the wide scope share.
func (s *state) wideDelta(k *itemType, host int32) float64 {
	m, domain := &s.memo, s.g.Scopes[k.wideScope].DomainOf[host]
	if m.owner != k {
		m.owner, m.version = k, m.version+1
	}
	entry := &m.entries[int(domain)%len(m.entries)]
	if entry.version != m.version || entry.domain != domain {
		s.work += int64(k.wide / 2)
		entry.version, entry.domain, entry.delta = m.version, domain, 0
		for _, e := range k.effects[:k.wide] {
			rule := s.constraintAt(e.index)
			entry.delta += float64(rule.weight * rule.slope(domain, e.Tally))
		}
	}
	return entry.delta
}

// narrowDelta is the rest.
func (s *state) narrowDelta(k *itemType, host int32) (delta float64) {
	s.work += int64(1 + len(k.effects) - int(k.wide))
	for i := int(k.wide); i < len(k.effects); i++ {
		e := &k.effects[i]
		rule := s.constraintAt(e.index)
		if rule.conditional {
			delta += float64(rule.weight * rule.conditionalSlope(k, host, e.Tally))
		} else {
			delta += float64(rule.weight * rule.slope(rule.domainOf[host], e.Tally))
		}
	}
	for _, part := range k.watched {
		for _, index := range part.watchers(part.domainOf[host], part.units) {
			if rule := s.constraintAt(index); k.unitsIn(rule.a) == 0 {
				if s.work++; rule.conditional {
					delta += float64(rule.weight * rule.conditionalSlope(k, host, ground.Tally{B: part.units}))
				} else {
					delta += float64(rule.weight * rule.slope(rule.domainOf[host], ground.Tally{B: part.units}))
				}
			}
		}
	}
	if k.preference != none {
		delta += float64(s.constraintAt(k.preference).weight * float64(k.domain.preferenceCost(host)) / k.domain.heaviestPreference)
	}
	for _, part := range k.pools {
		if gain := part.homeGain(host, part.units); gain > 0 {
			delta -= float64(s.homeWorth(part.pool) * float64(gain))
		}
	}
	return delta
}

// bestDelta is the lowest cost delta that an item is likely to find on any host.
func (s *state) bestDelta(k *itemType) (delta float64) {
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
		delta -= float64(s.homeWorth(part.pool) * float64(part.units))
	}
	return delta
}

// slope measures how much worse a rule gets when units join a domain. Unlike the
// count of violations it also moves with each step towards mending one.
func (g *constraint) slope(domain int32, more ground.Tally) float64 {
	if g.Kind == model.Beside && more.B == 0 {
		// A partner that is not placed yet may still come to any domain.
		if g.b.lifted > 0 || g.b.in(domain) > 0 {
			return 0
		}
		return float64(more.A)
	}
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
func (s *state) spreadDelta(k *itemType) (delta float64) {
	for _, e := range k.effects {
		if rule := s.constraintAt(e.index); rule.window != nil && !rule.conditional && rule.window.least < rule.window.low {
			delta -= rule.weight
		}
	}
	return delta
}
