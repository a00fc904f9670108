package model

// PlacementKind says what a [Placement] aims at.
type PlacementKind int

// The kinds of placement, with their spelling in a native file.
const (
	Anywhere  PlacementKind = iota // any
	OnHost                         // host:Target
	InZone                         // zone:Target
	OnUnit                         // Target/Key
	OnSlot                         // Target=Slot
	InTurn                         // Target: its units in slot order, going round
	OnMachine                      // the declared Machine whose ID is Target
)

// Placement is one item of an application's `to` list.
type Placement struct {
	Kind   PlacementKind
	Target string
	Key    string
	Slot   int
	// OrSlot makes OnUnit mean OnSlot when no unit has the key.
	OrSlot bool
	// Container, such as "lxd", puts the unit in a new container on the host.
	Container string
	// NewMachine makes Anywhere, OnHost and InZone take a host that no other
	// machine has.
	NewMachine bool
	// Needs replaces the application's for units placed by this item, unless nil.
	Needs Resources

	Text string // as the user wrote it
	At   Position
}

// Item is the index in To of the item that places the unit in a slot, or -1
// when To is empty. A short list of only zones goes round; in any other the
// last item repeats.
func (a *Application) Item(slot int) int {
	if slot < len(a.To) {
		return slot
	}
	if len(a.To) == 0 {
		return -1
	}
	for i := range a.To {
		if a.To[i].Kind != InZone {
			return len(a.To) - 1
		}
	}
	return slot % len(a.To)
}
