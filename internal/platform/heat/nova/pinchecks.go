package nova

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/model"
)

// refuseGuesses refuses pins that rest on what berth cannot see.
func (s *Stack) refuseGuesses(servers []*hot.Resource, hostOf map[string]*model.Host, pin platform.Pin, diags *diag.List) {
	unknown := map[string]bool{}
	for _, server := range servers {
		host := hostOf[s.named(server.Unit())]
		if pin == platform.PinHost && s.cloud.lacksCapacity(host) || pin == platform.PinZone && host.Zone == "" && s.cloud.isHypervisor(host.Name) {
			unknown[host.Name] = true
		}
		if property := server.Property(ZoneProperty); hot.HoldsID(property.Text()) {
			diags.Errorf(property.At, "unpinned", "a pin would override the zone of %s, which berth cannot see; write the zone's name, or use --pin none", server.Application)
		}
		if why, ok := s.unforceable[server]; ok && pin == platform.PinHost {
			diags.Errorf(why.At, why.Code, "%s cannot be pinned to hosts, since Nova would then skip its filter for this; use --pin zone, and Nova will choose", server.Application)
		}
	}
	switch names := list(slices.Sorted(maps.Keys(unknown))); {
	case len(unknown) == 0:
	case pin == platform.PinZone:
		diags.Errorf(nowhere, "unpinned", "a hypervisor listing shows no zones, so berth has none for %s; add the output of `openstack compute service list -f json`", names)
	default:
		diags.Errorf(nowhere, "no-capacity", "berth does not know how much room there is on %s, and a server pinned to a full host fails; "+
			"add the output of `openstack --os-compute-api-version 2.87 hypervisor list --long -f json`, or use --pin zone", names)
	}
}

func (s *Stack) refuseRemovalsByID(diags *diag.List) {
	for _, r := range s.tree.Resources {
		if r.Type == hot.ResourceGroup && r.RemovedID() != "" {
			diags.Errorf(r.At, "unpinned", "berth cannot tell which members %s will have, and so cannot pin them; list names in its removal_policies, or use --pin none", r.Application)
		}
	}
}

func (s *Stack) warnOfCosts(pin platform.Pin, diags *diag.List) {
	if diags.HasErrors() {
		return
	}
	if s.in.Previous == nil {
		diags.Warnf(nowhere, "pin-replaces", "if the stack exists, Heat replaces every live server whose availability_zone these templates change; for a stack that runs, give --previous")
	}
	switch {
	case pin == platform.PinZone:
		diags.Warnf(nowhere, "pin-zone", "within a zone Nova picks the host, so the plan shows that the servers can fit, not where they will go; only administrators may name hosts")
	case len(s.cloud.listed) == 0: // whoever could list the hosts is an administrator
		diags.Warnf(nowhere, "pin-admin", "only administrators may name a host in availability_zone, and Nova then skips its filters; other users need --pin zone")
	}
}

// checkOrder refuses what one update of the stack cannot be trusted to do.
func (s *Stack) checkOrder(hostOf map[string]*model.Host, steps [][]model.Change, pin platform.Pin, diags *diag.List) {
	// A change comes in the earliest step in which it is safe, so a later arrival has had to wait.
	left := map[string][]string{}
	var inTheWay, unmoved []string
	for _, step := range steps {
		for _, change := range step {
			if pin == platform.PinHost && change.To != "" && strings.HasPrefix(change.Unit, Prefix(s.name)) {
				inTheWay = append(inTheWay, left[change.To]...)
			}
		}
		for _, change := range step {
			left[change.From] = append(left[change.From], change.Unit)
		}
	}
	for _, was := range s.running {
		if host, from := hostOf[was.Name()], s.cloud.byName[was.Host]; pin == platform.PinZone && host != nil && host.Name != was.Host && (from == nil || from.Zone == host.Zone) {
			unmoved = append(unmoved, was.Name())
		}
	}
	if slices.Sort(inTheWay); inTheWay != nil {
		diags.Errorf(nowhere, "leave-first", "a new server needs the place of %s, and Heat does not wait for the old to go. Delete the old first, then list the hypervisors again and plan with it taken out of --previous; or add a host",
			list(slices.Compact(inTheWay)))
	}
	if slices.Sort(unmoved); unmoved != nil {
		diags.Errorf(nowhere, "unpinned", "the plan moves %s within a zone, which a pin by zone does not make Heat do; use --retire on a group's member, or migrate the server and plan again", list(unmoved))
	}
}
