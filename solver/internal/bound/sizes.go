package bound

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// bucket is so many items or hosts of one size.
type bucket struct{ size, count int64 }

// histogram gives the sizes in rising order.
func histogram(counts map[int64]int64) []bucket {
	buckets := make([]bucket, 0, len(counts))
	for _, size := range slices.Sorted(maps.Keys(counts)) {
		buckets = append(buckets, bucket{size, counts[size]})
	}
	return buckets
}

func (c *Counter) needHistogram(blocks []int32, r int) []bucket {
	counts := map[int64]int64{}
	for _, b := range blocks {
		if need := c.blocks[b].needs[r]; need > 0 {
			counts[need] += c.blocks[b].items
		}
	}
	return histogram(counts)
}

func (c *Counter) residualHistogram(within region, r int) (buckets []bucket) {
	for _, host := range slices.Backward(c.residuals[r].largest) {
		if !c.sets[within].Has(host) {
			continue
		}
		if left := c.residuals[r].left[host]; buckets == nil || buckets[len(buckets)-1].size != left {
			buckets = append(buckets, bucket{size: left})
		}
		buckets[len(buckets)-1].count++
	}
	return buckets
}

// refuteSizes looks for units that fit in sum but are too big to pack, among all
// hosts and then in the regions that most blocks are confined to.
func (c *Counter) refuteSizes() *Refutation {
	const busiest = 12
	if !slices.ContainsFunc(c.residuals, func(s residual) bool { return s.scarce }) {
		return nil
	}
	items := make([]demand, len(c.blocks))
	for i := range c.blocks {
		items[i] = demand{c.blocks[i].region, c.blocks[i].items}
	}
	inUse := byRegion(items)
	// The most crowded come first.
	slices.SortStableFunc(inUse, func(a, b demand) int {
		return cmp.Compare(b.amount*c.sizes[a.region], a.amount*c.sizes[b.region])
	})
	inside := make([]bool, len(c.sets))
	for i, candidate := range append([]demand{{region: everywhere}}, inUse[:min(busiest, len(inUse))]...) {
		if i > 0 && candidate.region == everywhere {
			continue
		}
		for _, other := range inUse {
			inside[other.region] = c.within(other.region, candidate.region)
		}
		var blocks []int32
		for b := range c.blocks {
			if inside[c.blocks[b].region] {
				blocks = append(blocks, int32(b))
			}
		}
		if refutation := c.refutePacking(blocks, candidate.region); refutation != nil {
			return refutation
		}
	}
	return nil
}

func (c *Counter) refutePacking(blocks []int32, within region) *Refutation {
	for r := range c.residuals {
		if !c.residuals[r].scarce {
			continue
		}
		needs, capacities := c.needHistogram(blocks, r), c.residualHistogram(within, r)
		figures, found := tooManyItems(needs, capacities)
		if !found && len(needs) > 0 {
			figures = Refutation{Argument: Packing, Demand: fewestBins(needs, capacities[len(capacities)-1].size), Supply: c.sizes[within]}
			found = figures.Demand > figures.Supply
		}
		if found {
			figures.Resource, figures.Hosts = r, c.sets[within]
			blocks = slices.DeleteFunc(blocks, func(b int32) bool { return c.blocks[b].needs[r] < max(1, figures.Size) })
			return c.conclude(figures, premises{blocks: blocks, extra: []int32{c.g.Resources[r].Constraint}})
		}
	}
	return nil
}

// tooManyItems cuts needs and capacities into whole items of one size. What
// fits on a host has no more such items than the host has.
func tooManyItems(needs, capacities []bucket) (Refutation, bool) {
	const work = 1 << 16
	cut := func(buckets []bucket, size int64) (items int64) {
		for _, h := range buckets {
			items = plus(items, times(h.size/size, h.count))
		}
		return items
	}
	stepSize := 1 + len(needs)*(len(needs)+len(capacities))/work
	for i := len(needs) - 1; i >= 0; i -= stepSize {
		size := needs[i].size
		if demand, supply := cut(needs[i:], size), cut(capacities, size); demand > supply {
			return Refutation{Argument: Items, Size: size, Demand: demand, Supply: supply}, true
		}
	}
	return Refutation{}, false
}

// fewestBins bounds the equal hosts that hold the needs, by dual feasible
// functions: ways of rounding sizes under which what fits on a host still does.
func fewestBins(needs []bucket, capacity int64) int64 {
	const finest = 12
	if capacity <= 0 || capacity > math.MaxInt64/(finest+1) {
		return 0
	}
	// Martello and Toth: needs below a threshold vanish, and those that leave
	// less than it fill their host.
	var volume, full, best int64
	for _, h := range needs {
		volume += h.size * h.count
	}
	for low, high := 0, len(needs)-1; low <= high && 2*needs[low].size <= capacity; low++ {
		for ; needs[high].size > capacity-needs[low].size; high-- {
			volume -= needs[high].size * needs[high].count
			full += needs[high].count
		}
		best = max(best, full+divideUp(volume, capacity))
		volume -= needs[low].size * needs[low].count
	}
	// Fekete and Schepers: count whole parts of k+1, of which a host holds only k
	// unless they are exact.
	for k := int64(1); k <= finest; k++ {
		var sum int64
		for _, h := range needs {
			dual := k + 1
			if (k+1)*h.size%capacity == 0 {
				dual = k
			}
			sum += (k + 1) * min(h.size, capacity) / capacity * dual * h.count
		}
		best = max(best, divideUp(sum, k*(k+1)))
	}
	return best
}

// largeItems counts items of which no two fit on one host, taking the biggest first.
func (c *Counter) largeItems(blocks []int32, largest []int64) (count int64) {
	clash := func(a, b int32) bool {
		for r, most := range largest {
			if c.blocks[a].needs[r]+c.blocks[b].needs[r] > most {
				return true
			}
		}
		return false
	}
	bulk := make([]int64, len(c.blocks))
	for _, b := range blocks {
		for r, most := range largest {
			if most > 0 && most < ground.Unlimited {
				bulk[b] += int64(float64(c.blocks[b].needs[r]) / float64(most) * (1 << 20))
			}
		}
	}
	blocks = slices.Clone(blocks)
	slices.SortStableFunc(blocks, func(a, b int32) int { return cmp.Compare(bulk[b], bulk[a]) })
	var chosen []int32
	for _, b := range blocks {
		// The latest are the smallest, and so the likeliest to fit beside it.
		fits := len(chosen) - 1
		for fits >= 0 && clash(b, chosen[fits]) {
			fits--
		}
		if !c.afford(len(chosen) - fits) {
			break
		}
		if fits < 0 {
			if chosen, count = append(chosen, b), count+1; clash(b, b) {
				count += c.blocks[b].items - 1
			}
		}
	}
	return count
}
