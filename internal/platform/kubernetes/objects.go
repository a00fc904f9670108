package kubernetes

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

type tree = yamlnode.Tree

const defaultNamespace = "default"

// ref identifies an object. One that belongs to no namespace has the default.
type ref struct{ kind, namespace, name string }

// qualified is the name, with its namespace in front unless that is the default.
func (r ref) qualified() string {
	if r.namespace == defaultNamespace {
		return r.name
	}
	return r.namespace + "/" + r.name
}

// object is a document, or an item of a list.
type object struct {
	tree
	ref
	apiVersion string
	// isForeign marks a kind that its version does not have.
	isForeign bool
}

func (o *object) at() model.Position { return cmp.Or(o.Get("kind").KeyPos(), o.Pos()) }

// isBuiltIn tells Kubernetes' own kinds from custom resources, which may have the same names.
func (o *object) isBuiltIn() bool { return !o.isForeign && isBuiltInVersion(o.apiVersion) }

func isBuiltInVersion(apiVersion string) bool {
	group, _, grouped := strings.Cut(apiVersion, "/")
	return !grouped || !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") && group != "autoscaling.k8s.io"
}

func (o *object) is(kind string) bool { return o.kind == kind && o.isBuiltIn() }

// clusterKinds belong to no namespace, whatever their metadata says.
var clusterKinds = []string{"Node", "Namespace", "PersistentVolume", "PriorityClass", "RuntimeClass"}

// objectsOf unpacks a file's documents and lists.
func objectsOf(source *platform.Source) (objects []*object) {
	var unpack func(t tree, apiVersion, kind string)
	unpack = func(t tree, apiVersion, kind string) {
		apiVersion, kind = cmp.Or(t.Get("apiVersion").Text(), apiVersion), cmp.Or(t.Get("kind").Text(), kind)
		items := t.Get("items")
		if t.IsList() { // as `jq .items` prints
			items = t
		}
		if itemKind, isList := strings.CutSuffix(kind, "List"); isList && items.Exists() || t.IsList() {
			for _, item := range items.Items() {
				unpack(item, apiVersion, itemKind)
			}
			return
		}
		meta := t.Get("metadata")
		name := cmp.Or(meta.Get("name").Text(), strings.TrimRight(meta.Get("generateName").Text(), "-"))
		o := &object{t, ref{kind, meta.Get("namespace").Text(), name}, apiVersion, false}
		if o.namespace == "" || slices.Contains(clusterKinds, kind) {
			o.namespace = defaultNamespace
		}
		objects = append(objects, o)
	}
	for _, document := range source.Docs {
		unpack(tree{Node: document}, "", "")
	}
	return objects
}

// hasObject also accepts an object that lacks its apiVersion or kind, which is reported later.
func hasObject(source *platform.Source) bool {
	return slices.ContainsFunc(source.Docs, func(document yamlnode.Node) bool {
		if items := document.Items(); len(items) > 0 {
			document = items[0]
		}
		typed, versioned := document.Has("kind"), document.Has("apiVersion")
		return typed && versioned || (typed || versioned) && document.Get("metadata", "name").Exists()
	})
}

func isNodeList(source *platform.Source) bool {
	if !hasObject(source) {
		return false
	}
	objects := objectsOf(source)
	return len(objects) > 0 && !slices.ContainsFunc(objects, func(o *object) bool { return !o.is("Node") })
}

func isManifest(source *platform.Source) bool {
	return hasObject(source) || isTable(source) || isChart(source) || isKustomization(source) ||
		source.Syntax != nil && kindLine.MatchString(source.Text) && templateAction.MatchString(source.Text)
}

// isDoubtful tells what may lie in the folder of another platform's deployment.
func isDoubtful(source *platform.Source) bool {
	return source.Syntax == nil && !isChart(source) && !slices.ContainsFunc(objectsOf(source), func(o *object) bool {
		return o.isBuiltIn() && (workloadKinds[o.kind] != nil || o.kind == "Node")
	})
}

var (
	kindLine = regexp.MustCompile(`(?m)^kind: `)
	// templateAction finds what only Helm's templates have. Rendered manifests hold other tools' {{ }}.
	templateAction = regexp.MustCompile(`\{\{[^}\n]*(\.Values\b|\.Release\.|\.Chart\.|\.Capabilities\.|\binclude "|\btemplate ")`)
)

var tableHeader = regexp.MustCompile(`^(NAMESPACE +)?NAME +(STATUS +ROLES|READY +STATUS) `)

// isTable tells what kubectl prints of nodes or pods with no -o.
func isTable(source *platform.Source) bool { return tableHeader.MatchString(source.Text) }

const tableAdvice = "this table lacks what berth needs; give kubectl `-o json`"

func isChart(source *platform.Source) bool {
	root := source.Root()
	return root.Has("apiVersion") && root.Has("name") && root.Has("version") && !root.Has("kind")
}

func isKustomization(source *platform.Source) bool {
	root := source.Root()
	return strings.HasPrefix(root.Get("apiVersion").Text(), "kustomize.config.k8s.io/") ||
		strings.HasPrefix(path.Base(source.Name), "kustomization.") && root.Has("resources", "bases")
}

// checkRendered reports a file that Helm or Kustomize must turn into manifests first.
func checkRendered(source *platform.Source, diags *diag.List) bool {
	const renderChart = "render the chart first, as in `helm template NAME CHART | berth solve - nodes.json`"
	switch at := source.Root().Pos(); {
	case isTable(source):
		diags.Errorf(model.Position{File: source.Name, Line: 1}, "bad-value", tableAdvice)
	case isChart(source):
		diags.Errorf(at, "unrendered", "this describes a Helm chart; "+renderChart)
	case isKustomization(source):
		diags.Errorf(at, "unrendered", "this is a kustomization, which may change any manifest; render it first, as in `kustomize build FOLDER | berth solve - nodes.json`")
	case !strings.Contains(source.Text, "{{"):
		return true
	case source.Syntax != nil || slices.ContainsFunc(objectsOf(source), isTemplated):
		before, _, _ := strings.Cut(source.Text, "{{")
		line := 1 + strings.Count(before, "\n")
		diags.Errorf(model.Position{File: source.Name, Line: line}, "unrendered", "this is a template, with {{ }} in place of values; "+renderChart)
	default:
		return true
	}
	return false
}

// isTemplated finds a template that happens to be YAML, where a bare {{ x }} is a map whose key is a map.
func isTemplated(o *object) bool {
	var hasAction func(t tree) bool
	hasAction = func(t tree) bool { return t.Key.IsMap() || slices.ContainsFunc(t.Children(), hasAction) }
	return strings.Contains(o.name+o.namespace, "{{") || hasAction(o.tree)
}

// catalogue finds the built-in objects of the manifests and the dump. A manifest's replaces the dump's.
type catalogue struct {
	objects map[ref]*object
	byKind  map[string][]*object
}

func newCatalogue(dump, manifests []*object, diags *diag.List) catalogue {
	c := catalogue{map[ref]*object{}, map[string][]*object{}}
	for _, o := range manifests {
		if !checkIdentity(o, diags) || !o.isBuiltIn() {
			continue
		}
		if first := c.objects[o.ref]; first != nil && workloadKinds[o.kind] != nil && o.Get("metadata", "name").Exists() {
			diags.Warnf(o.at(), "duplicate-key", "%s %s is also at %s; this one replaces it, as under kubectl apply", o.kind, o.qualified(), first.at())
		}
		c.objects[o.ref] = o
	}
	for _, o := range dump {
		if checkKind(o, diags); o.isBuiltIn() && c.objects[o.ref] == nil {
			c.objects[o.ref] = o
		}
	}
	for _, o := range slices.Concat(dump, manifests) {
		if c.objects[o.ref] == o {
			c.byKind[o.kind] = append(c.byKind[o.kind], o)
		}
	}
	return c
}

func (c *catalogue) find(kind, namespace, name string) *object {
	return c.objects[ref{kind, namespace, name}]
}

func labelsOf(t tree) map[string]string {
	pairs := t.Node.Pairs()
	labels := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		labels[pair.Name()] = pair.Value.Text()
	}
	return labels
}

func texts(list tree) (all []string) {
	for _, item := range list.Node.Items() {
		all = append(all, item.Text())
	}
	return all
}

func isTrue(t tree) bool {
	value, _ := t.Node.Bool()
	return value
}

// intOr reads a whole number, or gives the default of a field that is absent.
func intOr(t tree, absent int) int {
	if value, ok := t.Node.Int(); ok {
		return value
	}
	return absent
}
