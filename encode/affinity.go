package encode

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

func (e *Encoding) domainsUsed(rule *ground.Rule) (used []sat.Count) {
	subjects := e.tally(rule.A, rule.Scope)
	for _, domain := range subjects.domains {
		used = append(used, e.sum(subjects.in[domain], 1))
	}
	return used
}

// onWrongHost encodes OnHosts and OffHosts.
func (e *Encoding) onWrongHost(rule *ground.Rule, visit cellVisitor) {
	for _, group := range e.g.Sets[rule.A] {
		for _, cell := range e.cells[group] {
			if e.f.Step(); e.g.HostSets[rule.Hosts].Has(cell.Host) != (rule.Kind == model.OnHosts) {
				visit(cell.Count, sat.True)
			}
		}
	}
}

// withoutPartner encodes Beside.
func (e *Encoding) withoutPartner(rule *ground.Rule, visit cellVisitor) {
	e.eachNeighbourCount(rule, visit, func(others *domainCells, self int) sat.Lit {
		return e.sum(others, self+1).Reaches(self + 1).Not()
	})
}

// demandTogether has nothing to add for tied groups, which share their variables.
func (e *Encoding) demandTogether(rule *ground.Rule, guard sat.Lit) {
	if rule.Scope != ground.HostScope || !e.tied[e.g.Sets[rule.A][0]] {
		e.f.AtMost(guard, e.domainsUsed(rule), 1)
	}
}

func (e *Encoding) extraDomains(rule *ground.Rule) (int64, []sat.Count) {
	return -1, e.domainsUsed(rule)
}
