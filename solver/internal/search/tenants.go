package search

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// tenancy is how much of each resource an isolated tenant needs beyond what the domains that it has could hold.
// Until it has enough, construction gives each of its items a new domain. From then on it spreads the
// rest over those, which packs them better than filling one at a time.
type tenancy struct {
	rule    *constraint
	lacking []float64
}

// findTenants marks the subjects of Isolate rules. They get tenancies if they could take so many domains that others run short.
func (s *Search) findTenants(fill float64) {
	isolated, domains := 0, len(s.g.Hosts)
	rules := make([]*constraint, len(s.types))
	for i := range s.types {
		k := &s.types[i]
		for _, e := range k.effects {
			if rule := s.constraintAt(e.index); e.A > 0 && rule.Kind == model.Isolate && !k.isolated {
				k.isolated, rules[i] = true, rule
				isolated, domains = isolated+int(k.count), min(domains, len(s.g.Scopes[rule.Scope].Domains))
			}
		}
	}
	if float64(2*isolated) <= float64(domains)*(1-fill) {
		return
	}
	tenancies := map[*constraint]*tenancy{}
	for i, rule := range rules {
		if rule == nil {
			continue
		}
		if tenancies[rule] == nil {
			tenancies[rule] = &tenancy{rule, make([]float64, s.resources)}
		}
		k := &s.types[i]
		k.tenancy = tenancies[rule]
		for r, need := range k.needs {
			k.tenancy.lacking[r] += float64(need * int64(k.count))
		}
	}
}

// grows reports whether an item's tenant is still to take more domains.
func (s *Search) grows(k *itemType) bool {
	return k.tenancy != nil && !s.built && slices.ContainsFunc(k.tenancy.lacking, func(amount float64) bool { return amount > 0 })
}

// claimTieBreak ranks the domains that a tenant could take by the room that it would leave idle, which is lost to
// all others. While it grows they come before its own, and then after.
func (s *Search) claimTieBreak(k *itemType, host int32) float64 {
	t := k.tenancy
	var idle, used float64
	for r, capacity := range s.roomIn(t.rule.Scope).capacity[int(t.rule.domainOf[host])*s.resources:][:s.resources] {
		wanted := min(capacity, max(t.lacking[r], float64(k.needs[r])))
		idle, used = idle+float64((capacity-wanted)*s.scale[r]), used+float64(wanted*s.scale[r])
	}
	share := idle / (idle + used + tiny)
	if s.grows(k) {
		return share - 1
	}
	return share + 2
}

// settle puts an item on its first host.
func (s *Search) settle(item, host int32) {
	if t := s.typeOf(item).tenancy; t != nil && t.rule.a.in(t.rule.domainOf[host]) == 0 {
		for r := range t.lacking {
			t.lacking[r] -= s.roomIn(t.rule.Scope).capacity[int(t.rule.domainOf[host])*s.resources+r]
		}
	}
	s.move(item, host)
}
