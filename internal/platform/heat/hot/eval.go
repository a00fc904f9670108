package hot

import (
	"fmt"

	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// scope is where functions are evaluated.
type scope struct {
	stack *Stack
	// binding is set only to give lookups by index the meaning that their author had in mind.
	binding *binding
}

// omitted is what an if with two arguments gives when false; its list or map leaves it out.
type omitted struct{}

func (s scope) value(node yamlnode.Node) any {
	if v := s.eval(node); v != (omitted{}) {
		return v
	}
	return nil
}

func (s scope) eval(node yamlnode.Node) any {
	tree := s.stack.tree
	if !node.IsMap() && !node.IsList() {
		return value.FromNode(node)
	}
	if refusal := tree.enter(node.Pos()); refusal != nil {
		return refusal
	}
	defer tree.leave()
	if name, args := s.stack.Template.Function(node); name != "" {
		return tree.checked(s.call(name, args, node.Pos()), node.Pos())
	}
	if node.IsList() {
		var items []any
		for _, item := range node.Items() {
			if v := s.eval(item); v != (omitted{}) {
				items = append(items, v)
			}
		}
		return tree.checked(value.NewList(items...), node.Pos())
	}
	entries := &value.Map{}
	for _, pair := range node.Pairs() {
		if v := s.eval(pair.Value); v != (omitted{}) {
			entries.Set(pair.Name(), v)
		}
	}
	return tree.checked(entries, node.Pos())
}

func (t *Template) droppedMistake(function string, at model.Position) *value.Unknown {
	return &value.Unknown{Cause: value.Mistake, Code: "template-version", At: at,
		Text: fmt.Sprintf("%s is gone from %s %s on", function, VersionKey, functionSpans[function].until)}
}

func (s scope) call(name string, node yamlnode.Node, at model.Position) any {
	switch {
	case s.stack.Template.dropped(name):
		return s.stack.Template.droppedMistake(name, at)
	case name == "if":
		return s.choose(node.Items())
	case name == "get_attr":
		return s.getAttribute(node.Items(), at)
	}
	args := s.value(node)
	if name == "get_param" || name == "get_resource" || name == "Ref" || name == "str_split" || name == "Fn::Select" {
		args = s.stack.tree.bound(args, s.binding)
	}
	if unknown, ok := args.(*value.Unknown); ok {
		return unknown
	}
	switch {
	case name == "get_param" || name == "Ref" && !s.stack.Template.resources.has(value.Text(args)):
		return s.getParameter(args, at)
	case name == "get_resource" || name == "Ref":
		resource, mistake := s.stack.referred(value.Text(args), at)
		if mistake != nil {
			return mistake
		}
		return resource.ID()
	}
	return s.stack.tree.compute(name, args)
}

func (s scope) getParameter(args any, at model.Position) any {
	if s.stack.Parent != nil {
		// An author may also have meant the index of the member that this template is.
		args = s.stack.Parent.binding.apply(args)
	}
	items := []any{args}
	if list, ok := args.(*value.List); ok && len(list.Items) > 0 {
		items = list.Items
	}
	if unknown := value.FirstUnknown(items[0]); unknown != nil {
		return unknown
	}
	if v, found := s.stack.parameterAt(value.Text(items[0]), items[1:], at); found {
		return v
	}
	return ""
}

func (s scope) choose(args []yamlnode.Node) any {
	if len(args) != 3 && (len(args) != 2 || s.stack.Template.Version < latestVersion) {
		return value.Mistakef("if takes a condition and two values, or one from %s %s on", VersionKey, latestVersion)
	}
	switch taken := s.stack.condition(args[0]); {
	case taken == true:
		return s.eval(args[1])
	case taken != false:
		return taken
	case len(args) == 3:
		return s.eval(args[2])
	}
	return omitted{}
}

// condition gives true, false or an unknown for a condition or the name of one.
func (s *Stack) condition(node yamlnode.Node) any {
	v := s.conditionTerm(node)
	if name, ok := v.(string); ok {
		v = s.namedCondition(name, node.Pos())
	}
	switch v.(type) {
	case bool, *value.Unknown:
	default:
		v = value.Mistakef("a condition must be true or false, not %s", value.Describe(v))
	}
	return s.tree.checked(v, node.Pos())
}

func (s *Stack) namedCondition(name string, at model.Position) any {
	pair, ok := s.Template.conditions.get(name)
	if !ok {
		return &value.Unknown{Cause: value.Mistake, Code: "unknown-name", At: at,
			Text: fmt.Sprintf("there is no condition %q%s", name, s.tree.diags.Hint(name, s.Template.conditions.names))}
	}
	if _, ok := s.conditions[name]; !ok {
		if refusal := s.tree.enter(at); refusal != nil {
			return refusal
		}
		defer s.tree.leave()
		if s.conditions == nil {
			s.conditions = map[string]any{}
		}
		s.conditions[name] = &value.Unknown{Cause: value.Mistake, Code: "cycle", At: pair.Key.Pos(), Text: "condition " + name + " depends on itself"}
		s.conditions[name] = s.condition(pair.Value)
	}
	return s.conditions[name]
}

// conditionTerm evaluates the functions that only conditions have, and leaves the rest to eval.
func (s *Stack) conditionTerm(node yamlnode.Node) any {
	pairs := node.Pairs()
	if len(pairs) != 1 {
		return scope{stack: s}.value(node)
	}
	switch name, args := pairs[0].Name(), pairs[0].Value; name {
	case "not":
		v := s.condition(args)
		if truth, ok := v.(bool); ok {
			return !truth
		}
		return v
	case "and", "or":
		return s.junction(args.Items(), name == "or")
	case "equals":
		items := args.Items()
		if len(items) != 2 {
			return value.Mistakef("equals takes two values")
		}
		return s.tree.compute(name, value.NewList(s.conditionTerm(items[0]), s.conditionTerm(items[1])))
	case "yaql", "contains":
		if since := functionSpans["contains"].since; s.Template.Version < since {
			return &value.Unknown{Cause: value.Mistake, Code: "template-version", Text: fmt.Sprintf("%s in a condition needs %s %s or later", name, VersionKey, since)}
		}
	}
	return scope{stack: s}.value(node)
}

// junction is decided by any one term with the decisive value, even if others are unknown.
func (s *Stack) junction(terms []yamlnode.Node, decisive bool) any {
	if len(terms) < 2 {
		return value.Mistakef("and and or take a list of two or more conditions")
	}
	var result any = !decisive
	for _, term := range terms {
		if v := s.condition(term); v == decisive {
			return v
		} else if v != !decisive {
			result = v
		}
	}
	return result
}
