package steps

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// builder makes a state. Only the units that change are kept in full.
type builder struct {
	*state
	problem *model.Problem
	named   map[string]*host
	// units and the rest are by application. The last is for those that the deployment no longer has.
	units     [][]listed
	changing  []*unit
	resources []string
}

// listed is a unit that runs or will. It is kept in full if it changes, or holds a port or a machine.
type listed struct {
	*model.Unit
	home *host
	full *unit
}

func newState(r *roster.Roster, minimums *availability.Minimums, plan *model.Plan, units []Unit) *state {
	b := builder{state: &state{roster: r}, problem: r.Problem, units: make([][]listed, len(r.Apps)+1)}
	b.addHosts()
	b.addUnits(units)
	b.addTasks(b.addMachines(plan))
	b.addLoads()
	b.addMinimums(minimums)
	b.addRules()
	for _, u := range b.changing {
		u.run(u.home)
	}
	return b.state
}

// addHosts leaves out the dead ones.
func (b *builder) addHosts() {
	b.hosts, b.named = make([]host, 0, len(b.problem.Hosts)), make(map[string]*host, len(b.problem.Hosts))
	for i := range b.problem.Hosts {
		if source := &b.problem.Hosts[i]; source.Runs() {
			b.hosts = append(b.hosts, host{Host: source, index: int32(len(b.hosts))})
			b.named[source.Name] = &b.hosts[len(b.hosts)-1]
		}
	}
}

func (b *builder) addUnits(units []Unit) {
	var app *model.Application
	index, name := 0, ""
	// Containers are numbered afresh in each plan, so those who stay tell which is which.
	renamed := map[[2]string]string{}
	for _, pair := range units {
		one := listed{Unit: pair.New}
		if pair.Old != nil {
			one.home = b.named[pair.Old.Host]
		}
		if pair.New == nil {
			one.Unit = pair.Old
		} else if pair.New.Host == "" && one.home == nil {
			continue // it waits, and does not run
		}
		if one.Application != name {
			index, name, app = len(b.roster.Apps), one.Application, nil
			if found, ok := b.roster.Index.Find(name); ok {
				index, app = int(found), &b.problem.Applications[found]
			}
		}
		stays := pair.Old != nil && pair.New != nil && pair.Old.Host == pair.New.Host
		if !stays || len(app.Ports) > 0 || len(app.To) > 0 || app.Staged {
			one.full = newUnit(pair, app, one)
		}
		if !stays {
			b.changing = append(b.changing, one.full)
		} else if one.full != nil {
			one.full.oldContainer, one.home.units = one.full.container, append(one.home.units, one.full)
			renamed[[2]string{pair.Old.Host, pair.Old.Machine}] = one.full.container
		}
		b.units[index] = append(b.units[index], one)
	}
	for _, u := range b.changing {
		if u.Old == nil {
			continue
		}
		// A plan that names no machines has the unit in the kind of place that it goes to.
		if u.Old.Machine == "" && u.container != "" {
			u.oldContainer = "was " + u.container
		} else if label := containerOf(u.Old); label != "" {
			if u.oldContainer = renamed[[2]string{u.Old.Host, label}]; u.oldContainer == "" {
				u.oldContainer = "was " + label
			}
		}
	}
}

func newUnit(pair Unit, app *model.Application, one listed) *unit {
	u := &unit{Unit: pair, app: app, item: itemOf(app, one.Unit), home: one.home}
	if pair.New != nil {
		u.container = containerOf(pair.New)
	}
	return u
}

func itemOf(app *model.Application, u *model.Unit) int {
	if app == nil || len(app.To) == 0 {
		return none
	}
	return app.Item(max(0, u.Slot))
}

// containerOf is a unit's machine if that is PARENT/TYPE/N, and otherwise empty.
func containerOf(u *model.Unit) string {
	if u.Machine == u.Host || strings.Count(u.Machine, "/") < 2 {
		return ""
	}
	return u.Machine
}

// addMachines numbers the machines that take whole hosts, and gives the pairs of
// changing units that `to` ties together. The second of a pair is nil if it stays.
func (b *builder) addMachines(plan *model.Plan) (ties [][2]*unit) {
	if !slices.ContainsFunc(b.problem.Applications, func(app model.Application) bool { return len(app.To) > 0 }) {
		return nil
	}
	r := roster.New(b.problem, &model.Plan{Units: slices.Concat(plan.Units, plan.Pending)})
	full := make([]*unit, len(r.Units))
	next := int32(len(b.problem.Machines) + len(r.Units))
	for app := range r.Apps {
		for _, one := range b.units[app] {
			if one.full == nil {
				continue
			}
			if i, ok := r.WithKey(int32(app), one.Key); ok && one.full.New != nil {
				full[i] = one.full
			}
			if u := one.full; u.app.Staged || u.New == nil && u.item != none && u.app.To[u.item].NewMachine {
				next++
				u.machine = next
			}
		}
	}
	type origin struct {
		machine int32
		home    *host
	}
	first := map[origin]*unit{}
	arrives := func(u *unit) bool { return u != nil && u.New.Host != "" && (u.Old == nil || u.Old.Host != u.New.Host) }
	for i, u := range full {
		if u == nil {
			continue
		}
		source := &r.Units[i]
		if declared := r.Units[source.Root].Declared; declared != roster.None {
			u.machine = 1 + declared
		} else if r.OwnsMachine(source) {
			u.machine = 1 + int32(len(b.problem.Machines)) + source.Root
		}
		switch from := (origin{source.Declared, u.home}); {
		case !arrives(u):
		case source.Link != roster.None && arrives(full[source.Link]):
			ties = append(ties, [2]*unit{u, full[source.Link]})
		case source.Link != roster.None:
			ties = append(ties, [2]*unit{u, nil})
		case source.Declared != roster.None && first[from] != nil:
			ties = append(ties, [2]*unit{u, first[from]})
		default:
			first[from] = u
		}
	}
	return ties
}

func (b *builder) addTasks(ties [][2]*unit) {
	tied := unionFind[*unit]{}
	for _, tie := range ties {
		if tie[1] != nil {
			tied.join(tie[0], tie[1])
		}
	}
	for _, u := range b.changing {
		root := tied.find(u)
		if root.task == nil {
			root.task = &task{}
			if u.New != nil && u.New.Host != "" {
				root.task.to = b.named[u.New.Host]
				root.task.to.awaited++
			}
			b.tasks = append(b.tasks, root.task)
		}
		u.task, root.task.units = root.task, append(root.task.units, u)
	}
	for _, tie := range ties {
		tie[0].task.tethered = tie[0].task.tethered || tie[1] == nil
	}
}

// addLoads works out the room that those who stay leave, of the resources that some host lists.
func (b *builder) addLoads() {
	listedByHost := model.Resources{}
	for i := range b.hosts {
		maps.Copy(listedByHost, b.hosts[i].Resources)
	}
	b.resources = slices.Sorted(maps.Keys(listedByHost))
	b.resources = slices.DeleteFunc(b.resources, func(name string) bool {
		return !slices.ContainsFunc(b.roster.Runs(), func(run [2]int32) bool { return b.roster.Units[run[0]].Needs[name] > 0 })
	})
	free := make([]model.Quantity, 0, len(b.hosts)*len(b.resources))
	for i := range b.hosts {
		for _, name := range b.resources {
			free = append(free, ground.Offer(b.problem, b.hosts[i].Host, name))
		}
		b.hosts[i].free = free[i*len(b.resources):]
	}
	for index := range b.roster.Apps {
		app := &b.problem.Applications[index]
		common, members := b.vector(app.Needs), map[string]model.Resources{}
		for _, member := range app.Members {
			members[member.Key] = member.Needs
		}
		for _, one := range b.units[index] {
			needs := common
			if own := members[one.Key]; own != nil {
				needs = b.vector(own)
			} else if item := itemOf(app, one.Unit); item != none && app.To[item].Needs != nil {
				needs = b.vector(app.To[item].Needs)
			}
			if one.changes() {
				one.full.needs = needs
				continue
			}
			for r, need := range needs {
				one.home.free[r] -= need
			}
		}
	}
}

func (one listed) changes() bool { return one.full != nil && one.full.task != nil }

func (b *builder) vector(needs model.Resources) []model.Quantity {
	vector := make([]model.Quantity, len(b.resources))
	for r, name := range b.resources {
		vector[r] = needs[name]
	}
	return vector
}

// addMinimums keeps those that count a unit which changes.
func (b *builder) addMinimums(all *availability.Minimums) {
	kept := map[int32]*minimum{}
	for _, u := range b.changing {
		source := u.source()
		for _, i := range all.Of(source.Application, source.Key) {
			if all.All[i].Planned == 0 {
				continue
			}
			if kept[i] == nil {
				kept[i] = &minimum{Minimum: &all.All[i]}
			}
			u.minimums, kept[i].tasks = append(u.minimums, kept[i]), append(kept[i].tasks, u.task)
		}
	}
	apps := map[int32]bool{}
	for _, m := range kept {
		for _, unit := range m.Units {
			apps[b.roster.Units[unit].App] = true
		}
	}
	for app := range apps {
		for _, one := range b.units[app] {
			if one.changes() {
				continue
			}
			for _, i := range all.Of(one.Application, one.Key) {
				if m := kept[i]; m != nil {
					m.up++
				}
			}
		}
	}
}

// unionFind holds disjoint sets. An item that was never joined is a set of its own.
type unionFind[T comparable] map[T]T

func (sets unionFind[T]) find(item T) T {
	root := item
	for parent, ok := sets[root]; ok; parent, ok = sets[root] {
		root = parent
	}
	for item != root {
		item, sets[item] = sets[item], root
	}
	return root
}

func (sets unionFind[T]) join(a, b T) {
	if a, b = sets.find(a), sets.find(b); a != b {
		sets[a] = b
	}
}
