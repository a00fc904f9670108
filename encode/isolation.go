package encode

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

// outsider holds when a domain has a unit that is not a subject of the rule.
func (e *Encoding) outsider(rule *ground.Rule, others *domainCells) sat.Lit {
	if others == nil {
		return sat.False
	}
	var present []sat.Lit
	for i, group := range others.groups {
		if e.f.Step(); !e.has(rule.Both, group) {
			present = append(present, others.counts[i].Reaches(1))
		}
	}
	return e.f.Any(present...)
}

// withOutsider encodes Isolate.
func (e *Encoding) withOutsider(rule *ground.Rule, visit cellVisitor) {
	subjects, others := e.tally(rule.A, rule.Scope), e.tally(rule.B, rule.Scope)
	for _, domain := range subjects.domains {
		wrong := e.outsider(rule, others.in[domain])
		for _, count := range subjects.in[domain].counts {
			visit(domain, count, wrong)
		}
	}
}
