package search

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// hostDomain is what the host rules say to the item types that share it.
type hostDomain struct {
	allowed     region
	preferred   region // the allowed hosts where the preferences cost least
	preferences []preference
	// unavoidable is that least cost. Pursuing it would only unsettle the rest.
	unavoidable        int64
	heaviestPreference float64 // the highest weight among the preferences
}

// preference is a soft host rule, with what an item pays for breaking it.
type preference struct {
	hosts  ground.HostSet
	inside bool
	cost   int64
}

// region is hosts to draw from.
type region struct {
	ground.HostSet
	size int
	list []int32 // only if they are too few to hit by chance
}

func newRegion(set ground.HostSet) region {
	const rare = 8
	r := region{HostSet: set, size: set.Len()}
	if r.size <= len(set)*64/rare {
		r.list = slices.Collect(set.All())
	}
	return r
}

func (r *hostDomain) preferenceCost(host int32) int64 {
	cost := -r.unavoidable
	for i := range r.preferences {
		if w := &r.preferences[i]; w.hosts.Has(host) != w.inside {
			cost += w.cost
		}
	}
	return cost
}

func (s *state) findDomains() {
	allowed := s.g.Allowed()
	preferences, keys := make([][]preference, len(s.types)), make([][]byte, len(s.types))
	for i := range s.g.Rules {
		rule := &s.g.Rules[i]
		if rule.Hard() || rule.Hosts == none {
			continue
		}
		for _, group := range s.g.Sets[rule.A] {
			k := s.typeOfGroup[group]
			w := preference{s.g.HostSets[rule.Hosts], rule.Kind == model.OnHosts, rule.Weight * int64(s.unitsPerItem(&s.types[k], group))}
			preferences[k] = append(preferences[k], w)
			keys[k] = binary.AppendVarint(binary.AppendVarint(append(keys[k], byte(rule.Kind)), int64(rule.Hosts)), w.cost)
		}
	}
	known := map[string]*hostDomain{}
	for i := range s.types {
		k, key := &s.types[i], append(keys[i], math.MaxUint8)
		for _, group := range k.groups {
			if allowed.Of[group] != 0 {
				key = binary.AppendVarint(key, int64(allowed.Of[group]))
			}
		}
		if k.domain = known[string(key)]; k.domain == nil {
			hosts := slices.Clone(allowed.Sets[0])
			for _, group := range k.groups {
				hosts.Keep(allowed.Sets[allowed.Of[group]])
			}
			k.domain = newHostDomain(hosts, preferences[i])
			known[string(key)] = k.domain
		}
		if preferences[i] != nil {
			k.preference = s.addConstraint(constraint{Rule: ground.Rule{Kind: preferenceConstraint, Weight: 1}, owner: int32(i), class: penalty})
			s.cost.Penalty += k.domain.unavoidable * int64(k.count)
		}
	}
}

func newHostDomain(allowed ground.HostSet, preferences []preference) *hostDomain {
	r := &hostDomain{allowed: newRegion(allowed), preferences: preferences}
	if r.preferred = r.allowed; preferences == nil {
		return r
	}
	preferred := slices.Clone(allowed)
	for _, w := range preferences {
		if r.heaviestPreference = max(r.heaviestPreference, float64(w.cost)); w.inside {
			preferred.Keep(w.hosts)
		} else {
			preferred.Drop(w.hosts)
		}
	}
	if preferred.Len() == 0 && r.allowed.size > 0 {
		least := int64(math.MaxInt64)
		for host := range allowed.All() {
			cost := r.preferenceCost(host)
			if cost < least {
				least = cost
				clear(preferred)
			}
			if cost == least {
				preferred.Add(host)
			}
		}
		r.unavoidable = least
	}
	r.preferred = newRegion(preferred)
	return r
}

// admits reports whether an item, now uncounted, may be put on a host at all.
// Where they are confined, paid items keep to the open hosts.
func (s *state) admits(k *itemType, host int32, confined bool) bool {
	return k.domain.allowed.Has(host) && !s.lost.Has(host) &&
		(!confined || !k.paid || s.open.has(host)) &&
		(!s.cordoned.Has(host) || s.passesCordon(k, host))
}
