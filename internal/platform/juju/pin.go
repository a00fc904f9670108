package juju

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// hostAnnotation has no dot, which Juju forbids in the key of an annotation.
const hostAnnotation = "berth-host"

const (
	bundleHeader = `# Planned by berth. A bundle cannot name a host, so MAAS may give a machine any
# that meets its constraints; -o juju-script deploys on exactly these.
`
	liveHeader = "# Machine ids are the model's own: deploy with --map-machines=existing.\n"
)

// writeBundle writes the plan as a bundle that has none of berth's additions.
func writeBundle(l *layout) platform.File {
	l.reviewPaths()
	l.reviewRules()
	header := bundleHeader
	if l.live != nil {
		header += liveHeader
		l.reviewLiveBundle()
	}
	text := l.encode(l.pinned())
	for _, old := range []string{bundleHeader, liveHeader} { // of a bundle that berth wrote before
		text = strings.TrimLeft(strings.TrimPrefix(text, old), "\n")
	}
	return platform.File{Data: []byte(header + "\n" + text)}
}

// pinned is the bundle with every machine declared and every unit placed.
func (l *layout) pinned() yamlnode.Tree {
	var apps []yamlnode.Tree
	for _, app := range l.apps {
		if !app.staged {
			apps = append(apps, l.pinApplication(app))
		}
	}
	whole := l.stockBundle().With(l.tree.Get("applications").WithEntries(apps))
	if len(l.hostMachines) == 0 {
		return whole
	}
	machines := l.tree.Field("machines").WithEntries(l.pinMachines())
	if whole.Get("machines").Exists() {
		return whole.With(machines)
	}
	at := slices.IndexFunc(whole.Entries(), func(entry yamlnode.Tree) bool { return entry.Name() == "applications" })
	return whole.WithEntries(slices.Insert(slices.Clone(whole.Entries()), at+1, machines))
}

// pinMachines lists the user's machines in their order, then the others.
func (l *layout) pinMachines() []yamlnode.Tree {
	var others []yamlnode.Tree
	declared := map[*machine]yamlnode.Tree{}
	for _, m := range l.hostMachines {
		if m.declared != nil {
			declared[m.declared] = l.pinMachine(m, m.declared.body)
		} else {
			others = append(others, l.pinMachine(m, yamlnode.Tree{}))
		}
	}
	var entries []yamlnode.Tree
	for _, m := range l.machines {
		if entry, used := declared[m]; used {
			entries = append(entries, entry)
		}
	}
	return append(entries, others...)
}

func (l *layout) pinMachine(m *instance, body yamlnode.Tree) yamlnode.Tree {
	if body.Name() != m.id {
		body.Key = body.Key.WithText(m.id)
	}
	if !body.IsMap() {
		body.Key = body.Key.WithComments(body.Node)
	}
	if all := l.constraintsOf(m); len(all) > 0 {
		field := body.Field("constraints")
		field.Node = field.Node.WithText(all.String()).WithComments(body.Get("zone").Node)
		body = body.With(field)
	}
	if own := l.systemOf(m); own != l.system && body.Get("base").Text()+body.Get("series").Text() == "" {
		body = body.With(yamlnode.TextEntry(own.key(), own.String()))
	}
	return body.Without("zone").With(body.Field("annotations").With(yamlnode.TextEntry(hostAnnotation, m.host.Name)))
}

func (l *layout) pinApplication(app *application) yamlnode.Tree {
	body := l.stockApplication(app)
	if len(l.units[app]) == 0 {
		return body.Without("to")
	}
	field := body.Field("to")
	written := field.Items()
	items := make([]yamlnode.Tree, len(l.units[app]))
	for i, unit := range l.units[app] {
		if i < len(written) {
			items[i] = written[i]
		}
		if text := unit.item(); items[i].Text() != text {
			items[i].Node = items[i].Node.WithText(text)
		}
	}
	if len(written) == 0 {
		field.Node = yamlnode.NewList(items[0].Node).Flow().WithComments(field.Node)
	}
	return body.With(field.WithItems(items))
}

// item places the unit by a machine's id, or by the unit that makes its container.
func (u *placedUnit) item() string {
	switch containerOwner := u.containerOwner(); {
	case u.on.parent == nil:
		return u.on.id
	case containerOwner == nil:
		return u.on.kind + ":" + u.on.parent.id
	default:
		return containerOwner.app.name + "/" + strconv.Itoa(containerOwner.index)
	}
}

// containerOwner is the unit of another of the bundle's applications whose container this one joins.
func (u *placedUnit) containerOwner() *placedUnit {
	if first := u.on.units[0]; u.on.parent != nil && first.app.depth < u.app.depth {
		return first
	}
	return nil
}

// reviewRules warns of rules that hold only on the very hosts of the plan. Zones,
// and which units share a host, are all that a bundle can fix.
func (l *layout) reviewRules() {
	for _, rule := range l.problem.Rules[l.ownRules:] {
		byHost := slices.ContainsFunc(slices.Concat(rule.Hosts...), func(term model.Term) bool { return term.Key != "zone" })
		if rule.Weight == 0 && (byHost || rule.Scope != "host" && rule.Scope != "zone") {
			l.diags.Warnf(rule.At, "not-written", "a bundle cannot name hosts, so MAAS may choose some that break this rule; -o juju-script keeps it")
		}
	}
	for _, app := range l.apps {
		if i := slices.IndexFunc(app.to, func(item model.Placement) bool { return item.Kind == model.OnHost }); i >= 0 {
			l.diags.Warnf(app.to[i].At, "not-written", "a bundle cannot name the host %s; -o juju-script can", app.to[i].Target)
		}
	}
}

// reviewLiveBundle warns where deploying the bundle on the live model would not give the plan.
func (l *layout) reviewLiveBundle() {
	const shown = 4
	for _, app := range l.apps {
		var misplaced, moved []string
		for _, unit := range l.units[app] {
			// On a live model APP/N is the unit of that number, and lxd:N is always a new container.
			switch containerOwner := unit.containerOwner(); {
			case unit.moves():
				moved = append(moved, unit.Name())
			case !unit.isNew():
			case containerOwner != nil && (containerOwner.Key != strconv.Itoa(containerOwner.index) || containerOwner.moves()), containerOwner == nil && unit.on.parent != nil && unit.on.running:
				misplaced = append(misplaced, unit.Name()+" in "+unit.Machine)
			}
		}
		if len(misplaced) > 0 {
			l.diags.Warnf(app.at(), "not-written", "a bundle cannot put %s on this model; -o juju-script can", phrase.List(misplaced, shown))
		}
		if len(moved) > 0 {
			l.diags.Warnf(app.at(), "not-written", "deploying a bundle moves no unit, so %s must be replaced by hand; -o juju-script lists how", phrase.List(moved, shown))
		}
	}
	for _, unit := range l.leaving {
		l.diags.Warnf(unit.At, "not-written", "deploying a bundle removes no unit, so %s must be removed by hand", unit.Name())
	}
}
