package nova

import (
	"cmp"
	"fmt"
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
		diags.Warnf(nowhere, "pin-replaces", "Heat replaces a live server whose availability_zone changes, and these templates do not show the pins of %s, "+
			"so berth takes it that they were made with --pin %s; to have that checked, plan from the templates that berth wrote", list(s.names(assumed)), cmp.Or(written, asked))
	}
	if len(target.Pins) > 0 {
		// Servers of a plan that was never deployed are among the assumed.
		s.refuseGuesses(assumed, hostOf, cmp.Or(written, asked), diags)
		s.refuseGuesses(arriving, hostOf, asked, diags)
		s.refuseRemovalsByID(diags)
	}
	if arriving != nil {
		s.checkOrder(arriving, hostOf, asked, diags)
		s.warnOfCosts(asked, diags)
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
