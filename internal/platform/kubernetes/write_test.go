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
