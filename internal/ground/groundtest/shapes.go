package groundtest

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Divided draws a problem in which host rules hold each group to one of two or three pools of
// hosts, so that it often has independent components.
func Divided(t *rapid.T) *ground.Problem {
	d := drawer{t, Problem(t)}
	pools := int(d.number(2, 3))
	for pool := range pools {
		hosts := ground.NewHostSet(len(d.Hosts))
		for host := pool; host < len(d.Hosts); host += pools {
			hosts.Add(int32(host))
		}
		d.HostSets = append(d.HostSets, hosts)
	}
	for i, group := range d.Groups {
		if group.Fixed == nil {
			rule := d.plainRule(model.OnHosts, 0, int32(i))
			rule.Hosts = int32(len(d.HostSets) - 1 - i%pools)
			d.Rules = append(d.Rules, rule)
		}
	}
	return d.Problem
}

// Crowded draws a problem whose units compete: for hosts of a few types, for the preferred ones,
// and for hosts that they need not share. All ran before, and there may be a cap on moves.
func Crowded(t *rapid.T) *ground.Problem {
	d := drawer{t: t, Problem: &ground.Problem{MaxMovesBy: ground.None}}
	d.hosts()
	for h := range d.Hosts {
		for r := range d.Resources {
			d.Hosts[h].Capacity[r] = int64(d.number(5, 14))
		}
	}
	for assignments := 1; len(d.Groups) < 6; {
		group := ground.Group{Name: fmt.Sprint("a", len(d.Groups)), First: d.Units, Count: d.number(1, 2), Pool: int32(len(d.Pools))}
		for i := 1; i <= int(group.Count); i++ {
			assignments = assignments * (len(d.Hosts) + i - 1) / i
		}
		if assignments > mostAssignments {
			break
		}
		for range d.Resources {
			group.Needs = append(group.Needs, int64(d.number(1, 5)))
		}
		group.Application = &model.Application{Name: group.Name, Units: int(group.Count)}
		home := ground.Home{Host: d.number(0, len(d.Hosts)-1), Count: group.Count}
		d.Pools = append(d.Pools, ground.Pool{Groups: []int32{int32(len(d.Groups))}, Homes: []ground.Home{home}, Remain: group.Count})
		d.Groups, d.Units = append(d.Groups, group), d.Units+group.Count
	}
	d.competingRules()
	if d.oneIn(2) {
		d.MaxMoves, d.MaxMovesBy = int64(d.number(0, 4)), d.constraint(ground.Constraint{ID: "max-moves", Origin: ground.FromMaxMoves})
	}
	return d.Problem
}

func (d drawer) competingRules() {
	for range 2 {
		hosts := ground.NewHostSet(len(d.Hosts))
		for _, host := range d.subset(len(d.Hosts)) {
			hosts.Add(host)
		}
		d.HostSets = append(d.HostSets, hosts)
	}
	prefers, avoids, scope := d.oneIn(2), d.oneIn(2), d.number(0, 1)
	for a := range int32(len(d.Groups)) {
		if prefers {
			rule := d.plainRule(model.OnHosts, max(0, d.number(0, 6)), a)
			rule.Hosts = d.number(0, 2) / 2
			d.Rules = append(d.Rules, rule)
		}
		for b := int32(0); avoids && b <= a; b++ {
			rule := d.plainRule(model.Apart, d.number(0, 5), a, b)
			if rule.Scope, rule.Limit = scope, 1; a != b && d.oneIn(2) {
				rule.Kind, rule.Limit, rule.A, rule.B, rule.Both = model.AwayFrom, 0, d.set([]int32{a}), d.set([]int32{b}), d.set(nil)
			}
			if !d.oneIn(6) && (a != b || d.oneIn(3)) {
				d.Rules = append(d.Rules, rule)
			}
		}
	}
}

func (d drawer) plainRule(kind model.RuleKind, weight int32, groups ...int32) ground.Rule {
	id := fmt.Sprint("rule:", len(d.Constraints))
	source := &model.Rule{ID: id, Text: id, Kind: kind, Weight: int64(weight)}
	return ground.Rule{Kind: kind, A: d.set(slices.Compact(slices.Sorted(slices.Values(groups)))), B: ground.None, Both: ground.None, Hosts: ground.None,
		Weight: int64(weight), Constraint: d.constraint(ground.Constraint{ID: id, Rule: source})}
}
