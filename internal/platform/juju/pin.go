package juju

import (
	"cmp"
	"path"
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
	liveHeader  = "# Machine ids are the model's own: deploy with --map-machines=existing.\n"
	pathsHeader = "# It names files by relative paths: keep it in the folder that it was written in.\n"
)

// writeBundle writes the plan as a bundle that has none of berth's additions.
func writeBundle(l *layout) platform.File {
	header := bundleHeader
	if l.live != nil {
		header += liveHeader
		l.checkLiveBundle()
	}
	l.checkStorage(l.isKnownMAAS)
	l.narrowMachines()
	isRelative := false
	text := l.encode(relocate(l.pinned(), func(relative string, at model.Position) string {
		spelt := l.spellPath(relative, at, l.outFolder)
		isRelative = isRelative || !path.IsAbs(spelt)
		return spelt
	}))
	if isRelative {
		header += pathsHeader
	}
	for _, old := range []string{bundleHeader, liveHeader, pathsHeader} { // of a bundle that berth wrote before
		text = strings.TrimLeft(strings.TrimPrefix(text, old), "\n")
	}
	if strings.HasPrefix(text, "# "+pendingPrefix) {
		_, text, _ = strings.Cut(text, "\n")
	}
	return platform.File{Data: []byte(header + l.pendingNote() + "\n" + strings.TrimLeft(text, "\n"))}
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
		return whole.Without("machines")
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
	} else if m.declared != nil && len(m.declared.constraints) > 0 {
		body = body.Without("constraints")
	}
	var stated system
	if m.declared != nil {
		stated = m.declared.system
	}
	if own := l.systemOf(m); own != cmp.Or(stated, l.system) {
		body = body.Without("base", "series").With(yamlnode.TextEntry(own.key(), own.String()))
	}
	return body.Without("zone").With(body.Field("annotations").With(yamlnode.TextEntry(hostAnnotation, m.host.Name)))
}

func (l *layout) pinApplication(app *application) yamlnode.Tree {
	body := l.stockApplication(app)
	if placed := len(l.units[app]); placed != app.units { // the rest are pending
		counted := body.Field("num_units")
		counted.Node = yamlnode.Int(placed).WithComments(counted.Node)
		body = body.Without("scale").With(counted)
	}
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
		if text := l.item(unit); items[i].Text() != text {
			items[i].Node = items[i].Node.WithText(text)
		}
	}
	if len(written) == 0 {
		field.Node = yamlnode.NewList(items[0].Node).Flow().WithComments(field.Node)
	}
	return body.With(field.WithItems(items))
}

// item places the unit by a machine's id, or by the unit that makes its container.
func (l *layout) item(u *placedUnit) string {
	owner := u.containerOwner()
	switch {
	case u.on.parent == nil:
		return u.on.id
	case owner == nil:
		return u.on.kind + ":" + u.on.parent.id
	}
	number, _ := l.numberOf(owner)
	return owner.app.name + "/" + number
}

// numberOf gives the N of APP/N for a unit, and whether Juju will take it to mean that
// one. On a live model N is first a unit's own number, and must still be below num_units.
func (l *layout) numberOf(u *placedUnit) (number string, isExact bool) {
	if key, _ := strconv.Atoi(u.Key); u.runs && key < len(l.units[u.app]) {
		return u.Key, true
	}
	return strconv.Itoa(u.index), !l.live.runs(u.app.name)
}

// containerOwner is the unit of another of the bundle's applications whose container this one joins.
func (u *placedUnit) containerOwner() *placedUnit {
	if first := u.on.units[0]; u.on.parent != nil && first.app.depth < u.app.depth {
		return first
	}
	return nil
}

// checkLiveBundle refuses what deploying a bundle on the live model would not do.
func (l *layout) checkLiveBundle() {
	var leaving []string
	for i := range l.previous {
		if name := l.previous[i].Name(); !l.staying[name] {
			leaving = append(leaving, name)
		}
	}
	if len(leaving) > 0 {
		l.refuse(l.tree.At(), "deploying a bundle neither moves nor removes a unit, as this plan does %s; -o juju-script can", phrase.List(leaving, shown))
		return
	}
	for _, app := range l.apps {
		var added []string
		for _, unit := range l.units[app] {
			if !unit.runs {
				added = append(added, unit.Name())
			}
		}
		if len(added) > 0 && !l.itemsAreExact(app) {
			l.refuse(app.at(), "no `to` list makes Juju put %s where the plan has %s on this model; -o juju-script can",
				phrase.List(added, shown), phrase.Agree(len(added) > 1, "it", "them"))
		}
	}
}

// itemsAreExact reports whether Juju will use an application's items for just its new units.
// It drops each item that a running unit meets, and lxd:N always makes a new container.
func (l *layout) itemsAreExact(app *application) bool {
	met := map[string]bool{}
	for _, unit := range l.units[app] {
		met[l.item(unit)] = met[l.item(unit)] || unit.runs
	}
	return !slices.ContainsFunc(l.units[app], func(unit *placedUnit) bool {
		if owner := unit.containerOwner(); owner != nil {
			_, isExact := l.numberOf(owner)
			return !isExact || len(l.live.units[app.name]) > 0
		}
		return !unit.runs && (met[l.item(unit)] || unit.on.parent != nil && unit.on.running)
	})
}
