// Package pending lowers a problem whose units may wait to one in which all are
// placed. It gains an overflow host, which lies outside the domains of the rules and
// has room for all. A unit there is pending, and soft rules make that the penalty.
package pending

import (
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// Problem is a ground problem, with what is known of which units may wait.
type Problem struct {
	// Plain has every unit placed. The lowered problems keep the numbers of its hosts,
	// groups and units, and give the overflow host the next one.
	Plain  *ground.Problem
	roster *roster.Roster

	// mayWait and draining are by group, and groupOf is by unit of the roster.
	mayWait, draining []bool
	groupOf           []int32
	firstMachine      int32
	minimums          []minimum
	// floors keep a shrinking application from giving up a running unit for one that waits.
	floors []limit
}

// limit is how many units of some groups may wait.
type limit struct {
	groups []int32
	most   int
}

// minimum has the groups of an availability minimum that may wait, and how many units it can spare.
type minimum struct {
	limit
	*availability.Minimum
}

// Shortage is what a partial plan lacks, the more important first.
type Shortage struct {
	// Short sums, over the minimums, the units that each lacks.
	Short   int64
	Pending int64
}

// New studies a roster of a [roster.Roster.PartialChoice]. running is [roster.Roster.RunningUnits].
func New(r *roster.Roster, running map[*model.Application]int) *Problem {
	minimums := availability.New(r)
	p := &Problem{roster: splitByStanding(r, minimums)}
	p.Plain = ground.FromRoster(p.roster)
	p.markGroups()
	for i := range minimums.All {
		p.addMinimum(&minimums.All[i])
	}
	for app := range r.Apps {
		application, own := &r.Problem.Applications[app], &r.Apps[app]
		if floor := running[application]; floor > 0 {
			units := make([]int32, own.Count)
			for i := range units {
				units[i] = own.First + int32(i)
			}
			p.floors = append(p.floors, limit{p.groupsThatMayWait(units), len(units) - floor})
		}
	}
	return p
}

// splitByStanding keeps units out of one group if they differ in their right to wait, or in what that costs.
func splitByStanding(r *roster.Roster, minimums *availability.Minimums) *roster.Roster {
	return r.Split(func(index int32) string {
		unit := &r.Units[index]
		standing := r.StandingOf(unit.Identity)
		if standing == roster.Running || len(r.Problem.Availability) == 0 {
			return "rdlf"[standing : standing+1]
		}
		return fmt.Sprint(standing, minimums.Of(r.Problem.Applications[unit.App].Name, unit.Key))
	})
}

func (p *Problem) markGroups() {
	g := p.Plain
	p.mayWait, p.draining, p.groupOf = make([]bool, len(g.Groups)), make([]bool, len(g.Groups)), make([]int32, len(p.roster.Units))
	idle := make([]bool, len(p.roster.Pools)) // has a unit that does not run
	for _, unit := range p.roster.Units {
		if unit.Pool != roster.None && p.roster.StandingOf(unit.Identity) != roster.Running {
			idle[unit.Pool] = true
		}
	}
	for pool := range idle {
		idle[pool] = idle[pool] || slices.ContainsFunc(p.roster.Pools[pool].Spare, func(spare roster.Identity) bool { return p.roster.StandingOf(spare) != roster.Running })
	}
	for i := range g.Groups {
		group := &g.Groups[i]
		if group.IsMachine() {
			break
		}
		p.firstMachine++
		for _, unit := range g.RosterUnits[group.First : group.First+group.Count] {
			p.groupOf[unit] = int32(i)
		}
		if unit := p.firstUnit(int32(i)); unit.Pool != roster.None {
			p.mayWait[i] = idle[unit.Pool]
		} else {
			standing := p.roster.StandingOf(unit.Identity)
			p.mayWait[i], p.draining[i] = standing != roster.Running, standing == roster.Draining
		}
	}
}

func (p *Problem) firstUnit(group int32) *roster.Unit {
	return &p.roster.Units[p.Plain.RosterUnits[p.Plain.Groups[group].First]]
}

func (p *Problem) groupsThatMayWait(units []int32) (groups []int32) {
	for _, unit := range units {
		if group := p.groupOf[unit]; p.mayWait[group] && (groups == nil || groups[len(groups)-1] != group) {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

func (p *Problem) addMinimum(m *availability.Minimum) {
	groups := p.groupsThatMayWait(m.Units)
	// One that picks by key among open units is left to the exact parts of the choice.
	isOpen := slices.ContainsFunc(groups, func(group int32) bool {
		unit := p.firstUnit(group)
		own := &p.roster.Apps[unit.App]
		first, _ := slices.BinarySearch(m.Units, own.First)
		end, _ := slices.BinarySearch(m.Units, own.First+own.Count)
		return unit.Pool != roster.None && end-first < int(own.Count)
	})
	if groups != nil && m.Loss > 0 && !isOpen {
		p.minimums = append(p.minimums, minimum{limit{groups, max(0, len(m.Units)-m.Loss)}, m})
	}
}

// All marks every group that may wait.
func (p *Problem) All() []bool { return p.mayWait }

func (p *Problem) overflow() int32 { return int32(len(p.Plain.Hosts)) }

// shortWeight makes one unit that a minimum lacks cost more than all that may be pending.
func (p *Problem) shortWeight() int64 { return int64(len(p.roster.Units)) + 1 }

// Penalty is what a shortage costs in the problems of [Problem.Fewest].
func (p *Problem) Penalty(s Shortage) int64 { return s.Short*p.shortWeight() + s.Pending }

// ShortageAt undoes [Problem.Penalty].
func (p *Problem) ShortageAt(penalty int64) Shortage {
	return Shortage{penalty / p.shortWeight(), penalty % p.shortWeight()}
}

// waiting counts the units of some groups that an assignment leaves pending.
func (p *Problem) waiting(a ground.Assignment, groups ...int32) (units int) {
	for _, group := range groups {
		for _, host := range a.Hosts(&p.Plain.Groups[group]) {
			if host == p.overflow() {
				units++
			}
		}
	}
	return units
}

// Plan names the units of an assignment of any lowered problem.
func (p *Problem) Plan(a ground.Assignment) *model.Plan {
	g := *p.Plain
	g.Hosts, a = append(slices.Clip(g.Hosts), ground.Host{Source: &model.Host{}}), slices.Clone(a[:g.Units])
	hasUnit := make([]bool, len(g.Groups))
	for i := range p.firstMachine {
		if machine := p.firstUnit(i).Declared; machine != roster.None && p.waiting(a, i) == 0 {
			hasUnit[p.firstMachine+machine] = true
		}
		// Fixed units are on their own hosts, in whichever order the engine lists those.
		if group := &g.Groups[i]; group.Fixed != nil && p.mayWait[i] {
			hosts := a.Hosts(group)
			used := slices.Sorted(slices.Values(hosts))
			for j, own := range group.Fixed {
				if _, placed := slices.BinarySearch(used, own); placed {
					hosts[j] = own
				} else {
					hosts[j] = p.overflow()
				}
			}
		}
	}
	for i := range p.firstMachine {
		if machine := p.firstUnit(i).Declared; machine != roster.None && !hasUnit[p.firstMachine+machine] {
			a[g.Groups[p.firstMachine+machine].First] = p.overflow()
		}
	}
	return p.roster.Plan(g.Layout(p.roster, a))
}

// Homes has each unit where the previous plan does, or is nil without one.
func (p *Problem) Homes() ground.Assignment {
	if p.roster.Problem.Previous == nil {
		return nil
	}
	return p.Plain.Locate(p.roster, p.roster.Problem.Previous)
}

// Pending marks, by unit, those that a plan leaves pending under the same name.
func (p *Problem) Pending(plan *model.Plan) []bool {
	names, marks := make(map[string]bool, len(plan.Pending)), make([]bool, p.Plain.Units)
	apps := map[string]bool{}
	for _, unit := range plan.Pending {
		names[unit.Name()], apps[unit.Application] = true, true
	}
	for i, group := range p.Plain.Groups[:p.firstMachine] {
		for unit := group.First; unit < group.First+group.Count && p.mayWait[i] && apps[group.Application.Name]; unit++ {
			marks[unit] = names[p.roster.Name(p.Plain.RosterUnits[unit])]
		}
	}
	return marks
}

// GroupsOf marks the groups that have one of some marked units.
func (p *Problem) GroupsOf(units []bool) []bool {
	groups := make([]bool, len(p.Plain.Groups))
	for i, group := range p.Plain.Groups {
		groups[i] = slices.Contains(units[group.First:group.First+group.Count], true)
	}
	return groups
}

// Hold fixes the marked units of a lowered problem on the overflow host. Unless homes
// is nil, it fixes there the units that cannot wait. It reports whether any was fixed.
func (p *Problem) Hold(lowered *ground.Problem, units []bool, homes ground.Assignment) (ground.Pinned, bool) {
	a, free := make(ground.Assignment, lowered.Units), slices.Repeat([]bool{true}, int(lowered.Units))
	for i, group := range lowered.Groups {
		copy(a.Hosts(&group), group.Fixed)
		if homes == nil || i >= int(p.firstMachine) || p.mayWait[i] || group.Fixed != nil {
			continue
		}
		for unit := group.First; unit < group.First+group.Count; unit++ {
			a[unit], free[unit] = homes[unit], homes[unit] == ground.None
		}
	}
	for unit, held := range units {
		if held {
			a[unit], free[unit] = p.overflow(), false
		}
	}
	if !slices.Contains(free, false) {
		return ground.Pinned{}, false
	}
	return lowered.Pin(a, free), true
}

// FewestMoves bounds the moves of the plans that leave at most so many units pending.
func (p *Problem) FewestMoves(pending int64) int64 { return max(0, p.Plain.HomelessMoves()-pending) }
