package search

import (
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// culprit picks a piece whose move could mend a goal, and may hint where to.
func (s *Search) culprit(index int32) int32 {
	goal := s.goal(index)
	switch goal.Kind {
	case maxMoveGoal:
		return none
	case wishGoal:
		k := &s.kinds[goal.owner]
		return s.findAmong(int(k.count), func(i int32) int32 { return k.first + i }, func(piece int32) bool {
			return k.reach.regret(s.host[piece]) > 0
		})
	case homeGoal:
		p := &s.pools[goal.owner]
		if p.pieces == nil {
			p.pieces = s.piecesOf(p.Groups)
		}
		return s.find(p.pieces, func(piece int32) bool { return p.present.in(s.host[piece]) > p.homes.in(s.host[piece]) })
	case model.Spread:
		return s.unevenPiece(goal)
	case model.Together:
		return s.strayPiece(goal)
	default:
		return s.clashingPiece(goal)
	}
}

func (s *Search) find(pieces []int32, guilty func(piece int32) bool) int32 {
	return s.findAmong(len(pieces), func(i int32) int32 { return pieces[i] }, guilty)
}

// findAmong draws a guilty piece that is free to move, or none.
func (s *Search) findAmong(n int, pieceAt func(int32) int32, guilty func(piece int32) bool) int32 {
	if n == 0 {
		return none
	}
	visit := s.tourOf(n)
	for range n {
		s.work += 2
		piece := pieceAt(visit.next())
		if s.host[piece] != none && guilty(piece) && s.restsUntil[piece] <= s.steps && !s.kindOf(piece).pinned {
			return piece
		}
	}
	return none
}

// findIn draws a piece that one of a rule's counters has in a domain.
func (s *Search) findIn(rule *goal, set int32, c *counter, domain int32) int32 {
	if rule.Scope == ground.HostScope {
		return s.find(s.residents[domain], func(piece int32) bool { return s.kindOf(piece).unitsIn(c) > 0 })
	}
	return s.find(s.membersOf(set), func(piece int32) bool { return rule.domainOf[s.host[piece]] == domain })
}

func (s *Search) clashingPiece(rule *goal) int32 {
	domain := rule.hot
	if rule.broken > 1 && s.oneIn(2) || rule.Broken(rule.tally(domain)) == 0 {
		visit := s.tourOf(len(rule.a.counts))
		for range rule.a.counts {
			s.work++
			if entry := rule.a.counts[visit.next()]; entry.units > 0 && rule.Broken(rule.tally(entry.domain)) > 0 {
				domain, rule.hot = entry.domain, entry.domain
				break
			}
		}
	}
	subject := s.findIn(rule, rule.A, rule.a, domain)
	if rule.b == nil || subject != none && s.oneIn(2) {
		return subject
	}
	var other int32
	if rule.Kind != model.Beside {
		other = s.findIn(rule, rule.B, rule.b, domain)
	} else if other = s.find(s.membersOf(rule.B), func(piece int32) bool { return rule.domainOf[s.host[piece]] != domain }); other != none {
		s.hintDomain(rule.Scope, domain, repairWidth)
	}
	if other == none {
		return subject
	}
	return other
}

func (s *Search) unevenPiece(rule *goal) int32 {
	w := rule.window
	w.slide(2*s.below(2) - 1)
	visit := s.tourOf(len(w.domains))
	for range w.domains {
		s.work++
		if domain := w.domains[visit.next()]; rule.a.in(domain) == w.least {
			s.hintDomain(rule.Scope, domain, repairWidth)
			break
		}
	}
	// When the trouble is an empty domain, any that can spare a unit will do.
	enough := min(w.most(), w.low+1)
	if w.most() > w.low+w.skew && !s.oneIn(4) {
		enough = w.low + w.skew + 1
	}
	return s.find(s.membersOf(rule.A), func(piece int32) bool {
		domain := rule.domainOf[s.host[piece]]
		return rule.a.in(domain) >= enough || !w.compares(domain) && s.oneIn(2)
	})
}

// strayPiece favours the smaller parties of a Together.
func (s *Search) strayPiece(rule *goal) int32 {
	most := rule.a.total / max(1, rule.occupied)
	if s.oneIn(4) {
		most = rule.a.total
	}
	return s.find(s.membersOf(rule.A), func(piece int32) bool { return rule.a.in(rule.domainOf[s.host[piece]]) <= most })
}

// fail notes that a goal resisted a step, acts when it keeps doing so, and
// reports whether it is worth more weight.
func (s *Search) fail(index int32) bool {
	const patience = 32
	goal := s.goal(index)
	if goal.failures++; goal.class == hard || s.found {
		if goal.Kind == model.Together && goal.failures%(4+goal.a.total/4) == 0 {
			s.regroup(goal)
			return false
		}
		return true
	}
	// A first plan must not wait for a preference that may be impossible, as one
	// that only other rules stand in the way of often is.
	if !s.hopeful {
		goal.failures += patience / 4
	}
	if goal.failures >= patience {
		goal.tolerated, goal.weight = math.MaxInt64, s.baseWeight(goal)
		s.shifted.set(index, true)
		s.reopen(index)
	}
	return s.hopeful && goal.failures < patience
}

// regroup takes the pieces of a Together to another domain, which single moves
// never do, as the first would have to leave the rest.
func (s *Search) regroup(rule *goal) {
	members := s.membersOf(rule.A)
	first := s.anyOf(members)
	k := s.kindOf(first)
	hosts := s.sample(k, &k.reach.allowed)
	anchor := s.draw(&hosts, k)
	if anchor == none || k.pinned {
		return
	}
	members = slices.DeleteFunc(slices.Clone(members), func(piece int32) bool { return s.kindOf(piece).pinned || piece == first })
	hostsBefore := make([]int32, len(members))
	for i, piece := range members {
		hostsBefore[i] = s.host[piece]
		s.move(piece, none)
	}
	if s.host[first] != anchor {
		s.move(first, anchor)
	}
	for i, piece := range members {
		if s.hints = s.hints[:0]; !s.place(piece) {
			s.move(piece, hostsBefore[i])
		}
	}
}
