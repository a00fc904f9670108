package inventory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

const (
	hypervisorList = `[
{"Hypervisor Hostname": "a.example", "State": "up", "vCPUs Used": 2, "vCPUs": 8, "Memory MB Used": 512, "Memory MB": 4096},
{"Hypervisor Hostname": "B", "State": "up", "vCPUs Used": 0, "vCPUs": 8, "Memory MB Used": 0, "Memory MB": 4096},
{"Hypervisor Hostname": "c", "State": "down", "vCPUs Used": 0, "vCPUs": 8, "Memory MB Used": 0, "Memory MB": 4096}]`
	serviceList = `[
{"Binary": "nova-scheduler", "Host": "a", "Zone": "internal", "Status": "enabled", "State": "down"},
{"Binary": "nova-compute", "Host": "a", "Zone": "east", "Status": "enabled", "State": "up"},
{"Binary": "nova-compute", "Host": "b", "Zone": "west", "Status": "disabled", "State": "up"},
{"Binary": "nova-compute", "Host": "c.example", "Zone": "west", "Status": "disabled", "State": "up"}]`
	flavorList = `[{"ID": 7, "Name": "m", "RAM": 2048, "Disk": 10, "Ephemeral": 1, "VCPUs": 2, "Swap": "", "Properties": "a='1', hw:b='2'"}]`
)

func readOpenStack(texts ...string) (platform.Inventory, string) {
	var sources []*platform.Source
	for _, text := range texts {
		if source := platform.NewSource("list", []byte(text)); inventory.IsOpenStack(source) {
			sources = append(sources, source)
		}
	}
	var diags diag.List
	found := inventory.ReadOpenStack(sources, &diags)
	return found, fmt.Sprint(diags.Items)
}

func TestOpenStackHostsGoByTheirService(t *testing.T) {
	found, said := readOpenStack(hypervisorList, serviceList)
	var got []string
	for _, host := range found.Hosts {
		got = append(got, fmt.Sprint(host.Name, " ", host.Zone, " ", host.State, " ", host.Used["cpu"].Format("cpu"), " ", host.Resources["memory"].Format("memory")))
	}
	if want := "a east ready 2 4G, b west cordoned 0 4G, c.example west down 0 4G"; strings.Join(got, ", ") != want || said != "[]" {
		t.Errorf("got %q and %s", got, said)
	}
}

func TestOpenStackFlavors(t *testing.T) {
	for _, text := range []string{flavorList, "- {id: '7', name: m, ram: '2048', disk: 10, vcpus: 2, properties: {a: '1', 'hw:b': '2'}}"} {
		found, said := readOpenStack(text)
		if f := found.Flavors[0]; f.ID != "7" || f.CPU != 2*model.One || f.Memory != 2*model.GiB || f.Disk != 10*model.GiB || f.ExtraSpecs["hw:b"] != "2" || said != "[]" {
			t.Errorf("got %+v and %s", f, said)
		}
	}
}

func TestOpenStackMistakes(t *testing.T) {
	for want, texts := range map[string][]string{
		"--os-compute-api-version 2.87":   {`[{"Hypervisor Hostname": "a", "State": "up"}]`},
		"has hypervisor a.example":        {hypervisorList, strings.Replace(serviceList, `"a", "Zone": "east"`, `"x", "Zone": "east"`, 1)},
		"for compute service b,":          {strings.Replace(hypervisorList, `"B"`, `"y"`, 1), serviceList},
		`"c" is listed twice`:             {strings.Replace(hypervisorList, `"B"`, `"c"`, 1)},
		`"vCPUs" must be a whole number`:  {strings.Replace(hypervisorList, `"vCPUs": 8`, `"vCPUs": -8`, 1)},
		`"Status" must be enabled or dis`: {strings.Replace(serviceList, "disabled", "off", 1)},
		`no value for "RAM"`:              {strings.Replace(flavorList, "2048", "null", 1)},
		"not a row of":                    {strings.Replace(flavorList, "[", "[3, ", 1)},
	} {
		if _, said := readOpenStack(texts...); !strings.Contains(said, want) {
			t.Errorf("want %s, got %s", want, said)
		}
	}
}

func FuzzOpenStack(f *testing.F) {
	f.Add(hypervisorList, serviceList)
	f.Add(flavorList, hypervisorList)
	f.Fuzz(func(t *testing.T, first, second string) {
		found, _ := readOpenStack(first, second)
		seen := map[string]bool{}
		for _, host := range found.Hosts {
			if seen[host.Name] || host.Resources["memory"] < 0 || host.Used["memory"] < 0 {
				t.Errorf("bad host %+v", host)
			}
			seen[host.Name] = true
		}
	})
}
