package search

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/model"
)

// A cluster is item types that affinities draw into one domain. It chooses its domain
// as a whole: one item at a time, each would take a domain with room for itself alone.
type cluster struct {
	scope int32
	types []int32 // largest first
	needs []float64
}

// formClusters merges item types along their affinities, the heaviest first. A soft one
// is passed over where no domain could hold the result.
func (s *Search) formClusters() {
	var edges []*constraint
	for i := range s.constraints {
		if rule := &s.constraints[i]; !rule.conditional && (rule.Kind == model.Together || rule.Kind == model.Beside && len(s.g.Sets[rule.B]) == 1 && s.g.Size(rule.B) == 1) {
			edges = append(edges, rule)
		}
	}
	slices.SortStableFunc(edges, func(a, b *constraint) int {
		return cmp.Or(cmp.Compare(b.class, a.class), cmp.Compare(b.Weight, a.Weight),
			cmp.Compare(len(s.g.Scopes[a.Scope].Domains), len(s.g.Scopes[b.Scope].Domains)))
	})
	merged := map[[3]int32]bool{}
	for _, rule := range edges {
		// Many rules may have the same large subject.
		if key := [3]int32{rule.Scope, rule.A, none}; !merged[key] {
			merged[key] = true
			for _, group := range s.g.Sets[rule.A] {
				s.merge(rule, s.g.Sets[rule.A][0], group)
			}
		}
		if rule.Kind == model.Beside {
			s.merge(rule, s.g.Sets[rule.A][0], s.g.Sets[rule.B][0])
		}
	}
	for i := range s.types {
		if c := s.types[i].cluster; c != nil && c.types[0] == int32(i) {
			slices.SortStableFunc(c.types, func(a, b int32) int {
				return cmp.Or(cmp.Compare(s.types[a].domain.allowed.size, s.types[b].domain.allowed.size),
					cmp.Compare(s.normalisedSize(&s.types[b]), s.normalisedSize(&s.types[a])))
			})
		}
	}
}

// merge joins the clusters of two groups.
func (s *Search) merge(rule *constraint, first, second int32) {
	a, b := s.clusterOf(first, rule.Scope), s.clusterOf(second, rule.Scope)
	if a == b || a.scope != rule.Scope || b.scope != rule.Scope {
		return
	}
	for r, most := range s.roomIn(rule.Scope).largest {
		if a.needs[r]+b.needs[r] > most && rule.class != hard {
			return
		}
	}
	if len(a.types) < len(b.types) {
		a, b = b, a
	}
	for r, need := range b.needs {
		a.needs[r] += need
	}
	for _, index := range b.types {
		s.types[index].cluster, a.types = a, append(a.types, index)
	}
}

func (s *Search) clusterOf(group, scope int32) *cluster {
	k := &s.types[s.typeOfGroup[group]]
	if k.cluster == nil {
		k.cluster = &cluster{scope: scope, types: []int32{s.typeOfGroup[group]}}
		for _, need := range k.needs {
			k.cluster.needs = append(k.cluster.needs, float64(need*int64(k.count)))
		}
	}
	return k.cluster
}

func (s *Search) itemsIn(c *cluster) (items []int32) {
	for _, index := range c.types {
		for i := range s.types[index].count {
			items = append(items, s.types[index].first+i)
		}
	}
	return items
}

// placeTogether puts lifted items in the domain that suits them best as a whole, other
// than the one to avoid. Those for which it has no clean host stay lifted.
func (s *Search) placeTogether(items []int32, scope, avoid int32, confined bool) {
	anchor := s.chooseAnchor(items, scope, avoid, confined)
	if anchor == none {
		return
	}
	s.move(items[0], anchor)
	for _, item := range items[1:] {
		p := s.newPlacement(item, confined)
		if s.tryHints(&p, s.hintDomain(s.noHints(), scope, s.g.Scopes[scope].DomainOf[anchor], 2*s.buildWidth)); p.clean() {
			s.move(item, p.host)
		}
	}
}

// chooseAnchor gives a host for the first of some items, in the emptiest domain of a sample that has room for all.
func (s *Search) chooseAnchor(items []int32, scope, avoid int32, confined bool) int32 {
	needs := make([]float64, s.resources)
	var picky []*itemType
	for _, item := range items {
		k := s.typeOf(item)
		for r, need := range k.needs {
			needs[r] += float64(need)
		}
		if k.domain.preferred.size < len(s.g.Hosts) && len(picky) < clusterSample && !slices.ContainsFunc(picky, func(other *itemType) bool { return other.domain == k.domain }) {
			picky = append(picky, k)
		}
	}
	k, room, best := s.typeOf(items[0]), s.roomIn(scope), noChoice
	hosts := s.sample(k, &k.domain.allowed, confined)
	for samples, fitting := 0, 0; fitting < clusterSample && s.maySampleMore(samples, best.host); samples++ {
		host := s.draw(&hosts, k)
		if host == none {
			break
		}
		domain := s.g.Scopes[scope].DomainOf[host]
		lowest, highest := room.fullness(domain, needs)
		delta := s.overloadWith(host, k.needs) - s.overloadOf(host)
		if highest > 1 {
			delta += float64(highest * float64(len(items)))
		}
		if domain == avoid || delta > best.delta+1 {
			continue
		}
		if delta += s.costDelta(k, host) + s.misfit(picky, scope, domain); highest <= 1 && delta < s.level[hard] {
			fitting++
		}
		best.consider(choice{host, delta, highest + (highest-lowest)/2 + s.emptyHostTieBreak(host, confined)})
	}
	return best.host
}

// misfit is what it costs that a domain has no host which some item types are allowed, or prefer.
func (s *Search) misfit(types []*itemType, scope, domain int32) (delta float64) {
	hosts := s.hostsIn(scope, domain)
	hosts = hosts[:min(len(hosts), longSample)]
	for _, k := range types {
		switch s.work++; {
		case !slices.ContainsFunc(hosts, k.domain.allowed.Has):
			delta += s.level[hard]
		case !slices.ContainsFunc(hosts, k.domain.preferred.Has):
			delta += s.constraintAt(k.preference).weight
		}
	}
	return delta
}

// regroup takes items that belong together to another domain, which single moves
// never do, as the first would have to leave the rest.
func (s *Search) regroup(items []int32, scope int32, confined bool) {
	if slices.ContainsFunc(items, func(item int32) bool { return s.typeOf(item).pinned }) {
		return
	}
	before := make([]int32, len(items))
	for i, item := range items {
		before[i] = s.host[item]
		s.move(item, none)
	}
	avoid := int32(none)
	if s.oneIn(2) {
		avoid = s.g.Scopes[scope].DomainOf[s.anyOf(before)]
	}
	s.sampleBudget = max(s.sampleBudget, longSample*len(items))
	s.placeTogether(items, scope, avoid, confined)
	for i, item := range items {
		if s.host[item] == none && !s.place(item, s.noHints(), confined) {
			s.move(item, before[i])
		}
	}
}

// regroupFor regroups the items that an affinity is about, and reports whether it has such.
func (s *Search) regroupFor(rule *constraint, confined bool) bool {
	switch {
	case rule.Kind == model.Together:
		items := slices.Clone(s.membersOf(rule.A))
		s.sortBySize(items)
		s.regroup(items, rule.Scope, confined)
	case s.clusterBehind(rule) != nil:
		s.regroup(s.itemsIn(s.clusterBehind(rule)), rule.Scope, confined)
	default:
		return false
	}
	return true
}

// clusterBehind is the cluster that holds both ends of a Beside, or nil.
func (s *Search) clusterBehind(rule *constraint) *cluster {
	if rule.Kind != model.Beside || len(s.g.Sets[rule.B]) != 1 {
		return nil
	}
	c := s.types[s.typeOfGroup[s.g.Sets[rule.B][0]]].cluster
	if c == nil || c.scope != rule.Scope || c != s.types[s.typeOfGroup[s.g.Sets[rule.A][0]]].cluster {
		return nil
	}
	return c
}
