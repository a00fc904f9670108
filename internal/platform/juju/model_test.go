package juju_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// jujuModel is a model that behaves as Juju's source says, for the outputs to act on.
type jujuModel struct {
	hosts  map[string]string // of each machine and container, by id
	units  map[string]string // the machine of each
	states map[string]string // "allocating" or "dying", until time passes
	dead   map[string]bool   // hosts
}

// deployed is the model after a plan was deployed. Its units and machines have numbers
// in an order of their own, and those of units may have gaps.
func deployed(t *rapid.T, plan *model.Plan) *jujuModel {
	m := &jujuModel{hosts: map[string]string{}, units: map[string]string{}, states: map[string]string{}, dead: map[string]bool{}}
	ids, next := map[string]string{}, map[string]int{}
	for _, unit := range rapid.Permutation(plan.Units).Draw(t, "order") {
		top, inner, contained := strings.Cut(unit.Machine, "/")
		if ids[top] == "" {
			ids[top] = strconv.Itoa(len(ids))
		}
		id := ids[top]
		if m.hosts[id] = unit.Host; contained {
			id += "/" + inner
		}
		m.hosts[id], m.units[fmt.Sprint(unit.Application, "/", next[unit.Application])] = unit.Host, id
		next[unit.Application] += rapid.IntRange(1, 2).Draw(t, "gap")
	}
	return m
}

func applicationOf(unit string) string { return path.Dir(unit) }

func (m *jujuModel) status() string {
	machines, apps := map[string]any{}, map[string]map[string]map[string]any{}
	for id, host := range m.hosts {
		if !strings.Contains(id, "/") {
			machines[id] = map[string]string{"display-name": host}
		}
	}
	for unit, id := range m.units {
		if apps[applicationOf(unit)] == nil {
			apps[applicationOf(unit)] = map[string]map[string]any{"units": {}}
		}
		apps[applicationOf(unit)]["units"][unit] = map[string]string{"machine": id}
	}
	data, _ := json.Marshal(map[string]any{"model": map[string]string{"name": "m"}, "machines": machines, "applications": apps})
	return string(data)
}

// agents is the stand-in's file of units.
func (m *jujuModel) agents() (lines string) {
	for unit, id := range m.units {
		lines += unit + map[bool]string{false: " idle\n", true: " lost\n"}[m.dead[m.hosts[id]]]
	}
	return lines
}

func (m *jujuModel) up(app string) (count int) {
	for unit, id := range m.units {
		if applicationOf(unit) == app && m.states[unit] == "" && !m.dead[m.hosts[id]] {
			count++
		}
	}
	return count
}

// add makes a machine on a host, or a container by lxd:ID.
func (m *jujuModel) add(t tester, placement string, number int) (id string) {
	id, host := strconv.Itoa(number), placement
	if kind, parent, contained := strings.Cut(placement, ":"); contained {
		id, host = parent+"/"+kind+"/"+id, m.hosts[parent]
	} else if slices.Contains(slices.Collect(maps.Values(m.hosts)), host) {
		t.Fatalf("MAAS has given %s away already", host)
	}
	if host == "" || m.dead[host] {
		t.Fatalf("nothing runs at %s", placement)
	}
	m.hosts[id] = host
	return id
}

// isVacant reports whether a machine has no container, and no unit that is to remain.
func (m *jujuModel) isVacant(id string) bool {
	for unit, on := range m.units {
		if on == id && m.states[unit] != "dying" {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(m.hosts)), func(other string) bool { return strings.HasPrefix(other, id+"/") })
}

// settle starts the new units and removes the old, each with its machine if that is then vacant.
func (m *jujuModel) settle() {
	var left []string
	for unit, state := range m.states {
		if state == "dying" {
			left = append(left, m.units[unit])
			delete(m.units, unit)
		}
	}
	slices.Sort(left)
	for _, id := range slices.Backward(left) { // containers before their parents
		if m.isVacant(id) {
			delete(m.hosts, id)
		}
	}
	clear(m.states)
}

// replay carries out the stand-in's calls, and calls removed after each removal of a unit that ran.
func (m *jujuModel) replay(t tester, calls string, removed func(unit string)) {
	machines, units := 20, 50
	for line := range strings.Lines(calls) {
		words := strings.Split(strings.TrimSpace(line), "|")
		last := words[len(words)-1]
		switch words[0] {
		case "add-machine":
			machines++
			m.add(t, words[1], machines)
		case "add-unit":
			if units++; strings.Contains(last, ":") {
				last = m.add(t, last, units)
			} else if m.hosts[last] == "" || m.dead[m.hosts[last]] {
				t.Fatalf("no machine for %s", line)
			}
			name := fmt.Sprint(words[1], "/", units)
			m.units[name], m.states[name] = last, "allocating"
		case "remove-unit":
			isDead := m.dead[m.hosts[m.units[last]]]
			if m.units[last] == "" || isDead != slices.Contains(words, "--force") {
				t.Fatalf("%s, for a unit on %q", line, m.units[last])
			}
			if m.states[last] = "dying"; !isDead {
				removed(last)
			}
		case "remove-machine":
			for unit, on := range m.units {
				if on == last || strings.HasPrefix(on, last+"/") {
					t.Fatalf("%s destroys %s", line, unit)
				}
			}
			if m.hosts[last] == "" {
				t.Fatalf("no machine for %s", line)
			}
			delete(m.hosts, last)
		case "sleep":
			m.settle()
		}
	}
	m.settle()
}

// shape says who shares each machine and container, in words that have no numbers.
func shape(units []model.Unit) string {
	tenants := map[string][]string{}
	for _, unit := range units {
		tenants[unit.Host+" "+unit.Machine] = append(tenants[unit.Host+" "+unit.Machine], unit.Application)
	}
	var lines []string
	for place, apps := range tenants {
		host, machine, _ := strings.Cut(place, " ")
		lines = append(lines, fmt.Sprintln(host, strings.Trim(machine, "0123456789/"), slices.Sorted(slices.Values(apps))))
	}
	return strings.Join(slices.Sorted(slices.Values(lines)), "")
}

func (m *jujuModel) placed() (units []model.Unit) {
	for unit, id := range m.units {
		units = append(units, model.Unit{Application: applicationOf(unit), Host: m.hosts[id], Machine: id})
	}
	return units
}

// drawChange gives a request and a bundle that change a running deployment in one or two ways.
func drawChange(t *rapid.T, bundle string, units []string, hosts []string) (request berth.Request, changed string) {
	host := rapid.SampledFrom(hosts).Draw(t, "host")
	switch rapid.IntRange(0, 3).Draw(t, "loss") {
	case 0:
		request.Down = []string{host}
	case 1:
		request.Drain = []string{host}
	case 2:
		request.Retire = []string{rapid.SampledFrom(units).Draw(t, "retired")}
	}
	switch rapid.IntRange(0, 3).Draw(t, "edit") {
	case 0:
		bundle = strings.Replace(bundle, "num_units: 2", "num_units: 3", 1)
	case 1:
		bundle = strings.Replace(bundle, "num_units: 3", "num_units: 2", 1)
	case 2:
		to := rapid.SampledFrom([]string{"lxd:any", "new", applicationOf(units[0]), "lxd:" + applicationOf(units[0])}).Draw(t, "to")
		bundle = strings.Replace(bundle, "applications:\n", "applications:\n  elk: {charm: x, num_units: 1, constraints: mem=1G, to: ['"+to+"']}\n", 1)
	}
	return request, bundle
}

// drawRunning gives a bundle and its plan, or skips. It names units by slot, since their numbers will change.
func drawRunning(t *rapid.T) (string, *berth.Result) {
	bundle := strings.ReplaceAll(drawBundle(t), "/0", "=0")
	result := files{"b.yaml": bundle, "h.yaml": mixedHosts}.run(berth.Request{})
	if result.Plan == nil {
		t.SkipNow()
	}
	return bundle, result
}

func asJSON(t tester, result *berth.Result) string {
	var text strings.Builder
	if err := result.Write(&text, berth.Style{Format: "json"}); err != nil {
		t.Fatalf("%v", err)
	}
	return text.String()
}
