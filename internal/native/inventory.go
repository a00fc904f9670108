package native

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// inventory merges the hosts of native files and spreadsheets into those of platforms' listings.
type inventory struct {
	diags  *diag.List
	hosts  *platform.HostSet
	listed int // the first hosts, which listings gave
	// stated holds each host's entries so far, to find two that disagree.
	stated   map[string][]*HostEntry
	compared map[[2]*HostEntry]bool
	made     map[string]int // hosts, by file
	isSheet  map[string]bool
}

func newInventory(hosts *platform.HostSet, diags *diag.List) *inventory {
	return &inventory{diags: diags, hosts: hosts, listed: len(hosts.Hosts), stated: map[string][]*HostEntry{},
		compared: map[[2]*HostEntry]bool{}, made: map[string]int{}, isSheet: map[string]bool{}}
}

func (v *inventory) merge(entries []HostEntry) {
	if !v.admits(entries) {
		return
	}
	for i := range entries {
		entry := &entries[i]
		if !entry.HasCount {
			v.add(v.hosts.OwnName(entry.Name), entry)
		}
		// Past the limit, the loader refuses the whole inventory.
		for n := 0; n < entry.Count && len(v.hosts.Hosts) <= limit.Hosts; n++ {
			if !v.add(entry.Name+"-"+strconv.Itoa(n), entry) {
				break
			}
		}
	}
}

// admits refuses a file with too many hosts before any of them is made.
func (v *inventory) admits(entries []HostEntry) bool {
	total := 0
	for i := range entries {
		entry, count := &entries[i], 1
		if entry.HasCount {
			count = entry.Count
		}
		if v.made[entry.At.File] > limit.Hosts {
			return false
		}
		if v.made[entry.At.File] += count; v.made[entry.At.File] > limit.Hosts {
			v.diags.Errorf(entry.At, limit.Code, "with %s this file has more hosts than the limit of %d", entry.Name, limit.Hosts)
			return false
		}
		total += count
	}
	if len(v.hosts.Hosts) == 0 {
		v.stated = make(map[string][]*HostEntry, total)
		v.hosts.Reserve(total)
	}
	return true
}

// add reports false for a host that the file has already.
func (v *inventory) add(name string, entry *HostEntry) bool {
	for _, earlier := range v.stated[name] {
		if earlier.At.File == entry.At.File {
			v.diags.Errorf(entry.At, "duplicate-key", "this entry and the one on line %d both make the host %q", earlier.At.Line, name)
			return false
		}
		// A native file is meant to override a spreadsheet.
		if pair := [2]*HostEntry{earlier, entry}; !v.compared[pair] && v.isSheet[earlier.At.File] == v.isSheet[entry.At.File] {
			v.compared[pair] = true
			v.compare(earlier, entry)
		}
	}
	v.stated[name] = append(v.stated[name], entry)
	host := entry.Host
	if known := v.hosts.Find(name); known != nil && !entry.HasCost {
		host.Cost = known.Cost
	}
	host.Name = name
	v.hosts.Merge(host)
	return true
}

// compare warns where two files give one host different values, since only the
// files' names then decide.
func (v *inventory) compare(earlier, later *HostEntry) {
	differ := func(key, old, value string) {
		if old != "" && value != "" && old != value {
			v.diags.Warnf(later.At, "hosts-disagree", "%s is %q here and %q at %s; this file wins because its name sorts later", key, value, old, earlier.At)
		}
	}
	differ("zone", earlier.Zone, later.Zone)
	differ("arch", earlier.Arch, later.Arch)
	differ("state", string(earlier.State), string(later.State))
	if earlier.HasCost && later.HasCost {
		differ("cost", strconv.FormatInt(earlier.Cost, 10), strconv.FormatInt(later.Cost, 10))
	}
	for _, key := range slices.Sorted(maps.Keys(later.Labels)) {
		differ(key, earlier.Labels[key], later.Labels[key])
	}
	for _, amounts := range [][2]model.Resources{{earlier.Resources, later.Resources}, {earlier.Used, later.Used}} {
		for _, name := range slices.Sorted(maps.Keys(amounts[1])) {
			if old, stated := amounts[0][name]; stated {
				differ(name, old.Format(name), amounts[1][name].Format(name))
			}
		}
	}
}

// checkDescribed warns of a host that only a file of racks or costs has, beside native
// files or sheets that declare its other hosts. That may be a new host, or a misspelt name.
func (v *inventory) checkDescribed() {
	if len(v.made) < 2 {
		return
	}
	var declared []string
	declares, describes := map[string]bool{}, map[string]bool{}
	for i := range v.hosts.Hosts {
		if name := v.hosts.Hosts[i].Name; slices.ContainsFunc(v.stated[name], (*HostEntry).declares) {
			declared = append(declared, name)
			for _, entry := range v.stated[name] {
				declares[entry.At.File], describes[entry.At.File] = declares[entry.At.File] || entry.declares(), true
			}
		}
	}
	for i := range v.hosts.Hosts {
		name := v.hosts.Hosts[i].Name
		if entry := v.stated[name][0]; len(v.stated[name]) == 1 && describes[entry.At.File] && !declares[entry.At.File] && !entry.declares() {
			v.diags.Warnf(entry.At, "undeclared-host", "only this file has the host %q, so it is a new one with no resources%s",
				name, cmp.Or(v.diags.Hint(name, declared), "; if that is meant, give it resources"))
		}
	}
}

// checkUnlisted reports the hosts that files beside a listing only describe, and
// that nothing declares: a misspelt name must not become a host.
func (v *inventory) checkUnlisted() {
	if v.listed == 0 {
		v.checkDescribed()
		return
	}
	var names []string
	for i := range v.hosts.Hosts[v.listed:] {
		name := v.hosts.Hosts[v.listed+i].Name
		if slices.ContainsFunc(v.stated[name], (*HostEntry).declares) {
			continue
		}
		if names == nil {
			names = slices.Collect(maps.Keys(v.hosts.Aliases))
			for i := range v.listed {
				names = append(names, v.hosts.Hosts[i].Name)
			}
		}
		advice := v.diags.Hint(name, names)
		if advice == "" {
			advice = "; to add it as a new one, give it resources"
		}
		for _, entry := range v.stated[name] {
			v.diags.Errorf(entry.At, "unknown-name", "no listing has a host called %q%s", name, advice)
		}
	}
}
