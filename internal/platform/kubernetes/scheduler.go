package kubernetes

import (
	"maps"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// scheduler is a small copy of kube-scheduler's filters, which judge one pod at a time
// against the pods that are there.
type scheduler struct {
	*fleet
	free   [][]model.Quantity // by host and resource
	ports  [][]model.Port
	onHost [][]*group
	placed [][]int // the hosts of each group's pods
}

// fleet is what replays of one problem share.
type fleet struct {
	c         *cluster
	resources []string
	capacity  [][]model.Quantity
	// topologies and admitted are by the fingerprint of a selector.
	topologies map[string]*topology
	admitted   map[string][]int
	// barredBy has, for each group, the groups that keep it out of a domain larger than a node.
	barredBy map[*group][]barrier
	// work counts the nodes and pods looked at.
	work int
}

type barrier struct {
	group       *group
	topologyKey string
}

// topology gives the domain of each host, or -1 if it lies in none.
type topology struct {
	domainOf []int32
	domains  int
}

func newFleet(c *cluster, overcommit model.Resources) *fleet {
	f := &fleet{c: c, resources: slices.Sorted(maps.Keys(c.requested)), topologies: map[string]*topology{}, admitted: map[string][]int{},
		barredBy: map[*group][]barrier{}}
	for i := range c.hosts {
		room := make([]model.Quantity, len(f.resources))
		for r, name := range f.resources {
			if room[r] = c.hosts[i].Resources[name]; overcommit[name] > 0 {
				room[r] = model.Quantity(min(float64(room[r])*float64(overcommit[name])/float64(model.One), math.MaxInt64/2))
			}
		}
		f.capacity = append(f.capacity, room)
	}
	for _, g := range c.groups {
		for i, others := range g.avoids {
			if key := g.antiAffinity[i].topologyKey; c.scope(key) != "host" {
				for _, other := range others.groups {
					f.barredBy[other] = append(f.barredBy[other], barrier{g, key})
				}
			}
		}
	}
	return f
}

func (f *fleet) empty() *scheduler {
	n := len(f.capacity)
	s := &scheduler{fleet: f, ports: make([][]model.Port, n), onHost: make([][]*group, n), placed: make([][]int, len(f.c.groups))}
	for _, room := range f.capacity {
		s.free = append(s.free, slices.Clone(room))
	}
	return s
}

// topology divides the hosts that a selector picks, or all that have the key.
func (f *fleet) topology(key string, within model.Selector, withDown bool) *topology {
	if within == nil {
		within = model.Selector{f.c.having(key)}
	}
	id := key + " " + selection.Fingerprint(within)
	if withDown {
		id += " with down"
	}
	if f.topologies[id] == nil {
		t, known, scope := &topology{}, map[string]int32{}, f.c.scope(key)
		for i := range f.c.hosts {
			host, domain := &f.c.hosts[i], int32(-1)
			if (withDown || host.State != model.Down) && selection.MatchesHost(host, within) {
				var ok bool
				if domain, ok = known[host.Domain(scope)]; !ok {
					domain = int32(len(known))
					known[host.Domain(scope)] = domain
				}
			}
			t.domainOf = append(t.domainOf, domain)
		}
		t.domains, f.topologies[id], f.work = len(known), t, f.work+len(t.domainOf)
	}
	return f.topologies[id]
}

// admits lists the nodes that pass a pod's selectors and tolerations, and reach its volumes.
func (f *fleet) admits(p *pod) []int {
	var terms []model.Term
	for _, t := range f.c.taints {
		if p.barredBy(t) {
			terms = append(terms, t.term(model.NotEqual))
		}
	}
	if p.nodeName != "" {
		terms = append(terms, model.Term{Kind: model.Equal, Key: "host", Value: p.nodeName})
	}
	all, id := []model.Selector{{terms}}, ""
	for _, filter := range slices.Concat(p.filters, p.reach) {
		all = append(all, filter.hosts)
	}
	for _, hosts := range all {
		id += selection.Fingerprint(hosts) + " and "
	}
	admitted, known := f.admitted[id]
	if !known {
		for i := range f.c.hosts {
			host := &f.c.hosts[i]
			if host.State != model.Down && !slices.ContainsFunc(all, func(hosts model.Selector) bool { return !selection.MatchesHost(host, hosts) }) {
				admitted = append(admitted, i)
			}
		}
		f.admitted[id], f.work = admitted, f.work+len(f.c.hosts)
	}
	return admitted
}

func (s *scheduler) bind(p *pod, host int) {
	for r, name := range s.resources {
		s.free[host][r] -= p.needs[name]
	}
	s.ports[host] = append(s.ports[host], p.ports...)
	s.onHost[host], s.placed[p.group.id] = append(s.onHost[host], p.group), append(s.placed[p.group.id], host)
}

// tally counts some pods in each domain.
type tally struct {
	*topology
	counts map[int32]int
	// self is 1 if the pods being placed are among them.
	self int
	// spread is nil for a term of affinity or anti-affinity. least is the minimum that it is held against.
	spread *spread
	least  int
}

func (s *scheduler) tally(t *topology, g *group, pods *podSet) *tally {
	counted := &tally{topology: t, counts: map[int32]int{}}
	if pods.has(g) {
		counted.self = 1
	}
	for _, other := range pods.groups {
		for _, host := range s.placed[other.id] {
			if domain := t.domainOf[host]; domain >= 0 {
				counted.counts[domain]++
			}
		}
		s.work += 1 + len(s.placed[other.id])
	}
	return counted
}

func (t *tally) findLeast() {
	if t.least = 0; t.spread != nil && len(t.counts) == t.domains && t.domains >= max(1, t.spread.minDomains) {
		t.least = slices.Min(slices.Collect(maps.Values(t.counts)))
	}
}

// batch judges pods of one group, while no other pod is bound.
type batch struct {
	*scheduler
	group               *group
	near, apart, spread []*tally
	// avoids are the pods that must not be on the same node.
	avoids []*podSet
}

// batch starts on a group. The pods of a new revision do not see the old ones through
// a term that matches on the template's hash.
func (s *scheduler) batch(g *group, newRevision bool) *batch {
	b, c := &batch{scheduler: s, group: g}, s.c
	if g.nodeName != "" {
		return b
	}
	sees := func(term *podTerm) bool { return !newRevision || !slices.Contains(term.matching, hashLabel) }
	for _, key := range topologyKeys(g.affinity) {
		b.near = append(b.near, s.tally(s.topology(key, nil, true), g, g.partners))
	}
	for i, others := range g.avoids {
		if term := &g.antiAffinity[i]; sees(term) && c.scope(term.topologyKey) == "host" {
			b.avoids = append(b.avoids, others)
		} else if sees(term) {
			b.apart = append(b.apart, s.tally(s.topology(term.topologyKey, nil, true), g, others))
		}
	}
	for _, bar := range s.barredBy[g] {
		if bar.group != g {
			b.apart = append(b.apart, s.tally(s.topology(bar.topologyKey, nil, true), g, &podSet{groups: []*group{bar.group}}))
		}
	}
	for i := range g.spreads {
		if constraint := &g.spreads[i]; constraint.hard && sees(&constraint.podTerm) {
			counted := s.tally(s.topology(constraint.topologyKey, c.eligible(g, constraint), !constraint.honorTaints), g, c.counted(g, constraint))
			counted.spread = constraint
			counted.findLeast()
			b.spread = append(b.spread, counted)
		}
	}
	return b
}

// objection names the first filter that a node which admits a pod fails, or is empty.
func (b *batch) objection(p *pod, needs []model.Quantity, host int) string {
	b.work++
	for _, t := range b.near {
		first := t.self == 1 && !slices.ContainsFunc(b.near, func(t *tally) bool { return len(t.counts) > 0 })
		if domain := t.domainOf[host]; domain < 0 || t.counts[domain] == 0 && !first {
			return "podAffinity"
		}
	}
	for r, need := range needs {
		if need > 0 && need > b.free[host][r] {
			return b.resources[r]
		}
	}
	for _, t := range b.spread {
		if domain := t.domainOf[host]; domain < 0 || t.counts[domain]+t.self-t.least > t.spread.maxSkew {
			return "topologySpreadConstraints"
		}
	}
	for _, port := range p.ports {
		if slices.ContainsFunc(b.ports[host], func(taken model.Port) bool { return clash(port, taken) }) {
			return "host ports"
		}
	}
	if slices.ContainsFunc(b.apart, func(t *tally) bool { return t.counts[t.domainOf[host]] > 0 }) ||
		b.group.nodeName == "" && slices.ContainsFunc(b.onHost[host], b.repels) {
		return "podAntiAffinity"
	}
	return ""
}

// repels reports whether a pod of another group keeps this one's off its node, by a term of either.
func (b *batch) repels(other *group) bool {
	if slices.ContainsFunc(b.avoids, func(pods *podSet) bool { return pods.has(other) }) {
		return true
	}
	for i, pods := range other.avoids {
		if other != b.group && pods.has(b.group) && b.c.scope(other.antiAffinity[i].topologyKey) == "host" {
			return true
		}
	}
	return false
}

func (b *batch) bind(p *pod, host int) {
	b.scheduler.bind(p, host)
	for _, tallies := range [][]*tally{b.near, b.apart, b.spread} {
		for _, t := range tallies {
			if domain := t.domainOf[host]; t.self == 1 && domain >= 0 {
				if t.counts[domain]++; t.counts[domain] == t.least+1 {
					t.findLeast()
				}
			}
		}
	}
}

func (f *fleet) needsOf(p *pod) []model.Quantity {
	needs := make([]model.Quantity, len(f.resources))
	for r, name := range f.resources {
		needs[r] = p.needs[name]
	}
	return needs
}
