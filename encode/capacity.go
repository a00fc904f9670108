package encode

import "github.com/berth-planner/berth/internal/sat"

// keepCapacity holds each host's weighted sum of counts to its capacity. Ports need
// no clauses of their own: grounding makes each an Apart with a limit of 1.
func (e *Encoding) keepCapacity() {
	for h, loads := range e.loads {
		for r, resource := range e.g.Resources {
			terms := make([]sat.Term, len(loads))
			for i, l := range loads {
				terms[i] = sat.Term{Count: l.count, Weight: l.needs[r]}
			}
			e.f.Add(e.Guard(resource.Constraint).Not(), e.f.NewTotal(0, terms).AtMost(e.g.Hosts[h].Capacity[r]))
		}
	}
}
