package nova

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/model"
)

// indexRunning finds the stack's servers in the previous plan.
func (s *Stack) indexRunning() {
	if s.in.Previous == nil {
		return
	}
	for i := range s.in.Previous.Units {
		unit := &s.in.Previous.Units[i]
		if name, ours := strings.CutPrefix(unit.Name(), Prefix(s.name)); ours && strings.Count(name, "/") == 1 {
			s.running[name] = unit
		}
	}
}

// wasFound reports whether Nova chose a running server's host, and not a plan:
// berth's plans give every unit a slot, and a list written from the cloud has none.
func wasFound(unit *model.Unit) bool { return unit.Found || unit.Slot == model.NoSlot }

// sizeRunning tells the cloud what running servers take, so that they do not count both as used and as planned.
// Each has the flavor that its plan records, or else the one that the template gives it.
func (s *Stack) sizeRunning(flavors flavorIndex) {
	if len(s.running) == 0 {
		return
	}
	like := map[string]*hot.Resource{} // by unit, and by application for servers that go
	for _, r := range slices.Concat(s.tree.InEmptyGroups, s.servers) {
		if r.Type == hot.Server {
			like[r.Unit()], like[r.Application] = r, r
		}
	}
	for _, unit := range s.in.Previous.Units {
		name := strings.TrimPrefix(unit.Name(), Prefix(s.name))
		if s.running[name] == nil {
			continue
		}
		flavor := s.findFlavor(unit.Flavor, flavors)
		for _, server := range []*hot.Resource{like[name], like[strings.TrimSuffix(name, "/"+unit.Key)]} {
			if flavor == nil && server != nil {
				flavor = s.findFlavor(server.Property("flavor").Text(), flavors)
			}
		}
		if flavor != nil {
			s.cloud.running[unit.Host] = append(s.cloud.running[unit.Host], s.needs(size{flavor: flavor}))
		}
	}
}

// addStays keeps running servers where they are, as Heat moves one by deleting it and making another.
func (s *Stack) addStays() {
	var staying serversBy[string]
	retired := map[string]bool{}
	for _, unit := range s.in.Retire {
		retired[unit] = true
	}
	for _, server := range s.servers {
		// A retired server is still here only if it is in no ResourceGroup, and so keeps its name.
		if was := s.running[server.Unit()]; was != nil && retired[was.Name()] {
			s.addRule([]*hot.Resource{server}, model.Rule{
				ID: "retire:" + was.Name(), Kind: model.OffHosts, Hosts: model.Selector{{equal("host", was.Host)}}, At: server.At,
				Text: "must leave " + was.Host + ", since only a new pin makes Heat replace it (--retire)",
			})
		} else {
			staying.add(server.Application, server)
		}
	}
	if s.in.Allows("moving-data") {
		return
	}
	for _, application := range staying.keys {
		servers := staying.servers[application]
		s.addRule(servers, model.Rule{
			ID: "stay:" + s.named(application), Kind: model.Stay, Data: "the server and its disks", At: servers[0].At,
			Text: "must stay on the same host, since Heat moves a server by deleting it and making another",
		})
	}
}

// recordRemovals gives each application the members that its groups skip, for the
// plan to remember as Heat does.
func (s *Stack) recordRemovals() {
	type within struct {
		group       *hot.Resource
		application string
	}
	done := map[within]bool{}
	for _, server := range slices.Concat(s.servers, s.tree.InEmptyGroups) {
		for r := server; r != nil && server.Type == hot.Server; r = r.Outer() {
			if at := (within{r, server.Application}); r.Type == hot.ResourceGroup && !done[at] {
				done[at] = true
				app := s.application(server)
				for _, name := range r.Removed() {
					if hot.IsMemberName(name) {
						app.Retired = append(app.Retired, r.MemberKey(name))
					}
				}
			}
		}
	}
	for i := range s.Problem.Applications {
		app := &s.Problem.Applications[i]
		app.Retired = slices.Compact(slices.Sorted(slices.Values(app.Retired)))
	}
}
