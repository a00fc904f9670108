// Package waves lowers the grouping of hosts for restarts to a placement problem:
// each host is a unit to place, each wave a host for it, and each minimum an
// anti-affinity. That is graph colouring where no minimum can spare two units.
package waves

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/model"
)

// Problem is hosts, numbered from 0, of which none exceeds a limit alone.
type Problem struct {
	Hosts int
	// MaxDown, unless 0, is the most hosts in a wave.
	MaxDown int
	Limits  []Limit
}

// Limit says that the hosts of one wave may hold at most Spare of some units.
type Limit struct {
	Spare  int
	Shares []Share
}

// Share is how many of a limit's units one host holds.
type Share struct{ Host, Units int }

func (l *Limit) total() (units int) {
	for _, share := range l.Shares {
		units += share.Units
	}
	return units
}

// binding leaves out the limits that no wave could exceed.
func (p *Problem) binding() []Limit {
	return slices.DeleteFunc(slices.Clone(p.Limits), func(l Limit) bool { return l.Shares == nil || l.total() <= l.Spare })
}

// FirstFit puts each host, those under most limits first, in the first wave that can
// take it. That says how many waves to offer the engines, and is the answer if they
// find none in time. The bound is what the sizes of the limits prove.
func (p *Problem) FirstFit() (groups [][]int, bound int) {
	type stake struct{ limit, units int }
	limits, stakes, order := p.binding(), make([][]stake, p.Hosts), make([]int, p.Hosts)
	if bound = min(1, p.Hosts); p.MaxDown > 0 {
		bound = (p.Hosts + p.MaxDown - 1) / p.MaxDown
	}
	for i, limit := range limits {
		bound = max(bound, (limit.total()+limit.Spare-1)/limit.Spare)
		for _, share := range limit.Shares {
			stakes[share.Host] = append(stakes[share.Host], stake{i, share.Units})
		}
	}
	for h := range order {
		order[h] = h
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(stakes[b]) - len(stakes[a]) })
	// The waves before a limit's firstOpen have none of it left, and those before notFull no room.
	down, firstOpen, notFull := map[[2]int]int{}, make([]int, len(limits)), 0
	isFull := func(wave int) bool { return wave < len(groups) && len(groups[wave]) == p.MaxDown }
	for _, h := range order {
		wave := notFull
		for _, s := range stakes[h] {
			wave = max(wave, firstOpen[s.limit])
		}
		for isFull(wave) || slices.ContainsFunc(stakes[h], func(s stake) bool { return down[[2]int{s.limit, wave}]+s.units > limits[s.limit].Spare }) {
			wave++
		}
		if wave == len(groups) {
			groups = append(groups, nil)
		}
		groups[wave] = append(groups[wave], h)
		for isFull(notFull) {
			notFull++
		}
		for _, s := range stakes[h] {
			down[[2]int{s.limit, wave}] += s.units
			for down[[2]int{s.limit, firstOpen[s.limit]}] == limits[s.limit].Spare {
				firstOpen[s.limit]++
			}
		}
	}
	for _, group := range groups {
		slices.Sort(group)
	}
	return groups, bound
}

// Lower gives the problem of placing the hosts on that many waves. A host is an
// application, with as many units, all together, as its largest share of a limit.
func (p *Problem) Lower(waves int) *model.Problem {
	const room = "room"
	problem := &model.Problem{Hosts: make([]model.Host, waves), Applications: make([]model.Application, p.Hosts)}
	for wave := range problem.Hosts {
		problem.Hosts[wave] = model.Host{Name: strconv.Itoa(wave), Cost: 1, Resources: model.Resources{room: model.Quantity(p.MaxDown) * model.One}}
	}
	for h := range problem.Applications {
		problem.Applications[h] = model.Application{Name: strconv.Itoa(h), Units: 1}
	}
	limits, seen := p.binding(), map[string]bool{}
	for _, limit := range limits {
		for _, share := range limit.Shares {
			problem.Applications[share.Host].Units = max(problem.Applications[share.Host].Units, share.Units)
		}
	}
	for _, limit := range limits {
		key := fmt.Sprint(limit)
		if seen[key] {
			continue
		}
		seen[key] = true
		var names []string
		for _, share := range limit.Shares {
			app := &problem.Applications[share.Host]
			if share.Units == app.Units {
				names = append(names, app.Name)
				continue
			}
			for unit := range share.Units {
				names = append(names, app.Name+"/"+strconv.Itoa(unit))
			}
		}
		problem.Rules = append(problem.Rules, model.Rule{ID: "limit", Kind: model.Apart, Units: model.Names(names...), Scope: "host", Limit: limit.Spare})
	}
	for h := range problem.Applications {
		app := &problem.Applications[h]
		if app.Units > 1 {
			problem.Rules = append(problem.Rules, model.Rule{ID: "whole", Kind: model.Together, Units: model.Names(app.Name), Scope: "host"})
		}
		if p.MaxDown > 0 {
			for unit := range app.Units {
				app.Members = append(app.Members, model.Member{Key: strconv.Itoa(unit)})
			}
			app.Members[0].Needs = model.Resources{room: model.One}
		}
	}
	return problem
}

// Lift reads the waves from a plan for the lowered problem.
func (p *Problem) Lift(plan *model.Plan) (groups [][]int) {
	index := map[string]int{}
	for i := range plan.Units {
		unit := &plan.Units[i]
		if unit.Key != "0" {
			continue
		}
		if _, known := index[unit.Host]; !known {
			index[unit.Host], groups = len(groups), append(groups, nil)
		}
		h, _ := strconv.Atoi(unit.Application)
		groups[index[unit.Host]] = append(groups[index[unit.Host]], h)
	}
	return groups
}
