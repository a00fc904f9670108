package compose_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// tasks lists tasks given as "NAME NODE", or with their desired and current states after that.
func tasks(rows ...string) string {
	text := "\n-- (tasks.json) --\n"
	for _, row := range rows {
		fields := append(strings.Fields(row), "Running", "Running")
		text += fmt.Sprintf(`{"ID": "t", "Name": %q, "Node": %q, "DesiredState": %q, "CurrentState": "%s 2 hours ago"}`+"\n", fields[0], strings.Trim(fields[1], "-"), fields[2], fields[3])
	}
	return text
}

func TestTasksSayWhereUnitsAre(t *testing.T) {
	const stack = "services: {web_ui: {image: x, deploy: {replicas: 2}}, agent: {image: x, deploy: {mode: global, placement: {constraints: [node.role == manager]}}}}\nNODES"
	for name, rows := range map[string][]string{
		"under the folder's name": {"shop_web_ui.1 arm", "shop_web_ui.3 arm", "shop_agent.id-m m"},
		"under another":           {"my_prod_web_ui.1 arm", "my_prod_web_ui.3 arm", "my_prod_agent.id-m m"},
		"by the nodes' ids":       {"shop_web_ui.1 id-arm", "shop_web_ui.3 id-arm", "shop_agent.id-m id-m"},
		"with history and an update": {"shop_web_ui.1 big Running Starting", "shop_web_ui.1 arm", "shop_web_ui.2 m Remove Running", "shop_web_ui.3 arm Ready Ready",
			"shop_web_ui.3 big Shutdown Failed", "shop_web_ui.4 - Running Pending", "shop_agent.id-m m", "shop_agent.id-big big Shutdown Shutdown"},
	} {
		const want = "agent/m@m web_ui/0@arm web_ui/2@arm"
		for _, request := range []berth.Request{{Previous: "tasks.json"}, {Command: berth.Check, Plan: "tasks.json"}} {
			if p := run(t, stack+tasks(rows...), request); p.where() != want || len(p.Changes)+len(p.Violations)+len(p.Diagnostics) > 0 {
				t.Errorf("%s, %s: %s, with %v %v %v", name, request.Command, p.where(), p.Changes, p.Violations, p.Diagnostics)
			}
		}
	}
}

func TestTasksOfSeveralStacks(t *testing.T) {
	const stack = "services: {web: {image: x}}\nNODES"
	listing := tasks("red_web.1 arm", "red_old.1 arm", "blue_web.1 m", "grey_web.1 big")
	p := run(t, stack+listing, berth.Request{Previous: "tasks.json", Stacks: []string{"red", "blue"}})
	if p.where() != "blue/web/0@m red/web/0@arm" || len(p.Changes) != 1 || p.Changes[0].Unit != "red/old/0" || !strings.Contains(p.says("outside-service"), "grey_web") {
		t.Errorf("%s, with %v %v", p.where(), p.Changes, p.Diagnostics)
	}
	// A new customer gets no host that another has, whether one is listed or many.
	if p := run(t, stack+listing, berth.Request{Previous: "tasks.json", Stacks: []string{"new"}, StackPerHost: true}); p.Status != model.Infeasible {
		t.Errorf("with every host taken: %s", p.where())
	}
	if p := run(t, stack+tasks("red_web.1 big", "red_web.2 m"), berth.Request{Previous: "tasks.json", Stacks: []string{"new"}, StackPerHost: true}); !strings.Contains(p.where(), "new/web/0@arm") {
		t.Errorf("with one host free: %s %v", p.where(), p.Diagnostics)
	}
}

func TestTasksGoWithANativeDeployment(t *testing.T) {
	if p := run(t, "-- site.yaml --\nberth: 1\napplications: {web: {}}\nNODES"+tasks("any_web.1 arm"), berth.Request{Previous: "tasks.json"}); p.where() != "web/0@arm" || len(p.Changes) > 0 {
		t.Errorf("%s %v", p.where(), p.Diagnostics)
	}
}

func TestServicesOutsideTheFilesTakeRoom(t *testing.T) {
	inspected := func(name, mode string, gigabytes int, more string) string {
		return fmt.Sprintf(`{"Spec": {"Name": %q, "Mode": %s, "TaskTemplate": {"Resources": {"Reservations": {"MemoryBytes": %d}}}%s}}`+"\n", name, mode, int64(gigabytes)<<30, more)
	}
	const stack = "version: '3.8'\nservices: {web: {image: x, ports: ['80:80'], deploy: {resources: {reservations: {memory: 5G}}}}}\nNODES-- services.json --\n"
	one, two := `{"Replicated": {"Replicas": 1}}`, `{"Replicated": {"Replicas": 2}}`
	services := stack + inspected("shop_web", one, 5, "") + inspected("blog_db", two, 4, "") + inspected("blog_idle", one, 0, "")
	listing := tasks("shop_web.1 big", "blog_db.1 m", "blog_db.2 arm", "blog_idle.1 m")

	if p := run(t, services+listing, berth.Request{Previous: "tasks.json"}); p.where() != "blog_db/0@m blog_db/1@arm web/0@big" || len(p.Diagnostics) > 0 {
		t.Errorf("as it runs: %s %v", p.where(), p.Diagnostics)
	}
	if p := run(t, services+listing, berth.Request{Previous: "tasks.json", Down: []string{"big"}}); p.Status != model.Infeasible {
		t.Errorf("web found room that blog_db holds: %s", p.where())
	}
	if p := run(t, services+listing, berth.Request{Previous: "tasks.json", Down: []string{"m"}}); p.where() != "blog_db/0@arm blog_db/1@arm web/0@big" {
		t.Errorf("with a node of blog_db lost: %s", p.where())
	}
	if p := run(t, services, berth.Request{}); !strings.Contains(p.says("outside-service"), "where blog_db runs") {
		t.Errorf("with no tasks: %v", p.Diagnostics)
	}
	if p := run(t, services, berth.Request{Output: "compose"}); p.Files != nil || !p.warns("not-deployable") {
		t.Errorf("pins were written on a guess: %v", p.Diagnostics)
	}
	if p := run(t, stack+inspected("agent", `{"Global": {}}`, 4, ""), berth.Request{}); p.Status != model.Infeasible {
		t.Errorf("beside a global service: %s", p.where())
	}
	if p := run(t, stack+inspected("proxy", one, 0, `, "EndpointSpec": {"Ports": [{"PublishedPort": 80, "PublishMode": "ingress"}]}`), berth.Request{}); !strings.Contains(p.says("port-taken"), "proxy and web") {
		t.Errorf("with its port taken: %v", p.Diagnostics)
	}
	if p := run(t, stack+`{"Name": "a", "Mode": "global", "Replicas": "1/1"}`, berth.Request{}); !strings.Contains(p.says("bad-value"), "docker service inspect") {
		t.Errorf("from docker service ls: %v", p.Diagnostics)
	}
}

func TestLocalVolumesHoldTheirUnits(t *testing.T) {
	const volumes = "\nvolumes: {data: , outer: {external: true}, nas: {driver_opts: {type: nfs4}}, plugin: {driver: rexray}, ram: {driver_opts: {type: tmpfs}}, bound: {driver_opts: {type: none, o: bind}}}"
	for mounts, want := range map[string]string{
		"'data:/d:ro', {type: volume, source: outer, target: /o}, 'bound:/b'":                                     "the volumes bound, data and outer",
		"'nas:/n', 'plugin:/p', 'ram:/r', '/srv:/s', './a:/a', '/anon', 'C:\\a:C:\\b', {type: tmpfs, target: /t}": "",
	} {
		problem, _ := read("services: {db: {image: x, volumes: [" + mounts + "]}, agent: {image: x, deploy: {mode: global}, volumes: ['data:/d']}}" + volumes)
		var got string
		for _, rule := range problem.Rules {
			if got += rule.Data; rule.ID != "stay:db" || rule.Kind != model.Stay || rule.Weight != 0 {
				t.Errorf("%s: %+v", mounts, rule)
			}
		}
		if got != want {
			t.Errorf("%s: stays for %q, want %q", mounts, got, want)
		}
	}

	const away = "\n-- away.yaml --\nrules: [{anti-affinity: db, hosts: arm}]\nNODES"
	for name, text := range map[string]string{
		"swarm":              "services: {db: {image: x, volumes: ['data:/d']}}" + volumes + away + tasks("shop_db.1 arm"),
		"while it is not up": "services: {db: {image: x, volumes: ['data:/d']}}" + volumes + away + tasks("shop_db.1 - Running Pending", "shop_db.1 arm Shutdown Failed", "shop_db.1 m Shutdown Failed"),
		"a sidekick's":       "db: {image: x, labels: {io.rancher.sidekicks: s}}\ns: {image: x, volumes: ['data:/d']}" + away + "-- (tasks.json) --\n" + `{"version": 1, "units": {"db/0": {"host": "arm"}}}`,
	} {
		p := run(t, text, berth.Request{Previous: "tasks.json"})
		if p.Conflict == nil || !slices.ContainsFunc(p.Conflict.Members, func(member model.Culprit) bool { return member.ID == "stay:db" }) {
			t.Errorf("%s: %s %v", name, p.where(), p.Diagnostics)
		}
		if p := run(t, text, berth.Request{Previous: "tasks.json", Allow: []string{"moving-data"}}); p.Status != model.Optimal {
			t.Errorf("%s, once allowed: %s", name, p.Status)
		}
	}
}

func TestRanchersSharedVolumesNeedOneHost(t *testing.T) {
	const stack = `version: '2'
volumes: {data: {driver: local}, own: {per_container: true}}
services: {a: {image: x, scale: 2, volumes: ['data:/d', 'own:/o']}}` + fourHosts
	const apart = "rules: [{anti-affinity: a}]"
	if p := run(t, stack+apart, berth.Request{}); !strings.HasPrefix(p.says("shared-volume"), "warning: Rancher ties every container that mounts data") {
		t.Errorf("%v", p.Diagnostics)
	}
	if p := run(t, stack+apart, berth.Request{Output: "compose"}); p.Files != nil {
		t.Error("pins were written that Rancher cannot meet")
	}
	if p := run(t, stack, berth.Request{}); len(p.Diagnostics) > 0 || p.Cost.Hosts != 1 {
		t.Errorf("with nothing against it: %s %v", p.where(), p.Diagnostics)
	}
}

func TestManagersAreThoseThatVote(t *testing.T) {
	manager := func(name string, changes ...string) string {
		return strings.NewReplacer(changes...).Replace(node(name, "manager", "x86_64", 2))
	}
	problem, _ := read("services: {a: {image: x}}\nNODES" + manager("drained", "active", "drain") + manager("drained", "ready", "down", "id-drained", "stale") +
		manager("cut", `"Status"`, `"ManagerStatus": {"Reachability": "unreachable"}, "Status"`))
	if diff := cmp.Diff([]string{"m", "drained", "stale", "id-cut"}, problem.Managers); diff != "" {
		t.Error(diff)
	}
	if host := problem.Hosts[3]; host.State != model.Down || !host.Draining {
		t.Errorf("a drained node is %s, draining %v", host.State, host.Draining)
	}
}
