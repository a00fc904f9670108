package verify

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// restart is one restart. It is applied to the Rescorer's tables, scored, and undone.
type restart struct {
	*Rescorer
	lost   map[int32]bool
	shifts []shift
	// residents is what each touched host held before.
	residents map[int32][]int32
	// touched holds, for each rule that may change, the domains in which it may.
	touched map[*instance]map[int32]bool
}

// shift takes a unit from one host to another, or to none.
type shift struct {
	unit     *unit
	from, to int32
}

// newRestart reports false for a restart whose effects are not local.
func (r *Rescorer) newRestart(lost []string, moved map[string]string) (*restart, bool) {
	s := &restart{Rescorer: r, lost: map[int32]bool{}, residents: map[int32][]int32{}, touched: map[*instance]map[int32]bool{}}
	for _, name := range lost {
		if h, known := r.hostNamed[name]; known && !s.lost[h] {
			s.lost[h], s.residents[h] = true, r.hosts[h].residents
			for _, u := range r.pointers(r.hosts[h].residents) {
				if vanishes(u) {
					s.shifts = append(s.shifts, shift{u, h, none})
				}
			}
		}
	}
	if !r.sound || slices.ContainsFunc(s.shifts, s.vanishesWidely) {
		return nil, false
	}
	for name, hostName := range moved {
		u := r.unitCalled(name)
		h, known := r.hostNamed[hostName]
		if u == nil || !known || vanishes(u) || h != u.host && (!s.lost[u.host] && s.mustStay(u) || u.app.Resident && !s.lost[u.host]) {
			return nil, false
		}
		s.shifts = append(s.shifts, shift{u, u.host, h})
		s.residents[u.host], s.residents[h] = r.hosts[u.host].residents, r.hosts[h].residents
	}
	return s, true
}

func (s *restart) mustStay(u *unit) bool {
	return slices.ContainsFunc(s.talliesOf[u.index], func(t *tally) bool {
		return slices.ContainsFunc(s.subjects[t], func(r *instance) bool { return r.Kind == model.Stay })
	})
}

// vanishesWidely reports whether losing a unit may change whom others follow, or
// take from a spread the last unit that could use some domain.
func (s *restart) vanishesWidely(gone shift) bool {
	survives := func(u int32) bool {
		other := &s.units[u]
		return other.profile == gone.unit.profile && (!vanishes(other) || !s.lost[other.host])
	}
	for _, t := range s.talliesOf[gone.unit.index] {
		if slices.ContainsFunc(s.subjects[t], func(r *instance) bool { return r.compared != nil && !r.compared.own }) && !slices.ContainsFunc(t.set.units, survives) {
			return true
		}
	}
	return s.entangled[gone.unit.app.Name]
}

func (s *restart) score() (model.Cost, bool) {
	s.faults = faults{}
	cost := s.base
	s.findTouched()
	sums := make(map[*instance]int, len(s.touched))
	for r := range s.touched {
		sums[r] = r.sum - s.touchedShares(r)
		cost.Penalty -= r.Weight * int64(r.violations(r.sum))
	}
	for h := range s.residents {
		cost.Hosts -= s.costOf(&s.hosts[h])
	}
	s.apply()
	defer s.undo()
	holds := true
	for r := range s.touched {
		count := r.violations(sums[r] + s.touchedShares(r))
		cost.Penalty += r.Weight * int64(count)
		holds = holds && (count == 0 || r.Weight > 0)
	}
	for h := range s.residents {
		s.checkHost(&s.hosts[h])
		cost.Hosts += s.costOf(&s.hosts[h])
		holds = holds && (!s.lost[h] || len(s.hosts[h].residents) == 0)
	}
	cost.Moves = s.checkShifts()
	return cost, holds && !s.faults.anyHard()
}

// checkShifts checks `to` around each unit that moves, and gives their number.
func (s *restart) checkShifts() (moves int64) {
	for _, one := range s.shifts {
		if one.to == none || one.to == one.from {
			continue
		}
		moves++
		s.checkPlacement(one.unit)
		for _, follower := range s.followers[one.unit] {
			s.checkPlacement(follower)
		}
	}
	s.checkMoves(moves)
	return moves
}

func (s *restart) touch(rules []*instance, domain int32) {
	for _, r := range rules {
		if s.touched[r] == nil {
			s.touched[r] = map[int32]bool{}
		}
		s.touched[r][domain] = true
	}
}

func (s *restart) findTouched() {
	seen := map[place]bool{}
	for _, one := range s.shifts {
		for _, t := range s.talliesOf[one.unit.index] {
			for _, h := range []int32{one.from, one.to} {
				if h == none || seen[place{t, t.scope.domainOf[h]}] {
					continue
				}
				at := place{t, t.scope.domainOf[h]}
				seen[at] = true
				s.touch(s.subjects[t], at.domain)
				s.touch(s.watchers[at], at.domain)
			}
		}
	}
	s.eachComparedLoss(func(compared *comparison, domain int32) {
		if adjust(compared.hosts, domain, -1); compared.hosts[domain] == 0 {
			s.touch(s.spreads[compared], domain)
		}
	})
	s.recount(+1)
}

func (s *restart) touchedShares(r *instance) int {
	sum := 0
	for domain := range s.touched[r] {
		sum += s.share(r, domain)
	}
	return sum
}

// eachComparedLoss visits each lost host that kept a domain in a spread's comparison.
func (s *restart) eachComparedLoss(visit func(*comparison, int32)) {
	for compared := range s.spreads {
		for h := range s.lost {
			if s.dependsOn(compared, h) {
				visit(compared, compared.scope.domainOf[h])
			}
		}
	}
}

func (s *restart) recount(by int32) {
	s.eachComparedLoss(func(compared *comparison, domain int32) { adjust(compared.hosts, domain, by) })
}

// adjust keeps zeros out of a map of counts.
func adjust(counts map[int32]int32, key, by int32) {
	if counts[key] += by; counts[key] == 0 {
		delete(counts, key)
	}
}

func (s *restart) carry(u *unit, from, to int32) {
	for _, t := range s.talliesOf[u.index] {
		if from != none {
			s.note(t, u, from, -1)
		}
		if to != none {
			s.note(t, u, to, +1)
		}
	}
	u.host = to
}

func (s *restart) apply() {
	s.recount(-1)
	for _, one := range s.shifts {
		s.carry(one.unit, one.from, one.to)
	}
	for h, before := range s.residents {
		s.hosts[h].residents = slices.DeleteFunc(slices.Clone(before), func(u int32) bool { return s.units[u].host != h })
	}
	for _, one := range s.shifts {
		if one.to != none && one.to != one.from {
			s.hosts[one.to].residents = append(s.hosts[one.to].residents, one.unit.index)
		}
	}
}

func (s *restart) undo() {
	s.recount(+1)
	for _, one := range s.shifts {
		s.carry(one.unit, one.to, one.from)
	}
	for h, before := range s.residents {
		s.hosts[h].residents = before
	}
}
