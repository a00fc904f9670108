// Package steps puts the changes of a replan in a safe order.
//
// List scheduling takes each change as soon as it is safe. Where that deadlocks,
// the changes that wait for each other are first put in one sequence, with the
// detours and stops that their cycles force, and the sequence is scheduled.
package steps

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// Unit is a unit in the previous plan, the new one, or both. A new one with no host is pending.
type Unit struct{ Old, New *model.Unit }

// Deadlock is changes for which no order was found that keeps the stated minimums.
type Deadlock struct {
	Units []Unit
	// Minimums are the stated ones that count those units.
	Minimums []*availability.Minimum
}

// Order gives the steps that lead to a plan which passed the checker, or else a
// deadlock. It gives them even after ctx has ended, but then looks less hard for
// an order with fewer detours and stops.
func Order(ctx context.Context, r *roster.Roster, minimums *availability.Minimums, plan *model.Plan, units []Unit) ([][]model.Change, *Deadlock) {
	s := newState(r, minimums, plan, units)
	direct := make([]action, len(s.tasks))
	for i, t := range s.tasks {
		direct[i] = t.arrival()
	}
	steps, stuck := s.list(direct)
	if len(stuck) == 0 {
		return s.runbook(steps), nil
	}
	for _, a := range stuck {
		a.task.stuck = true
	}
	taken := s.history()
	s.undoTo(0)
	left := (&sequencer{state: s, effort: searchEffort}).sequence(ctx, taken)
	if len(left) > 0 {
		return nil, s.deadlock(left)
	}
	// With its cycles broken, list scheduling mostly gets through. But it could go further below a minimum.
	sequence := s.history()
	if !slices.ContainsFunc(sequence, func(a action) bool { return a.below }) {
		s.undoTo(0)
		if steps, stuck = s.list(sequence); len(stuck) == 0 {
			return s.runbook(steps), nil
		}
	}
	s.undoTo(0)
	if steps, stuck = s.schedule(sequence); len(stuck) > 0 {
		return nil, s.deadlock([]*task{stuck[0].task})
	}
	return s.runbook(s.compact(steps)), nil
}

func (s *state) deadlock(tasks []*task) *Deadlock {
	deadlock, seen := &Deadlock{}, map[*minimum]bool{}
	for _, t := range tasks {
		for _, u := range t.units {
			deadlock.Units = append(deadlock.Units, u.Unit)
			for _, m := range u.minimums {
				if m.Rule != nil && !seen[m] {
					seen[m], deadlock.Minimums = true, append(deadlock.Minimums, m.Minimum)
				}
			}
		}
	}
	return deadlock
}

// Name is APPLICATION/KEY.
func (u Unit) Name() string { return u.source().Name() }

func (u Unit) source() *model.Unit { return cmp.Or(u.New, u.Old) }
