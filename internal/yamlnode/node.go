// Package yamlnode reads YAML and JSON into nodes that know their position,
// and edits them without losing comments. It alone imports yaml.v3.
package yamlnode

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/model"
)

// Node is a value in a file, with aliases followed. The zero Node is an absent
// value, on which every reading method is safe.
type Node struct {
	raw  *yaml.Node
	file *file
	// token, unless 0, is the value's in the file's index. Then raw has only its kind, tag and style.
	token int32
}

// file is where nodes come from. One with an index also holds their values.
type file struct {
	name, text string
	tokens     []token
	shapes     []*yaml.Node
}

// Pair is an entry of a map.
type Pair struct{ Key, Value Node }

func (n Node) child(raw *yaml.Node) Node {
	for raw.Kind == yaml.AliasNode {
		raw = raw.Alias
	}
	return Node{raw: raw, file: n.file}
}

func (n Node) is(kind yaml.Kind) bool { return n.raw != nil && n.raw.Kind == kind }

// Exists reports whether the value is written at all, if only as null.
func (n Node) Exists() bool { return n.raw != nil }

// IsNull reports whether the value is absent, empty or null.
func (n Node) IsNull() bool { return n.raw == nil || n.is(yaml.ScalarNode) && n.raw.Tag == "!!null" }

// IsMap reports whether the value is a map.
func (n Node) IsMap() bool { return n.is(yaml.MappingNode) }

// IsList reports whether the value is a list.
func (n Node) IsList() bool { return n.is(yaml.SequenceNode) }

// IsScalar reports whether the value is a scalar other than null.
func (n Node) IsScalar() bool { return n.is(yaml.ScalarNode) && !n.IsNull() }

// IsQuoted reports whether a scalar is quoted or a block, and so text whatever it spells.
func (n Node) IsQuoted() bool {
	return n.raw != nil && n.raw.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle|yaml.LiteralStyle|yaml.FoldedStyle) != 0
}

// Tag is the value's YAML 1.2 type, such as "!!int", or "" when absent.
func (n Node) Tag() string {
	if n.raw == nil {
		return ""
	}
	return n.raw.ShortTag()
}

// Describe names the kind of value for a message: "a list".
func (n Node) Describe() string {
	switch {
	case n.IsMap():
		return "a map"
	case n.IsList():
		return "a list"
	case n.IsNull():
		return "nothing"
	}
	return strconv.Quote(n.Text())
}

// Text is a scalar as it was spelt, so `no` and `1.10` stay themselves. It is
// empty for anything else.
func (n Node) Text() string {
	if !n.IsScalar() {
		return ""
	}
	return n.spelling()
}

func (n Node) spelling() string {
	if n.token != 0 {
		return n.file.scalar(n.token)
	}
	return n.raw.Value
}

// Int reads a decimal whole number, quoted or not. Some tools write 3 as 3.0.
func (n Node) Int() (int, bool) {
	value, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(n.Text()), ".0"))
	return value, err == nil
}

// Bool reads true or false in any of YAML 1.1's words, quoted or not.
func (n Node) Bool() (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(n.Text())) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// Pos is where the value starts.
func (n Node) Pos() model.Position {
	if n.raw == nil || n.file == nil {
		return model.Position{}
	}
	if n.token != 0 {
		t := &n.file.tokens[n.token]
		return model.Position{File: n.file.name, Line: int(t.line), Column: int(t.column)}
	}
	return model.Position{File: n.file.name, Line: n.raw.Line, Column: n.raw.Column}
}

// Items are a list's values; nil for anything else.
func (n Node) Items() []Node {
	if !n.IsList() {
		return nil
	} else if n.token != 0 {
		return n.file.items(n.token)
	}
	items := make([]Node, len(n.raw.Content))
	for i, raw := range n.raw.Content {
		items[i] = n.child(raw)
	}
	return items
}

func (n Node) isMergeKey() bool { return n.raw.Tag == "!!merge" }

// mergeSources are the maps that the value of a `<<` key brings in, strongest first.
func (n Node) mergeSources() []Node {
	if n.IsList() {
		return n.Items()
	}
	return []Node{n}
}

// Entry finds a key in a map, merged keys included; the last of duplicates wins.
// It scans the map, so walk large ones with Pairs.
func (n Node) Entry(key string) Pair {
	if !n.IsMap() {
		return Pair{}
	} else if n.token != 0 {
		return n.file.entry(n.token, key)
	}
	var merged []Node
	for i := len(n.raw.Content) - 2; i >= 0; i -= 2 {
		if k := n.child(n.raw.Content[i]); k.isMergeKey() {
			merged = append(merged, n.child(n.raw.Content[i+1]).mergeSources()...)
		} else if k.raw.Value == key {
			return Pair{k, n.child(n.raw.Content[i+1])}
		}
	}
	for _, source := range merged {
		if pair := source.Entry(key); pair.Key.Exists() {
			return pair
		}
	}
	return Pair{}
}

// Get follows a path of keys through maps.
func (n Node) Get(path ...string) Node {
	for _, key := range path {
		n = n.Entry(key).Value
	}
	return n
}

// Has reports whether a map has any of the keys.
func (n Node) Has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return n.Get(key).Exists() })
}

// Name is the entry's key as it was spelt, even if that is `null` or `~`.
func (p Pair) Name() string {
	if p.Key.raw == nil {
		return ""
	}
	return p.Key.spelling()
}

// Pairs are a map's entries in order, merged ones last, each key once as Entry
// would give it; nil for anything else.
func (n Node) Pairs() []Pair {
	pairs, _ := n.PairsAndRepeats()
	return pairs
}

// PairsAndRepeats is Pairs, with each entry whose key the map already had.
func (n Node) PairsAndRepeats() (pairs, repeats []Pair) {
	if !n.IsMap() {
		return nil, nil
	} else if n.token != 0 {
		return n.file.pairs(n.token)
	}
	set := newPairSet(len(n.raw.Content) / 2)
	var merged []Node
	for i := 0; i+1 < len(n.raw.Content); i += 2 {
		pair := Pair{n.child(n.raw.Content[i]), n.child(n.raw.Content[i+1])}
		if pair.Key.isMergeKey() {
			merged = append(pair.Value.mergeSources(), merged...)
		} else if at := set.add(pair); at >= 0 {
			set.pairs[at] = pair
			repeats = append(repeats, pair)
		}
	}
	for _, source := range merged {
		for _, pair := range source.Pairs() {
			set.add(pair)
		}
	}
	return set.pairs, repeats
}

// pairSet keeps pairs in order. Most maps are tiny, so it indexes only large ones.
type pairSet struct {
	pairs []Pair
	index map[string]int
}

func newPairSet(size int) pairSet { return pairSet{pairs: make([]Pair, 0, size)} }

// add appends a pair and returns -1, or returns where its key already stands.
func (s *pairSet) add(pair Pair) int {
	const largestScanned = 12
	if s.index == nil && len(s.pairs) > largestScanned {
		s.index = make(map[string]int, cap(s.pairs))
		for i, p := range s.pairs {
			s.index[p.Name()] = i
		}
	}
	if s.index != nil {
		if at, ok := s.index[pair.Name()]; ok {
			return at
		}
		s.index[pair.Name()] = len(s.pairs)
	} else {
		for i := range s.pairs {
			if s.pairs[i].Name() == pair.Name() {
				return i
			}
		}
	}
	s.pairs = append(s.pairs, pair)
	return -1
}
