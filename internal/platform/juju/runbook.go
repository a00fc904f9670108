package juju

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/model"
)

// runbook writes a plan's steps as Juju commands. Juju can neither move nor stop
// a unit, so a step adds those that arrive, and then removes those that leave.
type runbook struct {
	*script
	steps [][]model.Change
	// lastInterruption is the last step that removes a unit that still runs, or -1.
	lastInterruption int
	lastArrival      map[string]int // by host

	// These say how the model stands after the lines so far.
	present  map[string]presence // by the plan's name for the unit
	load     map[string]int      // the units on each host
	machines map[string]*instance
	detours  map[detour]*instance

	// spare are the machines and containers to remove at the end.
	spare []*instance
	named int // units whose name the script keeps
}

// presence is a unit of the model.
type presence struct {
	word    string // its name for the shell: Juju gives a moved unit a new number
	onMetal bool
}

// detour is a container's stand-in on another host.
type detour struct {
	container *instance
	host      string
}

func newRunbook(s *script, steps [][]model.Change) *runbook {
	r := &runbook{
		script: s, lastInterruption: -1, lastArrival: map[string]int{},
		present: map[string]presence{}, load: map[string]int{}, machines: map[string]*instance{}, detours: map[detour]*instance{},
	}
	if s.live != nil {
		for host, id := range s.problem.Previous.LiveMachines {
			r.machines[host] = &instance{label: id, running: true, host: s.hosts[host]}
		}
		for i := range s.previous {
			unit := &s.previous[i]
			r.present[unit.Name()] = presence{argument(unit.Name()), containerKind(unit.Machine) == ""}
			r.load[unit.Host]++
		}
	}
	for _, m := range s.hostMachines {
		r.machines[m.host.Name] = m
	}
	unreplaced := map[string]bool{}
	for i := range s.previous {
		app := s.appByName[s.previous[i].Application]
		unreplaced[s.previous[i].Name()] = app != nil && app.staged
	}
	for i := range s.plan.Pending {
		unreplaced[s.plan.Pending[i].Name()] = true
	}
	for number, step := range steps {
		// A lost unit that nothing replaces yet is left, in case its host returns.
		step = slices.DeleteFunc(slices.Clone(step), func(change model.Change) bool { return unreplaced[change.Unit] && s.isDead(change.From) })
		r.steps = append(r.steps, step)
		for _, change := range step {
			if arrives(change) {
				r.lastArrival[change.To] = number
			}
			if leaves(change) && !s.isDead(change.From) {
				r.lastInterruption = number
			}
		}
	}
	return r
}

func arrives(c model.Change) bool { return c.Action != "remove" && c.Action != "stop" }
func leaves(c model.Change) bool  { return c.Action != "add" && c.Action != "start" }

// checkLostUnits stops the script, before it changes anything, if a unit that it would remove by force runs.
func (r *runbook) checkLostUnits() {
	for _, change := range slices.Concat(r.steps...) {
		if leaves(change) && r.isDead(change.From) {
			r.define(stateFunction, lostFunction)
			r.line("check_lost", argument(change.Unit))
		}
	}
}

func (r *runbook) write() {
	for number, step := range r.steps {
		if len(r.steps) > 1 {
			r.line(fmt.Sprintf("\necho 'Step %d of %d'", number+1, len(r.steps)))
		}
		departures := slices.DeleteFunc(slices.Clone(step), func(change model.Change) bool { return !leaves(change) })
		var old []presence
		for _, change := range departures {
			old = append(old, r.present[change.Unit])
		}
		r.addUnits(step, number)
		r.removeUnits(departures, old, number)
	}
	for _, spare := range r.spare {
		r.line("juju remove-machine --force", quoteIDs(r.idOf(spare)), shell.Comment("it served only these steps"))
	}
}

// addUnits adds a step's arrivals. Where a unit is yet to be taken down, it waits for those that may be its cover.
func (r *runbook) addUnits(step []model.Change, number int) {
	var first, rest []model.Change
	for _, change := range step {
		switch unit := r.unitByName[change.Unit]; {
		case !arrives(change):
		case unit == nil || unit.runs:
			r.refuse(r.tree.At(), "these steps take %s off its host and back, which Juju can do only by making it anew; add a spare host, or change less at once", change.Unit)
		case r.needsDisks(unit):
			first = append(first, change)
		default:
			rest = append(rest, change)
		}
	}
	// Juju numbers units as they come, so the new ones get the plan's names as far as the steps allow.
	slices.SortStableFunc(rest, func(a, b model.Change) int {
		one, other := r.unitByName[a.Unit], r.unitByName[b.Unit]
		return cmp.Or(one.app.depth-other.app.depth, strings.Compare(one.Application, other.Application),
			strings.Compare(a.Action, b.Action), roster.CompareKeys(one.Key, other.Key))
	})
	var awaited []string
	for _, change := range append(first, rest...) {
		unit := r.unitByName[change.Unit]
		on := r.instanceFor(unit, change.To)
		isCover := number <= r.lastInterruption && len(r.live.units[unit.Application]) > 0
		word := r.addUnit(unit, on, change, isCover || on != unit.on)
		if isCover {
			awaited = append(awaited, word)
		}
		r.present[change.Unit] = presence{word, on.parent == nil}
		r.load[change.To]++
	}
	r.await(awaited, "up")
}

// addUnit gives the new unit's name for the shell, if that is wanted.
func (r *runbook) addUnit(unit *placedUnit, on *instance, change model.Change, nameWanted bool) (word string) {
	disks, at := unit.app.maasDisks(r.isMAASByName(on))
	needsDisks, allocates := len(disks) > 0, r.idOf(on.top()) == ""
	var target string
	switch {
	case needsDisks && (!allocates || on != unit.on || on.parent != nil):
		r.refuseStorage(at, unit.app, "give each unit the metal of a host that the model does not have yet")
	case needsDisks:
		r.checkHostname(on.host)
		r.checkDisks(unit.app, on.host)
		target = shell.Quote(on.host.Name)
	case allocates:
		r.refuse(unit.app.at(), "%s would reach %s before the unit whose disks MAAS must attach there; deploy that one first", unit.Name(), change.To)
	default:
		if r.idOf(on) == "" && len(on.units) > 1 { // Juju makes a container that is not shared with its unit
			r.addMachine(on)
		}
		target = quoteIDs(r.target(on))
	}
	note := "on " + change.To
	if change.Detour {
		note += " for now"
	}
	if change.Action != "add" {
		note += ", in place of " + change.Unit
	}
	r.line("juju add-unit", argument(unit.Application), "--to", target, shell.Comment(note))
	isShared := needsDisks && len(on.allUnits()) > 1
	if nameWanted || isShared {
		r.define(newestFunction)
		r.named++
		variable := "unit_" + strconv.Itoa(r.named)
		r.line(variable + "=$(newest " + argument(unit.Application) + ")")
		word = `"$` + variable + `"`
	}
	if isShared {
		r.define(machineFunction)
		r.keepID(on, "machine_of "+word)
	}
	return word
}

// instanceFor gives a unit's own instance, or on a detour one like it on another host.
func (r *runbook) instanceFor(unit *placedUnit, host string) *instance {
	if host == unit.Host {
		return unit.on
	}
	m := r.machines[host]
	isNew := m == nil
	if isNew {
		m = &instance{label: "spare_" + strconv.Itoa(len(r.machines)), host: r.hosts[host]}
		r.machines[host] = m
	}
	on := m
	if key := (detour{unit.on, host}); unit.on.parent != nil {
		if r.detours[key] == nil {
			r.detours[key] = &instance{label: "detour_" + strconv.Itoa(len(r.detours)), host: m.host, parent: m, kind: unit.on.kind, units: unit.on.units}
		}
		on = r.detours[key]
	}
	switch {
	case isNew && on == m: // Juju releases it with its last unit
		m.units = unit.on.units
		r.addMachine(m)
	case isNew:
		m.containers, r.spare = []*instance{on}, append(r.spare, m)
		r.addMachine(m)
	case on == m && !m.running && r.systemFor(unit.app).differs(r.systemOf(m)):
		r.refuse(unit.app.at(), "%s is for %s, but must wait on %s, which will run %s; add a spare host, or change less at once",
			unit.Name(), r.systemFor(unit.app), host, r.systemOf(m))
	}
	return on
}

// removeUnits removes a step's departures, which the model has as old.
func (r *runbook) removeUnits(departures []model.Change, old []presence, number int) {
	for _, change := range departures {
		r.load[change.From]--
	}
	for i, change := range departures {
		if old[i].onMetal && r.load[change.From] == 0 {
			r.holdMachine(change.From, number)
		}
	}
	var words []string
	for i, change := range departures {
		command, note := "juju remove-unit", "from "+change.From
		if r.isDead(change.From) {
			command, note = command+" --force", note+", which is down"
		}
		if change.LeftBehind != "" {
			note += "; " + change.LeftBehind + " does not come along"
		}
		r.line(command, old[i].word, shell.Comment(note))
		words = append(words, old[i].word)
	}
	if number < len(r.steps)-1 || len(r.spare) > 0 {
		r.await(words, "gone")
	}
}

// holdMachine sees to a machine that loses its last unit, which makes Juju give
// the host back. If a later step needs it, an empty container prevents that.
func (r *runbook) holdMachine(host string, number int) {
	m := r.machines[host]
	if r.lastArrival[host] <= number {
		r.spare = slices.DeleteFunc(r.spare, func(spare *instance) bool { return spare == m })
		return
	}
	r.define(idFunction)
	holder := &instance{label: m.label + "_hold"}
	r.line(shell.Comment("Juju would give " + host + " back with its last unit, unless it has a container."))
	r.keepID(holder, "id_of juju add-machine "+quoteIDs("lxd:"+r.idOf(m)))
	r.spare = slices.Insert(r.spare, 0, holder)
	r.load[host]++
}

func (r *runbook) await(words []string, state string) {
	for _, word := range words {
		r.define(stateFunction, awaitFunction)
		r.line("await", word, state)
	}
}
