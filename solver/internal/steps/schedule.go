package steps

import (
	"github.com/berth-planner/berth/model"
)

// schedule puts each action in the first step in which it is safe, and gives those
// that it could not take. A sequence is known to be safe in its order, so there an
// action that waits keeps its room, and its share of each minimum, from later ones.
func (e *estate) schedule(actions []action, isSequence bool) (steps [][]model.Change, stuck []action) {
	steps = [][]model.Change{}
	for len(actions) > 0 {
		e.step++
		var going, waiting []action
		var changes []model.Change
		for _, a := range actions {
			if a.task.step != e.step && e.spares(a) && a.fits() {
				going, changes = append(going, a), a.describe(changes)
				a.task.eachDown(func(m *minimum, down int) { m.going += down })
				e.claim(a, 0)
			} else if waiting = append(waiting, a); isSequence {
				e.claim(a, 1)
			}
		}
		for i := 0; isSequence && i < len(waiting); i++ {
			waiting[i].release()
		}
		for _, a := range going {
			a.release()
			a.task.eachDown(func(m *minimum, _ int) { m.going = 0 })
			e.take(a)
		}
		if going == nil {
			break
		}
		steps, actions = append(steps, changes), waiting
	}
	return steps, actions
}

// claim holds an action's room until the step ends, and reserves so much of each minimum for each unit.
func (e *estate) claim(a action, reserve int) {
	a.hold()
	a.task.step = e.step
	for _, u := range a.task.units {
		for _, m := range u.minimums {
			if m.step != e.step {
				m.step, m.reserved = e.step, 0
			}
			if u.home != nil {
				m.reserved += reserve
			}
		}
	}
}

// spares reports whether the minimums let an action's running units go down in this step.
func (e *estate) spares(a action) bool {
	ok := true
	a.task.eachDown(func(m *minimum, down int) {
		first := m.step != e.step
		if a.to == nil && !first {
			down += m.reserved // it stays down, so earlier actions must be able to do without it
		}
		ok = ok && (m.up-m.going-down >= m.Planned || a.below && first && m.Rule == nil)
	})
	return ok
}

// describe adds an action that is about to be taken to a step.
func (a action) describe(step []model.Change) []model.Change {
	short := map[*minimum]bool{}
	a.task.eachDown(func(m *minimum, down int) { short[m] = m.up-m.going-down < m.Planned })
	for _, u := range a.task.units {
		if !a.moves(u) {
			continue
		}
		change := model.Change{Action: "move", Unit: u.Name(), Interrupts: u.at != nil, Detour: a.stage == onDetour}
		switch {
		case u.Old == nil:
			change.Action = "add"
		case u.New == nil:
			change.Action = "remove"
		case a.to == nil:
			change.Action = "stop"
		case u.home != nil && u.at == nil:
			change.Action = "start"
		}
		if u.at != nil {
			change.From = u.at.Name
		} else if u.Old != nil && u.home == nil {
			change.From = u.Old.Host
		}
		if a.to != nil {
			change.To = a.to.Name
		}
		for _, m := range u.minimums {
			if short[m] && u.at != nil {
				change.Below = m.Text(m.Planned)
			}
		}
		step = append(step, change)
	}
	return step
}
