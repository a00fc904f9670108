package roster

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

type visit int8

const (
	unseen visit = iota
	underway
	finished
)

// addAllUnits gives every application its units, and reports false past the limit.
func (r *Roster) addAllUnits(settled *model.Plan) bool {
	apps, kept := r.Problem.Applications, byApplication(settled)
	total, ready := 0, 0
	for i := range r.Problem.Hosts {
		if r.Problem.Hosts[i].IsReady() {
			ready++
		}
	}
	for i := range apps {
		if total += min(r.fewestUnits(int32(i), ready), limit.Units+1); total > limit.Units {
			return r.tooMany(&apps[i])
		}
	}
	r.Units = make([]Unit, 0, total)
	for i := range apps {
		for _, app := range r.afterParents(int32(i)) {
			identities := r.identities(app, kept)
			if len(r.Units)+len(identities) > limit.Units {
				return r.tooMany(&apps[app])
			}
			r.addUnits(app, identities)
		}
	}
	return true
}

// fewestUnits is what can be told of an application's size without listing its units.
func (r *Roster) fewestUnits(app int32, readyHosts int) int {
	application := &r.Problem.Applications[app]
	if parent, ok := r.parent(app); ok {
		app, application = parent, &r.Problem.Applications[parent]
	}
	if application.Global && len(application.To) == 0 && len(r.Apps[app].references.filters) == 0 {
		return readyHosts
	}
	return application.Units
}

func (r *Roster) tooMany(app *model.Application) bool {
	r.diags.Errorf(app.At, limit.Code, "with %s the deployment has more than %d units", app.Name, limit.Units)
	r.Units, r.Apps = nil, make([]AppUnits, len(r.Apps))
	return false
}

// afterParents lists an application that has no units yet, after those that it
// copies through for-each.
func (r *Roster) afterParents(app int32) []int32 {
	var chain []int32
	for ok := true; ok && r.Apps[app].state == unseen; {
		r.Apps[app].state = underway
		chain = append(chain, app)
		application := &r.Problem.Applications[app]
		if application.ForEach == "" {
			break
		}
		if app, ok = r.Index.Find(application.ForEach); ok && r.Apps[app].state == underway {
			r.diags.Errorf(application.At, "cycle", "for-each makes a cycle: %s comes back to itself", application.Name)
		}
	}
	slices.Reverse(chain)
	return chain
}

func (r *Roster) identities(app int32, settled map[string][]*model.Unit) []Identity {
	application := &r.Problem.Applications[app]
	switch {
	case application.Members != nil:
		keys := make([]string, len(application.Members))
		for i, member := range application.Members {
			keys[i] = member.Key
		}
		return r.withKeys(app, keys)
	case application.Staged:
		var keys []string
		for _, placed := range r.previous[application.Name] {
			if (len(r.hosts) == 0 || r.usable(placed.Host)) && !r.pending[placed] && !r.Apps[app].references.retired[placed.Key] {
				keys = append(keys, placed.Key)
			}
		}
		return r.withKeys(app, keys)
	case application.Resident:
		return r.residents(app)
	case application.Global:
		return r.withKeys(app, r.globalHosts(app))
	case application.ForEach != "":
		return r.copies(app)
	case settled != nil:
		old := r.oldByKey(app)
		var identities []Identity
		for _, placed := range settled[application.Name] {
			identities = append(identities, Identity{placed.Key, placed.Slot, r.running(old[placed.Key])})
		}
		return identities
	}
	return r.choose(app)
}

// residents gives an application its previous units, with a new one for each that is retired.
func (r *Roster) residents(app int32) []Identity {
	application := &r.Problem.Applications[app]
	var keys []string
	for _, placed := range r.previous[application.Name] {
		keys = append(keys, placed.Key)
	}
	identities, next := r.withKeys(app, keys), r.firstUnused(application)
	for i := range identities {
		if r.Apps[app].references.retired[identities[i].Key] {
			identities[i].Key, identities[i].Old = strconv.Itoa(next), nil
			next++
		}
	}
	return identities
}

func (r *Roster) oldByKey(app int32) map[string]*model.Unit {
	placedUnits := r.previous[r.Problem.Applications[app].Name]
	if len(placedUnits) == 0 {
		return nil
	}
	old := make(map[string]*model.Unit, len(placedUnits))
	for _, placed := range placedUnits {
		old[placed.Key] = placed
	}
	return old
}

// withKeys gives units their previous slots, and the lowest free ones otherwise.
func (r *Roster) withKeys(app int32, keys []string) []Identity {
	old := r.oldByKey(app)
	identities := make([]Identity, len(keys))
	taken := map[int]bool{}
	for i, key := range keys {
		identities[i] = Identity{key, model.NoSlot, r.running(old[key])}
		if placed := old[key]; placed != nil && placed.Slot >= 0 && !taken[placed.Slot] {
			identities[i].Slot, taken[placed.Slot] = placed.Slot, true
		}
	}
	free := 0
	for i := range identities {
		if identities[i].Slot == model.NoSlot {
			for taken[free] {
				free++
			}
			identities[i].Slot = free
			free++
		}
	}
	return identities
}

func (r *Roster) globalHosts(app int32) []string {
	application, old := &r.Problem.Applications[app], r.oldByKey(app)
	var names []string
	for i := range r.Problem.Hosts {
		host := &r.Problem.Hosts[i]
		placed := r.running(old[host.Name])
		stays := placed != nil && placed.Host == host.Name && !application.Renewed
		refuses := func(f filter) bool {
			return (!stays || !f.rule.OnArrival) && f.pick.Has(host.Name, None) && selection.MatchesHost(host, f.rule.Hosts) != (f.rule.Kind == model.OnHosts)
		}
		admits := func(to model.Placement) bool {
			return (to.Kind != model.OnHost || to.Target == host.Name) && (to.Kind != model.InZone || to.Target == host.Zone)
		}
		if (host.IsReady() || host.State == model.Cordoned && placed != nil) &&
			!slices.ContainsFunc(r.Apps[app].references.filters, refuses) &&
			(len(application.To) == 0 || r.unfiltered("to:"+application.Name) || slices.ContainsFunc(application.To, admits)) {
			names = append(names, host.Name)
		}
	}
	return names
}

// copies gives a for-each application its parent's keys and slots.
func (r *Roster) copies(app int32) []Identity {
	parent, ok := r.Index.Find(r.Problem.Applications[app].ForEach)
	if !ok {
		return nil
	}
	owner, old := &r.Apps[app], r.oldByKey(app)
	var identities []Identity
	for _, unit := range r.UnitsOf(parent) {
		identities = append(identities, Identity{unit.Key, unit.Slot, r.running(old[unit.Key])})
	}
	for _, spare := range r.Apps[parent].spare {
		owner.spare = append(owner.spare, Identity{spare.Key, spare.Slot, r.running(old[spare.Key])})
	}
	owner.family, owner.classOf, owner.Next = r.Apps[parent].family, r.Apps[parent].classOf, r.Apps[parent].Next
	return identities
}

func (r *Roster) addUnits(app int32, identities []Identity) {
	application, owner := &r.Problem.Applications[app], &r.Apps[app]
	owner.First, owner.Count, owner.state = int32(len(r.Units)), int32(len(identities)), finished
	owner.Next = max(owner.Next, r.firstUnused(application))
	roles := rolesOf(application)
	manyRoles, itemsHaveNeeds := slices.Max(roles) > 0, slices.ContainsFunc(application.To, func(to model.Placement) bool { return to.Needs != nil })
	for i, identity := range identities {
		unit := Unit{Identity: identity, App: app, Item: int32(application.Item(identity.Slot)), Needs: application.Needs,
			Link: None, Declared: None, Root: None, Container: None, Pool: None, Singular: owner.references.keys[identity.Key]}
		if manyRoles && owner.classOf[identity.Key] == None {
			if unit.Item, unit.Role, unit.unsure = None, int32(len(roles)), true; itemsHaveNeeds {
				unit.Needs = nil
			}
		} else if unit.Item != None {
			unit.Role = roles[unit.Item]
			if needs := application.To[unit.Item].Needs; needs != nil {
				unit.Needs = needs
			}
		}
		if application.Members != nil && application.Members[i].Needs != nil {
			unit.Needs = application.Members[i].Needs
		}
		switch {
		case application.Members != nil && !application.Resident:
		case application.Staged:
			unit.Pinned = identity.Old.Host
		case application.Resident:
			if identity.Old != nil && (len(r.hosts) == 0 || r.usable(identity.Old.Host)) {
				unit.Pinned, unit.Role = identity.Old.Host, ^unit.Role
			}
		case application.Global:
			unit.Pinned = identity.Key
		}
		if number, err := strconv.Atoi(identity.Key); err == nil && !application.Global {
			owner.Next = max(owner.Next, number+1)
		}
		r.Units = append(r.Units, unit)
	}
	slices.SortFunc(r.UnitsOf(app), func(a, b Unit) int { return a.Slot - b.Slot })
}

// rolesOf numbers the items of a `to` list, equally where they say the same.
func rolesOf(app *model.Application) []int32 {
	if len(app.To) <= 1 {
		return []int32{0}
	}
	type meaning struct {
		kind                          model.PlacementKind
		target, key, container, needs string
		slot                          int
		newMachine                    bool
	}
	roles, known := make([]int32, len(app.To)), map[meaning]int32{}
	for i, to := range app.To {
		m := meaning{to.Kind, to.Target, to.Key, to.Container, "", to.Slot, to.NewMachine}
		if to.Needs != nil {
			m.needs = fmt.Sprint(to.Needs)
		}
		if _, ok := known[m]; !ok {
			known[m] = int32(len(known))
		}
		roles[i] = known[m]
	}
	return roles
}

// firstUnused is the lowest key above all that the previous plan knows of.
func (r *Roster) firstUnused(app *model.Application) int {
	if r.Problem.Previous == nil || app.Global {
		return 0
	}
	next := r.Problem.Previous.Next[app.Name]
	for _, placed := range r.previous[app.Name] {
		if number, err := strconv.Atoi(placed.Key); err == nil {
			next = max(next, number+1)
		}
	}
	return next
}
