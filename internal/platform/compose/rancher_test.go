package compose_test

import "testing"

func TestRancherServices(t *testing.T) {
	checkReadings(t, []reading{
		{name: "two files of different versions, with catalog defaults", flags: "MEM=2g", files: `
version: '2'
services:
  web: {image: x, mem_reservation: $MEM, ports: ['80:8080', '53:53/UDP']}
external_services: {db: {hostname: db.example}}
-- rancher-compose.yml --
.catalog: {questions: [{variable: N, default: 3}, {variable: MEM, default: 1g}]}
web: {scale: "${N}", milli_cpu_reservation: 250, ports: ['80:8080']}`,
			want: lines("web x3 cpu=0.25 memory=2G :80/tcp :53/udp")},
		{name: "version 1 drops memory and reads scale 0 as 1", files: "web:\n  image: x\n  mem_reservation: 1g\n  scale: 0\ndns: {image: rancher/dns-service}",
			want: lines("web x1"), says: lines("warning ignored-key 3 drops mem_reservation", "warning ignored-key 4 scale 0")},
		{name: "sidekicks add up and bring their rules", files: `
version: '2'
services:
  app: {image: x, scale: 2, mem_reservation: 1g, labels: {io.rancher.sidekicks: ' data , log'}}
  data: {image: x, mem_reservation: 512m, ports: ['9000-9001:90-91'], labels: ['AFF:host_label=Disk=SSD']}
  log: {image: x, volumes_from: ['data:ro'], network_mode: 'container:app'}`,
			want: lines("app x2 memory=1.5G :9000/tcp :9001/tcp", "app must run on hosts with disk=ssd")},
		{name: "bad sidekicks", files: "a: {image: x, labels: {io.rancher.sidekicks: 'data,dta'}}\nb: {image: x, labels: {io.rancher.sidekicks: data}}\ndata: {image: x}\nc: {image: x, volumes_from: [a]}",
			says: lines(`error sidekick 1 did you mean "data"`, "error sidekick 2 both a and b", "error sidekick 4 c shares with a")},
		{name: "sharing in a circle", files: "a: {image: x, volumes_from: [b], labels: {io.rancher.sidekicks: b}}\nb: {image: x, volumes_from: [a]}",
			says: lines("error cycle 1")},
		{name: "a bare port is one a host, and a balancer's is itself", files: "a: {image: x, scale: 2, ports: [80]}\nlb: {image: rancher/load-balancer-service, ports: [81]}",
			want: lines("a x2", "lb x1 :81/tcp", "no two a units may share a host")},
		{name: "a bound address needs a host that lists it", files: "a: {image: x, ports: ['192.0.2.7:80:80']}\n-- hosts.yaml --\nhosts: {h1: {labels: {io.rancher.scheduler.ips: '192.0.2.6, 192.0.2.7'}}, h2: {}}",
			want: lines("a x1 192.0.2.7:80/tcp", "a must run on hosts with host=h1")},
		{name: "bad ports", files: "a:\n  image: x\n  ports:\n  - 70000:80\n  - 80-82:80-81\n  - 80: 80\n  - 80-82:80",
			says: lines("error bad-value 4 65535", "error bad-value 5 differ in length", "error bad-value 6 no space", "error bad-value 7 out of a range")},
		{name: "extends across files", files: `
a: {extends: {file: lib/base.yml, service: base}, labels: {'AFF:host_label': pool=a}}
-- (lib/base.yml) --
root: {image: x, scale: 2, labels: ['AFF:host_label=pool=b', 'AFF:host_label_ne=old=true']}
base: {extends: {service: root}}`,
			want: lines("a x2", "a must run on hosts with pool=a", "a must not run on hosts with old=true")},
		{name: "a file that is only extended", files: "a: {extends: {file: common.yml, service: base}}\n-- common.yml --\nbase: {image: x}",
			want: lines("a x1"), says: lines("warning unused-file 1")},
		{name: "extends gone wrong", files: "a: {image: x, extends: {service: b}}\nb: {image: x, extends: {service: a}}\nc: {image: x, extends: {file: no.yml, service: a}}",
			says: lines("error cycle 2", "error missing-file 3")},
		{name: "a version that Rancher cannot read", files: "version: '3'\nservices: {a: {image: x, labels: {io.rancher.scheduler.global: 'true'}}}",
			says: lines("error dialect 1 version: '2'")},
		{name: "a broken file stops the others", files: "version: '2'\nservices:\n\ta: {image: x}\n-- rancher-compose.yml --\na: {scale: 2}", says: lines("error syntax 3 tab")},
	})
}

func TestRancherRules(t *testing.T) {
	checkReadings(t, []reading{
		{name: "every form", files: `
db: {image: x, scale: 2, labels: {Role: DB, ha: yes}}
a:
  image: x
  labels:
    AFF:host_label: k=v,,j=w
    AFF:host_label_ne: n=1
    AFF:host_label_soft: s=1
    AFF:host_label_soft_ne: s=2
    AFF:container_label: role=db
    AFF:container_label_soft_ne: ha=true
    AFF:container_ne: shop-db-2
    AFF:container_soft: SHOP-db-1`,
			want: lines("db x2", "a x1", "a must run on hosts with k=v", "a must run on hosts with j=w", "a must not run on hosts with n=1",
				"a should run on hosts with s=1", "a should not run on hosts with s=2", "a must share a host with db", "a should not share a host with db",
				"a must not share a host with db/1", "a should share a host with db/0")},
		{name: "rules in the environment", files: "db: {image: x, labels: {role: db}}\na: {image: x, environment: {'constraint:k==v': '', 'affinity:role!=~db': '', 'affinity:container==shop-db-1': ''}}",
			want: lines("db x1", "a x1", "a must run on hosts with k=v", "a should not share a host with db", "a must share a host with db/0")},
		{name: "macros see their own stack, labels see all", flags: "Red blue", files: `
a:
  image: x
  labels:
    lone: 'true'
    AFF:container_label_ne: lone=true
    AFF:host_label: owner=$${stack_name}
b: {image: x, labels: {'AFF:container_label': io.rancher.stack_service.name=a}}`,
			want: lines("Red/a x1", "Red/b x1", "blue/a x1", "blue/b x1", "no two units of Red/a or blue/a may share a host", "Red/a must run on hosts with owner=red",
				"Red/b must share a host with Red/a", "blue/a must run on hosts with owner=blue", "blue/b must share a host with blue/a"),
			says: lines("warning never-matches 6 capitals")},
		{name: "a macro with capitals", files: "Web: {image: x, labels: {'AFF:host_label': 'for=$${service_name}'}}", says: lines("warning never-matches 1 capitals of Web")},
		{name: "a sidekick's label counts though its primary has another value", files: "a: {image: x, labels: {role: a, io.rancher.sidekicks: s}}\ns: {image: x, labels: {role: s}}\nb: {image: x, labels: {'AFF:container_label_ne': role=s}}",
			want: lines("a x1", "b x1", "b must not share a host with a")},
		{name: "one dollar sign", files: "a:\n  image: x\n  labels:\n  - AFF:container_label_ne=io.rancher.stack_service.name=${stack_name}/$service_name",
			want: lines("a x1", "no two a units may share a host"), says: lines("warning single-dollar 4 $${stack_name}", "warning single-dollar 4 $${service_name}")},
		{name: "an affinity to oneself", files: "a: &s {image: x, labels: {'AFF:container_label': 'io.rancher.stack.name=$${stack_name}'}}\nb: *s",
			want: lines("a x1", "b x1", "all units of a or b must share one host"), says: lines("warning never-starts 1 a can never", "warning never-starts 1 b can never")},
		{name: "a cycle", files: "a: {image: x, labels: {is: a, 'AFF:container_label': is=b}}\nb: {image: x, labels: {is: b, 'AFF:container_label': is=a}}",
			want: lines("a x1", "b x1", "a must share a host with b", "b must share a host with a"), says: lines("warning never-starts 1 waits for b", "warning never-starts 2 waits for a")},
		{name: "a chain starts", files: "a: {image: x, labels: {'AFF:container_label': is=b}}\nb: {image: x, labels: {is: b, 'AFF:container_label': is=c}}\nc: {image: x, labels: {is: c}}"},
		{name: "a partner in an unseen stack", files: "a: {image: x, labels: {'AFF:container_label': role=db}}", want: lines("a x1"), says: lines("warning never-starts 1 cannot see")},
		{name: "a global service", files: `
a:
  image: x
  labels:
    io.rancher.scheduler.global: 'TRUE'
    AFF:host_label_soft: k=v
    AFF:container_label_ne: k=v
    AFF:host_label_ne: k=$${stack_name}`,
			want: lines("a global", "a must run on hosts with k=v", "a must not run on hosts with k=${stack_name}"),
			says: lines("warning global-service 5 hard rule", "warning global-service 6 ignores", "warning unexpanded-macro 7")},
		{name: "require_any", files: "a: {image: x, labels: {Team: ops}}\nb: {image: x, labels: {gpu: any}}\nc: {image: x, labels: {team: dev}}\n-- hosts.yaml --\nhosts: {h1: {labels: {io.rancher.scheduler.require_any: 'team=dev, GPU, team=ops'}}, h2: {}}",
			want: lines("a x1", "b x1", "c x1", "c must not run on hosts with host=h1")},
		{name: "labels that do not do what they seem to", files: `
Db: {image: x}
a:
  image: x
  labels:
  - AFF:not_host_label=k=v
  - AFF:host_label:k=v
  - io.rancher.schedular.global=true
  - AFF:host_label_soft=k=v, j=w
  - AFF:host_label_ne=k
  - AFF:host_label=k=
  - AFF:volumes=data
  - AFF:container_ne=shop-Db-1
  - AFF:host_label_ne_soft=k=v
  - tenant=$${stack_name}`,
			says: lines("warning ignored-label 5 host_label_ne", "warning missing-space 6 host_label=k=v", "warning ignored-label 7 scheduler.global", "warning never-matches 8 spaces",
				"warning never-matches 9 no value", "error bad-value 10", "warning never-matches 12 capitals", "warning ignored-label 13 _soft_ne", "warning unexpanded-macro 14")},
		{name: "no space, alone", files: "a:\n  image: x\n  labels:\n    AFF:host_label:k=v", says: lines("error missing-space 4 host_label: k=v")},
		{name: "no space, among others", files: "a:\n  image: x\n  labels:\n    role: a\n    AFF:host_label:k=v\n    b: c", says: lines("error missing-space 5 host_label: k=v")},
	})
}

func TestTemplates(t *testing.T) {
	const head = "-- docker-compose.yml.tpl --\n"
	checkReadings(t, []reading{
		{name: "diagnostics keep the template's lines", flags: "N=2 OFF=", files: head + `{{- if .Values.OFF }}
gone:
  image: x
{{- end }}
{{- range $i := until (atoi .Values.N) }}
w{{ $i }}:
  image: x
  scale: 0
{{- end }}
z: {image: "{{ .Values.TAG | default "x" }}", labels: {io.rancher.sidekick: a}}`,
			want: lines("w0 x1", "w1 x1", "z x1"), says: lines("warning ignored-key 8 w0", "warning ignored-key 8 w1", "warning ignored-label 10")},
		{name: "volumes to follow", files: "a: {image: x, labels: {'AFF:volumes': data}}\nb: {image: x, labels: {'AFF:volumes': data, 'AFF:host_label': k=v}}", says: lines("warning not-understood 1 add a host_label")},
		{name: "each stack is rendered anew", flags: "big small", files: head + `a: {image: x, scale: {{ if eq .Stack.Name "big" }}3{{ else }}1{{ end }} }`, want: lines("big/a x3", "small/a x1")},
		{name: "a template's own questions", files: "a: {image: x}\n-- rancher-compose.yml --\n.catalog: {questions: [{variable: HA, default: true}]}\n{{ if eq .Values.HA \"true\" }}\na: {scale: 3}\n{{ end }}", want: lines("a x3")},
		{name: "a template under a plain name", files: "version: '2'\nservices:\n{{ range until 1 }}\n  a: {image: x}\n{{ end }}", want: lines("a x1")},
		{name: "a broken Swarm file is no template", files: "services:\n  a:\n    hostname: a{{.Task.Slot}}\n    image: x: y", says: lines("error syntax 4")},
		{name: "notemplating", files: "# notemplating\na: {image: x, command: '{{ oops }}'}", want: lines("a x1")},
		{name: "an unknown function", files: "a:\n  image: x\n  command: '{{ oops }}'", says: lines(`error template 3 "oops" not defined`)},
		{name: "a silent loop", files: head + "\n{{ range 99999999999 }}{{ end }}", says: lines("error limit 2 steps")},
		{name: "nested loops", files: head + "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}", says: lines("error limit 1")},
		{name: "recursion", files: head + `{{ define "a" }}{{ template "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`, says: lines("error limit 1")},
		{name: "doubling", files: head + `{{ $s := "x" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`, says: lines("error limit 1 MiB")},
		{name: "wide fields", files: head + `{{ range 999 }}{{ $s := printf "%999999d" 1 }}{{ end }}`, says: lines("error limit 1 MiB")},
	})
}
