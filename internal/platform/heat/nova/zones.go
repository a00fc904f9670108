package nova

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// ZoneProperty is the property of a server that pins it.
const ZoneProperty = "availability_zone"

// defaultZone holds the hosts that are in no other.
const defaultZone = "nova"

func (l *lowering) addZones() {
	type request struct{ application, zone string }
	var requests serversBy[request]
	for _, server := range l.servers {
		zone, _ := l.text(server, ZoneProperty)
		if property := server.Property(ZoneProperty); zone != "" {
			requests.add(request{server.Application, zone}, server)
		} else if note := missNote(property); note != "" {
			l.diags.Warnf(property.At, "missed-lookup", "some of %s get no availability zone, so Nova may put them anywhere%s", server.Application, note)
		}
	}
	zoneOf := make(map[string]string, len(l.in.Inventory.Hosts))
	for i := range l.in.Inventory.Hosts {
		zoneOf[l.in.Inventory.Hosts[i].Name] = l.in.Inventory.Hosts[i].Zone
	}
	for _, key := range requests.keys {
		l.addZone(requests.servers[key], key.zone, zoneOf)
	}
}

// addZone reads zone, zone:host, zone:host:node, zone::node or :host.
func (l *lowering) addZone(servers []*hot.Resource, request string, zoneOf map[string]string) {
	rule := model.Rule{ID: l.ruleID(ZoneProperty, servers), Kind: model.OnHosts, At: servers[0].Property(ZoneProperty).At}
	zone, forced, _ := strings.Cut(request, ":")
	host, node, _ := strings.Cut(forced, ":")
	switch {
	case hot.HoldsID(request):
		l.diags.Warnf(rule.At, "unknown-value", "the availability zone of %s is made of a resource's ID, so the plan ignores it", servers[0].Application)
		return
	case strings.Contains(node, ":") || zone+host+node == "":
		l.diags.Errorf(rule.At, "bad-value", "an availability zone is ZONE, ZONE:HOST or ZONE:HOST:NODE, not %q", request)
		return
	case host != "":
		rule.Hosts, rule.Text = model.Selector{{equal("host", host)}}, "must run on host "+host
		if actual := zoneOf[host]; zone != "" && actual != "" && actual != zone {
			l.diags.Warnf(rule.At, "zone-mismatch", "host %s is in zone %s, not %s; Nova goes by the host, and so does berth", host, actual, zone)
		}
	case node != "":
		rule.Hosts, rule.Text = model.Selector{{equal(inventory.Hypervisor, node)}, {equal("host", node)}}, "must run on hypervisor "+node
	default:
		rule.Hosts, rule.Text = hostsInZone(zone, zoneOf), "must run in availability zone "+zone
	}
	l.addRule(servers, rule)
}

func equal(key, value string) model.Term {
	return model.Term{Kind: model.Equal, Key: key, Value: value}
}

func hostsInZone(zone string, zoneOf map[string]string) model.Selector {
	if zone == defaultZone {
		if zones := slices.Compact(slices.Sorted(maps.Values(zoneOf))); len(zones) > 0 && zones[0] == "" {
			terms := []model.Term{{Kind: model.Named, Value: "*"}}
			for _, other := range zones[1:] {
				if other != zone {
					terms = append(terms, model.Term{Kind: model.NotEqual, Key: "zone", Value: other})
				}
			}
			return model.Selector{terms}
		}
	}
	return model.Selector{{equal("zone", zone)}}
}

// Pins gives the availability_zone that holds each unit where a plan has it, as
// closely as --pin asks, and warns of what pinning costs.
func Pins(problem *model.Problem, plan *model.Plan, pin platform.Pin, diags *diag.List) map[string]string {
	var nowhere model.Position
	switch {
	case pin == platform.PinNone || len(plan.Units) == 0:
		return nil
	case len(problem.Hosts) == 0:
		diags.Errorf(nowhere, "usage", "there are no hosts to pin servers to; give an inventory, or --pin none to mend the templates only")
		return nil
	case pin == platform.PinZone:
		diags.Warnf(nowhere, "pin-zone", "within a zone Nova picks the host, so the plan shows that the servers can fit, not where they will go; only administrators may name hosts")
	default:
		diags.Warnf(nowhere, "pin-admin", "only administrators may name a host in availability_zone, and Nova then skips its filters; other users need --pin zone")
	}
	diags.Warnf(nowhere, "pin-replaces", "if the stack exists, Heat replaces every live server whose availability_zone these templates change")

	zoneOf := make(map[string]string, len(problem.Hosts))
	for i := range problem.Hosts {
		zoneOf[problem.Hosts[i].Name] = cmp.Or(problem.Hosts[i].Zone, defaultZone)
	}
	pins := make(map[string]string, len(plan.Units))
	for _, unit := range plan.Units {
		if pins[unit.Name()] = zoneOf[unit.Host]; pin != platform.PinZone {
			pins[unit.Name()] += ":" + unit.Host
		}
	}
	return pins
}
