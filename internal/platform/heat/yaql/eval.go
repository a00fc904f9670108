package yaql

import (
	"cmp"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/platform/heat/value"
)

// Evaluate gives an expression's value, with data as $.data. It calls afford
// with the size of each piece of work, and gives up on a refusal.
func Evaluate(expression string, data any, afford func(size int) *value.Unknown) any {
	whole, failed := parse(expression)
	if failed != nil {
		return failed
	}
	return evaluator{afford}.eval(whole, new(value.Map).Set("data", data))
}

type evaluator struct {
	afford func(size int) *value.Unknown
}

func (e evaluator) eval(t *term, dollar any) any {
	if refusal := e.afford(value.Size(nil)); refusal != nil {
		return refusal
	}
	switch t.name {
	case "":
		return t.constant
	case "$":
		return dollar
	case "and", "or":
		return e.logic(t, dollar)
	case "select", "where":
		return e.each(t, dollar)
	}
	args := make([]any, len(t.args))
	for i, arg := range t.args {
		args[i] = e.eval(arg, dollar)
		if unknown, ok := args[i].(*value.Unknown); ok {
			return unknown
		}
	}
	if result, ok := lookUp(t.name, args); ok {
		return result
	}
	all := value.NewList(args...)
	if unknown := cmp.Or(value.FirstUnknown(all), e.afford(value.Size(all))); unknown != nil {
		return unknown
	}
	if result, ok := e.call(t.name, args); ok {
		return result
	}
	return unsupported("this use of %s", value.Describe(t.name))
}

func (e evaluator) logic(t *term, dollar any) any {
	if len(t.args) != 2 {
		return unsupported("this use of %q", t.name)
	}
	left := e.eval(t.args[0], dollar)
	if _, unknown := left.(*value.Unknown); unknown || value.Truthy(left) == (t.name == "or") {
		return left
	}
	return e.eval(t.args[1], dollar)
}

// each runs select and where, whose second argument sees each item as $.
func (e evaluator) each(t *term, dollar any) any {
	if len(t.args) != 2 {
		return unsupported("this use of %q", t.name)
	}
	receiver := e.eval(t.args[0], dollar)
	list, ok := receiver.(*value.List)
	if !ok {
		return cmp.Or(value.FirstUnknown(receiver), unsupported("%s on %s", t.name, value.Describe(receiver)))
	}
	var items []any
	for _, item := range list.Items {
		result := e.eval(t.args[1], item)
		if unknown, ok := result.(*value.Unknown); ok {
			return unknown
		}
		if t.name == "select" {
			items = append(items, result)
		} else if value.Truthy(result) {
			items = append(items, item)
		}
	}
	return value.NewList(items...)
}

// lookUp runs what needs only the outline of a list or map, whose other parts may be unknown.
func lookUp(name string, args []any) (any, bool) {
	if len(args) == 0 {
		return nil, false
	}
	switch from := args[0].(type) {
	case *value.Map:
		return lookUpKey(name, from, args[1:])
	case *value.List:
		switch {
		case len(args) == 1 && (name == "len" || name == "count"):
			return int64(len(from.Items)), true
		case len(args) == 1 && name == "first":
			return value.Select(from, int64(0))
		case len(args) == 1 && name == "last":
			return value.Select(from, int64(-1))
		case len(args) == 2 && name == "[]" && args[1] == value.Number(args[1]):
			return value.Select(from, args[1])
		}
	}
	return nil, false
}

func lookUpKey(name string, from *value.Map, args []any) (any, bool) {
	if len(args) == 0 {
		return int64(len(from.Keys)), name == "len"
	}
	item, found := value.Select(from, args[0])
	switch name {
	case "containsKey":
		return found, true
	case ".", "[]", "get":
		if !found && len(args) > 1 {
			return args[1], true
		}
		if !found && name != "get" {
			return value.Mistakef("yaql finds no key %s", value.Describe(args[0])), true
		}
		return item, true
	}
	return nil, false
}

func compare(a, b any) (int, bool) {
	x, okA := value.Float(a)
	y, okB := value.Float(b)
	if okA && okB {
		return cmp.Compare(x, y), true
	}
	s, okA := a.(string)
	t, okB := b.(string)
	return cmp.Compare(s, t), okA && okB
}

func operate(operator string, a, b any) (any, bool) {
	switch operator {
	case "=", "!=":
		return value.Equal(a, b) == (operator == "="), true
	case "<", ">=":
		order, ok := compare(a, b)
		return (order < 0) == (operator == "<"), ok
	case ">", "<=":
		order, ok := compare(a, b)
		return (order > 0) == (operator == ">"), ok
	case "in":
		return holds(b, a)
	case "+":
		if joined, ok := join(a, b); ok {
			return joined, true
		}
	}
	return arithmetic(operator, a, b)
}

func join(a, b any) (any, bool) {
	if first, ok := a.(string); ok {
		second, ok := b.(string)
		return first + second, ok
	}
	first, okA := a.(*value.List)
	second, okB := b.(*value.List)
	if !okA || !okB {
		return nil, false
	}
	return value.NewList(slices.Concat(first.Items, second.Items)...), true
}

// arithmetic works in floats, which hold whole numbers exactly up to 2^53.
func arithmetic(operator string, a, b any) (any, bool) {
	const exact = 1 << 53
	x, okA := value.Float(a)
	y, okB := value.Float(b)
	if !okA || !okB {
		return nil, false
	}
	if y == 0 && (operator == "/" || operator == "mod") {
		return value.Mistakef("yaql divides by zero"), true
	}
	var result float64
	switch operator {
	case "+":
		result = x + y
	case "-":
		result = x - y
	case "*":
		result = x * y
	case "/":
		result = x / y
	case "mod":
		result = x - y*math.Floor(x/y)
	default:
		return nil, false
	}
	if a == any(x) || b == any(y) { // one of them is a float
		return result, math.Abs(result) < exact
	}
	return int64(math.Floor(result)), max(math.Abs(x), math.Abs(y), math.Abs(result)) < exact
}
