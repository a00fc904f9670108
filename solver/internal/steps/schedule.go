package steps

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// schedule puts a sequence, which is safe in its order, in steps. An action that waits
// keeps its room, and its share of each minimum, from later ones.
func (s *state) schedule(actions []action) (steps [][]action, stuck []action) {
	for len(actions) > 0 {
		s.step++
		var going, waiting []action
		for _, a := range actions {
			if s.admits(a) {
				going = append(going, s.begin(a))
			} else {
				waiting = append(waiting, a)
				s.claim(a, 1)
			}
		}
		for _, a := range waiting {
			a.release()
		}
		if going == nil {
			break
		}
		s.end(going)
		steps, actions = append(steps, going), waiting
	}
	return steps, actions
}

// compact takes actions a step sooner wherever that is safe: room that was kept
// for one that waited may not have been needed until others had left.
func (s *state) compact(steps [][]action) [][]action {
	const mostTries = 2_000_000 // each pass tries every action, and gains a step at most
	for moved, passes := true, 1+mostTries/len(s.log); moved && passes > 0; passes-- {
		s.undoTo(0)
		moved = false
		for i := 0; i+1 < len(steps); i++ {
			s.step++
			for _, a := range steps[i] {
				s.begin(a)
			}
			steps[i+1] = slices.DeleteFunc(steps[i+1], func(a action) bool {
				if a.below = false; !s.admits(a) {
					return false
				}
				steps[i], moved = append(steps[i], s.begin(a)), true
				return true
			})
			s.end(steps[i])
		}
		steps = slices.DeleteFunc(steps, func(step []action) bool { return len(step) == 0 })
	}
	return steps
}

// runbook words the steps.
func (s *state) runbook(steps [][]action) [][]model.Change {
	s.undoTo(0)
	changes := make([][]model.Change, len(steps))
	for i, step := range steps {
		for _, a := range step {
			changes[i] = a.describe(changes[i])
			s.begin(a)
		}
		s.end(step)
	}
	return changes
}

// admits reports whether an action is safe beside those that this step has so far.
func (s *state) admits(a action) bool {
	return a.task.step != s.step && s.lacking(a) == nil && a.fits()
}

func (s *state) begin(a action) action {
	a.task.eachDown(func(m *minimum, down int) { m.going += down })
	s.claim(a, 0)
	return a
}

func (s *state) end(step []action) {
	for _, a := range step {
		a.release()
		a.task.eachDown(func(m *minimum, _ int) { m.going = 0 })
		s.take(a)
	}
}

// claim holds an action's room until the step ends, and reserves so much of each minimum for each unit.
func (s *state) claim(a action, reserve int) {
	a.hold()
	a.task.step = s.step
	for _, u := range a.task.units {
		for _, m := range u.minimums {
			if m.step != s.step {
				m.step, m.reserved = s.step, 0
			}
			if u.home != nil {
				m.reserved += reserve
			}
		}
	}
}

// lacking gives a minimum that does not let an action's running units go down in this step, or nil.
func (s *state) lacking(a action) (short *minimum) {
	a.task.eachDown(func(m *minimum, down int) {
		first := m.step != s.step
		if a.to == nil && !first {
			down += m.reserved // it stays down, so earlier actions must be able to do without it
		}
		if excused := a.below && first && m.Rule == nil; m.up-m.going-down < m.Planned && !excused {
			short = m
		}
	})
	return short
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
