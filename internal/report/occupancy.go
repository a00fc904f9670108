package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// occupancy is a plan seen from its hosts.
type occupancy struct {
	hosts     []*hostLoad // by zone, then as the inventory has them
	used      []*hostLoad
	units     int
	resources []string // those worth a column
}

// hostLoad is a host and what the plan puts on it.
type hostLoad struct {
	*model.Host
	units []*model.Unit
	load  model.Resources
}

func newOccupancy(problem *model.Problem, plan *model.Plan) *occupancy {
	o := &occupancy{units: len(plan.Units), hosts: make([]*hostLoad, len(problem.Hosts))}
	named := make(map[string]*hostLoad, len(problem.Hosts))
	needed := map[string]bool{}
	for h, load := range verify.Loads(problem, plan) {
		o.hosts[h] = &hostLoad{Host: &problem.Hosts[h], load: load}
		named[problem.Hosts[h].Name] = o.hosts[h]
		for resource := range load {
			needed[resource] = true
		}
	}
	for i := range plan.Units {
		if s := named[plan.Units[i].Host]; s != nil {
			s.units = append(s.units, &plan.Units[i])
		}
	}
	slices.SortStableFunc(o.hosts, func(a, b *hostLoad) int { return cmp.Compare(a.Zone, b.Zone) })
	o.used = slices.DeleteFunc(slices.Clone(o.hosts), func(s *hostLoad) bool { return len(s.units) == 0 })
	o.resources = columnsFor(slices.Sorted(maps.Keys(needed)), o.used, problem.Overcommit)
	return o
}

// columnsFor keeps the scarcest few resources, the usual three first.
func columnsFor(resources []string, hosts []*hostLoad, overcommit model.Resources) []string {
	const mostResources = 4
	slices.SortStableFunc(resources, func(a, b string) int {
		return cmp.Compare(fullness(hosts, b, overcommit), fullness(hosts, a, overcommit))
	})
	resources = first(resources, mostResources)
	usual := []string{"disk", "memory", "cpu"}
	slices.SortFunc(resources, func(a, b string) int {
		return cmp.Or(slices.Index(usual, b)-slices.Index(usual, a), cmp.Compare(a, b))
	})
	return resources
}

// fullness is the share of a resource that is taken on some hosts, or -1 if they have none.
func fullness(hosts []*hostLoad, resource string, overcommit model.Resources) float64 {
	var taken, total float64
	for _, s := range hosts {
		if s.State != model.Down {
			taken += float64(s.load[resource]) + float64(s.Used[resource])
			total += float64(s.Resources[resource])
		}
	}
	if total == 0 {
		return -1
	}
	return taken / (total * float64(cmp.Or(overcommit[resource], model.One)) / float64(model.One))
}

// percent keeps 0% for nothing and 100% for all.
func percent(share float64) string {
	const roundingError = 1e-12
	rounded := math.Round(100 * share)
	if share > 0 && share < 1-roundingError {
		rounded = min(max(rounded, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", rounded)
}

// summary gives "9 units on 5 of 6 hosts".
func (o *occupancy) summary() string {
	hosts := phrase.Count(len(o.hosts), "host")
	if len(o.used) < len(o.hosts) {
		hosts = fmt.Sprintf("%d of %s", len(o.used), hosts)
	}
	return phrase.Count(o.units, "unit") + " on " + hosts
}
