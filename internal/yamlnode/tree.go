package yamlnode

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

// Tree is a value that may be put together from several files, each part keeping
// its own position and comments. It never changes: edits give a new one. The zero
// Tree is an absent value, on which every reading method is safe.
type Tree struct {
	// Key and Node are as written. Only the entry of a map has a Key.
	Key, Node Node
	// parts stand for Node's entries or items once edited is set.
	parts  []Tree
	edited bool
	// text stands for Node's, once variables have changed it.
	text *string
	// lines gives the user's line for each line that was parsed; nil if they are the same.
	lines *[]int
}

// NewEntry makes the entry of a map.
func NewEntry(key string, value Node) Tree { return Tree{Key: String(key), Node: value} }

// TextEntry makes the entry of a map whose value is text.
func TextEntry(key, text string) Tree { return NewEntry(key, String(text)) }

// Rendered makes the tree of a template's output, where line i came from line
// lines[i-1] of the template. Its positions are then the template's.
func Rendered(root Node, lines []int) Tree {
	if len(lines) == 0 {
		return Tree{Node: root}
	}
	return Tree{Node: root, lines: &lines}
}

// Name is an entry's key as it was spelt.
func (t Tree) Name() string { return Pair{Key: t.Key}.Name() }

// Text is a scalar's text, after Interpolate if that was called.
func (t Tree) Text() string {
	if t.text != nil {
		return *t.text
	}
	return t.Node.Text()
}

// Word is Text without surrounding space.
func (t Tree) Word() string { return strings.TrimSpace(t.Text()) }

// Exists reports whether the value is written at all, if only as null.
func (t Tree) Exists() bool { return t.Node.Exists() }

// IsNull reports whether the value is absent, empty or null.
func (t Tree) IsNull() bool { return t.Node.IsNull() }

// IsMap reports whether the value is a map.
func (t Tree) IsMap() bool { return t.Node.IsMap() }

// IsList reports whether the value is a list.
func (t Tree) IsList() bool { return t.Node.IsList() }

// IsScalar reports whether the value is a scalar other than null.
func (t Tree) IsScalar() bool { return t.Node.IsScalar() }

// Pos is where the value starts.
func (t Tree) Pos() model.Position { return t.locate(t.Node) }

// KeyPos is where an entry's key starts.
func (t Tree) KeyPos() model.Position { return t.locate(t.Key) }

// At is the place for a message about the whole value: that of a scalar, and the
// key of anything else.
func (t Tree) At() model.Position {
	if at := t.Pos(); at.Line > 0 && (t.IsScalar() || t.KeyPos().Line == 0) {
		return at
	}
	return t.KeyPos()
}

func (t Tree) locate(n Node) model.Position {
	at := n.Pos()
	if at.Line > 0 && t.lines != nil {
		at.Line = (*t.lines)[min(at.Line, len(*t.lines))-1]
	}
	return at
}

func (t Tree) entriesOf(pairs []Pair) []Tree {
	entries := slices.Grow([]Tree(nil), len(pairs))
	for _, pair := range pairs {
		entries = append(entries, Tree{Key: pair.Key, Node: pair.Value, lines: t.lines})
	}
	return entries
}

// Entries are a map's; nil for anything else. Clone them before changing them.
func (t Tree) Entries() []Tree {
	if t.edited && t.IsMap() {
		return t.parts
	}
	return t.entriesOf(t.Node.Pairs())
}

// Repeats are the entries whose key the map, as written, already had.
func (t Tree) Repeats() []Tree {
	_, repeats := t.Node.PairsAndRepeats()
	return t.entriesOf(repeats)
}

// Items are a list's; nil for anything else. Clone them before changing them.
func (t Tree) Items() []Tree {
	if t.edited && t.IsList() {
		return t.parts
	}
	var items []Tree
	for _, item := range t.Node.Items() {
		items = append(items, Tree{Node: item, lines: t.lines})
	}
	return items
}

// Children are a map's entries or a list's items.
func (t Tree) Children() []Tree {
	if t.IsMap() {
		return t.Entries()
	}
	return t.Items()
}

// Get follows a path of keys. It scans each map, so walk large ones with Entries.
func (t Tree) Get(path ...string) Tree {
	for _, name := range path {
		if !t.edited {
			pair := t.Node.Entry(name)
			t = Tree{Key: pair.Key, Node: pair.Value, lines: t.lines}
		} else if i := slices.IndexFunc(t.Entries(), func(entry Tree) bool { return entry.Name() == name }); i >= 0 {
			t = t.parts[i]
		} else {
			return Tree{}
		}
	}
	return t
}

// Field is Get, but an absent entry has its key, ready to be filled.
func (t Tree) Field(name string) Tree {
	if entry := t.Get(name); entry.Exists() {
		return entry
	}
	return Tree{Key: String(name)}
}

// Size counts the values in t.
func (t Tree) Size() int {
	total := 1
	for _, child := range t.Children() {
		total += child.Size()
	}
	return total
}

// WithText gives a scalar that reads as text, and is still written as it was.
func (t Tree) WithText(text string) Tree {
	t.text = &text
	return t
}

// Interpolate gives t with the text of each scalar replaced by expand's. The path
// holds the keys from t's own down to the scalar's, and is valid only in the call.
func (t Tree) Interpolate(expand func(path []string, scalar Tree) string) Tree {
	return t.interpolate(nil, expand)
}

func (t Tree) interpolate(path []string, expand func([]string, Tree) string) Tree {
	if t.Key.Exists() {
		path = append(path, t.Name())
	}
	if t.IsScalar() {
		if text := expand(path, t); text != t.Text() {
			return t.WithText(text)
		}
		return t
	}
	return t.MapChildren(func(child Tree) Tree { return child.interpolate(path, expand) })
}

// WithEntries gives a map with other entries, and t's key and comments.
func (t Tree) WithEntries(entries []Tree) Tree {
	if !t.IsMap() {
		t.Node = NewMap()
	}
	t.parts, t.edited, t.text = entries, true, nil
	return t
}

// WithItems gives a list with other items, and t's key and comments.
func (t Tree) WithItems(items []Tree) Tree {
	if !t.IsList() {
		t.Node = NewList()
	}
	t.parts, t.edited, t.text = items, true, nil
	return t
}

// With sets entries, each in its old place if it had one.
func (t Tree) With(entries ...Tree) Tree {
	return t.Merge(entries, func(_, over Tree) Tree { return over })
}

// Without gives a map less some keys.
func (t Tree) Without(names ...string) Tree {
	return t.MapChildren(func(entry Tree) Tree {
		if entry.Key.Exists() && slices.Contains(names, entry.Name()) {
			return Tree{}
		}
		return entry
	})
}

// MapChildren changes each entry or item, and leaves out those that become absent.
// If none changes, the value stays as it was written.
func (t Tree) MapChildren(change func(Tree) Tree) Tree {
	children, changed := slices.Clone(t.Children()), false
	for i, old := range children {
		child := change(old)
		children[i] = child
		changed = changed || child.edited || child.Node != old.Node || child.Key != old.Key || child.text != old.text
	}
	if changed {
		t.parts, t.edited = slices.DeleteFunc(children, isAbsent), true
	}
	return t
}

func isAbsent(t Tree) bool { return !t.Exists() }

// Render puts the parts together, for writing. Variables stay as they were written.
func (t Tree) Render() Node {
	if !t.edited {
		return t.Node
	}
	if t.IsList() {
		items := make([]Node, len(t.parts))
		for i, item := range t.parts {
			items[i] = item.Render()
		}
		return t.Node.WithItems(items)
	}
	pairs := make([]Pair, len(t.parts))
	for i, entry := range t.parts {
		pairs[i] = Pair{Key: entry.Key, Value: entry.Render()}
	}
	return t.Node.WithPairs(pairs)
}
