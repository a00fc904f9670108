package search

import (
	"context"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// replicaCounts counts the replicas of one application, which are better apart.
type replicaCounts struct {
	hosts, zones counts
	zoneOf       []int32
}

func (s *Search) countReplicas() {
	zones, zoneOf := map[string]int32{}, make([]int32, len(s.g.Hosts))
	for h, host := range s.g.Hosts {
		if _, ok := zones[host.Source.Zone]; !ok {
			zones[host.Source.Zone] = int32(len(zones))
		}
		zoneOf[h] = zones[host.Source.Zone]
	}
	application := func(k *itemType) *model.Application { return s.g.Groups[k.groups[0]].Application }
	sizes, counters := map[*model.Application]int{}, map[*model.Application]*replicaCounts{}
	for i := range s.types {
		if k := &s.types[i]; !k.everywhere && application(k) != nil {
			sizes[application(k)] += int(k.count)
		}
	}
	for i := range s.types {
		app := application(&s.types[i])
		if n := sizes[app]; n > 1 && counters[app] == nil {
			counters[app] = &replicaCounts{newCounts(n, len(zoneOf)), newCounts(n, len(zones)), zoneOf}
		}
		if !s.types[i].everywhere {
			s.types[i].replicaCounts = counters[app]
		}
	}
}

func (f *replicaCounts) add(host, sign int32) {
	if f != nil {
		f.hosts.add(host, sign)
		f.zones.add(f.zoneOf[host], sign)
	}
}

// crowding grows with the replicas on a host and, less, with those in its zone.
func (f *replicaCounts) crowding(host int32) float64 {
	if f == nil {
		return 0
	}
	inZone := float64(f.zones.in(f.zoneOf[host]))
	return float64(f.hosts.in(host)) + inZone/(inZone+1)/2
}

// fullness gives the lowest and highest share of a resource that a host would
// have in use with an item. For one with no needs, it goes by the items for the host's size.
func (s *Search) fullness(k *itemType, host int32) (lowest, highest float64) {
	if k.needless {
		share := 1 - 1/(1+s.itemLoad(host))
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

// itemLoad is the items that a host would have with one more, were it of average size.
func (s *Search) itemLoad(host int32) float64 { return float64(1+s.localItems[host]) / s.size[host] }

// relativeSizes gives each host's cpu, or else its memory, as a multiple of the average.
// A host that states none is average.
func relativeSizes(hosts []ground.Host) []float64 {
	sizes := slices.Repeat([]float64{1}, len(hosts))
	for _, resource := range []string{"cpu", "memory"} {
		var total, stating float64
		for h := range hosts {
			if amount := hosts[h].Source.Resources[resource]; amount > 0 {
				total, stating = total+float64(amount), stating+1
			}
		}
		for h := range hosts {
			if amount := hosts[h].Source.Resources[resource]; amount > 0 {
				sizes[h] = float64(float64(amount)*stating) / total
			}
		}
		if stating > 0 {
			break
		}
	}
	return sizes
}

// buildTieBreak ranks hosts of equal cost delta while building. Keeping a host's resources
// in step leaves room that later items can use.
func (s *Search) buildTieBreak(k *itemType, host int32, confined bool) float64 {
	if t := k.tenancy; t != nil && t.rule.a.in(t.rule.domainOf[host]) == 0 {
		return s.claimTieBreak(k, host)
	}
	lowest, highest := s.fullness(k, host)
	tieBreak := highest - lowest + float64(0.3*highest)
	if k.replicaCounts != nil && !confined {
		tieBreak += float64(0.1 * float64(k.replicaCounts.hosts.in(host)))
	}
	return tieBreak + s.emptyHostTieBreak(host, confined)
}

// emptyHostTieBreak puts an empty host last, where fewer hosts are better.
func (s *Search) emptyHostTieBreak(host int32, confined bool) float64 {
	if s.localItems[host] == 0 && (s.g.PreferTaken || s.packs && !confined) {
		return 2
	}
	return 0
}

// finalTieBreak ranks hosts among equal plans: replicas apart, then load even.
func (s *Search) finalTieBreak(k *itemType, host int32) float64 {
	const loadShare, untaken = 1e-4, 1e6
	_, highest := s.fullness(k, host)
	finalTieBreak := k.replicaCounts.crowding(host) + float64(loadShare*(highest+s.itemLoad(host)/(1<<20)))
	if s.g.PreferTaken && s.localItems[host] == 0 {
		finalTieBreak += untaken
	}
	return finalTieBreak
}

// BreakTies moves items of the best plan to hosts that are better by the tie-break and no
// more costly. Its work is bounded, so a large plan gets less of it.
func (s *Search) BreakTies(ctx context.Context) {
	const rounds, everyItemUpTo, widest = 4, 1000, 64
	s.rollBack()
	for range rounds {
		changed := false
		for item := range int32(len(s.host)) {
			if item%256 == 0 && clock.Expired(ctx) {
				return
			}
			k := s.typeOf(item)
			if !k.pinned && (len(s.host) <= everyItemUpTo || k.replicaCounts != nil && k.replicaCounts.hosts.in(s.host[item]) > 1) {
				changed = s.breakTie(item, max(12, min(widest, 12*everyItemUpTo/len(s.host)))) || changed
			}
		}
		if !changed || len(s.host) > everyItemUpTo/rounds {
			return
		}
	}
}

func (s *Search) breakTie(item int32, width int) bool {
	k, from := s.typeOf(item), s.host[item]
	s.move(item, none)
	stay := s.costDelta(k, from)
	best, hosts := choice{from, stay, s.finalTieBreak(k, from) - tiny}, s.sample(k, &k.domain.allowed, false)
	for range width {
		host := s.draw(&hosts, k)
		if host == none {
			break
		}
		if s.packs && s.paidItems[host] == 0 && s.paidItems[from] > 0 || s.overloadWith(host, k.needs) > 0 {
			continue
		}
		if finalTieBreak := s.finalTieBreak(k, host); finalTieBreak < best.tieBreak && s.costDelta(k, host) < stay+tiny {
			best = choice{host, stay, finalTieBreak}
		}
	}
	s.move(item, best.host)
	if best.host == from || s.hardBroken > 0 || s.cost.Moves > s.best.Moves || s.cost.Penalty > s.best.Penalty || s.packs && s.cost.Hosts > s.best.Hosts {
		s.rollBack()
		return false
	}
	s.commit()
	return true
}
