package encode

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

// mean gives the most that the emptiest compared domain can hold, and the least
// that the fullest must. Saying so spares gini a counting argument.
func (e *Encoding) mean(rule *ground.Rule) (below, above int) {
	units, domains := e.g.Size(rule.Counted()), len(rule.Domains)
	if rule.FromZero {
		return 0, 0
	} else if !e.g.Plain(rule) {
		return units / domains, 0
	}
	for _, domain := range e.tally(rule.A, rule.Scope).domains {
		if _, compared := slices.BinarySearch(rule.Domains, domain); !compared {
			return units / domains, 0
		}
	}
	return units / domains, (units + domains - 1) / domains
}

// judgesSkew holds when a domain must be within the skew of the emptiest.
func (e *Encoding) judgesSkew(rule *ground.Rule, domain int32) sat.Lit {
	if rule.OnArrival || rule.B == ground.None {
		return e.judges(rule, domain)
	}
	return e.sum(e.tally(rule.A, rule.Scope).in[domain], 1).Reaches(1)
}

func (e *Encoding) demandSpread(rule *ground.Rule, guard sat.Lit) {
	if len(rule.Domains) == 0 {
		return
	}
	below, above := e.mean(rule)
	skew := int(rule.Limit)
	if above-skew > below {
		e.f.Add(guard.Not())
		return
	}
	least, subjects := e.f.NewCount(max(0, above-skew), below), e.tally(rule.Counted(), rule.Scope)
	for _, domain := range rule.Domains {
		count, judged := e.sum(subjects.in[domain], below+skew+1), e.judgesSkew(rule, domain)
		for n := least.Base; n <= below; n++ {
			e.f.Add(guard.Not(), least.Reaches(n).Not(), count.Reaches(n))
			e.f.Add(guard.Not(), judged.Not(), count.Reaches(n+skew+1).Not(), least.Reaches(n+1))
		}
	}
}

func (e *Encoding) excessSkew(rule *ground.Rule) (int64, []sat.Count) {
	if len(rule.Domains) == 0 {
		return 0, nil
	}
	below, above := e.mean(rule)
	units, subjects := e.g.Size(rule.Counted()), e.tally(rule.Counted(), rule.Scope)
	least, most := e.f.NewCount(0, below), e.f.NewCount(above, units)
	for _, domain := range rule.Domains {
		count, judged := e.sum(subjects.in[domain], units), e.judgesSkew(rule, domain)
		for n := 1; n <= max(below, count.Most()); n++ {
			e.f.Add(least.Reaches(n).Not(), count.Reaches(n))
			e.f.Add(judged.Not(), count.Reaches(n).Not(), most.Reaches(n))
		}
	}
	return 0, []sat.Count{e.f.Sum([]sat.Count{most, least.Under(below)}, units+below).Over(below + int(rule.Limit))}
}
