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

// Roster lists a seat for every unit to be placed.
type Roster struct {
	Problem *model.Problem
	Index   *selection.Applications
	Seats   []Seat
	Crews   []Crew // by application
	// Pools are the previous units that may take any of several seats.
	Pools []Pool
	// Reserved are hosts whose machine belongs to staged units alone.
	Reserved []string

	hosts    map[string]*model.Host
	previous map[string][]*model.Unit // by application, in key order
	diags    *diag.List
}

// Identity is what stays with a unit from plan to plan.
type Identity struct {
	Key  string
	Slot int
	Old  *model.Unit // in the previous plan; nil for a new unit
}

// Seat is a place for one unit. Its Identity is the one it has unless the
// solver's choice of hosts suits another of its group or pool better.
type Seat struct {
	Identity
	App  int32
	Item int32 // in the application's To, or None
	// Role is equal for seats of one application whose items say the same.
	Role   int32
	Pinned string // the host of a global or staged unit
	Needs  model.Resources

	Link     int32 // the seat whose host this one shares, or None
	Declared int32 // the declared machine that it is on or in, or None
	// Root is the seat at the end of the links, possibly this one.
	Root int32
	// Container is the seat that made the container it runs in; None on the metal.
	Container int32
	// Singular seats are named by a rule or take part in a link.
	Singular bool
	Pool     int32 // in Pools, or None
}

// Crew is an application's seats, in slot order.
type Crew struct {
	First, Count int32
	Next         int

	spare []Identity // previous units that no seat is kept for
	loose bool       // the previous plan recorded no slots
	byKey map[string]int32
	wants wants
	state visit
}

// Pool is seats that the solver may fill from their own previous units and the
// spare ones, which is how it picks who goes and who takes which slot.
type Pool struct {
	Spare []Identity
	// Loose units take the slot of the seat they get; others bring their own.
	Loose bool
}

// New makes the roster of a problem that passed Check. If settled is not nil,
// applications that count their units take the keys and slots that it has.
func New(problem *model.Problem, settled *model.Plan) *Roster {
	return build(problem, settled, &diag.List{})
}

func build(problem *model.Problem, settled *model.Plan, diags *diag.List) *Roster {
	r := &Roster{Problem: problem, Index: selection.Index(problem.Applications), diags: diags,
		Crews: make([]Crew, len(problem.Applications)), hosts: make(map[string]*model.Host, len(problem.Hosts))}
	for i := range problem.Hosts {
		r.hosts[problem.Hosts[i].Name] = &problem.Hosts[i]
	}
	r.previous = byApplication(problem.Previous)
	r.gatherWants()
	if r.seatAll(settled) {
		r.link()
		r.reserve()
		if settled == nil {
			r.pool()
		}
	}
	return r
}

func byApplication(plan *model.Plan) map[string][]*model.Unit {
	if plan == nil {
		return nil
	}
	units := map[string][]*model.Unit{}
	for i := range plan.Units {
		unit := &plan.Units[i]
		units[unit.Application] = append(units[unit.Application], unit)
	}
	for _, list := range units {
		slices.SortFunc(list, func(a, b *model.Unit) int { return CompareKeys(a.Key, b.Key) })
	}
	return units
}

// CompareKeys orders keys as numbers are ordered: 2 before 10.
func CompareKeys(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// SeatsOf gives an application's seats.
func (r *Roster) SeatsOf(app int32) []Seat {
	crew := &r.Crews[app]
	return r.Seats[crew.First : crew.First+crew.Count]
}

// Placement is the item that places a seat; with none, it goes anywhere.
func (r *Roster) Placement(seat *Seat) *model.Placement {
	if seat.Item == None {
		return &anywhere
	}
	return &r.Problem.Applications[seat.App].To[seat.Item]
}

var anywhere model.Placement

// Name is the name that a seat has by default.
func (r *Roster) Name(seat int32) string {
	return r.Problem.Applications[r.Seats[seat].App].Name + "/" + r.Seats[seat].Key
}

// WithKey finds an application's seat by its key.
func (r *Roster) WithKey(app int32, key string) (int32, bool) {
	crew := &r.Crews[app]
	if crew.byKey == nil {
		crew.byKey = make(map[string]int32, crew.Count)
		for i, seat := range r.SeatsOf(app) {
			crew.byKey[seat.Key] = crew.First + int32(i)
		}
	}
	seat, ok := crew.byKey[key]
	return seat, ok
}

// InSlot finds an application's seat by its slot.
func (r *Roster) InSlot(app int32, slot int) (int32, bool) {
	i, ok := slices.BinarySearchFunc(r.SeatsOf(app), slot, func(seat Seat, slot int) int { return seat.Slot - slot })
	return r.Crews[app].First + int32(i), ok
}

// Picked lists the seats of a pick that leaves some of an application out.
func (r *Roster) Picked(pick selection.Pick) []int32 {
	crew := &r.Crews[pick.App]
	first, end := crew.First, crew.First+crew.Count
	// Thousands of picks of one unit each must not each scan the application.
	if term := pick.Only[0]; term.Kind == model.Named && !strings.Contains(term.Value, "*") {
		seat, ok := r.WithKey(pick.App, term.Value)
		if !ok {
			return nil
		}
		first, end = seat, seat+1
	} else if app := &r.Problem.Applications[pick.App]; term.Kind == model.PlacedBy && crew.Count > 0 &&
		r.Seats[end-1].Slot < len(app.To) {
		seat, ok := r.InSlot(pick.App, term.Item)
		if !ok {
			return nil
		}
		first, end = seat, seat+1
	}
	var seats []int32
	for seat := first; seat < end; seat++ {
		if pick.Has(r.Seats[seat].Key, int(r.Seats[seat].Item)) {
			seats = append(seats, seat)
		}
	}
	return seats
}

func (r *Roster) usable(host string) bool {
	return r.hosts[host] != nil && r.hosts[host].State != model.Down
}
