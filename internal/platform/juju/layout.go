package juju

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// layout is a plan in Juju's terms: machines, their containers, and the units of
// the bundle's own applications on them.
type layout struct {
	*bundle
	problem *model.Problem
	diags   *diag.List

	hostMachines []*instance // in the order that Juju makes them
	units        map[*application][]*placedUnit
	// leaving are the running units that the plan has no place for.
	leaving []*model.Unit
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

	parent *instance // nil unless it is a container
	kind   string    // of a container: lxd or kvm
}

type placedUnit struct {
	*model.Unit
	app   *application
	index int // among the application's units, in slot order
	on    *instance
	was   *model.Unit // in the live model; nil for a new unit
}

// writer makes a [platform.Writer] of a function that writes one file.
func (b *bundle) writer(write func(*layout) platform.File) platform.Writer {
	return func(problem *model.Problem, plan *model.Plan, diags *diag.List) []platform.File {
		if b.kubernetes {
			diags.Errorf(b.tree.Get("bundle").At(), "kubernetes", "a Kubernetes bundle has no machines to pin; deploy it as it is")
			return nil
		}
		return []platform.File{write(newLayout(b, problem, plan, diags))}
	}
}

func newLayout(b *bundle, problem *model.Problem, plan *model.Plan, diags *diag.List) *layout {
	l := &layout{bundle: b, problem: problem, diags: diags, units: map[*application][]*placedUnit{}}
	planned := map[string]bool{}
	for i := range plan.Units {
		unit := &plan.Units[i]
		planned[unit.Name()] = true
		if app := b.appByName[unit.Application]; !app.staged {
			l.units[app] = append(l.units[app], &placedUnit{Unit: unit, app: app, index: len(l.units[app]), was: b.live.unit(app.name, unit.Key)})
		}
	}
	running := map[string]bool{}
	if b.live != nil {
		for i := range problem.Previous.Units {
			unit := &problem.Previous.Units[i]
			if running[unit.Machine] = true; !planned[unit.Name()] {
				l.leaving = append(l.leaving, unit)
			}
		}
		for id := range maps.Values(problem.Previous.LiveMachines) {
			running[id] = true
		}
	}
	l.gather(running)
	l.number()
	if b.live == nil {
		l.reviewTakenHosts()
	}
	return l
}

// reviewTakenHosts warns where a status served only as an inventory, so that the
// output asks anew for hosts which its model holds.
func (l *layout) reviewTakenHosts() {
	listed := map[string]model.Position{}
	for _, host := range l.inModel {
		listed[host.Name] = host.At
	}
	var taken []string
	for _, m := range l.hostMachines {
		if _, ok := listed[m.host.Name]; ok {
			taken = append(taken, m.host.Name)
		}
	}
	if len(taken) > 0 {
		const shown = 3
		at := listed[taken[0]]
		l.diags.Warnf(at, "host-in-model", "this model holds %s already, and the output adds every machine anew; to build on the model, give --previous %s",
			phrase.List(taken, shown), at.File)
	}
}

// gather puts each unit on its instance. Applications come after those that they
// are placed on, so a container's first unit is the one that makes it.
func (l *layout) gather(running map[string]bool) {
	hosts, instances := map[string]*model.Host{}, map[string]*instance{}
	for i := range l.problem.Hosts {
		hosts[l.problem.Hosts[i].Name] = &l.problem.Hosts[i]
	}
	var find func(label, host string) *instance
	find = func(label, host string) *instance {
		if instances[label] != nil {
			return instances[label]
		}
		made := &instance{label: label, running: running[label], host: hosts[host]}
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

// isNew reports whether the live model lacks the unit; all are new without one.
func (u *placedUnit) isNew() bool { return u.was == nil }

func (u *placedUnit) moves() bool { return u.was != nil && u.was.Machine != u.Machine }

// systemOf is the series or base that an instance must be made with.
func (l *layout) systemOf(i *instance) system {
	switch {
	case i.declared != nil && i.declared.system != system{}:
		return i.declared.system
	case len(i.units) > 0:
		return l.systemFor(i.units[0].app)
	case i.declared == nil:
		return l.systemOf(i.containers[0])
	}
	return l.system
}

// constraintsOf gives a container's limits, or all that chose a machine's host.
func (l *layout) constraintsOf(i *instance) constraints {
	if i.parent != nil {
		return i.units[0].app.allConstraints()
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
	return all
}

// roomForContainers asks for as much of a resource as a machine's containers take.
func (l *layout) roomForContainers(m *instance, key string) constraint {
	resource, sum := resourceOf[key], 0.0
	for _, container := range m.containers {
		sum += float64(container.units[0].app.constraints.get(key).amount)
	}
	sum /= float64(cmp.Or(l.problem.Overcommit[resource], model.One)) / float64(model.One)
	return amountConstraint(key, model.Quantity(min(sum, float64(m.host.Resources[resource]))))
}

// allConstraints include the spaces of the application's bindings, as Juju adds them.
func (a *application) allConstraints() constraints {
	spaces := slices.DeleteFunc(a.bound.list(), func(space string) bool { return !validSpace.MatchString(space) })
	return a.constraints.and(listConstraint("spaces", spaces...))
}
