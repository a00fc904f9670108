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
			entry.Labels = readOnce(r, r.sharedLabels, value, func() map[string]string { return r.labels(value, "host", "zone", "tag") })
		case "tags":
			entry.Tags = r.words(value, key)
		case "spaces":
			entry.Spaces = r.words(value, key)
		case "resources":
			entry.Resources = readOnce(r, r.sharedResources, value, func() model.Resources { return r.resources(value, key) })
		case "used":
			entry.Used = readOnce(r, r.sharedResources, value, func() model.Resources { return r.resources(value, key) })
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

// readOnce gives hosts that spell a map alike one copy of it, since most hosts of a
// large inventory are of a few kinds. A map with a mistake is read, and reported, each time.
func readOnce[M any](r *reader, known map[string]M, node yamlnode.Node, read func() M) M {
	pairs, repeats := node.PairsAndRepeats()
	if len(pairs) == 0 || len(repeats) > 0 {
		return read()
	}
	spelling := r.spelling[:0]
	for _, pair := range pairs {
		if !pair.Value.IsScalar() {
			return read()
		}
		spelling = append(append(append(append(spelling, pair.Name()...), 0), pair.Value.Text()...), 0)
	}
	r.spelling = spelling
	value, ok := known[string(spelling)]
	if !ok {
		said := len(r.diags.Items)
		if value = read(); len(r.diags.Items) == said {
			known[string(spelling)] = value
		}
	}
	return value
}

func (r *reader) state(node yamlnode.Node) model.HostState {
	state := strings.ToLower(strings.TrimSpace(node.Text()))
	if !slices.Contains(hostStates, state) {
		r.diags.Errorf(node.Pos(), "bad-value", "state must be ready, cordoned or down, not %s%s", node.Describe(), r.diags.Hint(state, hostStates))
		return ""
	}
	return model.HostState(state)
}
