package nova

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/model"
)

// ZonesParameter carries the pins in templates that berth wrote.
const ZonesParameter = "berth_zones"

var nowhere model.Position

// Target is what written templates must do, by the units' names within the stack.
type Target struct {
	// Pins are the values to give availability_zone.
	Pins map[string]string
	// Untouched are running servers that must stay just as the given templates have them.
	Untouched map[string]bool
	// Pending are servers that wait for room, and must be left out.
	Pending map[string]bool
}

// leaveToNova warns of a demand that only Nova's scheduler can apply, and keeps
// servers with it from being forced onto a host.
func (s *Stack) leaveToNova(servers []*hot.Resource, at model.Position, code, format string, args ...any) {
	warning := model.Diagnostic{Severity: model.Warning, Code: code, At: at, Text: fmt.Sprintf(format, args...)}
	s.diags.Add(warning)

	for _, server := range servers {
		s.unforceable[server] = warning
	}
}

func forcesHost(server *hot.Resource) bool {
	return strings.Contains(server.Property(ZoneProperty).Text(), ":")
}

// isScaled reports whether a server lies in an AutoScalingGroup, which takes no pins.
func isScaled(server *hot.Resource) bool {
	for r := server; r != nil; r = r.Outer() {
		if r.Type == hot.ScalingGroup {
			return true
		}
	}
	return false
}

// writtenPin says how closely berth pinned the templates, if they hold its table.
func (s *Stack) writtenPin() (pin platform.Pin) {
	for _, server := range s.servers {
		if server.Stack.Template.ParameterType(ZonesParameter) == "" {
			continue
		} else if forcesHost(server) {
			return platform.PinHost
		}
		pin = platform.PinZone
	}
	return pin
}

// Target works out the pins that hold each server on its host, as closely as --pin asks.
//
// Heat replaces a server whose pin changes. So one that a plan put on its host
// gets the pin that it got then, and one that Nova put there is left alone.
func (s *Stack) Target(hostOf map[string]*model.Host, pending map[string]bool, diags *diag.List) Target {
	target := Target{Pins: map[string]string{}, Untouched: map[string]bool{}, Pending: map[string]bool{}}
	asked, written := cmp.Or(s.in.Pin, platform.PinHost), s.writtenPin()
	var arriving, assumed []*hot.Resource
	for _, server := range s.servers {
		unit := server.Unit()
		was, host, given := s.running[unit], hostOf[s.named(unit)], server.Property(ZoneProperty).Text()
		kept := was != nil && (asked == platform.PinNone || host != nil && host.Name == was.Host)
		switch {
		case pending[s.named(unit)]:
			target.Pending[unit] = true
		case kept && (wasFound(was) || written != "" && (asked == platform.PinNone || forcesHost(server) || written == platform.PinZone && given != "")):
			target.Untouched[unit] = true
		case forcesHost(server), asked == platform.PinZone && len(s.cloud.zones) == 1 && isScaled(server):
		case kept:
			assumed = append(assumed, server)
			if asked != platform.PinNone {
				target.Pins[unit] = s.cloud.pin(host, cmp.Or(written, asked))
			}
		case asked != platform.PinNone:
			arriving, target.Pins[unit] = append(arriving, server), s.cloud.pin(host, asked)
		}
	}
	if assumed != nil {
		how := "berth takes it that they were made with --pin " + string(cmp.Or(written, asked))
		diags.Warnf(nowhere, "pin-replaces", "Heat replaces a live server whose availability_zone changes, and these templates do not show the pins of %s, so %s; "+
			"to have that checked, plan from the templates that berth wrote", list(s.names(assumed)), how)
	}
	if arriving != nil {
		s.checkArrivals(arriving, hostOf, asked, diags)
	}
	return target
}

// pin spells a host or its zone as an availability_zone.
func (c *Cloud) pin(host *model.Host, pin platform.Pin) string {
	switch {
	case pin == platform.PinZone:
		return cmp.Or(host.Zone, defaultZone)
	case c.isHypervisor(host.Name):
		return host.Zone + "::" + host.Name
	}
	return cmp.Or(host.Zone, defaultZone) + ":" + host.Name
}

// checkArrivals refuses pins that rest on a guess, and says what the others cost.
func (s *Stack) checkArrivals(servers []*hot.Resource, hostOf map[string]*model.Host, pin platform.Pin, diags *diag.List) {
	if s.in.Previous == nil {
		diags.Warnf(nowhere, "pin-replaces", "if the stack exists, Heat replaces every live server whose availability_zone these templates change; for a stack that runs, give --previous")
	}
	for _, r := range s.tree.Resources {
		if r.Type == hot.ResourceGroup && slices.ContainsFunc(r.Removed(), func(name string) bool { return name != "" && !hot.IsMemberName(name) }) {
			diags.Errorf(r.At, "unpinned", "berth cannot tell which members %s will have, and so cannot pin them; list names in its removal_policies, or use --pin none", r.Application)
		}
	}
	unknown, hosts := map[string]bool{}, map[string]bool{}
	for _, server := range servers {
		host := hostOf[s.named(server.Unit())]
		hosts[host.Name] = true
		if property := server.Property(ZoneProperty); hot.HoldsID(property.Text()) {
			diags.Errorf(property.At, "unpinned", "a pin would override the zone of %s, which berth cannot see; write the zone's name, or use --pin none", server.Application)
		}
		if pin == platform.PinZone {
			if host.Zone == "" && s.cloud.isHypervisor(host.Name) {
				unknown[host.Name] = true
			}
			continue
		}
		if s.cloud.lacksCapacity(host) {
			unknown[host.Name] = true
		}
		if why, ok := s.unforceable[server]; ok {
			diags.Errorf(why.At, why.Code, "%s cannot be pinned to hosts, since Nova would then skip its filter for this; use --pin zone, and Nova will choose", server.Application)
		}
	}
	switch names := list(slices.Sorted(maps.Keys(unknown))); {
	case len(unknown) > 0 && pin == platform.PinZone:
		diags.Errorf(nowhere, "unpinned", "a hypervisor listing shows no zones, so berth has none for %s; add the output of `openstack compute service list -f json`", names)
	case len(unknown) > 0:
		diags.Errorf(nowhere, "no-capacity", "berth does not know how much room there is on %s, and a server pinned to a full host fails; "+
			"add the output of `openstack --os-compute-api-version 2.87 hypervisor list --long -f json`, or use --pin zone", names)
	case pin == platform.PinZone:
		diags.Warnf(nowhere, "pin-zone", "within a zone Nova picks the host, so the plan shows that the servers can fit, not where they will go; only administrators may name hosts")
	case len(s.cloud.listed) == 0: // whoever could list the hosts is an administrator
		diags.Warnf(nowhere, "pin-admin", "only administrators may name a host in availability_zone, and Nova then skips its filters; other users need --pin zone")
	}
	s.checkOrder(hosts, hostOf, pin, diags)
}

// checkOrder warns of what one update of the stack cannot be trusted to do.
func (s *Stack) checkOrder(receiving map[string]bool, hostOf map[string]*model.Host, pin platform.Pin, diags *diag.List) {
	var inTheWay, unmoved []string
	for _, was := range s.running {
		if host := hostOf[was.Name()]; pin == platform.PinHost && receiving[was.Host] && (host == nil || host.Name != was.Host) {
			inTheWay = append(inTheWay, was.Name())
		} else if from := s.cloud.byName[was.Host]; pin == platform.PinZone && host != nil && host.Name != was.Host && (from == nil || from.Zone == host.Zone) {
			unmoved = append(unmoved, was.Name())
		}
	}
	if slices.Sort(inTheWay); inTheWay != nil {
		diags.Warnf(nowhere, "leave-first", "Heat does not wait for an old server to go before it makes a new one on the same host; if room or a server group is tight there, delete the %s of %s before the update",
			phrase.Agree(len(inTheWay) > 1, "server", "servers"), list(inTheWay))
	}
	if slices.Sort(unmoved); unmoved != nil {
		diags.Errorf(nowhere, "unpinned", "the plan moves %s within a zone, which a pin by zone does not make Heat do; use --retire on a group's member, or migrate the server and plan again", list(unmoved))
	}
}
