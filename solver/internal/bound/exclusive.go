package bound

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A tenant shares no domain with the other tenants of its isolation.
type tenant struct {
	shares []share
	rule   int32 // that isolates it, or None for those left over
}

// An isolation is tenants that hard Isolate rules keep from each other.
type isolation struct {
	scope   int32
	tenants []tenant
}

// isolations finds the Isolate rules with the same outsiders, whose subjects are
// disjoint and among those outsiders. The outsiders left over are one more tenant.
func (c *Counter) isolations() []isolation {
	var families [][]int32
	index := map[[2]int32]int{}
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		if rule.Kind != model.Isolate || !rule.Hard() {
			continue
		}
		key := [2]int32{rule.Scope, rule.B}
		if _, known := index[key]; !known {
			index[key], families = len(families), append(families, nil)
		}
		families[index[key]] = append(families[index[key]], int32(i))
	}
	var found []isolation
	claimed := make([]int, len(c.g.Groups))
	for f, family := range families {
		if s := c.isolationOf(family, claimed, f+1); len(s.tenants) > 1 {
			found = append(found, s)
		}
	}
	return found
}

func (c *Counter) isolationOf(family []int32, claimed []int, mark int) isolation {
	first := &c.g.Rules[family[0]]
	s := isolation{scope: first.Scope}
	for _, i := range family {
		rule := &c.g.Rules[i]
		// One tenant may lie outside B, since the others then have no say.
		usable := len(c.g.Sets[rule.Both]) == len(c.g.Sets[rule.A]) || len(family) == 1
		for _, group := range c.g.Sets[rule.A] {
			usable = usable && claimed[group] != mark
		}
		if usable {
			for _, group := range c.g.Sets[rule.A] {
				claimed[group] = mark
			}
			s.tenants = append(s.tenants, tenant{c.sharesOf(rule.A), i})
		}
	}
	var rest []int32
	for _, group := range c.g.Sets[first.B] {
		if claimed[group] != mark {
			rest = append(rest, group)
		}
	}
	if rest != nil {
		s.tenants = append(s.tenants, tenant{c.divide(rest), ground.None})
	}
	return s
}

// refuteIsolation looks for more isolated tenants than there are domains for them.
func (c *Counter) refuteIsolation() *Refutation {
	for _, s := range c.isolations() {
		demands := make([]demand, len(s.tenants))
		for i, p := range s.tenants {
			demands[i] = c.footprint(p.shares, s.scope)
		}
		short := c.shortage(demands, supply{scope: s.scope, each: 1})
		if short == nil {
			continue
		}
		figures, on := c.exclusive(short, s.scope), premises{}
		for i, p := range s.tenants {
			if !short.regions[demands[i].region] {
				continue
			}
			figures.Size++
			on.blocks = append(on.blocks, blocksIn(p.shares)...)
			on.limited = on.limited || demands[i].amount > 1
			if p.rule != ground.None {
				on.rules, figures.Rule = append(on.rules, p.rule), &c.g.Rules[p.rule]
			}
		}
		return c.conclude(figures, on)
	}
	return nil
}

func (c *Counter) exclusive(short *shortage, scope int32) Refutation {
	return Refutation{Argument: Exclusive, Scope: scope, Hosts: c.sets[short.hosts], Demand: short.demand, Supply: short.supply}
}
