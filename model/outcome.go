package model

// Status is the short answer to a command.
type Status string

// The statuses.
const (
	Optimal    Status = "optimal"    // a plan, proven best
	Feasible   Status = "feasible"   // a plan
	Valid      Status = "valid"      // nothing is wrong
	Infeasible Status = "infeasible" // proven impossible
	Broken     Status = "broken"     // the plan under check or drill fails
	Partial    Status = "partial"    // some units must wait
	Invalid    Status = "invalid"    // bad usage or bad files
	Unknown    Status = "unknown"    // no plan and no proof in the time given
)

// Outcome is the full answer. Fields that do not apply are zero.
type Outcome struct {
	Status Status
	Plan   *Plan
	Cost   *Cost
	// Bound is a proven lower bound for each objective that was minimised,
	// among plans that are no worse on the objectives before it.
	Bound       map[Objective]int64
	Changes     []Change
	Violations  []Violation
	Conflict    *Conflict
	Waiting     *Waiting
	Losses      []Loss
	Waves       *Waves
	Explanation *Explanation
	Fit         *Fit
	Purchase    *Purchase
	// Amended is the problem that Plan answers, where the question changed it: by
	// more units, by the hosts that were bought, or by where units are now.
	Amended     *Problem
	Diagnostics []Diagnostic
}

// Waiting says more of a plan whose status is [Partial]. The outcome's Conflict is why
// not everything fits, unless no proof of that was found.
type Waiting struct {
	// Bound is a proven lower bound for the pending units, among plans that keep the minimums as well.
	Bound int
	// Proven says that no plan comes closer to the minimums, or as close with fewer pending.
	Proven bool
	// Below are the minimums for which too few units are placed.
	Below []Shortfall
	// Others are a few more conflicts. No two have a member in common.
	Others []Conflict
}

// Shortfall is a minimum that a partial plan does not keep.
type Shortfall struct {
	ID            string
	At            Position
	Text          string
	Placed, Least int
}

// Change is a difference from the previous plan, or an action of a step.
type Change struct {
	Action   string // "add", "move" or "remove"; in a step also "stop" or "start"
	Unit     string
	From, To string
	// Reason says why, where one rule or host forces the change.
	Reason string
	// Alias is the platform's own name for the unit, such as a pod's.
	Alias string
	// LeftBehind is the data that stays on From: "the volume pgdata".
	LeftBehind string

	// Interrupts says that the unit runs when its step starts, and is down during it.
	Interrupts bool
	// Detour says that To only holds the unit until a later step moves it on.
	Detour bool
	// Below words the default minimum that the step cannot keep, if any.
	Below string
}

// Violation is a rule that a plan breaks, and how often.
type Violation struct {
	ID    string
	At    Position
	Text  string
	Count int
	Soft  bool
	// Units names those at fault, or some of them when they are many.
	Units []string
}

// Conflict is a set of rules that cannot hold as a whole.
type Conflict struct {
	Members []Culprit
	// Minimal says that dropping any one member was shown to leave a plan.
	Minimal bool
	// Separate says that no member can hold even alone.
	Separate bool
	// Summary does the arithmetic that spans the members, where there is any.
	Summary string
	// Remedies were each tried, and each gave a plan.
	Remedies []Remedy
}

// Culprit is a member of a [Conflict].
type Culprit struct {
	ID     string
	At     Position
	Text   string // the rule: "no two db units may share a host"
	Detail string // its arithmetic: "db has 3 units"
}

// Remedy is one change to the input that gives a plan.
type Remedy struct {
	Text string
	At   Position // the line to change, if there is one
}

// Loss is what happens when one domain of hosts fails.
type Loss struct {
	Lost     string
	Units    []string // those that die with it
	Outage   []string // applications below their minimum, with no unit left
	NoQuorum []string // applications below their minimum, with some left
	// NoManagers says that the platform loses its managers' quorum, and restarts nothing.
	NoManagers bool
	Restart    Status
	Moves      int
	Pending    []string // units that cannot restart
	// LeftBehind are the units that restart without their data.
	LeftBehind []string
	Conflict   *Conflict
	Verdict    Verdict
}

// Verdict sums up a [Loss].
type Verdict string

// The verdicts.
const (
	Survives  Verdict = "survives" // every minimum holds, and everything restarts
	Degraded  Verdict = "degraded" // every minimum holds, but some units cannot restart
	Fails     Verdict = "fails"    // a minimum is broken
	Unsettled Verdict = "unknown"  // every minimum holds, and the restart was not settled in time
)

// Waves are groups of hosts, each of which can be down at once with nothing moved.
type Waves struct {
	Groups [][]string
	// Bound is a proven lower bound for the number of groups.
	Bound int
	// Blocked hosts are in no group, since each breaks a minimum alone.
	Blocked []Blocked
}

// Blocked is a host that cannot be restarted as things stand.
type Blocked struct {
	Host string
	// ID and At are those of the first minimum that it would break.
	ID   string
	At   Position
	Text string
}
