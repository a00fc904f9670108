package search

import (
	"cmp"
	"slices"
)

// swapCandidatesOf lists items whose needs are nearest to an item type's. Where hosts are almost
// full, only a swap with one of those can help.
func (s *Search) swapCandidatesOf(k *itemType) []int32 {
	if k.swapCandidates != nil {
		return k.swapCandidates
	}
	const mostCompared, nearest = 1024, 40
	type candidate struct {
		item     int32
		distance float64
	}
	candidates := make([]candidate, 0, min(len(s.host), mostCompared))
	visit := s.tourOf(len(s.host))
	for range cap(candidates) {
		other := candidate{item: visit.next()}
		for r, need := range s.needsOf(other.item) {
			apart := float64(need-k.needs[r]) * s.scale[r]
			other.distance += float64(apart * apart)
		}
		if other.distance > 0 && !s.typeOf(other.item).pinned {
			candidates = append(candidates, other)
		}
	}
	s.work += int64(2 * cap(candidates))
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.item, b.item))
	})
	k.swapCandidates = make([]int32, min(len(candidates), nearest))
	for i := range k.swapCandidates {
		k.swapCandidates[i] = candidates[i].item
	}
	return k.swapCandidates
}

// triesSwapCandidates reports whether those lists pay: when packing, unless the items are
// too many for each to come up often.
func (s *Search) triesSwapCandidates(confined bool) bool { return confined && len(s.host) <= 8192 }
