package kubernetes_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

func pinTo(pin string) berth.Request { return berth.Request{Output: "kubernetes", Pin: pin} }

const commented = `# Source: shop/templates/login.yaml
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData:
  mode: "0644" # text
  key: |
    first
    second
---
# Source: shop/templates/web.yaml
kind: Deployment
apiVersion: apps/v1
metadata:
  name: web
spec:
  replicas: 2 # for now
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      nodeSelector:
        disk: ssd
      containers:
        - name: web
          image: shop/web
          resources:
            requests: {cpu: 3}
`

func TestPinsKeepCommentsAndOrder(t *testing.T) {
	const pins = `      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: topology.kubernetes.io/zone
                    operator: In
                    values: [a, b]
`
	// The second is its own output: a pin replaces the one before.
	for _, manifests := range []string{commented, commented + pins} {
		a := scenario{apps: manifests}.files().run(pinTo(""))
		if a.written() != commented+pins {
			t.Errorf("%s\n%s", a, a.written())
		}
	}
	if a := (folder{"apps.yaml": commented}).run(pinTo("none")); a.written() != commented {
		t.Errorf("%s\n%s", a, a.written())
	}
}

func TestPinsForceThePlanOrAreRefused(t *testing.T) {
	unequal := nodeText("n1", "", "cpu: 3, pods: 9") + nodeText("n2", "", "cpu: 1, pods: 9")
	running := runningPod("Deployment", "web-77-a", "n1", cpu("3")) + runningPod("Deployment", "web-77-b", "n2", cpu("3"))
	play(t, []scenario{
		{name: "no zone", nodes: unequal, apps: web(""), request: pinTo("zone"), status: model.Invalid, want: "use --pin host [cannot-pin]"},
		{name: "unequal counts", nodes: unequal, apps: deployment("web", 4, cpu("1")), request: pinTo("host"), status: model.Invalid, want: "1 to 3 pods on a node"},
		{name: "counts that differ by one", apps: deployment("web", 4, ""), request: pinTo("host"), status: model.Optimal, want: "[uneven-pin]"},
		{name: "a rollout that would hang", apps: deployment("web", 2, cpu("3")), running: running, request: pinTo("host"), status: model.Invalid, want: "the rollout that pins web would hang"},
		{name: "a restart", apps: deployment("web", 2, ""), running: twoOnFirst, request: pinTo("zone"), status: model.Optimal, want: "[pin-restarts]"},
		{name: "no manifests", running: twoOnFirst, request: pinTo("zone"), status: model.Invalid, want: "these files have none"},
	})
}

func TestAPartialPlanIsWrittenWithoutThePodsThatWait(t *testing.T) {
	const job = "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {parallelism: 5, template: {spec: {containers: [{name: c, resources: {requests: {cpu: 3}}}]}}}}\n"
	for _, s := range []scenario{
		{apps: deployment("web", 5, cpu("3")), want: "replicas: 3"},
		{apps: statefulSet("db", 5, cpu("3")), want: "replicas: 3"},
		{apps: web(cpu("5")) + deployment("db", 1, ""), want: "replicas: 0"},
		{apps: job, want: "parallelism: 3"},
		{apps: edited(runningPod("", "huge", "", cpu("5")), "phase: Running", "") + web(""), want: "name: web"},
		{apps: daemonSet("logs", cpu("2")), running: runningPod("", "big", "n2", cpu("3")), want: "operator: NotIn, values: [n2]"},
	} {
		for _, pin := range []string{"zone", "host"} {
			a := s.files().run(berth.Request{Output: "kubernetes", Pin: pin, Partial: true})
			if a.Status != model.Partial || !strings.Contains(a.written(), s.want) {
				t.Fatalf("want %s: %s\n%s", s.want, a, a.written())
			}
			if again := (scenario{apps: a.written(), running: s.running}).files().solve(); !again.hasPlan() || len(again.Plan.Units) != len(a.Plan.Units) {
				t.Errorf("%s\nwas written as\n%s\nwhich gives %s", a, a.written(), again)
			}
		}
	}
	partial := berth.Request{Output: "kubernetes", Partial: true}
	play(t, []scenario{
		{name: "an early ordinal", request: partial, status: model.Invalid, want: "not among its last",
			apps: workloadText("StatefulSet", "db", "replicas: 2, volumeClaimTemplates: [{metadata: {name: data}}], ", "") + volume("data-db-0", "gone", "ReadWriteOnce")},
		{name: "an autoscaler", request: partial, status: model.Invalid, want: "lower its minReplicas", apps: deployment("web", 5, cpu("3")) +
			"---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: s}, spec: {minReplicas: 5, scaleTargetRef: {kind: Deployment, name: web}}}\n"},
	})
}

func TestAPinLeavesAnAliasedSpecToItsOtherUsers(t *testing.T) {
	list := `apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: &spec {containers: [{name: c, resources: {requests: {cpu: 3}}}]}}
- {apiVersion: v1, kind: Pod, metadata: {name: b}, spec: *spec}
`
	first := scenario{apps: list}.files().run(pinTo("host"))
	if !first.hasPlan() {
		t.Fatal(first)
	}
	written := string(first.Files[0].Data)
	again := scenario{apps: written}.files().solve()
	if !again.hasPlan() || strings.Count(written, hostnameKey) != 2 || again.hosts()["a/0"] != first.hosts()["a/0"] || again.hosts()["b/0"] != first.hosts()["b/0"] {
		t.Errorf("%s\n%s", again, written)
	}
}
