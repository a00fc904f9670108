package juju_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// maas is a listing of machines, each with the fields that follow its name.
func maas(machines ...string) string {
	for i, machine := range machines {
		name, fields, _ := strings.Cut(machine, " ")
		machines[i] = fmt.Sprintf(`{"system_id": "id-%s", "hostname": %[1]q, %s}`, name, fields)
	}
	return "[" + strings.Join(machines, ",") + "]"
}

func oneApp(fields string) string {
	return "applications: {a: {charm: x, num_units: 1, " + fields + "}}"
}

// status has a/0 on ash, with more fields for the model, the machine and the application.
func status(about, machine, app string) string {
	return fmt.Sprintf("model: {name: m, %s}\nmachines: {0: {hostname: ash, %s}}\napplications: {a: {units: {a/0: {machine: '0'}}, %s}}", about, machine, app)
}

func TestWhatAnOutputCannotDeployIsRefused(t *testing.T) {
	const all, bundle, script, terraform = "juju juju-script terraform", "juju", "juju-script", "terraform"
	const two = "applications: {a: {charm: x, num_units: 2}}"
	for cause, c := range map[string]struct{ outputs, bundle, previous string }{
		"rename it":                  {all, "applications: {Web_1: {charm: x, num_units: 1}}", ""},
		"no space":                   {all, oneApp("bindings: {db: OAM_Net}"), ""},
		"without a dot":              {all, oneApp("annotations: {example.com/owner: ops}"), ""},
		"subordinate charm ntp":      {all, "applications: {ntp: {charm: ntp, num_units: 1}}", ""},
		"no overrides":               {all, "d: {services: {a: {charm: x}}, overrides: {k: v}}", ""},
		"fetches no branch":          {all, "d: {services: {a: {branch: 'lp:a'}}}", ""},
		"could add them twice":       {all, two, "model: {name: m}\nmachines: {}\napplications: {a: {units: {a/0: {}}}}"},
		"no inventory lists":         {all, two, strings.Replace(status("", "", ""), "ash", "oak", 1)},
		"cannot shift it":            {all, oneApp("to: ['lxd:any']"), status("", "", "")},
		"name another pool":          {all, oneApp("storage: {data: 'maas,1T'}"), ""},
		"neither moves nor removes":  {bundle, "applications: {a: {charm: x, num_units: 0}}", status("", "", "")},
		"cannot name hosts":          {bundle, "d: {services: {a: {charm: x, to: maas=ash.maas}}}", ""},
		"the model's own ids":        {script, two, `{"version": 1, "units": {"a/0": {"host": "ash"}}}`},
		"only from Charmhub":         {terraform, "applications: {a: {charm: 'cs:x', num_units: 1}}", ""},
		"a revision above 0":         {terraform, oneApp("resources: {r: ./r.tar}"), ""},
		"a channel is":               {terraform, oneApp("channel: 14/steady"), ""},
		"for the devices":            {terraform, oneApp("devices: {gpu: '1,gpu'}"), ""},
		"one unit of an application": {terraform, "{machines: {0: }, applications: {a: {charm: x, num_units: 2, to: [0, 0]}}}", ""},
		"whether b is a subordinate": {terraform, "{applications: {a: {charm: x, num_units: 1}, b: {charm: x, num_units: 0}}, relations: [[a, b]]}", ""},
		"knows none for the series":  {terraform, oneApp("series: utopic"), ""},
		"these differ":               {terraform, oneApp("") + "\n---\napplications: {a: {exposed-endpoints: {p: {expose-to-spaces: [s]}, q: {}}}}", ""},
		"USER/MODEL.OFFER":           {terraform, oneApp("") + "\nsaas: {logs: {url: 'west:admin/ops.logs'}}\nrelations: [[a, logs]]", ""},
		"needs Juju 3":               {terraform, two, status("version: 2.9.50", "", "")},
		"would destroy it":           {terraform, two, status("", "", "charm-name: y")},
	} {
		for output := range strings.FieldsSeq(c.outputs) {
			given := files{"b.yaml": c.bundle, "h.yaml": "hosts: {ash: , elm: }"}
			if c.previous != "" {
				given["status.yaml"] = c.previous
			}
			result := given.run(berth.Request{Output: output})
			if result.Status != model.Invalid || len(result.Files) > 0 || !strings.Contains(fmt.Sprint(result.Diagnostics), cause) {
				t.Errorf("-o %s, for %q: %s %v", output, cause, result.Status, result.Diagnostics)
			}
		}
	}
}

func TestTerraformFollowsTheProvidersValidators(t *testing.T) {
	state := apply(t, written(files{"h.yaml": "hosts: {h: {count: 3}}", "b.yaml": `applications:
  a: {charm: x, num_units: 1, channel: "14", resources: {image: ghcr.io/a/b:1}}
  b: {charm: x, num_units: 1, channel: edge/fix}
  known: {charm: hacluster, num_units: 0, constraints: mem=1G}
  info: {charm: x, num_units: 0}
relations: [[a, known], ["a:juju-info", info]]
---
applications:
  a: {offers: {db: {endpoints: [sql], acl: {admin: admin, ops: consume}}}, exposed-endpoints: {sql: {expose-to-cidrs: [10.0.0.0/8]}}}`}.solve(t, "terraform")))
	apps := state.applications
	got := fmt.Sprintln(apps["a"].Charm.Channel, apps["b"].Charm.Channel, apps["known"].Units, apps["known"].Constraints == "", apps["info"].Units, *apps["a"].Expose, state.others[:2])
	if want := "14/stable latest/edge/fix <nil> true <nil> {sql  10.0.0.0/8} [{uuid db a [sql]} {url of db [] [ops] []}]\n"; got != want {
		t.Errorf(" got %swant %s", got, want)
	}
}

func TestAMachinesResourceDoesNotFollowItsNewUnits(t *testing.T) {
	const first = `{machines: {0: }, applications: {a: {charm: x, num_units: 1, constraints: mem=4G, to: ["lxd:0"]}`
	given := files{"h.yaml": oneHost, "b.yaml": first + "}}"}
	before := given.solve(t, "terraform")
	given["status.yaml"], given["b.yaml"] = asJSON(t, before), first+`, b: {charm: x, num_units: 1, base: ubuntu@24.04, constraints: tags=ssd, to: [0]}}}`
	resources := strings.Split(written(before), "\nresource ")
	mustHave(t, written(given.solve(t, "terraform")), resources[1], resources[2])

	given["b.yaml"] = "default-base: ubuntu@22.04\n" + strings.TrimSuffix(strings.Replace(given["b.yaml"][1:], ", applications", "\napplications", 1), "}")
	mustHave(t, machines(given.run(berth.Request{Output: "terraform"})), "was made with ubuntu@22.04")
}

func TestTerraformLetsGoOfAnEarlierStage(t *testing.T) {
	given := files{"h.yaml": "hosts: {ash: , elm: }", "b.yaml": oneApp("to: ['lxd:new']")}
	first := given.solve(t, "terraform")
	state := apply(t, written(first))
	given["status.yaml"] = (&jujuModel{hosts: state.hosts, units: map[string]string{"a/0": state.placed()[0].Machine}}).status()
	given["b.yaml"] = "applications: {b: {charm: x, num_units: 1, to: [new]}}"
	next := written(given.solve(t, "terraform"))
	if state.apply(t, next); len(state.destroyed) > 0 {
		t.Errorf("Terraform destroys %v by\n%s", state.destroyed, next)
	}
	mustHave(t, next, "from = juju_application.a\n")
}

func TestNoMachineAsksForWhatMAASOrJujuRejects(t *testing.T) {
	given := files{"h.yaml": "hosts: {ash: }", "b.yaml": `{machines: {0: {constraints: container=lxd}},
  applications: {a: {charm: x, num_units: 1, constraints: spaces=alpha, bindings: {"": alpha}, to: [0]}}}`}
	try(t, given.solve(t, "juju-script")).mustCall(t, "add-machine|ash", "deploy|BUNDLE|--map-machines=0=21")
	if got := decode(t, written(given.solve(t, "juju"))).Machines["0"].Constraints; got != "" {
		t.Errorf("the machine asks for %s", got)
	}
}

func TestScriptHasMAASAllocateDisksWithTheirUnit(t *testing.T) {
	const root = `"status": 4, "physicalblockdevice_set": [{"size": 9000000000000, "partitions": [{"filesystem": {"mount_point": "/"}}]}`
	given := files{
		"m.json": maas("ash "+root+`, {"size": 2000000000000}, {"size": 99000000000}]`, "elm "+root+`, {"size": 100000000000}, {"size": 100000000000}]`),
		"b.yaml": `applications: {osd: {charm: x, num_units: 1, storage: {disks: "2,100G"}}, mon: {charm: x, num_units: 1, to: ["lxd:osd"]}}`,
	}
	try(t, given.solve(t, "juju-script")).mustCall(t, "deploy|BUNDLE", "add-unit|osd|--to|elm", "add-unit|mon|--to|lxd:51")
	for _, output := range []string{"juju", "terraform"} {
		if got := codes(given.run(berth.Request{Output: output})); got != "maas-storage!" {
			t.Errorf("-o %s: [%s]", output, got)
		}
	}
	given["b.yaml"] = strings.Replace(given["b.yaml"], "100G", "100.5G", 1)
	mustHave(t, machines(given.run(berth.Request{Output: "juju-script"})), "unused disks")
}

func TestPathsWorkFromWhereTheOutputIsUsed(t *testing.T) {
	const bundle = "applications: {a: {charm: x, num_units: 1, options: {k: include-file://key}}}"
	for _, c := range []struct{ file, dir, out, output, want string }{
		{"b.yaml", "/srv", "", "juju", "include-file://key"},
		{"b.yaml", "/srv", "out", "juju", "include-file:///srv/key"},
		{"site/b.yaml", "/srv", "", "juju", "include-file:///srv/site/key"},
		{"site/b.yaml", "/srv", "/srv/site", "juju", "include-file://key"},
		{"site/b.yaml", "", "", "juju", "include-file://./site/key"},
		{"b.yaml", "/srv", "", "juju-script", "include-file:///srv/key"},
		{"b.yaml", "/srv", "out", "terraform", `file("/srv/key")`},
	} {
		result := files{c.file: bundle, "h.yaml": oneHost}.run(berth.Request{Output: c.output, Dir: c.dir, OutFolder: c.out})
		if mustHave(t, written(result), c.want); codes(result) != "" {
			t.Errorf("%+v: %v", c, result.Diagnostics)
		}
	}
}
