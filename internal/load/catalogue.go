package load

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// readCatalogue gives the types that can be bought.
func (l *loader) readCatalogue(hosts *platform.HostSet) (types []model.HostType) {
	if l.Catalogue == "" {
		return nil
	}
	entries, seen := l.catalogueEntries(), map[string]bool{}
	l.incomplete = l.incomplete || len(entries) == 0
	for _, entry := range entries {
		offer := model.HostType{Host: entry.Host, Stock: model.AnyNumber}
		if entry.HasCount {
			offer.Stock = entry.Count
		}
		switch {
		case seen[entry.Name]:
			l.diags.Errorf(entry.At, "duplicate-key", "the catalogue has the type %s twice; give each a name of its own, such as %[1]s-%s", entry.Name, cmp.Or(entry.Zone, "b"))
		case hosts.Find(offer.AnyName()) != nil:
			l.diags.Errorf(entry.At, "duplicate-key", "%s stands for any new host of this type, and is also a host's name; rename the type", offer.AnyName())
		case !entry.HasCost:
			l.diags.Errorf(entry.At, "bad-value", "the type %s has no cost; give its price as `cost`, a whole number", entry.Name)
		case offer.Stock != 0 && offer.IsReady():
			types = append(types, offer)
		}
		seen[entry.Name] = true
	}
	return types
}

func (l *loader) catalogueEntries() (entries []native.HostEntry) {
	f := l.files.get(l.Catalogue)
	switch l.markUsed(f); {
	case f.err != nil:
		l.unreadable(f)
		return nil
	case f.format == sheetFormat:
		l.sheetCatalogue, entries = f.source, l.readSheet(f.source, l.needed)
	case f.source.Syntax != nil:
		l.diags.Add(*f.source.Syntax)
	case f.format == nativeFormat && !native.IsDeployment(f.source):
		entries = native.ReadCatalogue(f.source, l.diags)
	}
	if len(entries) == 0 && !l.diags.HasErrors() {
		l.diags.Errorf(model.Position{File: f.source.Name, Line: 1}, "unrecognised", "a catalogue is a native file of only hosts, or a CSV sheet, with a name and a cost for each type")
	}
	return entries
}

// addSamples shows readers one host of each type, since what they make of a deployment depends on its hosts.
func addSamples(inventory *platform.Inventory, types []model.HostType) {
	inventory.Hosts, inventory.ForSale = slices.Clip(inventory.Hosts), map[string]bool{}
	for _, offer := range types {
		offer.Name = offer.AnyName()
		inventory.Hosts, inventory.ForSale[offer.Name] = append(inventory.Hosts, offer.Host), true
	}
}

// WithoutSamples gives the problem with only the hosts that there are, and the types as its platform sees them.
func (l *Loaded) WithoutSamples() (*model.Problem, []model.HostType) {
	const typeLabel = "type bought"
	problem, types, index := *l.Problem, slices.Clone(l.Types), map[string]int{}
	for t := range types {
		index[types[t].AnyName()] = t
	}
	isSample := func(name string) bool {
		_, is := index[name]
		return is
	}
	// A reader may have picked hosts by name.
	namesSample := func(term model.Term) bool { return term.Key == "host" && isSample(term.Value) }
	problem.Rules = slices.Clone(problem.Rules)
	for i := range problem.Rules {
		rule := &problem.Rules[i]
		if !slices.ContainsFunc(slices.Concat(rule.Hosts...), namesSample) {
			continue
		}
		rule.Hosts = slices.Clone(rule.Hosts)
		for j, terms := range rule.Hosts {
			if at := slices.IndexFunc(terms, namesSample); at >= 0 {
				rule.Hosts[j] = slices.Clone(terms)
				rule.Hosts[j][at].Key, rule.Hosts[j][at].Value = typeLabel, types[index[terms[at].Value]].Name
			}
		}
	}
	problem.Hosts = slices.DeleteFunc(slices.Clone(problem.Hosts), func(host model.Host) bool {
		t, is := index[host.Name]
		if is {
			host.Name, host.Labels = types[t].Name, platform.MergeMaps(host.Labels, map[string]string{typeLabel: types[t].Name})
			types[t].Host = host
		}
		return is
	})
	problem.Managers = slices.DeleteFunc(slices.Clone(problem.Managers), isSample)
	return &problem, types
}
