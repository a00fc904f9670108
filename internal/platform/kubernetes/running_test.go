package kubernetes_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

func volume(claim, zone, mode string) string {
	return "---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-" + claim + "}, spec: {nodeAffinity: {required: {nodeSelectorTerms: " +
		"[{matchExpressions: [{key: " + zoneKey + ", operator: In, values: [" + zone + "]}]}]}}}}\n" +
		"---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + claim + "}, spec: {volumeName: pv-" + claim + ", accessModes: [" + mode + "]}}\n"
}

func mounts(claim string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + claim + "}}], "
}

var (
	drainFirst = berth.Request{Drain: []string{"n1"}}
	twoOnFirst = runningPod("Deployment", "web-77-a", "n1", "") + runningPod("Deployment", "web-77-b", "n1", "")
	cordoned   = withSpec(threeNodes, "n1", "unschedulable: true")
)

func taintFirst(effect string) string {
	return withSpec(threeNodes, "n1", "taints: [{key: team, value: db, effect: "+effect+"}]")
}

// scenario is on threeNodes unless it has others.
type scenario struct {
	name, nodes, apps, running string
	request                    berth.Request
	status                     model.Status
	// want has texts for [answer.holds], parted by |.
	want string
}

func (s scenario) files() folder {
	files := folder{"nodes.yaml": s.nodes, "apps.yaml": s.apps, "running.yaml": s.running}
	if s.nodes == "" {
		files["nodes.yaml"] = threeNodes
	}
	maps.DeleteFunc(files, func(_, text string) bool { return text == "" })
	return files
}

func play(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { s.files().run(s.request).holds(t, s.status, strings.Split(s.want, "|")...) })
	}
}

func TestWhatRunsNow(t *testing.T) {
	check := berth.Request{Command: berth.Check, Plan: "running.yaml"}
	status := func(pod, text string) string { return edited(pod, "phase: Running", text) }
	meshed := runningPod("Deployment", "web-77-a", "n1", "containers: [{name: main, image: none}, {name: mesh, resources: {requests: {cpu: 3}}}]")
	big := runningPod("", "big", "n1", cpu("3"))
	onFirst := deployment("new", 1, "nodeSelector: {"+zoneKey+": a}, "+cpu("2"))
	play(t, []scenario{
		{name: "pods stay on a cordoned node", nodes: cordoned, running: twoOnFirst, status: model.Optimal, want: "No changes"},
		{name: "check calls that drift", nodes: taintFirst("NoSchedule"), running: twoOnFirst, request: check, status: model.Valid, want: "drift|team=db:NoSchedule"},
		{name: "NoExecute evicts", nodes: taintFirst("NoExecute"), running: twoOnFirst, status: model.Optimal, want: "2 moves|(web-77-a)"},
		{name: "the same template keeps its pods", nodes: cordoned, apps: deployment("web", 2, ""), running: twoOnFirst, status: model.Optimal, want: "No changes"},
		{name: "a changed one does not", nodes: cordoned, apps: deployment("web", 2, cpu("1")), running: twoOnFirst, status: model.Optimal, want: "2 moves"},
		{name: "new pods get the sidecar that those running have", apps: deployment("web", 4, ""), running: meshed, status: model.Infeasible, want: "cpu"},
		{name: "those of a new template may not", apps: deployment("web", 4, cpu("1")), running: meshed, status: model.Optimal, want: "have the container mesh"},
		{name: "no replicas keeps the count", apps: workloadText("Deployment", "web", "", ""), running: twoOnFirst, status: model.Optimal, want: "No changes"},
		{name: "others' pods take room", apps: onFirst, running: big, status: model.Infeasible, want: "cpu"},
		{name: "finished ones do not", apps: onFirst, running: status(big, "phase: Failed"), status: model.Optimal},
		{name: "terminating ones do", apps: onFirst, running: edited(big, "labels:", "deletionTimestamp: '2024-01-01T00:00:00Z', labels:"), status: model.Infeasible},
		{name: "a pod that shrinks still has its room", apps: onFirst, status: model.Infeasible,
			running: status(runningPod("", "big", "n1", cpu("1")), "containerStatuses: [{name: main, resources: {requests: {cpu: 3}}}]")},
		{name: "an overfull node keeps its pods", running: runningPod("Job", "big-x", "n1", cpu("5")), apps: deployment("new", 1, "nodeSelector: {"+zoneKey+": a}, "), status: model.Optimal},
		{name: "and gives no more", running: runningPod("Job", "big-x", "n1", cpu("5")), apps: onFirst, status: model.Infeasible},
		{name: "a running pod's anti-affinity bars new ones", apps: onFirst, running: runningPod("", "shy", "n1", apart("new")), status: model.Infeasible, want: "running.yaml:2 the podAntiAffinity of shy"},
		{name: "why it is Pending", running: runningPod("Deployment", "web-77-a", "", "nodeSelector: {disk: nvme}, "), status: model.Infeasible, want: "nodeSelector of web needs a node with disk=nvme"},
		{name: "eviction as a remedy", apps: edited(onFirst, "nodeSelector", "priorityClassName: system-cluster-critical, nodeSelector"),
			running: big + runningPod("", "small", "n1", cpu("100m")), status: model.Infeasible, want: "evict 1 pod of lower priority, as preemption may: big on n1"},
		{name: "nodes in the dump", nodes: "# none\n", apps: onFirst, running: threeNodes + twoOnFirst, status: model.Optimal, want: "new/0 on n1"},
		{name: "a pod with no name", running: edited(twoOnFirst, "name: web-77-a, ", ""), status: model.Invalid, want: "running.yaml:2|has no name"},
		{name: "a misspelt kind", running: edited(twoOnFirst, "kind: Pod", "kind: pod"), status: model.Invalid, want: `did you mean "Pod"`},
		{name: "a table of pods", running: "NAMESPACE   NAME   READY   STATUS    RESTARTS\nshop   web-a   1/1   Running   0\n", status: model.Invalid, want: "give kubectl `-o json`"},
		{name: "a table of nodes", nodes: "NAME   STATUS   ROLES   AGE\nn1   Ready   <none>   1d\n", apps: web(""), status: model.Invalid, want: "give kubectl `-o json`"},
		{name: "manifests are no dump", running: web(""), status: model.Invalid, want: "has no pods"},
	})
}

func TestDrains(t *testing.T) {
	unready := edited(runningPod("Deployment", "web-77-c", "n2", ""), "phase: Running", "conditions: [{type: Ready, status: 'False'}]")
	play(t, []scenario{
		{name: "a budget paces it", running: twoOnFirst + budget("web", "maxUnavailable: 1"), request: drainFirst, status: model.Optimal, want: "in 2 steps|web-77-b"},
		{name: "1.0 is 1", running: twoOnFirst + budget("web", "maxUnavailable: 1.0"), request: drainFirst, status: model.Optimal, want: "in 2 steps"},
		{name: "a percentage rounds up", running: twoOnFirst + budget("web", "maxUnavailable: 51%"), request: drainFirst, status: model.Optimal, want: "!Step 2"},
		{name: "a budget among the inputs counts", running: twoOnFirst, apps: budget("web", "minAvailable: 2"), request: drainFirst, status: model.Infeasible,
			want: "apps.yaml:2|PodDisruptionBudget web has minAvailable: 2"},
		{name: "a pod that is not ready uses it up", running: twoOnFirst + unready + budget("web", "maxUnavailable: 1"), request: drainFirst, status: model.Infeasible, want: "web-77-c is not ready"},
		{name: "two budgets", running: twoOnFirst + budget("web", "maxUnavailable: 1") + edited(budget("web", "maxUnavailable: 1"), "name: web", "name: all"),
			request: drainFirst, status: model.Infeasible, want: "two budgets"},
		{name: "a volume holds its pod", running: runningPod("StatefulSet", "db-0", "n1", mounts("data")) + volume("data", "a", "ReadWriteOnce"), request: drainFirst,
			status: model.Infeasible, want: "whose volume pv-data needs a node with"},
		{name: "a pod with no owner", running: runningPod("", "lone", "n1", ""), request: drainFirst, status: model.Optimal, want: "[bare-pod]"},
		{name: "daemons and static pods go with the node", running: runningPod("DaemonSet", "logs-a", "n1", "") + runningPod("Node", "etcd-n1", "n1", ""),
			request: drainFirst, status: model.Optimal, want: "0 moves"},
		{name: "the drained node is still a domain", request: drainFirst, status: model.Infeasible, want: "set nodeTaintsPolicy: Honor for web",
			running: runningPod("Deployment", "web-77-a", "n1", spread(hostnameKey, "web", "")) + runningPod("Deployment", "web-77-b", "n2", spread(hostnameKey, "web", "")) +
				runningPod("Deployment", "web-77-c", "n3", spread(hostnameKey, "web", ""))},
		{name: "drill", running: twoOnFirst, request: berth.Request{Command: berth.Drill, Plan: "running.yaml", Lose: "zone"}, status: model.Broken, want: "web has no unit left"},
		{name: "waves", running: twoOnFirst + budget("web", "minAvailable: 1"), request: berth.Request{Command: berth.Waves, Plan: "running.yaml"}, status: model.Broken, want: "web-77-a and web-77-b"},
	})
}
