package compose_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// checkRefusal holds -o compose to a refusal that has some text, or to none if that is empty.
func checkRefusal(t *testing.T, name, text string, request berth.Request, want string) {
	t.Helper()
	request.Output = "compose"
	if p := run(t, text, request); (p.Files == nil) != (want != "") || !strings.Contains(p.says("not-deployable"), want) {
		t.Errorf("%s: want %q, got %s %v", name, want, p.Status, p.Diagnostics)
	}
}

func TestAFirstPinStrandsNoRunningTask(t *testing.T) {
	const web = "version: '3.8'\nservices: {web: {image: x, deploy: {replicas: 2}}}\n-- nodes.json --\n"
	paused := strings.Replace(swarmNodes, "active", "pause", 1)
	running, request := tasks("shop_web.1 m", "shop_web.2 big"), berth.Request{Previous: "tasks.json"}
	checkRefusal(t, "on a paused node", web+paused+running, request, "m takes no new one")
	checkRefusal(t, "with the limit already", strings.Replace(web, "2}", "2, placement: {max_replicas_per_node: 1}}", 1)+paused+running, request, "")
	checkRefusal(t, "pinned already", web+strings.Replace(paused, `"Role"`, `"Labels": {"berth.shop.web.0a1b2c3d": "true"}, "Role"`, 1)+running, request, "")

	db := "volumes: {data: }\n" + strings.Replace(web, "image: x", "image: x, volumes: ['data:/d']", 1) + swarmNodes + "-- away.yaml --\nrules: [{anti-affinity: web, hosts: m, soft: 1}]" + running
	checkRefusal(t, "as it runs", db, request, "")
	request.Retire = []string{"web/0"}
	checkRefusal(t, "with a move beside data", db, request, "as it runs")
}

func TestPinsTakeNoRoomThatOthersMayHold(t *testing.T) {
	const stack = "version: '3.8'\nservices: {web: {image: x, deploy: {replicas: 2, resources: {reservations: {memory: 5G}}}}}\nNODES"
	const services = "-- services.json --\n" + `{"Spec": {"Name": "blog_db", "Mode": {"Replicated": {"Replicas": 1}}, "TaskTemplate": {"Resources": {"Reservations": {"MemoryBytes": 1048576}}}}}`
	request := berth.Request{Previous: "tasks.json"}
	checkRefusal(t, "beside unknown tasks", stack+tasks("shop_web.1 m", "blog_db.1 big", "blog_db.2 arm"), request, "docker service inspect")
	checkRefusal(t, "with nothing to start", stack+tasks("shop_web.1 m", "shop_web.2 big", "blog_db.1 big"), request, "")
	checkRefusal(t, "beside known ones", stack+services+tasks("shop_web.1 m", "blog_db.1 big"), request, "")
	request.Drain = []string{"big"}
	checkRefusal(t, "while Swarm moves them", stack+services+tasks("shop_web.1 m", "blog_db.1 big"), request, "let it move first")
}

func TestWhatNoFileCanSayIsSaidBesideIt(t *testing.T) {
	request := berth.Request{Previous: "tasks.json"}
	pinFiles(t, "version: '3.8'\nservices: {web: {image: x}}\nNODES"+tasks("prod_web.1 m", "prod_old.1 m"), request).
		checkText(t, "shop/docker-compose.yml", lines("for the stack prod.", "remove old", "--prune"), nil)
	p := pinFiles(t, "web: {image: x, scale: 2}"+fourHosts+"-- (tasks.json) --\n"+`{"version": 1, "units": {"web/0": {"host": "h1"}}}`, request)
	if p.checkText(t, "shop/docker-compose.yml", lines("rancher-compose scale web=2"), lines("remove")); !p.warns("by-hand") {
		t.Error(p.Diagnostics)
	}
	pinFiles(t, "name: store\nservices: {web: {image: x}}\nNODES", berth.Request{}).checkText(t, "shop/docker-compose.yml", lines("for the stack store."), lines("also"))
}

func TestTheWrittenPlanIsTheOneThatDeploys(t *testing.T) {
	const stack = "version: '3.8'\nvolumes: {data: }\nservices: {web: {image: x, deploy: {replicas: 5}}, db: {image: x, volumes: ['data:/d']}}" + fourHosts
	for seed := range uint64(5) {
		first, p := run(t, stack, berth.Request{Seed: seed}), pinFiles(t, stack, berth.Request{Seed: seed})
		if first.where() == p.where() || hostsByService(first.Plan, "")["db"][0] != hostsByService(p.Plan, "")["db"][0] {
			t.Errorf("%s is written as %s", first.where(), p.where())
		}
		again := pinFiles(t, stack+"-- (plan.json) --\n"+p.text("berth-plan.json"), berth.Request{Previous: "plan.json"})
		if again.where() != p.where() || len(again.Changes) > 0 || again.text("shop/docker-compose.yml") != p.text("shop/docker-compose.yml") {
			t.Errorf("%s became %s", p.where(), again.where())
		}
	}
}

func TestAProjectRunsOnASwarmAsUnderCompose(t *testing.T) {
	pinFiles(t, `name: n
networks: {back: {driver: bridge}}
services:
  once: {image: x, restart: "no", container_name: job}
  db: {image: x, container_name: pg, networks: [back]}`+fourHosts, berth.Request{}).
		checkText(t, "shop/docker-compose.yml", lines("condition: none", "driver: overlay", "aliases", "default", "job", "pg"), lines("container_name", "bridge", "restart:"))
	for restart, want := range map[string]bool{"": true, "restart: on-failure": false} {
		p := pinFiles(t, "services: {init: {image: x, "+restart+"}, web: {image: x, depends_on: {init: {condition: service_completed_successfully}}}}"+fourHosts, berth.Request{})
		if got := strings.Count(p.text("shop/docker-compose.yml"), "condition: none"); (got == 1) != want || got > 1 {
			t.Errorf("%q gives\n%s", restart, p.text("shop/docker-compose.yml"))
		}
	}
	for keys, want := range map[string]string{
		"tmpfs: /run":    "type: tmpfs",
		"links: ['a:b']": "would not find b",
		"links: [a]":     "",
		"networks: {default: {ipv4_address: 10.0.0.2}}": "fixed address",
		"networks: [back]":           "declares back",
		"volumes: ['data:/d']":       "declares data",
		"secrets: [{source: token}]": "declares token",
	} {
		checkRefusal(t, keys, "name: n\nservices: {a: {image: x, "+keys+"}}"+fourHosts, berth.Request{}, want)
	}
	for text, isSame := range map[string]bool{
		"# note\r\n\r\n  \r\nA=b c\r\nB=\r\nC\r\nD=x#y=z": true, "A='old'\nA=new": true,
		`A="b"`: false, "A=b # note": false, "export A=b": false, "A: b": false, "A=b\nB=${A}": false, "A = b": false,
	} {
		want := map[bool]string{false: "plain NAME=VALUE"}[isSame]
		checkRefusal(t, text, "name: n\nservices: {a: {image: x, env_file: a.env}}"+fourHosts+"-- (a.env) --\n"+text, berth.Request{}, want)
	}
}

func TestContainersThatShareAVolumeUnderComposeShareAHost(t *testing.T) {
	const project = "name: n\nvolumes: {data: }\nservices: {a: {image: x, volumes: ['data:/d']}, b: {image: x, scale: 2, volumes: ['data:/d']}}" + fourHosts
	if p := pinFiles(t, project, berth.Request{}); p.Cost.Hosts != 1 {
		t.Error(p.where())
	}
	const apart = "rules: [{anti-affinity: b}]"
	if p := run(t, project+apart, berth.Request{Output: "compose"}); p.Status != model.Invalid || !p.warns("shared-volume") {
		t.Errorf("parted: %s %v", p.where(), p.Diagnostics)
	}
	pinFiles(t, strings.Replace(project, "{data: }", "{data: {name: 'data-{{.Node.ID}}'}}", 1)+apart, berth.Request{})
}

func TestTasksOfServicesListedByIDAreRefused(t *testing.T) {
	if p := run(t, "services: {web: {image: x}}\nNODES"+tasks(strings.Repeat("a1b2c", 5)+".1 id-m"), berth.Request{Previous: "tasks.json"}); !strings.Contains(p.says("bad-value"), "--no-resolve") {
		t.Error(p.Diagnostics)
	}
}

func TestANewCustomerIsNotPinnedBesideOneThatWasLeftOut(t *testing.T) {
	const files = "web: {image: x}\n-- hosts.yaml --\nhosts: {h1: {}, h2: {}}\n-- (plan.json) --\n"
	request := berth.Request{Previous: "plan.json", Stacks: []string{"red"}, StackPerHost: true}
	both := files + `{"version": 1, "units": {"red/web/0": {"host": "h1"}, "blue/web/0": {"host": "h2"}}}`
	request.Output = "compose"
	dropped := files + pinFiles(t, both, request).text("berth-plan.json")
	request.Stacks = []string{"red", "new"}
	checkRefusal(t, "at once", both, request, "share h2 with blue")
	checkRefusal(t, "after the advice", dropped, request, "")
}

func TestASwarmWithNoQuorumIsNamed(t *testing.T) {
	const stack = "services: {web: {image: x}}\nNODES"
	if p := run(t, stack, berth.Request{Down: []string{"m"}}); !strings.Contains(p.says("no-managers"), "0 of 1 manager") {
		t.Errorf("with its manager down: %v", p.Diagnostics)
	}
	if p := run(t, stack, berth.Request{Drain: []string{"m"}}); p.warns("no-managers") {
		t.Errorf("with its manager drained: %v", p.Diagnostics)
	}
}
