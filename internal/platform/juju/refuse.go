package juju

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// shown is how many names of a list a message gives.
const shown = 3

// refuse reports why the output would not deploy the plan, and so is not written.
func (l *layout) refuse(at model.Position, format string, args ...any) {
	l.diags.Errorf(at, "not-written", format, args...)
}

// checkDeployable refuses what none of the outputs could deploy.
func (l *layout) checkDeployable() {
	if overrides := l.tree.Get("overrides"); l.dialect == deployerDialect && len(overrides.Entries()) > 0 {
		l.refuse(overrides.At(), "Juju has no overrides, and only the charms know which options they have; move these to the services' options")
	}
	for _, app := range l.apps {
		if !app.staged {
			l.checkApplication(app)
		}
	}
	for _, m := range l.machines {
		l.checkAnnotations(m.body)
	}
	if l.live == nil {
		l.checkHostsAreFree()
		return
	}
	if l.live.gap.Line > 0 {
		l.refuse(l.live.gap, "the status does not say where all units are, so the output could add them twice; take it again once each has a machine")
	}
	l.checkHostsAreListed()
	l.checkStagedUnitsStay()
	l.checkUnitsKeepTheirMachines()
	for _, m := range l.hostMachines {
		l.checkOneSystem(m)
		for _, container := range m.containers {
			l.checkOneSystem(container)
			l.checkRunningContainer(container)
		}
	}
}

// checkApplication refuses what reading only warns of, because Juju finds it once it deploys.
func (l *layout) checkApplication(app *application) {
	charm := app.body.Get("charm").Text()
	if !validName.MatchString(app.name) {
		l.refuse(app.at(), "Juju would not deploy an application called %q; rename it", app.name)
	}
	for _, space := range app.bound.list() {
		if !validSpace.MatchString(space) {
			l.refuse(app.body.Get("bindings").At(), "Juju would find no space %q for %s; call it as juju spaces does", space, app.name)
		}
	}
	l.checkAnnotations(app.body)
	if len(l.units[app]) > 0 && isSubordinate(app.body) && !isPath(charm) && !l.live.app(app.name).Get("units").Exists() {
		l.refuse(app.countAt(), "Juju would not deploy the subordinate charm %s with units of its own; take away %s's num_units and `to`", charm, app.name)
	}
	if branch := app.body.Get("branch"); l.dialect == deployerDialect && branch.Text() != "" && charm == app.name && !l.live.runs(app.name) {
		l.refuse(branch.At(), "Juju fetches no branch, and would take Charmhub's %s for it; check the branch out, and give its path as charm", charm)
	}
}

func (l *layout) checkAnnotations(owner yamlnode.Tree) {
	for _, note := range owner.Get("annotations").Entries() {
		if strings.Contains(note.Name(), ".") {
			l.refuse(note.KeyPos(), "Juju would not set the annotation %q; rename it without a dot", note.Name())
		}
	}
}

// checkHostsAreFree refuses to ask anew for hosts that a model holds, where its
// status served only as an inventory.
func (l *layout) checkHostsAreFree() {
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
	if len(taken) > 0 && len(l.previous) == 0 {
		at := listed[taken[0]]
		l.diags.Errorf(at, "host-in-model", "this model holds %s already, and the output would add every machine anew; to build on the model, give --previous %s",
			phrase.List(taken, shown), at.File)
	}
}

// checkHostsAreListed refuses to remove units only because no inventory has their host.
func (l *layout) checkHostsAreListed() {
	unlisted := map[string]bool{}
	for i := range l.previous {
		if host := l.previous[i].Host; l.hosts[host] == nil {
			unlisted[host] = true
		}
	}
	if len(unlisted) > 0 {
		status := l.previous[0].At.File
		l.refuse(model.Position{File: status}, "the output would remove every unit from %s, which no inventory lists; name %s among the files too, and any dead host after --down",
			phrase.List(slices.Sorted(maps.Keys(unlisted)), shown), status)
	}
}

// checkStagedUnitsStay refuses to destroy a running unit that nothing can replace, as the bundle leaves its application out.
func (l *layout) checkStagedUnitsStay() {
	for i := range l.previous {
		if old := &l.previous[i]; l.appByName[old.Application].staged && !l.staying[old.Name()] && !l.isDead(old.Host) && l.hosts[old.Host].Draining {
			l.refuse(old.At, "emptying %s would destroy %s, which the bundle cannot replace; add %s to the bundle, or remove the unit yourself first",
				old.Host, old.Name(), old.Application)
		}
	}
}

// checkUnitsKeepTheirMachines refuses a unit that keeps its host, and so is no change
// to the plan, but not its kind of machine or those that it shares a container with.
func (l *layout) checkUnitsKeepTheirMachines() {
	var before, after []*model.Unit
	for i := range l.previous {
		if old := &l.previous[i]; l.staying[old.Name()] && old.Machine != "" && l.unitByName[old.Name()] != nil {
			before, after = append(before, old), append(after, l.unitByName[old.Name()].Unit)
		}
	}
	// Units of one application on one host may have swapped slots, which changes nothing.
	had, has, surplus := describeMachines(before), describeMachines(after), map[string]int{}
	for i := range before {
		surplus[had[i]]++
		surplus[has[i]]--
	}
	for i, old := range before {
		if surplus[had[i]] > 0 && had[i] != has[i] {
			l.refuse(l.appByName[old.Application].at(), "%s runs on %s, and Juju cannot shift it to %s, where `to` now puts it; restore its `to`, or replace it with --retire %[1]s",
				old.Name(), old.Machine, after[i].Machine)
		}
	}
}

// describeMachines says of each unit where it is, in words that do not depend on numbers.
func describeMachines(units []*model.Unit) []string {
	tenants := map[[2]string][]string{}
	for _, unit := range units {
		if here := [2]string{unit.Host, unit.Machine}; containerKind(unit.Machine) != "" {
			tenants[here] = append(tenants[here], unit.Application)
		}
	}
	described := make([]string, len(units))
	for i, unit := range units {
		others := slices.Sorted(slices.Values(tenants[[2]string{unit.Host, unit.Machine}]))
		described[i] = strings.Join(append(others, unit.Application, containerKind(unit.Machine), unit.Host), "\n")
	}
	return described
}

// containerKind is the TYPE of a machine called PARENT/TYPE/N, and "" on the metal.
func containerKind(machine string) string {
	if parts := strings.Split(machine, "/"); len(parts) > 2 {
		return strings.Replace(parts[len(parts)-2], "lxc", "lxd", 1)
	}
	return ""
}

// checkOneSystem refuses a new machine for running applications of two bases, which an upgrade can leave together.
func (l *layout) checkOneSystem(i *instance) {
	if i.running {
		return
	}
	made := l.systemOf(i)
	for _, unit := range i.units {
		if required := l.systemFor(unit.app); required.differs(made) {
			l.refuse(unit.app.at(), "%s is for %s, but its new machine on %s must run %s; give them one base with juju set-application-base",
				unit.Name(), required, unit.Host, made)
		}
	}
}

// checkRunningContainer refuses a new unit in a container that cannot take it.
func (l *layout) checkRunningContainer(container *instance) {
	status := l.live.machines[container.label]
	for _, unit := range container.units {
		switch required := l.systemFor(unit.app); {
		case unit.runs || !container.running:
		case provisioningError(status).Exists():
			l.refuse(unit.app.at(), "%s would join the container %s, which failed to provision; remove that, or --retire its units", unit.Name(), container.label)
		case required.differs(statusSystem(status)):
			l.refuse(unit.app.at(), "%s is for %s, but would join the container %s, which runs %s; give it a container of its own",
				unit.Name(), required, container.label, statusSystem(status))
		}
	}
}
