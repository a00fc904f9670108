package inventory_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// readCluster reads Swarm nodes or Rancher hosts, whichever the text is.
func readCluster(text string) (hosts []model.Host, codes string) {
	var diags diag.List
	switch sources := []*platform.Source{platform.NewSource("hosts.json", []byte(text))}; {
	case inventory.IsDocker(sources[0]):
		hosts = inventory.ReadDocker(sources, &diags).Hosts
	case inventory.IsRancher(sources[0]):
		hosts = inventory.ReadRancher(sources, &diags).Hosts
	}
	for _, d := range diags.Items {
		codes += " " + string(d.Severity) + ":" + d.Code
	}
	return hosts, strings.TrimSpace(codes)
}

func TestClusterHostsKeepTheirFacts(t *testing.T) {
	for text, want := range map[string]model.Host{
		`{"ID": "abc", "Spec": {"Role": "worker", "Availability": "active", "Labels": {"zone": "east"}}, "Status": {"State": "ready", "Addr": "192.0.2.1"},
		  "Description": {"Hostname": "n1", "Platform": {"OS": "linux", "Architecture": "x86_64"}, "Engine": {"Labels": {"disk": "ssd"}},
		    "Resources": {"NanoCPUs": 4000000001, "MemoryBytes": 2147483648, "GenericResources": [{"NamedResourceSpec": {"Kind": "gpu", "Value": "a"}},
		      {"NamedResourceSpec": {"Kind": "gpu", "Value": "b"}}, {"DiscreteResourceSpec": {"Kind": "fpga", "Value": 3}}]}}}`: {
			Name: "n1", Zone: "east", Arch: "x86_64", Cost: 1, State: model.Ready,
			Resources: model.Resources{"cpu": 4 * model.One, "memory": 2 * model.GiB, "gpu": 2 * model.One, "fpga": 3 * model.One},
			Labels: map[string]string{"zone": "east", "engine.labels.disk": "ssd", "node.id": "abc", "node.role": "worker", "node.ip": "192.0.2.1",
				"node.platform.os": "linux", "node.platform.arch": "x86_64"}},
		`{"data": [{"id": "1h5", "type": "host", "name": null, "hostname": "h1", "state": "active", "agentState": null, "labels": {"pool": "a"},
		  "memory": 1073741824, "milliCpu": 1500, "localStorageMb": 99}]}`: {
			Name: "h1", Cost: 1, State: model.Ready, Resources: model.Resources{"cpu": 1500, "memory": model.GiB}, Labels: map[string]string{"pool": "a", "rancher-id": "1h5"}},
	} {
		hosts, codes := readCluster(text)
		if diff := cmp.Diff([]model.Host{want}, hosts, cmpopts.IgnoreFields(model.Host{}, "At")); diff != "" || codes != "" {
			t.Errorf("%s\n%s", codes, diff)
		}
	}
}

func TestClusterStatesAndFaults(t *testing.T) {
	node := func(id, name, availability, state string) string {
		return `{"ID": "` + id + `", "Spec": {"Availability": "` + availability + `"}, "Description": {"Hostname": "` + name + `"}, "Status": {"State": "` + state + `"}}`
	}
	list := func(items ...string) string { return "[" + strings.Join(items, ",") + "]" }
	for _, c := range []struct{ text, states, codes string }{
		{list(node("1", "a", "pause", "ready"), node("2", "b", "drain", "ready"), node("3", "c", "active", "down")), "cordoned down down", ""},
		{list(node("1", "a", "active", "down"), node("2", "a", "active", "ready")), "ready", "warning:duplicate-key"},
		{list(node("1", "a", "active", "ready"), node("2", "a", "active", "ready")), "ready", "error:duplicate-key"},
		{node("1", `a\u001b[0m`, " Pause ", "ready"), "cordoned", "error:bad-value"},
		{`{"ID": "1", "Hostname": "a", "Availability": "Active"}`, "", "error:bad-value"},
		{`{"Description": {"Hostname": "a", "Resources": {"NanoCPUs": "many", "MemoryBytes": 1e30}}}`, "ready", "error:bad-value error:limit"},
		{list(`{"type": "host", "hostname": "a", "state": "inactive"}`, `{"hostname": "b", "state": "active", "agentState": "reconnecting"}`, `{"hostname": "c", "state": "purged"}`), "cordoned down", ""},
		{`{"resourceType": "host", "data": [{"id": "1h1"}], "pagination": {"next": "https://rancher.example/?marker=m100"}}`, "ready", "warning:partial-listing"},
	} {
		hosts, codes := readCluster(c.text)
		var states []string
		for _, host := range hosts {
			states = append(states, string(host.State))
		}
		if got := strings.Join(states, " "); got != c.states || codes != c.codes {
			t.Errorf("got %q and %q, want %q and %q, from %s", got, codes, c.states, c.codes, c.text)
		}
	}
}

func FuzzCluster(f *testing.F) {
	for _, name := range []string{"nodes.json", "rancher-hosts.json"} {
		data, err := os.ReadFile("../../../testdata/compose/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		hosts, _ := readCluster(text)
		for _, host := range hosts {
			for resource, amount := range host.Resources {
				if amount <= 0 || host.Name == "" {
					t.Fatalf("host %q has %d of %s", host.Name, amount, resource)
				}
			}
		}
	})
}
