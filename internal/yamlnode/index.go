package yamlnode

import (
	"iter"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// JSON, and large YAML, is kept as an index: a flat list of tokens, an eighth of the
// size of yaml.v3's nodes, with no pointers for the collector to follow.

// token is a value or a key. Those inside a map or list follow it.
type token struct {
	// A scalar is the file's text from offset to end. For a map or list, end is the index past its last token.
	offset, end  int32
	line, column int32
	shape        int32 // in the file's
}

func (f *file) node(index int32) Node { return Node{f.shapes[f.tokens[index].shape], f, index} }

// after gives the index of the next token that is not inside this one.
func (f *file) after(index int32) int32 {
	if t := &f.tokens[index]; f.shapes[t.shape].Kind != yaml.ScalarNode {
		return t.end
	}
	return index + 1
}

// scalar gives the text of a token that is no map or list.
func (f *file) scalar(index int32) string {
	t := &f.tokens[index]
	if f.shapes[t.shape] == jsonShapes[jsonEscaped] {
		return unescapeJSON(f.text[t.offset:t.end])
	}
	return f.text[t.offset:t.end]
}

// inside gives the indexes of a list's items, or of a map's keys and values in turn.
func (f *file) inside(index int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i := index + 1; i < f.tokens[index].end && yield(i); i = f.after(i) {
		}
	}
}

func (f *file) length(index int32) (length int) {
	for range f.inside(index) {
		length++
	}
	return length
}

// admit gives the file's documents, unless a map or list has too many entries.
func (f *file) admit(documents []Node) ([]Node, *model.Diagnostic) {
	for i := int32(1); int(i) < len(f.tokens)-limit.Entries; i++ {
		if node := f.node(i); f.after(i)-i > limit.Entries && isTooLong(node.raw.Kind, f.length(i)) {
			return nil, tooLong(node.Pos())
		}
	}
	return documents, nil
}

func (f *file) items(index int32) []Node {
	items := make([]Node, 0, f.length(index))
	for i := range f.inside(index) {
		items = append(items, f.node(i))
	}
	return items
}

func (f *file) entry(index int32, key string) (found Pair) {
	for i := index + 1; i < f.tokens[index].end; i = f.after(i + 1) {
		if f.scalar(i) == key {
			found = Pair{f.node(i), f.node(i + 1)}
		}
	}
	return found
}

func (f *file) pairs(index int32) (pairs, repeats []Pair) {
	set := newPairSet(f.length(index) / 2)
	for i := index + 1; i < f.tokens[index].end; i = f.after(i + 1) {
		pair := Pair{f.node(i), f.node(i + 1)}
		if at := set.add(pair); at >= 0 {
			set.pairs[at], repeats = pair, append(repeats, pair)
		}
	}
	return set.pairs, repeats
}

// asYAML gives an indexed value in nodes of its own, which can be edited and written.
func (n Node) asYAML() Node {
	if n.token == 0 {
		return n
	}
	raw, at := *n.raw, n.Pos()
	if raw.Line, raw.Column = at.Line, at.Column; raw.Kind == yaml.ScalarNode {
		raw.Value = n.file.scalar(n.token)
	} else {
		for i := range n.file.inside(n.token) {
			raw.Content = append(raw.Content, n.file.node(i).asYAML().raw)
		}
	}
	return Node{raw: &raw, file: n.file}
}
