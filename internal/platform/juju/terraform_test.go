package juju_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func TestTerraformCarriesTheBundle(t *testing.T) {
	result := files{"h.yaml": oneHost, "b.yaml": `series: jammy
saas: {logs: {url: admin/ops.logs}}
applications:
  db:
    charm: ch:postgresql
    channel: 14/stable
    revision: 7
    num_units: 1
    to: ["lxd:new"]
    constraints: mem=4G
    trust: true
    expose: true
    bindings: {"": oam, db: internal}
    options: {debug: yes, answer: "yes", mode: 0644, ratio: 0.5, unset: , key: include-file://key.pem}
    resources: {snap: 3}
    storage: {data: "ceph,10G"}
    annotations: {gui-x: "10"}
  spare: {charm: x, num_units: 0}
  agent: {charm: y}
relations: [["db:log", logs], [agent, "db:info"]]`}.solve(t, "terraform")
	state := apply(t, written(result))
	db := state.applications["db"]
	for got, want := range map[string]string{
		fmt.Sprint(len(state.machines), state.machines["100"].Constraints, state.machines["100/lxd/101"].Constraints): "2mem=4G spaces=internal,oam",
		fmt.Sprint(db.Machines, db.Charm, db.Trust, db.Expose != nil):                                                 "[100/lxd/101] {postgresql 14/stable 7 ubuntu@22.04} true true",
		fmt.Sprint(db.Config):                             "map[answer:yes debug:true key:text of key.pem mode:420 ratio:0.5]",
		fmt.Sprint(db.Resources, db.Storage, db.Bindings): "map[snap:3] map[data:ceph,10G] [map[space:oam] map[endpoint:db space:internal]]",
		fmt.Sprint(state.others):                          "[[{db log } {  admin/ops.logs}] [{agent  } {db info }]]",
		fmt.Sprint(*state.applications["spare"].Units, state.applications["agent"].Units): "0 <nil>",
		codes(result): "",
	} {
		if got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func TestNamesStayTextInTerraform(t *testing.T) {
	state := apply(t, written(oddNames.solve(t, "terraform")))
	if state.machines["100"].Placement != oddText || state.applications["db"].Config[oddText] != oddText {
		t.Errorf("%+v", state)
	}
	alike := files{"h.yaml": "hosts: {a.b: , a c: , a_b_2: , 7é: }", "b.yaml": "applications: {a: {charm: x, num_units: 4}}"}
	if state := apply(t, written(alike.solve(t, "terraform"))); len(state.machines) != 4 {
		t.Errorf("%+v", state)
	}
	seeded.Check(t, 200, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("$$%%{}\\\"a~\n\x01"))).Draw(t, "text")
		given := files{"h.yaml": oneHost, "b.yaml": fmt.Sprintf("applications: {a: {charm: x, options: {k: %q}}}", text)}
		if got := apply(t, written(given.solve(t, "terraform"))).applications["a"].Config["k"]; got != text {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestTerraformImportsALiveModel(t *testing.T) {
	text := written(files{"status.yaml": example(t, "status.yaml"), "b.yaml": example(t, "nested.yaml")}.solve(t, "terraform"))
	state := apply(t, text)
	if got := fmt.Sprint(state.applications["rabbitmq"].Machines); got != "[0/kvm/0 4/kvm/2 9/kvm/100]" || state.made != 1 {
		t.Errorf("rabbitmq is on %s, and %d machines were made", got, state.made)
	}
	mustHave(t, text, `id = "${var.model_uuid}:rabbitmq"`)
}

// placed gives the units that the applications' machines stand for.
func (s *tfState) placed() (units []model.Unit) {
	for _, name := range slices.Sorted(maps.Keys(s.applications)) {
		for _, id := range s.applications[name].Machines {
			units = append(units, model.Unit{Application: name, Host: s.hosts[id], Machine: id})
		}
	}
	return units
}

// status numbers each application's units in any order, as the provider does.
func (s *tfState) status(t *rapid.T) *jujuModel {
	m := &jujuModel{hosts: maps.Clone(s.hosts), units: map[string]string{}}
	for number, unit := range rapid.Permutation(s.placed()).Draw(t, "order") {
		m.units[fmt.Sprint(unit.Application, "/", number)] = unit.Machine
	}
	return m
}

func TestTerraformDeploysAnyPlanAndKeepsWhatAReplanKeeps(t *testing.T) {
	replans := 0
	seeded.Check(t, 300, func(r *rapid.T) {
		given := files{"b.yaml": drawBundle(r), "h.yaml": mixedHosts}
		first := given.run(berth.Request{Output: "terraform"})
		if len(first.Files) == 0 {
			return
		}
		state := apply(r, written(first))
		before, live := state.placed(), state.status(r)
		if got, want := shape(before), shape(first.Plan.Units); got != want {
			r.Fatalf("Terraform makes\n%sand the plan has\n%s", got, want)
		}
		names := slices.Sorted(maps.Keys(live.units))
		if given["status.yaml"] = live.status(); rapid.Bool().Draw(r, "from a plan") {
			given["status.yaml"], names = asJSON(r, first), nil
			for _, unit := range first.Plan.Units {
				names = append(names, unit.Name())
			}
		}
		request, bundle := drawChange(r, given["b.yaml"], names, slices.Sorted(maps.Values(live.hosts)))
		given["b.yaml"], request.Output = bundle, "terraform"
		second := given.run(request)
		if len(second.Files) == 0 {
			return
		}
		replans++
		r.Logf("%+v\n%s\n%s\n%s\n%s", request, bundle, given["status.yaml"], written(first), written(second))
		state.apply(r, written(second))
		after := state.placed()
		if got, want := shape(after), shape(second.Plan.Units); got != want {
			r.Fatalf("Terraform makes\n%sand the replan has\n%s", got, want)
		}
		leaving := slices.DeleteFunc(slices.Clone(second.Changes), func(change model.Change) bool { return change.Action == "add" })
		if lost := slices.DeleteFunc(before, func(unit model.Unit) bool { return slices.Contains(after, unit) }); len(lost) != len(leaving) {
			r.Fatalf("Terraform removes %v, and the replan %v", lost, leaving)
		}
		for _, unit := range after {
			if top, _, _ := strings.Cut(unit.Machine, "/"); slices.Contains(state.destroyed, unit.Machine) || slices.Contains(state.destroyed, top) {
				r.Fatalf("Terraform destroys the machine of %v", unit)
			}
		}
	})
	if replans < 80 {
		t.Errorf("only %d replans were written", replans)
	}
}
