package juju

import (
	"cmp"
	"path"
	"slices"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

var (
	includeKeys = []string{"include-config", "include-configs"}

	oneOrMoreShape = &yamlnode.Shape{Want: "text or a list", Each: textShape, Fits: func(n yamlnode.Tree) bool { return !n.IsMap() }}
	serviceShape   = applicationShape.Extended(yamlnode.Fields{
		"branch": textShape, "build": textShape, "charm_url": textShape,
		"force-machine": oneOrMoreShape, "to": oneOrMoreShape, "constraints": oneOrMoreShape,
		"num_units": {Want: numberShape.Want, Fits: numberShape.Fits}, // juju-deployer takes it in quotes too
	})
	deploymentShape = yamlnode.Record(yamlnode.Fields{
		"services": yamlnode.MapOf(serviceShape), "machines": machinesShape, "series": textShape, "inherits": oneOrMoreShape,
		"relations": nil, "overrides": yamlnode.MapOf(nil), "description": nil, "tags": nil,
	})
)

// isDeployer reports whether a document holds named deployments.
func isDeployer(root yamlnode.Node) bool {
	if services := root.Get("services"); root.Get("applications").Exists() || services.Exists() && !services.Get("services").IsMap() {
		return false
	}
	return slices.ContainsFunc(root.Pairs(), func(entry yamlnode.Pair) bool {
		return slices.Contains(includeKeys, entry.Name()) || entry.Value.Get("services").IsMap() || entry.Value.Get("inherits").Exists()
	})
}

// deployments are those of a set of juju-deployer files.
type deployments struct {
	in       *platform.Input
	opened   map[string]bool
	names    []string
	written  map[string]yamlnode.Tree
	resolved map[string]yamlnode.Tree // absent until its parents are resolved too
}

func readDeployer(in *platform.Input, live *liveModel) *bundle {
	d := deployments{in: in, opened: map[string]bool{}, written: map[string]yamlnode.Tree{}, resolved: map[string]yamlnode.Tree{}}
	for _, source := range in.Sources {
		d.load(source)
	}
	name, chosen := d.choose()
	if !chosen {
		return &bundle{}
	}
	return newBundle(mergedFiles{tree: asBundle(d.resolve(name, 0), in.Diags), dialect: deployerDialect, live: live, grows: in.Grows}, in.Diags)
}

// load adds a file's deployments after those that it includes; a later one replaces its namesake.
func (d *deployments) load(source *platform.Source) {
	d.opened[source.Name] = true
	if source.Syntax != nil {
		d.in.Diags.Add(*source.Syntax)
		return
	}
	root := yamlnode.Tree{Node: source.Root()}
	if !isDeployer(root.Node) {
		d.in.Diags.Errorf(model.Position{File: source.Name}, "usage", "a juju-deployer file takes no overlay, and this has no named deployment")
		return
	}
	if len(source.Docs) > 1 {
		d.in.Diags.Errorf(source.Docs[1].Pos(), "syntax", "a juju-deployer file has only one document")
	}
	for _, key := range includeKeys {
		for _, include := range oneOrMore(root.Get(key)) {
			d.include(source, include)
		}
	}
	for _, deployment := range root.Without(includeKeys...).Entries() {
		if !d.written[deployment.Name()].Exists() {
			d.names = append(d.names, deployment.Name())
		}
		d.written[deployment.Name()] = deployment
	}
}

func (d *deployments) include(from *platform.Source, include yamlnode.Tree) {
	name := include.Text()
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(from.Name), name)
	}
	if d.opened[name] {
		return
	}
	if source, err := d.in.Open(name); err != nil {
		d.in.Diags.Errorf(include.At(), "missing-file", "cannot include %q: %v", include.Text(), err)
	} else {
		d.opened[name] = true
		d.load(source)
	}
}

func oneOrMore(field yamlnode.Tree) []yamlnode.Tree {
	if field.Text() != "" {
		return []yamlnode.Tree{{Node: field.Node}}
	}
	return field.Items()
}

func (d *deployments) choose() (name string, ok bool) {
	const listed = 100
	at, name := model.Position{File: d.in.Sources[0].Name}, d.in.Deployment
	switch {
	case len(d.names) == 0:
		d.in.Diags.Errorf(at, "usage", "this juju-deployer file has no deployment")
	case name == "" && len(d.names) == 1:
		return d.names[0], true
	case name == "":
		d.in.Diags.Errorf(at, "usage", "choose a deployment with --deployment; there are %s", phrase.List(d.names, listed))
	case !d.written[name].Exists():
		d.in.Diags.Errorf(at, "unknown-name", "there is no deployment %q%s", name,
			cmp.Or(d.in.Diags.Hint(name, d.names), ", only "+phrase.List(d.names, listed)))
	default:
		return name, true
	}
	return "", false
}

// resolve gives a deployment with what it inherits: its own values win, then its earlier parents'.
func (d *deployments) resolve(name string, depth int) yamlnode.Tree {
	own, diags := d.written[name], d.in.Diags
	d.resolved[name] = yamlnode.Tree{}
	for _, wrong := range checkShape(deploymentShape, own.Node, name, diags) {
		diags.Errorf(wrong.Value.Pos(), "wrong-type", "%s", wrong)
	}
	var inherited yamlnode.Tree
	for _, parent := range slices.Backward(oneOrMore(own.Get("inherits"))) {
		resolved, begun := d.resolved[parent.Text()]
		switch {
		case !d.written[parent.Text()].Exists():
			diags.Errorf(parent.At(), "unknown-name", "there is no deployment %q to inherit%s", parent.Text(), diags.Hint(parent.Text(), d.names))
		case depth >= limit.Nesting:
			diags.Errorf(parent.At(), limit.Code, "deployments inherit more than %d levels deep", limit.Nesting)
		case !begun:
			inherited = inherit(inherited, d.resolve(parent.Text(), depth+1))
		case !resolved.Exists():
			diags.Errorf(parent.At(), "cycle", "%s inherits from itself", parent.Text())
		default:
			inherited = inherit(inherited, resolved)
		}
	}
	d.resolved[name] = inherit(inherited, own.With(pairedRelations(own.Field("relations"), diags)))
	return d.resolved[name]
}

// inherit merges maps at every depth, adds up relations, and replaces anything else.
func inherit(parent, child yamlnode.Tree) yamlnode.Tree {
	switch {
	case parent.IsMap() && child.IsMap():
		parent.Key = child.Key
		return parent.Merge(child.Entries(), inherit)
	case child.Name() == "relations" && parent.IsList():
		return parent.WithItems(distinctRelations(slices.Concat(parent.Items(), child.Items())))
	}
	return child
}
