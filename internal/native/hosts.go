package native

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

var (
	hostKeys   = []string{"zone", "labels", "tags", "arch", "spaces", "resources", "used", "cost", "state", "count"}
	hostStates = []string{string(model.Ready), string(model.Cordoned), string(model.Down)}
)

// HostEntry is a host, or with a count many, as one file states it. What the file
// leaves out is empty, but for a Cost of 1.
type HostEntry struct {
	model.Host
	Count             int
	HasCount, HasCost bool
}

// declares reports whether the entry can stand for hosts that no listing has.
func (e *HostEntry) declares() bool { return e.HasCount || e.Resources != nil }

// hostEntries reads a section of hosts.
func (r *reader) hostEntries(section yamlnode.Node) []HostEntry {
	pairs := r.entries(section, "hosts")
	if len(pairs) > limit.Hosts {
		r.diags.Errorf(pairs[limit.Hosts].Key.Pos(), limit.Code, "this file has more hosts than the limit of %d", limit.Hosts)
		return nil
	}
	entries := make([]HostEntry, len(pairs))
	for i, pair := range pairs {
		entries[i] = r.host(pair)
	}
	return entries
}

func (r *reader) host(pair yamlnode.Pair) HostEntry {
	entry := HostEntry{Host: model.Host{Name: pair.Name(), Cost: 1, At: pair.Key.Pos()}}
	for _, field := range r.fields(pair.Value, "a host", hostKeys) {
		if field.Value.IsNull() {
			continue
		}
		switch key, value := field.Name(), field.Value; key {
		case "zone":
			entry.Zone = r.text(value, key)
		case "arch":
			entry.Arch = r.text(value, key)
		case "labels":
			entry.Labels = r.labels(value, r.hostLabels, "host", "zone", "tag")
		case "tags":
			entry.Tags = r.words(value, key)
		case "spaces":
			entry.Spaces = r.words(value, key)
		case "resources":
			entry.Resources = r.resources(value, key)
		case "used":
			entry.Used = r.resources(value, key)
		case "cost":
			entry.Cost, entry.HasCost = int64(r.whole(value, key, 0, limit.HostCost)), true
		case "count":
			entry.Count, entry.HasCount = r.whole(value, key, 0, limit.Hosts), true
		case "state":
			entry.State = r.state(value)
		}
	}
	return entry
}

func (r *reader) state(node yamlnode.Node) model.HostState {
	state := strings.ToLower(strings.TrimSpace(node.Text()))
	if !slices.Contains(hostStates, state) {
		r.diags.Errorf(node.Pos(), "bad-value", "state must be ready, cordoned or down, not %s%s", node.Describe(), r.diags.Hint(state, hostStates))
		return ""
	}
	return model.HostState(state)
}
