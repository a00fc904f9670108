package compose_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestCurrentCompose(t *testing.T) {
	checkReadings(t, []reading{
		{name: "ports are the host's, with their addresses", files: `
name: n
services:
  a: {image: x, ports: ['127.0.0.1:53:53/udp', {target: 1, published: '81', host_ip: '::1'}, '80']}
  b: {image: x, ports: ['127.0.0.2:53:53/udp']}`,
			want: lines("a x1 127.0.0.1:53/udp ::1:81/tcp", "b x1 127.0.0.2:53/udp")},
		{name: "two services with one port", files: "name: n\nservices:\n  a: {image: x, ports: ['80:80']}\n  b: {image: x, ports: ['127.0.0.1:80:80']}", says: lines("warning port-taken 4 a and b")},
		{name: "a scaled service with a fixed port", files: "services:\n  a: {image: x, scale: 2, ports: ['80:80']}\n  b: {image: x, scale: 3, ports: ['90-92:80']}\n  c: {image: x, scale: 3, ports: ['70-71:80']}",
			want: lines("a x2 :80/tcp", "b x3", "c x3", "no host may hold more than 2 c units"), says: lines("warning scaled-port 2 80/tcp", "warning scaled-port 4 70/tcp")},
		{name: "a container's name is for one", files: "services:\n  a: {image: x, container_name: aa, scale: 2}\n  b: {image: x, container_name: bb, scale: 1}", says: lines("error bad-value 2 container_name")},
		{name: "platform", files: "services: {a: {image: x, platform: linux/arm64/v8}, b: {image: x, platform: linux}, c: {image: x, platform: amd64}}\nNODES",
			want: lines("a x1", "b x1", "c x1", "a must not run on hosts with node.platform.arch=x86_64", "c must not run on hosts with node.platform.arch=aarch64")},
		{name: "sharing keeps services together", files: "services: {a: {image: x}, b: {image: x, volumes_from: ['a:ro'], network_mode: 'service:a'}}",
			want: lines("a x1", "b x1", "b must share a host with a", "b must share a host with a")},
		{name: "a dependency whose profile is off", flags: "COMPOSE_PROFILES=", files: "services:\n  a: {image: x, depends_on: [b]}\n  b: {image: x, profiles: [p]}", says: lines("error profile-off 2 a depends on b")},
	})
}

func TestIncludeGoneWrong(t *testing.T) {
	var chain, doubling string
	for i := range 210 {
		chain += fmt.Sprintf("\n-- (%d.yml) --\ninclude: [%d.yml]", i, i+1)
	}
	for i := range 40 {
		doubling += fmt.Sprintf("\n-- (%d.yml) --\ninclude: [{path: %d.yml, env_file: %[1]d.env}, {path: %[2]d.yml, env_file: %[1]d.env}]\n-- (%[1]d.env) --\nV%[1]d=1", i, i+1)
	}
	checkReadings(t, []reading{
		{name: "a circle", files: "include: [a.yml]\n-- (a.yml) --\ninclude: [docker-compose.yml]", says: lines("error cycle 1 docker-compose.yml, then a.yml, then docker-compose.yml again")},
		{name: "a circle in a folder", flags: "./", files: "-- (a.yml) --\ninclude: [b.yml]\n-- (b.yml) --\ninclude: [a.yml]", says: lines("error cycle 1")},
		{name: "no such file", files: "include:\n- no.yml\n- oci://example/a\n- {pth: a.yml}", says: lines("error missing-file 2 no.yml", "error missing-file 3 network", `error unknown-key 4 "path"`, "error bad-value 4 needs a path")},
		{name: "a broken file", files: "include: [a.yml]\n-- (a.yml) --\nservices:\n\ta: {}", says: lines("error syntax 2 tab")},
		{name: "too deep", files: "include: [0.yml]" + chain, says: lines("error limit 1 levels")},
		{name: "too wide", files: "include: [0.yml]" + doubling + "\n-- (40.yml) --\nservices: {}", says: lines("error limit 1 values")},
	})
}

func TestDotenv(t *testing.T) {
	const service = "services: {a: {image: x, deploy: {replicas: '${N:-1}'}}}\n-- (.env) --\n"
	doubling := "V0=xxxxxxxx"
	for i := range 60 {
		doubling += fmt.Sprintf("\nV%d=${V%d}$V%[2]d", i+1, i)
	}
	checkReadings(t, []reading{
		{name: "--set wins, also inside the file", flags: "M=3", files: "name: n\n" + service + "M=2\nN=$M", want: lines("a x3")},
		{name: "as users save it", files: "name: n\n" + service + "\ufeff# caf\xe9\r\nexport N = \"4\" # four\r\n", want: lines("a x4")},
		{name: "docker stack reads none", files: "version: '3.8'\n" + service + "N=4", want: lines("a x1"), says: lines("warning dialect 2 --dialect compose")},
		{name: "nor is that news once it is settled", flags: "--dialect=swarm", files: "version: '3.8'\n" + service + "N=4", want: lines("a x1")},
		{name: "or where it changes nothing", files: "version: '3.8'\n" + service + "N=1\nPASSWORD=x", want: lines("a x1")},
		{name: "--dialect compose reads it", flags: "--dialect=compose", files: "version: '3.8'\n" + service + "N=4", want: lines("a x4")},
		{name: "with no version it is in doubt", files: service + "N=4", want: lines("a x4"), says: lines("warning dialect 1 --dialect swarm")},
		{name: "Rancher reads none", files: "a: {image: x, scale: 1$N}\n-- (.env) --\nN=4", want: lines("a x1"), says: lines("warning unset-variable 1")},
		{name: "a value that needs the environment", files: "name: n\n" + service + "HOMELY=$HOME\nHASH='$a'\nN=2${HOMELY}", want: lines("a x2"), says: lines("warning unset-variable 2 --set HOME=")},
		{name: "a broken line", files: "name: n\n" + service + "N=2\nSECRET=\"open", says: lines("error syntax 2 NAME=VALUE")},
		{name: "growth", files: "name: n\n" + service + doubling, says: lines("error limit 0")},
		{name: "size", files: "name: n\n" + service + strings.Repeat("#\n", 1<<20), says: lines("error limit 0")},
	})
}

func TestDialectFollowsEvidence(t *testing.T) {
	// Only Rancher reads scale 0 as 1, and only docker stack has ingress ports.
	const two, three = "version: '2'\nservices: {a: {image: x, scale: 0KEYS}}", "version: '3'\nservices: {a: {image: x, ports: ['80:80']KEYS}}"
	with := func(text, keys string) string { return strings.Replace(text, "KEYS", keys, 1) }
	asRancher := func(name, files, flags string) reading {
		return reading{name: name, files: files, flags: flags, want: lines("a x1"), says: lines("warning ignored-key 2 scale 0")}
	}
	checkReadings(t, []reading{
		{name: "version 2 alone", files: with(two, ""), want: lines("a x0"), says: lines("warning dialect 2 --dialect rancher")},
		{name: "version 2, settled", flags: "--dialect=compose", files: with(two, ""), want: lines("a x0")},
		{name: "version 2 with a name", files: with(two, "") + "\nname: n", want: lines("a x0")},
		{name: "version 2, where it makes no difference", files: "version: '2'\nservices: {a: {image: x, scale: 2}}", want: lines("a x2")},
		asRancher("told so", with(two, ""), "--dialect=rancher"),
		asRancher("a label", with(two, ", labels: [io.rancher.container.pull_image=always]"), ""),
		asRancher("a key", with(two, ", health_check: {port: 80}"), ""),
		asRancher("a template", with(two, ", command: '{{ .Values.X }}'"), "X=1"),
		asRancher("its second file", with(two, "")+"\n-- (rancher-compose.yml) --\nversion: '2'", ""),
		asRancher("its hosts", with(two, "")+"\n-- hosts.json --\n{\"data\": [{\"type\": \"host\", \"hostname\": \"h\"}]}", ""),
		{name: "version 3", files: with(three, ""), want: lines("a x1")},
		{name: "version 3 with what docker stack ignores", files: with(three, ", restart: always"), want: lines("a x1 :80/tcp")},
		{name: "the same for a swarm's nodes", files: with(three, ", restart: always") + "\nNODES", want: lines("a x1")},
		{name: "replicas that share a port", files: "services: {a: {image: x, ports: ['80:80'], deploy: {replicas: 2}}}", want: lines("a x2"), says: lines("warning dialect 1 --dialect compose")},
		{name: "told that docker stack reads it", flags: "--dialect=swarm", files: "name: n\nservices: {a: {image: x, ports: !reset []}}", says: lines("error dialect 1 name", "error dialect 2 !reset")},
		{name: "a version 1 file is one mistake to Compose", flags: "--dialect=compose", files: "a: {image: x}\nb: {image: x}", says: lines("error dialect 1 under the key services")},
	})
}

func TestFolders(t *testing.T) {
	scale := func(name string, units int) string {
		return fmt.Sprintf("-- (%s) --\nservices: {a: {image: x, scale: %d}}\n", name, units)
	}
	const copies = "version: '3.8'\nservices: {db: {image: x, deploy: {replicas: '${N:-2}', placement: {max_replicas_per_node: $MOST}}}}\n"
	stacks := "-- (blog/stack.yml) --\n" + strings.ReplaceAll(copies, "$MOST", "1") + "-- (shop/stack.yml) --\n" + strings.ReplaceAll(copies, "$MOST", "2")
	checkReadings(t, []reading{
		{name: "an override follows its base", flags: "./", files: scale("docker-compose.override.yaml", 5) + scale("docker-compose.yml", 2), want: lines("a x5")},
		{name: "under any name", flags: "./", files: scale("stack.prod.yml", 5) + scale("stack.yml", 2), want: lines("a x5")},
		{name: "Compose reads one base", flags: "./", files: scale("compose.yaml", 2) + scale("docker-compose.yml", 5), want: lines("a x2"), says: lines("warning unused-file 0 docker-compose.yml")},
		{name: "variants", flags: "./", files: scale("compose.yaml", 1) + scale("compose.dev.yaml", 2) + scale("compose.prod.yaml", 3), want: lines("a x3"), says: lines("warning merged-files 1")},
		{name: "one variant", flags: "./", files: scale("compose.yaml", 1) + scale("compose.prod.yaml", 3), want: lines("a x3"), says: lines("warning merged-files 1 compose.prod.yaml")},
		{name: "COMPOSE_FILE chooses", flags: "./", files: scale("compose.yaml", 1) + scale("compose.dev.yaml", 2) + scale("compose.prod.yaml", 3) + "-- (.env) --\nCOMPOSE_FILE=compose.yaml:compose.dev.yaml",
			want: lines("a x2"), says: lines("warning unused-file 0 compose.prod.yaml")},
		{name: "an included file is read once, with its own variables", flags: "./", files: "-- (a.yml) --\nservices: {a: {image: x, scale: $N}}\n-- (main.yml) --\ninclude: [{path: a.yml, env_file: a.env}]\n-- (a.env) --\nN=3", want: lines("a x3")},
		{name: "other tools' files", flags: "./", files: scale("compose.yaml", 2) + "-- (action.yml) --\nname: x\nruns: {using: docker, image: Dockerfile}\n-- (ci.yml) --\nservices: [docker]\n-- (values.yml) --\napp: {image: x}",
			want: lines("a x2"), says: lines("warning unused-file 0 action.yml, ci.yml and values.yml")},
		{name: "two folders are two stacks", flags: "shop/ blog/ N=4 blog/N=3", files: stacks,
			want: lines("blog/db x3", "shop/db x4", "no two blog/db units may share a host", "no host may hold more than 2 shop/db units")},
		{name: "a value for one copy", flags: "red blue MOST=1 red/N=3", files: copies, want: lines("red/db x3", "blue/db x2", "no two red/db units may share a host", "no two blue/db units may share a host")},
		{name: "a value for no stack", flags: "shop/ blog/ blgo/N=3 blog/M=1", files: stacks, says: lines("error usage 0 blog and shop", "warning unused-flag 0 blog/M")},
		{name: "a file of neither", flags: "shop/ blog/", files: stacks + "-- extra.yml --\nservices: {db: {image: y}}", says: lines("error usage 0 none of them")},
		{name: "copies of two", flags: "shop/ blog/ red", files: stacks, says: lines("error usage 0 --stack")},
		{name: "two of one name", flags: "a/x/ b/x/", files: scale("a/x/c.yml", 1) + scale("b/x/c.yml", 1), says: lines("error usage 0 both be the stack x")},
		{name: "two platforms", flags: "shop/ blog/ old/", files: stacks + "-- (old/docker-compose.yml) --\na: {image: x}", says: lines("error dialect 0 cannot share hosts")},
		{name: "one ingress port", flags: "a/ b/", files: "-- (a/s.yml) --\nversion: '3'\nservices: {web: {image: x, ports: ['80:80']}}\n-- (b/s.yml) --\nversion: '3'\nservices: {web: {image: x, ports: ['80:81']}}",
			says: lines("error port-taken 2 a/web and b/web")},
	})
}
