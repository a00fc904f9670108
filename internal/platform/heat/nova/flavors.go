package nova

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/model"
)

const flavorType = "OS::Nova::Flavor"

var flavorResources = []string{"cpu", "memory", "disk"}

// flavorIndex finds flavors by name or ID.
type flavorIndex struct {
	flavors map[string]*platform.Flavor
	// defined holds the stack's own, which are read only when a server uses them.
	defined map[string]*hot.Resource
}

func (l *lowering) indexFlavors() flavorIndex {
	c := flavorIndex{map[string]*platform.Flavor{}, map[string]*hot.Resource{}}
	listed := l.in.Inventory.Flavors
	for i := range listed {
		c.flavors[listed[i].Name] = &listed[i]
	}
	for i := range listed {
		c.flavors[listed[i].ID] = &listed[i] // Heat tries the ID first
	}
	for _, r := range l.tree.Resources {
		if r.Type == flavorType {
			c.defined[r.Property("name").Text()], c.defined[r.Property("flavorid").Text()], c.defined[value.Text(r.ID())] = r, r, r
		}
	}
	return c
}

// size is what an application's servers of one flavor have in common.
type size struct {
	application string
	flavor      *platform.Flavor
	fromVolume  bool
}

func (l *lowering) addNeeds() {
	listed := map[string]bool{}
	for i := range l.in.Inventory.Hosts {
		for _, resource := range flavorResources {
			if _, ok := l.in.Inventory.Hosts[i].Resources[resource]; ok {
				listed[resource] = true
			}
		}
	}
	// Flavors bear on placement only where hosts have sizes.
	sizing := *l
	sizing.placing = l.placing && len(listed) > 0

	flavorIndex, needs, filled := l.indexFlavors(), map[size]model.Resources{}, map[string]int{}
	var sizes serversBy[size]
	for _, server := range l.servers {
		app, position := l.application(server), filled[server.Application]
		filled[server.Application]++
		flavor := sizing.flavorOf(server, flavorIndex)
		if flavor == nil {
			continue
		}
		own := size{server.Application, flavor, bootsFromVolume(server)}
		if needs[own] == nil {
			needs[own] = own.needs()
			l.checkExtraSpecs(server, flavor)
		}
		sizes.add(own, server)
		if app.Needs == nil {
			app.Needs, app.NeedsAt = needs[own], server.Property("flavor").At
		} else if !maps.Equal(app.Needs, needs[own]) {
			app.Members[position].Needs = needs[own]
		}
	}
	for _, own := range sizes.keys {
		l.addPhysicalLimit(sizes.servers[own], own.flavor, needs[own], listed)
	}
}

func (s size) needs() model.Resources {
	disk := s.flavor.Ephemeral + (s.flavor.Swap+model.GiB-1)/model.GiB*model.GiB
	if !s.fromVolume {
		disk += s.flavor.Disk
	}
	needs := model.Resources{"cpu": s.flavor.CPU, "memory": s.flavor.Memory, "disk": disk}
	maps.DeleteFunc(needs, func(_ string, amount model.Quantity) bool { return amount == 0 })
	return needs
}

func (l *lowering) flavorOf(server *hot.Resource, c flavorIndex) *platform.Flavor {
	name, known := l.text(server, "flavor")
	at, report := server.Property("flavor").At, l.diags.Warnf
	if l.placing {
		report = l.diags.Errorf
	}
	switch {
	case !known:
	case name == "":
		report(cmp.Or(at, server.At), "unknown-flavor", "%s has no flavor, which every server needs%s", server.Application, missNote(server.Property("flavor")))
	case c.defined[name] != nil:
		c.flavors[name] = l.definedFlavor(c.defined[name])
		delete(c.defined, name)
		return c.flavors[name]
	case c.flavors[name] != nil:
		return c.flavors[name]
	case hot.HoldsID(name):
		if _, reported := c.flavors[name]; !reported {
			report(at, "unknown-flavor", "the flavor of %s is the ID of a resource that is no %s", server.Application, flavorType)
		}
	case len(l.in.Inventory.Flavors) > 0:
		report(at, "unknown-flavor", "there is no flavor %q%s", name,
			cmp.Or(l.diags.Hint(name, slices.Sorted(maps.Keys(c.flavors))), "; a private one is listed only by `openstack flavor list --all`"))
	case l.placing:
		report(at, "unknown-flavor", "berth does not know the size of flavor %q; give it the output of `openstack flavor list --long -f json`", name)
	}
	return nil
}

// missNote explains an empty value that nobody wrote.
func missNote(property *hot.Expr) string {
	if property.Origin().Misses() {
		return ": get_param gives \"\" for a path that leads nowhere"
	}
	return ""
}

func (l *lowering) definedFlavor(r *hot.Resource) *platform.Flavor {
	amount := func(name string, unit model.Quantity, required bool) model.Quantity {
		property := r.Property(name)
		whole, ok := value.Whole(property.Value())
		if ok && whole >= 0 && whole <= int64(limit.Quantity/unit) {
			return model.Quantity(whole) * unit
		}
		if required || property.Value() != nil {
			l.need(r, name, property.Wrong("a flavor's "+name+" must be a whole number from 0 up"))
		}
		return 0
	}
	flavor := &platform.Flavor{
		Name: cmp.Or(r.Property("name").Text(), r.Name), At: r.At, ExtraSpecs: map[string]string{},
		CPU: amount("vcpus", model.One, true), Memory: amount("ram", model.MiB, true),
		Disk: amount("disk", model.GiB, false), Ephemeral: amount("ephemeral", model.GiB, false), Swap: amount("swap", model.MiB, false),
	}
	specs := r.Property("extra_specs")
	for _, key := range specs.Keys() {
		flavor.ExtraSpecs[key] = specs.Get(key).Text()
	}
	return flavor
}

func (l *lowering) checkExtraSpecs(server *hot.Resource, flavor *platform.Flavor) {
	if len(flavor.ExtraSpecs) > 0 {
		l.diags.Warnf(server.Property("flavor").At, "extra-specs",
			"flavor %s has extra specs (%s), which berth does not apply; if they confine %s to some hosts, say so in a rule file",
			flavor.Name, list(slices.Sorted(maps.Keys(flavor.ExtraSpecs))), server.Application)
	}
}

// bootsFromVolume reports whether the root disk takes no room on the host.
func bootsFromVolume(server *hot.Resource) bool {
	entries := func(property string) []any {
		if mappings, ok := server.Property(property).Value().(*value.List); ok {
			return mappings.Items
		}
		return nil
	}
	return slices.ContainsFunc(entries("block_device_mapping"), func(entry any) bool {
		device, _ := value.Select(entry, "device_name")
		return strings.TrimPrefix(value.Text(device), "/dev/") == "vda"
	}) || slices.ContainsFunc(entries("block_device_mapping_v2"), func(entry any) bool {
		mapping, ok := entry.(*value.Map)
		if !ok || !slices.ContainsFunc([]string{"volume_id", "snapshot_id", "image", "image_id"}, func(key string) bool { return value.Truthy(mapping.Get(key)) }) {
			return false
		}
		if index, stated := value.Whole(mapping.Get("boot_index")); stated {
			return index == 0
		}
		return !value.Truthy(server.Property("image").Value())
	})
}

// addPhysicalLimit keeps a server off hosts that it would fit only by overcommit.
func (l *lowering) addPhysicalLimit(servers []*hot.Resource, flavor *platform.Flavor, needs model.Resources, listed map[string]bool) {
	var terms []model.Term
	var amounts []string
	for _, resource := range flavorResources {
		tooSmall := func(host model.Host) bool { return host.Resources[resource] < needs[resource] }
		if listed[resource] && l.in.Overcommit[resource] > model.One && slices.ContainsFunc(l.in.Inventory.Hosts, tooSmall) {
			terms = append(terms, model.Term{Kind: model.AtLeast, Key: resource, Amount: needs[resource]})
			amounts = append(amounts, needs[resource].Format(resource)+" "+resource)
		}
	}
	if terms != nil {
		l.addRule(servers, model.Rule{
			ID: l.ruleID("flavor", servers), Kind: model.OnHosts, Hosts: model.Selector{terms}, At: servers[0].Property("flavor").At,
			Text: fmt.Sprintf("must run on a host that has %s before overcommit, for flavor %s", list(amounts), flavor.Name),
		})
	}
}
