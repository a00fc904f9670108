package roster

import (
	"maps"
	"slices"
)

// kindOf is the type of container that a seat is in, or "" on the metal.
func (r *Roster) kindOf(seat *Seat) string {
	if seat.Container == None {
		return ""
	}
	owner := &r.Seats[seat.Container]
	if kind := r.Placement(owner).Container; kind != "" {
		return kind
	}
	return containerType(owner.Old.Machine)
}

// keepKinds deals the running units of a Juju application to seats of their own
// kind, since one cannot pass between the metal and a container. It does nothing,
// and reports false, if the bundle asks some of them to.
func (r *Roster) keepKinds(app int32) bool {
	crew := &r.Crews[app]
	if !crew.loose || !r.Problem.NumberMachines || !r.Problem.Previous.Live {
		return false
	}
	var identities []Identity
	open := map[string][]*Seat{}
	for i := range crew.Count {
		if seat := &r.Seats[crew.First+i]; !crew.wants.keys[seat.Key] {
			open[r.kindOf(seat)], identities = append(open[r.kindOf(seat)], seat), append(identities, seat.Identity)
		}
	}
	var fresh []Identity
	running := map[string][]Identity{}
	// Those that had a seat come before the spare ones, and so keep one by default.
	for _, identity := range append(identities, crew.spare...) {
		if identity.Old == nil {
			fresh = append(fresh, identity)
		} else {
			kind := containerType(identity.Old.Machine)
			running[kind] = append(running[kind], identity)
		}
	}
	vacant := 0
	for kind, seats := range open {
		vacant += max(0, len(seats)-len(running[kind]))
	}
	if vacant != len(fresh) {
		return false
	}
	for _, kind := range slices.Sorted(maps.Keys(open)) {
		for _, seat := range open[kind] {
			var next Identity
			if len(running[kind]) > 0 {
				next, running[kind] = running[kind][0], running[kind][1:]
			} else {
				next, fresh = fresh[0], fresh[1:]
			}
			seat.Key, seat.Old = next.Key, next.Old
		}
	}
	crew.spare, crew.byKey = nil, nil
	for _, kind := range slices.Sorted(maps.Keys(running)) {
		crew.spare = append(crew.spare, running[kind]...)
	}
	return true
}
