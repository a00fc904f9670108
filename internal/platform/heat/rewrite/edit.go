package rewrite

import (
	"path"
	"slices"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// definitionSite is where a resource is defined: under a name in a template, and there
// within so many resource_defs. One site may make many resources.
type definitionSite struct {
	template *hot.Template
	name     string
	depth    int
}

func siteOf(r *hot.Resource) definitionSite {
	depth := 0
	for ; r.Group != nil; r = r.Group {
		depth++
	}
	return definitionSite{r.Stack.Template, r.Name, depth}
}

// memberships are the members that r is or lies in within its own template, outermost first.
func memberships(r *hot.Resource) []*hot.Resource {
	var members []*hot.Resource
	for ; r.Group != nil; r = r.Group {
		members = append(members, r)
	}
	slices.Reverse(members)
	return members
}

// isEditable reports whether r's definition is written out, in nothing but ResourceGroups.
func isEditable(r *hot.Resource) bool {
	return r.IsWritten() && !slices.ContainsFunc(memberships(r), func(member *hot.Resource) bool { return member.Group.Type != hot.ResourceGroup })
}

// isSingle reports whether a template makes one stack, however its groups are
// scaled, so that what is written in it concerns that stack alone.
func (w *workspace) isSingle(template *hot.Template) bool {
	users := w.users[template]
	if len(users) != 1 {
		return template == w.tree.Root.Template
	}
	return !slices.ContainsFunc(memberships(users[0]), func(member *hot.Resource) bool { return member.Group.Type != hot.Chain }) &&
		w.isSingle(users[0].Stack.Template)
}

func fileOf(template *hot.Template) string { return path.Clean(template.Source.Name) }

// editable gives the copy of a template that this pass edits.
func (w *workspace) editable(template *hot.Template) yamlnode.Node {
	name := fileOf(template)
	if !w.pending[name].Exists() {
		w.pending[name] = template.Source.Root().Clone()
	}
	return w.pending[name]
}

// replace starts the edited copies of templates, with some values in place of others.
func (w *workspace) replace(replacements map[*hot.Template]map[yamlnode.Node]yamlnode.Node) {
	for template, changes := range replacements {
		w.pending[fileOf(template)] = transform(template.Source.Root(), func(node yamlnode.Node) yamlnode.Node { return changes[node] }).Clone()
	}
}

// definition gives an editable resource's definition in the copy that this pass edits.
func (w *workspace) definition(r *hot.Resource) yamlnode.Node {
	if r.Group != nil {
		return w.properties(r.Group).Edit("resource_def").Block()
	}
	return w.editable(r.Stack.Template).Edit("resources").Edit(r.Name)
}

func (w *workspace) properties(r *hot.Resource) yamlnode.Node {
	return w.definition(r).Edit("properties")
}

// declare adds an optional parameter to a template, so that its other users need not change.
func (w *workspace) declare(template *hot.Template, name, kind, description string) {
	root := w.editable(template)
	if !root.Get("parameters").Exists() {
		pairs := root.Pairs()
		before := max(0, slices.IndexFunc(pairs, func(pair yamlnode.Pair) bool { return pair.Name() == "resources" }))
		root = root.WithPairs(slices.Insert(pairs, before, yamlnode.Pair{Key: yamlnode.String("parameters"), Value: yamlnode.NewMap()}))
		w.pending[fileOf(template)] = root
	}
	if !root.Get("parameters", name).Exists() {
		empty := yamlnode.String("")
		if kind == "json" {
			empty = yamlnode.NewMap()
		}
		root.Edit("parameters").Block().Add(name, parameter(kind, description).Add("default", empty))
	}
}

func parameter(kind, description string) yamlnode.Node {
	return yamlnode.NewMap().Add("type", yamlnode.String(kind)).Add("description", yamlnode.String(description))
}

// getParam makes a get_param of a parameter and a path within it.
func getParam(name string, path ...yamlnode.Node) yamlnode.Node {
	return hot.NewCall("get_param", append([]yamlnode.Node{yamlnode.String(name)}, path...)...)
}

// output makes the definition of an output.
func output(value yamlnode.Node) yamlnode.Node { return yamlnode.NewMap().Add("value", value) }

// transform gives a node with each part for which change gives a value replaced
// by that value. The rest is shared with the original, which stays as it was.
func transform(node yamlnode.Node, change func(yamlnode.Node) yamlnode.Node) yamlnode.Node {
	if changed := change(node); changed.Exists() {
		return changed
	}
	items, pairs, same := node.Items(), node.Pairs(), true
	visit := func(part *yamlnode.Node) {
		changed := transform(*part, change)
		*part, same = changed, same && changed == *part
	}
	for i := range items {
		visit(&items[i])
	}
	for i := range pairs {
		visit(&pairs[i].Value)
	}
	switch {
	case same:
		return node
	case node.IsList():
		return node.WithItems(items)
	}
	return node.WithPairs(pairs)
}
