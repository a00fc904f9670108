package juju

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/model"
)

// layout is a plan in Juju's terms: machines, their containers, and the units of
// the bundle's own applications on them.
type layout struct {
	*bundle
	problem *model.Problem
	plan    *model.Plan
	diags   *diag.List

	hosts        map[string]*model.Host
	hostMachines []*instance // in the order that Juju makes them
	units        map[*application][]*placedUnit
	unitByName   map[string]*placedUnit
	// previous are the units of the previous plan or status, and staying those that keep their host.
	previous []model.Unit
	staying  map[string]bool
}

// instance is one operating system: a machine on a host, or a container in one.
type instance struct {
	label   string // as the plan has it: 4 or 4/lxd/2
	running bool   // the live model has it, under that label
	units   []*placedUnit

	host       *model.Host
	id         string   // of a machine, in the written bundle
	declared   *machine // nil if the user left the machine to Juju
	containers []*instance
	// tags keep MAAS from giving a bundle's machine a host that breaks a rule.
	tags []string

	parent *instance // nil unless it is a container
	kind   string    // of a container: lxd or kvm
}

type placedUnit struct {
	*model.Unit
	app   *application
	index int // among the application's units, in slot order
	on    *instance
	// runs says that the live model has it on this host already.
	runs bool
}

// writer makes a [platform.Writer] of a function that writes one file.
func (b *bundle) writer(write func(*layout) platform.File) platform.Writer {
	return func(problem *model.Problem, plan *model.Plan, diags *diag.List) []platform.File {
		if b.kubernetes {
			diags.Errorf(b.tree.Get("bundle").At(), "kubernetes", "a Kubernetes bundle has no machines to pin; deploy it as it is")
			return nil
		}
		l := newLayout(b, problem, plan, diags)
		l.checkDeployable()
		return []platform.File{write(l)}
	}
}

func newLayout(b *bundle, problem *model.Problem, plan *model.Plan, diags *diag.List) *layout {
	l := &layout{
		bundle: b, problem: problem, plan: plan, diags: diags,
		hosts: map[string]*model.Host{}, units: map[*application][]*placedUnit{}, unitByName: map[string]*placedUnit{}, staying: map[string]bool{},
	}
	for i := range problem.Hosts {
		l.hosts[problem.Hosts[i].Name] = &problem.Hosts[i]
	}
	if problem.Previous != nil {
		l.previous = problem.Previous.Units
	}
	formerHost, running := map[string]string{}, map[string]bool{}
	for i := range l.previous {
		formerHost[l.previous[i].Name()], running[l.previous[i].Machine] = l.previous[i].Host, b.live != nil
	}
	if b.live != nil {
		for id := range maps.Values(problem.Previous.LiveMachines) {
			running[id] = true
		}
	}
	for i := range plan.Units {
		unit := &plan.Units[i]
		name := unit.Name()
		l.staying[name] = formerHost[name] == unit.Host
		if app := b.appByName[unit.Application]; !app.staged {
			l.unitByName[name] = &placedUnit{Unit: unit, app: app, index: len(l.units[app]), runs: b.live != nil && l.staying[name]}
			l.units[app] = append(l.units[app], l.unitByName[name])
		}
	}
	l.gather(running)
	l.number()
	return l
}

// gather puts each unit on its instance. Applications come after those that they
// are placed on, so a container's first unit is the one that makes it.
func (l *layout) gather(running map[string]bool) {
	instances := map[string]*instance{}
	var find func(label, host string) *instance
	find = func(label, host string) *instance {
		if instances[label] != nil {
			return instances[label]
		}
		made := &instance{label: label, running: running[label], host: l.hosts[host]}
		if parts := strings.Split(label, "/"); len(parts) == 1 {
			l.hostMachines = append(l.hostMachines, made)
		} else {
			made.parent, made.kind = find(parts[0], host), parts[len(parts)-2]
			made.parent.containers = append(made.parent.containers, made)
		}
		instances[label] = made
		return made
	}
	for _, app := range slices.SortedStableFunc(slices.Values(l.apps), func(a, b *application) int { return a.depth - b.depth }) {
		for _, unit := range l.units[app] {
			unit.on = find(unit.Machine, unit.Host)
			unit.on.units = append(unit.on.units, unit)
			if item := app.to[app.item(unit.Slot)]; item.Kind == model.OnMachine {
				unit.on.top().declared = l.machineByID[item.Target]
			}
		}
	}
	slices.SortFunc(l.hostMachines, func(a, b *instance) int { return roster.CompareKeys(a.label, b.label) })
}

// number keeps the user's machine ids and counts on from the highest. On a live
// model they give way to the model's own, which --map-machines=existing matches.
func (l *layout) number() {
	taken, next := map[string]bool{}, 0
	for _, m := range l.hostMachines {
		if l.live != nil {
			m.id = m.label
			continue
		}
		if m.declared != nil {
			m.id = m.declared.id
			if number, err := strconv.ParseInt(m.id, 10, 32); err == nil {
				next = max(next, int(number)+1)
			}
		}
		for ; m.id == ""; next++ {
			if !taken[strconv.Itoa(next)] {
				m.id = strconv.Itoa(next)
			}
		}
		taken[m.id] = true
	}
}

func (i *instance) top() *instance { return cmp.Or(i.parent, i) }

// allUnits are those on a machine and in its containers.
func (i *instance) allUnits() []*placedUnit {
	units := slices.Clone(i.units)
	for _, container := range i.containers {
		units = append(units, container.units...)
	}
	return units
}

// pendingNote is the comment that names the units which a partial plan leaves out; "" if there are none.
func (l *layout) pendingNote() string {
	const longest = 20
	var names []string
	for i := range l.plan.Pending {
		names = append(names, l.plan.Pending[i].Name())
	}
	if len(names) == 0 {
		return ""
	}
	return shell.Comment(pendingPrefix+phrase.List(names, longest)+".") + "\n"
}

const pendingPrefix = "Left out for want of room: "

// isDead reports whether a host can no longer run its units, not even to let them go.
func (l *layout) isDead(host string) bool {
	return l.hosts[host] == nil || l.hosts[host].State == model.Down && !l.hosts[host].Draining
}

// systemOf is the series or base that an instance must be made with.
func (l *layout) systemOf(i *instance) system {
	needed := l.systemFor
	if i.running {
		needed = l.statedSystem // as it was written before the status said more
	}
	stating := slices.IndexFunc(i.units, func(u *placedUnit) bool { return needed(u.app) != system{} })
	switch {
	case stating >= 0 && (i.declared == nil || i.declared.system == system{} || needed(i.units[stating].app).differs(i.declared.system)):
		return needed(i.units[stating].app)
	case i.declared != nil && i.declared.system != system{}:
		return i.declared.system
	case i.declared == nil && len(i.units) == 0:
		return l.systemOf(i.containers[0])
	}
	return l.system
}

// constraintsOf gives a container's limits, or all that chose a machine's host.
// Juju adds no machine with the constraint container.
func (l *layout) constraintsOf(i *instance) constraints {
	if i.parent != nil {
		return i.units[0].app.allConstraints().without("container")
	}
	var all constraints
	if i.declared != nil {
		all = i.declared.allConstraints()
	}
	for _, part := range append([]*instance{i}, i.containers...) {
		for _, unit := range part.units {
			for _, c := range unit.app.allConstraints() {
				if part == i || c.filtersHost() {
					all = all.and(c)
				}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(resourceOf)) {
		if c := l.roomForContainers(i, key); c.amount > 0 {
			all = all.and(c)
		}
	}
	if zone := i.host.Zone; !strings.Contains(zone, ",") { // Juju would read two zones
		all = all.and(listConstraint("zones", zone))
	}
	if spaces := all.get("spaces").list(); slices.Contains(spaces, defaultSpace) { // which MAAS does not have
		all = all.without("spaces").and(listConstraint("spaces", missing(spaces, []string{defaultSpace})...))
	}
	return all.and(listConstraint("tags", i.tags...)).without("container")
}

// roomForContainers asks for as much of a resource as a machine's containers take.
func (l *layout) roomForContainers(m *instance, key string) constraint {
	resource, sum := resourceOf[key], model.Quantity(0)
	for _, container := range m.containers {
		sum = min(sum+container.units[0].app.constraints.get(key).amount, limit.Quantity)
	}
	room := min(sum/cmp.Or(l.problem.Overcommit[resource], model.One), m.host.Resources[resource]/model.One) * model.One
	if key == "root-disk" {
		room -= room % model.GiB // Juju would round it up, perhaps past the host's
	}
	return amountConstraint(key, room)
}

// allConstraints include the spaces of the application's bindings, as Juju adds them.
func (a *application) allConstraints() constraints {
	return a.constraints.and(a.bound)
}
