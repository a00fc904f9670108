package solver

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/steps"
)

// pair sets each unit of a plan, pending ones too, beside its previous self. Those that it removes come last.
func pair(previous, plan *model.Plan) []steps.Unit {
	before := make(map[[2]string]int, len(previous.Units))
	for i := range previous.Units {
		before[[2]string{previous.Units[i].Application, previous.Units[i].Key}] = i
	}
	pairs, remains := make([]steps.Unit, 0, len(plan.Units)+len(plan.Pending)), make([]bool, len(previous.Units))
	for _, units := range [][]model.Unit{plan.Units, plan.Pending} {
		for i := range units {
			both := steps.Unit{New: &units[i]}
			if old, ok := before[[2]string{units[i].Application, units[i].Key}]; ok {
				both.Old, remains[old] = &previous.Units[old], true
			}
			pairs = append(pairs, both)
		}
	}
	for i := range previous.Units {
		if !remains[i] {
			pairs = append(pairs, steps.Unit{Old: &previous.Units[i]})
		}
	}
	return pairs
}

// differ words the differences between a plan and the previous one.
type differ struct {
	*roster.Roster
	pairs []steps.Unit
	hosts map[string]*model.Host
	data  dataRules
}

func newDiffer(r *roster.Roster, pairs []steps.Unit) *differ {
	d := &differ{r, pairs, make(map[string]*model.Host, len(r.Problem.Hosts)), newDataRules(r)}
	for i := range r.Problem.Hosts {
		d.hosts[r.Problem.Hosts[i].Name] = &r.Problem.Hosts[i]
	}
	return d
}

// changes lists what a plan adds and moves, in its own order, then what it removes.
// It warns of the data that units on dead hosts leave behind.
func (d *differ) changes(plan *model.Plan, diags *diag.List) (list []model.Change) {
	retired, predecessors := d.retirements()
	var blame map[string]string
	var losing []*model.Rule
	lost := map[*model.Rule][]*model.Unit{}
	for _, both := range d.pairs {
		old, unit := both.Old, both.New
		if old == nil {
			if unit.Host != "" {
				list = append(list, model.Change{Action: "add", Unit: unit.Name(), To: unit.Host, Reason: predecessors.take(unit)})
			}
			continue
		}
		if unit != nil && (unit.Host == old.Host || unit.Host == "" && !d.runs(old.Host)) {
			continue
		}
		change := model.Change{Action: "remove", Unit: old.Name(), From: old.Host, Alias: old.Alias, Reason: d.loss(old.Host)}
		switch {
		case retired[old]:
			change.Reason = "retired"
		case unit == nil:
			change.Reason = d.whyRemoved(old)
		case unit.Host == "":
			change.Reason += ", and there is no room for it yet"
		default:
			if change.Action, change.To = "move", unit.Host; change.Reason == "" && blame == nil {
				blame = d.blame(plan)
			}
			change.Reason = cmp.Or(change.Reason, blame[change.Unit])
		}
		if rule := d.data.of(old); rule != nil {
			if change.LeftBehind = rule.Data; change.Action == "move" && lost[rule] == nil {
				losing = append(losing, rule)
			}
			if change.Action == "move" {
				lost[rule] = append(lost[rule], old)
			}
		}
		list = append(list, change)
	}
	for _, rule := range losing {
		warnOfData(rule, lost[rule], diags)
	}
	return list
}

func warnOfData(rule *model.Rule, units []*model.Unit, diags *diag.List) {
	const shown = 3
	var names, hosts []string
	for _, unit := range units {
		if names = append(names, unit.Name()); !slices.Contains(hosts, unit.Host) {
			hosts = append(hosts, unit.Host)
		}
	}
	many := len(names) > 1
	diags.Warnf(rule.At, "data-left-behind", "%s %s elsewhere and %s %s behind on %s; restore it from a backup, or wait for the host",
		phrase.List(names, shown), phrase.Agree(many, "restarts", "restart"), phrase.Agree(many, "leaves", "leave"), rule.Data, phrase.List(hosts, shown))
}

// dataRules finds the `stay` rule that says what a unit keeps on its host.
type dataRules map[string][]dataRule // by application

type dataRule struct {
	*model.Rule
	has func(key string, item int) bool
	app *model.Application
}

func newDataRules(r *roster.Roster) dataRules {
	rules := dataRules{}
	for i := range r.Problem.Rules {
		if rule := &r.Problem.Rules[i]; rule.Kind == model.Stay && rule.Data != "" {
			for _, pick := range r.Index.Select(rule.Units) {
				app := &r.Problem.Applications[pick.App]
				rules[app.Name] = append(rules[app.Name], dataRule{rule, pick.Has, app})
			}
		}
	}
	return rules
}

func (rules dataRules) of(unit *model.Unit) *model.Rule {
	for _, rule := range rules[unit.Application] {
		if rule.has(unit.Key, rule.app.Item(max(0, unit.Slot))) {
			return rule.Rule
		}
	}
	return nil
}

type appSlot struct {
	application string
	slot        int
}

// vacancies hold the names of retired units. Those of a plan with no slots share one entry.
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

func (d *differ) retirements() (retired map[*model.Unit]bool, predecessors vacancies) {
	retired, predecessors = map[*model.Unit]bool{}, vacancies{}
	names := setOf(d.Problem.Retired)
	for _, both := range d.pairs {
		if old := both.Old; both.New == nil && names[old.Name()] {
			vacant := appSlot{old.Application, old.Slot}
			retired[old], predecessors[vacant] = true, append(predecessors[vacant], old.Name())
		}
	}
	return retired, predecessors
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (d *differ) whyRemoved(old *model.Unit) string {
	index, known := d.Index.Find(old.Application)
	if !known {
		return old.Application + " is no longer in the deployment"
	}
	switch app := &d.Problem.Applications[index]; {
	case app.ForEach != "":
		return app.ForEach + "/" + old.Key + " is gone"
	case app.Members != nil:
		return old.Application + " no longer has the member " + old.Key
	case app.Global && old.Key != old.Host:
		return old.Application + " now has one unit on each host"
	case app.Global || app.Staged:
		return cmp.Or(d.loss(old.Host), old.Application+" may no longer run on "+old.Host)
	}
	return old.Application + " has fewer units"
}

func (d *differ) runs(host string) bool { return d.hosts[host] != nil && d.hosts[host].Runs() }

// loss says why a host can hold nothing, or gives "".
func (d *differ) loss(name string) string {
	switch host := d.hosts[name]; {
	case host == nil:
		return name + " is not in the inventory"
	case host.Draining:
		return name + " is drained"
	case host.State == model.Down:
		return name + " is down"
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
		if old := d.pairs[i].Old; old != nil && old.Host != unit.Host && d.loss(old.Host) == "" {
			unit.Host = old.Host
		}
		unit.Machine = ""
	}
	reasons := map[string]string{}
	_, violations := verify.Plan(d.Problem, &unmoved)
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

// inStepOrder gives each action the words of its unit's change, and gives the
// changes in the order of the steps that complete them.
func inStepOrder(changes []model.Change, sequence [][]model.Change) (ordered []model.Change) {
	byUnit, last := make(map[string]*model.Change, len(changes)), make(map[string]*model.Change, len(changes))
	for i := range changes {
		byUnit[changes[i].Unit] = &changes[i]
	}
	for _, step := range sequence {
		for i := range step {
			action, change := &step[i], byUnit[step[i].Unit]
			if action.Reason = change.Reason; action.Detour {
				action.Reason = "makes way, and moves on later"
			} else if action.Action == "stop" && change.Action == "move" {
				action.Reason = "makes way, and starts again later"
			}
			if last[action.Unit] == nil {
				action.Alias, action.LeftBehind = change.Alias, change.LeftBehind
			}
			last[action.Unit] = action
		}
	}
	for _, step := range sequence {
		for i := range step {
			if last[step[i].Unit] == &step[i] {
				ordered = append(ordered, *byUnit[step[i].Unit])
			}
		}
	}
	return ordered
}
