package steps

import (
	"container/heap"
	"slices"
)

// agenda holds actions, by their index, until what kept each back has changed. So
// thousands of steps do not each try every action that is left.
type agenda struct {
	actions []action
	due     queue
	// asleep waits for a task's earlier action, or for a unit to leave a host or a place.
	asleep map[any][]int
	// queues take turns at a minimum, and are woken only while it can spare a unit.
	queues map[*minimum]*queue
	// wokenBy is the minimum in whose queue each action last stood.
	wokenBy []*minimum
}

// place is a domain of a scope.
type place struct {
	*scope
	domain int32
}

// list takes each action in the first step in which it is safe, and gives those that it could not take.
func (s *state) list(actions []action) (steps [][]action, stuck []action) {
	g := &agenda{actions: actions, asleep: map[any][]int{}, queues: map[*minimum]*queue{}, wokenBy: make([]*minimum, len(actions))}
	seen, taken := map[*task]bool{}, make([]bool, len(actions))
	for i, a := range actions {
		if seen[a.task] {
			g.asleep[a.task] = append(g.asleep[a.task], i)
		} else {
			seen[a.task], g.due = true, append(g.due, i)
		}
	}
	for len(g.due) > 0 {
		s.step++
		var going []action
		var queued []int
		for len(g.due) > 0 {
			i := heap.Pop(&g.due).(int)
			a, waker := actions[i], g.wokenBy[i]
			if g.wokenBy[i] = s.lacking(a); g.wokenBy[i] != nil {
				queued = append(queued, i)
			} else if a.fits() {
				going, taken[i] = append(going, s.begin(a)), true
			} else {
				obstacle := a.obstacle()
				g.asleep[obstacle] = append(g.asleep[obstacle], i)
			}
			g.wakeNext(waker)
		}
		for _, i := range queued {
			m := g.wokenBy[i]
			if g.queues[m] == nil {
				g.queues[m] = &queue{}
			}
			heap.Push(g.queues[m], i)
		}
		if going != nil {
			steps = append(steps, going)
			g.endStep(s, going)
		}
	}
	for i, a := range actions {
		if !taken[i] {
			stuck = append(stuck, a)
		}
	}
	return steps, stuck
}

// endStep carries a step out, and wakes the actions that it may have made way for.
func (g *agenda) endStep(s *state, step []action) {
	for _, a := range step {
		if next := g.asleep[a.task]; len(next) > 0 {
			heap.Push(&g.due, next[0])
			g.asleep[a.task] = next[1:]
		}
		for _, u := range a.task.units {
			if u.at == nil {
				continue
			}
			g.wake(u.at)
			for _, t := range u.tallies {
				g.wake(place{t.scope, t.domains[u.at.index]})
			}
		}
	}
	s.end(step)
	for _, a := range step {
		for _, u := range a.task.units {
			for _, m := range u.minimums {
				g.wakeNext(m)
			}
		}
	}
}

func (g *agenda) wake(obstacle any) {
	for _, i := range g.asleep[obstacle] {
		heap.Push(&g.due, i)
	}
	delete(g.asleep, obstacle)
}

func (g *agenda) wakeNext(m *minimum) {
	if waiting := g.queues[m]; waiting != nil && len(*waiting) > 0 && m.up-m.going > m.Planned {
		heap.Push(&g.due, heap.Pop(waiting))
	}
}

// obstacle is a place, or else the host, that a unit must leave before an action fits.
func (a action) obstacle() any {
	a.hold()
	defer a.release()
	for _, u := range a.task.units {
		if !a.moves(u) {
			continue
		}
		for r := range u.broken(a.to) {
			return place{r.subjects.scope, r.subjects.domains[a.to.index]}
		}
	}
	return a.to
}

// queue is a heap of indices, the least first.
type queue []int

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i] < q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(item any)     { *q = append(*q, item.(int)) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	item := (*q)[last]
	*q = slices.Delete(*q, last, last+1)
	return item
}
