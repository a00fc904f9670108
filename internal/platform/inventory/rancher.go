package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// RancherID is the host label that holds a Rancher host's id, such as 1h5.
const RancherID = "rancher-id"

// rancherHosts unwraps the API's collection; a list or a single host will do too.
func rancherHosts(document yamlnode.Node) []yamlnode.Node {
	if data := document.Get("data"); data.IsList() {
		document = data
	}
	return listed(document)
}

// IsRancher reports whether a file is an answer of Rancher 1.6's hosts API.
func IsRancher(source *platform.Source) bool {
	return source.Root().Get("resourceType").Text() == "host" || slices.ContainsFunc(rancherHosts(source.Root()), func(host yamlnode.Node) bool {
		return host.Get("type").Text() == "host" || host.Get("agentState").Exists() || host.Get("milliCpu").Exists() ||
			source.Root().Get("data").IsList() && host.Get("hostname").IsScalar()
	})
}

// ReadRancher makes a host of each one that was not removed.
func ReadRancher(sources []*platform.Source, diags *diag.List) platform.Inventory {
	var hosts []model.Host
	var more model.Position
	lastPage := false
	for _, source := range sources {
		for _, document := range source.Docs {
			if next := document.Get("pagination", "next"); next.IsScalar() {
				more = next.Pos()
			} else {
				lastPage = true
			}
			for _, entry := range rancherHosts(document) {
				if slices.Contains([]string{"removing", "removed", "purging", "purged"}, keyword(entry.Get("state"))) {
					continue
				}
				if host := rancherHost(entry, diags); host.Name == "" {
					diags.Errorf(entry.Pos(), "bad-value", "this Rancher host has no hostname, name or id")
				} else {
					hosts = append(hosts, host)
				}
			}
		}
	}
	if !lastPage {
		diags.Warnf(more, "partial-listing", "Rancher has more hosts than this page shows; ask for hosts?limit=-1, or give berth every page")
	}
	return platform.Inventory{Hosts: withoutLeftovers(hosts, RancherID, diags)}
}

func rancherHost(entry yamlnode.Node, diags *diag.List) model.Host {
	host := model.Host{Labels: labelsOf(entry.Get("labels"), diags), Resources: model.Resources{}, Cost: 1, State: rancherState(entry)}
	for _, key := range []string{"id", "name", "hostname"} {
		if name := entry.Get(key); strings.TrimSpace(name.Text()) != "" {
			host.Name, host.At = strings.TrimSpace(name.Text()), name.Pos()
		}
	}
	if id := entry.Get("id").Text(); id != "" {
		host.Labels[RancherID] = id
	}
	host.Zone = host.Labels["zone"]
	// localStorageMb is left out: the agent reports free space, and in another unit.
	addResource(&host, "cpu", entry.Get("milliCpu"), -3, diags)
	addResource(&host, "memory", entry.Get("memory"), 0, diags)
	return host
}

// rancherState makes a cordoned host of a deactivated one, which keeps its containers.
func rancherState(entry yamlnode.Node) model.HostState {
	state := func(key string) string { return cmp.Or(keyword(entry.Get(key)), "active") }
	if state("agentState") != "active" {
		return model.Down
	}
	switch state("state") {
	case "active", "updating-active":
		return model.Ready
	case "inactive", "deactivating", "updating-inactive":
		return model.Cordoned
	}
	return model.Down
}
