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
	// Asked is how many the files ask for.
	Asked int
}

// AnyNumber is the Stock of a type that never runs out.
const AnyNumber = -1

// HostType is a host that can be bought, at its Cost. Those bought are named NAME-0, NAME-1
// and so on. A label or a `host=` term that has the type's name stands for each one's own.
type HostType struct {
	Host
	Stock int
}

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
