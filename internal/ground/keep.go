package ground

import (
	"math"
	"slices"
)

// Unlimited is the capacity of a resource whose constraint was dropped.
const Unlimited = math.MaxInt64 / 4

// Keep gives the problem with no soft rule and only the hard constraints that
// keep accepts. Hosts, groups, sets and constraints keep their numbers.
func (p *Problem) Keep(keep func(constraint int32) bool) *Problem {
	kept := *p
	kept.Rules = nil
	for _, rule := range p.Rules {
		if rule.Hard() && keep(rule.Constraint) {
			kept.Rules = append(kept.Rules, rule)
		}
	}
	if p.MaxMovesBy != None && !keep(p.MaxMovesBy) {
		kept.MaxMovesBy = None
	}
	kept.Hosts = make([]Host, len(p.Hosts))
	capacities := make([]int64, 0, len(p.Hosts)*len(p.Resources))
	for h, host := range p.Hosts {
		capacities = append(capacities, host.Capacity...)
		host.Capacity = capacities[len(capacities)-len(p.Resources):]
		kept.Hosts[h] = host
	}
	for r, resource := range p.Resources {
		if !keep(resource.Constraint) {
			for h := range kept.Hosts {
				kept.Hosts[h].Capacity[r] = Unlimited
			}
		}
	}
	return &kept
}

// Binding lists the constraints that can rule a plan out, in rising order.
func (p *Problem) Binding() (constraints []int32) {
	for r, resource := range p.Resources {
		if slices.ContainsFunc(p.Hosts, func(host Host) bool { return host.Capacity[r] < Unlimited }) {
			constraints = append(constraints, resource.Constraint)
		}
	}
	for _, rule := range p.Rules {
		if rule.Hard() {
			constraints = append(constraints, rule.Constraint)
		}
	}
	if p.MaxMovesBy != None {
		constraints = append(constraints, p.MaxMovesBy)
	}
	slices.Sort(constraints)
	return slices.Compact(constraints)
}

// KeepOnly is Keep for a sorted list of constraints.
func (p *Problem) KeepOnly(constraints []int32) *Problem {
	return p.Keep(func(constraint int32) bool {
		_, ok := slices.BinarySearch(constraints, constraint)
		return ok
	})
}

// Boundless gives the problem without its capacities. Soft rules stay.
func (p *Problem) Boundless() *Problem {
	kept := p.Keep(func(constraint int32) bool { return p.Constraints[constraint].Origin != FromCapacity })
	kept.Rules = p.Rules
	return kept
}
