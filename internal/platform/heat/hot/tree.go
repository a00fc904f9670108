package hot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Config is what a stack is made from.
type Config struct {
	Root         *platform.Source
	Environments []*platform.Source
	Files        *Files
	Name         string            // the stack's, if known
	Set          map[string]string // --set
	// Removals adds names to the removal_policies of groups, by their Path.
	Removals map[string][]string
}

// Tree is a stack and all the stacks within it.
type Tree struct {
	Root *Stack
	// Resources are those that Heat would create, each before those within it.
	Resources []*Resource
	// InEmptyGroups are those that each empty group would have, given one member.
	InEmptyGroups []*Resource
	// Templates are those in use, the root first.
	Templates []*Template

	config Config
	diags  *diag.List
	environment
	budget
	seen        map[*Template]bool
	passedTo    map[yamlnode.Node]*Template
	byID        map[string]*Resource
	literals    map[yamlnode.Node]*Expr
	conversions map[conversion]any
	overrides   map[string]bool
}

// Expand works out which resources a stack has.
func Expand(config Config) *Tree {
	t := &Tree{
		config: config, diags: config.Files.Diags,
		seen: map[*Template]bool{}, passedTo: map[yamlnode.Node]*Template{}, byID: map[string]*Resource{},
		literals: map[yamlnode.Node]*Expr{}, conversions: map[conversion]any{}, overrides: map[string]bool{},
	}
	root := config.Files.Template(config.Root)
	t.readEnvironments(root, config.Environments)
	t.Root = t.newStack(root, nil)
	if t.reserveResources(int64(len(root.resources.pairs)), config.Root.Root().Pos()) {
		t.walkStack(t.Root, nil)
	}
	if t.refusal != nil {
		t.Resources, t.InEmptyGroups = nil, nil
	}
	return t
}

// uncertainty is an unknown that decides whether resources exist. It is a mistake
// only once one of them turns out to be a server.
type uncertainty struct {
	resource *Resource
	property string
	unknown  *value.Unknown
}

func (t *Tree) walkStack(s *Stack, open *uncertainty) {
	if open == nil {
		s.checkCalls()
	}
	for _, name := range s.Template.resources.names {
		t.walk(s.Resource(name), open)
	}
}

func (t *Tree) walk(r *Resource, open *uncertainty) {
	if r == nil || t.refusal != nil || r.enabled() == false {
		return
	}
	if unknown, ok := r.enabled().(*value.Unknown); ok {
		open = t.withUncertainty(open, &uncertainty{r, "condition", unknown})
	}
	if r.Definition.Node.Get("external_id").Exists() {
		return // it is there already, and Heat only refers to it
	}
	if open == nil {
		t.Resources = append(t.Resources, r)
	}
	switch nested := r.Nested(); {
	case r.uncertainty != nil:
		if r.Group != nil || r.Type != "" || r.Definition.Node.Get("type").IsScalar() {
			t.Need(r, "type", r.uncertainty)
		}
	case r.missing != nil:
		t.diags.Errorf(r.At, "missing-file", "%s", r.missingText())
	case nested != nil:
		t.checkOnce(r)
		t.walkStack(nested, open)
	case r.IsGroup():
		t.walkGroup(r, open)
	case r.Type == Server && open != nil:
		t.Need(open.resource, open.property, open.unknown)
	case !r.IsFile():
		t.checkType(r)
	}
}

// checkOnce spares the members of a group the same check each.
func (t *Tree) checkOnce(r *Resource) {
	if written := r.Properties().Node; t.passedTo[written] != r.Template {
		t.passedTo[written] = r.Template
		r.checkProperties()
	}
}

func (t *Tree) withUncertainty(open, added *uncertainty) *uncertainty {
	if added.unknown.Cause == value.Mistake && open == nil {
		t.report(added.unknown)
	}
	return cmp.Or(open, added)
}

func (t *Tree) walkGroup(r *Resource, open *uncertainty) {
	g := r.expand()
	t.checkGroup(r)
	switch {
	case g.uncertainty != nil && r.Type == Chain:
		t.Need(r, g.uncertainProperty, g.uncertainty)
	case g.uncertainty != nil:
		t.walk(r.Sample(), t.withUncertainty(open, &uncertainty{r, g.uncertainProperty, g.uncertainty}))
	case len(g.members) == 0:
		if sample := r.Sample(); sample != nil && sample.missing != nil {
			t.diags.Warnf(sample.At, "missing-file", "%s; Heat needs it even while %s has no members", sample.missingText(), r.Application)
		}
		t.walkEmptyGroup(r.Sample())
	}
	for _, member := range g.members {
		t.walk(member, open)
	}
}

func (t *Tree) walkEmptyGroup(r *Resource) {
	if r == nil || t.refusal != nil || r.enabled() == false {
		return
	}
	t.InEmptyGroups = append(t.InEmptyGroups, r)
	if nested := r.Nested(); nested != nil {
		for _, name := range nested.Template.resources.names {
			t.walkEmptyGroup(nested.Resource(name))
		}
	} else if r.IsGroup() {
		t.walkEmptyGroup(r.Sample())
	}
}

func (t *Tree) report(mistake *value.Unknown) {
	t.diags.Add(model.Diagnostic{Severity: model.Error, Code: mistake.Code, At: mistake.At, Text: mistake.Text})
}

// overridable are the properties that --set can stand in for.
var overridable = []string{"condition", "count", "min_size", "desired_capacity", "flavor", "availability_zone"}

// Need reports that placement depends on a property that is not known.
func (t *Tree) Need(r *Resource, property string, unknown *value.Unknown) {
	subject := fmt.Sprintf("the %s of %s", property, r.Application)
	remedy := "write the value out, or pass it as a parameter"
	if slices.Contains(overridable, property) {
		remedy = fmt.Sprintf("give --set %s.%s=VALUE", r.Application, property)
	}
	switch unknown.Cause {
	case value.Mistake:
		t.report(unknown)
	case value.Unset:
		t.diags.Errorf(unknown.At, "unset-parameter", "parameter %s has no value, and %s depends on it; give --set %s=VALUE", unknown.Text, subject, unknown.Text)
	case value.Unsupported:
		t.diags.Errorf(unknown.At, "unknown-value", "%s, and %s depends on it; %s", unknown.Text, subject, remedy)
	case value.Deferred:
		t.diags.Errorf(unknown.At, "unknown-value", "%s depends on %s, which only the running stack knows; %s", subject, unknown.Text, remedy)
	}
}

// Wrong explains why e does not have the kind of value that usage asks for.
func (e *Expr) Wrong(usage string) *value.Unknown {
	if unknown := value.FirstUnknown(e.Value()); unknown != nil {
		return unknown
	}
	mistake, origin := wrong(e.Value(), usage), e.Origin()
	mistake.At = e.At
	if keys := origin.Keys(); len(keys) == 1 && functionSpans[keys[0]].since != "" {
		mistake.Code, mistake.At = "template-version", origin.At
		mistake.Text = fmt.Sprintf("%s needs %s %s or later", keys[0], VersionKey, functionSpans[keys[0]].since)
	} else if origin.Misses() {
		mistake.Text += ": that is what get_param gives for a path that leads nowhere"
	}
	return mistake
}

// CheckSet reports each --set that names nothing in the stack.
func (t *Tree) CheckSet() {
	if t.refusal != nil {
		return
	}
	valid := map[string]bool{}
	for _, template := range t.Templates {
		for _, name := range template.parameters.names {
			valid[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.config.Set)) {
		if valid[name] {
			if t.Root.Template.parameters.has(name) {
				if v, _ := t.Root.parameterAt(name, nil, model.Position{}); value.FirstUnknown(v) != nil {
					t.report(value.FirstUnknown(v))
				}
			}
		} else if dot := strings.LastIndex(name, "."); !t.overrides[name] && (dot < 0 || !t.hasApplication(name[:dot]) || !slices.Contains(overridable, name[dot+1:])) {
			t.diags.Errorf(model.Position{File: t.Root.Template.Source.Name}, "unknown-name",
				"--set %s: the stack has no such parameter%s", name, t.diags.Hint(name, slices.Sorted(maps.Keys(valid))))
		}
	}
}

func (t *Tree) hasApplication(name string) bool {
	return slices.ContainsFunc(t.Resources, func(r *Resource) bool { return r.Application == name })
}
