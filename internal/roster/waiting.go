package roster

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/model"
)

// Standing says whether a unit may be left pending.
type Standing int32

// The standings.
const (
	Running  Standing = iota // never
	Draining                 // only with its minimums kept
	Lost                     // its host is dead
	Fresh                    // it is new, or was pending before
)

// StandingOf gives the standing of a unit.
func (r *Roster) StandingOf(unit Identity) Standing {
	switch {
	case unit.Old == nil:
		return Fresh
	case r.usable(unit.Old.Host):
		return Running
	case r.dead(unit.Old.Host):
		return Lost
	}
	return Draining
}

// Split gives a copy of the roster in which units have one role only if they also
// have one trait. Those of pools, whose identities are open, stay as they are.
func (r *Roster) Split(trait func(unit int32) string) *Roster {
	type kind struct {
		role  int32
		trait string
	}
	split, roles := *r, map[kind]int32{}
	split.Units = slices.Clone(r.Units)
	for i := range split.Units {
		unit := &split.Units[i]
		k := kind{role: unit.Role}
		if unit.Pool == None {
			k.trait = trait(int32(i))
		}
		if _, known := roles[k]; !known {
			roles[k] = int32(len(roles))
		}
		unit.Role = roles[k]
	}
	return &split
}

// PartialChoice is [Roster.Choice] where units may be left pending. It then matters which
// of them run, so its exact parts have only running units in pools.
func (r *Roster) PartialChoice() *Choice {
	choice := &Choice{problem: r.Problem, families: maps.Clone(r.families)}
	for app, f := range r.families {
		if !slices.ContainsFunc(f.open, func(c candidate) bool { return r.StandingOf(c.Identity) != Running }) {
			continue
		}
		f = f.clone()

		f.joint, choice.families[app] = true, f
	}
	return choice
}

// RunningUnits counts the running units that remain by default, for each application that has a choice of units.
func (r *Roster) RunningUnits() map[*model.Application]int {
	counts := map[*model.Application]int{}
	for app := range r.Apps {
		if r.Apps[app].family == nil {
			continue
		}
		for _, unit := range r.UnitsOf(int32(app)) {
			if r.StandingOf(unit.Identity) == Running {
				counts[&r.Problem.Applications[app]]++
			}
		}
	}
	return counts
}
