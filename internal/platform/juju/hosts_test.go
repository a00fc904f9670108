package juju_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// verdict is the host of a/0, the ids of a conflict, or the codes of errors.
func verdict(result *berth.Result) string {
	if result.Status == model.Invalid {
		return codes(result)
	} else if result.Plan != nil {
		return hostsOf(result, "a")
	}
	var ids []string
	for _, member := range result.Conflict.Members {
		ids = append(ids, member.ID)
	}
	return strings.Join(ids, " ")
}

func TestFitFollowsJujuAndMAAS(t *testing.T) {
	const disk, spaces = `"boot_disk": {"size": 480103981056}`, `"interface_set": [{"vlan": {"space": "OAM_Net"}}, {"vlan": {"space": "Back  End"}}]`
	for _, c := range []struct{ fields, machine, want string }{
		{"", `"architecture": "arm64/generic"`, "constraint:a:arch"},
		{"constraints: arch=arm64", `"architecture": "arm64/generic"`, "ash"},
		{"", `"architecture": null`, "ash"},
		{"constraints: root-disk=480G", disk, "ash"},
		{"constraints: root-disk=480.05G", disk, "constraint:a:root-disk"},
		{"bindings: {'': oamnet, db: back-end, web: alpha}", spaces, "ash"},
		{"bindings: {'': oam-net}", spaces, "bindings:a"},
		{"constraints: spaces=alpha", spaces, "bad-constraint!"},
		{"constraints: 'tags=fast|roomy'", `"tag_names": ["fast"]`, "bad-constraint!"},
		{"constraints: 'tags=^a.b'", `"tag_names": []`, "bad-constraint!"},
	} {
		if got := verdict(files{"b.yaml": oneApp(c.fields), "m.json": maas(`ash "status": 4, ` + c.machine)}.run(berth.Request{})); got != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.fields, c.machine, got, c.want)
		}
	}
}

func TestTwoBasesShareNoMachine(t *testing.T) {
	const old = "{machines: {0: }, applications: {b: {charm: x, num_units: 1, series: focal, to: [%s]}, a: {charm: x, num_units: 1, base: ubuntu@22.04, to: [%s]}}}"
	for items, want := range map[[2]string]string{
		{"0", "0"}: "system-mismatch!", {"0", "b/0"}: "system-mismatch!", {"'lxd:0'", "b"}: "system-mismatch!", {"0", "'lxd:b'"}: "ash",
	} {
		if got := verdict(files{"b.yaml": fmt.Sprintf(old, items[0], items[1]), "h.yaml": oneHost}.run(berth.Request{})); got != want {
			t.Errorf("%v: got %s, want %s", items, got, want)
		}
	}
}

func TestALiveMachineTakesOnlyWhatItCan(t *testing.T) {
	for _, c := range []struct{ fields, machine, want string }{
		{"base: ubuntu@24.04", "base: {name: ubuntu, channel: '24.04'}", "ash"},
		{"base: ubuntu@24.04", "base: {name: ubuntu, channel: 22.04/stable}", "base:a"},
		{"base: ubuntu@24.04", "series: jammy", "base:a"},
		{"base: ubuntu@24.04, to: ['lxd:any']", "series: jammy", "ash"},
		{"to: ['lxd:any']", "machine-status: {current: provisioning error}", ""},
		{"", "juju-status: {current: started, life: dying}", ""},
	} {
		for _, listing := range []string{"", maas(`ash "status": 6`)} {
			given := files{"b.yaml": oneApp(c.fields), "status.yaml": "model: {name: m}\napplications: {}\nmachines: {0: {hostname: ash, " + c.machine + "}}"}
			if listing != "" {
				given["m.json"] = listing
			}
			if result := given.run(berth.Request{}); verdict(result) != c.want && (c.want != "" || result.Status != model.Infeasible) {
				t.Errorf("%s on %s, with %q: got %s, want %s", c.fields, c.machine, listing, verdict(result), c.want)
			}
		}
	}
}

func TestADeployedMachineThatRunsTheModelIsNotDown(t *testing.T) {
	running := status("", "", "")
	given := files{"b.yaml": oneApp(""), "m.json": maas(`ash "status": 6, "architecture": "arm64/generic"`, `elm "status": 6`, `fir "status": 4`), "included.yaml": running}
	for _, withStatus := range []bool{false, true} {
		if withStatus {
			given["z.yaml"] = running
		}
		result := given.run(berth.Request{Previous: "included.yaml"})
		if verdict(result) != "ash" || len(result.Diagnostics) > 0 {
			t.Fatalf("a/0 went to %s: %v", verdict(result), result.Diagnostics)
		}
		for _, host := range result.Problem.Hosts {
			if host.IsReady() == (host.Name == "elm") {
				t.Errorf("%s is %s", host.Name, host.State)
			}
		}
		if checked := given.run(berth.Request{Command: berth.Check, Plan: "included.yaml"}); checked.Status != model.Valid {
			t.Errorf("check: %v", checked.Violations)
		}
	}
	given["b.yaml"] = oneApp("constraints: arch=arm64")
	if got := verdict(given.run(berth.Request{Down: []string{"fir"}})); got != "ash" {
		t.Errorf("with the status as an inventory alone: %s", got)
	}
	if got := codes(given.run(berth.Request{Down: []string{"fir"}, Output: "juju-script"})); got != "host-in-model!" {
		t.Errorf("the script would add ash again: [%s]", got)
	}
}

func TestAFaultyMachineKeepsItsUnitsAndTakesNoOther(t *testing.T) {
	given := files{"m.json": maas(`ash "status_name": "Failed deployment"`), "status.yaml": status("", "", ""), "b.yaml": oneApp("")}
	if result := given.run(berth.Request{}); verdict(result) != "ash" || codes(result) != "machine-state" {
		t.Errorf("%s %v", verdict(result), result.Diagnostics)
	}
	given["b.yaml"] = "applications: {b: {charm: x, num_units: 1, to: ['lxd:any']}}"
	if result := given.run(berth.Request{}); result.Status != model.Infeasible {
		t.Errorf("b is %s on %s", result.Status, hostsOf(result, "b"))
	}
}

func TestRunningApplicationsOfTwoBasesGetNoNewMachineTogether(t *testing.T) {
	given := files{"h.yaml": "hosts: {ash: , elm: }", "b.yaml": "applications: {a: {charm: x, num_units: 1}, b: {charm: x, num_units: 1, to: [a]}}", "status.yaml": `model: {name: m}
machines: {0: {hostname: ash}}
applications: {a: {series: jammy, units: {a/0: {machine: "0"}}}, b: {series: focal, units: {b/0: {machine: "0"}}}}`}
	given.solve(t, "juju-script")
	mustHave(t, machines(given.run(berth.Request{Output: "juju-script", Drain: []string{"ash"}})), "b/0 is for focal")
}

func TestAUnitWithStorageStays(t *testing.T) {
	const attached = "\nstorage: {storage: {data/3: {attachments: {units: {a/0: {machine: '0'}}}}}}"
	for _, c := range []struct {
		fields, more string
		request      berth.Request
		want         string
	}{
		{"storage: {data: 10G}", "", berth.Request{Drain: []string{"ash"}}, "stay:a"},
		{"", attached, berth.Request{Drain: []string{"ash"}}, "stay:a"},
		{"storage: {data: 'tmpfs,1G'}", attached, berth.Request{Drain: []string{"ash"}}, "elm"},
		{"", attached, berth.Request{Drain: []string{"ash"}, Allow: []string{"moving-data"}}, "elm"},
		{"", attached, berth.Request{Drain: []string{"ash"}, Retire: []string{"a/0"}}, "elm"},
		{"", attached, berth.Request{Down: []string{"ash"}}, "elm"},
	} {
		result := files{"b.yaml": oneApp(c.fields), "h.yaml": "hosts: {ash: , elm: }", "status.yaml": status("", "", "") + c.more}.run(c.request)
		if verdict(result) != c.want {
			t.Errorf("%+v: got %s", c, verdict(result))
		}
		if c.request.Down != nil && result.Changes[0].LeftBehind != "the storage data" {
			t.Errorf("nothing is said to be left behind: %+v", result.Changes)
		}
	}
}

func TestAUnitThatIsBeingRemovedCostsNoOtherItsPlace(t *testing.T) {
	result := files{"b.yaml": oneApp(""), "status.yaml": `model: {name: m}
machines: {0: {hostname: ash}, 1: {hostname: elm}}
applications: {a: {units: {a/0: {machine: "0", juju-status: {life: dying}}, a/1: {machine: "1"}}}}`}.solve(t, "juju-script")
	if verdict(result) != "elm" || len(result.Changes) > 0 {
		t.Errorf("%s %+v", verdict(result), result.Changes)
	}
}

func TestFreeContainersKeepApartAndFollowTheHostsSizes(t *testing.T) {
	zoned := files{"h.yaml": "hosts: {h: {count: 3, zone: az1}}", "b.yaml": "applications: {a: {charm: x, num_units: 3, to: ['lxd:zone:az1']}}"}.solve(t, "")
	if zoned.Cost.Hosts != 3 {
		t.Errorf("the replicas are on %s", hostsOf(zoned, "a"))
	}
	bundle := "applications:\n  m: {charm: x, num_units: 2}\n"
	for _, name := range strings.Fields("a b c d e f g h") {
		bundle += "  " + name + ": {charm: x, num_units: 1, to: ['lxd:any']}\n"
	}
	sized := files{"h.yaml": "hosts: {big: {resources: {cpu: 64}}, tiny: {resources: {cpu: 4}}}", "b.yaml": bundle}.solve(t, "")
	if got := strings.Count(shape(sized.Plan.Units), "tiny lxd"); got > 1 {
		t.Errorf("the small host has %d containers", got)
	}
}
