package platform_test

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

func TestHostsThatShareValuesMergeOnce(t *testing.T) {
	var hosts platform.HostSet
	for _, layer := range []model.Host{
		{Labels: map[string]string{"rack": "r1", "disk": "hdd"}, Tags: []string{"old"}},
		{Labels: map[string]string{"disk": "ssd"}, Tags: []string{"big"}},
	} {
		for i := range 100 {
			layer.Name = strconv.Itoa(i)
			hosts.Merge(layer)
		}
	}
	hosts.Merge(model.Host{Name: "7", Labels: map[string]string{"rack": "r2"}})
	for name, rack := range map[string]string{"6": "r1", "7": "r2", "8": "r1"} {
		if host := hosts.Find(name); !maps.Equal(host.Labels, map[string]string{"rack": rack, "disk": "ssd"}) || !slices.Equal(host.Tags, []string{"big", "old"}) {
			t.Errorf("host %s has %v and %v", name, host.Labels, host.Tags)
		}
	}
	if want := 3 + 2 + 3; hosts.Copied != want {
		t.Errorf("merging copied %d values, want %d", hosts.Copied, want)
	}
}
