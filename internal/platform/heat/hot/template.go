// Package hot expands Heat Orchestration Templates into the resources that
// Heat would create, evaluating only the values that are asked for.
package hot

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// VersionKey is what makes a file a template.
const VersionKey = "heat_template_version"

// versions gives each version's date, by which versions compare.
var versions = map[string]string{
	"2013-05-23": "2013-05-23", "2014-10-16": "2014-10-16", "2015-04-30": "2015-04-30",
	"2015-10-15": "2015-10-15", "2016-04-08": "2016-04-08",
	"2016-10-14": "2016-10-14", "newton": "2016-10-14",
	"2017-02-24": "2017-02-24", "ocata": "2017-02-24",
	"2017-09-01": "2017-09-01", "pike": "2017-09-01",
	"2018-03-02": "2018-03-02", "queens": "2018-03-02",
	"2018-08-31": "2018-08-31", "rocky": "2018-08-31",
	"2021-04-16": "2021-04-16", "wallaby": "2021-04-16",
}

const (
	conditionsSince = "2016-10-14"
	latestVersion   = "2021-04-16"
)

// span is the versions that have a function: from since, and before until.
type span struct{ since, until string }

var functionSpans = map[string]span{
	"get_param": {}, "get_resource": {}, "get_attr": {}, "get_file": {}, "resource_facade": {},
	"list_join": {}, "str_replace": {},
	"Ref": {until: "2014-10-16"}, "Fn::Join": {until: "2014-10-16"}, "Fn::Split": {until: "2014-10-16"},
	"Fn::Replace": {until: "2014-10-16"}, "Fn::Base64": {until: "2014-10-16"}, "Fn::GetAZs": {until: "2014-10-16"},
	"Fn::MemberListToMap": {until: "2014-10-16"}, "Fn::ResourceFacade": {until: "2014-10-16"},
	"Fn::Select": {until: "2015-10-15"},
	"repeat":     {since: "2015-04-30"}, "digest": {since: "2015-04-30"},
	"str_split": {since: "2015-10-15"},
	"map_merge": {since: "2016-04-08"},
	"if":        {since: conditionsSince}, "yaql": {since: conditionsSince}, "map_replace": {since: conditionsSince},
	"filter": {since: "2017-02-24"}, "str_replace_strict": {since: "2017-02-24"},
	"make_url": {since: "2017-09-01"}, "list_concat": {since: "2017-09-01"}, "list_concat_unique": {since: "2017-09-01"},
	"str_replace_vstrict": {since: "2017-09-01"}, "contains": {since: "2017-09-01"},
}

// Template is one file. Stacks share it.
type Template struct {
	Source  *platform.Source
	Version string // as a date
	// Calls are the functions in its resources and outputs, outer ones first.
	Calls []*Call

	parameters, resources, conditions, outputs section
	// callsToCheck are the calls that are wrong in some stacks or in all.
	callsToCheck []*Call
}

// section is a map of a template, indexed by name.
type section struct {
	pairs []yamlnode.Pair
	names []string
	index map[string]int
}

func (s *section) get(name string) (yamlnode.Pair, bool) {
	i, ok := s.index[name]
	if !ok {
		return yamlnode.Pair{}, false
	}
	return s.pairs[i], true
}

func (s *section) has(name string) bool {
	_, ok := s.index[name]
	return ok
}

func readSection(owner yamlnode.Node, key string, diags *diag.List) section {
	node := owner.Get(key)
	if !node.IsNull() && !node.IsMap() {
		diags.Errorf(node.Pos(), "wrong-type", "%s must be a map, not %s", key, node.Describe())
	}
	pairs, repeats := node.PairsAndRepeats()
	for _, pair := range repeats {
		diags.Warnf(pair.Key.Pos(), "duplicate-key", "%s has %q twice; Heat keeps only this one", key, pair.Name())
	}
	s := section{pairs: pairs, index: make(map[string]int, len(pairs))}
	for i, pair := range pairs {
		s.index[pair.Name()] = i
		s.names = append(s.names, pair.Name())
	}
	return s
}

func readTemplate(source *platform.Source, diags *diag.List) *Template {
	root := source.Root()
	t := &Template{
		Source: source, Version: readVersion(root, diags),
		parameters: readSection(root, "parameters", diags), resources: readSection(root, "resources", diags),
		conditions: readSection(root, "conditions", diags), outputs: readSection(root, "outputs", diags),
	}
	t.check(diags)
	for _, pair := range t.resources.pairs {
		t.collect(pair.Value, Call{Resource: pair.Name()})
	}
	for _, pair := range t.outputs.pairs {
		t.collect(pair.Value.Get("value"), Call{guard: conditionGuard(pair.Value)})
	}
	return t
}

func readVersion(root yamlnode.Node, diags *diag.List) string {
	node := root.Get(VersionKey)
	version, ok := versions[node.Text()]
	switch {
	case ok:
		return version
	case node.Exists():
		diags.Errorf(node.Pos(), "bad-value", "Heat has no template version %s%s",
			node.Describe(), diags.Hint(node.Text(), slices.Sorted(maps.Keys(versions))))
	default:
		diags.Errorf(root.Pos(), "bad-value", "a template must state its %s, such as %s", VersionKey, latestVersion)
	}
	return latestVersion
}

// Has reports whether the template's version knows a function.
func (t *Template) Has(function string) bool {
	span, ok := functionSpans[function]
	return ok && t.Version >= span.since
}

// Function gives the function that a node calls and its arguments, or "".
func (t *Template) Function(node yamlnode.Node) (name string, args yamlnode.Node) {
	if pairs := node.Pairs(); len(pairs) == 1 && t.Has(pairs[0].Name()) {
		return pairs[0].Name(), pairs[0].Value
	}
	return "", yamlnode.Node{}
}

// ParameterType is the declared type of a parameter, or "".
func (t *Template) ParameterType(name string) string {
	pair, _ := t.parameters.get(name)
	return pair.Value.Get("type").Text()
}

// Call is one use of a function.
type Call struct {
	Name       string
	Node, Args yamlnode.Node
	Resource   string // whose definition holds it; "" in an output
	Key        string // the nearest map key above it

	guard   *guard
	InGroup bool // below a resource_def
}

// guard is a condition that must have a value for a call to count.
type guard struct {
	condition yamlnode.Node
	wanted    bool
	outer     *guard
}

func conditionGuard(owner yamlnode.Node) *guard {
	if condition := owner.Get("condition"); !condition.IsNull() {
		return &guard{condition: condition, wanted: true}
	}
	return nil
}

// Target is the parameter or resource that a call names in plain text, or "".
func (c *Call) Target() string {
	if items := c.Args.Items(); len(items) > 0 {
		return items[0].Text()
	}
	return c.Args.Text()
}

func (t *Template) collect(node yamlnode.Node, context Call) {
	if name, args := t.Function(node); name != "" {
		call := context
		call.Name, call.Node, call.Args = name, node, args
		t.Calls = append(t.Calls, &call)
		if t.mayBeWrong(&call) {
			t.callsToCheck = append(t.callsToCheck, &call)
		}
		node = args
		if items := args.Items(); name == "if" && len(items) > 1 {
			for i, branch := range items[1:] {
				context.guard = &guard{items[0], i == 0, call.guard}
				t.collect(branch, context)
			}
			return
		}
	}
	for _, item := range node.Items() {
		t.collect(item, context)
	}
	for _, pair := range node.Pairs() {
		inner := context
		inner.Key, inner.InGroup = pair.Name(), context.InGroup || pair.Name() == "resource_def"
		t.collect(pair.Value, inner)
	}
}

// Scalars visits every scalar of a node but its keys, each with the nearest key above it.
func Scalars(node yamlnode.Node, key string, visit func(key string, scalar yamlnode.Node)) {
	if node.IsScalar() {
		visit(key, node)
	}
	for _, item := range node.Items() {
		Scalars(item, key, visit)
	}
	for _, pair := range node.Pairs() {
		Scalars(pair.Value, pair.Name(), visit)
	}
}

// Mentions reports whether any scalar of a node, keys aside, holds text.
func Mentions(node yamlnode.Node, text string) bool {
	found := false
	Scalars(node, "", func(_ string, scalar yamlnode.Node) { found = found || strings.Contains(scalar.Text(), text) })
	return found
}
