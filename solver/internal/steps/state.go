package steps

import (
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

const none = -1

// state is where units are while the changes are made.
type state struct {
	roster *roster.Roster
	hosts  []host
	// tasks are in the plan's order, with removals last.
	tasks   []*task
	log     []entry
	step    int                             // rises with each step of any schedule
	filters map[*model.Application][]filter // made for the first detour
}

type host struct {
	*model.Host
	index int32
	// free is by resource, and negative where the host is overloaded.
	free []model.Quantity
	// units leaves out those that neither change nor hold a port or a machine.
	units []*unit
	// awaited counts the tasks that have yet to arrive.
	awaited int
}

type unit struct {
	Unit
	app   *model.Application // nil if the deployment no longer has it
	item  int
	needs []model.Quantity
	// machine numbers the machine that it takes a whole host for, from 1.
	machine int32
	// home is where it ran, and at where it runs; nil if nowhere.
	home, at *host
	// container is empty on the metal, and oldContainer is the one at home.
	container, oldContainer string

	task *task // nil if the unit stays
	// places are the hosts that it holds room on: at, and those it is arriving on.
	places   []*host
	tallies  []*tally
	minimums []*minimum
}

// task is the change of units that must go together.
type task struct {
	units []*unit
	to    *host // nil where they go for good, or wait as pending
	// tethered units follow one that stays, and so can take no detour.
	tethered bool
	// stuck says that taking each change as soon as it is safe left this one undone.
	stuck bool
	stage stage
	// step is the last in which an action of it was considered.
	step int
}

type stage int8

const (
	atHome stage = iota
	onDetour
	stopped
	done
)

type minimum struct {
	*availability.Minimum
	up    int
	tasks []*task
	// going counts the units that the current step takes down, and reserved those that
	// its waiting actions will. step is the last with an action that it counts.
	going, reserved, step int
}

// action takes a task to a stage.
type action struct {
	task  *task
	stage stage
	to    *host
	// below lets it go below a default minimum.
	below bool
}

func (t *task) arrival() action { return action{task: t, stage: done, to: t.to} }

// moves reports whether the action concerns a unit of its task. Only those that
// ran can stop or take a detour.
func (a action) moves(u *unit) bool { return a.stage == done || u.home != nil }

func (u *unit) ports() []model.Port {
	if u.app == nil {
		return nil
	}
	return u.app.Ports
}

func (u *unit) enter(h *host) {
	if h != nil {
		u.count(h, +1)
		u.places, h.units = append(u.places, h), append(h.units, u)
	}
}

func (u *unit) leave(h *host) {
	if h != nil {
		u.places, h.units = without(u.places, h), without(h.units, u)
		u.count(h, -1)
	}
}

// count adds a unit to a host's load and its domains' tallies, or takes it off.
// It counts once in a domain, however many places it holds there.
func (u *unit) count(h *host, by int32) {
	if !slices.Contains(u.places, h) {
		for r, need := range u.needs {
			h.free[r] -= model.Quantity(by) * need
		}
	}
	for _, t := range u.tallies {
		domain := t.domains[h.index]
		if !slices.ContainsFunc(u.places, func(other *host) bool { return t.domains[other.index] == domain }) {
			t.add(domain, by)
		}
	}
}

// without drops the last occurrence of an item, which is there.
func without[T comparable](list []T, item T) []T {
	i := len(list) - 1
	for list[i] != item {
		i--
	}
	return slices.Delete(list, i, i+1)
}

// run makes a unit run on a host, or with nil on none.
func (u *unit) run(h *host) {
	for _, m := range u.minimums {
		if u.at != nil {
			m.up--
		}
		if h != nil {
			m.up++
		}
	}
	u.leave(u.at)
	u.enter(h)
	u.at = h
}

// hold takes the room that an action needs, and release gives it back.
func (a action) hold() {
	for _, u := range a.task.units {
		if a.moves(u) {
			u.enter(a.to)
		}
	}
}

func (a action) release() {
	for _, u := range a.task.units {
		if a.moves(u) {
			u.leave(a.to)
		}
	}
}

// fits reports whether an action's units may arrive, with all who hold room now.
func (a action) fits() bool {
	if a.to == nil {
		return true
	}
	a.hold()
	defer a.release()
	return !slices.ContainsFunc(a.task.units, func(u *unit) bool { return a.moves(u) && u.clashes(a.to) })
}

// eachDown visits the minimums of a task's running units, with how many each counts.
func (t *task) eachDown(visit func(m *minimum, down int)) {
	var counted []*minimum
	for _, u := range t.units {
		if u.at != nil {
			counted = append(counted, u.minimums...)
		}
	}
	for i, m := range counted {
		if slices.Index(counted, m) == i {
			down := 0
			for _, other := range counted[i:] {
				if other == m {
					down++
				}
			}
			visit(m, down)
		}
	}
}

// shortfall is how far below their default minimums a task's units would be if
// it alone went down. It is not ok if that breaks a stated one.
func (t *task) shortfall() (units int, ok bool) {
	ok = true
	t.eachDown(func(m *minimum, down int) {
		if short := m.Planned - (m.up - down); short > 0 {
			units, ok = units+short, ok && m.Rule == nil
		}
	})
	return units, ok
}

// entry is an action that was taken, and what is needed to undo it.
type entry struct {
	action
	was  stage
	from *host
}

// take carries an action out at once.
func (s *state) take(a action) {
	t := a.task
	record := entry{action: a, was: t.stage}
	for _, u := range t.units {
		if u.home != nil {
			record.from = u.at
		}
		if a.moves(u) {
			u.run(a.to)
		}
	}
	if t.stage = a.stage; t.stage == done && t.to != nil {
		t.to.awaited--
	}
	s.log = append(s.log, record)
}

// undoTo leaves only the first actions of the log.
func (s *state) undoTo(length int) {
	for _, record := range slices.Backward(s.log[length:]) {
		t := record.task
		for _, u := range t.units {
			if record.was == atHome || u.home == nil {
				u.run(u.home)
			} else {
				u.run(record.from)
			}
		}
		if t.stage == done && t.to != nil {
			t.to.awaited++
		}
		t.stage = record.was
	}
	s.log = s.log[:length]
}

func (s *state) history() []action { return s.since(0) }

func (s *state) since(length int) []action {
	actions := make([]action, len(s.log)-length)
	for i := range actions {
		actions[i] = s.log[length+i].action
	}
	return actions
}
