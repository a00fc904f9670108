package roster

import (
	"slices"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// choose gives the keys and slots of an application that only says how many units it has.
func (r *Roster) choose(app int32) []Identity {
	chosen, spare := r.counted(app)
	var f *family
	if r.choice != nil {
		f = r.choice.families[app]
	} else if f = r.newFamily(app, chosen, spare); f != nil {
		if r.families[app] = f; !f.exact() {
			f = f.round(nil, nil)
		}
	}
	if f == nil {
		return chosen
	}
	owner := &r.Apps[app]
	owner.family, owner.classOf = f, map[string]int{}
	identities := slices.Clone(f.decided)
	filled, unplaced := f.places()
	for _, p := range filled {
		identities, owner.classOf[p.Key] = append(identities, p.Identity), p.class
	}
	for _, p := range unplaced {
		owner.spare, owner.classOf[p.Key] = append(owner.spare, p.Identity), p.class
	}
	return identities
}

// isOpen reports whether it is undecided if the unit with a key remains, or in which slot.
func (a *AppUnits) isOpen(key string) bool {
	_, open := a.classOf[key]
	return open
}

// pool lets the solver decide what is open.
func (r *Roster) pool() {
	ways := r.kindsOfContainer()
	for app := range r.Apps {
		owner := &r.Apps[app]
		if len(owner.classOf) == 0 {
			continue
		}
		way := slices.IndexFunc(ways, func(way kinds) bool { return r.keepKinds(int32(app), way) })
		kinds, byKind, byClass := ways[max(0, way)], way >= 0, !owner.family.loose && owner.family.counted()
		type poolKey struct {
			class int
			kind  string
		}
		pools := map[poolKey]int32{}
		poolOf := func(key, kind string) int32 {
			var k poolKey
			if byKind {
				k.kind = kind
			} else if byClass {
				k.class = owner.classOf[key]
			}
			if _, ok := pools[k]; !ok {
				pools[k] = int32(len(r.Pools))
				r.Pools = append(r.Pools, Pool{Loose: owner.family.loose})
			}
			return pools[k]
		}
		units := r.UnitsOf(int32(app))
		for i := range units {
			if unit := &units[i]; owner.isOpen(unit.Key) {
				unit.Pool = poolOf(unit.Key, kinds.ofPlace(unit))
			}
		}
		for _, spare := range owner.spare {
			kind := ""
			if spare.Old != nil {
				kind = kinds.ofRunning(spare.Old)
			}
			pool := poolOf(spare.Key, kind)
			r.Pools[pool].Spare = append(r.Pools[pool].Spare, spare)
		}
	}
}

// isUnsure reports whether the unit that an item aims at depends on what is open.
func (r *Roster) isUnsure(follower int32, to *model.Placement) bool {
	target, ok := r.Index.Find(to.Target)
	switch {
	case !ok:
		return false
	case to.Kind == model.OnUnit:
		return r.Apps[target].isOpen(to.Key)
	case to.Kind != model.InTurn || r.followsNamesake(follower):
		return false
	}
	return r.Apps[follower].unordered() || r.Apps[target].unordered()
}

func (a *AppUnits) unordered() bool { return a.family != nil && !a.family.keepsOrder() }

// relax drops from the roster's problem the rules whose units or domains depend on what is
// open. It reports false if the moves that a pool counts might then be too many.
func (r *Roster) relax() bool {
	// A pool counts a move for each place that it can fill with a unit that runs.
	runs := make([][2]bool, len(r.Pools))
	note := func(pool int32, id Identity) {
		runs[pool][0], runs[pool][1] = runs[pool][0] || id.Old == nil, runs[pool][1] || id.Old != nil
	}
	regionless := map[int32]bool{}
	for i := range r.Units {
		unit := &r.Units[i]
		if unit.Pool != None {
			note(unit.Pool, unit.Identity)
		}
		if unit.unsure {
			regionless[unit.App], r.Reserved = regionless[unit.App] || unit.Item == None, nil
		}
	}
	for pool := range r.Pools {
		for _, spare := range r.Pools[pool].Spare {
			note(int32(pool), spare)
		}
		if len(r.Pools[pool].Spare) > 0 && runs[pool] == [2]bool{true, true} {
			return false
		}
	}
	relaxed := *r.Problem
	relaxed.Rules = slices.DeleteFunc(slices.Clone(relaxed.Rules), func(rule model.Rule) bool {
		subjects := r.Index.Select(rule.Units)
		if !slices.ContainsFunc(slices.Concat(subjects, r.Index.Select(rule.Others)), func(pick selection.Pick) bool { return r.picksUnsure(&rule, pick) }) {
			return false
		}
		for _, pick := range subjects {
			regionless[pick.App] = regionless[pick.App] || isHardHostRule(&rule)
		}
		return true
	})
	relaxed.Rules = slices.DeleteFunc(relaxed.Rules, func(rule model.Rule) bool {
		return rule.Kind == model.Spread && slices.ContainsFunc(r.Index.Select(rule.Units), func(pick selection.Pick) bool { return regionless[pick.App] })
	})
	r.Problem = &relaxed
	return true
}

// picksUnsure reports whether what is open decides which units a pick has, or where they were.
func (r *Roster) picksUnsure(rule *model.Rule, pick selection.Pick) bool {
	owner := &r.Apps[pick.App]
	if len(owner.classOf) == 0 {
		return false
	}
	return slices.ContainsFunc(pick.Only, func(term model.Term) bool {
		switch f := owner.family; {
		case term.Kind == model.PlacedBy:
			return !f.counted() || f.loose && dependsOnPast(rule)
		case isPattern(term.Value):
			return !f.counted() || f.anyPicked()
		default:
			return owner.isOpen(term.Value)
		}
	})
}
