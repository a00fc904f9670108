package nova

import (
	"cmp"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/model"
)

// volumeWeight puts a volume's zone before soft server groups. It is no hard
// rule, since Nova by default attaches volumes across zones.
const volumeWeight = 100

const crossZone = "a cloud with cross_az_attach off refuses that"

// attachment is a server with a volume of the stack that states its zone.
type attachment struct {
	server, volume *hot.Resource
	zone           string
}

func (s *Stack) attachments() (found []attachment) {
	add := func(server *hot.Resource, volumeID any) {
		if volume := s.tree.ByID(volumeID); s.planned[server] && volume != nil && volume.Type == "OS::Cinder::Volume" {
			if zone := volume.Property(ZoneProperty).Text(); zone != "" {
				found = append(found, attachment{server, volume, zone})
			}
		}
	}
	for _, r := range s.tree.Resources {
		switch r.Type {
		case "OS::Cinder::VolumeAttachment":
			add(s.tree.ByID(r.Property("instance_uuid").Value()), r.Property("volume_id").Value())
		case hot.Server:
			for _, mapping := range append(mappings(r, "block_device_mapping"), mappings(r, "block_device_mapping_v2")...) {
				add(r, mapping.Get("volume_id"))
			}
		}
	}
	return found
}

// addVolumeZones draws a server that states no zone to that of its volumes.
func (s *Stack) addVolumeZones(zoneOf map[string]string) {
	type request struct{ application, zone string }
	var requests serversBy[request]
	drawn, at := map[attachment]bool{}, map[request]model.Position{}
	for _, a := range s.attachments() {
		stated, forced, _ := strings.Cut(a.server.Property(ZoneProperty).Text(), ":")
		host, _, _ := strings.Cut(forced, ":")
		switch stated = cmp.Or(zoneOf[host], stated); {
		case stated != "" && stated != a.zone:
			s.diags.Warnf(a.volume.Property(ZoneProperty).At, "volume-zone", "the volume %s is in zone %s and its server %s in %s, and %s; give both one zone",
				a.volume.Application, a.zone, a.server.Application, stated, crossZone)
		case stated != "" || drawn[attachment{server: a.server, zone: a.zone}]:
		case s.cloud.zones[a.zone]: // otherwise Cinder's zones are not named as Nova's are
			key := request{a.server.Application, a.zone}
			drawn[attachment{server: a.server, zone: a.zone}], at[key] = true, a.volume.Property(ZoneProperty).At
			requests.add(key, a.server)
			s.drawn = append(s.drawn, a)
		}
	}
	for _, key := range requests.keys {
		servers := requests.servers[key]
		s.addRule(servers, model.Rule{
			ID: s.ruleID("volume", servers) + ":" + key.zone, Kind: model.OnHosts, Hosts: hostsInZone(key.zone, zoneOf), Weight: volumeWeight,
			At: at[key], Text: "should run in zone " + key.zone + ", with the volume",
		})
	}
}

// Review warns of servers that a plan could not put in their volumes' zones.
func (s *Stack) Review(hostOf map[string]*model.Host, diags *diag.List) {
	for _, a := range s.drawn {
		if host := hostOf[s.named(a.server.Unit())]; host != nil && cmp.Or(host.Zone, defaultZone) != a.zone {
			diags.Warnf(a.volume.Property(ZoneProperty).At, "volume-zone", "the volume %s is in zone %s and the plan has its server outside, and %s; to rule it out, give %s that availability_zone",
				a.volume.Application, a.zone, crossZone, a.server.Application)
		}
	}
}
