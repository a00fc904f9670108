package pending

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

// Count is what counting says of the units that must wait.
type Count struct {
	// Least is a proven lower bound, and Pending one for the pending units whatever the minimums.
	Least   Shortage
	Pending int64
	// Blamed marks the groups without which counting finds no fault. It is nil if those were not found.
	Blamed []bool
	// Forced says that only one set of units, up to their names, is as few as Least.Pending.
	Forced bool
	// Surplus marks, unless it is nil, units that are a good guess at those that wait.
	Surplus []bool
}

// Count finds disjoint cores, each groups of which some units must wait, and adds up their bounds.
// conflict has the ids of one that is known, which counting may not see.
func (p *Problem) Count(ctx context.Context, conflict map[string]bool) Count {
	const budget = 400_000
	g := p.Plain
	count, shares := Count{Blamed: make([]bool, len(g.Groups)), Forced: true}, make([]int, len(p.minimums))
	minimumsOf := make([][]int, len(g.Groups))
	for i, m := range p.minimums {
		for _, group := range m.groups {
			minimumsOf[group] = append(minimumsOf[group], i)
		}
	}
	if p.solveCore(ctx, &count, conflict, nil) {
		g = p.lower(count.Blamed, false).Problem
	}
	for rounds := max(3, min(200, budget/(int(g.Units)+len(g.Hosts)+1))); ; rounds, g = rounds-1, p.lower(count.Blamed, false).Problem {
		refutation := bound.New(g).Refute()
		if refutation == nil {
			break
		}
		core := slices.DeleteFunc(slices.Clone(refutation.Groups), func(group int32) bool { return !p.mayWait[group] || count.Blamed[group] })
		ids := map[string]bool{}
		for _, constraint := range refutation.Constraints {
			ids[g.Constraints[constraint].ID] = true
		}
		if rounds > 0 && p.solveCore(ctx, &count, ids, refutation.Groups) {
			continue
		}
		if len(core) == 0 || rounds == 0 || clock.Expired(ctx) {
			count.Blamed = nil
			break
		}
		least := p.leastPending(ctx, core, refutation.Groups)
		count.Least.Pending, count.Pending = count.Least.Pending+int64(least), count.Pending+int64(least)
		count.Forced = count.Forced && len(core) == 1 && p.Plain.Groups[core[0]].Fixed == nil
		for _, m := range minimumsOf[core[0]] {
			if !slices.ContainsFunc(core, func(group int32) bool { return !slices.Contains(minimumsOf[group], m) }) {
				shares[m] += least
			}
		}
		for _, group := range core {
			count.Blamed[group] = true
		}
		if slices.Contains([]bound.Argument{bound.Volume, bound.Items, bound.Packing}, refutation.Argument) && len(core) > 1 {
			count.Surplus = p.markSurplus(count.Surplus, core, refutation, minimumsOf)
		}
	}
	for i, m := range p.minimums {
		count.Least.Short += int64(max(0, shares[i]-m.most))
	}
	if !slices.Contains(count.Blamed, true) {
		count.Blamed = nil
	}
	return count
}

// leastPending bounds the units of a core that wait, in the company of those others that cannot.
func (p *Problem) leastPending(ctx context.Context, core, company []int32) int {
	optional, wanted, units := make([]bool, len(p.Plain.Groups)), make([]bool, len(p.Plain.Groups)), 0
	for _, group := range core {
		optional[group], wanted[group], units = true, true, units+int(p.Plain.Groups[group].Count)
	}
	for i, group := range p.Plain.Groups {
		_, isCompany := slices.BinarySearch(company, int32(i))
		wanted[i] = wanted[i] || !p.mayWait[i] && !group.IsMachine() && (isCompany || group.Fixed != nil)
	}
	// So many are too few, and so many may be enough.
	few, enough := -1, units
	for spares := 0; few+1 < enough && !clock.Expired(ctx); {
		if bound.New(p.withSpares(optional, spares).Only(wanted)).Refute() != nil {
			few = spares
		} else {
			enough = spares
		}
		spares = min(4*few+2, (few+enough+1)/2)
	}
	return few + 1
}

// withSpares relaxes the problem in which so many units may wait. Each gets a spare host, in
// domains of its own, so that the rules which keep units apart stay plain enough to count.
func (p *Problem) withSpares(optional []bool, spares int) *ground.Problem {
	// One more resource holds a spare to one unit.
	largest := append(make([]int64, len(p.Plain.Resources)), 1)
	for i, group := range p.Plain.Groups {
		for r := 0; r < len(group.Needs) && optional[i]; r++ {
			largest[r] = max(largest[r], group.Needs[r])
		}
	}
	l := p.extend(optional, slices.Repeat([]ground.Host{{Source: &model.Host{}, Capacity: largest}}, spares)...)
	l.Resources = append(slices.Clip(l.Resources), ground.Resource{Name: "units", Step: model.One, Constraint: l.facts})
	for i := range p.Plain.Hosts {
		l.Hosts[i].Capacity = append(slices.Clip(l.Hosts[i].Capacity), int64(l.Units))
	}
	for i := range l.Groups {
		if l.Groups[i].Needs = append(slices.Clip(l.Groups[i].Needs), 0); optional[i] {
			l.Groups[i].Needs[len(largest)-1] = 1
		}
	}
	// The only rule so far with a scope is that which holds a global application to one unit on a host.
	for i := range l.Rules {
		l.Rules[i].Scope = ground.HostScope
	}
	l.MaxMovesBy = ground.None
	for _, r := range p.Plain.Rules {
		switch {
		case !r.Hard(), (r.Kind == model.Together || r.Kind == model.Beside) && l.isOptional(r.A):
			continue
		case r.Hosts != ground.None:
			l.admit(&r)
		}
		l.Rules = append(l.Rules, r)
	}
	return l.Problem
}

// markSurplus marks the largest units of a core until the rest no longer outweigh their hosts.
// It takes those that the minimums can spare first.
func (p *Problem) markSurplus(marks []bool, core []int32, refutation *bound.Refutation, minimumsOf [][]int) []bool {
	g := p.Plain
	if marks == nil {
		marks = make([]bool, g.Units)
	}
	demand, excess := make([]float64, len(g.Resources)), make([]float64, len(g.Resources))
	for i, group := range g.Groups {
		units := 0
		if _, blamed := slices.BinarySearch(refutation.Groups, int32(i)); blamed {
			units = int(group.Count)
		} else if group.Fixed != nil {
			units = len(slices.DeleteFunc(slices.Clone(group.Fixed), func(host int32) bool { return !refutation.Hosts.Has(host) }))
		}
		for r, need := range group.Needs {
			demand[r] += float64(need * int64(units))
		}
	}
	copy(excess, demand)
	for host := range refutation.Hosts.All() {
		for r := 0; r < len(excess) && host < p.overflow(); r++ {
			excess[r] -= float64(g.Hosts[host].Capacity[r])
		}
	}
	relief := make([]float64, len(g.Groups))
	for _, group := range core {
		for r, need := range g.Groups[group].Needs {
			relief[group] += float64(float64(need) * max(0, excess[r]) / max(1, float64(demand[r]*demand[r])))
		}
	}
	order := slices.SortedStableFunc(slices.Values(core), func(a, b int32) int { return cmp.Compare(relief[b], relief[a]) })
	taken := make([]int, len(p.minimums))
	for _, sparingly := range []bool{true, false} {
		for _, index := range order {
			group := &g.Groups[index]
			helps := func() bool {
				for r, need := range group.Needs {
					if need > 0 && excess[r] > 0 {
						return !sparingly || !slices.ContainsFunc(minimumsOf[index], func(m int) bool { return taken[m] >= p.minimums[m].most })
					}
				}
				return false
			}
			// Others depend on a singular unit, and a drained one may not be free to wait.
			for unit := group.First; unit < group.First+group.Count && !p.draining[index] && !p.firstUnit(index).Singular && helps(); unit++ {
				if marks[unit] {
					continue
				}
				marks[unit] = true
				for r, need := range group.Needs {
					excess[r] -= float64(need)
				}
				for _, m := range minimumsOf[index] {
					taken[m]++
				}
			}
		}
	}
	return marks
}
