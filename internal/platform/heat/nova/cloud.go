package nova

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// Cloud is the hosts, which all stacks share.
type Cloud struct {
	// Hosts are the inventory's. Once the stacks are lowered, their servers are no part of Used.
	Hosts []model.Host

	byName map[string]*model.Host
	// listed holds the hosts as OpenStack's own listings give them, without what native files add.
	listed map[string]model.Host
	// resources, labels and zones are those that any host has.
	resources, labels, zones map[string]bool
}

// NewCloud reads the hosts of an input.
func NewCloud(in *platform.Input) *Cloud {
	c := &Cloud{
		Hosts: slices.Clone(in.Inventory.Hosts), byName: map[string]*model.Host{}, listed: map[string]model.Host{},
		resources: map[string]bool{}, labels: map[string]bool{}, zones: map[string]bool{},
	}
	for _, host := range inventory.ReadOpenStack(in.Listings, &diag.List{}).Hosts {
		c.listed[host.Name] = host
	}
	for i := range c.Hosts {
		host := &c.Hosts[i]
		c.byName[host.Name], c.zones[cmp.Or(host.Zone, defaultZone)] = host, true
		for resource := range host.Resources {
			c.resources[resource] = true
		}
		for label := range host.Labels {
			c.labels[label] = true
		}
	}
	return c
}

// release takes a running server out of what its hypervisor's listing counts as used.
// Where that is less than the server alone, the listing was made without it.
func (c *Cloud) release(name string, needs model.Resources) {
	host, listed := c.byName[name], c.listed[name]
	if host == nil || listed.Used == nil {
		return
	}
	host.Used = maps.Clone(host.Used)
	for resource, used := range listed.Used {
		// A figure that differs comes from a native file, whose `used` leaves planned units out.
		if host.Used[resource] == used && used >= needs[resource] {
			host.Used[resource], listed.Used[resource] = used-needs[resource], used-needs[resource]
		}
	}
}

// lacksCapacity reports whether a listed host's size or load is not known.
func (c *Cloud) lacksCapacity(host *model.Host) bool {
	listed, isListed := c.listed[host.Name]
	return isListed && slices.ContainsFunc([]string{"cpu", "memory"}, func(resource string) bool {
		_, hasTotal := host.Resources[resource]
		_, hasUsed := host.Used[resource]
		_, totalIsListed := listed.Resources[resource]
		return !hasTotal || totalIsListed && !hasUsed
	})
}

// isHypervisor reports whether a host goes by its hypervisor's name, for want of its service's.
func (c *Cloud) isHypervisor(name string) bool {
	listed := c.listed[name]
	return listed.Zone == "" && listed.Labels[inventory.Hypervisor] == name
}
