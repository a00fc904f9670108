package hot

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

var (
	templateKeys = []string{VersionKey, "description", "parameter_groups", "parameters", "resources", "outputs", "conditions"}
	resourceKeys = []string{
		"type", "properties", "metadata", "depends_on", "deletion_policy", "update_policy", "description", "external_id", "condition",
	}
	parameterTypes   = []string{"string", "number", "boolean", "json", "comma_delimited_list"}
	pseudoParameters = []string{"OS::stack_name", "OS::stack_id", "OS::project_id"}
)

func checkKeys(node yamlnode.Node, valid []string, owner string, diags *diag.List) {
	for _, pair := range node.Pairs() {
		if !slices.Contains(valid, pair.Name()) {
			diags.Errorf(pair.Key.Pos(), "unknown-key", "%s has no key %q%s", owner, pair.Name(), diags.Hint(pair.Name(), valid))
		}
	}
}

// check reports what Heat refuses in a template whatever its parameters are.
func (t *Template) check(diags *diag.List) {
	const heatsLargest = 512 << 10
	root := t.Source.Root()
	checkKeys(root, templateKeys, "a template", diags)
	if len(t.Source.Docs) > 1 {
		diags.Errorf(t.Source.Docs[1].Pos(), "syntax", "Heat reads one YAML document from a file, and this is a second")
	}
	if len(t.Source.Text) > heatsLargest {
		diags.Warnf(root.Pos(), "heat-limit", "this template is larger than 512 KiB, which Heat refuses unless max_template_size is raised")
	}
	t.checkConditionsExist(root.Entry("conditions"), diags)
	for _, pair := range t.parameters.pairs {
		if kind := pair.Value.Get("type"); !slices.Contains(parameterTypes, kind.Text()) {
			diags.Errorf(pair.Key.Pos(), "bad-value", "the type of parameter %s must be one of %s, not %s",
				pair.Name(), strings.Join(parameterTypes, ", "), kind.Describe())
		}
	}
	for _, pair := range t.resources.pairs {
		t.checkResource(pair, diags)
	}
}

func (t *Template) checkConditionsExist(use yamlnode.Pair, diags *diag.List) {
	if use.Key.Exists() && t.Version < conditionsSince {
		diags.Errorf(use.Key.Pos(), "template-version", "conditions need %s %s or later", VersionKey, conditionsSince)
	}
}

func (t *Template) checkResource(pair yamlnode.Pair, diags *diag.List) {
	checkKeys(pair.Value, resourceKeys, "a resource", diags)
	t.checkConditionsExist(pair.Value.Entry("condition"), diags)
	if strings.Contains(pair.Name(), "/") || pair.Name() == "" {
		diags.Errorf(pair.Key.Pos(), "bad-value", "a resource's name may not be empty or hold a slash")
	}
	if !pair.Value.Get("type").IsScalar() {
		diags.Errorf(pair.Key.Pos(), "wrong-type", "resource %s needs a type, in plain text", pair.Name())
	}
	Scalars(pair.Value.Get("depends_on"), "", func(_ string, name yamlnode.Node) {
		if !t.resources.has(name.Text()) {
			diags.Errorf(name.Pos(), "unknown-name", "there is no resource %q%s", name.Text(), diags.Hint(name.Text(), t.resources.names))
		}
	})
}

func (t *Template) dropped(function string) bool {
	until := functionSpans[function].until
	return until != "" && t.Version >= until
}

// mayBeWrong reports whether a call is wrong wherever it counts, or may be.
func (t *Template) mayBeWrong(call *Call) bool {
	target := call.Target()
	switch {
	case t.dropped(call.Name):
		return true
	case target == "":
		return false
	case call.Name == "get_param":
		return !t.parameters.has(target) && !slices.Contains(pseudoParameters, target)
	case call.Name == "get_resource" || call.Name == "get_attr":
		pair, ok := t.resources.get(target)
		return !ok || pair.Value.Get("condition").Exists()
	}
	return false
}

// Counts reports whether Heat would evaluate a call in this stack, as far as is known.
func (s *Stack) Counts(call *Call) bool {
	if owner := s.Resource(call.Resource); owner != nil && owner.enabled() != true {
		return false
	}
	for g := call.guard; g != nil; g = g.outer {
		if s.condition(g.condition) != g.wanted {
			return false
		}
	}
	return true
}

// checkCalls reports the names that lead nowhere in this stack.
func (s *Stack) checkCalls() {
	t, diags := s.Template, s.tree.diags
	for _, call := range t.callsToCheck {
		at, target := call.Node.Pos(), call.Target()
		byIndex := t.HoldsIndex(call, target) || call.Name == "get_param" && s.Parent != nil && s.Parent.binding.apply(target) != target
		if byIndex || !s.Counts(call) {
			continue
		}
		switch {
		case t.dropped(call.Name):
			s.tree.report(t.droppedMistake(call.Name, at))
		case call.Name != "get_param":
			if _, mistake := s.referred(target, at); mistake != nil && call.Resource == "" {
				diags.Warnf(at, mistake.Code, "%s", mistake.Text) // only this output is lost
			} else if mistake != nil {
				s.tree.report(mistake)
			}
		case call.Resource == "" || call.InGroup: // Heat creates the stack all the same
			diags.Warnf(at, "unknown-name", "%s", t.noParameter(target, at, diags).Text)
		default:
			s.tree.report(t.noParameter(target, at, diags))
		}
	}
}

// HoldsIndex reports whether a text in a call's arguments stands for another in each member.
func (t *Template) HoldsIndex(call *Call, text string) bool {
	found := call.InGroup && strings.Contains(text, DefaultIndex)
	if owner, ok := t.resources.get(call.Resource); ok && call.InGroup {
		Scalars(owner.Value, "", func(key string, token yamlnode.Node) {
			found = found || key == "index_var" && strings.Contains(text, token.Text())
		})
	}
	return found
}

// checkProperties reports what a resource passes that its template does not take.
func (r *Resource) checkProperties() {
	t, diags := r.Template, r.Stack.tree.diags
	r.Properties().eachWritten(func(name string, property *Expr) {
		if !t.parameters.has(name) {
			diags.Errorf(property.At, "unknown-key", "%s has no parameter %q%s", t.Source.Name, name, diags.Hint(name, t.parameters.names))
		}
	})
}
