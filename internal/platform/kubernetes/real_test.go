package kubernetes_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/platform/kubernetes/controlplane"
	"github.com/berth-planner/berth/model"
)

var realClusters = flag.Uint64("clusters.real", 30, "how many random clusters the real scheduler gets")

// live is a real control plane, whose errors fail a test.
type live struct {
	*controlplane.Cluster
	*testing.T
}

func TestRealControlPlane(t *testing.T) {
	bin := os.Getenv(controlplane.Variable)
	if bin == "" {
		t.Skip("make test-kubernetes runs this")
	}
	plane, err := controlplane.Start(t.Context(), bin)
	if err != nil {
		t.Fatal(err)
	}
	defer plane.Close()
	run := func(name string, test func(live)) {
		t.Run(name, func(t *testing.T) {
			l := live{plane, t}
			l.must(l.Clear())
			test(l)
		})
	}
	run("refusals", live.refusesWhatBerthDoes)
	run("requests", live.requestsWhatBerthSays)
	run("rollouts", live.hangsWhereBerthWarns)
	run("pins on what runs", live.rollsOutPins)
	run("drain", live.drainsInBerthsSteps)
	for seed := *firstSeed; seed < *firstSeed+*realClusters; seed++ {
		run(fmt.Sprint("answer of seed", seed), func(l live) { l.agreesWithAnswer(randomCluster(seed)) })
		for _, pin := range []string{"zone", "host"} {
			c := randomCluster(seed).asNew()
			if a := c.files().run(berth.Request{Output: "kubernetes", Pin: pin}); a.hasPlan() {
				run(fmt.Sprint(pin, " pins of seed", seed), func(l live) { l.landsAsPinned(c, a, pin) })
			}
		}
	}
}

func (l live) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l live) await(what string, wanted func([]*controlplane.Pod) bool) []*controlplane.Pod {
	l.Helper()
	pods, err := l.Await(what, wanted)
	l.must(err)
	return pods
}

// settle waits until so many pods are bound and no others exist, or nothing more happens.
func (l live) settle(count int) []*controlplane.Pod {
	l.Helper()
	pods, err := l.Settle(func(pods []*controlplane.Pod) bool { return len(pods) == count && controlplane.Bound(pods) == count })
	l.must(err)
	return pods
}

// owners gives each real pod's unit in the reference. Pods with no identity get the keys that are left, in turn.
type owners map[string]*pod

func (o owners) find(wanted *pod, pods []*controlplane.Pod) *controlplane.Pod {
	for _, real := range pods {
		name, w := real.Metadata.Name, wanted.owner
		if o[name] == nil && real.Metadata.Labels["app"] == w.name {
			key := wanted.key
			if w.kind == "DaemonSet" {
				key = real.Spec.Affinity.NodeAffinity.Required.NodeSelectorTerms[0].MatchFields[0].Values[0]
			} else if w.kind == "StatefulSet" || w.noManifest {
				key = strings.TrimPrefix(name, w.name+"-")
			}
			if key == wanted.key {
				o[name] = wanted
			}
		}
		if o[name] == wanted {
			return real
		}
	}
	return nil
}

// awaitPod waits for a controller to make a unit's pod.
func (l live) awaitPod(o owners, p *pod) (real *controlplane.Pod) {
	l.Helper()
	l.await("the pod of "+p.unit(), func(pods []*controlplane.Pod) bool {
		real = o.find(p, pods)
		return real != nil
	})
	return real
}

// setUp makes the cluster with some manifests, and binds the pods that the reference has on a node.
func (l live) setUp(c *cluster, r *reference, manifests string) owners {
	objects := append(c.nodeObjects(), namespaceObject("shop"))
	for _, w := range c.workloads {
		objects = append(objects, w.storage()...)
		for i := range w.running {
			if w.noManifest {
				objects = append(objects, w.podObject(i))
			}
		}
	}
	l.must(l.Apply(stream(objects) + "---\n" + manifests))
	o := owners{}
	for _, p := range r.pods {
		if p.node != nil && !p.owner.noManifest {
			l.must(l.Bind(l.awaitPod(o, p), p.node.name))
		} else if !p.owner.inTurn || p.key == "0" {
			l.awaitPod(o, p)
		}
	}
	return o
}

func (l live) agreesWithAnswer(c *cluster) {
	files := c.files()
	switch a := files.solve(); {
	case a.Status == model.Infeasible:
		r := c.reference()
		l.setUp(c, r, files["apps.yaml"])
		l.must(l.Schedule(false))
		if pods := l.settle(len(r.pods)); controlplane.Bound(pods) == len(pods) {
			l.Errorf("%s\nbut the scheduler bound all %d pods\n%s", a, len(pods), files)
		}
	case a.hasPlan() && !a.says("no-order"):
		l.bindsAsPlanned(c, a, files)
	}
}

// bindsAsPlanned sends the pods to their nodes one by one, in an order that the reference has found.
func (l live) bindsAsPlanned(c *cluster, a answer, files folder) {
	r := c.sentTo(l.T, a.hosts())
	order, _ := r.search(r.isWhole)
	for _, w := range c.workloads {
		if !w.noManifest {
			w.spec.Gates = []object{{"name": "berth.test/wait"}}
		}
	}
	o := l.setUp(c, r, stream(c.manifests()))
	l.must(l.Schedule(true))
	for _, next := range order {
		name := l.awaitPod(o, next.pod).Metadata.Name
		l.must(l.Send(l.awaitPod(o, next.pod), next.node.name))
		l.await(fmt.Sprintf("%v, of %s\n%s", next, a, files), func(pods []*controlplane.Pod) bool {
			return slices.ContainsFunc(pods, func(p *controlplane.Pod) bool { return p.Metadata.Name == name && p.Spec.NodeName == next.node.name })
		})
	}
	if pods := l.settle(len(r.pods)); len(pods) != len(a.Plan.Units) || controlplane.Bound(pods) != len(pods) {
		l.Errorf("%s\nbut the controllers made %d pods, of which %d are bound\n%s", a, len(pods), controlplane.Bound(pods), files)
	}
}

func (l live) landsAsPinned(c *cluster, a answer, pin string) {
	r := c.reference()
	o := l.setUp(c, r, string(a.Files[0].Data))
	l.must(l.Schedule(false))
	pods, landed := l.settle(len(r.pods)), map[string]string{}
	for _, p := range r.pods {
		if real := o.find(p, pods); real != nil {
			landed[p.unit()] = real.Spec.NodeName
		}
	}
	if c.strays(a, pin, landed) {
		l.Errorf("%s\nbut the pods landed on %v\n%s", a, landed, c.files())
	}
}

// dump is what a user would save of the cluster.
func (l live) dump() folder {
	nodes, err := l.Dump("/api/v1/nodes")
	l.must(err)
	running, err := l.Dump("/api/v1/pods", "/apis/policy/v1/poddisruptionbudgets")
	l.must(err)
	return folder{"nodes.yaml": nodes, "running.yaml": running}
}

// deploy runs some manifests on three nodes, until so many pods are ready.
func (l live) deploy(manifests string, count int) {
	l.must(l.Apply(threeNodes + manifests))
	l.must(l.Schedule(false))
	l.awaitReady(count, "")
}

// awaitReady waits until just so many pods run, all with that label "version" if one is given.
func (l live) awaitReady(count int, version string) []*controlplane.Pod {
	l.Helper()
	return l.await(fmt.Sprint(count, " pods to be ready"), func(pods []*controlplane.Pod) bool { return areReady(pods, count, version) })
}

func areReady(pods []*controlplane.Pod, count int, version string) bool {
	return len(pods) == count && !slices.ContainsFunc(pods, func(p *controlplane.Pod) bool {
		return p.Status.Phase != "Running" || p.Metadata.DeletionTimestamp != "" || version != "" && p.Metadata.Labels["version"] != version
	})
}

func (l live) refusesWhatBerthDoes() {
	for _, row := range refusals {
		if err := l.Apply(row.manifest); err == nil {
			l.Errorf("the API accepts what berth refuses with %q:\n%s", row.want, row.manifest)
			l.must(l.Clear())
		}
	}
	for _, manifest := range oddButSound {
		if err := l.Apply(manifest); err != nil {
			l.Errorf("berth accepts this: %v\n%s", err, manifest)
		}
		l.must(l.Clear())
	}
}

// requestsWhatBerthSays offers each pod a millicore less than berth says that it needs, and then just that.
func (l live) requestsWhatBerthSays() {
	for _, row := range requests {
		l.must(l.Clear())
		l.must(l.Apply(nodeText("small", "", fmt.Sprintf("cpu: %dm, memory: 1Gi, pods: 1", row.millicores-1)) + row.setting))
		_, err := l.Settle(func([]*controlplane.Pod) bool { return row.setting == "" }) // admission reads from a cache
		l.must(err)
		l.must(l.Apply(deployment("web", 1, row.spec)))
		l.await("the pod", func(pods []*controlplane.Pod) bool { return len(pods) == 1 })
		l.must(l.Schedule(false))
		tried := l.await("a try", func(pods []*controlplane.Pod) bool { return len(pods[0].Status.Conditions) > 0 })
		if !strings.Contains(tried[0].Status.Conditions[0].Message, "Insufficient cpu") {
			l.Errorf("%s: berth counts %dm, but with less the pod is %+v", row.name, row.millicores, tried[0].Status)
		}
		l.must(l.Apply(nodeText("exact", "", fmt.Sprintf("cpu: %dm, memory: 1Gi, pods: 1", row.millicores))))
		l.awaitReady(1, "")
	}
}

func withVersion(manifest string, version int) string {
	return strings.ReplaceAll(manifest, "metadata: {labels: {app:", `metadata: {labels: {version: "`+strconv.Itoa(version)+`", app:`)
}

func (l live) hangsWhereBerthWarns() {
	for _, row := range rollouts {
		l.must(l.Clear())
		l.deploy(withVersion(row.manifest, 1), row.replicas)
		l.must(l.Apply(withVersion(row.manifest, 2)))
		l.await("a new pod", func(pods []*controlplane.Pod) bool {
			return slices.ContainsFunc(pods, func(p *controlplane.Pod) bool { return p.Metadata.Labels["version"] == "2" })
		})
		if !row.hangs {
			l.awaitReady(row.replicas, "2")
			continue
		}
		pods, err := l.Settle(func([]*controlplane.Pod) bool { return false })
		if l.must(err); len(pods) != row.replicas+1 || controlplane.Bound(pods) != row.replicas {
			l.Errorf("%s: of %d pods, %d are bound", row.name, len(pods), controlplane.Bound(pods))
		}
	}
}

// rollsOutPins reads the server's own dump, with all its defaults, and then applies pins to what runs.
func (l live) rollsOutPins() {
	manifests := deployment("web", 4, "nodeSelector: {disk: ssd}, "+cpu("0.5")) + statefulSet("db", 3, cpu("1")) + daemonSet("logs", cpu("100m"))
	l.deploy(withVersion(manifests, 1), 10)
	files := l.dump()
	l.must(l.Cordon("n1"))
	files["nodes.yaml"], files["apps.yaml"] = l.dump()["nodes.yaml"], withVersion(manifests, 1)
	if a := files.solve(); !a.hasPlan() || len(a.Changes) > 0 {
		l.Fatalf("unchanged manifests do not leave the pods on a cordoned node: %s", a)
	}
	files["apps.yaml"] = withVersion(manifests, 2)
	a := files.run(berth.Request{Output: "kubernetes", Pin: "host"})
	if !a.hasPlan() {
		l.Fatal(a)
	}
	l.must(l.Apply(string(a.Files[0].Data)))
	planned, landed := map[string]bool{}, map[string]bool{}
	for _, unit := range a.Plan.Units {
		planned[unit.Application+" "+unit.Host] = true
	}
	for _, p := range l.awaitReady(10, "2") {
		landed[p.Metadata.Labels["app"]+" "+p.Spec.NodeName] = true
	}
	if !maps.Equal(planned, landed) {
		l.Errorf("%s\nbut the pods landed on %v", a, landed)
	}
}

// drainsInBerthsSteps evicts the pods that each step names, and the budgets must let them go.
func (l live) drainsInBerthsSteps() {
	l.deploy(deployment("web", 9, spread(hostnameKey, "web", "nodeTaintsPolicy: Honor")+cpu("250m"))+budget("web", "maxUnavailable: 20%")+
		statefulSet("db", 3, cpu("1"))+budget("db", "minAvailable: 2"), 12)
	a := l.dump().run(berth.Request{Drain: []string{"n1"}})
	if !a.hasPlan() || len(a.Plan.Steps) != 2 {
		l.Fatal(a)
	}
	l.must(l.Cordon("n1"))
	for _, step := range a.Plan.Steps {
		l.settle(-1) // for the budgets' controller to count the ready pods
		for _, change := range step {
			l.must(l.Evict("default", change.Alias))
		}
		l.awaitReady(12, "")
	}
	if pods := l.awaitReady(12, ""); slices.ContainsFunc(pods, func(p *controlplane.Pod) bool { return p.Spec.NodeName == "n1" }) {
		l.Errorf("n1 still has pods after %s", a)
	}
}
