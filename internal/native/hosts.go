package native

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

var (
	hostKeys   = []string{"zone", "labels", "tags", "arch", "spaces", "resources", "used", "cost", "state", "count"}
	hostStates = []string{string(model.Ready), string(model.Cordoned), string(model.Down)}
)

// inventory merges native hosts into those of other inventories.
type inventory struct {
	*reader
	hosts *platform.HostSet
	// stated holds each host's entries so far, to find two that disagree.
	stated   map[string][]yamlnode.Pair
	declared map[string]int // hosts, by file
	compared map[[2]yamlnode.Node]bool
}

func newInventory(r *reader, hosts *platform.HostSet) *inventory {
	return &inventory{r, hosts, map[string][]yamlnode.Pair{}, map[string]int{}, map[[2]yamlnode.Node]bool{}}
}

func (v *inventory) read(section yamlnode.Node) {
	entries := v.entries(section, "hosts")
	if !v.admits(entries) {
		return
	}
	for _, entry := range entries {
		host := v.host(entry)
		count := entry.Value.Get("count")
		if count.IsNull() {
			v.add(host, entry)
			continue
		}
		for i := range v.whole(count, "count", 0, limit.Hosts) {
			if len(v.hosts.Hosts) > limit.Hosts {
				return // the loader refuses the whole inventory
			}
			host.Name = entry.Name() + "-" + strconv.Itoa(i)
			if !v.add(host, entry) {
				break
			}
		}
	}
}

// admits refuses a file with too many hosts before any of them is made.
func (v *inventory) admits(entries []yamlnode.Pair) bool {
	for _, entry := range entries {
		count, counted := entry.Value.Get("count").Int()
		if !counted || count < 0 || count > limit.Hosts { // a bad count has its own error
			count = 1
		}
		at := entry.Key.Pos()
		if v.declared[at.File] > limit.Hosts {
			return false
		}
		if v.declared[at.File] += count; v.declared[at.File] > limit.Hosts {
			v.diags.Errorf(at, limit.Code, "with %s this file has more hosts than the limit of %d", entry.Name(), limit.Hosts)
			return false
		}
	}
	return true
}

func (v *inventory) host(entry yamlnode.Pair) model.Host {
	host := model.Host{Name: entry.Name(), Cost: 1, At: entry.Key.Pos()}
	for _, field := range v.fields(entry.Value, "a host", hostKeys) {
		if field.Value.IsNull() {
			continue
		}
		switch key, value := field.Name(), field.Value; key {
		case "zone":
			host.Zone = v.text(value, key)
		case "arch":
			host.Arch = v.text(value, key)
		case "labels":
			host.Labels = v.labels(value, "host", "zone", "tag")
		case "tags":
			host.Tags = v.words(value, key)
		case "spaces":
			host.Spaces = v.words(value, key)
		case "resources":
			host.Resources = v.resources(value, key)
		case "used":
			host.Used = v.resources(value, key)
		case "cost":
			host.Cost = int64(v.whole(value, key, 0, limit.HostCost))
		case "state":
			host.State = v.state(value)
		}
	}
	return host
}

func (v *inventory) state(node yamlnode.Node) model.HostState {
	state := strings.ToLower(strings.TrimSpace(node.Text()))
	if !slices.Contains(hostStates, state) {
		v.diags.Errorf(node.Pos(), "bad-value", "state must be ready, cordoned or down, not %s%s", node.Describe(), v.diags.Hint(state, hostStates))
		return ""
	}
	return model.HostState(state)
}

// add reports false for a host that the file has already.
func (v *inventory) add(host model.Host, entry yamlnode.Pair) bool {
	for _, earlier := range v.stated[host.Name] {
		if at := earlier.Key.Pos(); at.File == host.At.File {
			v.diags.Errorf(host.At, "duplicate-key", "this entry and the one on line %d both make the host %q", at.Line, host.Name)
			return false
		}
		if pair := [2]yamlnode.Node{earlier.Value, entry.Value}; !v.compared[pair] {
			v.compared[pair] = true
			v.compare(earlier.Value, entry.Value)
		}
	}
	v.stated[host.Name] = append(v.stated[host.Name], entry)
	if known := v.hosts.Find(host.Name); known != nil && entry.Value.Get("cost").IsNull() {
		host.Cost = known.Cost
	}
	v.hosts.Merge(host)
	return true
}

// compare warns where two native files give one host different values, since
// only the files' names then decide.
func (v *inventory) compare(earlier, later yamlnode.Node) {
	for _, field := range later.Pairs() {
		old, value := earlier.Get(field.Name()), field.Value
		if value.IsMap() {
			v.compare(old, value)
		} else if field.Name() != "count" && old.IsScalar() && value.IsScalar() && !sameValue(field.Name(), old.Text(), value.Text()) {
			v.diags.Warnf(value.Pos(), "hosts-disagree", "%s is %s here and %s at %s; this file wins because its name sorts later",
				field.Name(), value.Describe(), old.Describe(), old.Pos())
		}
	}
}

func sameValue(key, a, b string) bool {
	first, err := ParseQuantity(ResourceName(key), a)
	second, other := ParseQuantity(ResourceName(key), b)
	return a == b || err == nil && other == nil && first == second
}
