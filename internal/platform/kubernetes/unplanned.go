package kubernetes

import (
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// unplannedKinds are built-in, bear on placement, and are not planned.
var unplannedKinds = map[string]string{
	"ResourceQuota":                "berth does not check quotas, which may stop pods from being made",
	"MutatingWebhookConfiguration": "a webhook may add containers or rules to pods, which berth cannot see",
	"CSINode":                      "berth does not check how many volumes a node can attach",
	"CSIStorageCapacity":           "berth does not check where there is storage for new volumes",
}

// notes gathers one warning for each kind of thing, with the names of all that it is about.
type notes struct {
	order []note
	at    map[note]model.Position
	names map[note][]string
}

type note struct{ code, subject, text string }

func (n *notes) add(key note, at model.Position, name string) {
	if n.names[key] == nil {
		n.order, n.at[key] = append(n.order, key), at
	}
	if names := n.names[key]; len(names) == 0 || names[len(names)-1] != name {
		n.names[key] = append(names, name)
	}
}

// warnOfUnplanned says what bears on placement and is left out.
func (c *cluster) warnOfUnplanned() {
	n := notes{at: map[note]model.Position{}, names: map[note][]string{}}
	for _, o := range slices.Concat(c.manifests, c.byKind["ResourceQuota"]) {
		if text := unplannedKinds[o.kind]; text != "" && o.isBuiltIn() && !slices.Contains(n.names[note{"unplanned", o.kind, text}], o.qualified()) {
			n.add(note{"unplanned", o.kind, text}, o.at(), o.qualified())
		} else if !o.isBuiltIn() {
			n.add(note{"custom-resource", o.kind, "this is a custom resource, and any pods that its operator makes or changes are not planned"}, o.at(), o.qualified())
		}
	}
	elsewhere := map[[2]string]string{}
	for _, w := range c.workloads {
		if w.manifest == nil {
			elsewhere[[2]string{w.kind, w.owner.name}] = w.owner.namespace
		}
	}
	for _, w := range c.workloads {
		if slices.ContainsFunc(w.groups, c.mayArrive) || w.manifest != nil {
			c.noteSpec(&n, w)
		}
		if w.manifest == nil {
			if p := w.typical; w.kind == "Pod" && w.node == "" && controllerOf(p.object) == p.object.ref && p.host != "" && !c.isLive(p.host) {
				n.add(note{"bare-pod", "the pod", "no controller will make it anew, so create it again yourself"}, w.at(), w.name)
			}
			continue
		}
		if namespace := elsewhere[[2]string{w.kind, w.owner.name}]; namespace != "" && len(w.running) == 0 && w.manifest.Get("metadata", "namespace").IsNull() {
			n.add(note{"other-namespace", "with no namespace stated,", "planned as new in default, beside what runs under the same name in " + namespace +
				"; for an upgrade, state metadata.namespace"}, w.at(), w.name)
		}
		if names := injected(w); w.renewed && names != nil {
			n.add(note{"unplanned", "the running pods of", "they have the container " + phrase.List(names, mostNames) +
				", which the manifest lacks; if a webhook adds it to the new pods too, its requests are not planned"}, w.at(), w.name)
		}
		if w.kind == "Pod" && w.manifest.Get("status", "phase").Exists() {
			n.add(note{"pods-as-manifests", "the pod", "planned as a workload of its own; to say what runs now, give this file after --previous"}, w.at(), w.name)
		}
	}
	for _, key := range n.order {
		c.diags.Warnf(n.at[key], key.code, "%s %s: %s", key.subject, phrase.List(n.names[key], mostNames), key.text)
	}
}

// injected names the containers of a workload's running pods that its template does not have.
func injected(w *workload) (names []string) {
	if len(w.running) == 0 {
		return nil
	}
	containers := func(spec tree) []tree {
		return slices.Concat(spec.Get("containers").Items(), spec.Get("initContainers").Items())
	}
	for _, live := range containers(w.running[0].object.Get("spec")) {
		name := live.Get("name").Text()
		if live.Get("resources", "requests").Exists() && !slices.ContainsFunc(containers(w.typical.spec), func(stated tree) bool { return stated.Get("name").Text() == name }) {
			names = append(names, name)
		}
	}
	return names
}

func (c *cluster) noteSpec(n *notes, w *workload) {
	spec := w.typical.spec
	add := func(code string, field tree, text string) {
		n.add(note{code, "the " + field.Name() + " of", text}, field.At(), w.name)
	}
	if field := spec.Get("schedulerName"); field.Text() != "" && field.Text() != "default-scheduler" {
		add("unplanned", field, "berth plans as the default scheduler does, and "+field.Text()+" may differ")
	}
	if field := spec.Get("schedulingGates"); len(field.Items()) > 0 {
		add("unplanned", field, "the pods are planned, but wait until something lifts their gates")
	}
	if field := spec.Get("resourceClaims"); len(field.Items()) > 0 {
		add("unplanned", field, "berth does not check which nodes have the devices")
	}
	for _, volume := range spec.Get("volumes").Items() {
		if field := volume.Get("persistentVolumeClaim"); field.Exists() && w.kind == "DaemonSet" {
			add("unplanned", field, "berth does not check that all nodes of a DaemonSet can mount its volume at once")
		}
		if field := volume.Get("ephemeral"); field.Exists() {
			n.add(note{"unbound-claim", "the ephemeral volume of", "berth assumes that one can be made for any node"}, field.At(), w.name)
		}
	}
	for _, term := range slices.Concat(w.typical.affinity, w.typical.antiAffinity) {
		if field := term.namespaceSelector; !field.IsNull() && c.lacksNamespaces() &&
			slices.ContainsFunc(readSelector(field), func(r requirement) bool { return r.key != namespaceNameLabel }) {
			add("missing-object", field, "the files do not give the labels of every namespace; add `kubectl get namespaces -o json`")
		}
	}
	if w.manifest == nil {
		return // admission has seen to the classes
	}
	if field := spec.Get("runtimeClassName"); field.Text() != "" && c.runtimeClass(spec) == nil {
		add("missing-object", field, "the files lack that RuntimeClass, so its overhead and choice of nodes are not planned")
	}
	field := spec.Get("priorityClassName")
	if name := field.Text(); name != "" && systemPriorities[name] == 0 && c.find("PriorityClass", defaultNamespace, name) == nil {
		add("missing-object", field, "the files lack that PriorityClass; if the cluster does too, no pod is made")
	}
}

func (c *cluster) lacksNamespaces() bool {
	for name := range c.byNamespace {
		if name != defaultNamespace && c.find("Namespace", defaultNamespace, name) == nil {
			return true
		}
	}
	return false
}
