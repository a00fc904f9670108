package encode

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

func (e *Encoding) domainsUsed(rule *ground.Rule) (used []sat.Count) {
	subjects := e.tally(rule.A, rule.Scope)
	for _, domain := range subjects.domains {
		if domain != e.g.Scopes[rule.Scope].Exempt() {
			used = append(used, e.sum(subjects.in[domain], 1))
		}
	}
	return used
}

// onWrongHost encodes OnHosts and OffHosts.
func (e *Encoding) onWrongHost(rule *ground.Rule, visit cellVisitor) {
	for _, group := range e.g.Sets[rule.A] {
		for _, cell := range e.cells[group] {
			if e.f.Step(); e.g.Bars(rule, cell.Host) {
				visit(cell.Host, cell.Count, sat.True)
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
	if rule.OnArrival {
		e.demandJoining(rule, guard)
	} else if rule.Scope != ground.HostScope || !e.tied[e.g.Sets[rule.A][0]] {
		e.f.AtMost(guard, e.domainsUsed(rule), 1)
	}
}

// demandJoining lets arrivals open one domain at most, and none if any subject stays.
func (e *Encoding) demandJoining(rule *ground.Rule, guard sat.Lit) {
	var opened []sat.Count
	var anchors []sat.Lit
	for _, domain := range e.tally(rule.A, rule.Scope).domains {
		if domain != e.g.Scopes[rule.Scope].Exempt() {
			here := e.traffic(rule.A, rule.Scope)[domain]
			opened, anchors = append(opened, sat.Bit(e.f.All(here.arrives, here.stays.Not()))), append(anchors, here.stays)
		}
	}
	e.f.AtMost(guard, append(opened, sat.Bit(e.f.Any(anchors...))), 1)
}

func (e *Encoding) extraDomains(rule *ground.Rule) (int64, []sat.Count) {
	if used := e.domainsUsed(rule); e.g.Scopes[rule.Scope].Outside {
		return 0, []sat.Count{e.f.Sum(used, len(used)).Over(1)} // none at all may be used
	}
	return -1, e.domainsUsed(rule)
}
