package search

import (
	"iter"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// pieces are what the search moves: single units, or all that must share a host.
type pieces struct {
	kinds       []kind
	kindOfGroup []int32
	kindIndex   []int32 // by piece
	host        []int32 // by piece; none while it is lifted
	needs       []int64 // by piece and resource
	restsUntil  []int64 // by piece: the step before which it may not move again
	members     [][]int32
}

// A kind is a run of equal pieces.
type kind struct {
	groups       []int32
	first, count int32
	tied         bool // its one piece is all the units of its groups
	pinned       bool
	paid         bool // its host counts towards the objective
	everywhere   bool // it runs on every host, so takes none
	needs        []int64

	// resigned is a price in preferences that a long look could not spare an earlier piece.
	resigned float64

	reach   *reach
	shares  []share
	effects []effect
	watched []int32 // scopes in which it is among the others of very many rules
	pools   []poolShare
	wish    int32 // its goal for soft host rules, or none
	flock   *flock
	kin     []int32 // made on demand
}

// bare kinds answer to nothing but capacity and hard host rules.
func (k *kind) bare() bool { return k.effects == nil && k.wish == none && k.pools == nil }

func (s *Search) kindOf(piece int32) *kind { return &s.kinds[s.kindIndex[piece]] }

func (s *Search) needsOf(piece int32) []int64 {
	return s.needs[int(piece)*s.resources:][:s.resources]
}

// unitsPerPiece is how many units of one of its groups a piece holds.
func (s *Search) unitsPerPiece(k *kind, group int32) int32 {
	if k.tied {
		return s.g.Groups[group].Count
	}
	return 1
}

func (s *Search) formPieces() {
	g := s.g
	s.resources = len(g.Resources)
	blockOf, blocks := g.Blocks()
	s.kindOfGroup, s.kinds = filled(len(g.Groups), none), make([]kind, 0, len(g.Groups))
	s.kindIndex, s.needs = make([]int32, 0, g.Units), make([]int64, 0, int(g.Units)*s.resources)
	for i := range int32(len(g.Groups)) {
		switch {
		case blockOf[i] == none:
			s.addKind(kind{groups: []int32{i}, count: g.Groups[i].Count})
		case s.kindOfGroup[i] == none:
			s.addKind(kind{groups: blocks[blockOf[i]], count: 1, tied: true})
		}
	}
	s.host, s.restsUntil = filled(len(s.kindIndex), none), make([]int64, len(s.kindIndex))
	s.members = make([][]int32, len(g.Sets))
}

func (s *Search) addKind(k kind) {
	k.first, k.needs, k.wish, k.everywhere = int32(len(s.kindIndex)), make([]int64, s.resources), none, true
	for _, i := range k.groups {
		group := &s.g.Groups[i]
		s.kindOfGroup[i] = int32(len(s.kinds))
		k.paid, k.pinned = k.paid || !group.Free, k.pinned || group.Fixed != nil
		k.everywhere = k.everywhere && group.Free && !group.IsMachine()
		for r, need := range group.Needs {
			k.needs[r] += need * int64(s.unitsPerPiece(&k, i))
		}
	}
	for range k.count {
		s.kindIndex, s.needs = append(s.kindIndex, int32(len(s.kinds))), append(s.needs, k.needs...)
	}
	s.kinds = append(s.kinds, k)
}

func (s *Search) firstUnit(piece int32) int32 {
	k := s.kindOf(piece)
	return s.g.Groups[k.groups[0]].First + piece - k.first
}

func (s *Search) unitsOf(piece int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		k := s.kindOf(piece)
		for _, i := range k.groups {
			for j := range s.unitsPerPiece(k, i) {
				if !yield(s.g.Groups[i].First + piece - k.first + j) {
					return
				}
			}
		}
	}
}

// pinOf gives the host of a pinned piece, or none if its units disagree.
func (s *Search) pinOf(piece int32) int32 {
	k := s.kindOf(piece)
	if !k.tied {
		return s.g.Groups[k.groups[0]].Fixed[piece-k.first]
	}
	var pins []int32
	for _, i := range k.groups {
		pins = append(pins, s.g.Groups[i].Fixed...)
	}
	if slices.Min(pins) != slices.Max(pins) {
		return none
	}
	return pins[0]
}

// membersOf lists the pieces that hold a unit of a set.
func (s *Search) membersOf(set int32) []int32 {
	if s.members[set] == nil {
		s.members[set] = s.piecesOf(s.g.Sets[set])
	}
	return s.members[set]
}

func (s *Search) piecesOf(groups []int32) []int32 {
	var list []int32
	for _, group := range groups {
		k := &s.kinds[s.kindOfGroup[group]]
		for piece := range k.count {
			list = append(list, k.first+piece)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// startOf gives the host that a piece tries first, or none.
func (s *Search) startOf(piece int32) int32 {
	if s.start != nil {
		for unit := range s.unitsOf(piece) {
			if s.start[unit] != ground.None {
				return s.start[unit]
			}
		}
	}
	return none
}
