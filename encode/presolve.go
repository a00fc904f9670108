package encode

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// presolve is what the hard rules say before any search.
type presolve struct {
	ground.Allowed
	blockOf []int32
	blocks  [][]int32
	most    []int32   // by group: the units that one host may hold
	room    [][]int64 // by host: what fixed units leave
	// full is, by group, the domains that units with no choice have filled for it.
	full [][]filled
}

func (e *Encoding) presolve() presolve {
	g := e.g
	if e.options.Guarded {
		g = g.Keep(func(int32) bool { return false })
	}
	p := presolve{Allowed: g.Allowed(), most: make([]int32, len(g.Groups)), room: make([][]int64, len(g.Hosts))}
	p.blockOf, p.blocks = g.Blocks()
	for h, host := range g.Hosts {
		p.room[h] = slices.Clone(host.Capacity)
	}
	for i, group := range g.Groups {
		p.most[i] = group.Count
		for _, host := range group.Fixed {
			for r, need := range group.Needs {
				p.room[host][r] -= need
			}
		}
	}
	p.full = make([][]filled, len(g.Groups))
	for i := range g.Rules {
		if rule := &g.Rules[i]; rule.Hard() && rule.Kind == model.Apart && g.Plain(rule) {
			e.keepApart(&p, rule)
		}
	}
	return p
}

// filled is the units that a hard Apart is sure to have in each domain.
type filled struct {
	rule  *ground.Rule
	units map[int32]int32
}

func (e *Encoding) keepApart(p *presolve, rule *ground.Rule) {
	sure, domainOf := filled{rule, map[int32]int32{}}, e.g.Scopes[rule.Scope].DomainOf
	for _, i := range e.g.Sets[rule.A] {
		e.f.Step()
		p.most[i] = min(p.most[i], rule.Limit)
		switch group, hosts := &e.g.Groups[i], p.Sets[p.Of[i]]; {
		case group.Fixed != nil:
			for _, host := range group.Fixed {
				sure.units[domainOf[host]]++
			}
		case hosts.Len() == 1:
			for host := range hosts.All() {
				sure.units[domainOf[host]] += group.Count
			}
		default:
			p.full[i] = append(p.full[i], sure)
		}
	}
}

// vacancies is the most units of a group that the Apart rules leave to a host.
func (e *Encoding) vacancies(p *presolve, group, host int32) int32 {
	most := p.most[group]
	for _, sure := range p.full[group] {
		most = min(most, sure.rule.Limit-sure.units[e.g.Scopes[sure.rule.Scope].DomainOf[host]])
	}
	return most
}

func (p *presolve) fitting(host int32, needs []int64, most int32) int32 {
	for r, need := range needs {
		if need > 0 {
			most = int32(max(0, min(int64(most), p.room[host][r]/need)))
		}
	}
	return most
}
