package steps

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
)

// searchEffort bounds the exhaustive searches of one replan, in actions tried.
const searchEffort = 400_000

// sequencer takes actions one at a time, in an order that gets past deadlocks.
type sequencer struct {
	*state
	effort   int
	nextHost int
}

// cost is what a sequence does beyond the plan's own changes, in units.
type cost int64

// Each outweighs any amount of those before it.
const (
	perDetour    cost = 1
	perStop      cost = 1 << 20
	perShortfall cost = 1 << 40
	impossible   cost = 1 << 62
)

// sequence takes every task, or gives those that it could not. taken are the
// direct actions that list scheduling found safe.
func (s *sequencer) sequence(ctx context.Context, taken []action) (left []*task) {
	var postponed [][]*task
	entangled := map[*task]bool{}
	// Detours come first, before other arrivals take the room that they need.
	for _, component := range s.components() {
		for _, t := range component {
			entangled[t] = true
		}
		start := len(s.log)
		if spent, _ := s.resolve(ctx, component); spent >= perStop {
			s.undoTo(start)
			postponed = append(postponed, component)
		}
	}
	for _, a := range taken {
		if !entangled[a.task] {
			s.take(a)
		}
	}
	// Those that left may have made room for a detour.
	for _, component := range postponed {
		_, stuck := s.resolve(ctx, component)
		left = append(left, stuck...)
	}
	return left
}

// components groups the tasks that share a host, a minimum or a rule, and gives
// the groups that have a stuck one, with those first.
func (s *sequencer) components() (components [][]*task) {
	sets := unionFind[any]{}
	for _, t := range s.tasks {
		if t.to != nil {
			sets.join(t, t.to)
		}
		for _, u := range t.units {
			if u.home != nil {
				sets.join(t, u.home)
			}
			for _, m := range u.minimums {
				sets.join(t, m)
			}
			for _, counted := range u.tallies {
				if counted.isHost {
					continue
				}
				sets.join(t, counted)
				for _, r := range counted.subjectOf {
					if r.others != nil {
						sets.join(t, r.others)
					}
				}
			}
		}
	}
	index := map[any]int{}
	for _, stuck := range []bool{true, false} {
		for _, t := range s.tasks {
			root := sets.find(t)
			if _, known := index[root]; !known && t.stuck {
				index[root], components = len(components), append(components, nil)
			}
			if i, known := index[root]; known && t.stuck == stuck {
				components[i] = append(components[i], t)
			}
		}
	}
	return components
}

// resolve takes a component's tasks as cheaply as it can. If it cannot take them
// all, the cost is impossible, and it gives those that deadlock.
func (s *sequencer) resolve(ctx context.Context, tasks []*task) (spent cost, stuck []*task) {
	const mostTasks = 24 // beyond this an exhaustive search gets nowhere
	start := len(s.log)
	if spent, stuck = s.breakCycles(tasks); spent == 0 || len(tasks) > mostTasks || clock.Expired(ctx) {
		return spent, stuck
	}
	found := search{sequencer: s, tasks: tasks, start: start, least: spent, best: s.since(start), seen: map[string]cost{},
		floor: max(0, s.effort-searchEffort/4)}
	s.undoTo(start)
	found.extend(0)
	for _, a := range found.best {
		s.take(a)
	}
	if found.least < impossible {
		return found.least, nil
	}
	return impossible, stuck
}

// try takes an action if it is safe and costs less than limit, and gives its cost.
func (s *sequencer) try(a action, limit cost) (spent cost, ok bool) {
	s.effort--
	short, ok := a.task.shortfall()
	spent, a.below = cost(short)*perShortfall, short > 0
	for _, u := range a.task.units {
		if u.at != nil && a.stage == onDetour {
			spent += perDetour
		} else if u.at != nil && a.stage == stopped {
			spent += perStop
		}
	}
	if ok = ok && spent < limit && a.fits(); ok {
		s.take(a)
	}
	return spent, ok
}

func (t *task) canStop() bool {
	return t.stage < stopped && t.to != nil && slices.ContainsFunc(t.units, func(u *unit) bool { return u.at != nil })
}

func isDone(t *task) bool { return t.stage == done }
