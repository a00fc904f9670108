package inventory

import (
	"fmt"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
)

// maasCases give what a listing's one machine says after its id and name, and how it is read.
var maasCases = map[string]string{
	`"status": 4, "zone": {"name": "az1"}, "pool": null, "architecture": "arm64/generic", "tag_names": ["ssd"], "cpu_count": 4, "memory": 2047`: "ready az1 arm64 [ssd] [] 4 2047M 0 map[maas-status:ready]",
	`"status": 6, "status_name": "Deployed", "pool": {"name": "lab"}, "architecture": null, "cpu_count": 0, "memory": 0`:                        "down   [] [] 0 0 0 map[maas-status:deployed pool:lab]",
	`"status": 4, "storage": 1024.0`:                                     "ready   [] [] 0 0 1000000K map[maas-status:ready]",
	`"status": 4, "storage": 9999999, "boot_disk": {"size": 1073741824}`: "ready   [] [] 0 0 1G map[maas-status:ready]",
	`"status": 4, "boot_disk": {"size": 1024}, "blockdevice_set": [{"size": 2147483648, "partitions": [{"filesystem": {"mount_point": "/"}}]}]`:                                        "ready   [] [] 0 0 2G map[maas-status:ready]",
	`"status": 4, "interface_set": [{"vlan": null, "links": [{}, {"subnet": {"space": "dmz"}}]}, {"vlan": {"space": "undefined"}}, {"vlan": {"space": "oam"}}]`:                        "ready   [] [dmz oam] 0 0 0 map[maas-status:ready]",
	`"status": 4, "boot_disk": {"id": 2, "size": 1024}, "physicalblockdevice_set": [{"id": 1, "size": 2999999999.0}, {"id": 2, "size": 1024}, {"id": 3, "size": 9, "filesystem": {}}]`: "ready   [] [] 0 0 1K map[maas-disks:2 maas-status:ready]",
	`"status": 4, "memory": "lots"`:                                    "bad-value",
	`"status": 4, "cpu_count": 1e300`:                                  "limit",
	`"status": 4, "tag_names": "ssd"`:                                  "wrong-type",
	`"status": 4}, {"system_id": "b", "hostname": "a\nb", "status": 4`: "bad-value",
	`"cpu_count": 4`:                                                   "bad-value",
	`"status": 4}, {"system_id": "b", "hostname": "ash", "status": 4`:  "duplicate-key",
}

func maasListing(fields string) string {
	return `[{"system_id": "a", "hostname": "ash", ` + fields + `}]`
}

func TestMAASMachinesBecomeHosts(t *testing.T) {
	for fields, want := range maasCases {
		var diags diag.List
		source := platform.NewSource("maas.json", []byte(maasListing(fields)))
		found := ReadMAAS([]*platform.Source{source}, &diags)
		h := found.Hosts[0]
		got := fmt.Sprintf("%s %s %s %v %v %s %s %s %v", h.State, h.Zone, h.Arch, h.Tags, h.Spaces,
			h.Resources["cpu"].Format("cpu"), h.Resources["memory"].Format("memory"), h.Resources["disk"].Format("disk"), h.Labels)
		if diags.HasErrors() {
			got = diags.Items[0].Code
		}
		if !IsMAAS(source) || got != want || h.IsReady() != (len(found.Claimed) == 0) {
			t.Errorf("%s\n got %s\nwant %s", fields, got, want)
		}
	}
}

func FuzzMAAS(f *testing.F) {
	for fields := range maasCases {
		f.Add(maasListing(fields))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, host := range ReadMAAS([]*platform.Source{platform.NewSource("maas.json", []byte(text))}, &diag.List{}).Hosts {
			for _, amount := range host.Resources {
				if host.Name == "" || amount <= 0 || amount > limit.Quantity {
					t.Fatalf("%+v", host)
				}
			}
		}
	})
}
