package search

import (
	"context"
	"math"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/model"
)

// flock counts the replicas of one application, which are better apart.
type flock struct {
	hosts, zones counts
	zoneOf       []int32
}

func (s *Search) gatherFlocks() {
	zones, zoneOf := map[string]int32{}, make([]int32, len(s.g.Hosts))
	for h, host := range s.g.Hosts {
		if _, ok := zones[host.Source.Zone]; !ok {
			zones[host.Source.Zone] = int32(len(zones))
		}
		zoneOf[h] = zones[host.Source.Zone]
	}
	application := func(k *kind) *model.Application { return s.g.Groups[k.groups[0]].Application }
	sizes, flocks := map[*model.Application]int{}, map[*model.Application]*flock{}
	for i := range s.kinds {
		if k := &s.kinds[i]; !k.everywhere && application(k) != nil {
			sizes[application(k)] += int(k.count)
		}
	}
	for i := range s.kinds {
		app := application(&s.kinds[i])
		if n := sizes[app]; n > 1 && flocks[app] == nil {
			flocks[app] = &flock{newCounts(n, len(zoneOf)), newCounts(n, len(zones)), zoneOf}
		}
		if !s.kinds[i].everywhere {
			s.kinds[i].flock = flocks[app]
		}
	}
}

func (f *flock) add(host, sign int32) {
	if f != nil {
		f.hosts.add(host, sign)
		f.zones.add(f.zoneOf[host], sign)
	}
}

// crowding grows with the replicas on a host and, less, with those in its zone.
func (f *flock) crowding(host int32) float64 {
	if f == nil {
		return 0
	}
	inZone := float64(f.zones.in(f.zoneOf[host]))
	return float64(f.hosts.in(host)) + inZone/(inZone+1)/2
}

// fullness gives the lowest and highest share of a resource that a host would
// have in use with a piece. With no resources, it goes by the pieces.
func (s *Search) fullness(k *kind, host int32) (lowest, highest float64) {
	if s.resources == 0 {
		share := 1 - 1/float64(1+s.tenants[host])
		return share, share
	}
	lowest = math.Inf(1)
	for r, room := range s.roomOf(host) {
		if room.free > 0 || k.needs[r] > 0 || room.share < 1 {
			share := 1 - float64(float64(room.free-k.needs[r])*room.share)
			if share < lowest {
				lowest = share
			}
			if share > highest {
				highest = share
			}
		}
	}
	if lowest > highest {
		return 0, 0
	}
	return lowest, highest
}

// distaste ranks hosts of equal price while building. Keeping a host's resources
// in step leaves room that later pieces can use.
func (s *Search) distaste(k *kind, host int32) float64 {
	lowest, highest := s.fullness(k, host)
	distaste := highest - lowest + float64(0.3*highest)
	if k.flock != nil && !s.confined {
		distaste += float64(0.1 * float64(k.flock.hosts.in(host)))
	}
	if s.tenants[host] == 0 && (s.g.PreferTaken || s.packs && !s.confined) {
		distaste += 2
	}
	return distaste
}

// displeasure ranks hosts among equal plans: replicas apart, then load even.
func (s *Search) displeasure(k *kind, host int32) float64 {
	const loadShare, untaken = 1e-4, 1e6
	_, highest := s.fullness(k, host)
	displeasure := k.flock.crowding(host) + float64(loadShare*(highest+float64(s.tenants[host])/(1<<20)))
	if s.g.PreferTaken && s.tenants[host] == 0 {
		displeasure += untaken
	}
	return displeasure
}

// Polish moves pieces of the best plan to hosts that are more pleasing and no
// more costly. Its work is bounded, so a large plan gets less of it.
func (s *Search) Polish(ctx context.Context) {
	const rounds, everyPieceUpTo, widest = 4, 1000, 64
	s.rollBack()
	s.confined = false
	for range rounds {
		changed := false
		for piece := range int32(len(s.host)) {
			if piece%256 == 0 && clock.Expired(ctx) {
				return
			}
			k := s.kindOf(piece)
			if !k.pinned && (len(s.host) <= everyPieceUpTo || k.flock != nil && k.flock.hosts.in(s.host[piece]) > 1) {
				changed = s.polish(piece, max(12, min(widest, 12*everyPieceUpTo/len(s.host)))) || changed
			}
		}
		if !changed || len(s.host) > everyPieceUpTo/rounds {
			return
		}
	}
}

func (s *Search) polish(piece int32, width int) bool {
	k, from := s.kindOf(piece), s.host[piece]
	s.move(piece, none)
	stay := s.price(k, from)
	best, hosts := choice{from, stay, s.displeasure(k, from) - tiny}, s.sample(k, &k.reach.allowed)
	for range width {
		host := s.draw(&hosts, k)
		if host == none {
			break
		}
		if s.packs && s.payers[host] == 0 && s.payers[from] > 0 || s.strainWith(host, k.needs) > 0 {
			continue
		}
		if displeasure := s.displeasure(k, host); displeasure < best.distaste && s.price(k, host) < stay+tiny {
			best = choice{host, stay, displeasure}
		}
	}
	s.move(piece, best.host)
	if best.host == from || s.hardBroken > 0 || s.cost.Moves > s.best.Moves || s.cost.Penalty > s.best.Penalty || s.packs && s.cost.Hosts > s.best.Hosts {
		s.rollBack()
		return false
	}
	s.commit()
	return true
}
