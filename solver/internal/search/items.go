package search

import (
	"iter"
	"slices"
)

// items are what the search moves: single units, or all that must share a host.
type items struct {
	types       []itemType
	typeOfGroup []int32
	typeIndex   []int32 // by item
	host        []int32 // by item; none while it is lifted
	needs       []int64 // by item and resource
	tabuUntil   []int64 // by item: the step before which it may not move again
	members     [][]int32
}

// An item type is a run of equal items.
type itemType struct {
	groups       []int32
	first, count int32
	tied         bool // its one item is all the units of its groups
	pinned       bool
	paid         bool // its host counts towards the objective
	needless     bool // it needs no resource
	everywhere   bool // it runs on every host, so takes none
	isolated     bool // it is a subject of an Isolate
	needs        []int64
	// acceptedCost is a cost delta in preferences that a long look could not spare an earlier item.
	acceptedCost float64

	domain  *hostDomain
	shares  []share
	effects []effect
	watched []share  // in sets that are the others of many rules
	cluster *cluster // or nil
	tenancy *tenancy // or nil
	// The first wide of its effects are of plain rules in wideScope, whose large domains many hosts share.
	wide, wideScope int32
	pools           []poolShare
	arrivals        []arrivalShare
	preference      int32 // its constraint for soft host rules, or none
	replicaCounts   *replicaCounts
	swapCandidates  []int32 // made on demand
}

// bare item types answer to nothing but capacity and hard host rules.
func (k *itemType) bare() bool {
	return len(k.effects) == 0 && k.watched == nil && k.preference == none && k.pools == nil
}

func (s *state) typeOf(item int32) *itemType { return &s.types[s.typeIndex[item]] }

func (s *state) needsOf(item int32) []int64 {
	return s.needs[int(item)*s.resources:][:s.resources]
}

// unitsPerItem is how many units of one of its groups an item holds.
func (s *state) unitsPerItem(k *itemType, group int32) int32 {
	if k.tied {
		return s.g.Groups[group].Count
	}
	return 1
}

func (s *state) formItems() {
	g := s.g
	s.resources = len(g.Resources)
	blockOf, blocks := g.Blocks()
	s.typeOfGroup, s.types = filled(len(g.Groups), none), make([]itemType, 0, len(g.Groups))
	s.typeIndex, s.needs = make([]int32, 0, g.Units), make([]int64, 0, int(g.Units)*s.resources)
	for i := range int32(len(g.Groups)) {
		switch {
		case blockOf[i] == none:
			s.addType(itemType{groups: []int32{i}, count: g.Groups[i].Count})
		case s.typeOfGroup[i] == none:
			s.addType(itemType{groups: blocks[blockOf[i]], count: 1, tied: true})
		}
	}
	s.host, s.tabuUntil = filled(len(s.typeIndex), none), make([]int64, len(s.typeIndex))
	s.members = make([][]int32, len(g.Sets))
}

func (s *state) addType(k itemType) {
	k.first, k.needs, k.preference, k.everywhere = int32(len(s.typeIndex)), make([]int64, s.resources), none, true
	for _, i := range k.groups {
		group := &s.g.Groups[i]
		s.typeOfGroup[i] = int32(len(s.types))
		k.paid, k.pinned = k.paid || !group.Free, k.pinned || group.Fixed != nil
		k.everywhere = k.everywhere && group.Free && !group.IsMachine()
		for r, need := range group.Needs {
			k.needs[r] += need * int64(s.unitsPerItem(&k, i))
		}
	}
	k.needless = !slices.ContainsFunc(k.needs, func(need int64) bool { return need > 0 })
	for range k.count {
		s.typeIndex, s.needs = append(s.typeIndex, int32(len(s.types))), append(s.needs, k.needs...)
	}
	s.types = append(s.types, k)
}

func (s *state) firstUnit(item int32) int32 {
	k := s.typeOf(item)
	return s.g.Groups[k.groups[0]].First + item - k.first
}

func (s *state) unitsOf(item int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		k := s.typeOf(item)
		for _, i := range k.groups {
			for j := range s.unitsPerItem(k, i) {
				if !yield(s.g.Groups[i].First + item - k.first + j) {
					return
				}
			}
		}
	}
}

// pinOf gives the host of a pinned item, or none if its units disagree.
func (s *state) pinOf(item int32) int32 {
	k := s.typeOf(item)
	if !k.tied {
		return s.g.Groups[k.groups[0]].Fixed[item-k.first]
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

// membersOf lists the items that hold a unit of a set.
func (s *state) membersOf(set int32) []int32 {
	if s.members[set] == nil {
		s.members[set] = s.itemsOf(s.g.Sets[set])
	}
	return s.members[set]
}

func (s *state) itemsOf(groups []int32) []int32 {
	var list []int32
	for _, group := range groups {
		k := &s.types[s.typeOfGroup[group]]
		for item := range k.count {
			list = append(list, k.first+item)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}
