package exact

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

// Decomposition bounds the penalty of a large problem by parts. A neighbourhood
// without the other units is a relaxation, and each soft rule is charged to one at
// most, so their least penalties add up, with counting for the other rules.
type Decomposition struct {
	*Neighbourhoods
	broken  []int32 // how often the plan breaks each rule
	charged []bool  // by rule
	next    int     // the rule to look at
	total   int64
}

// NewDecomposition will look at the neighbourhoods where a plan breaks a soft rule.
func (c *Neighbourhoods) NewDecomposition(plan ground.Assignment) *Decomposition {
	return &Decomposition{Neighbourhoods: c, broken: c.g.Violations(plan), charged: make([]bool, len(c.g.Rules))}
}

// Done reports whether every neighbourhood has had its turn.
func (l *Decomposition) Done() bool { return l.next == len(l.g.Rules) }

// Run spends about that much effort, and gives a bound on the penalty.
func (l *Decomposition) Run(ctx context.Context, effort int64) int64 {
	const width = 128
	for ; !l.Done() && effort > 0 && !clock.Expired(ctx); l.next++ {
		if rule := &l.g.Rules[l.next]; l.broken[l.next] > 0 && !l.charged[l.next] && l.g.Size(rule.A) <= width {
			effort -= l.charge(ctx, rule)
		}
	}
	rest := *l.g
	rest.Rules = nil
	for i, rule := range l.g.Rules {
		if !l.charged[i] {
			rest.Rules = append(rest.Rules, rule)
		}
	}
	return l.total + bound.New(&rest).Lower(model.Penalty)
}

// charge bounds the soft rules around one, and takes them on if that beats counting.
func (l *Decomposition) charge(ctx context.Context, around *ground.Rule) (spent int64) {
	const width, clauses, effort = 24, 100_000, 20_000
	var seeds []int32
	for _, group := range l.g.Sets[around.A] {
		seeds = append(seeds, l.g.Groups[group].First)
	}
	wanted := make([]bool, len(l.g.Groups))
	var groups []int32
	for _, unit := range l.Around(seeds, width, true) {
		if group := l.groupOf[unit]; !wanted[group] {
			wanted[group], groups = true, append(groups, group)
		}
	}
	part, soft, paid := l.cut(groups, wanted)
	spent = int64(len(l.g.Groups)+len(l.g.Sets)+len(l.g.Hosts)) / 16
	counted := bound.New(part).Lower(model.Penalty)
	if counted < paid {
		objectives := []model.Objective{model.Penalty}
		if p, err := NewProver(ctx, part.Boundless().Slice(), objectives, clauses); err == nil {
			p.Raise(model.Cost{Penalty: counted})
			p.Run(ctx, effort)
			if spent += p.Spent(); p.LowerBound.Penalty > counted {
				l.total += p.LowerBound.Penalty
				for _, index := range soft {
					l.charged[index] = true
				}
			}
		}
		spent += int64(len(l.g.Hosts))
	}
	for _, index := range soft {
		l.broken[index] = 0
	}
	return spent
}

// clause gives some groups alone, under the hard rules and the uncharged soft ones
// whose subjects are all among them. It lists those, and what the plan pays for them.
func (l *Decomposition) cut(groups []int32, wanted []bool) (part *ground.Problem, soft []int32, paid int64) {
	var rules []int32
	for _, group := range groups {
		for _, set := range l.setsOf[group] {
			if len(l.g.Sets[set]) <= len(groups) || len(l.rulesOf[set]) <= len(groups)*16 {
				rules = append(rules, l.rulesOf[set]...)
			}
		}
	}
	slices.Sort(rules)
	rest := *l.g
	rest.Rules, rest.MaxMovesBy = nil, ground.None
	for _, index := range slices.Compact(rules) {
		rule := l.g.Rules[index]
		if !rule.Hard() {
			if l.charged[index] || slices.ContainsFunc(l.g.Sets[rule.A], func(group int32) bool { return !wanted[group] }) {
				continue
			}
			soft, paid = append(soft, index), paid+rule.Weight*int64(l.broken[index])
		}
		rest.Rules = append(rest.Rules, rule)
	}
	return rest.Only(wanted), soft, paid
}
