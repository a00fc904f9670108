package nova

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// ZoneProperty is the property of a server that pins it.
const ZoneProperty = "availability_zone"

// defaultZone holds the hosts that are in no other.
const defaultZone = "nova"

func (s *Stack) addZones() {
	type request struct{ application, zone string }
	var requests serversBy[request]
	for _, server := range s.servers {
		zone, _ := s.text(server, ZoneProperty)
		if property := server.Property(ZoneProperty); zone != "" {
			requests.add(request{server.Application, zone}, server)
		} else if note := missNote(property); note != "" {
			s.diags.Warnf(property.At, "missed-lookup", "some of %s get no availability zone, so Nova may put them anywhere%s", server.Application, note)
		}
	}
	zoneOf := make(map[string]string, len(s.in.Inventory.Hosts))
	for i := range s.in.Inventory.Hosts {
		zoneOf[s.in.Inventory.Hosts[i].Name] = s.in.Inventory.Hosts[i].Zone
	}
	for _, key := range requests.keys {
		s.addZone(requests.servers[key], key.zone, zoneOf)
	}
	s.addVolumeZones(zoneOf)
}

// addZone reads zone, zone:host, zone:host:node, zone::node or :host.
func (s *Stack) addZone(servers []*hot.Resource, request string, zoneOf map[string]string) {
	rule := model.Rule{ID: s.ruleID(ZoneProperty, servers), Kind: model.OnHosts, At: servers[0].Property(ZoneProperty).At}
	zone, forced, _ := strings.Cut(request, ":")
	host, node, _ := strings.Cut(forced, ":")
	switch {
	case hot.HoldsID(request):
		s.diags.Warnf(rule.At, "unknown-value", "the availability zone of %s is made of a resource's ID, so the plan ignores it", servers[0].Application)
		return
	case strings.Contains(node, ":") || zone+host+node == "":
		s.diags.Errorf(rule.At, "bad-value", "an availability zone is ZONE, ZONE:HOST or ZONE:HOST:NODE, not %q", request)
		return
	case host != "":
		rule.Hosts, rule.Text = model.Selector{{equal("host", host)}}, "must run on host "+host
		if actual := zoneOf[host]; zone != "" && actual != "" && actual != zone {
			s.diags.Warnf(rule.At, "zone-mismatch", "host %s is in zone %s, not %s; Nova goes by the host, and so does berth", host, actual, zone)
		}
	case node != "":
		rule.Hosts, rule.Text = model.Selector{{equal(inventory.Hypervisor, node)}, {equal("host", node)}}, "must run on hypervisor "+node
	default:
		rule.Hosts, rule.Text = hostsInZone(zone, zoneOf), "must run in availability zone "+zone
	}
	s.addRule(servers, rule)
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
