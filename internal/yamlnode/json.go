package yamlnode

import (
	"encoding/json"
	"iter"
	"strings"
	"unicode/utf8"
	"unsafe"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// JSON does not go through yaml.v3, which rejects `\/`, surrogate pairs and tabs, and
// whose nodes would take gigabytes for a client's listing of a large cluster. A
// file keeps its text and an index of it, a tenth of that size.

// token is a JSON value or key. Those inside a map or list follow it.
type token struct {
	offset, line, column int32
	// end is a scalar's offset past its last byte, and a map's or list's index past its last token.
	end int32
}

// The nodes of JSON values share these, for their kinds and tags alone.
var (
	jsonMap    = &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
	jsonList   = &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"}
	jsonString = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle}
	jsonInt    = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int"}
	jsonFloat  = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!float"}
	jsonBool   = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool"}
	jsonNull   = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
)

// lexemes gives the start and end of each bracket, string and bare word, in any text.
func lexemes(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(text); {
			end := start + 1
			switch text[start] {
			case ' ', '\n', '\t', '\r', ',', ':':
				start++
				continue
			case '{', '}', '[', ']':
			case '"':
				for ; end < len(text) && text[end] != '"'; end++ {
					if text[end] == '\\' {
						end++
					}
				}
				end = min(end+1, len(text))
			default:
				for end < len(text) && !strings.ContainsRune(" \n\t\r,]}", rune(text[end])) {
					end++
				}
			}
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// bytesOf spares a copy of a text that may be very large. Nothing may write to it.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// countJSON counts the tokens of a text that is JSON maps or lists, one after
// another as in JSON lines. It gives 0 for any other text.
func countJSON(text string) (tokens int) {
	depth, checked := 0, 0
	for start, end := range lexemes(text) {
		switch text[start] {
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				if !json.Valid(bytesOf(text[checked:end])) {
					return 0
				}
				checked = end
			}
			continue
		}
		if tokens++; depth == 0 {
			return 0
		}
	}
	if strings.Trim(text[checked:], " \n\t\r") != "" {
		return 0
	}
	return tokens
}

// indexJSON reads a text of which countJSON has counted the tokens.
func indexJSON(name, text string, tokens int) (documents []Node, refusal *model.Diagnostic) {
	f := &file{name: name, text: text, tokens: make([]token, 1, 1+tokens)} // a Node's token 0 means none
	var open []int
	offset, line, column := 0, int32(1), int32(1)
	for start, end := range lexemes(text) {
		if text[start] == '}' || text[start] == ']' {
			closed := open[len(open)-1]
			f.tokens[closed].end, open = int32(len(f.tokens)), open[:len(open)-1]
			if node := f.node(int32(closed)); len(f.tokens)-closed > limit.Entries && isTooLong(node.raw.Kind, f.length(node.token)) {
				return nil, tooLong(node.Pos())
			} else if len(documents) == limit.Entries {
				return nil, tooLong(documents[0].Pos())
			}
			if len(open) == 0 {
				documents = append(documents, f.node(int32(closed)))
			}
			continue
		}
		for ; offset < start; offset++ {
			if text[offset] == '\n' {
				line, column = line+1, 1
			} else if utf8.RuneStart(text[offset]) {
				column++
			}
		}
		if len(open) > limit.Nesting {
			return nil, tooDeep(model.Position{File: name, Line: int(line), Column: int(column)})
		}
		if text[start] == '{' || text[start] == '[' {
			open = append(open, len(f.tokens))
		}
		f.tokens = append(f.tokens, token{int32(start), line, column, int32(end)})
	}
	return documents, nil
}

func (f *file) node(index int32) Node {
	t, raw := &f.tokens[index], jsonInt
	switch f.text[t.offset] {
	case '{':
		raw = jsonMap
	case '[':
		raw = jsonList
	case '"':
		raw = jsonString
	case 't', 'f':
		raw = jsonBool
	case 'n':
		raw = jsonNull
	default:
		if strings.ContainsAny(f.text[t.offset:t.end], ".eE") {
			raw = jsonFloat
		}
	}
	return Node{raw, f, index}
}

// after gives the index of the next token that is not inside this one.
func (f *file) after(index int32) int32 {
	if t := &f.tokens[index]; f.text[t.offset] == '{' || f.text[t.offset] == '[' {
		return t.end
	}
	return index + 1
}

// scalar gives the text of a token that is no map or list.
func (f *file) scalar(index int32) string {
	text := f.text[f.tokens[index].offset:f.tokens[index].end]
	if text[0] != '"' {
		return text
	} else if strings.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1]
	}
	var unescaped string
	_ = json.Unmarshal(bytesOf(text), &unescaped) // it is known to be valid
	return unescaped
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
		pair := Pair{Node{jsonString, f, i}, f.node(i + 1)}
		if at := set.add(pair); at >= 0 {
			set.pairs[at], repeats = pair, append(repeats, pair)
		}
	}
	return set.pairs, repeats
}

// asYAML gives a JSON value in nodes of its own, which can be edited and written.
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
