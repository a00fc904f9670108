// Package model holds placement problems and their answers as plain data.
// Every input format is read into a [Problem]; the solver knows nothing else.
package model

// Problem is a deployment, its rules and the hosts that it may use.
type Problem struct {
	Hosts        []Host
	Applications []Application
	Rules        []Rule
	// Availability says how many units must stay up through losses, steps and waves.
	Availability []Availability

	// Machines are declared by name and placed like units. Each takes a host
	// that no other machine has, as does each [Placement] with NewMachine.
	Machines []Machine
	// MachinesAt is the line to blame when there are too few hosts for that.
	MachinesAt Position
	// NumberMachines labels machines 0, 1, 2… and not by host.
	NumberMachines bool
	// PreferTaken breaks ties in favour of hosts that are already taken.
	PreferTaken bool
	// ToDefinesUnits says that an item of `to` is part of what a unit is, and not
	// only where: a running unit cannot pass between the metal and a container, the
	// first items are those that a smaller application keeps, and no remedy drops a list.
	ToDefinesUnits bool

	// Managers names the hosts of which more than half must be up for the
	// platform to restart anything. Nil asks nothing.
	Managers []string

	// Partial lets a solve leave units pending where not all fit. It does not go with Survive.
	Partial bool

	// Survive, unless empty, accepts only plans that pass a drill of this scope.
	Survive string
	// MayDegrade lets a loss pass a drill though some units cannot restart.
	MayDegrade bool
	// MayLackLabels lets a drill take it that the hosts without its scope's label are in no other domain.
	MayLackLabels bool

	// Overcommit multiplies each host's resource; 1 where absent.
	Overcommit Resources
	// NoOvercommit says that the platform cannot overcommit, so that remedies lower needs instead.
	NoOvercommit bool
	// Spell, if set, words an amount for messages as the platform would, where 1G may not be 1Gi.
	Spell func(amount Quantity, resource string) string `json:"-"`

	// Previous says where units are now. Nil plans from nothing.
	Previous *Plan
	// Retired names units to drop for good and replace.
	Retired []string
	// MaxMoves caps the moves from Previous. Nil is no cap.
	MaxMoves *int
}

// HostState says whether a host may hold units.
type HostState string

// The states of a host. The zero value means Ready.
const (
	Ready    HostState = "ready"
	Cordoned HostState = "cordoned" // keeps the units it has, takes no other
	Down     HostState = "down"     // holds nothing
)

// Host is a physical machine.
type Host struct {
	Name      string
	Zone      string
	Labels    map[string]string
	Tags      []string
	Arch      string
	Spaces    []string
	Resources Resources // physical totals, before overcommit
	Used      Resources // taken by work that berth does not plan
	Cost      int64     // for the objective Hosts; 0 is free, and files default it to 1
	State     HostState
	// Draining marks a Down host that still runs its units, until they have left.
	Draining bool
	At       Position
}

// IsReady reports whether the host takes new units.
func (h *Host) IsReady() bool { return h.State == Ready || h.State == "" }

// Runs reports whether the units on the host are up.
func (h *Host) Runs() bool { return h.State != Down || h.Draining }

// Domain is the host's value for a rule's scope; empty is the unnamed domain.
func (h *Host) Domain(scope string) string {
	switch scope {
	case "host":
		return h.Name
	case "zone":
		return h.Zone
	}
	return h.Labels[scope]
}

// Application is a set of units. The first of Members, Staged, Resident, Global,
// ForEach and Units that is set says which units there are.
type Application struct {
	Name string
	// Members are units whose keys the platform decides.
	Members []Member
	// Retired are keys that the platform never gives a member again. Plans record them.
	Retired []string
	// Staged units are those of Problem.Previous, and stay where they are.
	Staged bool
	// Resident units are those of Problem.Previous too, and stay where they are
	// unless their host is down or gone: then they are placed like any others.
	Resident bool
	// Global puts one unit on each ready host that its hard host rules allow.
	// A rule that binds OnArrival leaves it the units that it has.
	Global bool
	// ForEach names the application whose keys this one copies.
	ForEach string
	Units   int

	Stack  string
	Labels map[string]string
	Needs  Resources // per unit
	Ports  []Port
	To     []Placement
	// Renewed says that every unit is made anew, even if it keeps its host.
	Renewed bool
	// NoQuorum makes the default minimum one unit, however many there are.
	NoQuorum bool

	At      Position
	NeedsAt Position
	ToAt    Position
}

// Member is a unit with a given key.
type Member struct {
	Key   string
	Needs Resources // nil means the application's
	// Flavor names its size, and FoundOn the host where it ran before any plan
	// placed it. Plans record them for the next reading; the solver ignores them.
	Flavor, FoundOn string
	// Extra marks one that the files do not ask for, which shows what a further unit would be like.
	Extra bool
}

// Port is exclusive on a machine; a container has ports of its own.
type Port struct {
	Number   int
	Protocol string // "tcp", "udp" or "sctp"
	// Address is the one bound; empty binds them all and so clashes with any.
	Address string
	At      Position
}

// Machine is a named machine that units are placed on or in.
type Machine struct {
	ID string
	// Filters are hard rules with Hosts. Their subject is the machine.
	Filters []Rule
	At      Position
}
