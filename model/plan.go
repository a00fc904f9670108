package model

// Plan says where units are or go.
type Plan struct {
	Units []Unit
	// Pending units wait for room. They have keys and slots, and no host.
	Pending []Unit
	// Steps lead here from the previous plan. The actions of one can run at the same
	// time. It is empty if nothing changes, and nil with no previous plan or no safe order.
	Steps [][]Change
	// Next is each application's lowest key that was never used.
	Next map[string]int
	// Retired is each application's [Application.Retired], in a plan that was read from a file.
	Retired map[string][]string
	// Live marks a running Juju model, whose Machine values are the model's own ids.
	Live bool
	// LiveMachines maps each host of a live model to its machine id.
	LiveMachines map[string]string
}

// NoSlot is the slot of a unit read from a file that records none.
const NoSlot = -1

// Unit is one placed copy of an application.
type Unit struct {
	Application string
	Key         string
	Slot        int
	Host        string // empty when there is no inventory
	// Machine is equal for units that share an operating system. A container's
	// is its parent's plus /TYPE/N.
	Machine string
	// Alias is the platform's own name for a running unit, such as a pod's.
	Alias string
	// Flavor and Found are what a plan's file records of a [Member].
	Flavor string
	Found  bool
	At     Position // in the file that the plan was read from, if any
}

// Name is APPLICATION/KEY.
func (u *Unit) Name() string { return u.Application + "/" + u.Key }

// Objective is something to minimise.
type Objective string

// The objectives.
const (
	Moves   Objective = "moves"   // units of the previous plan that remain and change host
	Penalty Objective = "penalty" // weight × violations, over the soft rules
	Hosts   Objective = "hosts"   // the cost of the hosts that hold a unit, global ones aside
)

// Objectives lists every objective.
func Objectives() []Objective { return []Objective{Moves, Penalty, Hosts} }

// Cost is a plan's value for each objective.
type Cost struct {
	Moves, Penalty, Hosts int64
}

// Of is the value for one objective, and 0 for a word that names none.
func (c Cost) Of(objective Objective) int64 { return *c.field(objective) }

// With gives the cost with another value for one objective.
func (c Cost) With(objective Objective, value int64) Cost {
	*c.field(objective) = value
	return c
}

func (c *Cost) field(objective Objective) *int64 {
	switch objective {
	case Moves:
		return &c.Moves
	case Penalty:
		return &c.Penalty
	case Hosts:
		return &c.Hosts
	}
	return new(int64)
}
