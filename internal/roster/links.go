package roster

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/model"
)

// link resolves each unit's `to` item, then follows the chains to their ends.
func (r *Roster) link() {
	declared := make(map[string]int32, len(r.Problem.Machines))
	for i, machine := range r.Problem.Machines {
		declared[machine.ID] = int32(i)
	}
	turns := map[[2]int32]int32{}
	for i := range r.Units {
		unit := &r.Units[i]
		switch to := r.Placement(unit); to.Kind {
		case model.Anywhere, model.OnHost, model.InZone:
		case model.OnMachine:
			if machine, ok := declared[to.Target]; ok {
				unit.Declared, unit.Singular = machine, true
			} else {
				r.diags.Errorf(to.At, "unknown-name", "there is no machine %s", to.Target)
			}
		case model.OnUnit, model.OnSlot, model.InTurn:
			if r.isUnsure(unit.App, to) {
				unit.unsure = true
			} else if target, ok := r.target(unit, to, turns); ok {
				unit.Link, unit.Singular, r.Units[target].Singular = target, true, true
			}
		}
	}
	r.shareStagedContainers()
	state := make([]visit, len(r.Units))
	var chain []int32
	for i := range r.Units {
		chain = r.follow(int32(i), state, chain[:0])
	}
}

func followsUnit(to *model.Placement) bool {
	return to.Kind == model.OnUnit || to.Kind == model.OnSlot || to.Kind == model.InTurn
}

func (r *Roster) target(unit *Unit, to *model.Placement, turns map[[2]int32]int32) (int32, bool) {
	app, ok := r.Index.Find(to.Target)
	if !ok || r.DependsOnHosts(app) {
		return None, false
	}
	owner, slot := &r.Apps[app], to.Slot
	if owner.Count == 0 {
		r.diags.Errorf(to.At, "no-such-unit", "%s cannot go to %s, which has no units", r.Problem.Applications[unit.App].Name, to.Target)
		return None, false
	}
	switch to.Kind {
	case model.Anywhere, model.OnHost, model.InZone, model.OnMachine, model.OnSlot:
	case model.InTurn:
		pair := [2]int32{unit.App, app}
		turns[pair]++
		return owner.First + (turns[pair]-1)%owner.Count, true
	case model.OnUnit:
		if target, ok := r.WithKey(app, to.Key); ok {
			return target, true
		}
		if r.Problem.Applications[app].Staged && r.oldByKey(app)[to.Key] != nil {
			r.diags.Errorf(to.At, "no-such-unit", "%s cannot go to %s/%s, which is lost or retired and is not replaced",
				r.Problem.Applications[unit.App].Name, to.Target, to.Key)
			return None, false
		}
		number, err := strconv.Atoi(to.Key)
		if !to.OrSlot || err != nil {
			r.noSuchUnit(to.At, app, to.Key, "; "+to.Target+"=N follows a slot and outlives its unit")
			return None, false
		}
		slot = number
	}
	target, ok := r.InSlot(app, slot)
	if !ok {
		r.diags.Errorf(to.At, "no-such-slot", "%s has no slot %d, only %s", to.Target, slot,
			r.listUnits(app, func(unit Unit) string { return strconv.Itoa(unit.Slot) }))
	}
	return target, ok
}

// DependsOnHosts reports whether an application's units are unknown for want of
// an inventory.
func (r *Roster) DependsOnHosts(app int32) bool {
	if len(r.hosts) > 0 || r.Apps[app].Count > 0 {
		return false
	}
	for range r.Apps {
		application := &r.Problem.Applications[app]
		parent, ok := r.Index.Find(application.ForEach)
		if !ok {
			return application.Global
		}
		app = parent
	}
	return false
}

// shareStagedContainers gives staged units the containers that they run in.
func (r *Roster) shareStagedContainers() {
	owners := map[string]int32{}
	for i := range r.Units {
		if unit := &r.Units[i]; r.Problem.Applications[unit.App].Staged && containerType(unit.Old.Machine) != "" {
			if _, ok := owners[unit.Old.Machine]; !ok {
				owners[unit.Old.Machine] = int32(i)
			}
			unit.Container = owners[unit.Old.Machine]
		}
	}
}

// containerType is the TYPE of a machine called PARENT/TYPE/N, or "".
func containerType(machine string) string {
	parts := strings.Split(machine, "/")
	if len(parts) < 3 {
		return ""
	}
	return parts[len(parts)-2]
}

// follow sets Root and Container along the chain from a unit. A cycle is
// reported and cut.
func (r *Roster) follow(start int32, state []visit, chain []int32) []int32 {
	for at := start; at != None && state[at] == unseen; at = r.Units[at].Link {
		state[at] = underway
		chain = append(chain, at)
		if next := r.Units[at].Link; next != None && state[next] == underway {
			r.reportCycle(chain[slices.Index(chain, next):])
			r.Units[at].Link = None
		}
	}
	for _, at := range slices.Backward(chain) {
		unit := &r.Units[at]
		state[at], unit.Root = finished, at
		if unit.Link != None {
			unit.Root, unit.Container = r.Units[unit.Link].Root, r.Units[unit.Link].Container
		}
		if r.Placement(unit).Container != "" {
			unit.Container = at
		}
	}
	return chain
}

func (r *Roster) reportCycle(cycle []int32) {
	const longest = 8
	var names []string
	for _, unit := range cycle[:min(len(cycle), longest)] {
		names = append(names, r.Name(unit))
	}
	if len(cycle) > longest {
		names = append(names, "…")
	}
	r.diags.Errorf(r.Placement(&r.Units[cycle[0]]).At, "cycle", "these placements make a cycle: %s → %s; one of the units needs a place of its own",
		strings.Join(names, " → "), names[0])
}

// OwnsMachine reports whether a unit's chain ends on a machine of the deployment's own.
func (r *Roster) OwnsMachine(unit *Unit) bool {
	root := &r.Units[unit.Root]
	return root.Declared != None || r.Placement(root).NewMachine
}

// reserve finds the hosts that staged units keep. A host that the deployment's
// own machine already shares with them is that machine's.
func (r *Roster) reserve() {
	taken, counted := map[string]bool{}, map[int32]bool{}
	// Units that follow a staged one are its guests, and give no claim to its host.
	type stay struct {
		app  int32
		host string
	}
	guests := map[stay]int{}
	for i := range r.Units {
		if unit := &r.Units[i]; r.Units[unit.Root].Pinned != "" {
			guests[stay{unit.App, r.Units[unit.Root].Pinned}]++
		}
	}
	for i := range r.Units {
		if unit := &r.Units[i]; r.OwnsMachine(unit) && !counted[unit.App] {
			counted[unit.App] = true
			for _, placed := range r.previous[r.Problem.Applications[unit.App].Name] {
				guests[stay{unit.App, placed.Host}]--
				taken[placed.Host] = taken[placed.Host] || guests[stay{unit.App, placed.Host}] < 0
			}
		}
	}
	for _, unit := range r.Units {
		if len(counted) > 0 && r.Problem.Applications[unit.App].Staged && !taken[unit.Pinned] {
			taken[unit.Pinned] = true
			r.Reserved = append(r.Reserved, unit.Pinned)
		}
	}
}
