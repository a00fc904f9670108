package waves

import (
	"strconv"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// lower gives the problem of placing some hosts, in rising order, on so many waves, and the
// first unit of each. A host has as many units, all together, as its largest share of a limit.
func (p *problem) lower(hosts []int, waves int) (g *ground.Problem, first []int32) {
	g = &ground.Problem{MaxMovesBy: ground.None, Scopes: []ground.Scope{{Name: "host"}},
		Constraints: []ground.Constraint{{ID: "waves", Rule: &model.Rule{}}}}
	for wave := range waves {
		name, scope := strconv.Itoa(wave), &g.Scopes[ground.HostScope]
		g.Hosts = append(g.Hosts, ground.Host{Source: &model.Host{Name: name}})
		scope.DomainOf, scope.Domains = append(scope.DomainOf, int32(wave)), append(scope.Domains, name)
	}
	addRule := func(kind model.RuleKind, set []int32, limit int) {
		g.Rules = append(g.Rules, ground.Rule{Kind: kind, A: int32(len(g.Sets)), B: ground.None, Both: ground.None, Hosts: ground.None, Limit: int32(limit)})
		g.Sets = append(g.Sets, set)
	}
	first = make([]int32, len(p.stakes))
	sets, apps := make([][]int32, len(p.limits)), make([]model.Application, len(hosts))
	for i, h := range hosts {
		first[h] = g.Units
		var own []int32
		for _, s := range p.stakes[h] {
			for ; len(own) < s.units; g.Units++ {
				g.Groups = append(g.Groups, ground.Group{Application: &apps[i], First: g.Units, Count: 1, Pool: ground.None})
				own = append(own, g.Units)
			}
			sets[s.limit] = append(sets[s.limit], own[:s.units]...)
		}
		if len(own) > 1 {
			addRule(model.Together, own, 0)
		}
	}
	for i, set := range sets {
		if len(set) > p.limits[i].Spare {
			addRule(model.Apart, set, p.limits[i].Spare)
		}
	}
	return g, first
}
