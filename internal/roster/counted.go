package roster

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/model"
)

// counted gives the keys and slots of an application that only says how many
// units it has.
func (r *Roster) counted(app int32) []Identity {
	application, owner := &r.Problem.Applications[app], &r.Apps[app]
	owner.Next = r.firstUnused(application)
	holders := r.holders(app)
	if len(r.previous[application.Name]) == 0 && len(owner.references.retired) == 0 {
		return holders
	}
	var chosen []Identity
	for _, slot := range r.chooseSlots(app, holders) {
		chosen = append(chosen, Identity{Slot: slot})
	}
	for _, holder := range holders {
		i, kept := slices.BinarySearchFunc(chosen, holder.Slot, func(id Identity, slot int) int { return id.Slot - slot })
		switch {
		case owner.references.retired[holder.Key]:
		case kept:
			chosen[i] = holder
		default:
			owner.spare = append(owner.spare, holder)
		}
	}
	for i := range chosen {
		switch {
		case chosen[i].Key != "":
		case len(owner.spare) > 0:
			// The files now ask for a slot that a shrink left empty. A running unit
			// changes slot, which beats removing one to add another.
			chosen[i].Key, chosen[i].Old = owner.spare[0].Key, owner.spare[0].Old
			owner.spare = owner.spare[1:]
		default:
			chosen[i].Key = strconv.Itoa(owner.Next)
			owner.Next++
		}
	}
	return chosen
}

// holders are the previous units with their slots, or else a first set of units.
func (r *Roster) holders(app int32) []Identity {
	application, owner := &r.Problem.Applications[app], &r.Apps[app]
	old := r.previous[application.Name]
	if len(old) == 0 {
		fresh := make([]Identity, application.Units)
		for slot := range fresh {
			fresh[slot] = Identity{Key: strconv.Itoa(owner.Next), Slot: slot}
			owner.Next++
		}
		return fresh
	}
	keys := make([]string, len(old))
	for i, placed := range old {
		keys[i] = placed.Key
		owner.loose = owner.loose || placed.Slot < 0
	}
	return r.withKeys(app, keys)
}

// chooseSlots picks the slots to fill, in order. Each role gets as many as a
// first plan would give it.
func (r *Roster) chooseSlots(app int32, holders []Identity) []int {
	application, owner := &r.Problem.Applications[app], &r.Apps[app]
	roles := rolesOf(application)
	role := func(slot int) int32 { return roles[max(0, application.Item(slot))] }
	quota := map[int32]int{}
	for slot := range application.Units {
		quota[role(slot)]++
	}
	chosen := map[int]bool{}
	choose := func(slot int) {
		if !chosen[slot] && quota[role(slot)] > 0 {
			chosen[slot] = true
			quota[role(slot)]--
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(owner.references.slots)) {
		if slot < application.Units {
			choose(slot)
		}
	}
	rank := func(holder Identity) int {
		switch {
		case owner.references.slots[holder.Slot]:
			return 0
		case owner.references.retired[holder.Key]:
			return 3
		case owner.references.keys[holder.Key]:
			return 0
		case holder.Old != nil && r.usable(holder.Old.Host) && !owner.references.stranded[holder.Key] || owner.loose && len(holders) <= application.Units:
			return 1
		}
		return 2
	}
	ranked := slices.SortedFunc(slices.Values(holders), func(a, b Identity) int { return cmp.Or(rank(a)-rank(b), a.Slot-b.Slot) })
	for _, holder := range ranked {
		choose(holder.Slot)
	}
	for slot := range application.Units {
		choose(slot)
	}
	return slices.Sorted(maps.Keys(chosen))
}

// pool opens to the solver the choices that counted made by default.
func (r *Roster) pool() {
	for app := range r.Apps {
		owner, application := &r.Apps[app], &r.Problem.Applications[app]
		if !owner.loose && len(owner.spare) == 0 {
			continue
		}
		// A copy follows its parent into any slot, so it is as free as a loose unit.
		loose := owner.loose || application.ForEach != ""
		byKind, roles := r.keepKinds(int32(app)), rolesOf(application)
		type class struct {
			role int32
			kind string
		}
		pools := map[class]int32{}
		poolOf := func(slot int, kind string) int32 {
			var c class
			if byKind {
				c.kind = kind
			} else if !loose {
				c.role = roles[max(0, application.Item(slot))]
			}
			if _, ok := pools[c]; !ok {
				pools[c] = int32(len(r.Pools))
				r.Pools = append(r.Pools, Pool{Loose: loose})
			}
			return pools[c]
		}
		units := r.UnitsOf(int32(app))
		for i := range units {
			if unit := &units[i]; !owner.references.keys[unit.Key] && (loose || !owner.references.slots[unit.Slot]) {
				unit.Pool = poolOf(unit.Slot, r.kindOf(unit))
			}
		}
		for _, spare := range owner.spare {
			if spare.Old != nil {
				pool := poolOf(spare.Slot, containerType(spare.Old.Machine))
				r.Pools[pool].Spare = append(r.Pools[pool].Spare, spare)
			}
		}
	}
}

// Entangled reports whether choosing among pooled units can change what other
// units are or follow. A plan is then a proposal, to be solved again as settled.
func (r *Roster) Entangled() bool {
	shrinks := slices.ContainsFunc(r.Pools, func(pool Pool) bool { return len(pool.Spare) > 0 && !pool.Loose })
	inTurn := func(to model.Placement) bool { return to.Kind == model.InTurn }
	for app := range r.Apps {
		application, owner := &r.Problem.Applications[app], &r.Apps[app]
		if application.ForEach != "" && (owner.loose || len(owner.spare) > 0) || shrinks && slices.ContainsFunc(application.To, inTurn) {
			return len(r.Pools) > 0
		}
	}
	return false
}
