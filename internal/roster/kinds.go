package roster

import (
	"maps"
	"slices"
)

// kindOf is the type of container that a unit is in, or "" on the metal.
func (r *Roster) kindOf(unit *Unit) string {
	if unit.Container == None {
		return ""
	}
	owner := &r.Units[unit.Container]
	if kind := r.Placement(owner).Container; kind != "" {
		return kind
	}
	return containerType(owner.Old.Machine)
}

func (r *Roster) keepsContainers() bool { return r.Problem.ToDefinesUnits && r.Problem.Previous.Live }

// keepKinds deals the running units of a Juju application to slots of their own
// kind, since one cannot pass between the metal and a container. It does nothing,
// and reports false, if the bundle asks some of them to.
func (r *Roster) keepKinds(app int32, kinds kinds) bool {
	owner := &r.Apps[app]
	if !owner.family.loose || !r.keepsContainers() || r.choice != nil && !r.choice.Exact() {
		return false
	}
	var identities []Identity
	open := map[string][]*Unit{}
	for i := range owner.Count {
		if unit := &r.Units[owner.First+i]; owner.isOpen(unit.Key) {
			kind := kinds.ofPlace(unit)
			open[kind], identities = append(open[kind], unit), append(identities, unit.Identity)
		}
	}
	var fresh []Identity
	running := map[string][]Identity{}
	// Those that had a unit come before the spare ones, and so keep one by default.
	for _, identity := range append(identities, owner.spare...) {
		if identity.Old == nil {
			fresh = append(fresh, identity)
		} else {
			kind := kinds.ofRunning(identity.Old)
			running[kind] = append(running[kind], identity)
		}
	}
	vacant := 0
	for kind, units := range open {
		vacant += max(0, len(units)-len(running[kind]))
	}
	if vacant != len(fresh) {
		return false
	}
	for _, kind := range slices.Sorted(maps.Keys(open)) {
		for _, unit := range open[kind] {
			var next Identity
			if len(running[kind]) > 0 {
				next, running[kind] = running[kind][0], running[kind][1:]
			} else {
				next, fresh = fresh[0], fresh[1:]
			}
			unit.Key, unit.Old = next.Key, next.Old
		}
	}
	owner.spare, owner.byKey = nil, nil
	for _, kind := range slices.Sorted(maps.Keys(running)) {
		owner.spare = append(owner.spare, running[kind]...)
	}
	return true
}
