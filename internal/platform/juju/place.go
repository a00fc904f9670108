package juju

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/model"
)

// location is where an item puts a unit, as far as the bundle alone tells.
type location struct {
	machine *machine // the declared one that it is on or in, if any
	// creator is the application whose container it is in; nil directly on a host.
	creator *application
}

// place completes each `to` list, after those of the applications that it names.
func (b *bundle) place(diags *diag.List) {
	const onPath = -1
	var path []string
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
	if app.units == 0 {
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
	last, left := app.items[len(app.items)-1], app.units-len(app.items)
	goesRound := !slices.ContainsFunc(app.items, func(item model.Placement) bool { return item.Kind != model.InZone || !b.isAddition(item) })
	switch {
	case left == 0 || goesRound || last.Kind == model.Anywhere && !last.NewMachine:
	case b.dialect == deployerDialect || last.Kind != model.Anywhere && last.Kind != model.InTurn:
		diags.Warnf(last.At, "short-to", "%s has %d units, but `to` places only %d; %q does not repeat, so each of the rest gets a new machine",
			app.name, app.units, len(app.items), last.Text)
		app.to = append(app.to, newMachine(last.At))
	default:
		diags.Warnf(last.At, "short-to", "%s has %d units, but `to` places only %d, so Juju repeats %q", app.name, app.units, len(app.items), last.Text)
		for more := last.Kind == model.InTurn; more && len(app.to) < app.units; {
			more = add(last)
		}
	}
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
	switch {
	case running == nil:
		return target.locations[target.item(item.Slot)]
	case strings.Contains(running.Machine, "/"):
		return location{creator: target}
	}
	return location{}
}

// item is the index in to of the item for a slot, or -1 if there is none.
func (a *application) item(slot int) int { return (&model.Application{To: a.to}).Item(slot) }

// reviewLocations warns, once for each cause, where Juju would not give units what they ask for.
func (b *bundle) reviewLocations(app *application, diags *diag.List) {
	field, required := app.body.Get("constraints"), b.systemFor(app)
	var unmet, limited, mismatched bool
	for i, s := range app.locations {
		if ignored := s.ignored(app); len(ignored) > 0 && !unmet {
			unmet = true
			diags.Warnf(field.At(), "ignored-constraint", "Juju chooses machine %s by its own constraints, without %s's %s; berth applies both", s.machine.id, app.name, ignored)
		}
		if short := s.tooSmall(app); len(short) > 0 && !limited {
			limited = true
			diags.Warnf(field.At(), "ignored-constraint", "%s asks for %s, but shares a container that %s limits to less", app.name, short, s.creator.name)
		}
		has := required
		if s.creator != nil && !s.creator.staged {
			has = b.systemFor(s.creator)
		} else if s.creator == nil && s.machine != nil {
			has = cmp.Or(s.machine.system, b.system)
		}
		if required.differs(has) && !mismatched {
			mismatched = true
			diags.Warnf(app.to[i].At, "system-mismatch", "%s is for %s, but %q runs %s, so Juju will not put it there", app.name, required, app.to[i].Text, has)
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
