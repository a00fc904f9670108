package juju

import (
	"cmp"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// liveModel is what a juju status says runs already.
type liveModel struct {
	name, version string
	consumed      map[string]bool // the names of other models' offers
	apps          []yamlnode.Tree
	units         map[string][]*model.Unit // of each application, in key order; a subordinate has an empty entry
	byName        map[string]*model.Unit
	// related holds each end of a relation, with and without its endpoint, and the application at the other.
	related map[[2]string]bool
}

func readLiveModel(in *platform.Input) *liveModel {
	if in.Running == nil || in.Previous == nil {
		return nil
	}
	root := in.Running.Root()
	live := &liveModel{
		name: cmp.Or(root.Get("model", "name").Text(), root.Get("environment").Text()), apps: yamlnode.Tree{Node: statusApplications(root)}.Entries(),
		units: map[string][]*model.Unit{}, byName: map[string]*model.Unit{}, related: map[[2]string]bool{},
	}
	live.version, live.consumed = root.Get("model", "version").Text(), map[string]bool{}
	for _, offer := range root.Get("application-endpoints").Pairs() {
		live.consumed[offer.Name()] = true
	}
	for _, app := range live.apps {
		live.units[app.Name()] = nil
		for _, endpoint := range app.Get("relations").Entries() {
			for _, item := range endpoint.Items() {
				other := cmp.Or(item.Text(), item.Get("related-application").Text())
				live.related[[2]string{app.Name(), other}] = true
				live.related[[2]string{app.Name() + ":" + endpoint.Name(), other}] = true
			}
		}
	}
	for i := range in.Previous.Units {
		unit := &in.Previous.Units[i]
		live.units[unit.Application] = append(live.units[unit.Application], unit)
		live.byName[unit.Name()] = unit
	}
	return live
}

// unit gives a running unit, or nil. Like runs, it is safe without a model.
func (l *liveModel) unit(app, key string) *model.Unit {
	if l == nil {
		return nil
	}
	return l.byName[app+"/"+key]
}

func (l *liveModel) runs(app string) bool {
	if l == nil {
		return false
	}
	_, found := l.units[app]
	return found
}

// has reports whether the model has a relation. A status does not list those of a consumed offer.
func (l *liveModel) has(r relation) bool {
	shows := func(end, other relationEnd) bool { return l.related[[2]string{end.String(), other.app}] }
	first, second := r.ends[0], r.ends[1]
	return (shows(first, second) || shows(second, first)) &&
		(shows(first, second) || !l.runs(first.app)) && (shows(second, first) || !l.runs(second.app))
}
