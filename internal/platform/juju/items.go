package juju

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

var (
	containerTypes = []string{"lxd", "kvm", "lxc"}
	unitTarget     = regexp.MustCompile(`^(` + namePattern + `)(?:([/=])(` + numberPattern + `))?$`)
)

// parseItem reads an item of `to` in Juju's grammar, with berth's additions and
// juju-deployer's forms. A bare application is InTurn, as is `any`, which may be one.
func parseItem(text string, dialect dialect) (item model.Placement, ok bool) {
	item.Text = text
	if kind, rest, typed := strings.Cut(text, ":"); typed && slices.Contains(containerTypes, kind) {
		item.Container, text = strings.Replace(kind, "lxc", "lxd", 1), rest
	}
	if key, value, _ := strings.Cut(text, "="); dialect == deployerDialect && value != "" && (key == "maas" || key == "zone") {
		// juju-deployer hands these to Juju without the container.
		item.Kind, item.Target, item.NewMachine, item.Container = model.OnHost, value, true, ""
		if key == "zone" {
			item.Kind = model.InZone
		}
		return item, true
	}
	if zone, found := strings.CutPrefix(text, "zone:"); found {
		item.Kind, item.Target, item.NewMachine = model.InZone, zone, item.Container == ""
		return item, zone != "" && zone == strings.TrimSpace(zone)
	}
	if validNumber.MatchString(text) {
		item.Kind, item.Target = model.OnMachine, text
		return item, true
	}
	match := unitTarget.FindStringSubmatch(text)
	if match == nil || match[1] == "new" {
		item.NewMachine = true
		return item, text == "new"
	}
	item.Kind, item.Target = model.InTurn, match[1]
	if match[2] == "" {
		return item, true
	}
	number, err := strconv.Atoi(match[3])
	item.Kind, item.Slot = model.OnSlot, number
	if match[2] == "/" {
		item.Kind, item.Key, item.OrSlot = model.OnUnit, match[3], true
	}
	return item, err == nil
}

// toItems gives an application's `to` list, taking a scalar for a list of one.
func toItems(app yamlnode.Tree) []yamlnode.Tree { return oneOrMore(app.Get("to")) }

func newMachine(at model.Position) model.Placement {
	return model.Placement{Kind: model.Anywhere, NewMachine: true, Text: "new", At: at}
}

func targetsUnit(item model.Placement) bool {
	return item.Kind == model.OnUnit || item.Kind == model.OnSlot || item.Kind == model.InTurn
}

// readItems checks a `to` list. A faulty item becomes a new machine, so that it is reported once.
func (b *bundle) readItems(app *application, diags *diag.List) {
	if placement := app.body.Get("placement"); placement.Text() != "" {
		diags.Errorf(placement.At(), "bad-placement", "placement is for Kubernetes bundles; use `to`")
	}
	warned := false
	for _, written := range toItems(app.body) {
		item, ok := parseItem(written.Text(), b.dialect)
		item.At = written.At()
		if item.Kind == model.InTurn && item.Target == "any" && item.Container != "" && b.appByName["any"] == nil {
			item.Kind, item.Target = model.Anywhere, ""
		}
		if !ok && (written.IsScalar() || written.IsNull()) {
			diags.Errorf(item.At, "bad-placement", "%s is not a placement; %s", written.Node.Describe(), placementHint(item.Text, diags))
		}
		if !ok || !b.resolve(item, diags) {
			item = newMachine(item.At)
		} else if !warned && b.isAddition(item) {
			warnAddition(item.At, strconv.Quote(item.Text), diags)
			warned = true
		}
		app.items = append(app.items, item)
	}
	b.checkLength(app, diags)
	created := slices.ContainsFunc(app.items, func(item model.Placement) bool { return item.Container != "" || item.Text == "new" })
	if field := app.body.Get("constraints"); created && app.bound.value != "" && strings.Contains(strings.TrimSpace(field.Text()), "  ") {
		diags.Errorf(field.At(), "bad-constraint", "Juju cannot add %s's bindings to constraints that have two spaces in a row", app.name)
	}
}

func placementHint(text string, diags *diag.List) string {
	if zone, found := strings.CutPrefix(text, "zone="); found {
		return "write zone:" + zone
	}
	if kind, _, typed := strings.Cut(text, ":"); typed && kind != "zone" && !slices.Contains(containerTypes, kind) {
		return "a container is lxd or kvm" + diags.Hint(kind, []string{"lxd", "kvm", "zone"})
	}
	return "write a machine number, new, APP, APP/N, APP=N or zone:NAME, with or without lxd: or kvm: in front"
}

func (b *bundle) checkLength(app *application, diags *diag.List) {
	if len(app.items) <= app.units {
		return
	}
	extra := app.items[app.units]
	if b.dialect == deployerDialect {
		diags.Warnf(extra.At, "long-to", "%s has no unit for %q, so juju-deployer ignores it", app.name, extra.Text)
	} else if !app.miscounted() {
		diags.Errorf(extra.At, "bad-placement", "%s has more items in `to` (%d) than units (%d)", app.name, len(app.items), app.units)
	}
	app.items = app.items[:app.units]
}

// miscounted reports whether the number of units is a mistake, which has its own message.
func (a *application) miscounted() bool {
	return slices.ContainsFunc([]string{"num_units", "scale"}, func(key string) bool {
		counted := a.body.Get(key)
		return !counted.IsNull() && !numberShape.Fits(counted) || count(a.body, key) < 0
	})
}

// resolve reports whether the machine or unit that an item names is there.
func (b *bundle) resolve(item model.Placement, diags *diag.List) bool {
	if item.Kind == model.OnMachine {
		return b.resolveMachine(item, diags)
	}
	if !targetsUnit(item) {
		return true
	}
	target := b.appByName[item.Target]
	switch {
	case target == nil && (slices.Contains(containerTypes, item.Text) || item.Text == "any"):
		diags.Errorf(item.At, "unknown-name", "Juju takes %q for the name of an application; write new, lxd:new or lxd:any", item.Text)
	case target == nil:
		hint := diags.Hint(item.Target, b.appNames)
		if hint == "" && b.live == nil {
			hint = "; if it runs already, give the model's juju status as --previous"
		}
		diags.Errorf(item.At, "unknown-name", "%q names no application of the bundle%s", item.Text, hint)
	case target.miscounted():
	case b.dialect == deployerDialect && isSubordinate(target.body):
		diags.Errorf(item.At, "bad-placement", "%s is a subordinate, so no unit can be placed on it", target.name)
	case item.Kind == model.InTurn || item.Slot < target.units && !target.staged || b.dialect == deployerDialect && item.Kind == model.OnSlot:
		return true
	case target.staged && (item.Slot < target.units || b.live.unit(item.Target, item.Key) != nil):
		return true
	case b.live.unit(item.Target, item.Key) != nil:
		diags.Errorf(item.At, "bad-placement", "Juju rejects %q, as the bundle gives %s only %d; name the unit by its slot, as in %s=0",
			item.Text, target.name, target.units, target.name)
	default:
		diags.Errorf(item.At, "bad-placement", "%q is past the last unit of %s, which has %d, counted from 0", item.Text, target.name, target.units)
	}
	return false
}

func (b *bundle) resolveMachine(item model.Placement, diags *diag.List) bool {
	if m := b.machineByID[item.Target]; m != nil {
		m.used = true
		return true
	}
	if b.dialect == deployerDialect && item.Target == "0" { // the bootstrap node, which needs no declaring
		m := &machine{id: "0", used: true}
		b.machines, b.machineByID[m.id] = append(b.machines, m), m
		return true
	}
	cause := ""
	if b.machinesReplacedAt.Line > 0 {
		cause = "; the overlay's machines at " + b.machinesReplacedAt.String() + " replace all that came before"
	}
	diags.Errorf(item.At, "unknown-name", "%q names machine %s, which the bundle does not declare%s", item.Text, item.Target, cause)
	return false
}

// isAddition reports whether an item is one that only berth reads.
func (b *bundle) isAddition(item model.Placement) bool {
	switch {
	case targetsUnit(item) && b.appByName[item.Target].staged:
		return true
	case item.Kind == model.InZone:
		return strings.Contains(item.Text, "zone:")
	case b.dialect == deployerDialect && targetsUnit(item):
		return item.Kind == model.OnUnit || len(toItems(b.appByName[item.Target].body)) > 0 // it refuses chains
	}
	return item.Kind == model.OnSlot || item.Kind == model.Anywhere && !item.NewMachine
}

func warnAddition(at model.Position, what string, diags *diag.List) {
	diags.Warnf(at, "berth-addition", "%s is berth's addition; deploy what -o juju or -o juju-script writes", what)
}
