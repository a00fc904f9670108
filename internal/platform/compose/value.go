package compose

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// value is a node after interpolation, at its line in the user's file even if a
// template moved it. Its reading methods are safe on nil, which is an absent value.
type value struct {
	node     yamlnode.Node // as written
	at       model.Position
	text     string
	children []*value // a list's items or a map's entries

	// These are set in the entry of a map.
	name  string
	key   yamlnode.Node
	keyAt model.Position
}

func (v *value) isSet() bool    { return v != nil && !v.node.IsNull() }
func (v *value) isMap() bool    { return v != nil && v.node.IsMap() }
func (v *value) isList() bool   { return v != nil && v.node.IsList() }
func (v *value) isScalar() bool { return v != nil && v.node.IsScalar() }

// word is a scalar's text without surrounding space.
func (v *value) word() string {
	if v == nil {
		return ""
	}
	return strings.TrimSpace(v.text)
}

func (v *value) get(path ...string) *value {
	for _, name := range path {
		entries := v.entries()
		at := slices.IndexFunc(entries, func(entry *value) bool { return entry.name == name })
		if at < 0 {
			return nil
		}
		v = entries[at]
	}
	return v
}

func (v *value) entries() []*value {
	if !v.isMap() {
		return nil
	}
	return v.children
}

func (v *value) items() []*value {
	if !v.isList() {
		return nil
	}
	return v.children
}

// without gives a map less one key.
func (v *value) without(name string) *value {
	rest := *v
	rest.children = slices.DeleteFunc(slices.Clone(v.children), func(entry *value) bool { return entry.name == name })
	return &rest
}

// pairs reads labels or an environment, from a map or a list of KEY=VALUE. The
// last of a key wins.
func (v *value) pairs() []*value {
	if !v.isList() {
		return v.entries()
	}
	var pairs []*value
	index := map[string]int{}
	for _, item := range v.children {
		pair := &value{node: item.node, at: item.at, keyAt: item.at}
		pair.name, pair.text, _ = strings.Cut(item.text, "=")
		if at, known := index[pair.name]; known {
			pairs[at] = pair
		} else if item.isScalar() {
			index[pair.name] = len(pairs)
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// asList turns a map into a list of KEY=VALUE.
func (v *value) asList() *value {
	if !v.isMap() {
		return v
	}
	list := *v
	list.node, list.children = yamlnode.NewList(), nil
	for _, entry := range v.children {
		written, text := entry.name, entry.name
		if entry.isSet() {
			written, text = written+"="+entry.node.Text(), text+"="+entry.text
		}
		list.children = append(list.children, &value{node: entry.node.WithText(written), at: entry.keyAt, text: text})
	}
	return &list
}

// merge lays over on base: maps by key, lists appended, scalars replaced.
func merge(base, over *value) *value {
	switch {
	case over != nil && over.node.Tag() == "!reset":
		return &value{name: over.name, key: over.key, keyAt: over.keyAt, at: over.at}
	case over != nil && (!base.isSet() || over.node.Tag() == "!override"):
		return over
	case !over.isSet():
		return base
	case base.isMap() != over.isMap() && (over.name == "labels" || over.name == "environment"):
		base, over = base.asList(), over.asList()
	}
	merged := *base
	switch {
	case base.isMap() && over.isMap():
		merged.children = mergeEntries(base.children, over.children)
	case base.isList() && over.isList() && !slices.Contains([]string{"command", "entrypoint", "test"}, over.name):
		merged.children = slices.Concat(base.children, over.children)
	default:
		return over
	}
	return &merged
}

func mergeEntries(base, over []*value) []*value {
	entries, index := slices.Clone(base), make(map[string]int, len(base))
	for i, entry := range base {
		index[entry.name] = i
	}
	for _, entry := range over {
		if at, known := index[entry.name]; known {
			entries[at] = merge(entries[at], entry)
		} else {
			entries = append(entries, entry)
		}
	}
	return entries
}

// size counts the values in v.
func (v *value) size() int {
	total := 1
	for _, child := range v.children {
		total += child.size()
	}
	return total
}
