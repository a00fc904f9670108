package value

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

// Heat reads YAML 1.1, whose numbers and booleans differ from those of 1.2.
var (
	integer  = regexp.MustCompile(`^[-+]?(0|[1-9][0-9_]*|0[0-7_]+|0x[0-9a-fA-F_]+|0b[01_]+)$`)
	fraction = regexp.MustCompile(`^[-+]?[0-9_]*\.[0-9_]*([eE][-+][0-9]+)?$`)
	booleans = map[string]bool{
		"true": true, "True": true, "TRUE": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
		"false": false, "False": false, "FALSE": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
	}
)

// FromNode reads a node as data, calling no function in it.
func FromNode(node yamlnode.Node) any {
	switch {
	case node.IsList():
		var items []any
		for _, item := range node.Items() {
			items = append(items, FromNode(item))
		}
		return NewList(items...)
	case node.IsMap():
		entries := &Map{}
		for _, pair := range node.Pairs() {
			entries.Set(pair.Name(), FromNode(pair.Value))
		}
		return entries
	case node.IsNull():
		return nil
	}
	return scalar(node)
}

func scalar(node yamlnode.Node) any {
	text := node.Text()
	if node.IsQuoted() {
		return text
	}
	if truth, ok := booleans[text]; ok {
		return truth
	}
	if node.Tag() == "!!str" {
		return text
	}
	digits := strings.ReplaceAll(text, "_", "")
	if whole, err := strconv.ParseInt(digits, 0, 64); err == nil && integer.MatchString(text) {
		return whole
	}
	if number, err := strconv.ParseFloat(digits, 64); err == nil && fraction.MatchString(text) {
		return number
	}
	return text
}

// Number gives a number, or the one that a text spells, or nil.
func Number(v any) any {
	switch v := v.(type) {
	case int64, float64:
		return v
	case string:
		text := strings.TrimSpace(v)
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			return whole
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
	}
	return nil
}

// Whole cuts a number, or the one that a text spells, to a whole one.
func Whole(v any) (int64, bool) {
	const largest = 1 << 62
	if whole, ok := Number(v).(int64); ok {
		return whole, true
	}
	number, ok := Number(v).(float64)
	return int64(max(-largest, min(number, largest))), ok
}

// Text spells a scalar as Python does, and a list or map as JSON with sorted keys.
func Text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case bool:
		if v {
			return "True"
		}
		return "False"
	}
	return speller{}.spell(v)
}

// Describe names a value for a message.
func Describe(v any) string {
	const longest = 80
	switch v := v.(type) {
	case nil:
		return "nothing"
	case *List:
		return "a list"
	case *Map:
		return "a map"
	case string:
		return strconv.Quote(v[:min(len(v), longest)])
	}
	return Text(v)
}

// Fingerprint is the same text for values that are [Equal].
func Fingerprint(v any) string { return speller{numbersAlike: true}.spell(v) }

type speller struct{ numbersAlike bool }

func (s speller) spell(v any) string { return string(s.appendTo(nil, v)) }

func (s speller) appendTo(out []byte, v any) []byte {
	switch v := v.(type) {
	case bool:
		if !s.numbersAlike {
			return strconv.AppendBool(out, v)
		} else if v {
			return append(out, '1')
		}
		return append(out, '0')
	case int64:
		return strconv.AppendInt(out, v, 10)
	case float64:
		out = strconv.AppendFloat(out, v, 'f', -1, 64)
		if !s.numbersAlike && v == math.Trunc(v) {
			out = append(out, ".0"...)
		}
		return out
	case string:
		return strconv.AppendQuote(out, v)
	case *List:
		out = append(out, '[')
		for i, item := range v.Items {
			out = s.appendTo(separate(out, i), item)
		}
		return append(out, ']')
	case *Map:
		out = append(out, '{')
		for i, key := range slices.Sorted(slices.Values(v.Keys)) {
			out = s.appendTo(append(strconv.AppendQuote(separate(out, i), key), ": "...), v.Get(key))
		}
		return append(out, '}')
	}
	return append(out, "null"...)
}

func separate(out []byte, i int) []byte {
	if i == 0 {
		return out
	}
	return append(out, ", "...)
}
