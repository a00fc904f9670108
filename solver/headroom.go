package solver

import (
	"slices"

	"github.com/berth-planner/berth/solver/internal/bound"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// headroom estimates how many units of an application fit. It only says which numbers to try.
type headroom struct {
	*ground.Problem
	roster *roster.Roster
	app    *model.Application
	// group is that of a new unit, and needs are its own with those of its copies.
	group   int32
	needs   []int64
	allowed ground.HostSet
	// others is what the other applications need in all.
	others []int64
}

func newHeadroom(z *resizer) *headroom {
	r := roster.New(z.resized(z.Problem, max(z.asked, z.running, len(z.Problem.Applications[z.app].To))+1), nil)
	g := ground.FromRoster(r)
	h := &headroom{Problem: g, roster: r, app: &r.Problem.Applications[z.app], needs: make([]int64, len(g.Resources)), others: make([]int64, len(g.Resources))}
	for i, group := range g.Groups {
		if group.IsMachine() {
			continue
		}
		app := r.Units[g.RosterUnits[group.First]].App
		isLast := z.family[app] && slices.Contains(g.RosterUnits[group.First:group.First+group.Count], r.Apps[app].First+r.Apps[app].Count-1)
		if isLast && app == z.app {
			h.group = int32(i)
		}
		for resource, need := range group.Needs {
			if isLast {
				h.needs[resource] += need
			} else if !z.family[app] {
				h.others[resource] += need * int64(group.Count)
			}
		}
	}
	allowed := g.Allowed()
	h.allowed = allowed.Sets[allowed.Of[h.group]]
	return h
}

// beside is how many units there would be if those of a plan stayed, and the gaps were filled.
func (h *headroom) beside(plan *model.Plan) int {
	hosts := slices.Clone(h.allowed)
	for i, host := range h.Hosts {
		if host.Cordoned {
			hosts.Remove(int32(i))
		}
	}
	return h.total(h.Locate(h.roster, plan), hosts, true)
}

// atMost is how many units there would be if all could move and left no gaps, without some hosts.
func (h *headroom) atMost(lost map[*model.Host]bool) int {
	hosts, free := slices.Clone(h.allowed), make([]int64, len(h.needs))
	for i, host := range h.Hosts {
		if lost[host.Source] {
			hosts.Remove(int32(i))
			continue
		}
		for r := range free {
			free[r] = min(free[r]+min(host.Capacity[r], ground.Unlimited), ground.Unlimited)
		}
	}
	rest := *h
	if lost != nil { // a spread compares only the domains that are left
		relaxed := *h.Problem
		relaxed.Rules = slices.DeleteFunc(slices.Clone(h.Rules), func(rule ground.Rule) bool { return rule.Kind == model.Spread })
		rest.Problem = &relaxed
	}
	most := rest.total(slices.Repeat(ground.Assignment{ground.None}, int(h.Units)), hosts, false)
	for r, need := range h.needs {
		if need > 0 {
			most = int(min(int64(most), max(0, free[r]-h.others[r])/need))
		}
	}
	return most
}

// total counts the units that an assignment places and those that can join them.
func (h *headroom) total(a ground.Assignment, hosts ground.HostSet, isFinal bool) int {
	units := bound.NewVacancies(h.Problem, a, isFinal).Count(h.group, h.needs, hosts)
	for i := range h.Groups {
		for _, host := range a.Hosts(&h.Groups[i]) {
			if host != ground.None && h.Groups[i].Application == h.app {
				units++
			}
		}
	}
	return min(units, bound.Boundless)
}
