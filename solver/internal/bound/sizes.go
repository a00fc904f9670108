package bound

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// heap is so many pieces or hosts of one size.
type heap struct{ size, count int64 }

// heapsOf gives the sizes in rising order.
func heapsOf(counts map[int64]int64) []heap {
	heaps := make([]heap, 0, len(counts))
	for _, size := range slices.Sorted(maps.Keys(counts)) {
		heaps = append(heaps, heap{size, counts[size]})
	}
	return heaps
}

func (c *Counter) needHeaps(blocks []int32, r int) []heap {
	counts := map[int64]int64{}
	for _, b := range blocks {
		if need := c.blocks[b].needs[r]; need > 0 {
			counts[need] += c.blocks[b].pieces
		}
	}
	return heapsOf(counts)
}

func (c *Counter) stockHeaps(within region, r int) (heaps []heap) {
	for _, host := range slices.Backward(c.stock[r].largest) {
		if !c.sets[within].Has(host) {
			continue
		}
		if left := c.stock[r].left[host]; heaps == nil || heaps[len(heaps)-1].size != left {
			heaps = append(heaps, heap{size: left})
		}
		heaps[len(heaps)-1].count++
	}
	return heaps
}

// refuteSizes looks for units that fit in sum but are too big to pack, among all
// hosts and then in the regions that most blocks are confined to.
func (c *Counter) refuteSizes() *Refutation {
	const busiest = 12
	if !slices.ContainsFunc(c.stock, func(s stock) bool { return s.scarce }) {
		return nil
	}
	pieces := make([]demand, len(c.blocks))
	for i := range c.blocks {
		pieces[i] = demand{c.blocks[i].region, c.blocks[i].pieces}
	}
	inUse := byRegion(pieces)
	// The most crowded come first.
	slices.SortStableFunc(inUse, func(a, b demand) int {
		return cmp.Compare(b.amount*c.sizes[a.region], a.amount*c.sizes[b.region])
	})
	inside := make([]bool, len(c.sets))
	for i, territory := range append([]demand{{region: everywhere}}, inUse[:min(busiest, len(inUse))]...) {
		if i > 0 && territory.region == everywhere {
			continue
		}
		for _, other := range inUse {
			inside[other.region] = c.within(other.region, territory.region)
		}
		var blocks []int32
		for b := range c.blocks {
			if inside[c.blocks[b].region] {
				blocks = append(blocks, int32(b))
			}
		}
		if refutation := c.refutePacking(blocks, territory.region); refutation != nil {
			return refutation
		}
	}
	return nil
}

func (c *Counter) refutePacking(blocks []int32, within region) *Refutation {
	for r := range c.stock {
		if !c.stock[r].scarce {
			continue
		}
		needs, stock := c.needHeaps(blocks, r), c.stockHeaps(within, r)
		figures, found := tooManyPieces(needs, stock)
		if !found && len(needs) > 0 {
			figures = Refutation{Argument: Packing, Demand: fewestBins(needs, stock[len(stock)-1].size), Supply: c.sizes[within]}
			found = figures.Demand > figures.Supply
		}
		if found {
			figures.Resource, figures.Hosts = r, c.sets[within]
			blocks = slices.DeleteFunc(blocks, func(b int32) bool { return c.blocks[b].needs[r] < max(1, figures.Size) })
			return c.conclude(figures, grounds{blocks: blocks, extra: []int32{c.g.Resources[r].Constraint}})
		}
	}
	return nil
}

// tooManyPieces cuts needs and capacities into whole pieces of one size. What
// fits on a host has no more such pieces than the host has.
func tooManyPieces(needs, stock []heap) (Refutation, bool) {
	const work = 1 << 16
	cut := func(heaps []heap, size int64) (pieces int64) {
		for _, h := range heaps {
			pieces = plus(pieces, times(h.size/size, h.count))
		}
		return pieces
	}
	stride := 1 + len(needs)*(len(needs)+len(stock))/work
	for i := len(needs) - 1; i >= 0; i -= stride {
		size := needs[i].size
		if demand, supply := cut(needs[i:], size), cut(stock, size); demand > supply {
			return Refutation{Argument: Pieces, Size: size, Demand: demand, Supply: supply}, true
		}
	}
	return Refutation{}, false
}

// fewestBins bounds the equal hosts that hold the needs, by dual feasible
// functions: ways of rounding sizes under which what fits on a host still does.
func fewestBins(needs []heap, capacity int64) int64 {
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
			worth := k + 1
			if (k+1)*h.size%capacity == 0 {
				worth = k
			}
			sum += (k + 1) * min(h.size, capacity) / capacity * worth * h.count
		}
		best = max(best, divideUp(sum, k*(k+1)))
	}
	return best
}

// bulkyPieces counts pieces of which no two fit on one host, taking the biggest first.
func (c *Counter) bulkyPieces(blocks []int32, largest []int64) (count int64) {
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
				count += c.blocks[b].pieces - 1
			}
		}
	}
	return count
}
