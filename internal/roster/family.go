package roster

import (
	"maps"
	"slices"
)

// family is what is still to decide about a counted application and its for-each
// copies: which previous units remain, and, where no slots were recorded, who has which.
type family struct {
	apps []int32 // the counted application first
	// loose units may take any slot. Others have their own.
	loose bool
	// ordered says that an InTurn item makes the order of the slots matter.
	ordered bool
	// joint says that a unit's key bears on more than its own move, so that a pool only relaxes it.
	joint bool

	decided []Identity
	open    []candidate // the preferred ones first
	classes []class
	// wanted is how many slots of the classes are to be filled, by quota.
	wanted map[int32]int
}

// candidate is a unit whose fate or slot is open.
type candidate struct {
	Identity
	// picked is set, in a loose family, if a rule or a `to` item tells its key from
	// the others, and named if it spells the key out, so that the unit must remain.
	picked, named bool
}

// class is free slots that nothing tells apart, of which least to most are filled.
type class struct {
	slots       []int // the preferred ones first
	least, most int
	quota       int32
	// container is the type that the slots' units run in, unless anyContainer is set.
	container    string
	anyContainer bool
}

func (f *family) clone() *family {
	twin := *f
	twin.decided, twin.open, twin.classes, twin.wanted = slices.Clip(f.decided), slices.Clone(f.open), slices.Clone(f.classes), maps.Clone(f.wanted)
	return &twin
}

func (f *family) vacancies() (n int) {
	for _, wanted := range f.wanted {
		n += wanted
	}
	return n
}

// counted reports whether it is known how many slots of each class are filled.
func (f *family) counted() bool {
	return !slices.ContainsFunc(f.classes, func(c class) bool { return c.least < c.most })
}

func (f *family) anyPicked() bool {
	return slices.ContainsFunc(f.open, func(c candidate) bool { return c.picked })
}

// exact reports whether pools can stand for all that is open.
func (f *family) exact() bool {
	return len(f.open) == 0 || f.counted() && !f.joint && !f.anyPicked() && (f.loose || !f.ordered)
}

// keepsOrder reports whether each place has the same rank among the slots, whoever fills it.
func (f *family) keepsOrder() bool {
	if !f.counted() {
		return false
	}
	if f.loose || len(f.classes) == 0 {
		return true
	}
	low, high := slices.Min(f.classes[0].slots), slices.Max(f.classes[0].slots)
	return len(f.classes) == 1 && !slices.ContainsFunc(f.decided, func(id Identity) bool { return low < id.Slot && id.Slot < high })
}

// propagate narrows each class's range by the others', and decides what that forces.
func (f *family) propagate() {
	least, most := map[int32]int{}, map[int32]int{}
	for i := range f.classes {
		c := &f.classes[i]
		c.least, c.most = max(0, c.least), min(c.most, len(c.slots))
		least[c.quota], most[c.quota] = least[c.quota]+c.least, most[c.quota]+c.most
	}
	filled, empty := map[int]bool{}, map[int]bool{}
	var left []class
	for _, c := range f.classes {
		wanted := f.wanted[c.quota]
		c.least, c.most = max(c.least, wanted-most[c.quota]+c.most), min(c.most, wanted-least[c.quota]+c.least)
		left = append(left, c)
	}
	f.classes = slices.DeleteFunc(left, func(c class) bool {
		full := !f.loose && c.least == len(c.slots)
		if full {
			f.wanted[c.quota] -= c.least
		}
		for _, slot := range c.slots {
			filled[slot], empty[slot] = full, c.most == 0
		}
		return full || c.most == 0
	})
	f.open = slices.DeleteFunc(f.open, func(c candidate) bool {
		if filled[c.Slot] {
			f.decided = append(f.decided, c.Identity)
		}
		return len(f.classes) == 0 || !f.loose && (filled[c.Slot] || empty[c.Slot])
	})
}

// settle gives some open units the slots that they are listed with.
func (f *family) settle(units ...Identity) {
	keys, slots := map[string]bool{}, map[int]bool{}
	for _, unit := range units {
		keys[unit.Key], slots[unit.Slot] = true, true
	}
	f.decided = append(f.decided, units...)
	f.open = slices.DeleteFunc(f.open, func(c candidate) bool { return keys[c.Key] })
	for i := range f.classes {
		c := &f.classes[i]
		before := len(c.slots)
		c.slots = slices.DeleteFunc(slices.Clone(c.slots), func(slot int) bool { return slots[slot] })
		taken := before - len(c.slots)
		c.least, c.most, f.wanted[c.quota] = c.least-taken, c.most-taken, f.wanted[c.quota]-taken
	}
	f.propagate()
}

// remove lets an open unit go.
func (f *family) remove(unit Identity) {
	f.open = slices.DeleteFunc(f.open, func(c candidate) bool { return c.Key == unit.Key })
	if !f.loose {
		c := &f.classes[f.classOf(unit.Slot)]
		c.slots = slices.DeleteFunc(slices.Clone(c.slots), func(slot int) bool { return slot == unit.Slot })
	}
	f.propagate()
}

func (f *family) classOf(slot int) int {
	return slices.IndexFunc(f.classes, func(c class) bool { return slices.Contains(c.slots, slot) })
}

// slotsFor lists a slot of each class that a loose unit may take. A running unit
// keeps to its type of container where there is one.
func (f *family) slotsFor(unit Identity) (slots []int) {
	var others []int
	for _, c := range f.classes {
		if unit.Old == nil || c.anyContainer || c.container == containerType(unit.Old.Machine) {
			slots = append(slots, c.slots[0])
		} else {
			others = append(others, c.slots[0])
		}
	}
	if slots == nil {
		return others
	}
	return slots
}

// place is an open unit in a slot, or one that is spare, as a roster lists it by default.
type place struct {
	Identity
	class int // or None if the slot's class is not known
}

// places fills the open slots with the preferred units, and gives the rest as spare.
func (f *family) places() (filled, spare []place) {
	classOf, chosen, short := map[int]int{}, map[int]int{}, maps.Clone(f.wanted)
	for i, c := range f.classes {
		short[c.quota] -= c.least
		for j, slot := range c.slots {
			if classOf[slot] = i; j < c.least {
				chosen[slot] = i
			}
		}
	}
	for _, c := range f.classes {
		for _, slot := range c.slots[c.least:c.most] {
			if short[c.quota] > 0 {
				short[c.quota]--
				chosen[slot] = None
			}
		}
	}
	room := len(chosen)
	for i, c := range f.open {
		class, free := chosen[c.Slot]
		switch {
		case free && (!f.loose || i < room):
			filled = append(filled, place{c.Identity, class})
			delete(chosen, c.Slot)
		case f.loose && i < room:
			filled = append(filled, place{Identity{c.Key, None, c.Old}, None})
		default:
			spare = append(spare, place{c.Identity, classOf[c.Slot]})
		}
	}
	free := slices.Sorted(maps.Keys(chosen))
	for i := range filled {
		if filled[i].Slot == None {
			filled[i].Slot, filled[i].class, free = free[0], chosen[free[0]], free[1:]
		}
	}
	return filled, spare
}
