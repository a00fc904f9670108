package juju

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// directive is an entry of an application's storage: a pool, a count and a size.
type directive struct {
	pool  string
	count int
	// gigabytes is what Juju asks MAAS for: the size in GiB, rounded up.
	gigabytes int64
}

// parseDirective reads one that passed [validStorage], with Juju's defaults for what it leaves out.
func parseDirective(text string) directive {
	d := directive{count: 1, gigabytes: 1}
	for field := range strings.SplitSeq(text, ",") {
		switch {
		case storageFields[0].MatchString(field):
			d.pool = field
		case storageFields[1].MatchString(field):
			d.count, _ = strconv.Atoi(field) // the largest int, if it is larger still
		case storageFields[2].MatchString(field):
			size, err := parseSize(strings.TrimRight(field, "iB"))
			if d.gigabytes = int64((size + model.GiB - 1) / model.GiB); err != nil {
				d.gigabytes = 1 << 62
			}
		}
	}
	return d
}

// stayRules keep a unit with storage on its host, since Juju moves a unit only by making it anew.
func (b *bundle) stayRules(app *application) []model.Rule {
	data := b.dataOf(app)
	if data == "" || b.mayMoveData {
		return nil
	}
	return []model.Rule{{
		ID: "stay:" + app.name, Kind: model.Stay, Units: app.all(), Data: data,
		Text: app.name + " must stay on its hosts, which hold " + data, At: cmp.Or(app.body.Get("storage").At(), app.at()),
	}}
}

// dataOf words an application's storage, as the bundle or the live model has it; "" if it has none.
func (b *bundle) dataOf(app *application) string {
	var names []string
	if b.live != nil {
		names = slices.Clone(b.live.storage[app.name])
	}
	for _, store := range app.body.Get("storage").Entries() {
		if names = append(names, store.Name()); parseDirective(store.Text()).pool == "tmpfs" {
			names = slices.DeleteFunc(names, func(name string) bool { return name == store.Name() })
		}
	}
	if slices.Sort(names); len(names) == 0 {
		return ""
	}
	return "the storage " + phrase.List(slices.Compact(names), shown)
}

// maasDisks are the entries of an application's storage that MAAS must supply, largest first.
// It attaches disks only when it allocates a machine for the unit.
func (a *application) maasDisks(onMAAS bool) (disks []directive, at model.Position) {
	for _, store := range a.body.Get("storage").Entries() {
		if d := parseDirective(store.Text()); d.pool == "maas" || d.pool == "" && onMAAS {
			disks, at = append(disks, d), cmp.Or(at, store.At())
		}
	}
	slices.SortFunc(disks, func(a, b directive) int { return cmp.Compare(b.gigabytes, a.gigabytes) })
	return disks, at
}

// hasDisks reports whether a host's label of spare disks has one for each that is wanted.
func hasDisks(label string, wanted []directive) bool {
	var spare []int64
	for _, word := range strings.Fields(label) {
		size, _ := strconv.ParseInt(word, 10, 64)
		spare = append(spare, size)
	}
	slices.Sort(spare)
	for _, d := range wanted {
		if d.count > len(spare) || d.count > 0 && spare[len(spare)-d.count] < d.gigabytes {
			return false
		}
		spare = spare[:len(spare)-d.count]
	}
	return true
}

// diskRules send new units to hosts whose disks MAAS can give them, if the plan
// is for the one output that can ask for those, and some host has them.
func (b *bundle) diskRules(app *application, f *filters) []model.Rule {
	disks, at := app.maasDisks(true)
	if b.output != scriptOutput || len(disks) == 0 || app.onMetal() == nil {
		return nil
	}
	var hosts model.Selector
	for _, label := range slices.Sorted(maps.Keys(f.disks)) {
		if hasDisks(label, disks) {
			hosts = append(hosts, []model.Term{{Kind: model.Equal, Key: inventory.MAASDisks, Value: label}})
		}
	}
	if hosts == nil {
		return nil
	}
	return []model.Rule{{
		ID: "storage:" + app.name, Kind: model.OnHosts, Units: app.onMetal(), Hosts: hosts, Scope: "host", OnArrival: true,
		Text: app.name + " needs a Ready host with unused disks for its storage", At: at,
	}}
}

// isKnownMAAS reports whether the files show that an instance is on MAAS.
func (l *layout) isKnownMAAS(i *instance) bool {
	return isMAAS(i.host) || l.live != nil && strings.Contains(strings.ToLower(l.live.cloud), "maas")
}

// isMAASByName adds the hosts that are asked for by name, which only MAAS allows.
func (l *layout) isMAASByName(i *instance) bool { return l.isKnownMAAS(i) || !i.top().running }

// checkStorage refuses MAAS's storage in an output that adds machines before their units.
func (l *layout) checkStorage(onMAAS func(*instance) bool) {
	for _, m := range l.hostMachines {
		for _, unit := range m.allUnits() {
			if disks, at := unit.app.maasDisks(onMAAS(m)); len(disks) > 0 && !unit.runs {
				l.refuseStorage(at, unit.app, "use -o juju-script, which lets Juju allocate the machine with the unit")
			}
		}
	}
}

func (l *layout) refuseStorage(at model.Position, app *application, wayOut string) {
	l.diags.Errorf(at, "maas-storage", "MAAS attaches disks only to a machine that it allocates for the unit, so %s would not get this storage; name another pool, such as rootfs or loop, or %s",
		app.name, wayOut)
}

// checkDisks refuses to ask MAAS for a host with disks that it is not known to have.
func (l *layout) checkDisks(app *application, host *model.Host) {
	if disks, at := app.maasDisks(true); !hasDisks(host.Labels[inventory.MAASDisks], disks) {
		l.diags.Errorf(at, "maas-storage", "no inventory shows a Ready host with unused disks for this storage, so MAAS would give %s no machine; give the whole of `maas PROFILE machines read`, ask for less, or name another pool, such as rootfs or loop",
			app.name)
	}
}
