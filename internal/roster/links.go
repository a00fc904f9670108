package roster

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/model"
)

// link resolves each seat's `to` item, then follows the chains to their ends.
func (r *Roster) link() {
	declared := make(map[string]int32, len(r.Problem.Machines))
	for i, machine := range r.Problem.Machines {
		declared[machine.ID] = int32(i)
	}
	turns := map[[2]int32]int32{}
	for i := range r.Seats {
		seat := &r.Seats[i]
		switch to := r.Placement(seat); to.Kind {
		case model.OnMachine:
			if machine, ok := declared[to.Target]; ok {
				seat.Declared, seat.Singular = machine, true
			} else {
				r.diags.Errorf(to.At, "unknown-name", "there is no machine %s", to.Target)
			}
		case model.OnUnit, model.OnSlot, model.InTurn:
			if target, ok := r.target(seat, to, turns); ok {
				seat.Link, seat.Singular, r.Seats[target].Singular = target, true, true
			}
		}
	}
	r.shareStagedContainers()
	state := make([]visit, len(r.Seats))
	var chain []int32
	for i := range r.Seats {
		chain = r.follow(int32(i), state, chain[:0])
	}
}

func (r *Roster) target(seat *Seat, to *model.Placement, turns map[[2]int32]int32) (int32, bool) {
	app, ok := r.Index.Find(to.Target)
	if !ok || r.DependsOnHosts(app) {
		return None, false
	}
	crew, slot := &r.Crews[app], to.Slot
	if crew.Count == 0 {
		r.diags.Errorf(to.At, "no-such-unit", "%s cannot go to %s, which has no units", r.Problem.Applications[seat.App].Name, to.Target)
		return None, false
	}
	switch to.Kind {
	case model.InTurn:
		pair := [2]int32{seat.App, app}
		turns[pair]++
		return crew.First + (turns[pair]-1)%crew.Count, true
	case model.OnUnit:
		if target, ok := r.WithKey(app, to.Key); ok {
			return target, true
		}
		if r.Problem.Applications[app].Staged && r.oldByKey(app)[to.Key] != nil {
			r.diags.Errorf(to.At, "no-such-unit", "%s cannot go to %s/%s, which is lost or retired and is not replaced",
				r.Problem.Applications[seat.App].Name, to.Target, to.Key)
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
			r.listSeats(app, func(seat Seat) string { return strconv.Itoa(seat.Slot) }))
	}
	return target, ok
}

// DependsOnHosts reports whether an application's units are unknown for want of
// an inventory.
func (r *Roster) DependsOnHosts(app int32) bool {
	if len(r.hosts) > 0 || r.Crews[app].Count > 0 {
		return false
	}
	for range r.Crews {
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
	for i := range r.Seats {
		if seat := &r.Seats[i]; r.Problem.Applications[seat.App].Staged && containerType(seat.Old.Machine) != "" {
			if _, ok := owners[seat.Old.Machine]; !ok {
				owners[seat.Old.Machine] = int32(i)
			}
			seat.Container = owners[seat.Old.Machine]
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

// follow sets Root and Container along the chain from a seat. A cycle is
// reported and cut.
func (r *Roster) follow(start int32, state []visit, chain []int32) []int32 {
	for at := start; at != None && state[at] == unseen; at = r.Seats[at].Link {
		state[at] = underway
		chain = append(chain, at)
		if next := r.Seats[at].Link; next != None && state[next] == underway {
			r.reportCycle(chain[slices.Index(chain, next):])
			r.Seats[at].Link = None
		}
	}
	for _, at := range slices.Backward(chain) {
		seat := &r.Seats[at]
		state[at], seat.Root = finished, at
		if seat.Link != None {
			seat.Root, seat.Container = r.Seats[seat.Link].Root, r.Seats[seat.Link].Container
		}
		if r.Placement(seat).Container != "" {
			seat.Container = at
		}
	}
	return chain
}

func (r *Roster) reportCycle(cycle []int32) {
	const longest = 8
	var names []string
	for _, seat := range cycle[:min(len(cycle), longest)] {
		names = append(names, r.Name(seat))
	}
	if len(cycle) > longest {
		names = append(names, "…")
	}
	r.diags.Errorf(r.Placement(&r.Seats[cycle[0]]).At, "cycle", "these placements make a cycle: %s → %s; one of the units needs a place of its own",
		strings.Join(names, " → "), names[0])
}

// OwnsMachine reports whether a seat's chain ends on a machine of the deployment's own.
func (r *Roster) OwnsMachine(seat *Seat) bool {
	root := &r.Seats[seat.Root]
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
	for i := range r.Seats {
		if seat := &r.Seats[i]; r.Seats[seat.Root].Pinned != "" {
			guests[stay{seat.App, r.Seats[seat.Root].Pinned}]++
		}
	}
	for i := range r.Seats {
		if seat := &r.Seats[i]; r.OwnsMachine(seat) && !counted[seat.App] {
			counted[seat.App] = true
			for _, unit := range r.previous[r.Problem.Applications[seat.App].Name] {
				guests[stay{seat.App, unit.Host}]--
				taken[unit.Host] = taken[unit.Host] || guests[stay{seat.App, unit.Host}] < 0
			}
		}
	}
	for _, seat := range r.Seats {
		if len(counted) > 0 && r.Problem.Applications[seat.App].Staged && !taken[seat.Pinned] {
			taken[seat.Pinned] = true
			r.Reserved = append(r.Reserved, seat.Pinned)
		}
	}
}
