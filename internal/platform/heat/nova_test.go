package heat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

func (f folder) inCloud() folder {
	return f.with("hosts.yaml", `hosts:
  a: {zone: east, resources: {cpu: 8, memory: 32G, disk: 100G}}
  b: {zone: west, labels: {hypervisor: b.example}, resources: {cpu: 8, memory: 32G, disk: 100G}}
  c: {resources: {cpu: 1, memory: 32G, disk: 100G}}`).with("flavors.json", `[
  {"ID": "1", "Name": "small", "RAM": 1024, "Disk": 10, "Ephemeral": 5, "Swap": 1, "VCPUs": 2},
  {"ID": "2", "Name": "gpu", "RAM": 2048, "Disk": 0, "Ephemeral": 0, "VCPUs": 1, "Properties": {"trait:GPU": "required"}}]`)
}

func inGroup(count int, properties string) folder {
	return stack("", "  g: {type: OS::Nova::ServerGroup, properties: {"+properties+"}}\n", group("rg", count, server("scheduler_hints: {group: {get_resource: g}}")))
}

func plain(properties string) folder { return stack("", "  vm: "+server(properties)+"\n") }

func hinting(hint string) folder {
	return stack("", group("rg", 2, server("")), "  vm: "+server("scheduler_hints: {"+hint+": {get_attr: [rg, refs]}}")+"\n")
}

func TestRules(t *testing.T) {
	const together, apart = "rg/0=a rg/1=a rg/2=a", "rg/0=a rg/1=a rg/2=b"
	paired := stack("", group("rg", 2, server("")), group("vm", 2, server("scheduler_hints: {same_host: [{get_attr: [rg, refs, '%index%']}]}")))
	for _, c := range []struct {
		files      folder
		plan, want string
	}{
		{inGroup(2, ""), "rg/0=a rg/1=b", ""},
		{inGroup(3, ""), together, "hard group:g×2"},
		{inGroup(3, "rules: {max_server_per_host: 2}"), apart, ""},
		{inGroup(3, "rules: {max_server_per_host: 2}"), together, "hard group:g×1"},
		{inGroup(3, "policies: [affinity]"), together, ""},
		{inGroup(3, "policies: [affinity]"), apart, "hard group:g×1"},
		{inGroup(3, "policies: [soft-affinity]"), apart, "soft group:g×1"},
		{inGroup(3, "policies: [soft-anti-affinity]"), together, "soft group:g×2"},
		{hinting("same_host"), "rg/0=a rg/1=b vm/0=b", ""},
		{hinting("same_host"), "rg/0=a rg/1=a vm/0=b", "hard same_host:vm×1"},
		{hinting("different_host"), "rg/0=a rg/1=a vm/0=b", ""},
		{hinting("different_host"), "rg/0=a rg/1=b vm/0=b", "hard different_host:vm×1"},
		{paired, "rg/0=a rg/1=b vm/0=a vm/1=b", ""},
		{paired, "rg/0=a rg/1=b vm/0=a vm/1=a", "hard same_host:vm/1×1"},
		{plain("availability_zone: east"), "vm/0=a", ""},
		{plain("availability_zone: east"), "vm/0=b", "hard availability_zone:vm×1"},
		{plain("availability_zone: 'east:b'"), "vm/0=b", ""},
		{plain("availability_zone: ':b'"), "vm/0=a", "hard availability_zone:vm×1"},
		{plain("availability_zone: 'west::b.example'"), "vm/0=b", ""},
		{plain("availability_zone: nova"), "vm/0=a", "hard availability_zone:vm×1"},
		{plain("availability_zone: nova"), "vm/0=c", "hard flavor:vm×1"}, // c has its 2 vCPUs only by overcommit
	} {
		r := c.files.inCloud().read(platform.Input{Overcommit: model.Resources{"cpu": 4 * model.One}})
		var broken []string
		_, violations := verify.Plan(r.Problem, verifytest.Plan(c.plan))
		for _, v := range violations {
			broken = append(broken, fmt.Sprintf("%s %s×%d", map[bool]string{true: "soft", false: "hard"}[v.Soft], v.ID, v.Count))
		}
		if got := strings.Join(broken, " "); got != c.want || r.diags.HasErrors() {
			t.Errorf("for\n%s%s breaks %q, not %q\n%s", c.files["stack.yaml"], c.plan, got, c.want, r.said())
		}
	}
}

func TestNeeds(t *testing.T) {
	sized := func(flavor string) string {
		return "  vm: {type: OS::Nova::Server, properties: {flavor: " + flavor + "}}\n"
	}
	const own = "  f: {type: OS::Nova::Flavor, properties: {name: own, vcpus: 3, ram: 512, disk: 1}}\n"
	for _, c := range []struct {
		files folder
		want  string
	}{
		{plain("image: i"), "2 1G 16G"},
		{plain("block_device_mapping_v2: [{volume_id: v}]"), "2 1G 6G"},
		{plain("block_device_mapping: [{device_name: vda, volume_id: v}]"), "2 1G 6G"},
		{plain("image: i, block_device_mapping_v2: [{volume_id: v, boot_index: -1}]"), "2 1G 16G"},
		{stack("", sized("2")), "1 2G 0"},
		{stack("", own, sized("{get_resource: f}")), "3 512M 1G"},
		{stack("", own, sized("own")), "3 512M 1G"},
		{stack("l: {type: json, default: [gpu, small]}", group("rg", 2, "{type: OS::Nova::Server, properties: {flavor: {get_param: [l, '%index%']}}}")), "2 1G 16G"},
	} {
		r := c.files.inCloud().read(platform.Input{})
		app := r.Problem.Applications[0]
		needs := platform.MergeMaps(app.Needs, app.Members[len(app.Members)-1].Needs)
		if got := needs["cpu"].Format("cpu") + " " + needs["memory"].Format("memory") + " " + needs["disk"].Format("disk"); got != c.want {
			t.Errorf("for\n%sthe last server needs %s, not %s\n%s", c.files["stack.yaml"], got, c.want, r.said())
		}
	}
}

func TestWhatNovaIgnoresOrRefuses(t *testing.T) {
	for want, files := range map[string]folder{
		"warning group-quota stack.yaml:4":       inGroup(11, ""),
		"warning several-policies stack.yaml:4":  inGroup(1, "policies: [affinity, anti-affinity]"),
		"error bad-value stack.yaml:4 a server":  inGroup(1, "policies: [apart]"),
		"error bad-value stack.yaml:4 Nova":      inGroup(1, "policies: [affinity], rules: {max_server_per_host: 2}"),
		"warning disabled-filter stack.yaml:5":   hinting("same_host"),
		"warning unknown-hint stack.yaml:5":      hinting("build_near_host_ip"),
		"warning unknown-hint stack.yaml:4":      plain("scheduler_hints: {different_host: 0b1d}"),
		"only the running stack knows":           plain("scheduler_hints: {group: {get_param: 'OS::project_id'}}"),
		"warning external-group stack.yaml:4":    plain("scheduler_hints: {group: 0b1d}"),
		"warning zone-mismatch stack.yaml:4":     plain("availability_zone: 'east:b'"),
		"warning extra-specs stack.yaml:4":       stack("", "  vm: {type: OS::Nova::Server, properties: {flavor: gpu}}\n"),
		`did you mean "small"?`:                  stack("", "  vm: {type: OS::Nova::Server, properties: {flavor: smal}}\n"),
		"vm depends on it; give --set zone=VALU": stack("zone: {type: string}", "  vm: "+server("availability_zone: {get_param: zone}")+"\n"),
	} {
		if said := files.inCloud().read(platform.Input{}).said(); !strings.Contains(said, want) {
			t.Errorf("want %s, but berth said:\n%s", want, said)
		}
	}
}
