package ground

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// Unconditional gives a relaxation for arguments that know only plain rules. A rule
// whose scope leaves hosts out is kept if host rules bar its units from those, and
// premises lists those host rules' constraints by the rule's. The rest are dropped.
func (p *Problem) Unconditional() (relaxed *Problem, premises map[int32][]int32) {
	if !slices.ContainsFunc(p.Rules, func(rule Rule) bool { return !p.Plain(&rule) }) {
		return p, nil
	}
	copied := *p
	copied.Rules, copied.Scopes, premises = nil, slices.Clone(p.Scopes), map[int32][]int32{}
	allowed, filters, inside := p.Allowed(), make([][]int32, len(p.Groups)), map[[2]int32]bool{}
	for _, rule := range p.Rules {
		if rule.Filters() {
			for _, group := range p.Sets[rule.A] {
				filters[group] = append(filters[group], rule.Constraint)
			}
		}
	}
	staysInside := func(group, scope int32) bool {
		key := [2]int32{allowed.Of[group], scope}
		if _, known := inside[key]; !known {
			inside[key] = true
			for host := range allowed.Sets[key[0]].All() {
				inside[key] = inside[key] && p.Scopes[scope].DomainOf[host] != p.Scopes[scope].Exempt()
			}
		}
		return inside[key]
	}
	for _, rule := range p.Rules {
		if rule.Kind == model.Spread && rule.FromZero && rule.Hard() && rule.B == None && rule.Limit > 0 && p.comparesAll(&rule) {
			rule.Kind, rule.FromZero, rule.Domains = model.Apart, false, nil
		}
		if !p.Plain(&rule) {
			if rule.OnArrival || rule.Kind == model.Spread ||
				slices.ContainsFunc(p.Sets[rule.A], func(group int32) bool { return !staysInside(group, rule.Scope) }) {
				continue
			}
			for _, group := range p.Sets[rule.A] {
				premises[rule.Constraint] = append(premises[rule.Constraint], filters[group]...)
			}
		}
		copied.Rules = append(copied.Rules, rule)
	}
	for i := range copied.Scopes {
		copied.Scopes[i].Outside = false
	}
	return &copied, premises
}

// comparesAll reports whether a Spread compares every domain of its scope.
func (p *Problem) comparesAll(rule *Rule) bool {
	scope := &p.Scopes[rule.Scope]
	return len(rule.Domains) == len(scope.Domains) || scope.Outside && len(rule.Domains) == len(scope.Domains)-1
}
