package model

// RuleKind is a form of a rule.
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
	Stay                     // stay: Units
)

// Rule constrains where units go. Unlike a native file it has no defaults: it
// needs an ID, a Scope unless it has Hosts or is a [Stay], and for one unit to a
// domain an [Apart] needs a Limit of 1.
type Rule struct {
	// ID names the rule in conflicts and violations. Rules that share an ID
	// stand or fall together, and the first speaks for them.
	ID    string
	Kind  RuleKind
	Units Selector
	// Others is nil in an Isolate that means all but Global applications. In a
	// Spread they are the units counted, if those are not Units; then each domain
	// that holds one of Units must be within Limit of the emptiest.
	Others Selector
	Hosts  Selector
	Scope  string // "host", "zone" or a host label
	Limit  int
	// Weight is what each violation costs; 0 makes the rule hard.
	Weight int64
	// Each applies the rule once per value of "application", "stack" or a label.
	Each string

	// Within, unless nil, picks the hosts that lie in a domain. Elsewhere a unit is
	// neither counted nor judged. A Spread then compares the domains of all those
	// hosts that are not down, whatever else may bar them.
	Within Selector
	// WithDown makes a Spread with Within compare the domains of down hosts too.
	WithDown bool
	// MinDomains makes the emptiest count as 0 in a Spread that compares fewer domains.
	MinDomains int
	// OnArrival makes a hard rule bind only units that arrive: those that are not on
	// the same host in Problem.Previous, or whose application is Renewed. A domain is
	// judged if one of Units arrives in it, or for AwayFrom and Isolate one of Others.
	// Under Together they join a unit that stays, or else each other.
	OnArrival bool
	// Data says what a unit under a Stay would leave behind: "the volume pgdata".
	Data string

	// Text is the rule in its user's words. Empty derives it from the fields.
	Text string
	// Remedy says how its user would drop the rule, where "drop the rule" would not do.
	// NoRemedy keeps dropping it from being offered.
	Remedy   string
	NoRemedy bool
	At       Position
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
	OneOf                    // the host's Key is one of the values in Value, which commas part
	Present                  // the host has the label Key, even with no value
	Absent                   // the host lacks the label Key
	Greater                  // the host's label Key is a whole number above Value
	Less                     // the host's label Key is a whole number below Value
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
