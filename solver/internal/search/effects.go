package search

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// effect is the units that an item adds to each set of a rule.
type effect struct {
	index int32
	ground.Tally
}

// indexOthers decides which counters find their rules by domain. Listing thousands of
// rules with each of thousands of item types would be quadratic.
func (s *state) indexOthers() {
	const few = 8
	uses := map[*counter]int{}
	for i := range s.constraints {
		uses[s.constraints[i].b]++
	}
	for i := range s.constraints {
		rule := &s.constraints[i]
		rule.a.subjectOf = append(rule.a.subjectOf, int32(i))
		c, domains := rule.b, len(s.g.Scopes[rule.Scope].Domains)
		if c == nil {
			continue
		}
		// A Spread counts its others in every domain, so no index helps.
		if rule.window != nil || uses[c] <= few || uses[c]*len(s.g.Sets[rule.B]) < domains {
			c.othersOf = append(c.othersOf, int32(i))
			continue
		}
		if rule.watched = true; c.watching == nil {
			c.watching, c.saturation = make([][]int32, domains), 2
		}
		if c.watchedBy++; rule.Kind != model.Beside {
			c.saturation = math.MaxInt32
		}
	}
}

// listEffects gives each item type its rules. Types with equal shares have one list.
func (s *state) listEffects() {
	known := map[string]*itemType{}
	var key []byte
	for i := range s.types {
		k := &s.types[i]
		key = key[:0]
		for _, part := range k.shares {
			key = binary.AppendVarint(binary.AppendVarint(key, int64(part.id)), int64(part.units))
		}
		if like := known[string(key)]; like != nil {
			k.shares, k.effects, k.watched, k.wide, k.wideScope = like.shares, like.effects, like.watched, like.wide, like.wideScope
			continue
		}
		known[string(key)] = k
		s.findEffects(k)
	}
}

func (s *state) findEffects(k *itemType) {
	var rules []int32
	units := make(map[*counter]int32, len(k.shares))
	for _, part := range k.shares {
		units[part.counter], rules = part.units, append(rules, part.subjectOf...)
		if part.watching != nil {
			k.watched = append(k.watched, part)
		}
		rules = append(rules, part.othersOf...)
	}
	slices.Sort(rules)
	rules = slices.Compact(rules)
	k.effects = slices.Grow(k.effects, len(rules))
	for _, index := range rules {
		rule := s.constraintAt(index)
		k.effects = append(k.effects, effect{index, ground.Tally{A: units[rule.a], B: units[rule.b], Both: units[rule.both]}})
	}
	s.findWideScope(k)
}

// findWideScope puts first the effects in the scope above hosts that has most of them, if they are many.
func (s *state) findWideScope(k *itemType) {
	const many = 4
	scopeOf := func(e effect) int32 {
		if rule := s.constraintAt(e.index); !rule.conditional {
			return rule.Scope
		}
		return ground.HostScope
	}
	counts := map[int32]int32{}
	for _, e := range k.effects {
		if scope := scopeOf(e); scope != ground.HostScope && len(k.effects) >= many {
			if counts[scope]++; counts[scope] >= max(many, k.wide+1) {
				k.wide, k.wideScope = counts[scope], scope
			}
		}
	}
	if k.wide > 0 {
		isWide := func(e effect) bool { return scopeOf(e) == k.wideScope }
		rest := slices.DeleteFunc(slices.Clone(k.effects), isWide)
		k.effects = append(slices.DeleteFunc(k.effects, func(e effect) bool { return !isWide(e) }), rest...)
	}
}

// watchers lists the rules with a subject in a domain that a change of so many others there could affect.
func (c *counter) watchers(domain, change int32) []int32 {
	list := c.watching[domain]
	if len(list) > 0 && c.in(domain)+min(0, change) >= c.saturation {
		return nil
	}
	return list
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
