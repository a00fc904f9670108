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

// The shapes of JSON tokens.
const (
	jsonMap int32 = iota
	jsonList
	jsonString
	jsonEscaped // a string with a backslash, which keeps its quotes
	jsonInt
	jsonFloat
	jsonBool
	jsonNull
)

var jsonShapes = []*yaml.Node{
	jsonMap:     {Kind: yaml.MappingNode, Tag: "!!map"},
	jsonList:    {Kind: yaml.SequenceNode, Tag: "!!seq"},
	jsonString:  {Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle},
	jsonEscaped: {Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle},
	jsonInt:     {Kind: yaml.ScalarNode, Tag: "!!int"},
	jsonFloat:   {Kind: yaml.ScalarNode, Tag: "!!float"},
	jsonBool:    {Kind: yaml.ScalarNode, Tag: "!!bool"},
	jsonNull:    {Kind: yaml.ScalarNode, Tag: "!!null"},
}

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
	f := &file{name: name, text: text, shapes: jsonShapes, tokens: make([]token, 1, 1+tokens)} // a Node's token 0 means none
	var open []int
	offset, line, column := 0, int32(1), int32(1)
	for start, end := range lexemes(text) {
		if text[start] == '}' || text[start] == ']' {
			closed := open[len(open)-1]
			f.tokens[closed].end, open = int32(len(f.tokens)), open[:len(open)-1]
			if len(documents) == limit.Entries {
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
		f.tokens = append(f.tokens, jsonToken(text, start, end, line, column))
	}
	return f.admit(documents)
}

func jsonToken(text string, start, end int, line, column int32) token {
	shape := jsonInt
	switch text[start] {
	case '{':
		shape = jsonMap
	case '[':
		shape = jsonList
	case '"':
		if shape = jsonEscaped; strings.IndexByte(text[start:end], '\\') < 0 {
			shape, start, end = jsonString, start+1, end-1
		}
	case 't', 'f':
		shape = jsonBool
	case 'n':
		shape = jsonNull
	default:
		if strings.ContainsAny(text[start:end], ".eE") {
			shape = jsonFloat
		}
	}
	return token{offset: int32(start), end: int32(end), line: line, column: column, shape: shape}
}

func unescapeJSON(quoted string) (text string) {
	_ = json.Unmarshal(bytesOf(quoted), &text) // it is known to be valid
	return text
}
