package hot

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// StackID is the output by which a template stands for one of its resources.
const StackID = "OS::stack_id"

// idMark starts the text that stands for a resource's ID. As text it passes
// through parameters, joins and splits just as the real ID would.
const idMark = "\x00id"

// ID is what get_resource gives. [Tree.ByID] turns it back into the resource.
func (r *Resource) ID() any {
	if nested := r.Nested(); nested != nil && nested.Template.outputs.has(StackID) {
		if id := nested.output(StackID); id != nil {
			return id
		}
	}
	if r.id == "" {
		tree := r.Stack.tree
		r.id = idMark + strconv.Itoa(len(tree.byID)) + "\x00"
		tree.byID[r.id] = r
	}
	return r.id
}

// ByID is the resource that a value identifies, or nil.
func (t *Tree) ByID(v any) *Resource {
	id, _ := v.(string)
	return t.byID[id]
}

// HoldsID reports whether a text is built from an ID, which only the running stack knows.
func HoldsID(text string) bool { return strings.Contains(text, idMark) }

// LoneServer is the server in r's template, if that has exactly one.
func (r *Resource) LoneServer() *Resource {
	nested := r.Nested()
	if nested == nil {
		return nil
	}
	var lone *Resource
	for _, name := range nested.Template.resources.names {
		if inner := nested.Resource(name); inner.Type == Server && inner.enabled() != false {
			if lone != nil {
				return nil
			}
			lone = inner
		}
	}
	return lone
}

// referred finds the resource that a function names.
func (s *Stack) referred(name string, at model.Position) (*Resource, *value.Unknown) {
	r := s.Resource(name)
	mistake := func(format string, args ...any) *value.Unknown {
		return &value.Unknown{Cause: value.Mistake, Code: "unknown-name", At: at, Text: fmt.Sprintf(format, args...)}
	}
	switch {
	case r == nil:
		return nil, mistake("there is no resource %q%s", name, s.tree.diags.Hint(name, s.Template.resources.names))
	case r.enabled() == false:
		return nil, mistake("resource %s does not exist, as its condition is false", name)
	}
	return r, nil
}

func (s scope) getAttribute(nodes []yamlnode.Node, at model.Position) any {
	if len(nodes) == 0 {
		return value.Mistakef("get_attr takes a list: a resource, an attribute and perhaps a path")
	}
	args := make([]*Expr, len(nodes))
	for i, node := range nodes {
		args[i] = s.stack.Expr(node)
	}
	for b := s.binding; b != nil; b = b.outer {
		if group, path := s.stack.MemberLookup(args, b.token); group != nil {
			return group.Member(b.name).attributeOrID(s.bind(path), at)
		}
	}
	path := s.bind(args)
	if unknown := value.FirstUnknown(path[0]); unknown != nil {
		return unknown
	}
	resource, mistake := s.stack.referred(value.Text(path[0]), at)
	if mistake != nil {
		return mistake
	}
	return resource.attribute(path[1:], at)
}

func (s scope) bind(exprs []*Expr) []any {
	bound := make([]any, len(exprs))
	for i, e := range exprs {
		bound[i] = e.under(s.binding).Value()
	}
	return bound
}

func (r *Resource) attributeOrID(path []any, at model.Position) any {
	switch {
	case r == nil:
		return &value.Unknown{Text: "a member that its group does not have", At: at}
	case len(path) == 0:
		return r.ID()
	}
	return r.attribute(path, at)
}

func (r *Resource) attribute(path []any, at model.Position) any {
	if len(path) == 0 {
		return r.allOutputs(at)
	}
	if unknown := value.FirstUnknown(value.NewList(path...)); unknown != nil {
		return unknown
	}
	name, rest := value.Text(path[0]), path[1:]
	var whole any
	switch nested := r.Nested(); {
	case r.Type == None:
		return nil
	case strings.HasPrefix(name, "resource.") && (nested != nil || r.IsGroup()):
		inner, attribute, deeper := strings.Cut(strings.TrimPrefix(name, "resource."), ".")
		if deeper {
			rest = append([]any{attribute}, rest...)
		}
		if nested != nil {
			return nested.Resource(inner).attributeOrID(rest, at)
		}
		return r.Member(inner).attributeOrID(rest, at)
	case r.IsGroup():
		return r.groupAttribute(name, rest, at)
	case nested != nil && nested.Template.outputs.has(name):
		whole = nested.output(name)
	case nested != nil && name != "show":
		return value.Mistakef("%s has no output %q%s", nested.Template.Source.Name, name, r.Stack.tree.diags.Hint(name, nested.Template.outputs.names))
	case r.Type == "OS::Heat::Value" && name == "value":
		whole = r.storedValue()
	case name == "show" && len(rest) == 1 && rest[0] == "id":
		return r.ID()
	default:
		return &value.Unknown{Text: "attribute " + name + " of " + r.Path, At: at}
	}
	selected, _ := value.Select(whole, rest...)
	return selected
}

func (r *Resource) storedValue() any {
	stored := r.Properties().Get("value").Value()
	if _, unknown := stored.(*value.Unknown); unknown || stored == nil {
		return stored
	}
	if kind := r.Properties().Get("type").Text(); kind != "" {
		return convert(stored, kind)
	}
	return stored
}

func (r *Resource) allOutputs(at model.Position) any {
	nested := r.Nested()
	if nested == nil {
		return &value.Unknown{Text: "the attributes of " + r.Path, At: at}
	}
	all := &value.Map{}
	for _, name := range nested.Template.outputs.names {
		all.Set(name, nested.output(name))
	}
	return all
}

func (s *Stack) output(name string) any {
	if s.outputs[name] == nil {
		if s.outputs == nil {
			s.outputs = map[string]*Expr{}
		}
		pair, _ := s.Template.outputs.get(name)
		s.outputs[name] = s.Expr(pair.Value.Get("value"))
		if g := conditionGuard(pair.Value); g != nil {
			if enabled := s.condition(g.condition); enabled == false {
				s.outputs[name] = Constant(nil, pair.Key.Pos())
			} else if enabled != true {
				s.outputs[name] = Constant(enabled, pair.Key.Pos())
			}
		}
	}
	return s.outputs[name].Value()
}

// groupAttribute gathers something from every member, once however many ask.
func (r *Resource) groupAttribute(name string, rest []any, at model.Position) any {
	g := r.expand()
	if g.uncertainty != nil {
		return g.uncertainty
	}
	key := name + value.Fingerprint(value.NewList(rest...))
	if _, ok := g.attributes[key]; !ok {
		g.attributes[key] = r.gather(name, rest, at)
	}
	return g.attributes[key]
}

func (r *Resource) gather(name string, rest []any, at model.Position) any {
	var whole any
	switch scaling := r.Type == ScalingGroup; {
	case name == "refs":
		whole = r.fromMembers(nil, false, at)
	case name == "refs_map":
		whole = r.fromMembers(nil, true, at)
	case name == "removed_rsrc_list":
		whole = value.Strings(r.group.removed)
	case name == "current_size" && scaling:
		return int64(len(r.Members()))
	case name == "attributes" && !scaling, name == "outputs" && scaling:
		return r.fromMembers(rest, true, at)
	case name == "outputs_list" && scaling:
		return r.fromMembers(rest, false, at)
	default:
		return r.fromMembers(append([]any{name}, rest...), false, at)
	}
	selected, _ := value.Select(whole, rest...)
	return selected
}

func (r *Resource) fromMembers(path []any, byName bool, at model.Position) any {
	if refusal := r.Stack.tree.spendEach(len(r.Members()), value.Size(value.NewList(path...))); refusal != nil {
		return refusal
	}
	var items []any
	named := &value.Map{}
	for _, member := range r.Members() {
		if item := member.attributeOrID(path, at); byName {
			named.Set(member.Name, item)
		} else {
			items = append(items, item)
		}
	}
	if byName {
		return named
	}
	return value.NewList(items...)
}
