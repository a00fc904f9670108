package steps

import (
	"encoding/binary"
	"slices"
)

// search is a depth-first branch and bound over the sequences of a few tasks.
type search struct {
	*sequencer
	tasks []*task
	start int // the length of the log before any of them
	floor int // the effort that is left to other searches
	best  []action
	least cost
	seen  map[string]cost
}

func (s *search) extend(spent cost) {
	const mostDetours = 4 // hosts to try for one task
	if !slices.ContainsFunc(s.tasks, func(t *task) bool { return !isDone(t) }) {
		s.best, s.least = s.since(s.start), spent
		return
	}
	key := s.key()
	if before, known := s.seen[key]; known && before <= spent || s.effort <= s.floor {
		return
	}
	s.seen[key] = spent
	branch := func(a action) {
		length := len(s.log)
		if more, ok := s.try(a, s.least-spent); ok {
			s.extend(spent + more)
			s.undoTo(length)
		}
	}
	for _, t := range s.tasks {
		if !isDone(t) {
			branch(t.arrival())
		}
	}
	for _, t := range s.tasks {
		if spent+perDetour >= s.least {
			return
		}
		tried := 0
		for a := range s.detours(t) {
			if branch(a); tried == mostDetours-1 {
				break
			}
			tried++
		}
	}
	for _, t := range s.tasks {
		if t.canStop() {
			branch(action{task: t, stage: stopped})
		}
	}
}

func (s *search) key() string {
	key := make([]byte, 0, 2*len(s.tasks))
	for _, t := range s.tasks {
		key = append(key, byte(t.stage))
		for _, u := range t.units {
			if t.stage == onDetour && u.at != nil {
				key = binary.AppendUvarint(key, uint64(u.at.index))
			}
		}
	}
	return string(key)
}
