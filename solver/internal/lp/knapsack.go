package lp

import (
	"cmp"
	"math"
	"slices"
)

// knapsack finds the most valuable mix of items for one host, by branch and bound.
type knapsack struct {
	items []Item // the most valuable for its size first
	// rates[i][r] is the highest value for a unit of a resource among items[i:], and the last for the share of the whole host.
	rates         [][]float64
	share         []float64 // by resource: that of the whole host which a unit of it is
	left          []int64
	taken, chosen []int64 // by item
	best          float64
	nodes         int // that may still be visited
}

// Item is something that a host can take up to Most of. It must need some resource.
type Item struct {
	Class int
	Needs []int64
	Most  int64
	Value float64
	size  float64
}

// slack is the share by which a mix must beat the best to be looked for. Bounds add it.
const slack = 1e-9

// Fill gives a value that no mix exceeds, and the best mix that it found, by class.
func Fill(items []Item, capacity []int64, classes int, nodes *int) (most float64, mix []float64) {
	_, capacity = stepsOf(items, capacity)
	k := knapsack{items: items, left: capacity, taken: make([]int64, len(items)), chosen: make([]int64, len(items)), nodes: *nodes}
	k.weigh()
	k.rates = make([][]float64, len(items)+1)
	k.rates[len(items)] = make([]float64, len(capacity)+1)
	for i, item := range slices.Backward(items) {
		k.rates[i] = slices.Clone(k.rates[i+1])
		for r, need := range item.Needs {
			k.rates[i][r] = max(k.rates[i][r], item.Value/float64(need)) // infinite where it needs none
		}
		k.rates[i][len(capacity)] = item.Value / item.size
	}
	k.branch(0, 0)
	if most, *nodes = k.best, k.nodes; k.nodes <= 0 {
		most = k.ceiling(0)
	}
	mix = make([]float64, classes)
	for i, count := range k.chosen {
		mix[items[i].Class] = float64(count)
	}
	return most * (1 + 2*slack), mix
}

// weigh looks for the shares under which the best items fill the host most evenly, since
// those give the lowest ceiling, and sorts the items by them.
func (k *knapsack) weigh() {
	const rounds = 8
	sortBy := func(share []float64) {
		k.share = share
		for i := range k.items {
			k.items[i].size = k.sizeOf(k.items[i].Needs)
		}
		slices.SortStableFunc(k.items, func(a, b Item) int { return cmp.Compare(b.Value/b.size, a.Value/a.size) })
	}
	share := make([]float64, len(k.left))
	for r, amount := range k.left {
		share[r] = 1 / float64(max(1, amount))
	}
	best, lowest := share, math.Inf(1)
	for round := 0; round < rounds && len(share) > 1; round++ {
		sortBy(share)
		value, room, used := 0.0, k.sizeOf(k.left), make([]float64, len(share))
		for i := 0; i < len(k.items) && room > 0; i++ {
			count := min(float64(k.items[i].Most), room/k.items[i].size)
			value, room = value+float64(count*k.items[i].Value), room-float64(count*k.items[i].size)
			for r, need := range k.items[i].Needs {
				used[r] += float64(count*float64(need)) / float64(max(1, k.left[r]))
			}
		}
		if value < lowest {
			best, lowest = share, value
		}
		for r := range used {
			used[r] = float64(share[r] * (0.05 + float64(used[r]*used[r])))
		}
		share = used
	}
	sortBy(best)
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
	// Items of which few may be taken cannot fill the host at their rate.
	greedy, room := 0.0, k.sizeOf(k.left)
	for i := from; i < len(k.items) && room > 0 && greedy < most; i++ {
		count := min(float64(k.items[i].Most), room/k.items[i].size)
		greedy, room = greedy+float64(count*k.items[i].Value), room-float64(count*k.items[i].size)
	}
	return min(most, greedy)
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
	count := item.Most
	for r, need := range item.Needs {
		if need > 0 {
			count = min(count, k.left[r]/need)
		}
	}
	// Fewer of the last item are never better.
	for last := at == len(k.items)-1; count >= 0 && k.nodes > 0; count-- {
		k.take(at, count)
		k.branch(at+1, value+float64(float64(count)*item.Value))
		if k.take(at, 0); last {
			return
		}
	}
}

func (k *knapsack) take(at int, count int64) {
	for r, need := range k.items[at].Needs {
		k.left[r] -= need * (count - k.taken[at])
	}
	k.taken[at] = count
}
