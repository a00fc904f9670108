// Package yaql evaluates the part of yaql that templates use for counts,
// conditions and names: arithmetic, comparisons, lookups and common functions.
package yaql

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/value"
)

// maxTokens also bounds how deep an expression can nest.
const maxTokens = 2000

// term is a constant, the variable $, or an operator or function with its
// arguments. A method's receiver is its first argument.
type term struct {
	name     string // "" for a constant
	constant any
	args     []*term
}

var token = regexp.MustCompile(`^\s*(\d+(?:\.\d+)?|\$\w*|[\pL_][\pL\w]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[<>!]=|\?\.|=>|[-+*/<>=.,()\[\]{}])`)

// The binding power of each operator.
const (
	notPower  = 3
	signPower = 7
)

var power = map[string]int{
	"or": 1, "and": 2,
	"=": 4, "!=": 4, "<": 4, "<=": 4, ">": 4, ">=": 4, "in": 4,
	"+": 5, "-": 5, "*": 6, "/": 6, "mod": 6,
	"[": 8, ".": 9, "?.": 9,
}

var keywords = map[string]any{"true": true, "false": false, "null": nil}

type parser struct {
	tokens []string
	failed *value.Unknown
}

func unsupported(format string, args ...any) *value.Unknown {
	return &value.Unknown{Cause: value.Unsupported, Text: "berth cannot evaluate " + fmt.Sprintf(format, args...) + " in yaql"}
}

func parse(text string) (*term, *value.Unknown) {
	var p parser
	for text = strings.TrimSpace(text); text != ""; {
		match := token.FindStringSubmatch(text)
		if match == nil {
			return nil, unsupported("%s", value.Describe(strings.TrimSpace(text)))
		}
		if p.tokens = append(p.tokens, match[1]); len(p.tokens) > maxTokens {
			return nil, unsupported("more than %d words and signs", maxTokens)
		}
		text = text[len(match[0]):]
	}
	whole := p.expression(0)
	if len(p.tokens) > 0 {
		p.fail(p.peek())
	}
	return whole, p.failed
}

func (p *parser) fail(at string) {
	if p.failed == nil && at == "" {
		p.failed = unsupported("an unfinished expression")
	} else if p.failed == nil {
		p.failed = unsupported("this use of %s", value.Describe(at))
	}
	p.tokens = nil
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	word := p.peek()
	if word != "" {
		p.tokens = p.tokens[1:]
	}
	return word
}

func (p *parser) accept(word string) bool { return p.peek() == word && p.next() == word }

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail(p.peek())
	}
}

func (p *parser) expression(weakest int) *term {
	left := p.operand()
	for power[p.peek()] > weakest {
		switch operator := p.next(); operator {
		case ".", "?.":
			left = p.member(left)
		case "[":
			left = &term{name: "[]", args: append([]*term{left}, p.arguments("]")...)}
		default:
			left = &term{name: operator, args: []*term{left, p.expression(power[operator])}}
		}
	}
	return left
}

func (p *parser) member(receiver *term) *term {
	name := p.next()
	if !isWord(name) {
		p.fail(name)
	}
	if p.accept("(") {
		return &term{name: name, args: append([]*term{receiver}, p.arguments(")")...)}
	}
	return &term{name: ".", args: []*term{receiver, {constant: name}}}
}

// arguments reads up to a closing bracket; `key => value` gives two.
func (p *parser) arguments(closing string) []*term {
	var args []*term
	for p.failed == nil && !p.accept(closing) {
		if len(args) > 0 && !p.accept("=>") {
			p.expect(",")
		}
		args = append(args, p.expression(0))
	}
	return args
}

func (p *parser) operand() *term {
	word := p.next()
	if constant, ok := keywords[word]; ok {
		return &term{constant: constant}
	}
	switch {
	case word == "$" || word == "$1":
		return &term{name: "$"}
	case word == "(":
		inner := p.expression(0)
		p.expect(")")
		return inner
	case word == "[":
		return &term{name: "list", args: p.arguments("]")}
	case word == "{":
		return &term{name: "dict", args: p.arguments("}")}
	case word == "not":
		return &term{name: word, args: []*term{p.expression(notPower)}}
	case word == "-" || word == "+":
		return &term{name: word, args: []*term{{constant: int64(0)}, p.expression(signPower)}}
	case strings.HasPrefix(word, "'") || strings.HasPrefix(word, `"`):
		return &term{constant: unquote(word)}
	case isWord(word) && p.accept("("):
		return &term{name: word, args: p.arguments(")")}
	case isWord(word):
		return &term{constant: word}
	case value.Number(word) == nil:
		p.fail(word)
	}
	return &term{constant: value.Number(word)}
}

var wordStart = regexp.MustCompile(`^[\pL_]`)

func isWord(text string) bool { return wordStart.MatchString(text) }

func unquote(quoted string) string {
	var out strings.Builder
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		letter, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil { // an unknown escape stays as it is
			letter, tail = rune(rest[0]), rest[1:]
		}
		out.WriteRune(letter)
		rest = tail
	}
	return out.String()
}
