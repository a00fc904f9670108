package compose_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// sized is a service for the random problems: its replicas, and the gigabytes of each.
type sized struct{ replicas, memory int }

// hasEqualShares finds by brute force whether services fit with each one's hosts holding equal shares.
func hasEqualShares(services []sized, free []int) bool {
	if len(services) == 0 {
		return true
	}
	for subset := 1; subset < 1<<len(free); subset++ {
		var hosts []int
		for h := range free {
			if subset>>h&1 == 1 {
				hosts = append(hosts, h)
			}
		}
		left := slices.Clone(free)
		for _, h := range hosts {
			left[h] -= services[0].replicas / len(hosts) * services[0].memory
		}
		if services[0].replicas%len(hosts) == 0 && slices.Min(left) >= 0 && hasEqualShares(services[1:], left) {
			return true
		}
	}
	return false
}

// deployAtRandom is a small Swarm that shares nothing with the writer. It gives each task, in
// any order, any node that the written file allows and that has room.
func (p pinned) deployAtRandom(t *testing.T, random *rand.Rand, free []int) map[string][]string {
	t.Helper()
	var file struct {
		Services map[string]struct {
			Deploy struct {
				Replicas  int
				Resources struct{ Reservations struct{ Memory string } }
				Placement struct {
					Constraints []string
					Most        int `yaml:"max_replicas_per_node"`
				}
			}
		}
	}
	if err := yaml.Unmarshal([]byte(p.text("shop/docker-compose.yml")), &file); err != nil {
		t.Fatal(err)
	}
	var waiting []string
	for _, name := range slices.Sorted(maps.Keys(file.Services)) {
		waiting = append(waiting, slices.Repeat([]string{name}, file.Services[name].Deploy.Replicas)...)
	}
	random.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
	labels, placed, counts := p.labelledHosts(), map[string][]string{}, map[[2]string]int{}
	for _, name := range waiting {
		deploy := file.Services[name].Deploy
		key, value, _ := strings.Cut(deploy.Placement.Constraints[0], " == ")
		need := int(deploy.Resources.Reservations.Memory[0] - '0')
		for _, h := range random.Perm(len(free)) {
			host := fmt.Sprint("h", h)
			allowed := host == value || labels[host][strings.TrimPrefix(key, "node.labels.")] == value
			if most := deploy.Placement.Most; allowed && free[h] >= need && (most == 0 || counts[[2]string{name, host}] < most) {
				free[h] -= need
				counts[[2]string{name, host}]++
				placed[name] = slices.Sorted(slices.Values(append(placed[name], host)))
				break
			}
		}
	}
	return placed
}

func TestWrittenStacksDeployThePlanInAnyOrder(t *testing.T) {
	var refined, refused int
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 1))
		services, sizes, text := make([]sized, 1+random.IntN(3)), make([]int, 2+random.IntN(3)), "version: '3.8'\nservices:\n"
		for i := range services {
			services[i] = sized{1 + random.IntN(6), 1 + random.IntN(3)}
			text += fmt.Sprintf("  s%d: {image: x, deploy: {replicas: %d, resources: {reservations: {memory: %dG}}}}\n", i, services[i].replicas, services[i].memory)
		}
		text += "-- hosts.yaml --\nhosts:\n"
		for h := range sizes {
			sizes[h] = 4 + random.IntN(7)
			text += fmt.Sprintf("  h%d: {resources: {memory: %dG}}\n", h, sizes[h])
		}
		if p := run(t, text, berth.Request{Output: "compose"}); p.Files == nil {
			if hasEqualShares(services, sizes) || p.Status != model.Infeasible && !p.warns("inexact-pin") {
				t.Fatalf("%s, %v for\n%s", p.Status, p.Diagnostics, text)
			}
			refused += len(p.says("inexact-pin"))
			continue
		}
		p := pinFiles(t, text, berth.Request{})
		if p.where() != run(t, text, berth.Request{}).where() {
			refined++
		}
		for range 10 {
			if got, want := p.deployAtRandom(t, random, slices.Clone(sizes)), hostsByService(p.Plan, ""); !maps.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("deployed as %v, planned as %v, for\n%s", got, want, text)
			}
		}
	}
	if refined == 0 || refused == 0 {
		t.Errorf("the problems no longer reach both ends: %d refined, %d refused", refined, refused)
	}
}

func TestUnequalSharesAreEvenedOutOrRefused(t *testing.T) {
	for _, stack := range []string{"web: {image: x, scale: 3}", "services: {web: {image: x, deploy: {replicas: 3}}}"} {
		const hosts = "\n-- hosts.yaml --\nhosts: {h1: {}, h2: {}}\n"
		if p := run(t, stack+hosts+"rules: [{anti-affinity: web, max: 2}]", berth.Request{Output: "compose"}); p.Files != nil || !strings.HasPrefix(p.says("inexact-pin"), "error") {
			t.Errorf("%s is not refused: %v", stack, p.Diagnostics)
		}
		p := pinFiles(t, stack+hosts+"rules: [{anti-affinity: web, max: 2, soft: 1}]", berth.Request{})
		if p.Status != model.Feasible || p.Cost.Penalty != 1 || !strings.Contains(p.says("equal-shares"), "has 3 on h") {
			t.Errorf("%s: %s at %v, %v", stack, p.Status, p.Cost, p.Diagnostics)
		}
		const running = "-- (plan.json) --\n" + `{"version": 1, "units": {"web/0": {"host": "h1"}, "web/1": {"host": "h2"}, "web/2": {"host": "h1"}}}`
		if p := pinFiles(t, stack+fourHosts+running, berth.Request{Previous: "plan.json"}); p.Cost.Moves != 1 || len(slices.Compact(hostsByService(p.Plan, "")["web"])) != 3 || !p.warns("equal-shares") {
			t.Errorf("%s, running: %s %v", stack, p.where(), p.Diagnostics)
		}
	}
}

func TestWhatWouldNotDeployIsRefused(t *testing.T) {
	for service, want := range map[string]string{
		"build: .":                                     "not-deployable needs an image",
		"image: x, scale: 1, privileged: true":         "not-deployable ignores privileged",
		"image: x, scale: 1, ports: ['127.0.0.1:1:1']": "not-deployable every address",
		"image: x, scale: 1, ports: ['1-2:1']":         "not-deployable out of a range",
		"image: x, cpu_shares: 2":                      "not-deployable no key cpu_shares",
		"image: x, healthcheck: {retries: []}":         "not-deployable retries must be a number",
		"provider: {type: x}":                          "not-deployable no provider",
		"image: x, deploy: {replicas: 2, update_config: {order: start-first}}": "stuck-update stop-first",
	} {
		code, text, _ := strings.Cut(want, " ")
		if p := run(t, "services: {a: {"+service+"}}"+fourHosts, berth.Request{Output: "compose"}); p.Files != nil || !strings.HasPrefix(p.says(code), "error") || !strings.Contains(p.says(code), text) {
			t.Errorf("%s: %v", service, p.Diagnostics)
		}
	}
	const large = "services: {a: {image: x, deploy: {resources: {reservations: {memory: 9G}}}}}\nNODES"
	if p := run(t, large, berth.Request{Output: "compose", Overcommit: map[string]float64{"memory": 2}}); !strings.Contains(p.says("not-deployable"), "--overcommit") {
		t.Errorf("overcommitted: %v", p.Diagnostics)
	}
}

func (p pinned) checkText(t *testing.T, name string, present, absent []string) {
	t.Helper()
	text := p.text(name)
	for _, part := range slices.Concat(present, absent) {
		if want := slices.Contains(present, part); strings.Contains(text, part) != want {
			t.Errorf("%q in the file: want %v\n%s", part, want, text)
		}
	}
}

func TestValuesThatThePlanNeedsAreWrittenAndSecretsAreNot(t *testing.T) {
	set := map[string]string{"N": "2", "PASSWORD": "hunter2"}
	pinFiles(t, "version: '3.8'\nservices: {a: {image: 'x:$TAG', environment: ['P=$PASSWORD'], deploy: {replicas: '${N:-1}'}}}"+fourHosts, berth.Request{Set: set}).
		checkText(t, "shop/docker-compose.yml", lines("replicas: 2", "x:$TAG", "P=$PASSWORD"), lines("hunter2", "${N"))
	pinFiles(t, "a: {image: x, scale: $N, command: $PASSWORD}"+fourHosts, berth.Request{Set: set}).
		checkText(t, "shop/docker-compose.yml", lines("scale: 2", "$PASSWORD"), lines("hunter2"))
	p := pinFiles(t, `name: n
services: {a: {image: 'x:${TAG:-1}', command: 'a $ ${B:+c} ${D:-${E:-f}}', environment: ['P=${PASSWORD}', TOKEN], volumes: ['$DATA:/d']}}
-- (.env) --
TAG=2
PASSWORD=hunter2
TOKEN=hunter3
DATA=${HOME}/data`+fourHosts, berth.Request{})
	p.checkText(t, "shop/docker-compose.yml", lines("x:2", "a $$  ${E:-f}", "P=${PASSWORD?", "TOKEN=${TOKEN?", "${DATA?"), lines("hunter", "/data"))
	if !strings.Contains(p.says("needs-variables"), "DATA, PASSWORD and TOKEN") {
		t.Errorf("%v", p.Diagnostics)
	}
}

func TestRelativePathsStillLeadToTheUsersFiles(t *testing.T) {
	const stack = `services: {a: {image: x, env_file: a.env, volumes: ['./conf:/a', '../up:/b', '${DIR:-./d}:/c', {type: bind, source: ., target: /d}, '/srv:/srv', 'v:/v']}}
volumes: {v: }
configs: {c: {file: conf/a.ini}}`
	pinFiles(t, stack+fourHosts, berth.Request{}).checkText(t, "shop/docker-compose.yml",
		lines("env_file: /srv/shop/a.env", "/srv/shop/conf:/a", "/srv/shop/../up:/b", "/srv/shop/d:/c", "source: /srv/shop,", "'/srv:/srv', 'v:/v'", "file: /srv/shop/conf/a.ini"), nil)
	pinFiles(t, "include: [lib/a.yml]\n-- (lib/a.yml) --\n"+stack+fourHosts, berth.Request{}).checkText(t, "shop/docker-compose.yml", lines("/srv/shop/lib/a.env", "/srv/shop/lib/conf/a.ini"), nil)
	pinFiles(t, "a: {build: app, env_file: [a.env]}"+fourHosts, berth.Request{}).checkText(t, "shop/docker-compose.yml", lines("build: /srv/shop/app", "/srv/shop/a.env"), nil)

	fsys, names := files(stack + fourHosts)
	if p := (pinned{Result: berth.Run(t.Context(), fsys, berth.Request{Inputs: names, Output: "compose"})}); p.Files != nil || !p.warns("relative-path") {
		t.Errorf("with no folder known: %v", p.Diagnostics)
	}
}

func TestPinsReplaceRulesOfTheEnvironmentThatNeverStart(t *testing.T) {
	pinFiles(t, "a: {image: x, scale: 2, labels: {role: a}, environment: ['affinity:role==a', A=1]}\nb: {image: x, labels: {role: b}, environment: {'affinity:role==b': '', B: '1'}}"+fourHosts, berth.Request{}).
		checkText(t, "shop/docker-compose.yml", lines("A=1", "B:"), lines("role=="))
}

func TestAnchorFormIsWrittenOnlyIfEveryHostWillDo(t *testing.T) {
	const stack = "version: '2'\nservices: {a: {image: x}, b: {image: x, mem_reservation: 2g, labels: {'AFF:host_label_ne': pool=no}}}\n-- hosts.yaml --\nhosts:\n  h: {resources: {memory: 4G}}\n"
	for more, want := range map[string]string{
		"  small: {labels: {pool: 'no'}, resources: {memory: 1G}}":                  "",
		"  small: {resources: {memory: 1G}}":                                        "small, which has no room",
		"  old: {resources: {memory: 4G}}\nrules: [{anti-affinity: a, hosts: old}]": "old, which only this rule",
	} {
		p := pinFiles(t, stack+more, berth.Request{Stacks: []string{"red"}, StackPerHost: true})
		if isWritten := p.fsys["out/any-stack/docker-compose.yml"] != nil; isWritten != (want == "") || !strings.Contains(p.says("no-anchor-form"), want) {
			t.Errorf("%s: written %v, %v", more, isWritten, p.Diagnostics)
		}
	}
}
