package compose_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth"
)

func TestSwarmServices(t *testing.T) {
	checkReadings(t, []reading{
		{name: "modes, reservations and ports", files: `
version: '3.8'
services:
  off: {image: x, deploy: {replicas: 0}}
  agent: {image: x, ports: [{target: 1, published: 53, protocol: udp, mode: host}, {target: 2, mode: host}, '80:80'], deploy: {mode: global-job}}
  job:
    image: x
    hostname: 'job-{{.Task.Slot}}'
    deploy:
      mode: replicated-job
      resources:
        limits: {memory: 9G}
        reservations: {cpus: '0.07', memory: 1.5 GiB, generic_resources: [{discrete_resource_spec: {kind: gpu, value: 2}}]}`,
			want: lines("off x0", "agent global :53/udp", "job x1 cpu=0.07 gpu=2 memory=1.5G")},
		{name: "an override appends constraints and replaces ports", files: `
services:
  a: {image: x, ports: ['80:80'], deploy: {replicas: 2, placement: {max_replicas_per_node: 2, constraints: [node.labels.a == 1]}}}
-- prod.yml --
services:
  a: {ports: [{target: 80, published: 80, mode: host}], deploy: {replicas: 3, placement: {max_replicas_per_node: 0, constraints: [engine.labels.B != 2]}}}`,
			want: lines("a x3 :80/tcp", "a must run on hosts with a=1", "a must not run on hosts with engine.labels.B=2", "no host may hold more than 2 a units"),
			says: lines("warning ignored-key 2")},
		{name: "versions must agree", files: "version: '3.8'\nservices: {a: {image: x}}\n-- b.yml --\nversion: '3.3'\nservices: {}", says: lines("error dialect 1 one version")},
		{name: "what docker stack rejects", files: "version: '3.7'\nservices:\n  a:\n    image: x\n    scale: 2\n    deploy:\n      replicas: '2'\n      placement: {max_replicas_per_node: 1}",
			says: lines("error dialect 5 scale", "error dialect 7 quotes", "error dialect 8 3.8")},
		{name: "current Compose", flags: "COMPOSE_PROFILES=debug", files: `
name: shop
services:
  a: {image: x, scale: 2, mem_reservation: 1g, ports: [{target: 1, published: '90-91'}]}
  b: {extends: a, profiles: [debug], ports: !reset []}
  c: {image: x, profiles: [other]}`,
			want: lines("a x2 memory=1G", "b x2 memory=1G")},
		{name: "a profile is off", files: "services: {a: {image: x, profiles: [debug]}, b: {image: x}}", want: lines("b x1"), says: lines("warning profile-off 1 COMPOSE_PROFILES=debug")},
		{name: "counts that disagree", files: "services:\n  a: {image: x, scale: 2, deploy: {replicas: 3}}\n  b: {image: x, deploy: {mode: global, replicas: 1}}\n  c: {image: x, deploy: {replicas: -1}}",
			says: lines("error bad-value 2 scale 2", "error bad-value 3 global", "error bad-value 4 whole number")},
		{name: "keys out of place", files: "services:\n  a:\n    image: x\n    replicas: 2\n    deploy: {constraints: [], placment: {}}\n  b: {image: x, deplyo: {}}",
			says: lines("error unknown-key 4 under deploy", "error unknown-key 5 under deploy.placement", `error unknown-key 5 "placement"`, `error unknown-key 6 "deploy"`)},
		{name: "an ingress port has one owner", files: "services:\n  a: {image: x, ports: ['80:80']}\n  b: {image: x, ports: [{target: 1, published: 80, mode: host}]}", says: lines("error port-taken 3 a and b")},
		{name: "stacks cannot share an ingress port", flags: "red blue", files: "services: {a: {image: x, ports: ['80:80']}}\nversion: '3'", says: lines("error port-taken 1 every stack")},
		{name: "dnsrr has no ingress port", files: "services:\n  a: {image: x, ports: ['80'], deploy: {endpoint_mode: dnsrr}}\n  b: {image: x, ports: [{target: 1, published: 1, mode: host}], deploy: {endpoint_mode: dnsrr}}",
			says: lines("error bad-value 2 dnsrr")},
		{name: "a cpu limit needs the cores", files: "services: {a: {image: x, deploy: {resources: {limits: {cpus: '2.5'}}}}, b: {image: x, deploy: {resources: {limits: {cpus: '2'}}}}}\nNODES",
			want: lines("a x1", "b x1", "a must run on hosts with cpu>=2.5")},
		{name: "a global service with no node", files: "services: {a: {image: x, deploy: {mode: global, placement: {constraints: [node.role == manager, node.hostname == big]}}}}\nNODES",
			says: lines("warning runs-nowhere 1 node.hostname == big")},
		{name: "an override that sorts first", files: "-- compose.override.yml --\nservices: {a: {scale: 2}}\n-- compose.yml --\nservices: {a: {image: x}}", says: lines("warning override-first 1")},
	})
}

func TestSwarmPlacement(t *testing.T) {
	service := func(placement string) string {
		return "services: {a: {image: x, deploy: {placement: {" + placement + `}}}}
-- hosts.yaml --
hosts:
  n1: {arch: x86_64, labels: {role: manager, site: a, rack: r1, node.ip: 192.0.2.1}}
  n2: {labels: {rack: r2, node.ip: 198.51.100.1}}`
	}
	checkReadings(t, []reading{
		{name: "attributes", files: service("constraints: [Node.Role == Worker, node.hostname!=n1, node.ip == 198.51.100.0/24]"),
			want: lines("a x1", "a must not run on hosts with role=manager", "a must not run on hosts with host=n1", "a must run on hosts with host=n2")},
		{name: "no prefix", files: service("constraints: [site != a]"), says: lines("warning never-matches 1 node.labels.site")},
		{name: "a label's key keeps its case", files: service("constraints: [node.labels.Site == a]"), says: lines(`warning never-matches 1 did you mean "site"`)},
		{name: "amd64 is not x86_64", files: service("constraints: [node.platform.arch == amd64]"), says: lines("warning never-matches 1 the nodes have x86_64")},
		{name: "no host states its system", files: service("constraints: [node.platform.os == linux]"), want: lines("a x1"), says: lines("warning unchecked-constraint 1")},
		{name: "bad constraints", files: service("constraints: [disk=ssd, 'node.labels.a ==', 'node.labels.a == b,c']"),
			says: lines("error bad-constraint 1 KEY == VALUE", "error bad-constraint 1 no value", "error bad-constraint 1 commas")},
		{name: "spread", files: service("preferences: [{spread: node.id}, {spread: node.labels.site}, {spread: node.labels.rack}]"),
			want: lines("a x1", "a units should spread evenly over sites", "a units should spread evenly over site+racks"),
			says: lines("warning ignored-spread 1 node.id", "warning unlabelled-nodes 1 (n2)")},
		{name: "nested groups of unequal size", files: service("preferences: [{spread: node.labels.site}, {spread: node.labels.rack}]") + "\n  n3: {labels: {site: a, rack: r3}}",
			says: lines("warning unlabelled-nodes 1 (n2)", "warning nested-spread 1 from 1 to 2")},
	})
}

func TestInterpolation(t *testing.T) {
	heads := map[string]string{"rancher": "version: '2'\n", "swarm": "version: '3.8'\n", "compose": ""}
	const fails = "an error"
	for _, c := range []struct{ text, rancher, swarm, current string }{
		{"$A-${A}$$A$NONE.", "1-1$A.", "1-1$A.", "1-1$A."},
		{"${NONE:-d}${EMPTY:-e}${EMPTY-f}${A:-g}", fails, "de1", "de1"},
		{"${NONE:-${A}}", fails, "${A}", "1"},
		{"${A:+y}${EMPTY:+n}${EMPTY+y}${NONE+n}", fails, fails, "yy"},
		{"${A:?m}${EMPTY?m}", fails, "1", "1"},
		{"${EMPTY:?m}", fails, "", ""}, // an error only where it bears on placement
		{"5$ each", fails, fails, "5$ each"},
		{"${A", fails, fails, fails},
		{"${A:-" + strings.Repeat("${NONE:-", 300) + strings.Repeat("}", 301), fails, "1" + strings.Repeat("}", 300), "1"},
		{strings.Repeat("${NONE:-", 300) + strings.Repeat("}", 300), fails, strings.Repeat("${NONE:-", 299) + strings.Repeat("}", 299), fails},
	} {
		for dialect, want := range map[string]string{"rancher": c.rancher, "swarm": c.swarm, "compose": c.current} {
			problem, diags := read(heads[dialect]+"services: {a: {image: x, labels: {v: '"+c.text+"'}}}", "A=1", "EMPTY=", "--dialect="+dialect)
			got := problem.Applications[0].Labels["v"]
			for _, d := range diags {
				if d.Severity == "error" {
					got = fails
				}
			}
			if got != want {
				t.Errorf("%s reads %.40q as %.40q, want %.40q", dialect, c.text, got, want)
			}
		}
	}
}

func TestVariablesComeOnlyFromSet(t *testing.T) {
	t.Setenv("REPLICAS", "7")
	checkReadings(t, []reading{
		{name: "unset", flags: "REPLICA=2", files: "services:\n  a: {image: 'x:$TAG', command: $TAG, deploy: {replicas: '${REPLICAS:-4}'}}",
			want: lines("a x4"), says: lines(`warning unused-flag 0 "REPLICAS"`)},
		{name: "only what bears on placement is asked for", files: `
services:
  a: {image: x, environment: ['PASSWORD=${PASSWORD:?}'], labels: {site: $DOMAIN}, volumes: ['${ROOT}a:/a'], ports: ['$PORT:80']}
  b: {image: x, deploy: {placement: {constraints: ['node.labels.a == x${TIER:?which?}']}}}`,
			says: lines("warning unset-variable 2 --set PORT=", "error unset-variable 3 which?")},
		{name: "an overridden value bears on nothing", files: "services: {a: {image: x, scale: $N}}\n-- b.yml --\nservices: {a: {scale: 2}}", want: lines("a x2")},
		{name: "a label that a rule looks for", files: "a: {image: x, labels: {role: 'db$ROLE', site: $DOMAIN, 'AFF:container_label_ne': role=db}}", says: lines("warning unset-variable 1 ROLE")},
		{name: "a template's values", files: "-- a.yml.tpl --\na:\n  image: x{{ .Values.TAG }}\n  scale: 1{{ .Values.N }}\n{{ if .Values.MORE }}b: {image: x}{{ end }}",
			says: lines("warning unset-variable 3 N", "warning unset-variable 4 MORE")},
		{name: "growth", flags: "A=" + strings.Repeat("x", 1<<20), files: "services: {a: {image: " + strings.Repeat("$A", 20) + "}}", says: lines("error limit 1")},
	})
}

func TestPreferencesNest(t *testing.T) {
	fsys, names := files(`
services: {web: {image: x, deploy: {replicas: 4, placement: {preferences: [{spread: node.labels.site}, {spread: node.labels.rack}]}}}}
-- hosts.yaml --
hosts:
  a1: {count: 3, labels: {site: a, rack: '1'}}
  a2: {labels: {site: a, rack: '2'}}
  b1: {labels: {site: b, rack: '1'}}
  b2: {count: 3, labels: {site: b, rack: '2'}}`)
	result := berth.Run(t.Context(), fsys, berth.Request{Inputs: names, Strict: true})
	if result.Plan == nil {
		t.Fatal(result.Diagnostics)
	}
	var racks string
	for _, host := range hostsByService(result.Plan, "")["web"] {
		racks += host[:2] + " "
	}
	if racks != "a1 a2 b1 b2 " {
		t.Errorf("web is in the racks %s", racks)
	}
}
