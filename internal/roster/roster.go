// Package roster decides which units a problem has, under which keys and slots,
// and what their `to` items aim at. After a solve it names them in a plan.
package roster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// None stands for an absent index.
const None = -1

// Roster lists every unit to be placed.
type Roster struct {
	Problem *model.Problem
	Index   *selection.Applications
	Units   []Unit
	Apps    []AppUnits // by application
	// Pools are the previous units that may take any of several places in Units.
	Pools []Pool
	// Reserved are hosts whose machine belongs to staged units alone.
	Reserved []string

	hosts    map[string]*model.Host
	previous map[string][]*model.Unit // by application, in key order, pending ones too
	pending  map[*model.Unit]bool
	diags    *diag.List
	// choice is what the roster stands for. Without one, families has all that is open.
	choice   *Choice
	families map[int32]*family
}

// Identity is what stays with a unit from plan to plan.
type Identity struct {
	Key  string
	Slot int
	Old  *model.Unit // in the previous plan; nil for a new unit, or one that was pending
}

// Unit is a unit to be placed. Its Identity is the one it has unless the
// solver's choice of hosts suits another of its group or pool better.
type Unit struct {
	Identity
	App  int32
	Item int32 // in the application's To, or None
	// Role is equal for units of one application whose items say the same, and
	// that are all pinned or all free.
	Role   int32
	Pinned string // the host of a global, staged or resident unit
	Needs  model.Resources

	Link     int32 // the unit whose host this one shares, or None
	Declared int32 // the declared machine that it is on or in, or None
	// Root is the unit at the end of the links, possibly this one.
	Root int32
	// Container is the unit that made the container it runs in; None on the metal.
	Container int32
	// Singular units are named by a rule or take part in a link.
	Singular bool
	Pool     int32 // in Pools, or None
	// unsure is set in a relaxed roster, where its item or its item's target is open.
	unsure bool
}

// AppUnits is an application's units, in slot order.
type AppUnits struct {
	First, Count int32
	Next         int

	family     *family
	classOf    map[string]int // of each key that is open
	spare      []Identity     // open units that go by default
	loose      bool           // the previous plan recorded no slots
	byKey      map[string]int32
	references references
	state      visit
}

// Pool is places that the solver may fill from their own previous units and the
// spare ones, which is how it picks who goes and who takes which slot.
type Pool struct {
	Spare []Identity
	// Loose units take the slot of the place they get; others bring their own.
	Loose bool
}

// New makes the roster of a problem that passed Check. If settled is not nil,
// applications that count their units take the keys and slots that it has.
func New(problem *model.Problem, settled *model.Plan) *Roster {
	return build(problem, settled, nil, &diag.List{})
}

func build(problem *model.Problem, settled *model.Plan, choice *Choice, diags *diag.List) *Roster {
	r := &Roster{Problem: problem, Index: selection.Index(problem.Applications), diags: diags, choice: choice, families: map[int32]*family{},
		Apps: make([]AppUnits, len(problem.Applications)), hosts: make(map[string]*model.Host, len(problem.Hosts))}
	for i := range problem.Hosts {
		r.hosts[problem.Hosts[i].Name] = &problem.Hosts[i]
	}
	r.previous = byApplication(problem.Previous)
	if problem.Previous != nil {
		for i := range problem.Previous.Pending {
			mark(&r.pending, &problem.Previous.Pending[i])
		}
	}
	r.gatherReferences()
	if r.addAllUnits(settled) {
		r.link()
		r.reserve()
		r.pool()
	}
	return r
}

func byApplication(plan *model.Plan) map[string][]*model.Unit {
	if plan == nil {
		return nil
	}
	placedUnits := map[string][]*model.Unit{}
	for _, units := range [][]model.Unit{plan.Units, plan.Pending} {
		for i := range units {
			placedUnits[units[i].Application] = append(placedUnits[units[i].Application], &units[i])
		}
	}
	for _, list := range placedUnits {
		slices.SortFunc(list, func(a, b *model.Unit) int { return CompareKeys(a.Key, b.Key) })
	}
	return placedUnits
}

// CompareKeys orders keys as numbers are ordered: 2 before 10.
func CompareKeys(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// UnitsOf gives an application's units.
func (r *Roster) UnitsOf(app int32) []Unit {
	owner := &r.Apps[app]
	return r.Units[owner.First : owner.First+owner.Count]
}

// Placement is the item that places a unit; with none, it goes anywhere.
func (r *Roster) Placement(unit *Unit) *model.Placement {
	if unit.unsure {
		return &somewhere
	}
	if unit.Item == None {
		return &anywhere
	}
	return &r.Problem.Applications[unit.App].To[unit.Item]
}

// A container of its own asks the least of a unit: no machine, and no free port.
var anywhere, somewhere = model.Placement{}, model.Placement{Container: "any"}

// Name is the name that a unit has by default.
func (r *Roster) Name(unit int32) string {
	return r.Problem.Applications[r.Units[unit].App].Name + "/" + r.Units[unit].Key
}

// WithKey finds an application's unit by its key.
func (r *Roster) WithKey(app int32, key string) (int32, bool) {
	owner := &r.Apps[app]
	if owner.byKey == nil {
		owner.byKey = make(map[string]int32, owner.Count)
		for i, unit := range r.UnitsOf(app) {
			owner.byKey[unit.Key] = owner.First + int32(i)
		}
	}
	unit, ok := owner.byKey[key]
	return unit, ok
}

// InSlot finds an application's unit by its slot.
func (r *Roster) InSlot(app int32, slot int) (int32, bool) {
	i, ok := slices.BinarySearchFunc(r.UnitsOf(app), slot, func(unit Unit, slot int) int { return unit.Slot - slot })
	return r.Apps[app].First + int32(i), ok
}

// Picked lists the units of a pick that leaves some of an application out.
func (r *Roster) Picked(pick selection.Pick) []int32 {
	owner := &r.Apps[pick.App]
	first, end := owner.First, owner.First+owner.Count
	// Thousands of picks of one unit each must not each scan the application.
	if term := pick.Only[0]; term.Kind == model.Named && !strings.Contains(term.Value, "*") {
		unit, ok := r.WithKey(pick.App, term.Value)
		if !ok {
			return nil
		}
		first, end = unit, unit+1
	} else if app := &r.Problem.Applications[pick.App]; term.Kind == model.PlacedBy && owner.Count > 0 &&
		r.Units[end-1].Slot < len(app.To) {
		unit, ok := r.InSlot(pick.App, term.Item)
		if !ok {
			return nil
		}
		first, end = unit, unit+1
	}
	var units []int32
	for unit := first; unit < end; unit++ {
		if pick.Has(r.Units[unit].Key, int(r.Units[unit].Item)) {
			units = append(units, unit)
		}
	}
	return units
}

func (r *Roster) usable(host string) bool {
	return r.hosts[host] != nil && r.hosts[host].State != model.Down
}

// dead reports whether a host's units are down already, which those of a draining one are not.
func (r *Roster) dead(host string) bool {
	return !r.usable(host) && (r.hosts[host] == nil || !r.hosts[host].Draining)
}

// running gives a unit of the previous plan, or nil if it was pending.
func (r *Roster) running(placed *model.Unit) *model.Unit {
	if r.pending[placed] {
		return nil
	}
	return placed
}
