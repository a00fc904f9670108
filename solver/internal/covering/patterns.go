// Package covering packs equal hosts that each take only a few units, as a set covering problem.
// It lists the patterns that fill a host, prices them by Lagrangian relaxation, and looks for a
// cover among the cheapest by diving.
package covering

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// The most units, units on a host on average, entries in all patterns, and steps to list them.
const mostUnits, mostPerHost, mostEntries, mostSteps = 1000, 6, 8 << 20, 100 << 20

// Suits reports whether a problem's hosts are all alike, and taking a unit off one can break no rule.
// Patterns are then few enough to list only if a plan on that many hosts has few units on each.
func Suits(g *ground.Problem, hosts int) bool {
	unlike := func(host ground.Host) bool {
		return host.Cordoned || host.Cost != g.Hosts[0].Cost || host.Cost == 0 || !slices.Equal(host.Capacity, g.Hosts[0].Capacity)
	}
	return g.Units <= mostUnits && int(g.Units) <= mostPerHost*hosts && len(g.Resources) > 0 && g.MaxMovesBy == ground.None &&
		!slices.ContainsFunc(g.Hosts, unlike) &&
		!slices.ContainsFunc(g.Groups, func(group ground.Group) bool { return group.Fixed != nil || group.Free }) &&
		!slices.ContainsFunc(g.Rules, func(rule ground.Rule) bool {
			return rule.Hard() && (!ground.TraitsOf(rule.Kind).Excludes || rule.Scope != ground.HostScope || !g.Plain(&rule))
		})
}

// patterns are sets of units, stored end to end.
type patterns struct {
	units []int16
	ends  []int32
}

func (p *patterns) add(units []int16) {
	p.units = append(p.units, units...)
	p.ends = append(p.ends, int32(len(p.units)))
}

func (p *patterns) at(i int32) []int16 {
	if i == 0 {
		return p.units[:p.ends[0]]
	}
	return p.units[p.ends[i-1]:p.ends[i]]
}

// lister lists, by depth-first search, the patterns that leave no more of a resource idle than all hosts together may.
type lister struct {
	patterns
	g     *ground.Problem
	needs [][]int64 // by unit
	// By resource: what all hosts together may leave idle, the least that a unit needs, and what the chosen units leave.
	slack, least []int64
	free         []int64
	effects      [][]effect // by unit
	tallies      []ground.Tally
	chosen       []int16
	buffers      [][]int16 // by depth
	steps        int64
}

// effect is what a unit adds to a hard rule's tally.
type effect struct {
	rule int
	ground.Tally
}

// listPatterns gives every pattern that a plan on that many hosts could need, unless they are too many.
func listPatterns(g *ground.Problem, hosts int) (list *patterns, steps int64) {
	l := &lister{g: g, free: slices.Clone(g.Hosts[0].Capacity), least: slices.Clone(g.Hosts[0].Capacity), effects: make([][]effect, g.Units), tallies: make([]ground.Tally, len(g.Rules))}
	for _, capacity := range l.free {
		l.slack = append(l.slack, min(capacity, ground.Unlimited/int64(hosts+1))*int64(hosts))
	}
	var all []int16
	for i, group := range g.Groups {
		effects := effectsOf(g, int32(i))
		for range group.Count {
			l.effects[len(all)], l.needs, all = effects, append(l.needs, group.Needs), append(all, int16(len(all)))
			for r, need := range group.Needs {
				l.slack[r], l.least[r] = l.slack[r]-need, min(l.least[r], need)
			}
		}
	}
	for r, capacity := range l.free {
		if capacity > ground.Unlimited/int64(hosts+1) {
			l.slack[r] = capacity
		}
	}
	// The largest first leave the fewest candidates.
	slices.SortStableFunc(all, func(a, b int16) int { return cmp.Compare(l.size(b), l.size(a)) })
	if !l.extend(all) {
		return nil, l.steps
	}
	return &l.patterns, l.steps
}

func effectsOf(g *ground.Problem, group int32) (effects []effect) {
	holds := func(set int32) int32 {
		if set != ground.None {
			if _, found := slices.BinarySearch(g.Sets[set], group); found {
				return 1
			}
		}
		return 0
	}
	for i := range g.Rules {
		if rule := &g.Rules[i]; rule.Hard() && holds(rule.A)+holds(rule.B) > 0 {
			effects = append(effects, effect{i, ground.Tally{A: holds(rule.A), B: holds(rule.B), Both: holds(rule.Both)}})
		}
	}
	return effects
}

func (l *lister) size(unit int16) (size float64) {
	for r, need := range l.needs[unit] {
		size += float64(need) / float64(max(1, l.free[r]))
	}
	return size
}

// extend lists the chosen units with some of the candidates. A pattern that a later unit could join
// is left out, as the larger one covers more. It reports false if there are too many.
func (l *lister) extend(candidates []int16) bool {
	depth := len(l.chosen)
	if depth == len(l.buffers) {
		l.buffers = append(l.buffers, nil)
	}
	fitting := l.buffers[depth][:0]
	for _, unit := range candidates {
		if l.admits(unit) {
			fitting = append(fitting, unit)
		}
	}
	l.buffers[depth], l.steps = fitting, l.steps+int64(4+len(candidates))
	if len(fitting) == 0 && l.isFullEnough() {
		l.add(l.chosen)
	}
	for i, unit := range fitting {
		l.take(unit, 1)
		rest := fitting[i+1:]
		for r, least := range l.least {
			if l.free[r] < least {
				rest = nil
			}
		}
		l.chosen = append(l.chosen, unit)
		within := l.steps < mostSteps && len(l.units) < mostEntries && l.extend(rest)
		l.chosen = l.chosen[:depth]
		if l.take(unit, -1); !within {
			return false
		}
	}
	return true
}

func (l *lister) admits(unit int16) bool {
	for r, need := range l.needs[unit] {
		if need > l.free[r] {
			return false
		}
	}
	for _, e := range l.effects[unit] {
		t := l.tallies[e.rule]
		if l.steps++; l.g.Rules[e.rule].Broken(ground.Tally{A: t.A + e.A, B: t.B + e.B, Both: t.Both + e.Both}) > 0 {
			return false
		}
	}
	return true
}

func (l *lister) isFullEnough() bool {
	for r, free := range l.free {
		if free > l.slack[r] {
			return false
		}
	}
	return len(l.chosen) > 0
}

func (l *lister) take(unit int16, sign int32) {
	for r, need := range l.needs[unit] {
		l.free[r] -= need * int64(sign)
	}
	for _, e := range l.effects[unit] {
		t := &l.tallies[e.rule]
		t.A, t.B, t.Both = t.A+sign*e.A, t.B+sign*e.B, t.Both+sign*e.Both
	}
}
