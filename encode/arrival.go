package encode

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

// traffic says whether any unit of a set arrives in a domain, and whether any stays there.
type traffic struct{ arrives, stays sat.Lit }

// judges holds when a rule applies in a domain.
func (e *Encoding) judges(rule *ground.Rule, domain int32) sat.Lit {
	switch {
	case rule.Hosts == ground.None && domain == e.g.Scopes[rule.Scope].Exempt():
		return sat.False
	case !rule.OnArrival:
		return sat.True
	case rule.B != ground.None && ground.TraitsOf(rule.Kind).Excludes:
		return e.f.Any(e.arrives(rule.A, rule.Scope, domain), e.arrives(rule.B, rule.Scope, domain))
	}
	return e.arrives(rule.A, rule.Scope, domain)
}

func (e *Encoding) arrives(set, scope, domain int32) sat.Lit {
	if here, ok := e.traffic(set, scope)[domain]; ok {
		return here.arrives
	}
	return sat.False
}

// traffic has each domain in which the set has a cell. Units arrive on a host when
// their pool has more there than it had.
func (e *Encoding) traffic(set, scope int32) map[int32]traffic {
	if known := e.traffics[[2]int32{set, scope}]; known != nil {
		return known
	}
	arrives, stays := map[int32][]sat.Lit{}, map[int32][]sat.Lit{}
	for _, index := range e.g.Sets[set] {
		group := &e.g.Groups[index]
		for _, cell := range e.cells[index] {
			e.f.Step()
			domain, count, homes := e.g.Scopes[scope].DomainOf[cell.Host], cell.Count, 0
			if group.Stays {
				homes = count.Most()
			} else if group.Pool != ground.None && !group.Renewed {
				pool := &e.g.Pools[group.Pool]
				if homes = int(pool.HomeUnits(cell.Host)); homes > 0 {
					count = e.f.Sum(e.countsOn(pool.Groups, cell.Host), homes+1)
				}
			}
			if arrives[domain] = append(arrives[domain], count.Reaches(homes+1)); homes > 0 {
				stays[domain] = append(stays[domain], count.Reaches(1))
			}
		}
	}
	made := map[int32]traffic{}
	for _, domain := range e.tally(set, scope).domains {
		made[domain] = traffic{e.f.Any(arrives[domain]...), e.f.Any(stays[domain]...)}
	}
	e.traffics[[2]int32{set, scope}] = made
	return made
}
