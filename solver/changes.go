package solver

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// differ compares a plan with the problem's previous one.
type differ struct {
	problem *model.Problem
	states  map[string]model.HostState
	before  map[string]*model.Unit
}

// changes lists what a plan adds and moves, in its own order, then what it removes.
func changes(problem *model.Problem, plan *model.Plan) []model.Change {
	if plan == nil || problem.Previous == nil {
		return nil
	}
	d := differ{problem, make(map[string]model.HostState, len(problem.Hosts)), make(map[string]*model.Unit, len(problem.Previous.Units))}
	for _, host := range problem.Hosts {
		d.states[host.Name] = host.State
	}
	for i := range problem.Previous.Units {
		d.before[problem.Previous.Units[i].Name()] = &problem.Previous.Units[i]
	}
	remains := make(map[*model.Unit]bool, len(plan.Units))
	for i := range plan.Units {
		remains[d.before[plan.Units[i].Name()]] = true
	}
	removed, predecessors := d.removals(remains)
	var list []model.Change
	var blame map[string]string
	for i := range plan.Units {
		unit := &plan.Units[i]
		switch old := d.before[unit.Name()]; {
		case old == nil:
			list = append(list, model.Change{Action: "add", Unit: unit.Name(), To: unit.Host, Reason: predecessors.take(unit)})
		case old.Host != unit.Host:
			reason := d.loss(old.Host)
			if reason == "" {
				if blame == nil {
					blame = d.blame(plan)
				}
				reason = blame[unit.Name()]
			}
			list = append(list, model.Change{Action: "move", Unit: unit.Name(), From: old.Host, To: unit.Host, Reason: reason})
		}
	}
	return append(list, removed...)
}

type appSlot struct {
	application string
	slot        int
}

// vacancies hold the names of retired units. Those of a plan with no slots share one seat.
type vacancies map[appSlot][]string

// take says which unit a new one replaces, or gives "".
func (v vacancies) take(unit *model.Unit) string {
	for _, s := range []appSlot{{unit.Application, unit.Slot}, {unit.Application, model.NoSlot}} {
		if names := v[s]; len(names) > 0 {
			v[s] = names[1:]
			return "replaces " + names[0]
		}
	}
	return ""
}

func (d *differ) removals(remains map[*model.Unit]bool) (removed []model.Change, predecessors vacancies) {
	predecessors = vacancies{}
	retired, apps := map[string]bool{}, map[string]*model.Application{}
	for _, name := range d.problem.Retired {
		retired[name] = true
	}
	for i := range d.problem.Applications {
		apps[d.problem.Applications[i].Name] = &d.problem.Applications[i]
	}
	for i := range d.problem.Previous.Units {
		old := &d.problem.Previous.Units[i]
		if remains[old] {
			continue
		}
		change := model.Change{Action: "remove", Unit: old.Name(), From: old.Host}
		switch app := apps[old.Application]; {
		case retired[old.Name()]:
			vacant := appSlot{old.Application, old.Slot}
			change.Reason, predecessors[vacant] = "retired", append(predecessors[vacant], old.Name())
		case app == nil:
			change.Reason = old.Application + " is no longer in the deployment"
		case app.ForEach != "":
			change.Reason = app.ForEach + "/" + old.Key + " is gone"
		case app.Members != nil:
			change.Reason = old.Application + " no longer has the member " + old.Key
		case app.Global && old.Key != old.Host:
			change.Reason = old.Application + " now has one unit on each host"
		case app.Global || app.Staged:
			change.Reason = cmp.Or(d.loss(old.Host), old.Application+" may no longer run on "+old.Host)
		default:
			change.Reason = old.Application + " has fewer units"
		}
		removed = append(removed, change)
	}
	return removed, predecessors
}

// loss says why a host can hold nothing, or gives "".
func (d *differ) loss(host string) string {
	if state, ok := d.states[host]; !ok {
		return host + " is not in the inventory"
	} else if state == model.Down {
		return host + " is down"
	}
	return ""
}

// blame puts back every unit that could have stayed, and gives for each one that
// then breaks a rule the first such rule.
func (d *differ) blame(plan *model.Plan) map[string]string {
	unmoved := *plan
	unmoved.Units = slices.Clone(plan.Units)
	for i := range unmoved.Units {
		unit := &unmoved.Units[i]
		if old := d.before[unit.Name()]; old != nil && d.loss(old.Host) == "" {
			unit.Host = old.Host
		}
		unit.Machine = ""
	}
	reasons := map[string]string{}
	_, violations := verify.Plan(d.problem, &unmoved)
	for _, violation := range slices.Backward(violations) {
		reason := "staying would break " + violation.ID
		if violation.At.File != "" {
			reason += " (" + model.Position{File: violation.At.File, Line: violation.At.Line}.String() + ")"
		}
		for _, unit := range violation.Units {
			reasons[unit] = reason
		}
	}
	return reasons
}
