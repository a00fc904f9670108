package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/nova"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// A template that makes several stacks cannot hold their pins. It gets a table
// of them, and the key of its own entry. That entry is a map by resource name:
// a pin for a server, and a further table for a group or a nested template.
const memberParameter = "berth_member"

// table is a tree of pins that keeps its keys in order.
type table struct {
	pin   string
	keys  []string
	below map[string]*table
}

func (t *table) at(path []string) *table {
	for _, key := range path {
		if t.below[key] == nil {
			if t.below == nil {
				t.below = map[string]*table{}
			}
			t.keys, t.below[key] = append(t.keys, key), &table{}
		}
		t = t.below[key]
	}
	return t
}

func (t *table) node() yamlnode.Node {
	if t.keys == nil {
		return yamlnode.String(t.pin)
	}
	entries := yamlnode.NewMap()
	for _, key := range t.keys {
		entries.Add(key, t.below[key].node())
	}
	if len(t.keys) == 1 && t.below[t.keys[0]].keys == nil {
		entries.Flow()
	}
	return entries
}

// tableAncestors are the resources that must hand a table down to r, innermost first.
func (w *workspace) tableAncestors(r *hot.Resource) []*hot.Resource {
	var tableAncestors []*hot.Resource
	for !w.isSingle(r.Stack.Template) {
		r = r.Stack.Parent
		tableAncestors = append(tableAncestors, r)
	}
	return tableAncestors
}

// isReachable reports whether a pin can be handed down to r alone.
func (w *workspace) isReachable(r *hot.Resource) bool {
	return isEditable(r) && !slices.ContainsFunc(w.tableAncestors(r), func(carrier *hot.Resource) bool { return !isEditable(carrier) })
}

// withNeighbours adds the present zones of servers whose table is about to be
// written, since one that it lacked might lose its zone.
func (w *workspace) withNeighbours(pins map[string]string) map[string]string {
	all, pinned := maps.Clone(pins), map[definitionSite]bool{}
	servers := w.servers()
	for unit, server := range servers {
		pinned[siteOf(server)] = pinned[siteOf(server)] || pins[unit] != ""
	}
	for unit, server := range servers {
		zone := server.Property(nova.ZoneProperty)
		if len(pins) > 0 && pins[unit] == "" && (pinned[siteOf(server)] || hot.Mentions(server.Properties().Node.Get(nova.ZoneProperty), nova.ZonesParameter)) {
			all[unit] = zone.Text()
		}
	}
	return all
}

func (w *workspace) pin(pins map[string]string) {
	pins = w.withNeighbours(pins)
	pinnable, connected := map[definitionSite]bool{}, map[definitionSite]bool{}
	tables := map[definitionSite]*table{}
	for _, server := range w.tree.Resources {
		if server.Type != hot.Server || server.Group != nil || pins[server.Unit()] == "" || !w.isReachable(server) {
			continue
		}
		tableAncestors := w.tableAncestors(server)
		if len(tableAncestors) == 0 {
			w.properties(server).Set(nova.ZoneProperty, yamlnode.String(pins[server.Unit()]))
			continue
		}
		if _, known := pinnable[siteOf(server)]; !known {
			pinnable[siteOf(server)] = w.readPin(server)
		}
		if !pinnable[siteOf(server)] {
			continue
		}
		for _, carrier := range tableAncestors {
			if at := siteOf(carrier); !connected[at] {
				connected[at] = true
				w.passTableDown(carrier)
			}
		}
		top := siteOf(tableAncestors[len(tableAncestors)-1])
		if tables[top] == nil {
			tables[top] = &table{}
		}
		tables[top].at(pathInTable(server, tableAncestors)).pin = pins[server.Unit()]
	}
	for top, pins := range tables {
		w.properties(w.instances[top][0]).Block().Set(nova.ZonesParameter, pins.node())
	}
}

// record has Heat refuse an update of a stack whose servers were pinned otherwise.
func (w *workspace) record(pin string) {
	if pin == "" {
		return
	}
	root := w.tree.Root.Template
	w.declare(root, nova.RecordParameter, "string", "How berth pinned the servers. Pinning them otherwise would replace them, so Heat refuses a change.")
	declared := w.editable(root).Edit("parameters").Edit(nova.RecordParameter).Set("default", yamlnode.String(pin))
	declared.Set("immutable", yamlnode.Plain(strconv.FormatBool(pin != nova.Mixed)))
}

func pathInTable(server *hot.Resource, tableAncestors []*hot.Resource) []string {
	var path []string
	for i, carrier := range slices.Backward(tableAncestors) {
		if carrier.Group == nil || i < len(tableAncestors)-1 {
			path = append(path, siteOf(carrier).name)
		}
		if carrier.Group != nil {
			path = append(path, memberKey(carrier))
		}
	}
	if server.Name != hot.Wrapped {
		path = append(path, server.Name)
	}
	return path
}

// ownEntry is a template's way to its entry in the table, or to one resource's part of it.
func ownEntry(resource ...string) yamlnode.Node {
	path := []yamlnode.Node{getParam(memberParameter)}
	for _, name := range resource {
		path = append(path, yamlnode.String(name))
	}
	return getParam(nova.ZonesParameter, path...)
}

// readPin makes a server take its zone from the table, and reports whether it
// could. One that the table lacks keeps the zone that it had, where the
// template's version can say so.
func (w *workspace) readPin(server *hot.Resource) bool {
	lookup := ownEntry(server.Name)
	if server.Name == hot.Wrapped {
		lookup = ownEntry()
	}
	switch written := server.Properties().Node.Get(nova.ZoneProperty); {
	case hot.Mentions(written, nova.ZonesParameter):
		return true
	case written.IsNull():
	case server.Stack.Template.Has("if"):
		lookup = yamlnode.NewMap().Add("if", yamlnode.NewList(hot.NewCall("equals", lookup, yamlnode.String("")), written.Clone(), lookup))
	case slices.ContainsFunc(w.instances[siteOf(server)], func(r *hot.Resource) bool { return !w.isReachable(r) }):
		return false
	}
	w.properties(server).Set(nova.ZoneProperty, lookup)
	return true
}

// passTableDown makes a nested template or a group's member pass on its part of the table.
func (w *workspace) passTableDown(carrier *hot.Resource) {
	at, declared := siteOf(carrier), map[*hot.Template]bool{nil: true}
	for _, instance := range w.instances[at] {
		if !declared[instance.Template] {
			declared[instance.Template] = true
			w.declare(instance.Template, memberParameter, "string", "This stack's key in "+nova.ZonesParameter+".")
			w.declare(instance.Template, nova.ZonesParameter, "json", "The availability zones that berth planned.")
		}
	}
	key, zones := at.name, ownEntry()
	if carrier.Group != nil {
		var tokens []string
		for depth, member := range memberships(carrier) {
			token := member.Group.IndexVariable()
			if member.Group.IndexIsTaken() {
				token = fmt.Sprintf("%%berth_%d%%", depth)
				w.properties(member.Group).Set("index_var", yamlnode.String(token))
			}
			tokens = append(tokens, token)
		}
		key, zones = strings.Join(tokens, "."), ownEntry(at.name)
	}
	w.properties(carrier).Set(memberParameter, yamlnode.String(key)).Set(nova.ZonesParameter, zones)
}
