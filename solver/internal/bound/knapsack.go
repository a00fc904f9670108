package bound

import (
	"cmp"
	"math"
	"slices"
)

// knapsack finds the most valuable mix of items for one host, by branch and bound.
type knapsack struct {
	items []knapsackItem // the most valuable for its size first
	// rates[i][r] is the highest value for a unit of a resource among items[i:], and the last for the share of the whole host.
	rates         [][]float64
	share         []float64 // by resource: that of the whole host which a unit of it is
	left          []int64
	taken, chosen []int64 // by item
	best          float64
	nodes         int // that may still be visited
}

type knapsackItem struct {
	class       int
	needs       []int64
	most        int64
	value, size float64
}

// slack is the share by which a mix must beat the best to be looked for. Bounds add it.
const slack = 1e-9

// fill gives a value that no mix exceeds, and the best mix that it found, by class.
func fill(items []knapsackItem, capacity []int64, classes int, nodes *int) (most float64, mix []float64) {
	k := knapsack{items: items, left: slices.Clone(capacity), taken: make([]int64, len(items)), chosen: make([]int64, len(items)), nodes: *nodes}
	for _, amount := range capacity {
		k.share = append(k.share, 1/float64(max(1, amount)))
	}
	for i := range items {
		items[i].size = k.sizeOf(items[i].needs)
	}
	slices.SortStableFunc(items, func(a, b knapsackItem) int { return cmp.Compare(b.value/b.size, a.value/a.size) })
	k.rates = make([][]float64, len(items)+1)
	k.rates[len(items)] = make([]float64, len(capacity)+1)
	for i, item := range slices.Backward(items) {
		k.rates[i] = slices.Clone(k.rates[i+1])
		for r, need := range item.needs {
			k.rates[i][r] = max(k.rates[i][r], item.value/float64(need)) // infinite where it needs none
		}
		k.rates[i][len(capacity)] = item.value / item.size
	}
	k.branch(0, 0)
	if most, *nodes = k.best, k.nodes; k.nodes <= 0 {
		most = k.ceiling(0)
	}
	mix = make([]float64, classes)
	for i, count := range k.chosen {
		mix[items[i].class] = float64(count)
	}
	return most * (1 + 2*slack), mix
}

func (k *knapsack) sizeOf(amounts []int64) (size float64) {
	for r, amount := range amounts {
		size += float64(float64(amount) * k.share[r])
	}
	return size
}

// ceiling is the most that the items from one on could add.
func (k *knapsack) ceiling(from int) float64 {
	rates := k.rates[from]
	most := float64(k.sizeOf(k.left) * rates[len(k.left)])
	for r, left := range k.left {
		if !math.IsInf(rates[r], 1) {
			most = min(most, float64(float64(left)*rates[r]))
		}
	}
	return most
}

func (k *knapsack) branch(at int, value float64) {
	if value > k.best {
		k.best = value
		copy(k.chosen, k.taken)
	}
	if k.nodes--; at == len(k.items) || k.nodes <= 0 || value+k.ceiling(at) <= k.best*(1+slack) {
		return
	}
	item := &k.items[at]
	count := item.most
	for r, need := range item.needs {
		if need > 0 {
			count = min(count, k.left[r]/need)
		}
	}
	// Fewer of the last item are never better.
	for last := at == len(k.items)-1; count >= 0 && k.nodes > 0; count-- {
		k.take(at, count)
		k.branch(at+1, value+float64(float64(count)*item.value))
		if k.take(at, 0); last {
			return
		}
	}
}

func (k *knapsack) take(at int, count int64) {
	for r, need := range k.items[at].needs {
		k.left[r] -= need * (count - k.taken[at])
	}
	k.taken[at] = count
}
