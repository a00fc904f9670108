package encode

import (
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

// Cost gives a total that is at least a plan's cost, and can be exactly that.
func (e *Encoding) Cost(objective model.Objective) *sat.Total {
	var base int64
	var terms []sat.Term
	switch objective {
	case model.Penalty:
		for i := range e.g.Rules {
			if rule := &e.g.Rules[i]; !rule.Hard() {
				constant, counts := familyOf(rule.Kind).violations(e, rule)
				base += constant * rule.Weight
				for _, count := range counts {
					terms = append(terms, sat.Term{Count: count, Weight: rule.Weight})
				}
			}
		}
	case model.Moves:
		for _, pool := range e.g.Pools {
			base += int64(pool.Remain - pool.Housed())
			for _, vacant := range e.vacantHomes(&pool) {
				terms = append(terms, sat.Term{Count: vacant, Weight: 1})
			}
		}
	case model.Hosts:
		for h, loads := range e.loads {
			var present []sat.Lit
			for _, l := range loads {
				if l.paid {
					present = append(present, l.count.Reaches(1))
				}
			}
			terms = append(terms, sat.Term{Count: sat.Bit(e.f.Any(present...)), Weight: e.g.Hosts[h].Cost})
		}
	}
	return e.f.NewTotal(base, terms)
}
