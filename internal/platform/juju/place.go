package juju

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// location is where an item puts a unit, as far as the bundle alone tells.
type location struct {
	machine *machine // the declared one that it is on or in, if any
	// creator is the application whose container it is in; nil directly on a host.
	creator *application
	// first is the unit that the machine or container was made for, unless that is
	// the declared machine itself. Its slot is ownSlot in the locations of its own application.
	first unitSlot
}

type unitSlot struct {
	app  *application
	slot int
}

// ownSlot stands for the slot of whichever unit an item places.
const ownSlot = -1

// site identifies one operating system.
type site struct {
	machine *machine
	first   unitSlot
}

// place completes each `to` list, after those of the applications that it names.
func (b *bundle) place(diags *diag.List) {
	const onPath = -1
	var path []string
	systems := map[site]*application{} // the first on each that states its system
	var visit func(app *application)
	visit = func(app *application) {
		app.depth, path = onPath, append(path, app.name)
		depth := 1
		for i, item := range app.items {
			if !targetsUnit(item) {
				continue
			}
			target := b.appByName[item.Target]
			if target.depth == 0 {
				visit(target)
			}
			if target.depth == onPath {
				diags.Errorf(item.At, "cycle", "Juju cannot place applications in a circle: %s", describeCycle(path, target.name))
				app.items[i] = newMachine(item.At)
			}
			depth = max(depth, target.depth+1)
		}
		app.depth, path = depth, path[:len(path)-1]
		if !app.staged {
			b.complete(app, diags)
			b.locate(app, diags)
			b.checkSystems(app, systems, diags)
		}
	}
	for _, app := range b.apps {
		if app.depth == 0 {
			visit(app)
		}
	}
}

// describeCycle spells the end of a path that leads back to start.
func describeCycle(path []string, start string) string {
	const longest = 8
	names := path[max(0, len(path)-longest):]
	if at := slices.Index(names, start); at >= 0 {
		return strings.Join(names[at:], " on ") + " on " + start
	}
	return start + " on … on " + strings.Join(names, " on ") + " on " + start
}

// complete makes app.to say outright what Juju makes of a short list and of a
// bare application. Its last item repeats, or a list of only zones goes round.
func (b *bundle) complete(app *application, diags *diag.List) {
	if b.mostUnits(app) == 0 {
		return
	}
	if len(app.items) == 0 {
		app.to = []model.Placement{newMachine(app.at())}
		return
	}
	taken := map[string]int{}
	add := func(item model.Placement) (fits bool) {
		item, fits = b.pickUnit(app, item, taken, diags)
		app.to = append(app.to, item)
		return fits
	}
	for _, item := range app.items {
		add(item)
	}
	last, left := app.items[len(app.items)-1], b.mostUnits(app)-len(app.items)
	if app.units == len(app.items) {
		diags = &diag.List{} // the list is not short as it stands
	}
	goesRound := !slices.ContainsFunc(app.items, func(item model.Placement) bool { return item.Kind != model.InZone || !b.isAddition(item) })
	switch {
	case left == 0 || goesRound || last.Kind == model.Anywhere && !last.NewMachine:
	case b.dialect == deployerDialect || last.Kind != model.Anywhere && last.Kind != model.InTurn:
		diags.Warnf(last.At, "short-to", "%s has %d units, but `to` places only %d; %q does not repeat, so each of the rest gets a new machine",
			app.name, app.units, len(app.items), last.Text)
		app.to = append(app.to, newMachine(last.At))
	default:
		diags.Warnf(last.At, "short-to", "%s has %d units, but `to` places only %d, so Juju repeats %q", app.name, app.units, len(app.items), last.Text)
		for more := last.Kind == model.InTurn; more && len(app.to) < b.mostUnits(app); {
			more = add(last)
		}
	}
}

// mostUnits is how many units an application's list and rules must provide for.
func (b *bundle) mostUnits(app *application) int {
	if app.name == b.grows && !isSubordinate(app.body) {
		return limit.Units
	}
	return app.units
}

// pickUnit turns an item that leaves the choice of a unit to the platform into a
// slot, or into a new machine when the target has no such unit.
func (b *bundle) pickUnit(app *application, item model.Placement, taken map[string]int, diags *diag.List) (model.Placement, bool) {
	switch {
	case item.Kind == model.InTurn && b.dialect == deployerDialect:
		item.Slot = len(app.to)
	case item.Kind == model.InTurn:
		item.Slot = taken[item.Target]
		taken[item.Target]++
	case item.Kind != model.OnSlot:
		return item, true
	}
	target := b.appByName[item.Target]
	if item.Slot >= target.units {
		diags.Warnf(item.At, "out-of-units", "%s has too few units (%d) for %q, so %s gets a new machine instead, with no container",
			target.name, target.units, item.Text, app.name)
		return newMachine(item.At), false
	}
	item.Kind = model.OnSlot
	if b.dialect == deployerDialect {
		if slot := target.slotInTextOrder(item.Slot); slot != item.Slot {
			diags.Warnf(item.At, "text-order", "juju-deployer sorts units as text, so %q here means %s/%d", item.Text, target.name, slot)
			item.Slot = slot
		}
	}
	return item, true
}

// slotInTextOrder is the slot of the unit that comes at index when 10 sorts before 2.
func (a *application) slotInTextOrder(index int) int {
	if a.textOrder == nil {
		for slot := range a.units {
			a.textOrder = append(a.textOrder, strconv.Itoa(slot))
		}
		slices.Sort(a.textOrder)
	}
	slot, _ := strconv.Atoi(a.textOrder[index])
	return slot
}

// locate follows each item of app.to to its location.
func (b *bundle) locate(app *application, diags *diag.List) {
	for _, item := range app.to {
		var s location
		if item.Kind == model.OnMachine {
			s.machine = b.machineByID[item.Target]
		} else if targetsUnit(item) {
			s = b.locateTarget(item, diags)
		}
		if item.Container != "" {
			s.creator = app
		}
		if item.Container != "" || s == (location{}) {
			s.first = unitSlot{app, ownSlot}
		}
		app.locations = append(app.locations, s)
	}
	b.reviewLocations(app, diags)
}

func (b *bundle) locateTarget(item model.Placement, diags *diag.List) location {
	target := b.appByName[item.Target]
	running := b.live.unit(target.name, item.Key)
	if item.Kind == model.OnUnit && running == nil && b.live != nil && item.Slot < len(b.live.units[target.name]) {
		diags.Warnf(item.At, "gone-unit", "the model has no %s/%s, so Juju would take a new machine; berth takes the unit in that slot, as for %s=%d",
			target.name, item.Key, target.name, item.Slot)
	}
	if running == nil && target.staged {
		running = b.live.units[target.name][item.Slot]
	}
	found := location{first: unitSlot{target, ownSlot}}
	if running == nil {
		found = target.locations[target.item(item.Slot)]
	} else if strings.Contains(running.Machine, "/") {
		found.creator = target
	}
	if found.first.slot == ownSlot {
		found.first.slot = item.Slot
	}
	return found
}

// item is the index in to of the item for a slot, or -1 if there is none.
func (a *application) item(slot int) int { return (&model.Application{To: a.to}).Item(slot) }

// reviewLocations warns, once for each cause, where Juju would not give units what they ask for.
func (b *bundle) reviewLocations(app *application, diags *diag.List) {
	field := app.body.Get("constraints")
	var unmet, limited bool
	for _, s := range app.locations {
		if ignored := s.ignored(app); len(ignored) > 0 && !unmet {
			unmet = true
			diags.Warnf(field.At(), "ignored-constraint", "Juju chooses machine %s by its own constraints, without %s's %s; berth applies both", s.machine.id, app.name, ignored)
		}
		if short := s.tooSmall(app); len(short) > 0 && !limited {
			limited = true
			diags.Warnf(field.At(), "shared-limit", "%s asks for %s, but shares a container that %s limits to less", app.name, short, s.creator.name)
		}
	}
}

// checkSystems reports the first item that puts an application on a machine or in a
// container of another series or base, since Juju assigns it no unit there.
func (b *bundle) checkSystems(app *application, systems map[site]*application, diags *diag.List) {
	required := b.systemFor(app)
	if required == (system{}) {
		return
	}
	// A machine that runs may have been upgraded. Its status says what it has now.
	isNew := !b.live.runs(app.name)
	for i, s := range app.locations {
		if s.first.slot == ownSlot {
			continue
		}
		item, here := app.to[i], site{s.machine, s.first}
		if owner := s.first.app; systems[here] == nil && owner != nil && b.systemFor(owner) != (system{}) {
			systems[here] = owner
		} else if systems[here] == nil {
			systems[here] = app
		}
		other, onMachine := systems[here], s.first.app == nil
		switch {
		case required.differs(b.systemFor(other)) && (isNew || !b.live.runs(other.name)):
			diags.Errorf(item.At, "system-mismatch", "%s is for %s, but %q puts it with %s, which is for %s; give them one base, or one of them a container",
				app.name, required, item.Text, other.name, b.systemFor(other))
			return
		case isNew && onMachine && required.differs(s.machine.system):
			diags.Errorf(item.At, "system-mismatch", "%s is for %s, but machine %s runs %s; give them one base, or write lxd:%[3]s",
				app.name, required, s.machine.id, s.machine.system)
			return
		case isNew && onMachine && s.machine.system == (system{}) && required.differs(b.system):
			diags.Warnf(s.machine.body.KeyPos(), "machine-base", "Juju gives machine %s the bundle's %s, where %s cannot run; state %s: %s on the machine, as berth's outputs do",
				s.machine.id, b.system, app.name, required.key(), required)
		}
	}
}

// ignored are those of an application's constraints that its declared machine does not imply.
func (s location) ignored(app *application) constraints {
	if s.machine == nil {
		return nil
	}
	own := s.machine.allConstraints()
	return slices.DeleteFunc(slices.Clone(app.constraints), func(c constraint) bool {
		return own.imply(c) || s.creator != nil && !c.filtersHost()
	})
}

// tooSmall are those of an application's amounts that exceed the limits of another's container.
func (s location) tooSmall(app *application) constraints {
	if s.creator == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(app.constraints), func(c constraint) bool {
		most := s.creator.constraints.get(c.key).amount
		return resourceOf[c.key] == "" || most == 0 || most >= c.amount
	})
}

// allConstraints include the machine's zone.
func (m *machine) allConstraints() constraints {
	return m.constraints.and(listConstraint("zones", m.body.Get("zone").Text()))
}
