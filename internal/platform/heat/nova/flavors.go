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

func (s *Stack) indexFlavors() flavorIndex {
	c := flavorIndex{map[string]*platform.Flavor{}, map[string]*hot.Resource{}}
	listed := s.in.Inventory.Flavors
	for i := range listed {
		c.flavors[listed[i].Name] = &listed[i]
	}
	for i := range listed {
		c.flavors[listed[i].ID] = &listed[i] // Heat tries the ID first
	}
	for _, r := range s.tree.Resources {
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

func (s *Stack) addNeeds(flavors flavorIndex) {
	// Flavors bear on placement only where hosts have sizes.
	sizing := *s
	sizing.placing = s.placing && slices.ContainsFunc(flavorResources, func(resource string) bool { return s.cloud.resources[resource] })

	needs, filled := map[size]model.Resources{}, map[string]int{}
	var sizes serversBy[size]
	for _, server := range s.servers {
		app, position := s.application(server), filled[server.Application]
		filled[server.Application]++
		flavor := sizing.flavorOf(server, flavors)
		if flavor == nil {
			continue
		}
		own := size{server.Application, flavor, bootsFromVolume(server)}
		if needs[own] == nil {
			needs[own] = s.needs(own)
		}
		app.Members[position].Flavor = flavor.Name
		sizes.add(own, server)
		if app.Needs == nil {
			app.Needs, app.NeedsAt = needs[own], server.Property("flavor").At
		} else if !maps.Equal(app.Needs, needs[own]) {
			app.Members[position].Needs = needs[own]
		}
	}
	for _, own := range sizes.keys {
		s.addPhysicalLimit(sizes.servers[own], own.flavor, needs[own])
		s.addExtraSpecs(sizes.servers[own], own.flavor)
	}
}

func (s *Stack) needs(of size) model.Resources {
	disk := of.flavor.Ephemeral + (of.flavor.Swap+model.GiB-1)/model.GiB*model.GiB
	if !of.fromVolume {
		disk += of.flavor.Disk
	}
	needs := model.Resources{"cpu": of.flavor.CPU, "memory": of.flavor.Memory, "disk": disk}
	maps.Copy(needs, s.specNeeds(of.flavor))
	maps.DeleteFunc(needs, func(_ string, amount model.Quantity) bool { return amount == 0 })
	return needs
}

// findFlavor gives the flavor of a name or ID, or nil.
func (s *Stack) findFlavor(name string, c flavorIndex) *platform.Flavor {
	if name == "" {
		return nil
	}
	if c.defined[name] != nil {
		c.flavors[name] = s.definedFlavor(c.defined[name])
		delete(c.defined, name)
	}
	return c.flavors[name]
}

func (s *Stack) flavorOf(server *hot.Resource, c flavorIndex) *platform.Flavor {
	name, known := s.text(server, "flavor")
	at, report := server.Property("flavor").At, s.diags.Warnf
	if s.placing {
		report = s.diags.Errorf
	}
	switch {
	case !known:
	case name == "":
		report(cmp.Or(at, server.At), "unknown-flavor", "%s has no flavor, which every server needs%s", server.Application, missNote(server.Property("flavor")))
	case s.findFlavor(name, c) != nil:
		return c.flavors[name]
	case hot.HoldsID(name):
		if _, reported := c.flavors[name]; !reported {
			report(at, "unknown-flavor", "the flavor of %s is the ID of a resource that is no %s", server.Application, flavorType)
		}
	case len(s.in.Inventory.Flavors) > 0:
		report(at, "unknown-flavor", "there is no flavor %q%s", name,
			cmp.Or(s.diags.Hint(name, slices.Sorted(maps.Keys(c.flavors))), "; a private one is listed only by `openstack flavor list --all`"))
	case s.placing:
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

func (s *Stack) definedFlavor(r *hot.Resource) *platform.Flavor {
	amount := func(name string, unit model.Quantity, required bool) model.Quantity {
		property := r.Property(name)
		whole, ok := value.Whole(property.Value())
		if ok && whole >= 0 && whole <= int64(limit.Quantity/unit) {
			return model.Quantity(whole) * unit
		}
		if required || property.Value() != nil {
			s.need(r, name, property.Wrong("a flavor's "+name+" must be a whole number from 0 up"))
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

// mappings gives the entries of one of a server's lists of block devices.
func mappings(server *hot.Resource, property string) (entries []*value.Map) {
	if listed, ok := server.Property(property).Value().(*value.List); ok {
		for _, item := range listed.Items {
			if entry, ok := item.(*value.Map); ok {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// bootsFromVolume reports whether the root disk takes no room on the host.
func bootsFromVolume(server *hot.Resource) bool {
	return slices.ContainsFunc(mappings(server, "block_device_mapping"), func(mapping *value.Map) bool {
		return strings.TrimPrefix(value.Text(mapping.Get("device_name")), "/dev/") == "vda"
	}) || slices.ContainsFunc(mappings(server, "block_device_mapping_v2"), func(mapping *value.Map) bool {
		if !slices.ContainsFunc([]string{"volume_id", "snapshot_id", "image", "image_id"}, func(key string) bool { return value.Truthy(mapping.Get(key)) }) {
			return false
		}
		if index, stated := value.Whole(mapping.Get("boot_index")); stated {
			return index == 0
		}
		return !value.Truthy(server.Property("image").Value())
	})
}

// addPhysicalLimit keeps a server off hosts that it would fit only by overcommit.
func (s *Stack) addPhysicalLimit(servers []*hot.Resource, flavor *platform.Flavor, needs model.Resources) {
	var terms []model.Term
	var amounts []string
	for _, resource := range flavorResources {
		tooSmall := func(host model.Host) bool { return host.Resources[resource] < needs[resource] }
		if s.cloud.resources[resource] && s.in.Overcommit[resource] > model.One && slices.ContainsFunc(s.in.Inventory.Hosts, tooSmall) {
			terms = append(terms, model.Term{Kind: model.AtLeast, Key: resource, Amount: needs[resource]})
			amounts = append(amounts, needs[resource].Format(resource)+" "+resource)
		}
	}
	if terms != nil {
		s.addRule(servers, model.Rule{
			ID: s.ruleID("flavor", servers), Kind: model.OnHosts, Hosts: model.Selector{terms}, At: servers[0].Property("flavor").At,
			Text: fmt.Sprintf("must run on a host that has %s before overcommit, for flavor %s", list(amounts), flavor.Name),
		})
	}
}
