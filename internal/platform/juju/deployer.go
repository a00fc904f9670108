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

	oneOrMoreShape = &shape{want: "text or a list", each: textShape, fits: func(n yamlnode.Node) bool { return !n.IsMap() }}
	serviceShape   = applicationShape.extended(map[string]*shape{
		"branch": textShape, "build": textShape, "charm_url": textShape,
		"force-machine": oneOrMoreShape, "to": oneOrMoreShape, "constraints": oneOrMoreShape,
		"num_units": {want: numberShape.want, fits: numberShape.fits},
	})
	deploymentShape = record(map[string]*shape{
		"services": mapOf(serviceShape), "machines": machinesShape, "series": textShape, "inherits": oneOrMoreShape,
		"relations": nil, "overrides": mapOf(nil), "description": nil, "tags": nil,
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
	written  map[string]tree
	resolved map[string]tree // absent until its parents are resolved too
}

func readDeployer(in *platform.Input, live *liveModel) *bundle {
	d := deployments{in: in, opened: map[string]bool{}, written: map[string]tree{}, resolved: map[string]tree{}}
	for _, source := range in.Sources {
		d.load(source)
	}
	name, chosen := d.choose()
	if !chosen {
		return &bundle{}
	}
	return newBundle(mergedFiles{tree: asBundle(d.resolve(name, 0), in.Diags), dialect: deployerDialect, live: live}, in.Diags)
}

// load adds a file's deployments after those that it includes; a later one replaces its namesake.
func (d *deployments) load(source *platform.Source) {
	d.opened[source.Name] = true
	if source.Syntax != nil {
		d.in.Diags.Add(*source.Syntax)
		return
	}
	root := tree{node: source.Root()}
	if !isDeployer(root.node) {
		d.in.Diags.Errorf(model.Position{File: source.Name}, "usage", "a juju-deployer file takes no overlay, and this has no named deployment")
		return
	}
	if len(source.Docs) > 1 {
		d.in.Diags.Errorf(source.Docs[1].Pos(), "syntax", "a juju-deployer file has only one document")
	}
	for _, key := range includeKeys {
		for _, include := range oneOrMore(root.get(key)) {
			d.include(source, include)
		}
	}
	for _, deployment := range root.without(includeKeys...).entries() {
		if !d.written[deployment.name()].exists() {
			d.names = append(d.names, deployment.name())
		}
		d.written[deployment.name()] = deployment
	}
}

func (d *deployments) include(from *platform.Source, include tree) {
	name := include.text()
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(from.Name), name)
	}
	if d.opened[name] {
		return
	}
	if source, err := d.in.Open(name); err != nil {
		d.in.Diags.Errorf(include.at(), "missing-file", "cannot include %q: %v", include.text(), err)
	} else {
		d.opened[name] = true
		d.load(source)
	}
}

func oneOrMore(field tree) []tree {
	if field.text() != "" {
		return []tree{{node: field.node}}
	}
	return field.items()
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
	case !d.written[name].exists():
		d.in.Diags.Errorf(at, "unknown-name", "there is no deployment %q%s", name,
			cmp.Or(d.in.Diags.Hint(name, d.names), ", only "+phrase.List(d.names, listed)))
	default:
		return name, true
	}
	return "", false
}

// resolve gives a deployment with what it inherits: its own values win, then its earlier parents'.
func (d *deployments) resolve(name string, depth int) tree {
	own, diags := d.written[name], d.in.Diags
	d.resolved[name] = tree{}
	for _, wrong := range deploymentShape.check(own.node, name, diags) {
		diags.Errorf(wrong.node.Pos(), "wrong-type", "%s", wrong.text)
	}
	var inherited tree
	for _, parent := range slices.Backward(oneOrMore(own.get("inherits"))) {
		resolved, begun := d.resolved[parent.text()]
		switch {
		case !d.written[parent.text()].exists():
			diags.Errorf(parent.at(), "unknown-name", "there is no deployment %q to inherit%s", parent.text(), diags.Hint(parent.text(), d.names))
		case depth >= limit.Nesting:
			diags.Errorf(parent.at(), limit.Code, "deployments inherit more than %d levels deep", limit.Nesting)
		case !begun:
			inherited = inherit(inherited, d.resolve(parent.text(), depth+1))
		case !resolved.exists():
			diags.Errorf(parent.at(), "cycle", "%s inherits from itself", parent.text())
		default:
			inherited = inherit(inherited, resolved)
		}
	}
	d.resolved[name] = inherit(inherited, own.with(pairedRelations(own.field("relations"), diags)))
	return d.resolved[name]
}

// inherit merges maps at every depth, adds up relations, and replaces anything else.
func inherit(parent, child tree) tree {
	switch {
	case parent.node.IsMap() && child.node.IsMap():
		parent.key = child.key
		return parent.merge(child.entries(), inherit)
	case child.name() == "relations" && parent.node.IsList():
		return parent.withItems(distinctRelations(slices.Concat(parent.items(), child.items())))
	}
	return child
}
