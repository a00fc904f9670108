package hot

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// parameter is a stack's value for one, before and after it takes its declared type.
type parameter struct {
	given *Expr // nil if nothing is
	typed any
}

func (t *Template) noParameter(name string, at model.Position, diags *diag.List) *value.Unknown {
	return &value.Unknown{Cause: value.Mistake, Code: "unknown-name", At: at,
		Text: fmt.Sprintf("there is no parameter %q%s", name, diags.Hint(name, t.parameters.names))}
}

func (s *Stack) parameter(name string) *parameter {
	if s.parameters[name] == nil {
		if s.parameters == nil {
			s.parameters = map[string]*parameter{}
		}
		s.parameters[name] = &parameter{given: s.effectiveValue(name)}
	}
	return s.parameters[name]
}

// effectiveValue gives the value that wins for a parameter, or nil. Null is no value.
func (s *Stack) effectiveValue(name string) *Expr {
	given := s.tree.parameters[name]
	if s.Parent != nil {
		given = s.Parent.Properties().Get(name)
	}
	if given != nil && (given.IsWrittenMap() || given.Value() != nil) {
		return given
	}
	text, set := s.tree.config.Set[name]
	if set && !s.tree.Root.Template.parameters.has(name) {
		return Constant(text, model.Position{})
	}
	if given := s.tree.defaults[name]; given != nil {
		return given
	}
	if given := s.tree.templateDefault(s.Template, name); given != nil || !set {
		return given
	}
	return Constant(text, model.Position{})
}

// templateDefault is shared by all the stacks of a template.
func (t *Tree) templateDefault(template *Template, name string) *Expr {
	declared, _ := template.parameters.get(name)
	node := declared.Value.Get("default")
	if !node.IsNull() && t.literals[node] == nil {
		t.literals[node] = literal(node)
	}
	return t.literals[node]
}

// Given is what stands in a file for a get_param with these arguments, or nil.
func (s *Stack) Given(args []*Expr) *Expr {
	if len(args) == 0 || !s.Template.parameters.has(args[0].Text()) {
		return nil
	}
	given, rest := descend(s.parameter(args[0].Text()).given, values(args[1:]))
	if len(rest) > 0 {
		return nil
	}
	return given
}

// descend follows a path as far as it stands written in maps.
func descend(given *Expr, path []any) (*Expr, []any) {
	for given != nil && len(path) > 0 {
		key, ok := path[0].(string)
		if !ok || given.writtenMap().entries[key] == nil {
			break
		}
		given, path = given.Get(key), path[1:]
	}
	return given, path
}

func (s *Stack) parameterAt(name string, path []any, at model.Position) (v any, found bool) {
	declared, ok := s.Template.parameters.get(name)
	switch {
	case name == "OS::stack_name" && s.Parent == nil && s.tree.config.Name != "":
		return s.tree.config.Name, true
	case !ok && slices.Contains(pseudoParameters, name):
		return &value.Unknown{Text: name, At: at}, true
	case !ok:
		return s.Template.noParameter(name, at, s.tree.diags), true
	}
	p := s.parameter(name)
	if p.given == nil {
		return &value.Unknown{Cause: value.Unset, Text: name, At: declared.Key.Pos()}, true
	}
	if given, rest := descend(p.given, path); len(rest) < len(path) {
		return value.Select(given.Value(), rest...)
	}
	if p.typed == nil {
		p.typed = s.tree.typed(p.given, declared, s.Parent != nil && p.given.Stack != nil)
	}
	return value.Select(p.typed, path...)
}

// conversion is a value that was given for a declaration. Members share the outcome.
type conversion struct {
	given    any
	declared yamlnode.Node
}

func (t *Tree) typed(given *Expr, declared yamlnode.Pair, passed bool) any {
	key := conversion{given.Value(), declared.Value}
	if unknown, ok := key.given.(*value.Unknown); ok {
		return unknown
	}
	if typed, ok := t.conversions[key]; ok {
		return typed
	}
	kind := declared.Value.Get("type").Text()
	if kind != "json" {
		if refusal := t.spend(value.Size(key.given)); refusal != nil {
			return refusal
		}
	}
	typed := constrain(convert(key.given, kind), declared.Value)
	if list, ok := typed.(*value.List); ok && passed && kind != "json" && value.FirstUnknown(list) == nil {
		// A parent passes a list as one text, which the child splits again.
		typed = commaList(listJoin(t, value.NewList(",", list)))
	}
	if mistake, ok := typed.(*value.Unknown); ok && mistake.At == (model.Position{}) {
		mistake.Text, mistake.At = "parameter "+declared.Name()+" "+mistake.Text, given.At
		if given.At.File == "" {
			mistake.At = declared.Key.Pos()
		}
	}
	t.conversions[key] = typed
	return typed
}

// convert gives a value a parameter's type.
func convert(v any, kind string) any {
	switch kind {
	case "string":
		if unknown := value.FirstUnknown(v); unknown != nil {
			return unknown
		}
		return value.Text(v)
	case "number":
		if number := value.Number(v); number != nil {
			return number
		}
		return value.Mistakef("must be a number, not %s", value.Describe(v))
	case "boolean":
		switch strings.ToLower(strings.TrimSpace(value.Text(v))) {
		case "1", "t", "true", "on", "y", "yes":
			return true
		case "0", "f", "false", "off", "n", "no":
			return false
		}
		return value.Mistakef("must be true or false, not %s", value.Describe(v))
	case "comma_delimited_list":
		return commaList(v)
	}
	if text, ok := v.(string); ok && text != "" {
		docs, failure := yamlnode.Parse("", text)
		if failure != nil || !json.Valid([]byte(text)) {
			return value.Mistakef("must be JSON, not %s", value.Describe(v))
		}
		if len(docs) > 0 {
			return value.FromNode(docs[0])
		}
	}
	return v
}

// commaList makes every item text, untrimmed.
func commaList(v any) any {
	switch v := v.(type) {
	case string:
		if v == "" {
			return value.NewList()
		}
		return value.Strings(strings.Split(v, ","))
	case *value.List:
		items := slices.Clone(v.Items)
		for i, item := range items {
			if value.FirstUnknown(item) == nil {
				items[i] = value.Text(item)
			}
		}
		return value.NewList(items...)
	}
	return value.Mistakef("must be a list or comma-separated text, not %s", value.Describe(v))
}

// constrain applies a declaration's range and allowed_values to a scalar.
func constrain(v any, declared yamlnode.Node) any {
	switch v.(type) {
	case *value.Unknown, *value.List, *value.Map:
		return v
	}
	for _, constraint := range declared.Get("constraints").Items() {
		number, isNumber := value.Float(v)
		if least, ok := value.Float(value.Number(constraint.Get("range", "min").Text())); ok && isNumber && number < least {
			return value.Mistakef("must be at least %v, not %v", least, v)
		}
		if most, ok := value.Float(value.Number(constraint.Get("range", "max").Text())); ok && isNumber && number > most {
			return value.Mistakef("must be at most %v, not %v", most, v)
		}
		allowed := constraint.Get("allowed_values")
		matches := func(item yamlnode.Node) bool {
			return value.Equal(v, convert(value.FromNode(item), declared.Get("type").Text()))
		}
		if allowed.IsList() && !slices.ContainsFunc(allowed.Items(), matches) {
			return value.Mistakef("must be one of %s, not %s", value.Text(value.FromNode(allowed)), value.Describe(v))
		}
	}
	return v
}
