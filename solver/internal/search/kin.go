package search

import (
	"cmp"
	"slices"
)

// kinOf lists pieces whose needs are nearest to a kind's. Where hosts are almost
// full, only a swap with one of those can help.
func (s *Search) kinOf(k *kind) []int32 {
	if k.kin != nil {
		return k.kin
	}
	const mostCompared, nearest = 1024, 40
	type relative struct {
		piece    int32
		distance float64
	}
	relatives := make([]relative, 0, min(len(s.host), mostCompared))
	visit := s.tourOf(len(s.host))
	for range cap(relatives) {
		other := relative{piece: visit.next()}
		for r, need := range s.needsOf(other.piece) {
			apart := float64(need-k.needs[r]) * s.grain[r]
			other.distance += float64(apart * apart)
		}
		if other.distance > 0 && !s.kindOf(other.piece).pinned {
			relatives = append(relatives, other)
		}
	}
	s.work += int64(2 * cap(relatives))
	slices.SortFunc(relatives, func(a, b relative) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.piece, b.piece))
	})
	k.kin = make([]int32, min(len(relatives), nearest))
	for i := range k.kin {
		k.kin[i] = relatives[i].piece
	}
	return k.kin
}

// triesKin reports whether those lists pay: when packing, unless the pieces are
// too many for each to come up often.
func (s *Search) triesKin() bool { return s.confined && len(s.host) <= 8192 }
