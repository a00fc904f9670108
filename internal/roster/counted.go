package roster

import (
	"maps"
	"slices"
	"strconv"
)

// counted gives the keys and slots that an application which counts its units has
// by default, and the previous units that then go.
func (r *Roster) counted(app int32) (chosen, spare []Identity) {
	application, owner := &r.Problem.Applications[app], &r.Apps[app]
	owner.Next = r.firstUnused(application)
	holders := r.holders(app)
	if len(r.previous[application.Name]) == 0 && len(owner.references.retired) == 0 {
		return holders, nil
	}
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
			spare = append(spare, holder)
		}
	}
	for i := range chosen {
		switch {
		case chosen[i].Key != "":
		case len(spare) > 0:
			// The files now ask for a slot that a shrink left empty. A running unit
			// changes slot, which beats removing one to add another.
			chosen[i].Key, chosen[i].Old, spare = spare[0].Key, spare[0].Old, spare[1:]
		default:
			chosen[i].Key = strconv.Itoa(owner.Next)
			owner.Next++
		}
	}
	return chosen, spare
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

// chooseSlots picks the slots to fill, in order. Each role gets as many as a first plan
// would give it, if the items define the units or that costs no unit its place.
func (r *Roster) chooseSlots(app int32, holders []Identity) []int {
	application, owner := &r.Problem.Applications[app], &r.Apps[app]
	roles := rolesOf(application)
	role := func(slot int) int32 { return roles[max(0, application.Item(slot))] }
	quota := map[int32]int{}
	for slot := range application.Units {
		quota[role(slot)]++
	}
	chosen := map[int]bool{}
	choose := func(slot int, byQuota bool) {
		if !chosen[slot] && len(chosen) < application.Units && (quota[role(slot)] > 0 || !byQuota && !r.Problem.ToDefinesUnits) {
			chosen[slot] = true
			quota[role(slot)]--
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(owner.references.slots)) {
		if slot < application.Units {
			choose(slot, false)
		}
	}
	rank := func(holder Identity) int {
		switch {
		case owner.references.slots[holder.Slot]:
			return 0
		case owner.references.retired[holder.Key]:
			return 4
		case owner.references.keys[holder.Key]:
			return 0
		case owner.loose && len(holders) <= application.Units:
			return 1
		case holder.Old == nil:
			return 3
		case r.usable(holder.Old.Host) && !owner.references.stranded[holder.Key]:
			return 1
		}
		return 2
	}
	var ranked [5][]int
	for _, holder := range holders {
		ranked[rank(holder)] = append(ranked[rank(holder)], holder.Slot)
	}
	for _, slots := range ranked {
		slices.Sort(slots)
		for _, byQuota := range []bool{true, false} {
			for _, slot := range slots {
				choose(slot, byQuota)
			}
		}
	}
	for slot := range application.Units {
		choose(slot, false)
	}
	return slices.Sorted(maps.Keys(chosen))
}
