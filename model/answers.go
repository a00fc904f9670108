package model

// Explanation says why a unit is where it is.
type Explanation struct {
	// Unit is on Host in the plan that was asked about. A pending one has no Host.
	Unit, Host string
	// Wanted is the host that the question put it on. Then there are no Alternatives.
	Wanted       string
	Alternatives []Alternative
}

// Alternative is the hosts for which moving one unit, and nothing else, has the same result.
type Alternative struct {
	Hosts []string
	// Cost is that of the plan after the move, or nil if the move breaks a hard rule.
	Cost *Cost
	// Reasons are the hard rules that the move breaks or, if there are none, the preferences
	// that it breaks on any of Hosts. An ID's first mention has an example as its Detail.
	Reasons []Culprit
}

// Fit is how many units an application can have.
type Fit struct {
	Application string
	// Units fit, and it is proven that no more than Bound do.
	Units, Bound int
	// Asked is how many the files ask for, and Running how many the previous plan has.
	Asked, Running int
	// Beyond is the problem with one more than Bound, of which the outcome's Conflict speaks; nil if there is none.
	Beyond *Problem
}

// AnyNumber is the Stock of a type that never runs out.
const AnyNumber = -1

// HostType is a host that can be bought, at its Cost. Those bought are named NAME-0, NAME-1
// and so on, passing over names that are taken.
type HostType struct {
	Host
	Stock int
}

// AnyName stands for the name of any host of the type. A label with this value gets each one's own.
func (t *HostType) AnyName() string { return t.Name + "-N" }

// Purchase is the hosts to add.
type Purchase struct {
	// Items follow the catalogue, and leave out the types of which none is bought.
	Items []Item
	// Price is that of all items, and it is proven that less than Bound will not do.
	Price, Bound int64
}

// Item is the hosts that are bought of one type.
type Item struct {
	Type  HostType
	Hosts []string
}
