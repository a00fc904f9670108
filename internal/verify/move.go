package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// Mover scores the moves of one unit, each in time that grows with the rules that it
// touches and not with the plan. It is not for concurrent use.
type Mover struct {
	*Rescorer
	unit *unit
	// counts are the violations of the rules that a move has touched, before any move.
	counts map[*instance]int
	order  map[*instance]int
	skews  map[skewKey]int
	worded map[faultID]model.Culprit
	// misplaced are the ids under which `to` already fails around the unit.
	misplaced map[faultID]*fault
}

// skewKey is all that a spread's violations depend on, of the domain that a unit joins.
type skewKey struct {
	rule                      *instance
	counted, subjects         int
	judged, compared, isFirst bool
}

// NewMover prepares to move the unit of that name, which the plan and the problem must have.
func NewMover(problem *model.Problem, plan *model.Plan, name string) *Mover {
	m := &Mover{
		Rescorer: &Rescorer{
			checker: newChecker(problem, plan), plan: plan,
			followers: map[*unit][]*unit{}, entangled: map[string]bool{}, subjects: map[*tally][]*instance{},
			watchers: map[place][]*instance{}, spreads: map[*comparison][]*instance{},
		},
		counts: map[*instance]int{}, order: map[*instance]int{}, skews: map[skewKey]int{}, worded: map[faultID]model.Culprit{},
	}
	m.base = m.score()
	m.indexPlacements()
	m.indexRules()
	m.spreads = nil // no host is lost, so each compares the domains that it did
	for i := range m.instances {
		m.order[&m.instances[i]] = i
	}
	m.unit, m.faults = m.unitCalled(name), faults{}
	m.checkTies()
	m.misplaced = m.faults.byID
	return m
}

// Move is what taking a unit to a host does.
type Move struct {
	Cost model.Cost
	// Hard and Soft are the rules that it breaks anew or further, in order of their ids.
	// Only an id's first mention has a Detail.
	Hard, Soft []model.Culprit
}

// To scores the move to one of the problem's hosts, and leaves the Mover as it was.
// For a plan that holds, it agrees with [Plan] on the plan after that move.
func (m *Mover) To(host string) Move {
	u, to := m.unit, m.hostNamed[host]
	from, cost := u.host, m.base
	s := &restart{Rescorer: m.Rescorer, shifts: []shift{{u, from, to}}, touched: map[*instance]map[int32]bool{},
		residents: map[int32][]int32{from: m.hosts[from].residents, to: m.hosts[to].residents}}
	s.findTouched()
	type state struct{ elsewhere, there int }
	before := make(map[*instance]state, len(s.touched))
	for r := range s.touched {
		if _, known := m.counts[r]; !known {
			m.counts[r] = r.violations(r.sum)
		}
		before[r] = state{r.sum - m.touchedShares(s, r), m.share(r, r.subject.scope.domainOf[to])}
	}
	cost.Hosts -= m.costOf(&m.hosts[from]) + m.costOf(&m.hosts[to])
	cost.Moves -= int64(when(m.hasMoved(u), 1))

	s.apply()
	defer s.undo()
	cost.Hosts += m.costOf(&m.hosts[from]) + m.costOf(&m.hosts[to])
	cost.Moves += int64(when(m.hasMoved(u), 1))
	found := m.hostFaults(cost.Moves)
	// In the order of the rules, since the first of an id speaks for it.
	for _, r := range slices.SortedFunc(maps.Keys(s.touched), func(a, b *instance) int { return m.order[a] - m.order[b] }) {
		domain := r.subject.scope.domainOf[to]
		count := m.violations(r, before[r].elsewhere+m.touchedShares(s, r), domain, r.subject.scope.domainOf[from])
		cost.Penalty += r.Weight * int64(count-m.counts[r])
		// A fault that only changes its place is as bad as it was, but a hard one still bars the host.
		if count > m.counts[r] || r.Weight == 0 && count > 0 && m.share(r, domain) > before[r].there {
			m.record(found, r, count)
		}
	}
	move := Move{Cost: cost}
	for id, culprit := range found {
		if id.soft {
			move.Soft = append(move.Soft, culprit)
		} else {
			move.Hard = append(move.Hard, culprit)
		}
	}
	for _, culprits := range [][]model.Culprit{move.Hard, move.Soft} {
		slices.SortFunc(culprits, func(a, b model.Culprit) int { return strings.Compare(a.ID, b.ID) })
	}
	return move
}

// touchedShares also knows a Stay, of which the unit's own part is all that can change.
func (m *Mover) touchedShares(s *restart, r *instance) int {
	if r.Kind != model.Stay {
		return s.touchedShares(r)
	}
	return len(m.leavers(&instance{subject: &tally{set: &unitSet{units: []int32{m.unit.index}}}}))
}

// violations spares a spread over many domains from looking at them all for each move.
func (m *Mover) violations(r *instance, sum int, domain, first int32) int {
	if r.Kind != model.Spread {
		return r.violations(sum)
	}
	key := skewKey{r, r.counted().in(domain), r.subject.in(domain), r.judges(domain), r.compared.hosts[domain] > 0, domain == first}
	count, known := m.skews[key]
	if !known {
		count = r.violations(sum)
		m.skews[key] = count
	}
	return count
}

func (m *Mover) checkTies() {
	m.checkPlacement(m.unit)
	for _, follower := range m.followers[m.unit] {
		m.checkPlacement(follower)
	}
}

// hostFaults finds what the unit breaks where it now is, other than rules.
func (m *Mover) hostFaults(moves int64) map[faultID]model.Culprit {
	u, found := m.unit, map[faultID]model.Culprit{}
	keep := func(isNew func(*fault) bool) {
		for _, f := range m.faults.list {
			if id := (faultID{id: f.ID}); isNew(f) {
				found[id] = m.word(id, func() model.Culprit { return model.Culprit{ID: f.ID, At: f.At, Text: f.Text, Detail: f.cases[0]} })
			}
		}
		m.faults = faults{}
	}
	m.faults = faults{}
	m.checkHost(&m.hosts[u.host])
	keep(func(f *fault) bool { return len(f.Units) == mostUnits || slices.Contains(f.Units, u.Name()) })
	m.checkTies()
	m.checkMoves(moves)
	if app := u.app; app.Global && u.Key != m.hosts[u.host].Name || app.Staged && m.hasMoved(u) || app.Resident && m.leftLiveHost(u) {
		m.miscount(app).add(1, func() string { return "" })
	}
	keep(func(f *fault) bool {
		old := m.misplaced[faultID{id: f.ID}]
		return old == nil || f.Count > old.Count || slices.Contains(f.Units, u.Name())
	})
	return found
}

// record notes that a move breaks a rule.
func (m *Mover) record(found map[faultID]model.Culprit, r *instance, count int) {
	id := faultID{r.ID, r.Weight > 0}
	if _, known := found[id]; known {
		return
	}
	found[id] = m.word(id, func() model.Culprit {
		culprit := model.Culprit{ID: r.ID, At: r.At, Text: phrase.Rule(r.Rule)}
		// The cases of a rule that was broken before need not be about this unit.
		if m.counts[r] == 0 && r.Kind != model.Stay && !isHostRule(r.Rule) {
			m.blame(r, count)
			culprit.Detail = cmp.Or(m.faults.byID[id].cases...)
		}
		return culprit
	})
}

func (m *Mover) word(id faultID, first func() model.Culprit) model.Culprit {
	culprit, known := m.worded[id]
	if !known {
		culprit = first()
		m.worded[id] = model.Culprit{ID: culprit.ID, At: culprit.At, Text: culprit.Text}
	}
	return culprit
}
