package steps

import (
	"slices"
)

// breakCycles is the quick way to take some tasks. It follows who waits for whom,
// and breaks each cycle that it finds as cheaply as it can. Dearer ways are tried
// only when the cheaper ones get no further.
func (s *sequencer) breakCycles(tasks []*task) (spent cost, stuck []*task) {
	// The tasks that were stuck choose first, since others took their room.
	phases := []struct {
		limit     cost
		onlyStuck bool
	}{{perDetour, true}, {perStop, true}, {perDetour, false}, {perShortfall, false}, {impossible, false}}
	left := slices.Clone(tasks)
	for phase := 0; phase < len(phases); {
		length, failed := len(s.log), map[*task]bool{}
		for _, t := range left {
			if t.stuck || !phases[phase].onlyStuck {
				spent += s.pursue(t, phases[phase].limit, failed)
			}
		}
		if phase++; len(s.log) > length {
			phase, left = 0, slices.DeleteFunc(left, isDone)
		}
	}
	if len(left) > 0 {
		return impossible, left
	}
	return spent, nil
}

// pursue takes a task after those that it waits for, or adds it and them to failed.
func (s *sequencer) pursue(first *task, limit cost, failed map[*task]bool) (spent cost) {
	path, depth := []*task{first}, map[*task]int{first: 0}
	cutTo := func(length int) {
		for _, t := range path[length:] {
			delete(depth, t)
		}
		path = path[:length]
	}
	for len(path) > 0 && !failed[path[len(path)-1]] {
		from := len(path) - 1
		if isDone(path[from]) {
			cutTo(from)
			continue
		}
		if next := path[from].waitsFor(); next != nil {
			var cycle bool
			if from, cycle = depth[next]; !cycle {
				depth[next], path = len(path), append(path, next)
				continue
			}
		}
		more, ok := s.breakCycle(path[from:], limit)
		if !ok {
			break
		}
		spent += more
		cutTo(from + 1)
	}
	for _, t := range path {
		failed[t] = true
	}
	return spent
}

// breakCycle takes the task of a cycle that costs least to make way for.
func (s *sequencer) breakCycle(cycle []*task, limit cost) (spent cost, ok bool) {
	const mostTasks, mostChoices = 12, 4
	start := len(s.log)
	var best []action
	for _, t := range cycle[:min(len(cycle), mostTasks)] {
		rivals := t.rivals()
		for choice := range min(max(1, len(rivals)), mostChoices) {
			if best != nil && limit <= perDetour {
				break
			}
			// The last of the rivals is the likeliest to be asked to leave.
			order := slices.Concat(rivals[len(rivals)-choice:], rivals[:len(rivals)-choice])
			if spent, ok := s.makeWay(t, t.blockers(order), limit); ok {
				best, limit = s.since(start), spent
			}
			s.undoTo(start)
		}
	}
	for _, a := range best {
		if s.take(a); a.stage == onDetour {
			s.nextHost = int(a.to.index) + 1
		}
	}
	return limit, best != nil
}

// makeWay sends a task's blockers on a detour, or else stops them, and takes the task.
func (s *sequencer) makeWay(t *task, blockers []*task, limit cost) (spent cost, ok bool) {
	for _, blocker := range blockers {
		if limit <= perDetour {
			return 0, false
		}
		aside := action{task: blocker, stage: stopped}
		t.arrival().hold() // so that the detour leads out of its way
		for aside = range s.detours(blocker) {
			break
		}
		t.arrival().release()
		if blocker.to == nil {
			aside = blocker.arrival()
		}
		more, ok := s.try(aside, limit-spent)
		if spent += more; !ok {
			return 0, false
		}
	}
	more, ok := s.try(t.arrival(), limit-spent)
	return spent + more, ok
}

// waitsFor gives a task that must be taken before this one can, or nil.
func (t *task) waitsFor() (next *task) {
	if blockers := t.blockers(t.rivals()); len(blockers) > 0 {
		return blockers[len(blockers)-1]
	}
	t.eachDown(func(m *minimum, down int) {
		for i := 0; next == nil && m.up-down < m.Planned && i < len(m.tasks); i++ {
			brings := func(u *unit) bool { return u.at == nil && slices.Contains(u.minimums, m) }
			if other := m.tasks[i]; other != t && !isDone(other) && other.to != nil && slices.ContainsFunc(other.units, brings) {
				next = other
			}
		}
	})
	return next
}

// rivals are the tasks with a unit that has yet to leave where this one arrives.
// Those that were not stuck come last.
func (t *task) rivals() (rivals []*task) {
	arrival := t.arrival()
	if arrival.fits() {
		return nil
	}
	seen := map[*task]bool{nil: true, t: true}
	add := func(u *unit) {
		if !seen[u.task] && !isDone(u.task) {
			seen[u.task], rivals = true, append(rivals, u.task)
		}
	}
	for _, u := range t.to.units {
		add(u)
	}
	arrival.hold()
	for _, u := range t.units {
		for r := range u.broken(t.to) {
			for _, counted := range []*tally{r.subjects, r.others} {
				if counted == nil || counted.isHost {
					continue
				}
				for _, other := range counted.changing {
					if other.at != nil && counted.domains[other.at.index] == counted.domains[t.to.index] {
						add(other)
					}
				}
			}
		}
	}
	arrival.release()
	easy := slices.DeleteFunc(slices.Clone(rivals), func(rival *task) bool { return rival.stuck })
	return append(slices.DeleteFunc(rivals, func(rival *task) bool { return !rival.stuck }), easy...)
}

// blockers are rivals that must all leave before a task fits. The earlier a rival is, the likelier it may stay.
func (t *task) blockers(rivals []*task) (blockers []*task) {
	vacate, occupy := (*unit).leave, (*unit).enter
	apply := func(change func(*unit, *host), tasks ...*task) {
		for _, rival := range tasks {
			for _, u := range rival.units {
				change(u, u.at)
			}
		}
	}
	apply(vacate, rivals...)
	for _, rival := range rivals {
		if apply(occupy, rival); !t.arrival().fits() {
			apply(vacate, rival)
			blockers = append(blockers, rival)
		}
	}
	apply(occupy, blockers...)
	return blockers
}
