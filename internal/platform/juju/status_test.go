package juju

import (
	"fmt"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
)

func TestStatusGivesHostsAndUnits(t *testing.T) {
	for name, c := range map[string]struct{ status, hosts, units, codes string }{
		"Juju 3": {`{"model": {"name": "m"}, "machines": {
  "0": {"display-name": "ash", "hostname": "x", "hardware": "arch=arm64 cores=4 mem=2048M root-disk=1024M tags=a,b availability-zone=\"east wing\" new=1",
        "network-interfaces": {"e0": {"space": "oam"}, "e1": {"space": "oam"}}, "containers": {"0/lxd/1": {}}},
  "3": {"hostname": "elm", "juju-status": {"current": "down"}}, "4": {"status-error": "gone"}},
  "applications": {"db": {"units": {"db/10": {"machine": "3"}, "db/2": {"machine": "0/lxd/1", "subordinates": {"ntp/0": {}}}, "db/11": {}}}, "ntp": {"subordinate-to": ["db"]}}}`,
			"[ash east wing arm64 [a b] [oam] 4 2G 1G ready][elm   [] [] 0 0 0 down][4   [] [] 0 0 0 ready]",
			"[db/2 ash 0/lxd/1][db/10 elm 3]map[db:12]", "[machine-state partial-status partial-status]"},
		"Juju 1": {"environment: m\nmachines: {\"1\": {hardware: old\u00a0cpu-cores=2}}\nservices: {db: {units: {db/0: {machine: 1/lxc/0}}}}",
			"[1   [] [] 2 0 0 ready]", "[db/0 1 1/lxc/0]map[db:1]", "[partial-status]"},
		"Kubernetes":         {"model: {name: m, type: caas}\napplications: {db: {units: {db/0: {}}}}", "", "map[]", "[kubernetes]"},
		"an unknown machine": {"model: {name: m}\napplications: {db: {units: {db/0: {machine: 5}, web/0: {}}}}", "", "map[db:1]", "[unknown-name bad-value]"},
		"cut short":          {"model: {name: m}\nmachines:", "", "map[]", "[partial-status]"},
	} {
		t.Run(name, func(t *testing.T) {
			var diags diag.List
			source := platform.NewSource("status", []byte(c.status))
			plan, inventory := readStatus(source, &diags)
			hosts, units, codes := "", "", []string{}
			for _, h := range inventory.Hosts {
				hosts += fmt.Sprint([]any{h.Name, h.Zone, h.Arch, h.Tags, h.Spaces,
					h.Resources["cpu"].Format("cpu"), h.Resources["memory"].Format("memory"), h.Resources["disk"].Format("disk"), h.State})
			}
			for _, unit := range plan.Units {
				units += fmt.Sprint([]string{unit.Name(), unit.Host, unit.Machine})
			}
			for _, d := range diags.Items {
				codes = append(codes, d.Code)
			}
			if units += fmt.Sprint(plan.Next); !isStatus(source) || isBundle(source) || hosts != c.hosts || units != c.units || fmt.Sprint(codes) != c.codes {
				t.Errorf("got\n%s\n%s\n%v", hosts, units, diags.Items)
			}
		})
	}
}
