package search

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Constraints that are not rules of the problem.
const (
	preferenceConstraint model.RuleKind = -1 - iota // one item type's soft host rules
	movesConstraint                                 // a pool's moves
	maxMovesConstraint                              // the cap on all moves
)

// A constraint is something that the search counts violations of, and mends.
type constraint struct {
	ground.Rule
	a, b, both *counter
	domainOf   []int32
	window     *window // of a Spread
	// occupied counts the domains that a Together uses, and anchored those where a subject stays.
	occupied, anchored int32
	// conditional rules are not plain: they pass over the exempt domain, or bind on arrival.
	conditional bool
	// watched rules are found by their others through the domains that hold a subject.
	watched bool
	exempt  int32
	hosts   ground.HostSet // of a host rule that binds on arrival
	owner   int32          // the item type of a preferenceConstraint, the pool of a movesConstraint
	class   class

	weight float64
	// broken counts violations. The search repairs those beyond tolerated.
	broken, tolerated int64
	hot               int32 // the domain where one last appeared
	failures          int32
}

// constraintSet is all the constraints, and which are broken.
type constraintSet struct {
	constraints []constraint
	counters    map[[2]int32]*counter
	memo        memo
	pools       []pool
	// atHomeOn counts, by host, the units that are at home there, and homeUnitsOn those that could be.
	atHomeOn, homeUnitsOn []int32
	receiving             bag // hosts that have more items than units at home
	moveCap               int32

	cost       model.Cost
	hardBroken int            // overloaded hosts and broken hard constraints
	pursued    [hard + 1]bool // by class: whether its violations are to be mended
	// violated has what is to be mended: hosts, then constraints numbered after them.
	violated     bag
	violatedSoft [hard]bag // broken soft constraints, by class
}

// counter counts the units of one set in the domains of one scope.
type counter struct {
	counts
	arrived  counts // those that arrive; nil unless a rule asks
	domainOf []int32
	// total is its units that are counted, and lifted those that have no host.
	id, total, lifted int32
	// subjectOf and othersOf list its rules, bar those that are watched as others.
	subjectOf, othersOf []int32
	// watching has those, by each domain that holds a subject. Units beyond saturation change none of them.
	watching              [][]int32
	saturation, watchedBy int32
}

// share is the units that an item adds to a counter.
type share struct {
	*counter
	units int32
}

func (s *state) addConstraints() {
	s.counters = map[[2]int32]*counter{}
	s.constraints = make([]constraint, 0, len(s.g.Rules)+len(s.g.Pools)+1)
	for _, rule := range s.g.Rules {
		if rule.Hosts != none && !rule.OnArrival || rule.Kind == model.Stay || s.g.Ties(&rule) {
			continue
		}
		made := constraint{Rule: rule, domainOf: s.g.Scopes[rule.Scope].DomainOf, class: hard,
			conditional: !s.g.Plain(&rule), exempt: s.g.Scopes[rule.Scope].Exempt()}
		if rule.Hosts != none {
			made.hosts, made.exempt = s.g.HostSets[rule.Hosts], none
		}
		if !rule.Hard() {
			made.class = penalty
		}
		made.a, made.b, made.both = s.counter(rule.A, rule.Scope), s.counter(rule.B, rule.Scope), s.counter(rule.Both, rule.Scope)
		if rule.Kind == model.Spread {
			made.window = newWindow(&rule, s.g.Size(rule.Counted()), len(s.g.Scopes[rule.Scope].Domains))
		}
		s.addConstraint(made)
	}
	s.indexOthers()
	s.listEffects()
	s.listPools()
	s.countArrivals()
}

func (s *state) addConstraint(made constraint) int32 {
	s.constraints = append(s.constraints, made)
	return int32(len(s.constraints) - 1)
}

func (s *state) constraintAt(index int32) *constraint { return &s.constraints[index] }

func (s *state) counter(set, scope int32) *counter {
	if set == none {
		return nil
	}
	c := s.counters[[2]int32{set, scope}]
	if c != nil {
		return c
	}
	c = &counter{id: int32(len(s.counters)), lifted: int32(s.g.Size(set)), counts: newCounts(s.g.Size(set), len(s.g.Scopes[scope].Domains)), domainOf: s.g.Scopes[scope].DomainOf}
	s.counters[[2]int32{set, scope}] = c
	for _, group := range s.g.Sets[set] {
		k := &s.types[s.typeOfGroup[group]]
		if last := len(k.shares) - 1; last < 0 || k.shares[last].counter != c {
			k.shares = append(k.shares, share{counter: c})
		}
		k.shares[len(k.shares)-1].units += s.unitsPerItem(k, group)
	}
	return c
}

// finishConstraints runs once every constraint is known.
func (s *state) finishConstraints(objectives []model.Objective) {
	n := len(s.constraints)
	s.violated, s.shifted, s.raised = newBag(len(s.g.Hosts)+n), newBag(n), newBag(len(s.g.Hosts)+n)
	s.violatedSoft = [hard]bag{newBag(n), newBag(n)}
	s.setWeights(objectives)
	for i := range s.pools {
		s.forgetBarredHomes(&s.pools[i])
		s.recountMoves(&s.pools[i], 0)
	}
}

// recount sets a constraint's violations, and all that follows from them.
func (s *state) recount(index int32, broken int64) {
	constraint := s.constraintAt(index)
	if broken == constraint.broken {
		return
	}
	switch {
	case constraint.class != hard:
		if constraint.class == penalty {
			s.cost.Penalty += (broken - constraint.broken) * constraint.Weight
		}
		s.violatedSoft[constraint.class].set(index, broken > 0)
		s.shifted.set(index, true)
	case broken == 0:
		s.hardBroken--
	case constraint.broken == 0:
		s.hardBroken++
	}
	constraint.broken = broken
	s.updateViolated(index)
}

func (s *state) updateViolated(index int32) {
	constraint := s.constraintAt(index)
	s.violated.set(int32(len(s.g.Hosts))+index, constraint.broken > constraint.tolerated && s.pursued[constraint.class])
}
