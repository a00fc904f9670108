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

// estate is a plan seen from its hosts.
type estate struct {
	sites     []*site // by zone, then as the inventory has them
	used      []*site
	units     int
	resources []string // those worth a column
}

// site is a host and what the plan puts on it.
type site struct {
	*model.Host
	units []*model.Unit
	load  model.Resources
}

func survey(problem *model.Problem, plan *model.Plan) *estate {
	e := &estate{units: len(plan.Units), sites: make([]*site, len(problem.Hosts))}
	named := make(map[string]*site, len(problem.Hosts))
	needed := map[string]bool{}
	for h, load := range verify.Loads(problem, plan) {
		e.sites[h] = &site{Host: &problem.Hosts[h], load: load}
		named[problem.Hosts[h].Name] = e.sites[h]
		for resource := range load {
			needed[resource] = true
		}
	}
	for i := range plan.Units {
		if s := named[plan.Units[i].Host]; s != nil {
			s.units = append(s.units, &plan.Units[i])
		}
	}
	slices.SortStableFunc(e.sites, func(a, b *site) int { return cmp.Compare(a.Zone, b.Zone) })
	e.used = slices.DeleteFunc(slices.Clone(e.sites), func(s *site) bool { return len(s.units) == 0 })
	e.resources = columnsFor(slices.Sorted(maps.Keys(needed)), e.used, problem.Overcommit)
	return e
}

// columnsFor keeps the scarcest few resources, the usual three first.
func columnsFor(resources []string, sites []*site, overcommit model.Resources) []string {
	const mostResources = 4
	slices.SortStableFunc(resources, func(a, b string) int {
		return cmp.Compare(fullness(sites, b, overcommit), fullness(sites, a, overcommit))
	})
	resources = first(resources, mostResources)
	usual := []string{"disk", "memory", "cpu"}
	slices.SortFunc(resources, func(a, b string) int {
		return cmp.Or(slices.Index(usual, b)-slices.Index(usual, a), cmp.Compare(a, b))
	})
	return resources
}

// fullness is the share of a resource that is taken on some hosts, or -1 if they have none.
func fullness(sites []*site, resource string, overcommit model.Resources) float64 {
	var taken, total float64
	for _, s := range sites {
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

// extent gives "9 units on 5 of 6 hosts".
func (e *estate) extent() string {
	hosts := phrase.Count(len(e.sites), "host")
	if len(e.used) < len(e.sites) {
		hosts = fmt.Sprintf("%d of %s", len(e.used), hosts)
	}
	return phrase.Count(e.units, "unit") + " on " + hosts
}
