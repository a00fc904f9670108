package nova

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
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
	// Record, unless empty, is the value to give RecordParameter.
	Record string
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

// Target works out the pins that hold each server on its host, as closely as --pin asks.
//
// Heat replaces a server whose pin changes. So one that a plan put on its host
// gets the pin that it got then, and one that Nova put there is left alone.
func (s *Stack) Target(hostOf map[string]*model.Host, pending map[string]bool, steps [][]model.Change, diags *diag.List) Target {
	target := Target{Pins: map[string]string{}, Untouched: map[string]bool{}, Pending: map[string]bool{}}
	asked, written := cmp.Or(s.in.Pin, platform.PinHost), s.writtenPin()
	var arriving, assumed, doubtful []*hot.Resource
	isByZone := written == platform.PinZone || written == platform.PinNone && asked == platform.PinZone
	for _, server := range s.servers {
		unit := server.Unit()
		was, host, given := s.running[unit], hostOf[s.named(unit)], server.Property(ZoneProperty).Text()
		kept := was != nil && (asked == platform.PinNone || host != nil && host.Name == was.Host)
		switch {
		case pending[s.named(unit)]:
			if target.Pending[unit] = true; was != nil {
				diags.Warnf(server.At, "data-left-behind", "%s must wait for room, so these templates leave it out, and Heat deletes the server on %s with its disks; to keep it, wait for that host", was.Name(), was.Host)
			}
		case kept && asked == platform.PinNone && slices.Contains(s.in.Retire, was.Name()):
			diags.Errorf(server.At, "unpinned", "--retire %s: only a new pin makes Heat replace a server outside an %s; drop --pin none, or use `openstack stack resource mark unhealthy`", was.Name(), hot.ResourceGroup)
		case kept && (wasFound(was) || written != "" && (asked == platform.PinNone || forcesHost(server) || isByZone && given != "")):
			target.Untouched[unit] = true
		case forcesHost(server), asked == platform.PinZone && len(s.cloud.zones) == 1 && isScaled(server):
		case kept && written == platform.PinNone:
			doubtful = append(doubtful, server)
		case kept:
			assumed = append(assumed, server)
			if asked != platform.PinNone {
				target.Pins[unit] = s.cloud.pin(host, cmp.Or(written, asked))
			}
		case asked != platform.PinNone:
			arriving, target.Pins[unit] = append(arriving, server), s.cloud.pin(host, asked)
		}
	}
	if doubtful != nil {
		diags.Errorf(doubtful[0].At, "pin-replaces", "these templates do not pin %s to a host, and Heat replaces a live server that gains a pin. If Nova placed such a server, "+
			"give its real host in --previous, with no slot; if it is yet to be made, leave it out there", list(s.names(doubtful)))
	}
	if assumed != nil && asked == platform.PinNone {
		diags.Warnf(nowhere, "pin-replaces", "these templates do not pin %s; if the stack was made from pinned ones, give those, since Heat replaces a live server that loses its pin", list(s.names(assumed)))
	} else if assumed != nil {
		diags.Warnf(nowhere, "pin-replaces", "berth takes it that the pins of --pin %s put %s where --previous says. If Nova chose, the new pins make Heat replace every such server: "+
			"give the real hosts in --previous, with no slots, and the templates that you deployed", cmp.Or(written, asked), list(s.names(assumed)))
	}
	if len(target.Pins) > 0 {
		// Servers of a plan that was never deployed are among the assumed.
		s.refuseGuesses(assumed, hostOf, cmp.Or(written, asked), diags)
		s.refuseGuesses(arriving, hostOf, asked, diags)
		s.refuseRemovalsByID(diags)
	}
	if arriving != nil {
		s.checkOrder(hostOf, steps, asked, diags)
		s.warnOfCosts(asked, diags)
	}
	target.Record = s.record(target, asked)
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
