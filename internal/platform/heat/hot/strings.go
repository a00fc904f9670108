package hot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/value"
)

func listJoin(t *Tree, args any) any {
	items, _ := asList(args)
	separator, ok := argument(args, 0).(string)
	if !ok || len(items) < 2 {
		return value.Mistakef("list_join takes a separator and lists")
	}
	var texts []string
	for _, list := range items[1:] {
		parts, ok := asList(list)
		if !ok && value.Truthy(list) {
			return wrong(list, "list_join joins lists")
		}
		for _, part := range parts {
			switch part.(type) {
			case bool, int64, float64:
				return wrong(part, "list_join joins text")
			}
			texts = append(texts, value.Text(part))
		}
	}
	if refusal := t.spendEach(len(texts), len(separator)); refusal != nil {
		return refusal
	}
	return strings.Join(texts, separator)
}

func split(args any) any {
	separator, _ := argument(args, 0).(string)
	text, ok := argument(args, 1).(string)
	switch {
	case separator != "" && argument(args, 1) == nil:
		return nil
	case separator == "" || !ok:
		return value.Mistakef("str_split takes a separator, a text and perhaps a position")
	}
	parts := value.Strings(strings.Split(text, separator))
	if argument(args, 2) == nil {
		return parts
	}
	if part, found := value.Select(parts, argument(args, 2)); found {
		return part
	}
	return value.Mistakef("str_split gives %d parts, and none is at %s", len(parts.Items), value.Describe(argument(args, 2)))
}

// segment is part of a text. One that was put in is never searched again.
type segment struct {
	text  string
	putIn bool
}

// replace runs str_replace and its strict forms. Longer keys go first.
func replace(t *Tree, function string, args any) any {
	options, _ := asMap(args)
	template, okTemplate := options.Get("template").(string)
	params, okParams := options.Get("params").(*value.Map)
	if !okTemplate || !okParams || params.Has("") {
		return value.Mistakef("%s takes a text as template and a map as params", function)
	}
	keys := slices.SortedFunc(slices.Values(params.Keys), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	segments := []segment{{text: template}}
	for _, key := range keys {
		replacement := value.Text(params.Get(key))
		next, count := cut(segments, key, replacement)
		if refusal := cmp.Or(t.spendEach(len(next), value.Size(nil)), t.spendEach(count, len(replacement)), t.spend(len(template))); refusal != nil {
			return refusal
		}
		if count == 0 && function != "str_replace" {
			return value.Mistakef("%s finds no %q in its template", function, key)
		}
		if function == "str_replace_vstrict" && slices.Contains([]string{"", "[]", "{}"}, replacement) {
			return value.Mistakef("%s has no value for %q", function, key)
		}
		segments = next
	}
	var out strings.Builder
	for _, p := range segments {
		out.WriteString(p.text)
	}
	return out.String()
}

func cut(segments []segment, key, replacement string) (next []segment, count int) {
	for _, p := range segments {
		for !p.putIn {
			before, after, found := strings.Cut(p.text, key)
			if !found {
				break
			}
			next, p.text = append(next, segment{text: before}, segment{replacement, true}), after
			count++
		}
		next = append(next, p)
	}
	return next, count
}

// substitute replaces a placeholder in a value's texts and keys, as far as the limits allow.
func (t *Tree) substitute(v any, placeholder, replacement string) any {
	if refusal := t.spend(value.Size(v)); refusal != nil {
		return refusal
	}
	return value.Rewrite(v, true, func(text string) string {
		if t.spendEach(strings.Count(text, placeholder), len(replacement)) != nil {
			return text
		}
		return strings.ReplaceAll(text, placeholder, replacement)
	})
}
