package view

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/model"
)

// Host is a host and how full the plan makes it.
type Host struct {
	Name   string            `json:"name"`
	Zone   string            `json:"zone"`
	State  model.HostState   `json:"state"`
	Labels map[string]string `json:"labels,omitempty"`
	Tags   []string          `json:"tags,omitempty"`
	Use    []Use             `json:"use"`
}

// Use is one bar. Its total is overcommitted.
type Use struct {
	Resource string  `json:"resource"`
	Share    float64 `json:"share"`
	Used     string  `json:"used"`
	Total    string  `json:"total"`
}

func hosts(problem *model.Problem, plan *model.Plan) []Host {
	loads, resources := loadsOf(problem, plan)
	described := make([]Host, len(problem.Hosts))
	for i := range problem.Hosts {
		host := &problem.Hosts[i]
		described[i] = Host{host.Name, host.Zone, cmp.Or(host.State, model.Ready), host.Labels, host.Tags, []Use{}}
		for _, resource := range resources {
			if total := host.Resources[resource]; total > 0 {
				used := amount(host.Used[resource] + loads[hostResource{host.Name, resource}])
				offered := amount(total) * amount(cmp.Or(problem.Overcommit[resource], model.One))
				described[i].Use = append(described[i].Use, Use{resource, used / offered, rounded(used, resource), rounded(offered, resource)})
			}
		}
	}
	return described
}

func amount(q model.Quantity) float64 { return float64(q) / float64(model.One) }

// rounded spells an amount for a glance: 2.5, 1.3G.
func rounded(value float64, resource string) string {
	unit := ""
	if model.IsSize(resource) && value > 0 {
		for _, unit = range []string{"K", "M", "G", "T", "P"} {
			if value < 1024 || unit == "P" {
				break
			}
			value /= 1024
		}
	}
	scale := 10.0
	if value < 1 {
		scale = 1000
	}
	return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64) + unit
}

type hostResource struct{ host, resource string }

// loadsOf also lists the resources that any unit needs. An empty bar for any
// other would suggest that units take none of it, when the files do not say.
func loadsOf(problem *model.Problem, plan *model.Plan) (map[hostResource]model.Quantity, []string) {
	type member struct{ application, key string }
	applications, ofMember := map[string]*model.Application{}, map[member]model.Resources{}
	for i := range problem.Applications {
		app := &problem.Applications[i]
		applications[app.Name] = app
		for _, m := range app.Members {
			ofMember[member{app.Name, m.Key}] = m.Needs
		}
	}
	loads, needed := map[hostResource]model.Quantity{}, model.Resources{}
	for i := range plan.Units {
		unit := &plan.Units[i]
		needs := ofMember[member{unit.Application, unit.Key}]
		if app := applications[unit.Application]; needs == nil && app != nil {
			needs = needsIn(app, unit.Slot)
		}
		maps.Copy(needed, needs)
		for resource, need := range needs {
			loads[hostResource{unit.Host, resource}] += need
		}
	}
	return loads, slices.Sorted(maps.Keys(needed))
}

func needsIn(app *model.Application, slot int) model.Resources {
	if item := app.Item(max(slot, 0)); item >= 0 && app.To[item].Needs != nil {
		return app.To[item].Needs
	}
	return app.Needs
}
