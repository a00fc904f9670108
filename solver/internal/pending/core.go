package pending

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// solveCore gives the engines a few groups under only the rules that they clash on, and adds
// the least shortage of those to a count. Counting bounds a lack of room better, so this is for
// cores with an affinity or a spread, and for those that it did not see, which have no seeds.
func (p *Problem) solveCore(ctx context.Context, count *Count, ids map[string]bool, seeds []int32) bool {
	wanted, isCounted := p.involved(ids, seeds)
	optional := make([]bool, len(wanted))
	for i := range wanted {
		// Cores stay disjoint, so that their bounds add up.
		wanted[i] = wanted[i] && !count.Blamed[i]
		optional[i] = wanted[i] && p.mayWait[i]
	}
	if !slices.Contains(optional, true) || isCounted && (seeds != nil || p.isSeenByCounting(ids, wanted)) {
		return false
	}
	lowered := p.Fewest(optional)
	part := lowered.Keep(func(constraint int32) bool { return ids[lowered.Constraints[constraint].ID] })
	part.Rules = slices.DeleteFunc(slices.Clone(lowered.Rules), func(rule ground.Rule) bool {
		id := lowered.Constraints[rule.Constraint].ID
		return id != Facts && !ids[id]
	})
	part = part.Only(wanted).Slice()
	result := portfolio.Run(ctx, part, portfolio.Options{Objectives: []model.Objective{model.Penalty}, Effort: 200 * portfolio.KiloWork})
	if result.Best == nil || result.Cost.Penalty == 0 {
		return false
	}
	least := p.ShortageAt(result.LowerBound.Penalty)
	count.Least, count.Forced = Shortage{count.Least.Short + least.Short, count.Least.Pending + least.Pending}, false
	if count.Surplus == nil {
		count.Surplus = make([]bool, p.Plain.Units)
	}
	for i, group := range p.Plain.Groups {
		if !optional[i] {
			continue
		}
		count.Blamed[i] = true
		twin := slices.IndexFunc(part.Groups, func(twin ground.Group) bool { return twin.Application == group.Application && twin.Name == group.Name })
		for j, host := range result.Best.Hosts(&part.Groups[twin]) {
			count.Surplus[int(group.First)+j] = part.Hosts[host].Overflow
		}
	}
	return true
}

// involved marks the groups that some constraints' rules link to the seeds, or with no seeds
// all that they name. It marks none if they are many. isCounted says that no such rule
// is one that taking a unit away could break.
func (p *Problem) involved(ids map[string]bool, seeds []int32) (marks []bool, isCounted bool) {
	const mostUnits = 100
	g := p.Plain
	marks, units := make([]bool, len(g.Groups)), int32(0)
	mark := func(groups []int32) {
		for _, group := range groups {
			if !marks[group] {
				marks[group], units = true, units+g.Groups[group].Count
			}
		}
	}
	mark(seeds)
	rules := slices.DeleteFunc(slices.Clone(g.Rules), func(rule ground.Rule) bool { return !rule.Hard() || !ids[g.Constraints[rule.Constraint].ID] })
	isCounted = true
	for before := int32(-1); before < units; {
		before = units
		for _, rule := range rules {
			if units > mostUnits {
				return make([]bool, len(g.Groups)), true
			}
			if seeds != nil && !slices.ContainsFunc(g.Sets[rule.A], func(group int32) bool { return marks[group] }) {
				continue
			}
			if mark(g.Sets[rule.A]); rule.B != ground.None {
				mark(g.Sets[rule.B])
			}
			isCounted = isCounted && rule.Kind != model.Together && rule.Kind != model.Beside && rule.Kind != model.Spread
		}
	}
	return marks, isCounted
}

func (p *Problem) isSeenByCounting(ids map[string]bool, wanted []bool) bool {
	part := p.Plain.Keep(func(constraint int32) bool { return ids[p.Plain.Constraints[constraint].ID] })
	return bound.New(part.Only(wanted)).Refute() != nil
}
