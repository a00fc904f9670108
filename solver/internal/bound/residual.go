package bound

import (
	"cmp"
	"slices"
	"sort"

	"github.com/berth-planner/berth/internal/ground"
)

// residual is what the hosts have of one resource once the fixed units are served.
type residual struct {
	left []int64 // by host
	// scarce is false when every host could serve all units at once.
	scarce  bool
	largest []int32        // hosts by falling left; only if scarce
	roomy   map[int]region // the first so many of largest
}

func (c *Counter) findResiduals() *Refutation {
	c.residuals = make([]residual, len(c.g.Resources))
	for r := range c.residuals {
		s := &c.residuals[r]
		s.left = make([]int64, len(c.g.Hosts))
		for h := range s.left {
			s.left[h] = min(c.g.Hosts[h].Capacity[r], ground.Unlimited)
		}
		var total int64
		for i := range c.g.Groups {
			group := &c.g.Groups[i]
			total += group.Needs[r] * int64(int(group.Count)-len(group.Fixed))
			for _, host := range group.Fixed {
				s.left[host] -= group.Needs[r]
			}
		}
		if host := slices.IndexFunc(s.left, func(left int64) bool { return left < 0 }); host >= 0 {
			return c.overfull(int32(host), r)
		}
		if s.scarce = slices.ContainsFunc(s.left, func(left int64) bool { return left < total }); s.scarce {
			s.largest, s.roomy = slices.Collect(c.sets[everywhere].All()), map[int]region{}
			slices.SortFunc(s.largest, func(a, b int32) int { return cmp.Compare(s.left[b], s.left[a]) })
		}
	}
	return nil
}

// overfull blames the fixed units on a host.
func (c *Counter) overfull(host int32, r int) *Refutation {
	capacity := c.g.Hosts[host].Capacity[r]
	refutation := Refutation{Argument: Volume, Resource: r, Hosts: c.sets[c.regionOf([]int32{host})],
		Demand: capacity - c.residuals[r].left[host], Supply: capacity}
	for i := range c.g.Groups {
		if group := &c.g.Groups[i]; group.Needs[r] > 0 && slices.Contains(group.Fixed, host) {
			refutation.Groups = append(refutation.Groups, int32(i))
		}
	}
	return c.conclude(refutation, premises{extra: []int32{c.g.Resources[r].Constraint}})
}

// fitBlocks confines each block to the hosts that are big enough for one item.
func (c *Counter) fitBlocks() *Refutation {
	for i := range c.blocks {
		b := &c.blocks[i]
		for r, need := range b.needs {
			fitting := c.meet(b.region, c.roomFor(r, need))
			if fitting == nowhere {
				return c.conclude(
					Refutation{Argument: TooBig, Resource: r, Hosts: c.sets[b.region], Demand: need, Supply: c.largestIn(b.region, r)},
					premises{blocks: []int32{int32(i)}, extra: []int32{c.g.Resources[r].Constraint}})
			}
			if fitting != b.region {
				b.region, b.limitedBy = fitting, append(b.limitedBy, int32(r))
			}
		}
	}
	return nil
}

// roomFor gives the hosts with that much left, or all of them when time is short.
func (c *Counter) roomFor(r int, need int64) region {
	s := &c.residuals[r]
	count := sort.Search(len(s.largest), func(i int) bool { return s.left[s.largest[i]] < need })
	if count == len(s.largest) {
		return everywhere
	}
	roomy, known := s.roomy[count]
	if !known {
		if count > 0 && !c.afford(count+len(s.left)/64) {
			return everywhere
		}
		roomy = c.regionOf(s.largest[:count])
		s.roomy[count] = roomy
	}
	return roomy
}

// largestIn is the most that one host of a region has of a scarce resource.
func (c *Counter) largestIn(within region, r int) int64 {
	s := &c.residuals[r]
	return s.left[s.largest[slices.IndexFunc(s.largest, c.sets[within].Has)]]
}

// roomOn is how many items of a block one host of its region can take.
func (c *Counter) roomOn(b *block, host int32) int64 {
	room := b.perDomain(ground.HostScope)
	for r, need := range b.needs {
		if need > 0 {
			room = min(room, c.residuals[r].left[host]/need)
		}
	}
	return room
}

// roomAmong is how many items one domain can take on these hosts of the block's region.
func (c *Counter) roomAmong(b *block, hosts []int32, scope int32) int64 {
	most := b.perDomain(scope)
	if int64(len(hosts)) >= most {
		return most
	}
	var room int64
	for _, host := range hosts {
		room += c.roomOn(b, host)
	}
	return min(most, room)
}

// roomIn is how many items a part of the block's region can take.
func (c *Counter) roomIn(b *block, part region) int64 {
	room := b.items
	if c.sizes[part] < b.items {
		var sum int64
		for host := range c.sets[part].All() {
			sum += c.roomOn(b, host)
		}
		room = min(room, sum)
	}
	for _, limit := range b.limits {
		if seen := c.view(part, limit.scope); limit.scope != ground.HostScope && seen.count < room {
			var sum int64
			for domain := range seen.domains.All() {
				sum += c.roomAmong(b, c.byDomain(part, limit.scope)[domain], limit.scope)
			}
			room = min(room, sum)
		}
	}
	return room
}

// refuteRoom looks for a block with more items than its hosts can take.
func (c *Counter) refuteRoom() *Refutation {
	for i := range c.blocks {
		b := &c.blocks[i]
		if room := c.roomIn(b, b.region); room < b.items {
			return c.conclude(Refutation{Argument: Room, Hosts: c.sets[b.region], Demand: b.items, Supply: room},
				premises{blocks: []int32{int32(i)}, limited: true})
		}
	}
	return nil
}
