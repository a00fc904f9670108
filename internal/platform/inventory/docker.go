package inventory

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/quantity"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// The host labels that hold what Swarm knows of a node, named as constraints name them.
const (
	NodeID       = "node.id"
	NodeRole     = "node.role"
	NodeIP       = "node.ip"
	NodeOS       = "node.platform.os"
	NodeArch     = "node.platform.arch"
	EngineLabels = "engine.labels." // and the label's key
)

// listed gives the objects of a file that holds lists of them, or single ones.
func listed(documents ...yamlnode.Node) (objects []yamlnode.Node) {
	for _, document := range documents {
		if document.IsList() {
			objects = append(objects, document.Items()...)
		} else {
			objects = append(objects, document)
		}
	}
	return objects
}

// Rows gives the objects of a listing, whether it is a list or has one to a line.
func Rows(source *platform.Source) []yamlnode.Node { return listed(source.Docs...) }

// IsDocker reports whether a file is the output of `docker node inspect`, or of
// `docker node ls`, which ReadDocker explains to be too little.
func IsDocker(source *platform.Source) bool {
	return slices.ContainsFunc(listed(source.Root()), func(node yamlnode.Node) bool {
		return node.Get("Description", "Hostname").Exists() || node.Get("Spec", "Availability").Exists() || isNodeSummary(node)
	})
}

func isNodeSummary(node yamlnode.Node) bool {
	return node.Get("Hostname").Exists() && node.Get("Availability").Exists()
}

// ReadDocker makes a host of each Swarm node.
func ReadDocker(sources []*platform.Source, diags *diag.List) platform.Inventory {
	var hosts []model.Host
	for _, source := range sources {
		for _, node := range listed(source.Docs...) {
			if isNodeSummary(node) {
				diags.Errorf(node.Pos(), "bad-value", "docker node ls shows no labels or resources; give berth the output of docker node inspect $(docker node ls -q)")
				break
			}
			if host := dockerHost(node, diags); host.Name != "" {
				hosts = append(hosts, host)
			} else if host.State != model.Down { // a node that never finished joining has no name yet
				diags.Errorf(node.Pos(), "bad-value", "this Swarm node has no Description.Hostname")
			}
		}
	}
	return platform.Inventory{Hosts: withoutLeftovers(hosts, NodeID, diags)}
}

func dockerHost(node yamlnode.Node, diags *diag.List) model.Host {
	description := node.Get("Description")
	name := description.Get("Hostname")
	host := model.Host{Name: strings.TrimSpace(name.Text()), Arch: description.Get("Platform", "Architecture").Text(),
		Labels: labelsOf(node.Get("Spec", "Labels"), diags), Resources: model.Resources{}, Cost: 1, State: dockerState(node, diags), At: name.Pos()}
	// A drained node is alive: it has its volumes, and a manager its vote.
	host.Zone, host.Draining = host.Labels["zone"], host.State == model.Down && isAlive(node)
	for key, text := range labelsOf(description.Get("Engine", "Labels"), diags) {
		host.Labels[EngineLabels+key] = text
	}
	for key, fact := range map[string]yamlnode.Node{NodeID: node.Get("ID"), NodeRole: node.Get("Spec", "Role"), NodeIP: node.Get("Status", "Addr"),
		NodeOS: description.Get("Platform", "OS"), NodeArch: description.Get("Platform", "Architecture")} {
		if fact.Text() != "" {
			host.Labels[key] = fact.Text()
		}
	}
	resources := description.Get("Resources")
	addResource(&host, "cpu", resources.Get("NanoCPUs"), -9, diags)
	addResource(&host, "memory", resources.Get("MemoryBytes"), 0, diags)
	for _, generic := range resources.Get("GenericResources").Items() {
		if kind := generic.Get("NamedResourceSpec", "Kind").Text(); kind != "" {
			host.Resources[kind] += model.One
		} else if discrete := generic.Get("DiscreteResourceSpec"); discrete.Exists() {
			addResource(&host, discrete.Get("Kind").Text(), discrete.Get("Value"), 0, diags)
		}
	}
	return host
}

func isAlive(node yamlnode.Node) bool {
	state := keyword(node.Get("Status", "State"))
	return state == "ready" || state == ""
}

// LostManagers gives the ids of the managers that count towards a swarm's quorum and cannot vote.
func LostManagers(sources []*platform.Source) (ids []string) {
	for _, source := range sources {
		for _, node := range listed(source.Docs...) {
			isLost := !isAlive(node) || keyword(node.Get("ManagerStatus", "Reachability")) == "unreachable"
			if id := node.Get("ID").Text(); keyword(node.Get("Spec", "Role")) == "manager" && isLost && id != "" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func dockerState(node yamlnode.Node, diags *diag.List) model.HostState {
	if !isAlive(node) {
		return model.Down
	}
	availability := node.Get("Spec", "Availability")
	switch keyword(availability) {
	case "active", "":
	case "pause":
		return model.Cordoned
	case "drain":
		return model.Down
	default:
		diags.Errorf(availability.Pos(), "bad-value", "a node's Availability must be active, pause or drain, not %s", availability.Describe())
	}
	return model.Ready
}

func keyword(value yamlnode.Node) string { return strings.ToLower(strings.TrimSpace(value.Text())) }

func labelsOf(object yamlnode.Node, diags *diag.List) map[string]string {
	if !object.IsNull() && !object.IsMap() {
		diags.Errorf(object.Pos(), "wrong-type", "labels must be a map, not %s", object.Describe())
	}
	labels := map[string]string{}
	for _, pair := range object.Pairs() {
		labels[pair.Name()] = pair.Value.Text()
	}
	return labels
}

// addResource reads bytes of memory, or another amount in units of a power of ten. It
// leaves out a 0, which is what an agent says before it has measured.
func addResource(host *model.Host, resource string, value yamlnode.Node, power int, diags *diag.List) {
	if value.IsNull() {
		return
	}
	number, err := quantity.Parse(strings.TrimSpace(value.Text()))
	if number = number.Pow10(power); resource == "memory" {
		number = number.Pow1024(-1)
	}
	var amount model.Quantity
	if err == nil {
		amount, err = number.In(model.One, quantity.Down)
	}
	switch {
	case errors.Is(err, quantity.ErrTooLarge) || amount+host.Resources[resource] > limit.Quantity:
		diags.Errorf(value.Pos(), limit.Code, "%s is more %s than a host may have", value.Text(), resource)
	case err != nil:
		diags.Errorf(value.Pos(), "bad-value", "a host's %s must be a number of 0 or more, not %s", resource, value.Describe())
	case amount > 0:
		host.Resources[resource] += amount
	}
}

// withoutLeftovers keeps one host of each name. A machine that left and joined
// again is listed twice, the old entry as down.
func withoutLeftovers(hosts []model.Host, idLabel string, diags *diag.List) []model.Host {
	var kept []model.Host
	index := map[string]int{}
	for _, host := range hosts {
		if strings.Contains(host.Name, "/") || strings.ContainsFunc(host.Name, unicode.IsControl) {
			diags.Errorf(host.At, "bad-value", "%q cannot name a host: it has a slash or a control character", host.Name)
		}
		at, known := index[host.Name]
		if !known {
			index[host.Name] = len(kept)
			kept = append(kept, host)
			continue
		}
		if kept[at].State == model.Down && (host.State != model.Down || !kept[at].Draining) {
			kept[at], host = host, kept[at]
		}
		switch id := host.Labels[idLabel]; {
		case id != "" && id == kept[at].Labels[idLabel]: // one host in two listings
		case host.State == model.Down:
			diags.Warnf(host.At, "duplicate-key", "two hosts are called %q; berth leaves out this one, which is down. Remove it from the cluster", host.Name)
		default:
			diags.Errorf(host.At, "duplicate-key", "two live hosts are called %q; rename one, since a plan knows hosts by name", host.Name)
		}
	}
	return kept
}
