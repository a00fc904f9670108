package kubernetes_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// folder is files' texts by name. running.yaml says what runs, and the others are inputs.
type folder map[string]string

type answer struct{ *berth.Result }

func (f folder) run(request berth.Request) answer {
	fsys := fstest.MapFS{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if fsys[name] = (&fstest.MapFile{Data: []byte(f[name])}); name != "running.yaml" {
			request.Inputs = append(request.Inputs, name)
		} else if request.Plan == "" {
			request.Previous = name
		}
	}
	return answer{berth.Run(context.Background(), fsys, request)}
}

func (f folder) solve() answer { return f.run(berth.Request{}) }

func (f folder) String() (text string) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		text += "-- " + name + " --\n" + f[name]
	}
	return text
}

func (a answer) hasPlan() bool { return a.Status == model.Optimal || a.Status == model.Feasible }

func (a answer) says(code string) bool {
	return slices.ContainsFunc(a.Diagnostics, func(d model.Diagnostic) bool { return d.Code == code })
}

func (a answer) written() (text string) {
	for _, file := range a.Files {
		text += string(file.Data)
	}
	return text
}

// hosts gives each unit's node.
func (a answer) hosts() map[string]string {
	hosts := map[string]string{}
	for _, unit := range a.Plan.Units {
		hosts[unit.Name()] = unit.Host
	}
	return hosts
}

// String is what the command prints, on one line.
func (a answer) String() string {
	var text bytes.Buffer
	_ = a.WriteDiagnostics(&text, berth.Style{Verbose: true})
	_ = a.Write(&text, berth.Style{})
	return strings.Join(strings.Fields(text.String()), " ")
}

// holds fails unless the answer has a status and prints each text; one that starts with ! it must not print.
func (a answer) holds(t *testing.T, status model.Status, texts ...string) {
	t.Helper()
	printed := a.String()
	if a.Status != status {
		t.Errorf("the status is %s, not %s: %s", a.Status, status, printed)
		return
	}
	for _, text := range texts {
		if wanted, unwanted := strings.CutPrefix(text, "!"); strings.Contains(printed, wanted) == unwanted {
			t.Errorf("want %q in: %s", text, printed)
		}
	}
}

// The rest write objects, each on two lines: the marker and the document.

const roomy = "cpu: 4, memory: 8Gi, pods: 110"

func nodeText(name, labels, room string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s: %[1]s, %[3]s}}, status: {allocatable: {%s}}}\n", name, hostnameKey, labels, room)
}

var threeNodes = nodeText("n1", zoneKey+": a, disk: ssd", roomy) + nodeText("n2", zoneKey+": b, disk: ssd", roomy) + nodeText("n3", zoneKey+": c", roomy)

// withSpec gives one of some nodes a spec.
func withSpec(nodes, name, spec string) string {
	return strings.Replace(nodes, "metadata: {name: "+name+",", "spec: {"+spec+"}, metadata: {name: "+name+",", 1)
}

// workloadText has one container with no requests, unless the spec says otherwise.
func workloadText(kind, name, fields, spec string) string {
	if !strings.Contains(spec, "containers:") {
		spec += "containers: [{name: main, image: none}]"
	}
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%sselector: {matchLabels: {app: %[2]s}}, "+
		"template: {metadata: {labels: {app: %[2]s}}, spec: {%[4]s}}}}\n", kind, name, fields, spec)
}

func deployment(name string, replicas int, spec string) string {
	return workloadText("Deployment", name, fmt.Sprintf("replicas: %d, ", replicas), spec)
}

func statefulSet(name string, replicas int, spec string) string {
	return workloadText("StatefulSet", name, fmt.Sprintf("replicas: %d, ", replicas), spec)
}

func daemonSet(name, spec string) string { return workloadText("DaemonSet", name, "", spec) }

func resources(text string) string {
	return "containers: [{name: main, image: none, resources: {" + text + "}}]"
}

func cpu(amount string) string { return resources("requests: {cpu: " + amount + "}") }

func spread(key, app, more string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{maxSkew: 1, topologyKey: %s, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}, %s}], ", key, app, more)
}

func affinity(field, key, app, more string) string {
	return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}, %s}]}}, ", field, key, app, more)
}

func apart(app string) string { return affinity("podAntiAffinity", hostnameKey, app, "") }

func budget(app, limit string) string {
	return fmt.Sprintf("---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, spec: {%s, selector: {matchLabels: {app: %[1]s}}}}\n", app, limit)
}

// runningPod belongs to an owner of that kind, named by the pod's name up to its first hyphen. With no kind it has none.
func runningPod(kind, name, node, spec string) string {
	app, _, _ := strings.Cut(name, "-")
	owners := fmt.Sprintf("{kind: %s, name: %s, controller: true}", kind, app)
	switch kind {
	case "Deployment":
		owners = "{kind: ReplicaSet, name: " + app + "-77, controller: true}"
	case "":
		owners = ""
	}
	if !strings.Contains(spec, "containers:") {
		spec += "containers: [{name: main, image: none}]"
	}
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %s, pod-template-hash: \"77\"}, ownerReferences: [%s]}, "+
		"spec: {nodeName: %q, %s}, status: {phase: Running}}\n", name, app, owners, node, spec)
}
