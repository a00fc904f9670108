package kubernetes_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

func TestCounts(t *testing.T) {
	const template = "template: {spec: {restartPolicy: Never, containers: [{name: main, image: none}]}}"
	batch := func(kind, name, spec string) string {
		return "---\n{apiVersion: batch/v1, kind: " + kind + ", metadata: {name: " + name + "}, spec: {" + spec + "}}\n"
	}
	scaler := "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: s}, spec: {minReplicas: 2, scaleTargetRef: {kind: Deployment, name: web}}}\n"
	for manifest, want := range map[string]string{
		workloadText("Deployment", "web", "", "") + scaler:                                                    "web/0 web/1",
		deployment("idle", 0, "") + edited(web(""), "name: web", "name: web, namespace: shop"):                "shop/web/0",
		workloadText("StatefulSet", "db", "replicas: 2, ordinals: {start: 5}, ", ""):                          "db/5 db/6",
		daemonSet("logs", "nodeSelector: {disk: ssd}, "):                                                      "logs/n1 logs/n2",
		batch("Job", "job", "parallelism: 5, completions: 2, "+template):                                      "job/0 job/1",
		batch("Job", "held", "suspend: true, "+template) + web(""):                                            "web/0",
		batch("CronJob", "nightly", "jobTemplate: {spec: {parallelism: 2, "+template+"}}"):                    "nightly/0 nightly/1",
		batch("Job", "web", template) + web(""):                                                               "web.job/0 web/0",
		"{apiVersion: v1, kind: PodList, items: [{metadata: {name: solo}, spec: {containers: [{name: c}]}}]}": "solo/0",
	} {
		a := folder{"apps.yaml": manifest, "nodes.yaml": threeNodes}.solve()
		if !a.hasPlan() || len(a.hosts()) != len(strings.Fields(want)) {
			t.Fatalf("want %s: %s", want, a)
		}
		for unit := range strings.FieldsSeq(want) {
			if a.hosts()[unit] == "" {
				t.Errorf("want %s: %s", want, a)
			}
		}
	}
}

func TestConflictsAreInKubernetesWords(t *testing.T) {
	oneNode := nodeText("n1", "", "cpu: 4, memory: 258M, pods: 2")
	play(t, []scenario{
		{name: "a taint", nodes: taintFirst("NoSchedule"), apps: deployment("web", 3, apart("web")), status: model.Infeasible,
			want: "apps.yaml:2 web has no toleration for the taint team=db:NoSchedule|give web a toleration for team=db:NoSchedule, to use n1|make the podAntiAffinity of web preferred"},
		{name: "a cordon", nodes: cordoned, apps: deployment("web", 3, apart("web")), status: model.Infeasible, want: "uncordon n1"},
		{name: "a DaemonSet's share", apps: daemonSet("logs", cpu("1500m")) + web(cpu("3")), status: model.Infeasible, want: "1.5 for logs|!--overcommit"},
		{name: "a tainted domain", nodes: taintFirst("NoSchedule"), apps: deployment("web", 3, spread(zoneKey, "web", "")), status: model.Infeasible,
			want: "maxSkew of 1 between zones|set nodeTaintsPolicy: Honor for web|set maxSkew: 2 for web"},
		{name: "minDomains", apps: deployment("web", 4, spread(zoneKey, "web", "minDomains: 4")), status: model.Infeasible, want: "minDomains 4"},
		{name: "a cycle", apps: web(affinity("podAffinity", zoneKey, "db", "")) + deployment("db", 1, affinity("podAffinity", zoneKey, "web", "")),
			status: model.Infeasible, want: "waits for another"},
		{name: "a daemon on a node with no domain", nodes: threeNodes + nodeText("n4", "", roomy), status: model.Infeasible, want: "podAffinity of logs",
			apps: deployment("db", 3, "") + daemonSet("logs", affinity("podAffinity", zoneKey, "db", ""))},
		{name: "sizes", apps: web(resources("requests: {memory: 30G}")), status: model.Infeasible, want: "needs 30G of memory|on offer is 8Gi"},
		{name: "pod slots", nodes: oneNode, apps: deployment("web", 3, ""), status: model.Infeasible, want: "pods"},
		{name: "a device that no node has", apps: web(resources("limits: {example.com/gpu: 1}")), status: model.Infeasible, want: "example.com/gpu"},
		{name: "decimal memory that just fits", nodes: oneNode, apps: deployment("web", 2, resources("requests: {memory: 129M}")), status: model.Optimal},
		{name: "a byte more", nodes: oneNode, apps: web(resources("requests: {memory: 129M}")) + deployment("db", 1, resources("requests: {memory: 129000001}")), status: model.Infeasible},
		{name: "one claim, one node", apps: deployment("web", 2, mounts("data")+apart("web")) + volume("data", "a, b", "ReadWriteOnce"), status: model.Infeasible, want: "is ReadWriteOnce"},
		{name: "one claim, one pod", apps: deployment("web", 2, mounts("data")) + volume("data", "a", "ReadWriteOncePod"), status: model.Infeasible, want: "only one pod"},
		{name: "a LimitRange", apps: limitRange("max: {cpu: 1}") + web(cpu("2")), status: model.Invalid, want: "[limit-range]"},
	})
}

func TestWarnings(t *testing.T) {
	kind := func(apiVersion, kind, name string) string {
		return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}}\n", apiVersion, kind, name)
	}
	uneven := nodeText("n1", zoneKey+": a", roomy) + nodeText("n2", zoneKey+": b", roomy) + nodeText("n3", zoneKey+": b", roomy)
	twoSpreads := edited(spread(zoneKey, "web", "")+spread(hostnameKey, "web", ""), "], topologySpreadConstraints: [", ", ")
	scenarios := []scenario{
		{name: "none", apps: web("") + kind("v1", "Service", "web"), want: "!warning"},
		{name: "one for a kind", apps: web("") + kind("example.com/v1", "Broker", "a") + kind("example.com/v1", "Broker", "b"), want: "Broker a and b: this is a custom resource"},
		{name: "a custom namesake", apps: web("") + kind("example.com/v1", "Deployment", "other"), want: "[custom-resource]|Planned 1 unit"},
		{name: "a distribution's own kind", apps: web("") + kind("v1", "DeploymentConfig", "other"), want: "[custom-resource]"},
		{name: "a quota", apps: web("") + kind("v1", "ResourceQuota", "q"), want: "[unplanned]"},
		{name: "a scheduler", apps: web("schedulerName: volcano, "), want: "volcano may differ"},
		{name: "a gate", apps: web("schedulingGates: [{name: a}], "), want: "lifts their gates"},
		{name: "devices", apps: web("resourceClaims: [{name: a}], "), want: "which nodes have the devices"},
		{name: "a class", apps: web("priorityClassName: gold, runtimeClassName: kata, "), want: "lack that PriorityClass|lack that RuntimeClass"},
		{name: "a claim", apps: web(mounts("data")), want: "[missing-volume]"},
		{name: "a daemon's claim", apps: daemonSet("logs", mounts("data")), want: "[unplanned]"},
		{name: "a new claim", apps: workloadText("StatefulSet", "db", "volumeClaimTemplates: [{metadata: {name: data}}], ", ""), want: "data-db-0|[unbound-claim]"},
		{name: "an old budget", apps: web("") + edited(budget("web", "minAvailable: 1"), "policy/v1", "policy/v1beta1"), want: "[outdated-api]"},
		{name: "a selector that misses", apps: web(spread(zoneKey, "wbe", "")), want: "[empty-selector]"},
		{name: "small pods first", apps: deployment("small", 4, cpu("1")) + statefulSet("large", 2, cpu("4")), want: "[may-strand]"},
		{name: "no order", nodes: uneven, apps: deployment("web", 7, twoSpreads), want: "[no-order]"},
		{name: "ordinals whose volumes break their spread", want: "[no-order]", nodes: nodeText("n1", zoneKey+": a", roomy) + nodeText("n2", zoneKey+": b", roomy),
			apps: workloadText("StatefulSet", "db", "replicas: 3, volumeClaimTemplates: [{metadata: {name: data}}], ", spread(zoneKey, "db", "")) +
				volume("data-db-0", "a", "ReadWriteOnce") + volume("data-db-1", "a", "ReadWriteOnce") + volume("data-db-2", "b", "ReadWriteOnce")},
	}
	for i := range scenarios {
		scenarios[i].status = model.Optimal
	}
	play(t, scenarios)
}

func TestOrdinalsKeepTheirSpreadAsTheyStart(t *testing.T) {
	for _, running := range []string{"", twoOnFirst} {
		a := scenario{apps: statefulSet("db", 12, spread(zoneKey, "db", "")), running: running}.files().solve()
		a.holds(t, model.Optimal, "!warning")
		hosts := a.hosts()
		for i := 0; i < 12; i += 3 {
			if x, y, z := hosts[fmt.Sprint("db/", i)], hosts[fmt.Sprint("db/", i+1)], hosts[fmt.Sprint("db/", i+2)]; x == y || y == z || x == z {
				t.Errorf("two of the ordinals from %d share a zone: %s", i, a)
			}
		}
		for _, change := range a.Changes {
			if change.To != hosts[change.Unit] {
				t.Errorf("%+v is not in the plan: %s", change, a)
			}
		}
	}
}

func TestUnrenderedFilesSayToRender(t *testing.T) {
	for text, want := range map[string]string{
		"apiVersion: v2\nname: shop\nversion: 1.0.0\n":                                                           "helm template",
		"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [web.yaml]\n":              "kustomize build",
		"{{- if .Values.web }}\napiVersion: apps/v1\nkind: Deployment\n{{- end }}\n":                             "helm template",
		"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: {{ .Values.count }}\n": "apps.yaml:5",
	} {
		scenario{apps: text}.files().solve().holds(t, model.Invalid, "[unrendered]", want)
	}
	alerts := "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: alerts}\ndata: {text: '{{ .Labels.job }} is down'}\n"
	scenario{apps: web("") + alerts}.files().solve().holds(t, model.Optimal, "!warning")
}

func TestNoMessageShowsASecret(t *testing.T) {
	const secret = "hunter2secret"
	head := "---\napiVersion: v1\nkind: Secret\nmetadata: {name: login}\n"
	for _, text := range []string{
		head + "stringData: {password: SECRET}\n",
		head + "stringData: {password: SECRET, password: SECRET}\n",
		head + "stringData:\n  password: *SECRET\n",
		head + "stringData:\n  password: !SECRET\n",
		head + "stringData:\n  password: !!int SECRET\n",
		head + "stringData:\n  password: @SECRET\n",
		head + "stringData:\n  password: \"SECRET\n",
		head + "stringData:\n  password: \"\\qSECRET\"\n",
		head + "stringData:\n  password: %SECRET%\n",
		head + "stringData:\n  password: a: SECRET\n",
		head + "stringData:\n  password: {{SECRET}}\n",
		head + "stringData:\n\tpassword: SECRET\n",
		head + "stringData:\n  key: |\n    first\nSECRET\n",
		head + "stringData:\n  <<: SECRET\n",
		"---\nkind: Secret\nmetadata: {name: login}\ndata: {password: SECRET}\n",
		"---\n{\"apiVersion\": \"v1\", \"kind\": \"Secret\", \"data\": {\"password\": \"SECRET\" \"x\"}}\n",
		"---\nSECRET\n",
	} {
		text = strings.ReplaceAll(text, "SECRET", secret)
		for _, files := range []folder{{"apps.yaml": web("") + text}, {"apps.yaml": web(""), "secret.yaml": text}, {"apps.yaml": web(""), "running.yaml": twoOnFirst + text}} {
			files["nodes.yaml"] = threeNodes
			for _, command := range []berth.Command{berth.Solve, berth.Convert} {
				a := files.run(berth.Request{Command: command})
				printed := bytes.NewBufferString(a.String())
				for _, format := range []string{"json", "sarif", "github"} {
					_ = a.Write(printed, berth.Style{Format: format})
				}
				if strings.Contains(printed.String(), secret) {
					t.Errorf("%s\nshows the secret of\n%s", a, text)
				}
			}
		}
	}
}
