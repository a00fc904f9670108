package hot

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/model"
)

// The types that shape a stack.
const (
	Server        = "OS::Nova::Server"
	ServerGroup   = "OS::Nova::ServerGroup"
	ResourceGroup = "OS::Heat::ResourceGroup"
	ScalingGroup  = "OS::Heat::AutoScalingGroup"
	Chain         = "OS::Heat::ResourceChain"
	None          = "OS::Heat::None"
)

// Wrapped names the one resource of a template that berth wrote around a
// group's member. It adds nothing to an application's name.
const Wrapped = "berth_wrapped"

// Stack is one use of a template.
type Stack struct {
	Template *Template
	Parent   *Resource // nil for the root

	tree       *Tree
	resources  []*Resource
	parameters map[string]*parameter
	conditions map[string]any
	outputs    map[string]*Expr
}

// Resource is one resource of a stack, or one member of a group.
type Resource struct {
	Name string
	// Path is its names from the root down. Application is those of resources,
	// and Key those of members.
	Path, Application, Key string
	// Type is what the registry makes of the written one: a file's name if there is a Template.
	Type     string
	Template *Template
	At       model.Position // of its type
	// Stack is the one whose template holds its Definition.
	Stack      *Stack
	Definition *Expr
	Group      *Resource // nil unless it is a member
	// Depth counts the stacks above it, as Heat does: a group is one too.
	Depth int

	properties  *Expr
	binding     *binding
	registry    *registry // of the stack that it makes
	uncertainty *value.Unknown
	missing     error
	nested      *Stack
	group       *group
	id          string
	condition   any
}

func joinNames(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + "." + inner
}

func (t *Tree) newStack(template *Template, parent *Resource) *Stack {
	s := &Stack{Template: template, Parent: parent, tree: t, resources: make([]*Resource, len(template.resources.pairs))}
	if !t.seen[template] {
		t.seen[template] = true
		t.Templates = append(t.Templates, template)
	}
	return s
}

// Resource gives a resource of the template by name, or nil.
func (s *Stack) Resource(name string) *Resource {
	i, ok := s.Template.resources.index[name]
	if !ok {
		return nil
	}
	if s.resources[i] != nil {
		return s.resources[i]
	}
	definition := s.Template.resources.pairs[i].Value
	r := &Resource{Name: name, Path: name, Application: name, Stack: s, Definition: s.Expr(definition)}
	s.resources[i] = r
	above := s.tree.registry
	if parent := s.Parent; parent != nil {
		r.Path, r.Application, r.Key = parent.Path, parent.Application, parent.Key
		if name != Wrapped {
			r.Path, r.Application = joinNames(r.Path, name), joinNames(r.Application, name)
		}
		r.Depth, above = parent.Depth+1, parent.registry
	}
	r.resolve(literal(definition.Get("type")), above)
	return r
}

// resolve finds what the resource is, from its written type.
func (r *Resource) resolve(written *Expr, above *registry) {
	r.At = cmp.Or(written.Node.Pos(), written.At, r.Definition.At)
	kind, ok := written.Value().(string)
	if !ok {
		r.uncertainty = wrong(written.Value(), "a type must be text")
		r.uncertainty.At = cmp.Or(r.uncertainty.At, r.At)
		return
	}
	var entry *mapping
	if IsTemplateName(kind) {
		entry = &mapping{Resolve(cmp.Or(written.Origin().At.File, r.Stack.Template.Source.Name), kind), true}
	} else if entry, ok = above.resolve(kind, r.Name); !ok {
		r.uncertainty = &value.Unknown{Cause: value.Mistake, Code: "cycle", At: r.At, Text: "resource_registry maps " + kind + " round in a circle"}
		return
	}
	r.Type = entry.target
	if entry.isFile {
		r.Template, r.missing = r.Stack.tree.config.Files.nested(r.Type)
	}
	if entry.isFile || r.IsGroup() {
		r.registry = above.below(r.Name, entry)
	}
}

// Unit is the name that the resource has in a plan, if it is a server.
func (r *Resource) Unit() string { return r.Application + "/" + cmp.Or(r.Key, "0") }

// IsFile reports whether the type names a template, readable or not.
func (r *Resource) IsFile() bool { return IsTemplateName(r.Type) }

// Properties are the resource's own, with its name in place of any index variable.
func (r *Resource) Properties() *Expr {
	if r.properties == nil {
		r.properties = r.Definition.Get("properties")
	}
	return r.properties
}

// Property gives one property. Where berth cannot work that out, --set
// APPLICATION.PROPERTY=VALUE stands in for it.
func (r *Resource) Property(name string) *Expr {
	property := r.Properties().Get(name)
	if text, ok := r.override(name); ok && value.FirstUnknown(property.Value()) != nil {
		return Constant(text, property.At)
	}
	return property
}

func (r *Resource) override(name string) (string, bool) {
	tree := r.Stack.tree
	if len(tree.config.Set) == 0 {
		return "", false
	}
	name = r.Application + "." + name
	text, ok := tree.config.Set[name]
	if ok {
		tree.overrides[name] = true
	}
	return text, ok
}

// enabled gives true, false or an unknown for the resource's condition.
func (r *Resource) enabled() any {
	if r.condition == nil {
		r.condition = true
		if g := conditionGuard(r.Definition.Node); g != nil && r.Group == nil {
			r.condition = r.Stack.condition(g.condition)
			if text, ok := r.override("condition"); ok && value.FirstUnknown(r.condition) != nil {
				r.condition = r.Stack.tree.checked(convert(text, "boolean"), r.At)
			}
		}
	}
	return r.condition
}

// Outer is the group or resource that r lies within, or nil.
func (r *Resource) Outer() *Resource { return cmp.Or(r.Group, r.Stack.Parent) }

// Nested is the stack that a template resource makes; nil for any other.
func (r *Resource) Nested() *Stack {
	tree := r.Stack.tree
	if r.nested != nil || r.Template == nil || r.uncertainty != nil || !r.withinLimits(int64(len(r.Template.resources.pairs)), r.At) {
		return r.nested
	}
	for outer := r; outer != nil; outer = outer.Stack.Parent {
		if outer.Stack.Template == r.Template {
			r.uncertainty = r.includesItself(outer)
			return nil
		}
	}
	r.nested = tree.newStack(r.Template, r)
	return r.nested
}

// includesItself names the templates from the one that holds outer down to r's.
func (r *Resource) includesItself(outer *Resource) *value.Unknown {
	names := r.Template.Source.Name
	for inner := r; inner != outer.Stack.Parent; inner = inner.Stack.Parent {
		names = inner.Stack.Template.Source.Name + " > " + names
	}
	return &value.Unknown{Cause: value.Mistake, Code: "cycle", At: r.At, Text: "a template includes itself: " + names}
}

func (r *Resource) withinLimits(children int64, at model.Position) bool {
	if r.Depth >= maxStacks {
		r.Stack.tree.refuse(r.At, "stacks are nested more than %d levels deep", maxStacks)
	}
	return r.Stack.tree.reserveResources(children, at)
}

func (r *Resource) missingText() string {
	if !errors.Is(r.missing, fs.ErrNotExist) {
		return "cannot read the template " + r.Type + ": " + r.missing.Error()
	}
	text := "the template " + r.Type + " does not exist"
	if IsURL(r.Definition.Get("type").Text()) {
		text += "; berth reads no URL, so save the file there"
	}
	return text
}
