package yaql

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/berth-planner/berth/internal/platform/heat/value"
)

// call runs a function or operator on known arguments, if it is one that berth has for them.
func (e evaluator) call(name string, args []any) (any, bool) {
	switch {
	case name == "list":
		return value.NewList(args...), true
	case name == "dict":
		return dict(args)
	case len(args) == 0:
		return nil, false
	case name == "coalesce":
		return args[max(0, slices.IndexFunc(args, func(arg any) bool { return arg != nil }))], true
	case name == "min" || name == "max" || name == "sum":
		return fold(name, args)
	case name == "range":
		return e.count(args)
	case len(args) == 2 && (power[name] > 0 && name != "." || name == "contains"):
		if name == "contains" {
			return holds(args[0], args[1])
		}
		return operate(name, args[0], args[1])
	case len(args) == 1:
		if result, ok := convert(name, args[0]); ok {
			return result, true
		}
	}
	switch receiver := args[0].(type) {
	case string:
		return onText(name, receiver, args[1:])
	case *value.Map:
		return onMap(name, receiver)
	case *value.List:
		return onList(name, receiver, args[1:])
	}
	return nil, false
}

func dict(args []any) (any, bool) {
	entries := &value.Map{}
	for pair := range slices.Chunk(args, 2) {
		key, ok := pair[0].(string)
		if !ok || len(pair) != 2 {
			return nil, false
		}
		entries.Set(key, pair[1])
	}
	return entries, true
}

func fold(name string, args []any) (any, bool) {
	if list, ok := args[0].(*value.List); ok {
		args = slices.Concat(list.Items, args[1:])
	}
	if len(args) == 0 {
		return nil, false
	}
	result := args[0]
	for _, item := range args[1:] {
		order, ok := compare(item, result)
		if name == "sum" {
			result, ok = arithmetic("+", result, item)
		} else if (order > 0) == (name == "max") {
			result = item
		}
		if !ok {
			return nil, false
		}
	}
	return result, true
}

func (e evaluator) count(args []any) (any, bool) {
	const longest = 1 << 20
	if len(args) == 1 {
		args = []any{int64(0), args[0]}
	}
	from, okFrom := args[0].(int64)
	to, okTo := args[1].(int64)
	if !okFrom || !okTo || len(args) > 2 || float64(to)-float64(from) > longest {
		return nil, false
	}
	var items []any
	for i := from; i < to; i++ {
		if refusal := e.afford(value.Size(i)); refusal != nil {
			return refusal, true
		}
		items = append(items, i)
	}
	return value.NewList(items...), true
}

func holds(collection, item any) (any, bool) {
	if list, ok := collection.(*value.List); ok {
		wanted := value.Fingerprint(item)
		return slices.ContainsFunc(list.Items, func(other any) bool { return value.Fingerprint(other) == wanted }), true
	}
	text, okText := collection.(string)
	part, okPart := item.(string)
	return strings.Contains(text, part), okText && okPart
}

func convert(name string, v any) (any, bool) {
	switch name {
	case "not", "bool":
		return value.Truthy(v) == (name == "bool"), true
	case "int":
		if v == nil || v == true || v == false {
			return value.Number(value.Fingerprint(v == true)), true
		}
		return value.Whole(v)
	case "float":
		return value.Float(value.Number(v))
	case "str":
		switch v.(type) {
		case nil:
			return "null", true
		case bool:
			return strings.ToLower(value.Text(v)), true
		case string, int64, float64:
			return value.Text(v), true
		}
	}
	return nil, false
}

func onText(name, text string, args []any) (any, bool) {
	if len(args) == 0 {
		switch name {
		case "len":
			return int64(utf8.RuneCountInString(text)), true
		case "toLower":
			return strings.ToLower(text), true
		case "toUpper":
			return strings.ToUpper(text), true
		case "trim":
			return strings.TrimSpace(text), true
		case "isEmpty":
			return strings.TrimSpace(text) == "", true
		}
		return nil, false
	}
	part, ok := args[0].(string)
	switch {
	case name == "startsWith" && len(args) == 1:
		return strings.HasPrefix(text, part), ok
	case name == "endsWith" && len(args) == 1:
		return strings.HasSuffix(text, part), ok
	case name == "split" && len(args) == 1:
		return value.Strings(strings.Split(text, part)), part != ""
	case name == "split" && len(args) == 2:
		cuts, ok := args[1].(int64)
		return value.Strings(strings.SplitN(text, part, int(min(cuts, int64(len(text))))+1)), ok && part != "" && cuts >= 0
	}
	return nil, false
}

func onMap(name string, entries *value.Map) (any, bool) {
	if name == "keys" {
		return value.Strings(entries.Keys), true
	}
	items := make([]any, len(entries.Keys))
	for i, key := range entries.Keys {
		items[i] = entries.Get(key)
	}
	return value.NewList(items...), name == "values"
}

func onList(name string, list *value.List, args []any) (any, bool) {
	if name == "toList" {
		return list, true
	}
	if name != "." || len(args) != 1 {
		return nil, false
	}
	// A key of a list is that key of each item.
	items := make([]any, len(list.Items))
	for i, item := range list.Items {
		var found bool
		if items[i], found = value.Select(item, args[0]); !found {
			return nil, false
		}
	}
	return value.NewList(items...), true
}
