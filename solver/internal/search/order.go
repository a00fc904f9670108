package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// urgency ranks an item type, or the cluster that it leads, for construction.
type urgency struct {
	// partners is its set's units, if those are so few that they confine others.
	itemType, choice, partners, rules int32
	size                              float64
}

// widths gives, by subject, the most domains that hard affinities to a few partners leave it, if those are not all.
func (s *Search) widths() map[*counter]int32 {
	widths, subjects := map[*counter]int32{}, map[*counter][]*counter{}
	var queue []*counter
	for i := range s.constraints {
		rule := &s.constraints[i]
		if rule.Kind != model.Beside || rule.class != hard || !s.isCoarse(rule.Scope) {
			continue
		}
		if size := int32(s.g.Size(rule.B)); subjects[rule.b] == nil && int(size) < len(s.g.Scopes[rule.Scope].Domains) {
			widths[rule.b], queue = size, append(queue, rule.b)
		}
		subjects[rule.b] = append(subjects[rule.b], rule.a)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, subject := range subjects[queue[0]] {
			if width, known := widths[subject]; !known || widths[queue[0]] < width {
				widths[subject], queue = widths[queue[0]], append(queue, subject)
			}
		}
	}
	return widths
}

// isCoarse reports whether a scope has so few domains that any sample of hosts has them all.
func (s *Search) isCoarse(scope int32) bool {
	return scope != ground.HostScope && len(s.g.Scopes[scope].Domains) <= repairWidth/2
}

func (s *Search) urgencyOf(index int32, widths map[*counter]int32, confined bool) urgency {
	k, hosts := &s.types[index], len(s.g.Hosts)
	u := urgency{itemType: index, choice: int32(hosts), size: s.normalisedSize(k), rules: int32(len(k.effects))}
	if few := 8 * k.domain.preferred.size; few <= hosts || confined || k.tied && s.g.PreferTaken {
		u.choice = int32(k.domain.preferred.size)
	}
	for _, part := range k.shares {
		if width, narrow := widths[part.counter]; narrow {
			u.choice, u.partners = min(u.choice, int32(hosts)*width/repairWidth), math.MaxInt32
			if part.total+part.lifted == width {
				u.partners = width
			}
		}
	}
	if k.isolated {
		u.choice -= int32(hosts)
	}
	for _, part := range k.watched {
		u.rules += part.watchedBy
	}
	if k.cluster != nil && k.cluster.types[0] == index {
		u.size = 0
		for r, need := range k.cluster.needs {
			u.size += float64(need * s.scale[r])
		}
	}
	return u
}

// buildOrder puts first the item types with least choice, then the largest, then those with most
// rules. A cluster's types come together, and followers right after those that they follow.
func (s *Search) buildOrder(confined bool) []int32 {
	ranked, followers := make([]urgency, len(s.types)), make([][]int32, len(s.types))
	follows, widths := make([]bool, len(s.types)), s.widths()
	for i := range int32(len(s.types)) {
		ranked[i] = s.urgencyOf(i, widths, confined)
		if leader := s.leaderOf(i); leader != none {
			follows[i], followers[leader] = true, append(followers[leader], i)
		}
	}
	slices.SortFunc(ranked, func(a, b urgency) int {
		return cmp.Or(cmp.Compare(a.choice, b.choice), cmp.Compare(a.partners, b.partners), cmp.Compare(b.size, a.size), cmp.Compare(b.rules, a.rules), cmp.Compare(a.itemType, b.itemType))
	})
	order, listed := make([]int32, 0, len(ranked)), make([]bool, len(ranked))
	for _, leadersOnly := range []bool{true, false} {
		for _, u := range ranked {
			if leadersOnly && follows[u.itemType] {
				continue
			}
			for queue := []int32{u.itemType}; len(queue) > 0; queue = queue[1:] {
				if !listed[queue[0]] {
					listed[queue[0]], order, queue = true, append(order, queue[0]), append(queue, followers[queue[0]]...)
				}
			}
		}
	}
	return order
}

// leaderOf gives the item type that another should be built after, or none.
func (s *Search) leaderOf(index int32) int32 {
	k := &s.types[index]
	if k.cluster != nil && len(k.cluster.types) > 1 {
		if leader := k.cluster.types[0]; leader != index {
			return leader
		}
		return none
	}
	for _, e := range k.effects {
		if rule := s.constraintAt(e.index); rule.Kind == model.Beside && e.A > 0 && e.B == 0 && len(s.g.Sets[rule.B]) > 0 && !s.isCoarse(rule.Scope) {
			return s.typeOfGroup[s.g.Sets[rule.B][len(s.g.Sets[rule.B])-1]]
		}
	}
	return none
}
