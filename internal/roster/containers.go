package roster

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

// keepContainers swaps the names of a live model's units, each within its application and
// host, so that those which `to` puts in one container are those that run in one. The
// solver cannot choose this, as it sees only hosts.
func (r *Roster) keepContainers(hosts []string, identities []Identity) {
	if r.Problem.Previous == nil || !r.Problem.Previous.Live || hosts == nil {
		return
	}
	byHost := map[string][]int32{}
	for i, identity := range identities {
		if identity.Old != nil && identity.Old.Host == hosts[i] {
			byHost[hosts[i]] = append(byHost[hosts[i]], int32(i))
		}
	}
	for _, units := range byHost {
		if slices.ContainsFunc(units, func(unit int32) bool { return r.Units[unit].Container != None && r.Units[unit].Container != unit }) {
			r.matchContainers(units, identities)
		}
	}
}

// matchContainers pairs the planned containers of one host with running ones that hold the like.
func (r *Roster) matchContainers(units []int32, identities []Identity) {
	// Units of one label can take each other's names.
	label := func(unit int32) string {
		app := r.Units[unit].App
		name, own := r.Problem.Applications[app].Name, &r.Apps[app]
		if !own.loose || own.references.keys[identities[unit].Key] || len(own.references.copies)+len(own.references.byItem) > 0 {
			return name + "/" + identities[unit].Key
		}
		return name
	}
	signature := func(kind string, members []int32) string {
		labels := make([]string, len(members))
		for i, unit := range members {
			labels[i] = label(unit)
		}
		slices.Sort(labels)
		return kind + "\x00" + strings.Join(labels, "\x00")
	}
	running := map[string][]string{}
	for _, members := range groupBy(units, func(unit int32) string { return identities[unit].Old.Machine }) {
		machine := identities[members[0]].Old.Machine
		key := signature(containerType(machine), members)
		running[key] = append(running[key], machine)
	}
	settled := map[int32]bool{}
	for _, members := range groupBy(units, func(unit int32) int32 { return r.Units[unit].Container }) {
		key := signature(r.kindOf(&r.Units[members[0]]), members)
		if len(running[key]) == 0 {
			continue
		}
		at := max(0, slices.Index(running[key], identities[members[0]].Old.Machine))
		machine := running[key][at]
		running[key] = slices.Delete(running[key], at, at+1)
		for _, unit := range members {
			other := unit
			if identities[unit].Old.Machine != machine {
				other = units[slices.IndexFunc(units, func(other int32) bool {
					return !settled[other] && identities[other].Old.Machine == machine && label(other) == label(unit)
				})]
			}
			a, b := &identities[unit], &identities[other]
			a.Key, a.Old, b.Key, b.Old, settled[unit] = b.Key, b.Old, a.Key, a.Old, true
		}
	}
}

// groupBy gathers units of equal key, in order of first appearance.
func groupBy[K comparable](units []int32, key func(int32) K) (groups [][]int32) {
	index := map[K]int{}
	for _, unit := range units {
		k := key(unit)
		if _, known := index[k]; !known {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], unit)
	}
	return groups
}

// ChangesContainers reports whether a plan takes a unit of a live model out of its
// container though it keeps its host, which another choice of slots might avoid.
func (r *Roster) ChangesContainers(plan *model.Plan) bool {
	if r.Problem.Previous == nil || !r.keepsContainers() || !slices.ContainsFunc(r.Apps, func(app AppUnits) bool { return app.loose }) {
		return false
	}
	before := make(map[[3]string]string, len(r.Problem.Previous.Units))
	for _, unit := range r.Problem.Previous.Units {
		before[[3]string{unit.Application, unit.Key, unit.Host}] = unit.Machine
	}
	return slices.ContainsFunc(plan.Units, func(unit model.Unit) bool {
		machine, stays := before[[3]string{unit.Application, unit.Key, unit.Host}]
		return stays && machine != unit.Machine && containerType(machine) != ""
	})
}

// IsExact reports whether the roster's plans are plans of its problem, and it does not only relax a choice.
func (r *Roster) IsExact() bool { return r.choice == nil || r.choice.Exact() }

// WithCompany narrows a choice so that, where it can, each running unit gets a slot whose
// container has the same applications as its own. Its bounds do not hold for the whole choice.
func (c *Choice) WithCompany() *Choice {
	narrow := *c
	narrow.keepsCompany = true
	return &narrow
}

// kinds says which running units can take which places.
type kinds struct {
	ofPlace   func(*Unit) string
	ofRunning func(*model.Unit) string
}

// kindsOfContainer lists ways to tell kinds, the finest first.
func (r *Roster) kindsOfContainer() []kinds {
	byType := kinds{r.kindOf, func(unit *model.Unit) string { return containerType(unit.Machine) }}
	if r.choice == nil || !r.choice.keepsCompany {
		return []kinds{byType}
	}
	planned, running := map[int32][]string{}, map[string][]string{}
	for i := range r.Units {
		if unit := &r.Units[i]; unit.Container != None {
			planned[unit.Container] = append(planned[unit.Container], r.Problem.Applications[unit.App].Name)
		}
	}
	for _, unit := range r.Problem.Previous.Units {
		if _, known := r.Index.Find(unit.Application); known && containerType(unit.Machine) != "" {
			running[unit.Machine] = append(running[unit.Machine], unit.Application)
		}
	}
	spell := func(kind string, company []string) string {
		return kind + "\x00" + strings.Join(slices.Sorted(slices.Values(company)), "\x00")
	}
	return []kinds{{
		func(unit *Unit) string { return spell(r.kindOf(unit), planned[unit.Container]) },
		func(unit *model.Unit) string { return spell(containerType(unit.Machine), running[unit.Machine]) },
	}, byType}
}
