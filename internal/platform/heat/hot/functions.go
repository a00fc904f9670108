package hot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/platform/heat/yaql"
)

// compute runs a function that needs only its arguments.
func (t *Tree) compute(name string, args any) any {
	if refusal := t.spend(value.Size(args)); refusal != nil {
		return refusal
	}
	// These only rearrange their arguments, so parts of them may be unknown.
	switch name {
	case "map_merge":
		return mapMerge(args)
	case "list_concat":
		return listConcat(args)
	case "repeat":
		return repeat(t, args)
	case "Fn::Select":
		return selectItem(args)
	case "yaql":
		expression, _ := value.Select(args, "expression")
		data, _ := value.Select(args, "data")
		if text, ok := expression.(string); ok {
			return yaql.Evaluate(text, data, t.spend)
		}
		return wrong(expression, "yaql takes an expression and data")
	}
	if unknown := value.FirstUnknown(args); unknown != nil {
		return unknown
	}
	switch name {
	case "equals":
		return value.Equal(argument(args, 0), argument(args, 1))
	case "list_join", "Fn::Join":
		return listJoin(t, args)
	case "str_replace", "str_replace_strict", "str_replace_vstrict":
		return replace(t, name, args)
	case "str_split", "Fn::Split":
		return split(args)
	case "map_replace":
		return mapReplace(args)
	case "list_concat_unique":
		return without(listConcat(args), value.NewList(), true)
	case "filter":
		return without(argument(args, 1), argument(args, 0), false)
	case "contains":
		return contains(args)
	}
	return &value.Unknown{Cause: value.Unsupported, Text: "berth does not evaluate " + name}
}

// wrong is the mistake in an argument, unless that is merely unknown.
func wrong(arg any, usage string) *value.Unknown {
	if unknown, ok := arg.(*value.Unknown); ok {
		return unknown
	}
	return value.Mistakef("%s, not %s", usage, value.Describe(arg))
}

func argument(args any, i int64) any {
	if _, ok := args.(*value.List); !ok {
		return nil
	}
	arg, _ := value.Select(args, i)
	return arg
}

// asList takes null for an empty list.
func asList(v any) ([]any, bool) {
	if list, ok := v.(*value.List); ok {
		return list.Items, true
	}
	return nil, v == nil
}

// asMap takes null for an empty map.
func asMap(v any) (*value.Map, bool) {
	if entries, ok := v.(*value.Map); ok {
		return entries, true
	}
	return &value.Map{}, v == nil
}

func mapMerge(args any) any {
	items, ok := asList(args)
	if !ok {
		return wrong(args, "map_merge takes a list of maps")
	}
	merged := &value.Map{}
	for _, item := range items {
		entries, ok := asMap(item)
		if !ok {
			return wrong(item, "map_merge takes maps")
		}
		for _, key := range entries.Keys {
			merged.Set(key, entries.Get(key))
		}
	}
	return merged
}

func mapReplace(args any) any {
	entries, okEntries := asMap(argument(args, 0))
	changes, okChanges := asMap(argument(args, 1))
	keys, okKeys := asMap(changes.Get("keys"))
	replacements, okValues := asMap(changes.Get("values"))
	if !okEntries || !okChanges || !okKeys || !okValues {
		return value.Mistakef("map_replace takes a map, and a map of keys and values")
	}
	replaced := &value.Map{}
	for _, key := range entries.Keys {
		item, renamed := entries.Get(key), cmp.Or(value.Text(keys.Get(key)), key)
		if renamed != key && (entries.Has(renamed) || replaced.Has(renamed)) {
			return value.Mistakef("map_replace would make a second key %q", renamed)
		}
		if replacement, found := value.Select(replacements, item); found {
			item = replacement
		}
		replaced.Set(renamed, item)
	}
	return replaced
}

func listConcat(args any) any {
	lists, ok := asList(args)
	if !ok {
		return wrong(args, "list_concat takes a list of lists")
	}
	var all []any
	for _, list := range lists {
		items, ok := asList(list)
		if !ok {
			return wrong(list, "list_concat takes lists")
		}
		all = append(all, items...)
	}
	return value.NewList(all...)
}

// without drops some items from a list, and repeats too if asked.
func without(list, unwanted any, unique bool) any {
	if !value.Truthy(list) {
		return list
	}
	items, ok := asList(list)
	if !ok {
		return wrong(list, "filter takes a list to filter")
	}
	others, ok := asList(unwanted)
	if !ok {
		return wrong(unwanted, "filter takes a list of values to drop")
	}
	drop := map[string]bool{}
	for _, other := range others {
		drop[value.Fingerprint(other)] = true
	}
	var kept []any
	for _, item := range items {
		if print := value.Fingerprint(item); !drop[print] {
			kept, drop[print] = append(kept, item), unique
		}
	}
	return value.NewList(kept...)
}

func contains(args any) any {
	wanted, among := argument(args, 0), argument(args, 1)
	if text, ok := among.(string); ok {
		return strings.Contains(text, value.Text(wanted))
	}
	list, ok := among.(*value.List)
	if !ok {
		return wrong(among, "contains takes a value and a list")
	}
	fingerprint := value.Fingerprint(wanted)
	return slices.ContainsFunc(list.Items, func(item any) bool { return value.Fingerprint(item) == fingerprint })
}

func selectItem(args any) any {
	from := argument(args, 1)
	if _, ok := from.(string); ok {
		from = convert(from, "json")
	}
	if item, found := value.Select(from, argument(args, 0)); found {
		return item
	}
	return ""
}

func repeat(t *Tree, args any) any {
	options, _ := asMap(args)
	loops, ok := options.Get("for_each").(*value.Map)
	if !ok || len(loops.Keys) == 0 {
		return wrong(options.Get("for_each"), "repeat takes a map of lists in for_each")
	}
	if unknown := value.FirstUnknown(loops); unknown != nil {
		return unknown
	}
	results := []any{options.Get("template")}
	for i, placeholder := range loops.Keys {
		items, ok := asList(loops.Get(placeholder))
		if entries, isMap := loops.Get(placeholder).(*value.Map); isMap {
			items = value.Strings(entries.Keys).Items
		} else if !ok {
			return wrong(loops.Get(placeholder), "repeat goes through lists")
		}
		inStep := i > 0 && options.Get("permutations") == false
		if inStep && len(items) != len(results) {
			return value.Mistakef("repeat without permutations takes lists of one length")
		}
		var next []any
		for j, result := range results {
			own := items
			if inStep {
				own = items[j : j+1]
			}
			for _, item := range own {
				filled := t.substitute(result, placeholder, value.Text(item))
				if t.refusal != nil {
					return t.refusal
				}
				next = append(next, filled)
			}
		}
		results = next
	}
	return value.NewList(results...)
}
