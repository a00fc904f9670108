package kubernetes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// The tables of this file are also put to the real control plane.

func web(spec string) string { return deployment("web", 1, spec) }

func edited(text, old, changed string) string { return strings.Replace(text, old, changed, 1) }

func nodeAffinity(term string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + term + "]}}}, "
}

func ports(list string) string {
	return "containers: [{name: main, image: none, ports: [" + list + "]}]"
}

func strategy(fields string) string {
	return workloadText("Deployment", "web", "strategy: {"+fields+"}, ", "")
}

var refusals = []struct{ manifest, want string }{
	{web(resources("requests: {memory: 1GB}")), `"1GB" is not a quantity`},
	{web(resources("requests: {memory: 1K}")), "is not a quantity"},
	{web(resources("requests: {memory: 1 Gi}")), "is not a quantity"},
	{web(resources("requests: {cpu: -1}")), "negative"},
	{web(resources("requests: {cpu: 2}, limits: {cpu: 1}")), "is above its limit"},
	{web(resources("requests: {cpu: 2}, limits: {cpu: 0}")), "is above its limit"},
	{web(resources("requests: {example.com/gpu: 1}")), "needs a limit"},
	{web(resources("limits: {example.com/gpu: 500m}")), "whole numbers"},
	{web(resources("limits: {gpu: 1}")), "has a domain in front"},
	{web(resources("requests: {memroy: 1Gi}")), `did you mean "memory"`},
	{web(resources("request: {cpu: 1}")), `did you mean "requests"`},
	{web("resources: {requests: {cpu: 1}}, " + cpu("2")), "less cpu than its containers"},
	{web("resources: {limits: {example.com/gpu: 1}}, "), "only cpu, memory and hugepages"},
	{web("nodeSelector: {ssd: true}, "), "in quotes"},
	{web("nodeSelector: {rack: 7}, "), "in quotes"},
	{web("nodeselector: {rack: a}, "), `did you mean "nodeSelector"`},
	{web("podAntiAffinity: {}, "), "podAntiAffinity"},
	{web(nodeAffinity("")), "needs nodeSelectorTerms"},
	{web(nodeAffinity("{matchExpressions: [{key: disk, operator: in, values: [ssd]}]}")), "In, NotIn"},
	{web(nodeAffinity("{matchExpressions: [{key: disk, operator: In}]}")), "In needs values"},
	{web(nodeAffinity("{matchExpressions: [{key: disk, operator: Exists, values: [a]}]}")), "takes no values"},
	{web(nodeAffinity("{matchExpressions: [{key: disk, operator: In, values: [a b]}]}")), "a label's value"},
	{web(nodeAffinity("{matchExpressions: [{key: gen, operator: Gt, values: ['1', '2']}]}")), "needs one value"},
	{web(nodeAffinity("{matchFields: [{key: metadata.name, operator: In, values: [n1, n2]}]}")), "exactly one value"},
	{web(affinity("podAffinity", `""`, "db", "")), "a label's key"},
	{web(affinity("podAffinity", zoneKey, "db", "matchLabelKeys: [tier], mismatchLabelKeys: [tier]")), "both"},
	{edited(web(affinity("podAffinity", zoneKey, "db", "matchLabelKeys: [tier]")), "labelSelector: {matchLabels: {app: db}}, ", ""), "needs labelSelector"},
	{web("affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 101, preference: {}}]}}, "), "from 1 to 100"},
	{web("tolerations: [{key: a, operator: Exists, value: b}], "), "takes no value"},
	{web("tolerations: [{value: b}], "), "needs the operator Exists"},
	{web("tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}], "), "only with the effect NoExecute"},
	{web("tolerations: [{key: a, effect: noschedule}], "), "NoSchedule"},
	{web("tolerations: [{key: 'a=b', operator: Exists}], "), "a label's key"},
	{edited(web(spread(zoneKey, "web", "")), "maxSkew: 1", "maxSkew: 0"), "1 or more"},
	{edited(web(spread(zoneKey, "web", "minDomains: 2")), "DoNotSchedule", "ScheduleAnyway"), "only with DoNotSchedule"},
	{edited(web(spread(zoneKey, "web", "")), "whenUnsatisfiable: DoNotSchedule, ", ""), "needs whenUnsatisfiable"},
	{web(spread(zoneKey, "web", "nodeTaintsPolicy: honor")), "Honor or Ignore"},
	{web(ports("{containerPort: 80, hostPort: 70000}")), "65535"},
	{web(ports("{containerPort: 80, protocol: tcp}")), "TCP"},
	{web(ports("{hostPort: 80}")), "needs containerPort"},
	{web(ports("{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80}")), "twice"},
	{web("hostNetwork: true, " + ports("{containerPort: 80, hostPort: 81}")), "must equal containerPort"},
	{web("containers: []"), "needs containers"},
	{deployment("web", -1, ""), "0 or more"},
	{edited(web(""), "replicas: 1", `replicas: "3"`), "no quotes"},
	{edited(web(""), "replicas", "replica"), `did you mean "replicas"`},
	{edited(web(""), "apps/v1", "apps/v1beta1"), "write apps/v1"},
	{edited(web(""), "{app: web}", "{app: other}"), "does not match"},
	{edited(web(""), "{matchLabels: {app: web}}", "{}"), "empty"},
	{edited(web(""), "selector: {matchLabels: {app: web}}, ", ""), "needs spec.selector"},
	{edited(web(""), "name: web", "name: Web"), "lower-case"},
	{workloadText("DaemonSet", "web", "replicas: 2, ", ""), "replicas"},
	{strategy("rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}"), "cannot both be 0"},
	{strategy("type: Recreate, rollingUpdate: {maxSurge: 1}"), "Recreate"},
	{strategy("type: OnDelete"), "RollingUpdate or Recreate"},
	{workloadText("StatefulSet", "db", "podManagementPolicy: parallel, ", ""), "OrderedReady or Parallel"},
	{web("") + budget("web", "minAvailable: 1, maxUnavailable: 1"), "not both"},
	{web("") + budget("web", "minAvailable: 120%"), "above 100%"},
	{edited(web(""), "kind: Deployment", "kind: Deploymnet"), `did you mean "Deployment"`},
}

func TestWhatTheAPIRefusesIsAnErrorOnItsLine(t *testing.T) {
	for _, row := range refusals {
		line := fmt.Sprintf("apps.yaml:%d:", strings.Count(row.manifest, "\n"))
		folder{"apps.yaml": row.manifest}.run(berth.Request{Command: berth.Validate}).holds(t, model.Invalid, line, row.want)
	}
}

var oddButSound = []string{
	web(resources("requests: {cpu: .5, memory: 1e3}, limits: {cpu: '+1.'}")),
	web("resources: null, affinity: {}, nodeSelector: {}, tolerations: [], topologySpreadConstraints: null, "),
	web("nodeSelector: {ssd: 'true', rack: '', version: v1.2}, "),
	web("tolerations: [{operator: Exists}, {key: a}, {key: b, operator: '', effect: ''}], "),
	web(nodeAffinity("{}, {matchExpressions: [{key: gen, operator: Lt, values: ['10']}]}")),
	web("hostNetwork: yes, " + ports("{containerPort: 80, hostPort: 0}, {containerPort: 80, hostPort: 80, protocol: UDP}")),
	web(ports("{containerPort: 80, protocol: ''}")),
	web(resources("limits: {hugepages-2Mi: 4Mi, memory: 1Gi, kubernetes.io/batch-cpu: 500m}")),
	strategy("type: '', rollingUpdate: {maxSurge: 200%, maxUnavailable: 0}"),
	edited(web(""), "replicas: 1", "replicas: 2.0"),
	edited(web(""), "{app: web}}, spec", "{app: web, empty: null}, creationTimestamp: null}, spec"),
	web("") + budget("web", "maxUnavailable: 0%"),
}

func TestWhatTheAPIAcceptsIsRead(t *testing.T) {
	for _, manifest := range oddButSound {
		folder{"apps.yaml": manifest}.run(berth.Request{Command: berth.Validate}).holds(t, model.Valid, "!warning")
	}
}

func limitRange(fields string) string {
	return "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: range}, spec: {limits: [{type: Container, " + fields + "}]}}\n"
}

const (
	sidecar = "{name: proxy, image: none, restartPolicy: Always, resources: {requests: {cpu: 200m}}}"
	setUp   = "{name: setup, image: none, resources: {requests: {cpu: 1}}}"
)

var requests = []struct {
	name, setting, spec string
	millicores          int
}{
	{"a limit stands in", "", resources("limits: {cpu: 2}"), 2000},
	{"a fraction rounds up", "", cpu("100500u"), 101},
	{"a sidecar before an init container", "", "initContainers: [" + sidecar + ", " + setUp + "], " + cpu("500m"), 1200},
	{"a sidecar after one", "", "initContainers: [" + setUp + ", " + sidecar + "], " + cpu("900m"), 1100},
	{"the pod's request", "", "resources: {requests: {cpu: 3}}, " + cpu("1"), 3000},
	{"the pod's limit alone", "", "resources: {limits: {cpu: 3}}, ", 3000},
	{"the pod's limit beside a request", "", "resources: {limits: {cpu: 3}}, " + cpu("1"), 1000},
	{"a default request", limitRange("defaultRequest: {cpu: 300m}, default: {cpu: 1}"), "", 300},
	{"a range's maximum", limitRange("min: {cpu: 100m}, max: {cpu: 700m}"), "", 700},
	{"overhead", "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata, overhead: {podFixed: {cpu: 250m}}}\n",
		"runtimeClassName: kata, " + cpu("1"), 1250},
}

func TestEffectiveRequests(t *testing.T) {
	for _, row := range requests {
		t.Run(row.name, func(t *testing.T) {
			for millicores, status := range map[int]model.Status{row.millicores: model.Optimal, row.millicores - 1: model.Infeasible} {
				folder{"apps.yaml": row.setting + web(row.spec), "nodes.yaml": nodeText("n1", "", fmt.Sprintf("cpu: %dm, pods: 1", millicores))}.solve().holds(t, status)
			}
		})
	}
}

var rollouts = []struct {
	name, manifest string
	replicas       int
	hangs          bool
}{
	{"apart on every node", deployment("web", 3, apart("web")), 3, true},
	{"apart only within a revision", deployment("web", 3, affinity("podAntiAffinity", hostnameKey, "web", "matchLabelKeys: [pod-template-hash]")), 3, false},
	{"a port on every node", deployment("web", 3, ports("{containerPort: 80, hostPort: 80}")), 3, true},
	{"no room", deployment("web", 3, cpu("3")), 3, true},
	{"no room, but one of six may stop", deployment("web", 6, cpu("2")), 6, false},
	{"no room, but all may stop", edited(deployment("web", 3, cpu("3")), "replicas", "strategy: {type: Recreate}, replicas"), 3, false},
	{"a node to spare", deployment("web", 2, apart("web")), 2, false},
}

func TestARolloutThatCannotSurgeIsWarnedOf(t *testing.T) {
	for _, row := range rollouts {
		if a := (folder{"apps.yaml": row.manifest, "nodes.yaml": threeNodes}).solve(); !a.hasPlan() || a.says("cannot-surge") != row.hangs {
			t.Errorf("%s: %s", row.name, a)
		}
	}
}
