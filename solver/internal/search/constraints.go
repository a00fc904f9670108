package search

import (
	"slices"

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
	exempt      int32
	hosts       ground.HostSet // of a host rule that binds on arrival
	owner       int32          // the item type of a preferenceConstraint, the pool of a movesConstraint
	class       class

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
	// watch lists, by scope and domain, the rules with a subject there whose
	// others are indexed by domain.
	watch   [][][]int32
	pools   []pool
	moveCap int32

	cost       model.Cost
	hardBroken int // overloaded hosts and broken hard constraints
	// violated has what is to be mended: hosts, then constraints numbered after them.
	violated     bag
	violatedSoft [hard]bag // broken soft constraints, by class
}

// counter counts the units of one set in the domains of one scope.
type counter struct {
	counts
	arrived         counts // those that arrive; nil unless a rule asks
	domainOf        []int32
	total           int32
	watchers        int // rules that have the set as their others
	indexedByDomain bool
}

// share is the units that an item adds to a counter.
type share struct {
	*counter
	units int32
}

// effect is the units that an item adds to each set of a rule.
type effect struct {
	index int32
	ground.Tally
}

func (s *Search) addConstraints() {
	s.counters, s.watch = map[[2]int32]*counter{}, make([][][]int32, len(s.g.Scopes))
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
		if made.b != nil {
			// Listing thousands of rules with each of thousands of item types would be quadratic.
			const few, many = 8, 1024
			made.b.watchers++
			made.b.indexedByDomain = made.b.watchers > many || min(made.b.watchers, len(s.g.Sets[rule.B])) > few
		}
		if rule.Kind == model.Spread {
			made.window = newWindow(&rule, s.g.Size(rule.Counted()), len(s.g.Scopes[rule.Scope].Domains))
		}
		s.addConstraint(made)
	}
	for i := range s.constraints {
		s.noteEffects(int32(i))
	}
	s.noteWatched()
	s.listPools()
	s.countArrivals()
}

func (s *Search) addConstraint(made constraint) int32 {
	s.constraints = append(s.constraints, made)
	return int32(len(s.constraints) - 1)
}

func (s *Search) constraintAt(index int32) *constraint { return &s.constraints[index] }

func (s *Search) counter(set, scope int32) *counter {
	if set == none {
		return nil
	}
	c := s.counters[[2]int32{set, scope}]
	if c != nil {
		return c
	}
	c = &counter{counts: newCounts(s.g.Size(set), len(s.g.Scopes[scope].Domains)), domainOf: s.g.Scopes[scope].DomainOf}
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

// unitsIn is what an item adds to a counter.
func (k *itemType) unitsIn(c *counter) int32 {
	for _, part := range k.shares {
		if part.counter == c {
			return part.units
		}
	}
	return 0
}

func (s *Search) noteEffects(index int32) {
	rule := s.constraintAt(index)
	note := func(set int32, field func(*ground.Tally) *int32) {
		for _, group := range s.g.Sets[set] {
			k := &s.types[s.typeOfGroup[group]]
			if last := len(k.effects) - 1; last < 0 || k.effects[last].index != index {
				k.effects = append(k.effects, effect{index: index})
			}
			*field(&k.effects[len(k.effects)-1].Tally) += s.unitsPerItem(k, group)
		}
	}
	note(rule.A, func(t *ground.Tally) *int32 { return &t.A })
	if rule.b == nil {
		return
	}
	note(rule.Both, func(t *ground.Tally) *int32 { return &t.Both })
	if !rule.watched() {
		note(rule.B, func(t *ground.Tally) *int32 { return &t.B })
		return
	}
	for _, group := range s.g.Sets[rule.A] {
		k := &s.types[s.typeOfGroup[group]]
		k.effects[len(k.effects)-1].B = k.unitsIn(rule.b)
	}
}

// watched reports whether the others find a rule by domain, where it has a subject.
// A Spread counts them in every domain.
func (g *constraint) watched() bool { return g.b != nil && g.b.indexedByDomain && g.window == nil }

func (s *Search) noteWatched() {
	seen := map[*counter]bool{}
	for i := range s.constraints {
		rule := &s.constraints[i]
		if !rule.watched() || seen[rule.b] {
			continue
		}
		if seen[rule.b] = true; s.watch[rule.Scope] == nil {
			s.watch[rule.Scope] = make([][]int32, len(s.g.Scopes[rule.Scope].Domains))
		}
		for _, group := range s.g.Sets[rule.B] {
			if k := &s.types[s.typeOfGroup[group]]; !slices.Contains(k.watched, rule.Scope) {
				k.watched = append(k.watched, rule.Scope)
			}
		}
	}
}

// finishConstraints runs once every constraint is known.
func (s *Search) finishConstraints() {
	n := len(s.constraints)
	s.violated, s.shifted, s.raised = newBag(len(s.g.Hosts)+n), newBag(n), newBag(len(s.g.Hosts)+n)
	s.violatedSoft = [hard]bag{newBag(n), newBag(n)}
	s.setWeights()
	for i := range s.pools {
		s.recountMoves(&s.pools[i], 0)
	}
}

// recount sets a constraint's violations, and all that follows from them.
func (s *Search) recount(index int32, broken int64) {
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

func (s *Search) updateViolated(index int32) {
	constraint := s.constraintAt(index)
	s.violated.set(int32(len(s.g.Hosts))+index, constraint.broken > constraint.tolerated && s.pursued[constraint.class])
}
