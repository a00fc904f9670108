package search

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// price is what the goals charge for a piece, now uncounted, to join a host.
func (s *Search) price(k *kind, host int32) (price float64) {
	s.work += int64(1 + len(k.effects))
	for i := range k.effects {
		e := &k.effects[i]
		rule := s.goal(e.goal)
		price += float64(rule.weight * rule.rise(rule.domainOf[host], e.Tally))
	}
	for _, scope := range k.watched {
		for _, index := range s.watch[scope][s.g.Scopes[scope].DomainOf[host]] {
			if rule := s.goal(index); k.unitsIn(rule.a) == 0 {
				s.work++
				price += float64(rule.weight * rule.rise(rule.domainOf[host], ground.Tally{B: k.unitsIn(rule.b)}))
			}
		}
	}
	if k.wish != none {
		price += float64(s.goal(k.wish).weight * float64(k.reach.regret(host)) / k.reach.keenest)
	}
	for _, part := range k.pools {
		price -= float64(s.goal(part.goal).weight * float64(part.housed(host, part.units)))
	}
	return price
}

// bargain is the lowest price that a piece is likely to find on any host.
func (s *Search) bargain(k *kind) (price float64) {
	for _, e := range k.effects {
		switch rule := s.goal(e.goal); rule.Kind {
		case model.Spread, model.Together:
			price -= float64(rule.weight * float64(e.A))
		case model.Beside:
			price -= float64(rule.weight * float64(min(rule.broken+1, int64(e.B))))
		default:
		}
	}
	for _, part := range k.pools {
		price -= float64(s.goal(part.goal).weight * float64(part.units))
	}
	return price
}

// rise measures how much worse a rule gets when units join a domain. Unlike the
// count of violations it also moves with each step towards mending one.
func (g *goal) rise(domain int32, more ground.Tally) float64 {
	subjects := g.a.in(domain)
	switch g.Kind {
	case model.Apart:
		return float64(max(0, min(more.A, subjects+more.A-g.Limit)))
	case model.Spread:
		return float64(g.window.rise(domain, subjects, more.A))
	case model.Together:
		if g.a.total == 0 {
			return 0
		}
		return scatter(subjects+more.A) - scatter(subjects)
	default:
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

// scatter is concave, so a unit gains by leaving a small party for a larger one.
func scatter(units int32) float64 {
	if units == 0 {
		return 0
	}
	return 1.5 - 0.5/float64(units) - float64(units)/4
}

// clash adds to a domain's violations a half for each further unit that would
// have to leave before they end.
func (g *goal) clash(t ground.Tally) float64 {
	broken := g.Broken(t)
	switch {
	case broken == 0 || g.Kind == model.Beside:
		return float64(broken)
	case g.Kind == model.Isolate:
		return float64(2*broken+t.B-t.Both-1) / 2
	}
	return float64(2*broken+t.B-g.Limit-1) / 2
}

// owed is the price of a host that brings each of a piece's spreads nearer to even.
func (s *Search) owed(k *kind) (price float64) {
	for _, e := range k.effects {
		if rule := s.goal(e.goal); rule.window != nil && rule.window.least < rule.window.low {
			price -= rule.weight
		}
	}
	return price
}
