package search

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// construct places every item: where it was, or else on the best of a sample.
func (s *Search) construct(ctx context.Context, confined bool) bool {
	order := s.buildOrder(confined)
	if !s.placePinned() {
		return false
	}
	if confined {
		s.openCheapest()
	}
	if s.placeAtHome(ctx, order, confined); s.firstFit {
		s.homeShare = leastHomeShare // no home is worth an overload
	}
	s.sampleBudget = samplesPerItem*len(s.host) + samplesPerHost*len(s.g.Hosts)
	for _, index := range order {
		k := &s.types[index]
		if c := k.cluster; c != nil && c.types[0] == index {
			if items := s.itemsIn(c); len(items) > 1 && !slices.ContainsFunc(items, func(item int32) bool { return s.host[item] != none }) {
				s.placeTogether(items, c.scope, none, confined)
			}
		}
		for item := k.first; item < k.first+k.count; item++ {
			if item%64 == 0 && clock.Expired(ctx) {
				return false
			}
			if s.host[item] == none && !s.build(item, confined) {
				s.stuck = k.groups[0]
				return false
			}
		}
	}
	s.built, s.fewestBroken = true, s.hardBroken
	return true
}

// build places an item for the first time, unless no host admits it.
func (s *Search) build(item int32, confined bool) bool {
	p := s.newPlacement(item, confined)
	if s.choose(&p, s.noHints()); confined && !p.clean() && p.paid {
		s.openIfNeeded(&p)
	}
	if p.host != none {
		s.settle(item, p.host)
	}
	return p.host != none
}

// judgeCrowding makes construction more careful the fuller the hosts will be, where a
// careless choice costs more to repair than a careful one to make.
func (s *Search) judgeCrowding() {
	fill := 0.0
	for r, demand := range s.demand {
		supply := tiny
		for _, host := range s.g.Hosts {
			supply += float64(host.Capacity[r])
		}
		fill = max(fill, demand/supply)
	}
	s.findTenants(fill)
	s.buildWidth = max(narrowestSample, int(min(widestSample, 2.5/max(tiny, 1-fill))))
	if len(s.g.Hosts) <= widestSample || s.packs && s.objectives[0] != model.Hosts {
		s.buildWidth = widestSample
	}
}

// startOf gives the host that an item tries first, or none.
func (s *Search) startOf(item int32) int32 {
	if s.start != nil {
		for unit := range s.unitsOf(item) {
			if s.start[unit] != ground.None {
				return s.start[unit]
			}
		}
	}
	return none
}

func (s *Search) placePinned() bool {
	for item := range int32(len(s.host)) {
		if k := s.typeOf(item); k.pinned && s.host[item] == none {
			host := s.pinOf(item)
			if host == none || !s.admits(k, host, false) {
				s.stuck = k.groups[0]
				return false
			}
			s.settle(item, host)
		}
	}
	return true
}

// placeAtHome leaves every item that can stay where it was.
func (s *Search) placeAtHome(ctx context.Context, order []int32, confined bool) {
	if len(s.pools) == 0 {
		return
	}
	// An item that spans several pools has the fewest homes that suit all its units.
	order = slices.Clone(order)
	slices.SortStableFunc(order, func(a, b int32) int { return len(s.types[b].pools) - len(s.types[a].pools) })
	for _, index := range order {
		k := &s.types[index]
		ambiguous := s.start == nil || slices.ContainsFunc(k.pools, func(p poolShare) bool { return p.ambiguous })
		for item := k.first; item < k.first+k.count && !k.pinned; item++ {
			if item%256 == 0 && clock.Expired(ctx) {
				return
			}
			homes := s.noHints()
			if start := s.startOf(item); start != none {
				homes = append(homes, start)
			}
			if ambiguous {
				homes = s.hintHomes(homes, k)
			}
			if host := s.bestHome(k, homes, confined); host != none {
				s.settle(item, host)
			}
		}
	}
}

func (s *Search) bestHome(k *itemType, homes []int32, confined bool) int32 {
	homes = slices.DeleteFunc(homes, func(host int32) bool {
		return !s.admits(k, host, confined) || !slices.ContainsFunc(k.pools, func(p poolShare) bool { return p.homeGain(host, p.units) > 0 })
	})
	if len(homes) == 1 {
		return homes[0]
	}
	best := noChoice
	for _, host := range homes {
		best.consider(choice{host, s.overloadWith(host, k.needs) - s.overloadOf(host) + s.costDelta(k, host), k.replicaCounts.crowding(host)})
	}
	return best.host
}
