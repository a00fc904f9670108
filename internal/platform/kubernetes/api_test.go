package kubernetes_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// The part of the API that random clusters use. It encodes to what the API server takes,
// and decodes from what that gives.

type object = map[string]any

const (
	hostnameKey = "kubernetes.io/hostname"
	zoneKey     = "topology.kubernetes.io/zone"
	cordonKey   = "node.kubernetes.io/unschedulable"
)

type requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

type labelSelector struct {
	MatchLabels      map[string]string `json:"matchLabels,omitempty"`
	MatchExpressions []requirement     `json:"matchExpressions,omitempty"`
}

type nodeTerm struct {
	MatchExpressions []requirement `json:"matchExpressions,omitempty"`
	MatchFields      []requirement `json:"matchFields,omitempty"`
}

type nodeTerms struct {
	Terms []nodeTerm `json:"nodeSelectorTerms"`
}

type podTerm struct {
	LabelSelector     *labelSelector `json:"labelSelector,omitempty"`
	TopologyKey       string         `json:"topologyKey"`
	MatchLabelKeys    []string       `json:"matchLabelKeys,omitempty"`
	MismatchLabelKeys []string       `json:"mismatchLabelKeys,omitempty"`
	Namespaces        []string       `json:"namespaces,omitempty"`
	NamespaceSelector *labelSelector `json:"namespaceSelector,omitempty"`
}

type constraint struct {
	podTerm
	MaxSkew            int    `json:"maxSkew"`
	WhenUnsatisfiable  string `json:"whenUnsatisfiable"`
	MinDomains         int    `json:"minDomains,omitempty"`
	NodeAffinityPolicy string `json:"nodeAffinityPolicy,omitempty"`
	NodeTaintsPolicy   string `json:"nodeTaintsPolicy,omitempty"`
}

type requiredOf[T any] struct {
	Required T `json:"requiredDuringSchedulingIgnoredDuringExecution"`
}

type taint struct {
	Key    string `json:"key,omitempty"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect,omitempty"`
}

type toleration struct {
	taint
	Operator string `json:"operator,omitempty"`
}

type port struct {
	ContainerPort int    `json:"containerPort"`
	HostPort      int    `json:"hostPort"`
	Protocol      string `json:"protocol"`
	HostIP        string `json:"hostIP,omitempty"`
}

type container struct {
	Name          string `json:"name"`
	Image         string `json:"image"`
	RestartPolicy string `json:"restartPolicy,omitempty"`
	Ports         []port `json:"ports,omitempty"`
	Resources     struct {
		Requests map[string]string `json:"requests,omitempty"`
		Limits   map[string]string `json:"limits,omitempty"`
	} `json:"resources,omitzero"`
}

type podSpec struct {
	NodeName       string            `json:"nodeName,omitempty"`
	RestartPolicy  string            `json:"restartPolicy,omitempty"`
	Containers     []container       `json:"containers"`
	InitContainers []container       `json:"initContainers,omitempty"`
	NodeSelector   map[string]string `json:"nodeSelector,omitempty"`
	Tolerations    []toleration      `json:"tolerations,omitempty"`
	Spreads        []constraint      `json:"topologySpreadConstraints,omitempty"`
	Gates          []object          `json:"schedulingGates,omitempty"`
	Volumes        []object          `json:"volumes,omitempty"`
	Affinity       struct {
		Node requiredOf[*nodeTerms] `json:"nodeAffinity,omitzero"`
		Pod  requiredOf[[]podTerm]  `json:"podAffinity,omitzero"`
		Anti requiredOf[[]podTerm]  `json:"podAntiAffinity,omitzero"`
	} `json:"affinity,omitzero"`
}

type node struct {
	name        string
	labels      map[string]string
	taints      []taint
	allocatable map[string]string
	// drained takes no pod, whatever that tolerates.
	drained bool
}

func (n *node) has(key string) bool {
	return slices.ContainsFunc(n.taints, func(t taint) bool { return t.Key == key })
}

func (n *node) isDead() bool { return n.has("node.kubernetes.io/unreachable") }

func (n *node) object() object {
	ready := "True"
	if n.isDead() {
		ready = "Unknown"
	}
	return object{"apiVersion": "v1", "kind": "Node", "metadata": object{"name": n.name, "labels": n.labels},
		"spec":   object{"taints": n.taints, "unschedulable": n.has(cordonKey)},
		"status": object{"allocatable": n.allocatable, "capacity": n.allocatable, "conditions": []object{{"type": "Ready", "status": ready}}}}
}

// workload is a manifest, or else the owner of some pods that run.
type workload struct {
	kind, namespace, name string
	replicas              int
	labels                map[string]string
	spec                  podSpec
	// running has the node of each pod that runs.
	running    []string
	noManifest bool
	// inTurn says that a StatefulSet makes each pod once the one before is ready.
	inTurn bool
	// volumes has the zone of each of a StatefulSet's volumes.
	volumes []string
}

func (w *workload) application() string {
	if w.namespace == "default" {
		return w.name
	}
	return w.namespace + "/" + w.name
}

func (w *workload) object() object {
	template := object{"metadata": object{"labels": w.labels}, "spec": w.spec}
	spec := object{"template": template, "selector": object{"matchLabels": object{"app": w.name}}, "replicas": w.replicas}
	apiVersion := "apps/v1"
	switch w.kind {
	case "DaemonSet":
		delete(spec, "replicas")
	case "Job":
		apiVersion, spec = "batch/v1", object{"template": template, "parallelism": w.replicas}
	case "StatefulSet":
		if !w.inTurn {
			spec["podManagementPolicy"] = "Parallel"
		}
		if w.volumes != nil {
			spec["volumeClaimTemplates"] = []object{{"metadata": object{"name": "data"}, "spec": claimSpec("")}}
		}
	}
	return object{"apiVersion": apiVersion, "kind": w.kind, "metadata": object{"name": w.name, "namespace": w.namespace}, "spec": spec}
}

func claimSpec(volume string) object {
	return object{"accessModes": []string{"ReadWriteOnce"}, "resources": object{"requests": object{"storage": "1Gi"}}, "volumeName": volume}
}

// storage gives the bound claims and volumes of a StatefulSet.
func (w *workload) storage() (objects []object) {
	for i, zone := range w.volumes {
		name := fmt.Sprintf("data-%s-%d", w.name, i)
		reach := nodeTerms{[]nodeTerm{{MatchExpressions: []requirement{{zoneKey, "In", []string{zone}}}}}}
		objects = append(objects, object{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": object{"name": name}, "spec": object{
			"accessModes": []string{"ReadWriteOnce"}, "capacity": object{"storage": "1Gi"}, "hostPath": object{"path": "/data"},
			"nodeAffinity": object{"required": reach}}},
			object{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": claimSpec(name),
				"metadata": object{"name": name, "namespace": w.namespace, "annotations": object{"pv.kubernetes.io/bind-completed": "yes"}}})
	}
	return objects
}

// podObject is one of the pods that run, as a dump has it.
func (w *workload) podObject(i int) object {
	spec, labels, owner := w.spec, maps.Clone(w.labels), object{"apiVersion": "apps/v1", "kind": w.kind, "name": w.name, "uid": "1", "controller": true}
	if spec.NodeName = w.running[i]; w.kind == "Deployment" {
		owner["kind"], owner["name"], labels["pod-template-hash"] = "ReplicaSet", w.name+"-now", "now"
	}
	if w.volumes != nil {
		spec.Volumes = []object{{"name": "data", "persistentVolumeClaim": object{"claimName": fmt.Sprintf("data-%s-%d", w.name, i)}}}
	}
	return object{"apiVersion": "v1", "kind": "Pod", "spec": spec,
		"metadata": object{"name": w.name + "-" + strconv.Itoa(i), "namespace": w.namespace, "labels": labels, "ownerReferences": []object{owner}}}
}

// namespaces has the labels of each.
var namespaces = map[string]map[string]string{
	"default": {"kubernetes.io/metadata.name": "default"},
	"shop":    {"kubernetes.io/metadata.name": "shop", "team": "sales"},
}

func namespaceObject(name string) object {
	return object{"apiVersion": "v1", "kind": "Namespace", "metadata": object{"name": name, "labels": namespaces[name]}}
}

// cluster is one random case.
type cluster struct {
	nodes     []*node
	workloads []*workload
}

func (c *cluster) nodeObjects() (objects []object) {
	for _, n := range c.nodes {
		objects = append(objects, n.object())
	}
	return objects
}

func (c *cluster) manifests() (objects []object) {
	for _, w := range c.workloads {
		if !w.noManifest {
			objects = append(objects, w.object())
		}
	}
	return objects
}

// existing is what the cluster holds besides its nodes.
func (c *cluster) existing() (objects []object) {
	for _, w := range c.workloads {
		objects = append(objects, w.storage()...)
		for i := range w.running {
			objects = append(objects, w.podObject(i))
		}
	}
	return objects
}

func (c *cluster) files() folder {
	files := folder{"nodes.yaml": stream(c.nodeObjects()), "running.yaml": stream(append(c.existing(), namespaceObject("shop")))}
	if manifests := c.manifests(); manifests != nil {
		files["apps.yaml"] = stream(manifests)
	}
	return files
}

func stream(objects []object) (text string) {
	for _, o := range objects {
		data, _ := json.Marshal(o)
		text += "---\n" + string(data) + "\n"
	}
	return text
}
