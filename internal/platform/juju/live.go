package juju

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// liveModel is what a juju status says runs already.
type liveModel struct {
	name, controller, cloud, version string
	// gap is where the status leaves out units or their machines, if it does.
	gap model.Position

	consumed  map[string]yamlnode.Node // other models' offers
	offered   map[string]string        // the application of each of its own
	apps      []yamlnode.Tree
	appByName map[string]yamlnode.Tree
	hosts     map[string]*model.Host
	machines  map[string]yamlnode.Node // by id, containers too
	units     map[string][]*model.Unit // of each application, in key order
	byName    map[string]*model.Unit
	storage   map[string][]string // the names of what is attached to each application's units
	// related holds each end of a relation, with and without its endpoint, and the application at the other.
	related map[[2]string]bool
}

func readLiveModel(in *platform.Input) *liveModel {
	if in.Running == nil || in.Previous == nil {
		return nil
	}
	root := in.Running.Root()
	about := root.Get("model")
	live := &liveModel{
		name: cmp.Or(about.Get("name").Text(), root.Get("environment").Text()), controller: about.Get("controller").Text(),
		cloud: about.Get("cloud").Text(), version: about.Get("version").Text(), gap: firstGap(root),
		consumed: map[string]yamlnode.Node{}, offered: map[string]string{}, units: map[string][]*model.Unit{}, byName: map[string]*model.Unit{},
	}
	for _, offer := range root.Get("application-endpoints").Pairs() {
		live.consumed[offer.Name()] = offer.Value
	}
	for _, offer := range root.Get("offers").Pairs() {
		live.offered[offer.Name()] = offer.Value.Get("application").Text()
	}
	live.readApplications(root)
	live.readMachines(in.Running)
	live.readStorage(root)
	for i := range in.Previous.Units {
		unit := &in.Previous.Units[i]
		live.units[unit.Application] = append(live.units[unit.Application], unit)
		live.byName[unit.Name()] = unit
	}
	return live
}

func (l *liveModel) readApplications(root yamlnode.Node) {
	l.apps, l.appByName, l.related = yamlnode.Tree{Node: statusApplications(root)}.Entries(), map[string]yamlnode.Tree{}, map[[2]string]bool{}
	for _, app := range l.apps {
		l.appByName[app.Name()] = app
		for _, endpoint := range app.Get("relations").Entries() {
			for _, item := range endpoint.Items() {
				other := cmp.Or(item.Text(), item.Get("related-application").Text())
				l.related[[2]string{app.Name(), other}] = true
				l.related[[2]string{app.Name() + ":" + endpoint.Name(), other}] = true
			}
		}
	}
}

func (l *liveModel) readMachines(status *platform.Source) {
	l.hosts, l.machines = map[string]*model.Host{}, map[string]yamlnode.Node{}
	_, inventory := readStatus(status, &diag.List{})
	for i := range inventory.Hosts {
		l.hosts[inventory.Hosts[i].Name] = &inventory.Hosts[i]
	}
	for _, machine := range status.Root().Get("machines").Pairs() {
		l.machines[machine.Name()] = machine.Value
		for _, container := range machine.Value.Get("containers").Pairs() {
			l.machines[container.Name()] = container.Value
		}
	}
}

func (l *liveModel) readStorage(root yamlnode.Node) {
	l.storage = map[string][]string{}
	for _, store := range root.Get("storage", "storage").Pairs() {
		name, _, _ := strings.Cut(store.Name(), "/")
		for _, unit := range store.Value.Get("attachments", "units").Pairs() {
			if app, _, _ := strings.Cut(unit.Name(), "/"); !slices.Contains(l.storage[app], name) {
				l.storage[app] = append(l.storage[app], name)
			}
		}
	}
}

// describe gives the inventory's hosts with the base and the state of their
// machines, which hold even if the status is not among the inventories. It is safe without a model.
func (l *liveModel) describe(inventory platform.Inventory) []model.Host {
	if l == nil || len(inventory.InModel) > 0 {
		return inventory.Hosts
	}
	hosts := slices.Clone(inventory.Hosts)
	for i := range hosts {
		if host, machine := &hosts[i], l.hosts[hosts[i].Name]; machine != nil {
			host.Labels = platform.MergeMaps(machine.Labels, host.Labels)
			if machine.State == model.Down || host.IsReady() {
				host.State, host.Draining = machine.State, false
			}
		}
	}
	return hosts
}

// unit gives a running unit, or nil. It is safe without a model.
func (l *liveModel) unit(app, key string) *model.Unit {
	if l == nil {
		return nil
	}
	return l.byName[app+"/"+key]
}

// app is an application's entry in the status. It is safe without a model.
func (l *liveModel) app(name string) yamlnode.Tree {
	if l == nil {
		return yamlnode.Tree{}
	}
	return l.appByName[name]
}

// runs is safe without a model.
func (l *liveModel) runs(app string) bool { return l.app(app).Exists() }

// spellingsOf gives the ways to write an end of a relation that the model's own applications do not show.
func (l *liveModel) spellingsOf(name string) []string {
	spellings := []string{name}
	for _, endpoint := range l.consumed[name].Get("endpoints").Pairs() {
		spellings = append(spellings, name+":"+endpoint.Name())
	}
	return spellings
}

// has reports whether the model has a relation. A status does not list those of a
// consumed offer. It is safe without a model.
func (l *liveModel) has(r relation) bool {
	if l == nil {
		return false
	}
	shows := func(end, other relationEnd) bool { return l.related[[2]string{end.String(), other.app}] }
	first, second := r.ends[0], r.ends[1]
	return (shows(first, second) || shows(second, first)) &&
		(shows(first, second) || !l.runs(first.app)) && (shows(second, first) || !l.runs(second.app))
}

// major is the first number of the model's version of Juju; 0 if it is unknown. It is safe without a model.
func (l *liveModel) major() int {
	if l == nil {
		return 0
	}
	first, _, _ := strings.Cut(l.version, ".")
	number, _ := strconv.Atoi(first)
	return number
}

// firstGap is where the status fails to say what runs, if it does.
func firstGap(root yamlnode.Node) model.Position {
	if !statusApplications(root).Exists() {
		return root.Pos()
	}
	for _, app := range statusApplications(root).Pairs() {
		if app.Value.Has("status-error") {
			return app.Key.Pos()
		}
		for _, unit := range app.Value.Get("units").Pairs() {
			if unit.Value.Get("machine").Text() == "" && !isDying(unit.Value) {
				return unit.Key.Pos()
			}
		}
	}
	return model.Position{}
}
