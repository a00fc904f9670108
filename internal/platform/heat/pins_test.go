package heat_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

func (f folder) withSpecs(specs string) folder {
	return f.with("flavors.json", `[{"Name": "small", "RAM": 1024, "VCPUs": 1, "Properties": {`+specs+`}}]`)
}

func TestWhatWouldNotDeployThePlanIsRefused(t *testing.T) {
	scaled := stack("", "  sg: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 2, max_size: 3, resource: "+server("")+"}}\n").onHosts()
	deep := server("")
	for _, token := range []string{"a", "b", "c", "d", "e"} {
		deep = "{type: OS::Heat::ResourceGroup, properties: {index_var: '%" + token + "%', resource_def: " + deep + "}}"
	}
	for _, c := range []struct {
		code, refused, way string
		files              folder
	}{
		{"unpinned", "host", "zone", scaled},
		{"unpinned", "zone", "host", servers(1).onHypervisors(0)},
		{"unpinned", "host", "none", stack("", "  rg: {type: OS::Heat::ResourceGroup, properties: {removal_policies: [{resource_list: [4f-2c]}], resource_def: "+server("")+"}}\n").onHosts()},
		{"extra-specs", "host", "zone", servers(1).onHosts().withSpecs(`"aggregate_instance_extra_specs:ssd": "true"`)},
		{"extra-specs", "host", "zone", servers(1).onHosts().withSpecs(`"hw:cpu_policy": "dedicated"`)},
		{"external-group", "host", "zone", plain("scheduler_hints: {group: 0b1d}").onHosts()},
		{"unknown-hint", "host", "zone", plain("scheduler_hints: {different_host: 0b1d}").onHosts()},
		{"no-capacity", "host", "zone", servers(1).with("services.json", `[{"Binary": "nova-compute", "Host": "a", "Zone": "z"}]`)},
		{"heat-limit", "host", "none", stack("", "  rg: "+deep+"\n").onHosts()},
		{"refs-list", "none", "", stack("", "  d: {type: OS::Heat::SoftwareDeploymentGroup, properties: {servers: [a]}}\n")},
		{"missing-file", "host", "none", plain("user_data: {get_file: boot.sh}").onHosts()},
		{"extra-specs", "host", "zone", servers(1).onHosts().withSpecs(`"ssd": "true"`).with("now.json", `{"version": 1, "units": {"rg/0": {"host": "h-0", "slot": 0}}}`)},
	} {
		if a := c.files.run(t, berth.Request{Output: "heat", Pin: c.refused}); !a.has(model.Error, c.code) || a.Files != nil {
			t.Errorf("--pin %s draws no %s: %s", c.refused, c.code, a.said())
		}
		if a := c.files.run(t, berth.Request{Output: "heat", Pin: c.way}); c.way != "" && a.Files == nil {
			t.Errorf("--pin %s is no way out of %s: %s", c.way, c.code, a.said())
		}
	}
}

func TestExtraSpecsFollowTheHostsLabelsAndResources(t *testing.T) {
	const hosts = `hosts:
  a: {resources: {cpu: 8, memory: 8G}}
  b: {labels: {ssd: "true", "trait:CUSTOM_X": required}, resources: {cpu: 8, memory: 8G, vgpu: 1, a100: 2, pcpu: 1}}`
	for specs, twoFit := range map[string]bool{
		`"aggregate_instance_extra_specs:ssd": "true", "quota:cpu_shares": "1", "hw:cpu_policy": "shared"`: true,
		`"ssd": "true"`: true, `"trait:CUSTOM_X": "required"`: true, `"pci_passthrough:alias": "A100:1"`: true,
		`"resources:VGPU": "1"`: false, `"pci_passthrough:alias": "A100:2"`: false, `"hw:cpu_policy": "dedicated"`: false,
	} {
		a := servers(1).with("hosts.yaml", hosts).withSpecs(specs).run(t, berth.Request{Output: "heat"})
		if !strings.Contains(a.written()["stack.yaml"], "nova:b") || a.has(model.Warning, "extra-specs") {
			t.Errorf("%s: %s", specs, a.said())
		}
		if a := servers(2).with("hosts.yaml", hosts).withSpecs(specs).run(t, berth.Request{}); (a.Status == model.Optimal) != twoFit {
			t.Errorf("two with %s: %s", specs, a.said())
		}
	}
}

func TestAHypervisorIsPinnedAsANode(t *testing.T) {
	listed := plain("").onHypervisors(0)
	for want, files := range map[string]folder{
		"::a":     listed,
		"east::a": listed.with("zones.yaml", "hosts: {a: {zone: east}}"),
		"west:a":  listed.with("services.json", `[{"Binary": "nova-compute", "Host": "a", "Zone": "west"}]`),
	} {
		text := files.run(t, berth.Request{Output: "heat"}).written()["stack.yaml"]
		if _, pin, _ := strings.Cut(text, "availability_zone: "); strings.Trim(pin, "'\"}\n") != want {
			t.Errorf("want %s in\n%s", want, text)
		}
	}
}

func TestNovasRatioIsAssumedUntilItIsStated(t *testing.T) {
	files := servers(3).onHypervisors(0)
	files["hypervisors.json"] = strings.Replace(files["hypervisors.json"], `"vCPUs": 8`, `"vCPUs": 1`, 1)
	if a := files.run(t, berth.Request{}); a.Status != model.Optimal || !a.has(model.Warning, "assumed-ratio") {
		t.Error(a.said())
	}
	if a := files.run(t, berth.Request{Overcommit: map[string]float64{"cpu": 2}}); a.Status != model.Infeasible || len(a.Diagnostics) > 0 {
		t.Error(a.said())
	}
}

func TestAPartialPlanWritesThePlacedPartOrNothing(t *testing.T) {
	r := servers(3).read(platform.Input{Output: output})
	for waiting, want := range map[string]string{"2": "rg/0 rg/1", "0": ""} {
		plan, diags, written := &model.Plan{}, &diag.List{}, folder{}
		for _, key := range []string{"0", "1", "2"} {
			if key == waiting {
				plan.Pending = append(plan.Pending, model.Unit{Application: "rg", Key: key})
			} else {
				plan.Units = append(plan.Units, model.Unit{Application: "rg", Key: key, Host: "a"})
			}
		}
		for _, file := range r.Writers[output](&model.Problem{Hosts: []model.Host{{Name: "a"}}}, plan, diags) {
			written[file.Name] = string(file.Data)
		}
		if got := strings.Join(written.read(platform.Input{}).units(), " "); got != want || diags.HasErrors() != (want == "") {
			t.Errorf("with rg/%s pending, the templates make %q: %v", waiting, got, diags.Items)
		}
	}
}

func TestAVolumeDrawsItsServer(t *testing.T) {
	const volume = "  v: {type: OS::Cinder::Volume, properties: {size: 1, availability_zone: west}}\n"
	const attach = "  at: {type: OS::Cinder::VolumeAttachment, properties: {volume_id: {get_resource: v}, instance_uuid: {get_resource: vm}}}\n"
	vm := func(properties string) string { return "  vm: " + server(properties) + "\n" }
	for _, c := range []struct {
		files folder
		down  []string
		host  string
		warns bool
	}{
		{stack("", volume, vm(""), attach), nil, "b", false},
		{stack("", volume, vm("block_device_mapping_v2: [{volume_id: {get_resource: v}}]")), nil, "b", false},
		{stack("", volume, vm("block_device_mapping: [{device_name: vda, volume_id: {get_resource: v}}]")), nil, "b", false},
		{stack("", volume, vm("availability_zone: west"), attach), nil, "b", false},
		{stack("", volume, vm("availability_zone: east"), attach), nil, "a", true},
		{stack("", volume, vm("availability_zone: ':a'"), attach), nil, "a", true},
		{stack("", volume, vm(""), attach), []string{"b"}, "a", true},
	} {
		a := c.files.inCloud().run(t, berth.Request{Down: c.down})
		if a.Plan == nil || a.Plan.Units[0].Host != c.host || a.has(model.Warning, "volume-zone") != c.warns {
			t.Errorf("for\n%s%v %s", c.files["stack.yaml"], a.Plan, a.said())
		}
	}
}
