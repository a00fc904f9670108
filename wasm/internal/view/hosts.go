package view

import (
	"cmp"
	"maps"
	"strings"

	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// Amounts are by resource. Sizes are in KiB.
type Amounts map[string]float64

// Host is a host and its room. The page adds up its units' needs, which differ from step to step.
type Host struct {
	Name  string          `json:"name"`
	Zone  string          `json:"zone"`
	State model.HostState `json:"state"`
	// Elsewhere is the inventory's word for a host that is unavailable without being dead: "deployed".
	Elsewhere string            `json:"elsewhere,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Tags      []string          `json:"tags,omitempty"`
	// Total is overcommitted.
	Total Amounts `json:"total"`
	// Used is taken by work that berth does not plan.
	Used Amounts `json:"used,omitempty"`
}

func hosts(problem *model.Problem, ours map[string]bool) []Host {
	described := make([]Host, len(problem.Hosts))
	for i := range problem.Hosts {
		host := &problem.Hosts[i]
		total := amounts(host.Resources)
		for resource := range total {
			total[resource] *= amount(cmp.Or(problem.Overcommit[resource], model.One))
		}
		described[i] = Host{
			Name: host.Name, Zone: host.Zone, State: cmp.Or(host.State, model.Ready),
			Labels: host.Labels, Tags: host.Tags, Total: total, Used: amounts(host.Used),
		}
		if status := host.Labels[inventory.MAASStatus]; host.State == model.Down && status != "ready" && !ours[host.Name] {
			described[i].Elsewhere = status
		}
	}
	return described
}

func amount(q model.Quantity) float64 { return float64(q) / float64(model.One) }

func amounts(resources model.Resources) Amounts {
	converted := make(Amounts, len(resources))
	for resource, quantity := range resources {
		if !strings.HasPrefix(resource, "memory in ") { // Kubernetes' second count of the same bytes
			converted[resource] = amount(quantity)
		}
	}
	return converted
}

// ownNeeds gives the needs of the units that do not have their application's.
func ownNeeds(problem *model.Problem, plans ...*model.Plan) map[string]Amounts {
	applications, needs := map[string]*model.Application{}, map[string]Amounts{}
	for i := range problem.Applications {
		applications[problem.Applications[i].Name] = &problem.Applications[i]
	}
	for _, plan := range plans {
		for i := range plan.Units {
			unit := &plan.Units[i]
			if app := applications[unit.Application]; app != nil {
				if item := app.Item(max(unit.Slot, 0)); item >= 0 && app.To[item].Needs != nil {
					needs[unit.Name()] = amounts(app.To[item].Needs)
				} else {
					delete(needs, unit.Name())
				}
			}
		}
	}
	for app := range maps.Values(applications) {
		for _, member := range app.Members {
			if member.Needs != nil {
				needs[app.Name+"/"+member.Key] = amounts(member.Needs)
			}
		}
	}
	return needs
}
