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
	// Hosts are the inventory's. After ReleaseRunning, the stacks' servers are no part of Used.
	Hosts []model.Host

	byName map[string]*model.Host
	// listed holds the hosts as OpenStack's own listings give them, without what native files add.
	listed map[string]model.Host
	// resources, labels and zones are those that any host has.
	resources, labels, zones map[string]bool
	// running holds the needs of the previous plan's servers, by host.
	running map[string][]model.Resources
}

// NewCloud reads the hosts of an input.
func NewCloud(in *platform.Input) *Cloud {
	c := &Cloud{
		Hosts: slices.Clone(in.Inventory.Hosts), byName: map[string]*model.Host{}, listed: map[string]model.Host{},
		resources: map[string]bool{}, labels: map[string]bool{}, zones: map[string]bool{}, running: map[string][]model.Resources{},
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

// ReleaseRunning takes the stacks' running servers out of what their hosts use. Those of
// --previous run. Those of --plan alone may not, and get no credit if the listing shows that.
func (c *Cloud) ReleaseRunning(in *platform.Input) {
	if in.Plan != nil && in.Plan == in.Previous {
		const confirm = "if they all run, say so by giving the plan as --previous too"
		switch lacking, tight := c.compareListing(in.Overcommit); {
		case lacking != nil && tight != nil:
			in.Diags.Warnf(c.listed[lacking[0]].At, "not-running", "the listing shows less in use on %s than the plan's servers take, so berth counts them all on top of what is used; give those that run as --previous", list(lacking))
			return
		case lacking != nil:
			return
		case tight != nil:
			in.Diags.Warnf(c.listed[tight[0]].At, "not-running", "the plan fits %s only if its servers run there already, and berth takes it that they do; %s, and if not, solve without it", list(tight), confirm)
		}
	}
	for name, servers := range c.running {
		for _, needs := range servers {
			c.release(name, needs)
		}
	}
}

// compareListing gives the hosts that list less use than the running servers need, and those
// that would have no room for them on top of it.
func (c *Cloud) compareListing(overcommit model.Resources) (lacking, tight []string) {
	for _, host := range c.Hosts {
		var lacks, isTight bool
		for resource, used := range c.listed[host.Name].Used {
			var own model.Quantity
			for _, needs := range c.running[host.Name] {
				own += needs[resource]
			}
			if own > 0 && host.Used[resource] == used && c.listed[host.Name].State != model.Down {
				room := float64(host.Resources[resource]) * float64(cmp.Or(overcommit[resource], model.One)) / float64(model.One)
				lacks, isTight = lacks || used < own, isTight || float64(used+own) > room
			}
		}
		if lacks {
			lacking = append(lacking, host.Name)
		}
		if isTight {
			tight = append(tight, host.Name)
		}
	}
	return lacking, tight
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
