package kubernetes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

const (
	hostnameLabel = "kubernetes.io/hostname"
	zoneLabel     = "topology.kubernetes.io/zone"
	archLabel     = "kubernetes.io/arch"
	osLabel       = "kubernetes.io/os"

	podSlots    = "pods"
	defaultPods = 110 // the kubelet's
)

// readNodes makes a host of each node. Its taints are its tags, as kubectl spells them.
func readNodes(sources []*platform.Source, diags *diag.List) platform.Inventory {
	var hosts []model.Host
	for _, source := range sources {
		for _, o := range objectsOf(source) {
			if o.is("Node") && o.name == "" {
				diags.Errorf(o.Pos(), "bad-value", "this node has no metadata.name")
			} else if o.is("Node") {
				hosts = append(hosts, nodeHost(o, diags))
			}
		}
	}
	return platform.Inventory{Hosts: hosts}
}

func nodeHost(o *object, diags *diag.List) model.Host {
	labels, status := labelsOf(o.Get("metadata", "labels")), o.Get("status")
	room := status.Get("allocatable")
	if room.IsNull() {
		room = status.Get("capacity")
	}
	if !room.IsMap() {
		diags.Warnf(o.at(), "empty-node", "%s has no status.allocatable, so it has room for no pod", o.name)
	}
	host := model.Host{Name: o.name, Zone: labels[zoneLabel], Arch: labels[archLabel], Labels: labels, Cost: 1, At: o.at(),
		Resources: readAmounts(room, true, diags).resources(), State: model.Ready}
	host.Resources[podSlots] += 0
	if host.Resources[exactMemory] == bytesOf(host.Resources["memory"]) {
		delete(host.Resources, exactMemory)
	}

	add := func(t taint) {
		if tag := t.String(); !slices.Contains(host.Tags, tag) {
			host.Tags = append(host.Tags, tag)
		}
	}
	for _, item := range o.Get("spec", "taints").Items() {
		t := taint{item.Get("key").Text(), item.Get("value").Text(), item.Get("effect").Text()}
		if _, ok := parseTaint(t.String()); !ok {
			diags.Errorf(item.Pos(), "bad-value", "a taint needs a key, and the effect NoSchedule, PreferNoSchedule or NoExecute")
		}
		add(t)
	}
	if isTrue(o.Get("spec", "unschedulable")) {
		add(taint{key: cordonKey, effect: noSchedule})
		host.State = model.Cordoned
	}
	// The scheduler reads only taints, which a controller derives from the conditions.
	for _, condition := range status.Get("conditions").Items() {
		kind, value := condition.Get("type").Text(), strings.ToLower(condition.Get("status").Text())
		key := conditionTaints[[2]string{kind, value}]
		if key != "" {
			add(taint{key: key, effect: noSchedule})
		}
		if key != "" && kind == "Ready" {
			add(taint{key: key, effect: noExecute})
			host.State = model.Down
		}
	}
	return host
}

// nodes are the hosts as pods see them.
type nodes struct {
	hosts     []model.Host
	hostIndex map[string]int
	taints    []taint
	tainted   map[taint][]string // the names of the nodes that have it
	// labelled counts the nodes that have each label.
	labelled map[string]int
	// byHostname gives each node's name by its hostname label, if all have one of their own.
	byHostname map[string]string
	// requested has each resource that some pod requests.
	requested model.Resources
}

// builtInKeys mean something else to the model's selectors and scopes than a node's label.
var builtInKeys = []string{"host", "zone", "arch", "tag", "space"}

// readHosts gives any inventory's hosts what nodes have, and turns cordons into taints, which pods may tolerate.
func (c *cluster) readHosts() {
	c.nodes = nodes{hosts: slices.Clone(c.in.Inventory.Hosts), hostIndex: map[string]int{}, tainted: map[taint][]string{},
		labelled: map[string]int{}, byHostname: map[string]string{}}
	isNode := map[string]bool{}
	for _, source := range slices.Concat(c.in.Listings, c.in.Sources) {
		for _, o := range objectsOf(source) {
			isNode[o.name] = isNode[o.name] || o.is("Node")
		}
	}
	for i := range c.hosts {
		host := &c.hosts[i]
		c.hostIndex[host.Name] = i
		if !isNode[host.Name] && c.find("Node", defaultNamespace, host.Name) == nil {
			*host = asNode(*host)
		}
		aliasLabels(host)
		if cordon := (taint{key: cordonKey, effect: noSchedule}).String(); host.State == model.Cordoned {
			if host.State = model.Ready; !slices.Contains(host.Tags, cordon) {
				host.Tags = append(slices.Clip(host.Tags), cordon)
			}
		}
		for key := range host.Labels {
			c.labelled[key]++
		}
		if hostname, ok := host.Labels[hostnameLabel]; ok {
			c.byHostname[hostname] = host.Name
		}
		for _, tag := range host.Tags {
			if t, ok := parseTaint(tag); ok {
				if c.tainted[t] == nil {
					c.taints = append(c.taints, t)
				}
				c.tainted[t] = append(c.tainted[t], host.Name)
			}
		}
	}
	if len(c.byHostname) < len(c.hosts) {
		c.byHostname = nil
	}
}

// asNode gives a host from another kind of inventory what a kubelet would report.
func asNode(host model.Host) model.Host {
	labels := map[string]string{hostnameLabel: host.Name, osLabel: "linux", archLabel: cmp.Or(host.Arch, "amd64")}
	if host.Zone != "" {
		labels[zoneLabel] = host.Zone
	}
	resources := model.Resources{podSlots: defaultPods * model.One}
	if disk, ok := host.Resources["disk"]; ok {
		resources["ephemeral-storage"] = min(bytesOf(disk), limit.Quantity/model.One) * model.One
	}
	host.Labels, host.Resources = platform.MergeMaps(labels, host.Labels), platform.MergeMaps(resources, host.Resources)
	return host
}

func aliasLabels(host *model.Host) {
	for _, key := range builtInKeys {
		if value, ok := host.Labels[key]; ok {
			host.Labels = maps.Clone(host.Labels)
			host.Labels[modelLabel(key)] = value
		}
	}
}

// modelLabel is the host label that holds a node's.
func modelLabel(key string) string {
	if slices.Contains(builtInKeys, key) {
		return key + " label"
	}
	return key
}

// scope is the model's name for a topology key. It is host or zone where that means the
// same, so that hosts which a remedy adds are told apart.
func (n *nodes) scope(key string) string {
	switch {
	case key == hostnameLabel && n.byHostname != nil:
		return "host"
	case key == zoneLabel && n.allHave(key):
		return "zone"
	}
	return modelLabel(key)
}

func (n *nodes) allHave(key string) bool { return n.labelled[key] == len(n.hosts) }

// having gives the terms for the nodes that have a topology key; none if any node will.
func (n *nodes) having(key string) []model.Term {
	if scope := n.scope(key); scope == "host" || scope == "zone" {
		return nil
	}
	return []model.Term{{Kind: model.Present, Key: modelLabel(key)}}
}

// isLive reports whether pods can go on running on a node.
func (n *nodes) isLive(name string) bool {
	i, ok := n.hostIndex[name]
	return ok && n.hosts[i].State != model.Down
}

// reviveTolerated leaves a node that is not ready to its taints, if a manifest's pods tolerate those.
func (c *cluster) reviveTolerated() {
	for i := range c.hosts {
		host := &c.hosts[i]
		if host.State != model.Down || c.in.TakenDown[host.Name] {
			continue
		}
		var taints []taint
		for _, tag := range host.Tags {
			if t, ok := parseTaint(tag); ok && t.meansDead() {
				taints = append(taints, t)
			}
		}
		if len(taints) > 0 && slices.ContainsFunc(c.workloads, func(w *workload) bool {
			return w.manifest != nil && !slices.ContainsFunc(taints, w.typical.barredBy)
		}) {
			host.State = model.Ready
		}
	}
}
