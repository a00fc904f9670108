package search

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// sampler draws hosts for an item, each at most once.
type sampler struct {
	tour
	list     []int32
	from     *region
	left     int
	confined bool
}

func (s *Search) sample(k *itemType, from *region, confined bool) sampler {
	d := sampler{from: from, list: from.list, left: len(s.g.Hosts), confined: confined}
	if d.list != nil {
		d.left = len(d.list)
	}
	if confined && k.paid && len(s.open.items) < d.left {
		d.list, d.left = s.open.items, len(s.open.items)
	}
	if from.size == 0 || d.left == 0 {
		return sampler{}
	}
	d.tour = s.tourOf(d.left)
	return d
}

// draw gives the next host that admits the item, or none.
func (s *Search) draw(d *sampler, k *itemType) int32 {
	for d.left > 0 {
		d.left--
		s.work++
		host := d.next()
		if d.list != nil {
			host = d.list[host]
		}
		if d.from.Has(host) && s.admits(k, host, d.confined) {
			return host
		}
	}
	return none
}

// Hints are hosts that a move tries besides its sample. Each function here appends to some.

// noHints is an empty list on the one buffer that all lists of hints use.
func (s *Search) noHints() []int32 { return s.buffer[:0] }

func (s *Search) hintDomain(hints []int32, scope, domain int32, tries int) []int32 {
	if scope == ground.HostScope {
		return append(hints, domain)
	}
	hosts := s.hostsIn(scope, domain)
	visit := s.tourOf(len(hosts))
	for range min(tries, len(hosts)) {
		hints = append(hints, hosts[visit.next()])
	}
	return hints
}

// hintPartners offers hosts near those that an item wants to be with, its homes, and the overflow host.
func (s *Search) hintPartners(hints []int32, k *itemType, width int) []int32 {
	for _, e := range k.effects {
		if len(hints) > 2*width {
			break
		}
		switch rule := s.constraintAt(e.index); {
		case e.A == 0:
		case rule.Kind == model.Together, k.tenancy != nil && k.tenancy.rule == rule && !s.grows(k):
			hints = s.hintOccupied(hints, rule, rule.a, width)
		case rule.Kind == model.Beside && !s.isCoarse(rule.Scope):
			hints = s.hintOccupied(hints, rule, rule.b, width)
		}
	}
	if s.overflow != none {
		hints = append(hints, s.overflow)
	}
	return s.hintHomes(hints, k)
}

// hintOccupied offers hosts in the domains where a counter has units.
func (s *Search) hintOccupied(hints []int32, rule *constraint, c *counter, width int) []int32 {
	if c.total == 0 {
		return hints
	}
	visit, found := s.tourOf(len(c.counts)), 0
	tries := max(2, width/int(max(1, rule.occupied, min(c.total, 4*int32(len(hints))))))
	for range min(len(c.counts), 32*width) {
		s.work++
		if entry := c.counts[visit.next()]; entry.units > 0 {
			hints = s.hintDomain(hints, rule.Scope, entry.domain, tries)
			if found++; found == width {
				break
			}
		}
	}
	return hints
}

// hintReceivers offers hosts with a unit that has moved already, and so costs nothing to move again.
func (s *Search) hintReceivers(hints []int32) []int32 {
	if n := len(s.receiving.items); n > 0 && n < len(s.g.Hosts)/2 {
		for range min(n, repairWidth) {
			hints = append(hints, s.anyOf(s.receiving.items))
		}
	}
	return hints
}

// hintHomes offers some of the homes that an item could return to.
func (s *Search) hintHomes(hints []int32, k *itemType) []int32 {
	const most, patience = 32, 1024
	limit := len(hints) + 2*most
	for _, part := range k.pools {
		if part.atHome == part.homeUnits || len(hints) >= limit {
			continue
		}
		homes, found := s.tourOf(len(part.Homes)), 0
		for range min(len(part.Homes), patience) {
			s.work++
			if home := part.Homes[homes.next()]; part.present.in(home.Host) < home.Count {
				hints = append(hints, home.Host)
				if found++; found == most {
					break
				}
			}
		}
	}
	return hints
}
