package model

// Availability says how many of some units must stay up. It binds losses, steps
// and waves, and a plan only where that must survive a loss. An application that
// none covers has a quorum from three units, and otherwise one.
type Availability struct {
	// ID names it in conflicts, as a [Rule]'s does.
	ID    string
	Units Selector
	// Each applies it once per value of "application", "stack" or a label.
	Each   string
	Kind   AvailabilityKind
	Amount int

	// Text is the rule in its user's words. Empty derives it from the fields.
	Text string
	At   Position
}

// AvailabilityKind says what an [Availability]'s Amount counts.
type AvailabilityKind int

// The kinds of availability, with their spelling in a native file. Percentages round up.
const (
	MinUp          AvailabilityKind = iota // min: Amount
	MinUpPercent                           // min: Amount%
	Quorum                                 // min: quorum, which is more than half
	MaxDown                                // max-down: Amount
	MaxDownPercent                         // max-down: Amount%
)
