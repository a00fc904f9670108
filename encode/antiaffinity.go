package encode

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

// demandApart also says when every place is needed, so that none can stay empty.
// gini cannot count its way to that, and interlocked rules hinge on it.
func (e *Encoding) demandApart(rule *ground.Rule, guard sat.Lit) {
	subjects := e.tally(rule.A, rule.Scope)
	spare := len(subjects.domains)*int(rule.Limit) - e.g.Size(rule.A)
	for _, domain := range subjects.domains {
		if counts := subjects.in[domain].counts; spare <= 0 && e.g.Plain(rule) {
			e.f.Exactly(guard, counts, int(rule.Limit))
		} else {
			e.f.AtMost(e.f.All(guard, e.judges(rule, domain)), counts, int(rule.Limit))
		}
	}
}

func (e *Encoding) excessUnits(rule *ground.Rule) (_ int64, counts []sat.Count) {
	subjects, units := e.tally(rule.A, rule.Scope), e.g.Size(rule.A)
	for _, domain := range subjects.domains {
		if e.judges(rule, domain) == sat.True {
			counts = append(counts, e.sum(subjects.in[domain], units).Over(int(rule.Limit)))
		}
	}
	return 0, counts
}

// withTooMany encodes AwayFrom.
func (e *Encoding) withTooMany(rule *ground.Rule, visit cellVisitor) {
	e.eachNeighbourCount(rule, visit, func(others *domainCells, self int) sat.Lit {
		tooMany := int(rule.Limit) + self + 1
		return e.sum(others, tooMany).Reaches(tooMany)
	})
}
