package juju

import (
	"slices"

	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// tree is a YAML value that may be put together from several files, each part
// keeping its own position and comments. It never changes: edits give a new one.
type tree struct {
	key, node yamlnode.Node
	// parts stand for node's entries or items once edited is set.
	parts  []tree
	edited bool
}

func leaf(key string, value yamlnode.Node) tree { return tree{key: yamlnode.String(key), node: value} }

func textLeaf(key, text string) tree { return leaf(key, yamlnode.String(text)) }

func (t tree) name() string { return yamlnode.Pair{Key: t.key}.Name() }

func (t tree) text() string { return t.node.Text() }

func (t tree) exists() bool { return t.node.Exists() }

// at is the line of a scalar, and of the key of anything else.
func (t tree) at() model.Position {
	if at := t.node.Pos(); at.Line > 0 && (t.node.IsScalar() || t.key.Pos().Line == 0) {
		return at
	}
	return t.key.Pos()
}

// entries are a map's; nil for anything else.
func (t tree) entries() []tree {
	if t.edited && t.node.IsMap() {
		return t.parts
	}
	var entries []tree
	for _, pair := range t.node.Pairs() {
		entries = append(entries, tree{key: pair.Key, node: pair.Value})
	}
	return entries
}

// items are a list's; nil for anything else.
func (t tree) items() []tree {
	if t.edited && t.node.IsList() {
		return t.parts
	}
	var items []tree
	for _, item := range t.node.Items() {
		items = append(items, tree{node: item})
	}
	return items
}

// get scans a map for a key, so walk large ones with entries.
func (t tree) get(name string) tree {
	if !t.edited {
		pair := t.node.Entry(name)
		return tree{key: pair.Key, node: pair.Value}
	}
	for _, entry := range t.entries() {
		if entry.name() == name {
			return entry
		}
	}
	return tree{}
}

// field is get, but an absent entry has its key, ready to be filled.
func (t tree) field(name string) tree {
	if entry := t.get(name); entry.exists() {
		return entry
	}
	return tree{key: yamlnode.String(name)}
}

func (t tree) withEntries(entries []tree) tree {
	if !t.node.IsMap() {
		t.node = yamlnode.NewMap()
	}
	t.parts, t.edited = entries, true
	return t
}

func (t tree) withItems(items []tree) tree {
	if !t.node.IsList() {
		t.node = yamlnode.NewList()
	}
	t.parts, t.edited = items, true
	return t
}

// merge lays entries over the map. Where it has the key, combine gives the
// result; otherwise old is absent. An absent result leaves the key out.
func (t tree) merge(entries []tree, combine func(old, over tree) tree) tree {
	merged := slices.Clone(t.entries())
	index := make(map[string]int, len(merged))
	for i, entry := range merged {
		index[entry.name()] = i
	}
	for _, over := range entries {
		if i, found := index[over.name()]; found {
			merged[i] = combine(merged[i], over)
		} else {
			merged = append(merged, combine(tree{}, over))
		}
	}
	return t.withEntries(slices.DeleteFunc(merged, func(entry tree) bool { return !entry.exists() }))
}

// with sets entries, each in its old place if it had one.
func (t tree) with(entries ...tree) tree {
	return t.merge(entries, func(_, over tree) tree { return over })
}

func (t tree) without(names ...string) tree {
	if !slices.ContainsFunc(names, func(name string) bool { return t.get(name).exists() }) {
		return t
	}
	return t.withEntries(slices.DeleteFunc(slices.Clone(t.entries()), func(entry tree) bool {
		return slices.Contains(names, entry.name())
	}))
}

// mapEntries changes each entry of a map. If none changes, the map stays as it was written.
func (t tree) mapEntries(change func(tree) tree) tree {
	entries, changed := slices.Clone(t.entries()), false
	for i, entry := range entries {
		entries[i] = change(entry)
		changed = changed || entries[i].edited || entries[i].node != entry.node
	}
	if !changed {
		return t
	}
	return t.withEntries(entries)
}

// render puts the parts together, for writing.
func (t tree) render() yamlnode.Node {
	if !t.edited {
		return t.node
	}
	if t.node.IsList() {
		items := make([]yamlnode.Node, len(t.parts))
		for i, item := range t.parts {
			items[i] = item.render()
		}
		return t.node.WithItems(items)
	}
	pairs := make([]yamlnode.Pair, len(t.parts))
	for i, entry := range t.parts {
		pairs[i] = yamlnode.Pair{Key: entry.key, Value: entry.render()}
	}
	return t.node.WithPairs(pairs)
}
