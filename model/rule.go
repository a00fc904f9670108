package model

// RuleKind is one of the eight forms of a rule.
type RuleKind int

// The forms of a rule, with their spelling in a native file.
const (
	OnHosts  RuleKind = iota // affinity: Units, hosts: Hosts
	OffHosts                 // anti-affinity: Units, hosts: Hosts
	Beside                   // affinity: Units, with: Others
	AwayFrom                 // anti-affinity: Units, with: Others, max: Limit
	Together                 // affinity: Units
	Apart                    // anti-affinity: Units, max: Limit
	Spread                   // spread: Units, max-skew: Limit
	Isolate                  // isolate: Units, from: Others
)

// Rule constrains where units go. Unlike a native file it has no defaults: it
// needs an ID, a Scope unless it has Hosts, and for one unit to a domain an
// [Apart] needs a Limit of 1.
type Rule struct {
	// ID names the rule in conflicts and violations. Rules that share an ID
	// stand or fall together, and the first speaks for them.
	ID    string
	Kind  RuleKind
	Units Selector
	// Others is nil in an Isolate that means all but Global applications.
	Others Selector
	Hosts  Selector
	Scope  string // "host", "zone" or a host label
	Limit  int
	// Weight is what each violation costs; 0 makes the rule hard.
	Weight int64
	// Each applies the rule once per value of "application", "stack" or a label.
	Each string

	// Text is the rule in its user's words. Empty derives it from the fields.
	Text string
	At   Position
}

// Selector picks the units or hosts that match all terms of any alternative.
type Selector [][]Term

// TermKind says how a [Term] matches.
type TermKind int

// The kinds of term. Keys are labels, plus "application" and "stack" for
// units, and "host", "zone", "tag", "arch" and "space" for hosts.
const (
	Named    TermKind = iota // Value is an application, unit or host; * is a wildcard
	Equal                    // Key=Value
	NotEqual                 // Key!=Value, true where Key is absent
	AtLeast                  // the host's physical total of resource Key is Amount or more
	PlacedBy                 // units of application Value placed by its To[Item]
)

// Term is one condition of a [Selector].
type Term struct {
	Kind   TermKind
	Key    string
	Value  string
	Amount Quantity
	Item   int
	// FoldKey and FoldValue make Equal and NotEqual ignore letter case.
	FoldKey, FoldValue bool
}

// Names selects applications, units or hosts by name.
func Names(names ...string) Selector {
	selector := make(Selector, len(names))
	for i, name := range names {
		selector[i] = []Term{{Kind: Named, Value: name}}
	}
	return selector
}
