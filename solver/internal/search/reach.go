package search

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// reach is what the host rules say to the kinds that share it.
type reach struct {
	allowed region
	liked   region // the allowed hosts where the wishes cost least
	wishes  []wish
	// unavoidable is that least cost. Chasing it would only unsettle the rest.
	unavoidable int64
	keenest     float64 // the highest price among the wishes
}

// wish is a soft host rule, with what a piece pays for breaking it.
type wish struct {
	hosts  ground.HostSet
	inside bool
	price  int64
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

func (r *reach) regret(host int32) int64 {
	cost := -r.unavoidable
	for i := range r.wishes {
		if w := &r.wishes[i]; w.hosts.Has(host) != w.inside {
			cost += w.price
		}
	}
	return cost
}

func (s *Search) findReach() {
	allowed := s.g.Allowed()
	wishes, keys := make([][]wish, len(s.kinds)), make([][]byte, len(s.kinds))
	for i := range s.g.Rules {
		rule := &s.g.Rules[i]
		if rule.Hard() || rule.Hosts == none {
			continue
		}
		for _, group := range s.g.Sets[rule.A] {
			k := s.kindOfGroup[group]
			w := wish{s.g.HostSets[rule.Hosts], rule.Kind == model.OnHosts, rule.Weight * int64(s.unitsPerPiece(&s.kinds[k], group))}
			wishes[k] = append(wishes[k], w)
			keys[k] = binary.AppendVarint(binary.AppendVarint(append(keys[k], byte(rule.Kind)), int64(rule.Hosts)), w.price)
		}
	}
	known := map[string]*reach{}
	for i := range s.kinds {
		k, key := &s.kinds[i], append(keys[i], math.MaxUint8)
		for _, group := range k.groups {
			if allowed.Of[group] != 0 {
				key = binary.AppendVarint(key, int64(allowed.Of[group]))
			}
		}
		if k.reach = known[string(key)]; k.reach == nil {
			hosts := slices.Clone(allowed.Sets[0])
			for _, group := range k.groups {
				hosts.Keep(allowed.Sets[allowed.Of[group]])
			}
			k.reach = newReach(hosts, wishes[i])
			known[string(key)] = k.reach
		}
		if wishes[i] != nil {
			k.wish = s.addGoal(goal{Rule: ground.Rule{Kind: wishGoal, Weight: 1}, owner: int32(i), class: penalty})
			s.cost.Penalty += k.reach.unavoidable * int64(k.count)
		}
	}
}

func newReach(allowed ground.HostSet, wishes []wish) *reach {
	r := &reach{allowed: newRegion(allowed), wishes: wishes}
	if r.liked = r.allowed; wishes == nil {
		return r
	}
	liked := slices.Clone(allowed)
	for _, w := range wishes {
		if r.keenest = max(r.keenest, float64(w.price)); w.inside {
			liked.Keep(w.hosts)
		} else {
			liked.Drop(w.hosts)
		}
	}
	if liked.Len() == 0 && r.allowed.size > 0 {
		least := int64(math.MaxInt64)
		for host := range allowed.All() {
			cost := r.regret(host)
			if cost < least {
				least = cost
				clear(liked)
			}
			if cost == least {
				liked.Add(host)
			}
		}
		r.unavoidable = least
	}
	r.liked = newRegion(liked)
	return r
}

// admits reports whether a piece, now uncounted, may be put on a host at all.
func (s *Search) admits(k *kind, host int32) bool {
	return k.reach.allowed.Has(host) && !s.lost.Has(host) &&
		(!s.confined || !k.paid || s.invited.has(host)) &&
		(!s.cordoned.Has(host) || s.passesCordon(k, host))
}

// sampler draws hosts for a piece, each at most once.
type sampler struct {
	tour
	list []int32
	from *region
	left int
}

func (s *Search) sample(k *kind, from *region) sampler {
	d := sampler{from: from, list: from.list, left: len(s.g.Hosts)}
	if d.list != nil {
		d.left = len(d.list)
	}
	if s.confined && k.paid && len(s.invited.items) < d.left {
		d.list, d.left = s.invited.items, len(s.invited.items)
	}
	if from.size == 0 || d.left == 0 {
		return sampler{}
	}
	d.tour = s.tourOf(d.left)
	return d
}

// draw gives the next host that admits the piece, or none.
func (s *Search) draw(d *sampler, k *kind) int32 {
	for d.left > 0 {
		d.left--
		s.work++
		host := d.next()
		if d.list != nil {
			host = d.list[host]
		}
		if d.from.Has(host) && s.admits(k, host) {
			return host
		}
	}
	return none
}

func (s *Search) hintDomain(scope, domain int32, tries int) {
	if scope == ground.HostScope {
		s.hints = append(s.hints, domain)
		return
	}
	hosts := s.hostsIn(scope, domain)
	visit := s.tourOf(len(hosts))
	for range min(tries, len(hosts)) {
		s.hints = append(s.hints, hosts[visit.next()])
	}
}

// hintCompany offers hosts near those that a piece wants to be with, and its homes.
func (s *Search) hintCompany(k *kind, width int) {
	for _, e := range k.effects {
		rule := s.goal(e.goal)
		company := rule.A
		if rule.Kind == model.Beside && e.A > 0 {
			company = rule.B
		} else if rule.Kind != model.Together {
			continue
		}
		members := s.membersOf(company)
		if len(members) == 0 || len(s.hints) > 2*width {
			continue
		}
		visit, found := s.tourOf(len(members)), 0
		for range min(len(members), 8*width) {
			s.work++
			if host := s.host[members[visit.next()]]; host != none {
				s.hintDomain(rule.Scope, rule.domainOf[host], max(2, width/max(1, int(rule.a.total))))
				if found++; found == width {
					break
				}
			}
		}
	}
	s.hintHomes(k)
}
