package search

import (
	"math"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// itemToMove picks an item whose move could mend a constraint, and may hint where to.
func (s *Search) itemToMove(index int32) (item int32, hints []int32) {
	constraint := s.constraintAt(index)
	switch constraint.Kind {
	case maxMovesConstraint:
		return none, nil
	case preferenceConstraint:
		k := &s.types[constraint.owner]
		return s.findAmong(int(k.count), func(i int32) int32 { return k.first + i }, func(item int32) bool {
			return k.domain.preferenceCost(s.host[item]) > 0
		}), s.noHints()
	case movesConstraint, model.Stay:
		return s.awayItem(&s.pools[constraint.owner]), s.noHints()
	case model.Spread:
		hints = s.hintEmptiest(constraint)
		return s.unevenItem(constraint), hints
	case model.Together:
		return s.strayItem(constraint), s.noHints()
	case model.OnHosts, model.OffHosts, model.Beside, model.AwayFrom, model.Apart, model.Isolate:
	}
	return s.clashingItem(constraint)
}

// awayItem draws an item of a pool that is not at home.
func (s *Search) awayItem(p *pool) int32 {
	if p.items == nil {
		p.items = s.itemsOf(p.Groups)
	}
	return s.find(p.items, func(item int32) bool { return p.present.in(s.host[item]) > p.homes.in(s.host[item]) })
}

func (s *Search) find(items []int32, matches func(item int32) bool) int32 {
	return s.findAmong(len(items), func(i int32) int32 { return items[i] }, matches)
}

// findAmong draws a matching item that is free to move, or none.
func (s *Search) findAmong(n int, itemAt func(int32) int32, matches func(item int32) bool) int32 {
	if n == 0 {
		return none
	}
	visit := s.tourOf(n)
	for range n {
		s.work += 2
		item := itemAt(visit.next())
		if s.host[item] != none && matches(item) && s.tabuUntil[item] <= s.steps && !s.typeOf(item).pinned {
			return item
		}
	}
	return none
}

// findIn draws an item that one of a rule's counters has in a domain.
func (s *Search) findIn(rule *constraint, set int32, c *counter, domain int32) int32 {
	if rule.Scope == ground.HostScope {
		return s.find(s.residents[domain], func(item int32) bool { return s.typeOf(item).unitsIn(c) > 0 })
	}
	return s.find(s.membersOf(set), func(item int32) bool { return rule.domainOf[s.host[item]] == domain })
}

func (s *Search) clashingItem(rule *constraint) (item int32, hints []int32) {
	domain := rule.hot
	if rule.broken > 1 && s.oneIn(2) || rule.violationsIn(domain, rule.tally(domain)) == 0 {
		visit := s.tourOf(len(rule.a.counts))
		for range rule.a.counts {
			s.work++
			if entry := rule.a.counts[visit.next()]; entry.units > 0 && rule.violationsIn(entry.domain, rule.tally(entry.domain)) > 0 {
				domain, rule.hot = entry.domain, entry.domain
				break
			}
		}
	}
	subject := s.findIn(rule, rule.A, rule.a, domain)
	if rule.b == nil || subject != none && s.oneIn(2) {
		return subject, s.noHints()
	}
	if rule.Kind != model.Beside {
		if other := s.findIn(rule, rule.B, rule.b, domain); other != none {
			return other, s.noHints()
		}
	} else if partner := s.sparePartner(rule, domain); partner != none {
		return partner, s.hintDomain(s.noHints(), rule.Scope, domain, repairWidth)
	}
	return subject, s.noHints()
}

// sparePartner draws one of a Beside's others from outside a domain, if it can one that leaves another behind.
func (s *Search) sparePartner(rule *constraint, domain int32) int32 {
	for _, least := range []int32{2, 1} {
		if item := s.find(s.membersOf(rule.B), func(item int32) bool {
			at := rule.domainOf[s.host[item]]
			return at != domain && rule.b.in(at) >= least
		}); item != none {
			return item
		}
	}
	return none
}

// hintEmptiest offers hosts in one of the emptiest domains of a Spread.
func (s *Search) hintEmptiest(rule *constraint) []int32 {
	w := rule.window
	w.slide(2*s.below(2) - 1)
	visit := s.tourOf(len(w.domains))
	for range w.domains {
		s.work++
		if domain := w.domains[visit.next()]; rule.counted(rule.tally(domain)) == w.least {
			return s.hintDomain(s.noHints(), rule.Scope, domain, repairWidth)
		}
	}
	return s.noHints()
}

func (s *Search) unevenItem(rule *constraint) int32 {
	w := rule.window
	if rule.conditional {
		// Mostly a subject leaves a domain that is too full; else any counted unit may fill the emptiest.
		if s.oneIn(4) {
			return s.find(s.membersOf(rule.Counted()), func(int32) bool { return true })
		}
		return s.find(s.membersOf(rule.A), func(item int32) bool {
			t := rule.tally(rule.domainOf[s.host[item]])
			return rule.judges(t) && rule.counted(t) > w.floor()+w.skew
		})
	}
	// When the violation is an empty domain, any that can spare a unit will do.
	enough := min(w.most(), w.low+1)
	if w.most() > w.low+w.skew && !s.oneIn(4) {
		enough = w.low + w.skew + 1
	}
	return s.find(s.membersOf(rule.A), func(item int32) bool {
		domain := rule.domainOf[s.host[item]]
		return rule.a.in(domain) >= enough || !w.compares(domain) && s.oneIn(2)
	})
}

// strayItem favours the smaller groups of a Together.
func (s *Search) strayItem(rule *constraint) int32 {
	most := rule.a.total / max(1, rule.occupied)
	if s.oneIn(4) {
		most = rule.a.total
	}
	return s.find(s.membersOf(rule.A), func(item int32) bool { return rule.a.in(rule.domainOf[s.host[item]]) <= most })
}

// fail notes that a constraint resisted a step, acts when it keeps doing so, and
// reports whether it is worth more weight.
func (s *Search) fail(index int32, sawBetterHost, confined bool) bool {
	const patience = 32
	constraint := s.constraintAt(index)
	if constraint.failures++; constraint.class == hard || s.found {
		return constraint.a == nil || constraint.failures%(4+constraint.a.total/4) != 0 || !s.regroupFor(constraint, confined)
	}
	// A first plan must not wait for a preference that may be impossible, as one
	// that only other rules stand in the way of often is.
	if !sawBetterHost {
		constraint.failures += patience / 4
	}
	if constraint.failures >= patience {
		constraint.tolerated, constraint.weight = math.MaxInt64, s.baseWeight(constraint)
		s.shifted.set(index, true)
		s.updateViolated(index)
	}
	return sawBetterHost && constraint.failures < patience
}
