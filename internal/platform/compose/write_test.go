package compose_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// pinned is the outcome of -o compose, with the written files below out/.
type pinned struct {
	*berth.Result
	fsys fstest.MapFS
}

func pinFiles(t *testing.T, text string, request berth.Request) pinned {
	t.Helper()
	request.Output = "compose"
	p := run(t, text, request)
	if p.Plan == nil || p.Files == nil {
		t.Fatalf("%s: %v", p.Status, p.Diagnostics)
	}
	for _, file := range p.Files {
		p.fsys["out/"+file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return p
}

func (p pinned) text(name string) string { return string(p.fsys["out/"+name].Data) }

func (p pinned) warns(code string) bool { return p.says(code) != "" }

var ourLabel = regexp.MustCompile(`(berth\.\S+)=(true|false)`)

// labelledHosts gives each host's labels once the script has run.
func (p pinned) labelledHosts() map[string]map[string]string {
	hosts := map[string]map[string]string{}
	for _, host := range p.Problem.Hosts {
		hosts[host.Name] = map[string]string{}
		maps.Copy(hosts[host.Name], host.Labels)
		for line := range strings.Lines(p.text("label-hosts.sh")) {
			if slices.Contains(strings.Fields(line), host.Name) {
				for _, label := range ourLabel.FindAllStringSubmatch(line, -1) {
					hosts[host.Name][label[1]] = label[2]
				}
			}
		}
	}
	return hosts
}

func hostsByService(plan *model.Plan, prefix string) map[string][]string {
	hosts := map[string][]string{}
	for _, unit := range plan.Units {
		if name, ok := strings.CutPrefix(unit.Application, prefix); ok {
			hosts[name] = slices.Sorted(slices.Values(append(hosts[name], unit.Host)))
		}
	}
	return hosts
}

// checkRoundTrip reads a written stack again, without the rules and resources
// that shaped the plan. A soft rule lures the units to each host in turn, so only
// the pins can hold them.
func (p pinned) checkRoundTrip(t *testing.T, folder, prefix string) {
	t.Helper()
	hosts := map[string]any{}
	for name, labels := range p.labelledHosts() {
		hosts[name] = map[string]any{"labels": labels}
	}
	for lure := range hosts {
		p.fsys["labelled.json"] = &fstest.MapFile{}
		p.fsys["labelled.json"].Data, _ = json.Marshal(map[string]any{"hosts": hosts, "rules": []any{map[string]any{"affinity": "*", "hosts": lure, "soft": 1000}}})
		again := berth.Run(t.Context(), p.fsys, berth.Request{Inputs: []string{"out/" + folder, "labelled.json"}})
		if again.Plan == nil {
			t.Fatalf("%s: %v %v", again.Status, again.Diagnostics, again.Conflict)
		}
		if diff := cmp.Diff(hostsByService(p.Plan, prefix), hostsByService(again.Plan, "")); diff != "" {
			t.Errorf("lured to %s, -planned +read again:\n%s", lure, diff)
		}
		for _, d := range again.Diagnostics {
			if d.Code == "single-dollar" || d.Code == "never-starts" {
				t.Errorf("the written files still have a fault: %s", d.Text)
			}
		}
	}
}

const fourHosts = `
-- hosts.yaml --
hosts:
  h1: {labels: {pool: a}}
  h2: {labels: {pool: a}}
  h3: {labels: {pool: a}}
  h4: {labels: {pool: b}}
`

var exactStacks = map[string]string{
	"rancher with shared labels": `
# The shop.
web:
  image: x # pinned elsewhere
  labels: &shared
    AFF:host_label: pool=a
db: {image: x, labels: *shared}
copy: {extends: {service: web}}
agent: {image: x, labels: [io.rancher.scheduler.global=true]}
-- rancher-compose.yml --
web: {scale: 2}
db: {scale: 2}` + fourHosts + `rules: [{anti-affinity: web}, {affinity: db}, {anti-affinity: copy, with: [web, db]}, {anti-affinity: agent, hosts: h2}]`,

	"rancher with faults to mend": `
-- docker-compose.yml.tpl --
# The shop.
version: '2'
services:
{{- range until 2 }}
  w{{ . }}:
    image: x # pinned elsewhere
    command: '{{ "{{" }} kept }}'
    labels:
    - AFF:container_label=io.rancher.stack.name=${stack_name}
    - AFF:container_label_soft_ne=io.rancher.stack_service.name=${stack_name}/w0
{{- end }}` + fourHosts,

	"swarm with an override": `
# The shop.
version: '3.3'
x-unused: &deploy
  placement: {constraints: [node.labels.pool == a]}
services:
  web:
    image: x # pinned elsewhere
    deploy: *deploy
  db: {image: x, deploy: *deploy}
  cache: {image: x}
  agent: {image: x, deploy: {mode: global}}
-- a-prod.yml --
version: '3.3'
services:
  web: {deploy: {replicas: "${N:-4}"}}` + fourHosts + `rules: [{anti-affinity: web, max: 2}, {anti-affinity: [web, agent], hosts: h2}]`,

	"current Compose with extends": `
# The shop.
services:
  web:
    image: x # pinned elsewhere
    scale: 2
  job: {extends: web}` + fourHosts + `rules: [{anti-affinity: "*"}]`,
}

func TestPinnedFilesGiveTheSameHosts(t *testing.T) {
	for name, text := range exactStacks {
		t.Run(name, func(t *testing.T) {
			p := pinFiles(t, text, berth.Request{})
			if p.warns("inexact-pin") || !p.warns("no-failover") {
				t.Errorf("wrong warnings: %v", p.Diagnostics)
			}
			if first := string(p.Files[0].Data); !strings.Contains(first, "# The shop.") || !strings.Contains(first, "image: x # pinned elsewhere") {
				t.Errorf("comments were lost:\n%s", first)
			}
			p.checkRoundTrip(t, "shop", "")
		})
	}
}

func TestReplanningTakesLabelsAway(t *testing.T) {
	p := pinFiles(t, `web: {image: x}`+fourHosts+`rules: [{affinity: web, hosts: h3}]
-- old.yaml --
hosts: {h2: {labels: {berth.shop.web: 'true'}}}
-- (plan.json) --
{"version": 1, "units": {"web/0": {"host": "h1"}}}`, berth.Request{Previous: "plan.json"})
	for host, want := range map[string]string{"h1": "false", "h2": "false", "h3": "true", "h4": ""} {
		if got := p.labelledHosts()[host]["berth.shop.web"]; got != want {
			t.Errorf("%s gets %q, want %q", host, got, want)
		}
	}
}

func TestStartFirstNeedsSomewhereToGo(t *testing.T) {
	const hosts = "\n-- hosts.yaml --\nhosts: {n: {count: 2, resources: {memory: 4G}}}"
	for service, stuck := range map[string]bool{
		"deploy: {ORDER, replicas: 2, placement: {max_replicas_per_node: 1}}":           true,
		"deploy: {ORDER, replicas: 1, placement: {max_replicas_per_node: 1}}":           false,
		"deploy: {ORDER, replicas: 2, resources: {reservations: {memory: 3G}}}":         true,
		"deploy: {ORDER, replicas: 2, resources: {reservations: {memory: 1G}}}":         false,
		"deploy: {ORDER, mode: global}, ports: [{target: 1, published: 1, mode: host}]": true,
		"deploy: {ORDER, mode: global}, ports: ['1:1']":                                 false,
	} {
		fsys, names := files("services: {a: {image: x, " + strings.Replace(service, "ORDER", "update_config: {order: start-first}", 1) + "}}" + hosts)
		if p := (pinned{Result: berth.Run(t.Context(), fsys, berth.Request{Inputs: names})}); p.Plan == nil || p.warns("stuck-update") != stuck {
			t.Errorf("%s: %s, %v", service, p.Status, p.Diagnostics)
		}
	}
}

func needProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("%s is not installed", name)
	}
}

func (p pinned) save(t *testing.T) (folder string) {
	t.Helper()
	folder = t.TempDir()
	if err := os.CopyFS(folder, p.fsys); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(folder, "out")
}

// runScript runs label-hosts.sh with a stand-in for one program, and gives what that logged.
func (p pinned) runScript(t *testing.T, program, standIn string) string {
	t.Helper()
	folder := p.save(t)
	if err := os.WriteFile(filepath.Join(folder, program), []byte("#!/bin/sh\n"+standIn), 0o755); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("sh", "label-hosts.sh")
	command.Dir = folder
	command.Env = []string{"PATH=" + folder + string(os.PathListSeparator) + os.Getenv("PATH"), "RANCHER_URL=api/", "RANCHER_ACCESS_KEY=key", "RANCHER_SECRET_KEY=secret"}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	log, err := os.ReadFile(filepath.Join(folder, "log"))
	if err != nil {
		t.Fatal(err)
	}
	return string(log)
}

const oddName = `it's$(false);"x"`

func TestSwarmScriptLabelsNodes(t *testing.T) {
	needProgram(t, "sh")
	p := pinFiles(t, fmt.Sprintf("services: {Web: {image: x, deploy: {mode: replicated}}}\n-- hosts.yaml --\nhosts: {%q: {}}", oddName), berth.Request{})
	if got, want := p.runScript(t, "docker", `printf '%s|' "$@" >>log`), "node|update|--label-add|"+p.pinLabel()+"=true|"+oddName+"|"; got != want {
		t.Errorf("docker got %s, want %s", got, want)
	}
}

func TestRancherScriptKeepsOtherLabels(t *testing.T) {
	needProgram(t, "sh")
	needProgram(t, "jq")
	p := pinFiles(t, fmt.Sprintf(`web: {image: x}
-- hosts.yaml --
hosts: {%q: {}}
-- (out/hosts.json) --
{"data": [{"id": "1h1", "hostname": %[1]q, "agentState": "disconnected"}, {"id": "1h2", "hostname": %[1]q}]}`, oddName), berth.Request{})
	got := p.runScript(t, "curl", `grep -q key:secret || exit 1
for url; do body=${last-}; last=$url; done
case "$*" in
*PUT*) echo "$url $body" >>log ;;
*api/hosts/1h2) echo '{"labels": {"pool": "a"}}' ;;
*) cat hosts.json ;;
esac`)
	if want := `api/hosts/1h2 {"labels":{"pool":"a","berth.shop.web":"true"}}` + "\n"; got != want {
		t.Errorf("curl got %s, want %s", got, want)
	}
}

// pinLabel is the first node label of berth's that the stack asks for.
func (p pinned) pinLabel() string {
	return regexp.MustCompile(`berth\.shop\.\w+\.[0-9a-f]{8}`).FindString(p.text("shop/docker-compose.yml"))
}

func TestSwarmScriptUsesIdsAndTakesNoLabelAway(t *testing.T) {
	needProgram(t, "sh")
	stale := strings.Replace(node("big", "worker", "x86_64", 8), `"id-big"`, `"old"`, 1)
	p := pinFiles(t, `services: {web: {image: x, deploy: {replicas: 2, placement: {max_replicas_per_node: 1}}}}
NODES`+strings.Replace(stale, "ready", "down", 1)+`-- (plan.json) --
{"version": 1, "units": {"web/0": {"host": "arm"}, "web/1": {"host": "big"}}}`, berth.Request{Previous: "plan.json", Drain: []string{"arm"}})
	want := p.pinLabel() + "=true id-big\n" + p.pinLabel() + "=true id-m\n"
	if before := pinFiles(t, "services: {web: {image: x, deploy: {replicas: 2}}}\nNODES", berth.Request{Down: []string{"m"}}); before.pinLabel() == p.pinLabel() {
		t.Errorf("%s and %s have one label, so a node that is left would still match", before.where(), p.where())
	}
	if got := p.runScript(t, "docker", `echo "$4 $5" >>log`); got != want {
		t.Errorf("docker got\n%swant\n%s", got, want)
	}
}
