package bound

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// A region is a set of hosts. Equal sets are one region, so that what is
// learned about it serves the thousands of groups that may share it.
type region int32

// The first two regions. They have equal sets only when there is no host.
const (
	nowhere region = iota
	everywhere
)

type regions struct {
	problem *ground.Problem
	sets    []ground.HostSet
	sizes   []int64
	byHash  map[uint64][]region
	meets   map[[2]region]region
	views   map[[2]int32]*view
}

// view is a region as one scope sees it.
type view struct {
	domains ground.HostSet // one bit per domain that it touches
	count   int64
	widened region    // all hosts of those domains; nowhere until asked for
	hosts   [][]int32 // its own hosts by domain; nil until asked for
}

func newRegions(g *ground.Problem) regions {
	rs := regions{problem: g, byHash: map[uint64][]region{}, meets: map[[2]region]region{},
		views: map[[2]int32]*view{}}
	rs.intern(ground.NewHostSet(len(g.Hosts)))
	if all := ground.AllHosts(len(g.Hosts)); rs.intern(all) == nowhere {
		rs.sets, rs.sizes = append(rs.sets, all), append(rs.sizes, 0)
	}
	return rs
}

// intern keeps the set, which must not change afterwards.
func (rs *regions) intern(set ground.HostSet) region {
	var hash uint64
	for _, word := range set {
		hash = (hash ^ word ^ hash>>29) * 0x9e3779b97f4a7c15
	}
	for _, known := range rs.byHash[hash] {
		if slices.Equal(rs.sets[known], set) {
			return known
		}
	}
	fresh := region(len(rs.sets))
	rs.sets, rs.sizes = append(rs.sets, set), append(rs.sizes, int64(set.Len()))
	rs.byHash[hash] = append(rs.byHash[hash], fresh)
	return fresh
}

func (rs *regions) regionOf(hosts []int32) region {
	set := ground.NewHostSet(len(rs.problem.Hosts))
	for _, host := range hosts {
		set.Add(host)
	}
	return rs.intern(set)
}

func (rs *regions) meet(a, b region) region {
	a, b = min(a, b), max(a, b)
	switch a {
	case b, nowhere:
		return a
	case everywhere:
		return b
	}
	both, known := rs.meets[[2]region{a, b}]
	if !known {
		set := slices.Clone(rs.sets[a])
		set.Keep(rs.sets[b])
		both = rs.intern(set)
		rs.meets[[2]region{a, b}] = both
	}
	return both
}

func (rs *regions) outside(r region) region {
	set := slices.Clone(rs.sets[everywhere])
	set.Drop(rs.sets[r])
	return rs.intern(set)
}

// join reorders its argument.
func (rs *regions) join(parts []region) region {
	slices.Sort(parts)
	if parts = slices.Compact(parts); len(parts) == 1 {
		return parts[0]
	}
	set := ground.NewHostSet(len(rs.problem.Hosts))
	for _, part := range parts {
		set.Join(rs.sets[part])
	}
	return rs.intern(set)
}

func (rs *regions) within(inner, outer region) bool {
	for i, word := range rs.sets[inner] {
		if word&^rs.sets[outer][i] != 0 {
			return false
		}
	}
	return true
}

func (rs *regions) view(r region, scope int32) *view {
	key := [2]int32{int32(r), scope}
	if known := rs.views[key]; known != nil {
		return known
	}
	fresh := &view{domains: rs.sets[r], count: rs.sizes[r], widened: r}
	if scope != ground.HostScope {
		fresh = &view{domains: ground.NewHostSet(len(rs.problem.Scopes[scope].Domains))}
		for host := range rs.sets[r].All() {
			fresh.domains.Add(rs.problem.Scopes[scope].DomainOf[host])
		}
		fresh.count = int64(fresh.domains.Len())
	}
	rs.views[key] = fresh
	return fresh
}

// widen gives the hosts that share a domain with the region.
func (rs *regions) widen(r region, scope int32) region {
	seen := rs.view(r, scope)
	if seen.widened == nowhere && seen.count > 0 {
		var hosts []int32
		for domain := range seen.domains.All() {
			hosts = append(hosts, rs.byDomain(everywhere, scope)[domain]...)
		}
		seen.widened = rs.regionOf(hosts)
	}
	return seen.widened
}

// byDomain lists the region's hosts in each domain.
func (rs *regions) byDomain(r region, scope int32) [][]int32 {
	seen := rs.view(r, scope)
	if seen.hosts == nil {
		seen.hosts = make([][]int32, len(rs.problem.Scopes[scope].Domains))
		for host := range rs.sets[r].All() {
			domain := rs.problem.Scopes[scope].DomainOf[host]
			seen.hosts[domain] = append(seen.hosts[domain], host)
		}
	}
	return seen.hosts
}
