package roster

import (
	"encoding/binary"
	"maps"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// newFamily opens again what counted chose by default. It gives nil if there was no choice.
func (r *Roster) newFamily(app int32, chosen, spare []Identity) *family {
	owner := &r.Apps[app]
	if len(spare) == 0 && (!owner.loose || r.hasPlainSlots(app)) {
		return nil
	}
	f := &family{apps: r.withCopies(app), loose: owner.loose, wanted: map[int32]int{}}
	f.joint, f.ordered = len(f.apps) > 1, slices.ContainsFunc(f.apps, func(member int32) bool { return r.Apps[member].references.inTurn })
	traits := r.newTraits(f.apps)
	// Units that are pending go before any that runs.
	running := func(id Identity) bool { return id.Old != nil }
	if slices.ContainsFunc(spare, running) {
		spare = slices.DeleteFunc(slices.Clone(spare), func(id Identity) bool { return id.Old == nil })
	} else if f.loose {
		spare = nil
	}
	if f.loose && r.openSlots(f, traits, chosen, spare) {
		if f.exact() && len(f.classes) == 1 && len(f.open) == f.vacancies() && len(f.classes[0].slots) == len(f.open) {
			return nil // all remain, in slots that are alike
		}
		return f
	}
	f.loose = false
	for _, id := range chosen {
		if len(spare) == 0 || running(id) != running(spare[0]) || owner.references.keys[id.Key] || owner.references.slots[id.Slot] {
			f.decided = append(f.decided, id)
		} else {
			f.open = append(f.open, candidate{Identity: id})
			f.wanted[traits.quota(id.Slot)]++
		}
	}
	for _, id := range spare {
		f.open = append(f.open, candidate{Identity: id})
	}
	known := map[string]int{}
	for _, c := range f.open {
		f.addSlot(known, traits.ofSlot(c.Slot)+traits.ofKey(c.Key)+traits.ofPast(c.Key), class{quota: traits.quota(c.Slot)}, c.Slot)
	}
	f.propagate()
	return f
}

// hasPlainSlots is a quick test that nothing tells an application's slots apart.
func (r *Roster) hasPlainSlots(app int32) bool {
	refs := &r.Apps[app].references
	return len(r.Problem.Applications[app].To) <= 1 && len(refs.slots)+len(refs.copies)+len(refs.byItem) == 0 && !refs.inTurn
}

func (f *family) addSlot(known map[string]int, traits string, first class, slot int) {
	i, ok := known[traits]
	if !ok {
		i, known[traits], f.classes = len(f.classes), len(f.classes), append(f.classes, first)
	}
	c := &f.classes[i]
	c.slots, c.most = append(c.slots, slot), c.most+1
}

// openSlots lets loose units take any slot. It does nothing, and reports false, where
// the slots are all alike and the keys are not, since those are then all there is to choose.
func (r *Roster) openSlots(f *family, traits traits, chosen, spare []Identity) bool {
	refs := &r.Apps[f.apps[0]].references
	var slots []int
	for _, id := range chosen {
		slots = append(slots, id.Slot)
	}
	all := slices.Concat(slots, r.emptySlots(f, chosen, spare))
	alike := !slices.ContainsFunc(all, func(slot int) bool { return refs.slots[slot] || traits.ofSlot(slot) != traits.ofSlot(all[0]) })
	var open []candidate
	for _, id := range slices.Concat(chosen, spare) {
		c := candidate{Identity: id, named: refs.keys[id.Key]}
		c.picked = c.named || traits.ofKey(id.Key) != ""
		open = append(open, c)
	}
	if alike && !f.ordered && (f.joint || slices.ContainsFunc(open, func(c candidate) bool { return c.picked })) {
		return false
	}
	if !alike {
		slots = all
	}
	f.open, f.wanted[0], f.joint = open, len(chosen), f.joint || refs.pastByItem
	known := map[string]int{}
	for i, slot := range slots {
		trait, first := traits.ofSlot(slot), class{anyContainer: true}
		if f.ordered || refs.slots[slot] {
			trait += strconv.Itoa(slot)
		}
		if refs.slots[slot] && i < len(chosen) {
			first.least = 1
		}
		application := &r.Problem.Applications[f.apps[0]]
		if item := application.Item(slot); item != None && r.keepsContainers() {
			first.container = application.To[item].Container
			first.anyContainer = first.container == "" && followsUnit(&application.To[item])
		}
		f.addSlot(known, trait, first, slot)
	}
	f.propagate()
	return true
}

// emptySlots are those that loose units may have besides the default ones: the slots of
// the units that go, and of written items that an earlier shrink may have kept.
func (r *Roster) emptySlots(f *family, chosen, spare []Identity) []int {
	if r.Problem.ToDefinesUnits {
		return nil
	}
	written, empty := 0, map[int]bool{}
	for _, member := range f.apps {
		written = max(written, len(r.Problem.Applications[member].To))
	}
	for slot := range max(len(chosen)+len(spare), min(written, r.firstUnused(&r.Problem.Applications[f.apps[0]]))) {
		empty[slot] = true
	}
	for _, id := range chosen {
		delete(empty, id.Slot)
	}
	return slices.Sorted(maps.Keys(empty))
}

// withCopies lists an application and all that copy its keys.
func (r *Roster) withCopies(app int32) []int32 {
	apps := []int32{app}
	for i := 0; i < len(apps); i++ {
		apps = append(apps, r.Apps[apps[i]].references.copies...)
	}
	return apps
}

// traits spell what tells the slots and keys of a family apart.
type traits struct {
	*Roster
	apps  []int32
	roles [][]int32
	old   []map[string]*model.Unit // of the copies
}

func (r *Roster) newTraits(apps []int32) traits {
	t := traits{Roster: r, apps: apps}
	for i, app := range apps {
		if t.roles = append(t.roles, rolesOf(&r.Problem.Applications[app])); i > 0 {
			t.old = append(t.old, r.oldByKey(app))
		}
	}
	return t
}

func (t traits) quota(slot int) int32 {
	if !t.Problem.ToDefinesUnits {
		return 0
	}
	return t.roles[0][max(0, t.Problem.Applications[t.apps[0]].Item(slot))]
}

func (t traits) ofSlot(slot int) string {
	var text []byte
	for i, app := range t.apps {
		item := t.Problem.Applications[app].Item(slot)
		text = binary.AppendUvarint(text, uint64(t.roles[i][max(0, item)]+1))
		for _, pick := range t.Apps[app].references.byItem[item] {
			text = binary.AppendUvarint(text, uint64(pick+1))
		}
		text = append(text, 0)
	}
	return string(text)
}

// ofKey is empty for a key that no pattern picks.
func (t traits) ofKey(key string) string {
	var text []byte
	for _, app := range t.apps {
		for i, pattern := range t.Apps[app].references.patterns {
			if selection.Glob(pattern, key) {
				text = binary.AppendUvarint(binary.AppendUvarint(text, uint64(app)), uint64(i))
			}
		}
	}
	return string(text)
}

// ofPast says which copies of a key run now.
func (t traits) ofPast(key string) string {
	var text []byte
	for _, old := range t.old {
		text = strconv.AppendBool(text, t.running(old[key]) != nil)
	}
	return string(text)
}
