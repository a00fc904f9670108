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
)

// This file is a small Rancher that shares nothing with the reader. It places
// one unit at a time, checks that unit's own hard rules against the containers
// placed already, and tries a unit that found no host again later.

type replayedUnit struct {
	stack  string
	labels map[string]bool // KEY=VALUE of all its containers
	rules  [][2]string     // a label's suffix and one of its items
}

func replayedUnits(t *testing.T, text, stack string) (units []replayedUnit) {
	t.Helper()
	var file struct {
		Services map[string]struct {
			Scale  int
			Labels map[string]string
		}
	}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Services)) {
		if strings.HasPrefix(name, "sidekick") {
			continue
		}
		unit := replayedUnit{stack: stack, labels: map[string]bool{"io.rancher.stack.name=" + stack: true, "io.rancher.stack_service.name=" + stack + "/" + name: true}}
		macros := strings.NewReplacer("$${stack_name}", stack, "$${service_name}", name, "${stack_name}", "", "${service_name}", "")
		for _, member := range []string{name, file.Services[name].Labels["io.rancher.sidekicks"]} {
			for key, text := range file.Services[member].Labels {
				unit.labels[key+"="+text] = true
				if suffix, isRule := strings.CutPrefix(key, "io.rancher.scheduler.affinity:"); isRule && text != "" && !strings.Contains(suffix, "soft") {
					for item := range strings.SplitSeq(macros.Replace(text), ",") {
						unit.rules = append(unit.rules, [2]string{suffix, item})
					}
				}
			}
		}
		units = append(units, slices.Repeat([]replayedUnit{unit}, max(file.Services[name].Scale, 1))...)
	}
	return units
}

// replay adds units to placed in a random order, and gives those that never found a host.
func replay(random *rand.Rand, hosts map[string]map[string]string, placed map[string][]replayedUnit, waiting []replayedUnit) []replayedUnit {
	breaks := func(host string, rule [2]string) bool {
		key, text, _ := strings.Cut(rule[1], "=")
		has := hosts[host][key] == text
		if strings.HasPrefix(rule[0], "container_label") {
			has = slices.ContainsFunc(placed[host], func(other replayedUnit) bool { return other.labels[rule[1]] })
		}
		return has == strings.HasSuffix(rule[0], "_ne")
	}
	for {
		var choices [][2]int
		names := slices.Sorted(maps.Keys(hosts))
		for u, unit := range waiting {
			for h, host := range names {
				if !slices.ContainsFunc(unit.rules, func(rule [2]string) bool { return breaks(host, rule) }) {
					choices = append(choices, [2]int{u, h})
				}
			}
		}
		if choices == nil {
			return waiting
		}
		choice := choices[random.IntN(len(choices))]
		placed[names[choice[1]]] = append(placed[names[choice[1]]], waiting[choice[0]])
		waiting = slices.Delete(waiting, choice[0], choice[0]+1)
	}
}

// faultOf says how the stacks fail to be whole, alone and on customers' hosts.
func faultOf(placed map[string][]replayedUnit, waiting []replayedUnit) string {
	if len(waiting) > 0 {
		return "a unit of " + waiting[0].stack + " never started"
	}
	homes := map[string]string{}
	for host, units := range placed {
		for _, unit := range units {
			if home, known := homes[unit.stack]; known && home != host || unit.stack != units[0].stack || !strings.HasPrefix(host, "c-") {
				return fmt.Sprintf("%s is split, shares %s or may not use it", unit.stack, host)
			}
			homes[unit.stack] = host
		}
	}
	return ""
}

func TestEveryCopyEndsWholeAndAloneInAnyOrder(t *testing.T) {
	const hosts = `
-- hosts.yaml --
hosts:
  c: {count: 5, labels: {pool: customers, disk: ssd}}
  slow: {labels: {pool: customers}}
  tools: {labels: {disk: ssd}}`
	for name, stack := range map[string]string{
		"a service is the anchor": `
  db: {image: x, labels: {role: db, 'AFF:host_label': pool=customers, 'AFF:container_label': role=web}}
  web: {image: x, scale: 3, labels: {role: web, io.rancher.sidekicks: sidekick, 'AFF:container_label': role=db}}
  sidekick: {image: x, labels: {'AFF:host_label': disk=ssd}}`,
		"an anchor is added": `
  db: {image: x, scale: 2, labels: &own {'AFF:host_label': 'pool=customers,disk=ssd', 'AFF:container_label': 'io.rancher.stack.name=${stack_name}'}}
  web: {image: x, scale: 2, labels: *own}`,
		"the user's own attempt": `
  db: {image: x, labels: &own {'AFF:host_label': 'pool=customers,disk=ssd', 'AFF:container_label_soft': 'io.rancher.stack.name=$${stack_name}'}}
  web: {image: x, scale: 2, labels: *own}`,
	} {
		t.Run(name, func(t *testing.T) {
			text := "version: '2'\nservices:" + stack
			p := pinFiles(t, text+hosts, berth.Request{Stacks: []string{"red", "blue"}, StackPerHost: true})
			unitsOf := func(folder string, stacks ...string) (units []replayedUnit) {
				for _, stack := range stacks {
					units = append(units, replayedUnits(t, p.text(folder+"/docker-compose.yml"), stack)...)
				}
				return units
			}
			original, unaided := string(p.fsys["docker-compose.yml"].Data), 0
			planned, further := slices.Concat(unitsOf("red", "red"), unitsOf("blue", "blue")), unitsOf("any-stack", "green", "gold", "grey")
			labelled := p.labelledHosts()
			for seed := range uint64(200) {
				random, placed := rand.New(rand.NewPCG(seed, 0)), map[string][]replayedUnit{}
				for _, wave := range [][]replayedUnit{planned, further} {
					if fault := faultOf(placed, replay(random, labelled, placed, slices.Clone(wave))); fault != "" {
						t.Fatalf("order %d: %s", seed, fault)
					}
				}
				if left := replay(random, labelled, placed, unitsOf("any-stack", "extra")); len(left) != len(further)/3 {
					t.Fatalf("order %d: a copy too many found a host", seed)
				}
				clear(placed)
				if faultOf(placed, replay(random, labelled, placed, replayedUnits(t, original, "red"))) != "" {
					unaided++
				}
			}
			if unaided == 0 {
				t.Error("the original files did as well, so this replay shows nothing")
			}
			p.checkRoundTrip(t, "red", "red/")
		})
	}
}

func TestAnchorFormOfATemplateKeepsTheStacksName(t *testing.T) {
	p := pinFiles(t, "-- docker-compose.yml.tpl --\nweb: {image: x, command: '{{ \"{{\" }}', labels: {owner: 'for-{{ .Stack.Name }}'}}"+fourHosts, berth.Request{Stacks: []string{"red"}, StackPerHost: true})
	again := berth.Run(t.Context(), p.fsys, berth.Request{Inputs: []string{"out/any-stack", "hosts.yaml"}, Stacks: []string{"green"}})
	if again.Problem == nil || again.Problem.Applications[0].Labels["owner"] != "for-green" {
		t.Errorf("%v from\n%s", again.Diagnostics, p.text("any-stack/docker-compose.yml"))
	}
}
