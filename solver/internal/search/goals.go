package search

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Goals that are not rules of the problem.
const (
	wishGoal    model.RuleKind = -1 - iota // one kind's soft host rules
	homeGoal                               // a pool's moves
	maxMoveGoal                            // the cap on all moves
)

// A goal is something that the search counts violations of, and mends.
type goal struct {
	ground.Rule
	a, b, both *counter
	domainOf   []int32
	window     *window // of a Spread
	occupied   int32   // the domains that a Together uses
	owner      int32   // the kind of a wishGoal, the pool of a homeGoal
	class      class

	weight float64
	// broken counts violations. The search chases those beyond tolerated.
	broken, tolerated int64
	hot               int32 // the domain where one last appeared
	failures          int32
}

// board is all the goals, and which are broken.
type board struct {
	goals    []goal
	counters map[[2]int32]*counter
	// watch lists, by scope and domain, the rules with a subject there whose
	// others are crowded.
	watch   [][][]int32
	pools   []pool
	moveCap int32

	cost       model.Cost
	hardBroken int // overloaded hosts and broken hard goals
	// open has what is to be mended: hosts, then goals numbered after them.
	open bag
	sore [hard]bag // broken soft goals, by class
}

// counter counts the units of one set in the domains of one scope.
type counter struct {
	counts
	domainOf []int32
	total    int32
	watchers int // rules that have the set as their others
	crowded  bool
}

// share is the units that a piece adds to a counter.
type share struct {
	*counter
	units int32
}

// effect is the units that a piece adds to each set of a rule.
type effect struct {
	goal int32
	ground.Tally
}

func (s *Search) setGoals() {
	s.counters, s.watch = map[[2]int32]*counter{}, make([][][]int32, len(s.g.Scopes))
	s.goals = make([]goal, 0, len(s.g.Rules)+len(s.g.Pools)+1)
	for _, rule := range s.g.Rules {
		tie := rule.Kind == model.Together && rule.Hard() && rule.Scope == ground.HostScope
		if rule.Hosts != none || tie {
			continue
		}
		made := goal{Rule: rule, domainOf: s.g.Scopes[rule.Scope].DomainOf, class: hard}
		if !rule.Hard() {
			made.class = penalty
		}
		made.a, made.b, made.both = s.counter(rule.A, rule.Scope), s.counter(rule.B, rule.Scope), s.counter(rule.Both, rule.Scope)
		if made.b != nil {
			// Listing thousands of rules with each of thousands of kinds would be quadratic.
			const few, many = 8, 1024
			made.b.watchers++
			made.b.crowded = made.b.watchers > many || min(made.b.watchers, len(s.g.Sets[rule.B])) > few
		}
		if rule.Kind == model.Spread {
			made.window = newWindow(&rule, s.g.Size(rule.A), len(s.g.Scopes[rule.Scope].Domains))
		}
		s.addGoal(made)
	}
	for i := range s.goals {
		s.noteEffects(int32(i))
	}
	s.noteWatched()
	s.listPools()
}

func (s *Search) addGoal(made goal) int32 {
	s.goals = append(s.goals, made)
	return int32(len(s.goals) - 1)
}

func (s *Search) goal(index int32) *goal { return &s.goals[index] }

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
		k := &s.kinds[s.kindOfGroup[group]]
		if last := len(k.shares) - 1; last < 0 || k.shares[last].counter != c {
			k.shares = append(k.shares, share{counter: c})
		}
		k.shares[len(k.shares)-1].units += s.unitsPerPiece(k, group)
	}
	return c
}

// unitsIn is what a piece adds to a counter.
func (k *kind) unitsIn(c *counter) int32 {
	for _, part := range k.shares {
		if part.counter == c {
			return part.units
		}
	}
	return 0
}

func (s *Search) noteEffects(index int32) {
	rule := s.goal(index)
	note := func(set int32, field func(*ground.Tally) *int32) {
		for _, group := range s.g.Sets[set] {
			k := &s.kinds[s.kindOfGroup[group]]
			if last := len(k.effects) - 1; last < 0 || k.effects[last].goal != index {
				k.effects = append(k.effects, effect{goal: index})
			}
			*field(&k.effects[len(k.effects)-1].Tally) += s.unitsPerPiece(k, group)
		}
	}
	note(rule.A, func(t *ground.Tally) *int32 { return &t.A })
	if rule.b == nil {
		return
	}
	note(rule.Both, func(t *ground.Tally) *int32 { return &t.Both })
	if !rule.b.crowded {
		note(rule.B, func(t *ground.Tally) *int32 { return &t.B })
		return
	}
	for _, group := range s.g.Sets[rule.A] {
		k := &s.kinds[s.kindOfGroup[group]]
		k.effects[len(k.effects)-1].B = k.unitsIn(rule.b)
	}
}

func (s *Search) noteWatched() {
	seen := map[*counter]bool{}
	for i := range s.goals {
		rule := &s.goals[i]
		if rule.b == nil || !rule.b.crowded || seen[rule.b] {
			continue
		}
		if seen[rule.b] = true; s.watch[rule.Scope] == nil {
			s.watch[rule.Scope] = make([][]int32, len(s.g.Scopes[rule.Scope].Domains))
		}
		for _, group := range s.g.Sets[rule.B] {
			if k := &s.kinds[s.kindOfGroup[group]]; !slices.Contains(k.watched, rule.Scope) {
				k.watched = append(k.watched, rule.Scope)
			}
		}
	}
}

// finishGoals runs once every goal is known.
func (s *Search) finishGoals() {
	n := len(s.goals)
	s.open, s.shifted, s.raised = newBag(len(s.g.Hosts)+n), newBag(n), newBag(len(s.g.Hosts)+n)
	s.sore = [hard]bag{newBag(n), newBag(n)}
	s.setWeights()
	for i := range s.pools {
		s.recountMoves(&s.pools[i], 0)
	}
}

// recount sets a goal's violations, and all that follows from them.
func (s *Search) recount(index int32, broken int64) {
	goal := s.goal(index)
	if broken == goal.broken {
		return
	}
	switch {
	case goal.class != hard:
		if goal.class == penalty {
			s.cost.Penalty += (broken - goal.broken) * goal.Weight
		}
		s.sore[goal.class].set(index, broken > 0)
		s.shifted.set(index, true)
	case broken == 0:
		s.hardBroken--
	case goal.broken == 0:
		s.hardBroken++
	}
	goal.broken = broken
	s.reopen(index)
}

func (s *Search) reopen(index int32) {
	goal := s.goal(index)
	s.open.set(int32(len(s.g.Hosts))+index, goal.broken > goal.tolerated && s.chased[goal.class])
}
