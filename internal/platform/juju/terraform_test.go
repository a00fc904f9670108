package juju_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"pgregory.net/rapid"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/seeded"
)

// These are the provider's resources as its documentation for 2.2 gives them.
// Decoding fails on any other argument, and on a missing one that is required.
type (
	tfMachine struct {
		Model       string      `hcl:"model_uuid"`
		Name        string      `hcl:"name,optional"`
		Base        string      `hcl:"base,optional"`
		Constraints string      `hcl:"constraints,optional"`
		Placement   string      `hcl:"placement,optional"`
		Lifecycle   tfLifecycle `hcl:"lifecycle,block"`
	}
	tfApplication struct {
		Model       string              `hcl:"model_uuid"`
		Name        string              `hcl:"name,optional"`
		Constraints string              `hcl:"constraints,optional"`
		Trust       bool                `hcl:"trust,optional"`
		Machines    []string            `hcl:"machines,optional"`
		Units       *int                `hcl:"units,optional"`
		Config      map[string]string   `hcl:"config,optional"`
		Resources   map[string]string   `hcl:"resources,optional"`
		Storage     map[string]string   `hcl:"storage_directives,optional"`
		Bindings    []map[string]string `hcl:"endpoint_bindings,optional"`
		Charm       struct {
			Name     string `hcl:"name"`
			Channel  string `hcl:"channel,optional"`
			Revision int    `hcl:"revision,optional"`
			Base     string `hcl:"base,optional"`
		} `hcl:"charm,block"`
		Expose    *struct{}   `hcl:"expose,block"`
		Lifecycle tfLifecycle `hcl:"lifecycle,block"`
	}
	tfLifecycle struct {
		Ignored hcl.Expression `hcl:"ignore_changes"`
	}
	tfIntegration struct {
		Model string `hcl:"model_uuid"`
		Ends  []struct {
			Name     string `hcl:"name,optional"`
			Endpoint string `hcl:"endpoint,optional"`
			Offer    string `hcl:"offer_url,optional"`
		} `hcl:"application,block"`
	}
)

type applied struct {
	machines     map[string]tfMachine // by id, which here is the placement and a serial number
	applications map[string]tfApplication
	integrations []string
}

// apply evaluates each resource in turn, so a reference to one that is not there fails.
func apply(t tester, text string) applied {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(text), "main.tf", hcl.InitialPos)
	if problems.HasErrors() || string(hclwrite.Format([]byte(text))) != text {
		t.Fatalf("not HCL as terraform fmt leaves it (%v):\n%s", problems, text)
	}
	scope := &hcl.EvalContext{
		Variables: map[string]cty.Value{"var": cty.ObjectVal(map[string]cty.Value{"model_uuid": cty.StringVal("uuid")})},
		Functions: map[string]function.Function{"file": function.New(&function.Spec{
			Params: []function.Parameter{{Type: cty.String}}, Type: function.StaticReturnType(cty.String),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				return cty.StringVal("text of " + args[0].AsString()), nil
			},
		})},
	}
	state := applied{machines: map[string]tfMachine{}, applications: map[string]tfApplication{}}
	exported := map[string]map[string]cty.Value{"juju_machine": {}, "juju_application": {}, "juju_integration": {}}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type != "resource" {
			continue
		}
		kind, name := block.Labels[0], block.Labels[1]
		if _, twice := exported[kind][name]; twice || !hclsyntax.ValidIdentifier(name) {
			t.Fatalf("%s.%s cannot name a resource", kind, name)
		}
		key, value := state.add(t, kind, func(target any) {
			if problems := gohcl.DecodeBody(block.Body, scope, target); problems.HasErrors() {
				t.Fatalf("%v in\n%s", problems, text)
			}
		})
		exported[kind][name] = cty.ObjectVal(map[string]cty.Value{key: cty.StringVal(value)})
		scope.Variables[kind] = cty.ObjectVal(exported[kind])
	}
	return state
}

// add decodes a resource, and gives the attribute that it exports.
func (state *applied) add(t tester, kind string, decode func(any)) (key, value string) {
	switch kind {
	case "juju_machine":
		var machine tfMachine
		decode(&machine)
		id := fmt.Sprint(machine.Placement, "#", len(state.machines))
		state.machines[id] = machine
		return "machine_id", id
	case "juju_application":
		var app tfApplication
		if decode(&app); app.Units != nil && app.Machines != nil {
			t.Errorf("%s has both units and machines", app.Name)
		}
		state.applications[app.Name] = app
		return "name", app.Name
	}
	var integration tfIntegration
	if decode(&integration); len(integration.Ends) != 2 {
		t.Errorf("an integration has the ends %v", integration.Ends)
	}
	state.integrations = append(state.integrations, fmt.Sprint(integration.Ends))
	return "id", ""
}

func TestTerraformCarriesTheBundle(t *testing.T) {
	result := files{"h.yaml": oneHost, "b.yaml": `series: jammy
saas: {logs: {url: ops.logs}}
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
		fmt.Sprint(len(state.machines), state.machines["ash#0"].Constraints, state.machines["lxd:ash#0#1"].Constraints): "2mem=4G spaces=internal,oam",
		fmt.Sprint(db.Machines, db.Charm, db.Trust, db.Expose != nil):                                                   "[lxd:ash#0#1] {postgresql 14/stable 7 ubuntu@22.04} true true",
		fmt.Sprint(db.Config):                             "map[answer:yes debug:true key:text of key.pem mode:420 ratio:0.5]",
		fmt.Sprint(db.Resources, db.Storage, db.Bindings): "map[snap:3] map[data:ceph,10G] [map[space:oam] map[endpoint:db space:internal]]",
		fmt.Sprint(state.integrations):                    "[[{db log } {  ops.logs}] [{agent  } {db info }]]",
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
	if state.machines[oddText+"#0"].Placement != oddText || state.applications["db"].Config[oddText] != oddText {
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

func TestTerraformUsesALiveModelsMachines(t *testing.T) {
	state := apply(t, written(files{"status.yaml": example(t, "status.yaml"), "b.yaml": example(t, "nested.yaml")}.solve(t, "terraform")))
	if got := fmt.Sprint(state.applications["rabbitmq"].Machines); got != "[kvm:a-0#0#1 kvm:b-0#2#3 kvm:c-0#4#5]" || len(state.machines) != 6 {
		t.Errorf("rabbitmq is on %s, and the machines are %v", got, state.machines)
	}
}

func TestAnyPlanIsWrittenAsTerraform(t *testing.T) {
	seeded.Check(t, 150, func(t *rapid.T) {
		result := files{"b.yaml": drawBundle(t), "h.yaml": mixedHosts}.run(berth.Request{Output: "terraform"})
		if result.Plan == nil {
			return
		}
		state, idOf := apply(t, written(result)), map[string]string{}
		for name, app := range state.applications {
			var labels []string
			for _, unit := range unitsOf(result, name) {

				id := app.Machines[len(labels)]
				if known, seen := idOf[unit.Machine]; seen && known != id || !strings.Contains(id, unit.Host+"#") || strings.Contains(id, ":") != strings.Contains(unit.Machine, "/") {
					t.Fatalf("%s belongs on %s of %s, and is on %s", unit.Name(), unit.Machine, unit.Host, id)
				}
				labels, idOf[unit.Machine] = append(labels, unit.Machine), id
			}
		}
		if ids := slices.Compact(slices.Sorted(maps.Values(idOf))); len(ids) != len(idOf) {
			t.Fatalf("machines were merged: %v", idOf)
		}
	})
}
