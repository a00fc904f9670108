package solver

import (
	"slices"
	"sort"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// boundless is more units than any problem has.
const boundless = limit.Units + 1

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
	h.allowed = ground.AllHosts(len(g.Hosts))
	for i := range g.Rules {
		rule := &g.Rules[i]
		if !rule.Hard() || rule.Hosts == ground.None || !h.has(rule.A) {
			continue
		} else if rule.Kind == model.OnHosts {
			h.allowed.Keep(g.HostSets[rule.Hosts])
		} else {
			h.allowed.Drop(g.HostSets[rule.Hosts])
		}
	}
	return h
}

func (h *headroom) has(set int32) bool {
	if set == ground.None {
		return false
	}
	_, found := slices.BinarySearch(h.Sets[set], h.group)
	return found
}

// beside is how many units there would be if those of a plan stayed, and the gaps were filled.
func (h *headroom) beside(plan *model.Plan) int {
	return h.total(h.Locate(h.roster, plan), nil, true)
}

// atMost is how many units there would be if all could move and left no gaps, on the hosts that are not lost.
func (h *headroom) atMost(lost map[*model.Host]bool) int {
	most := h.total(slices.Repeat(ground.Assignment{ground.None}, int(h.Units)), lost, false)
	for r, need := range h.needs {
		free := -h.others[r]
		for _, host := range h.Hosts {
			if !lost[host.Source] {
				free = min(free+min(host.Capacity[r], ground.Unlimited), ground.Unlimited)
			}
		}
		if need > 0 {
			most = int(min(int64(most), max(0, free/need)))
		}
	}
	return most
}

// total counts the units that an assignment places and those that can join them.
func (h *headroom) total(a ground.Assignment, lost map[*model.Host]bool, isWhole bool) int {
	placed, load := 0, make([]int64, len(h.Hosts)*len(h.needs))
	for i := range h.Groups {
		group := &h.Groups[i]
		copy(a.Hosts(group), group.Fixed)
		for _, host := range a.Hosts(group) {
			if host == ground.None {
				continue
			} else if group.Application == h.app {
				placed++
			}
			for r, need := range group.Needs {
				load[int(host)*len(h.needs)+r] += need
			}
		}
	}
	room := make([]int, len(h.Hosts))
	for host := range h.allowed.All() {
		if lost[h.Hosts[host].Source] || h.Hosts[host].Cordoned && isWhole {
			continue
		}
		room[host] = boundless
		for r, need := range h.needs {
			if need > 0 {
				room[host] = int(min(int64(room[host]), max(0, h.Hosts[host].Capacity[r]-load[int(host)*len(h.needs)+r])/need))
			}
		}
	}
	var rules []*ground.Rule
	for i := range h.Rules {
		if rule := &h.Rules[i]; rule.Hard() && rule.Hosts == ground.None && rule.Kind != model.Stay && (h.has(rule.A) || h.has(rule.B)) && (isWhole || rule.Kind != model.Beside) {
			rules = append(rules, rule)
		}
	}
	// A spread comes last, since it depends on the room that the others leave in every domain.
	for _, spreads := range []bool{false, true} {
		for _, rule := range rules {
			if (rule.Kind == model.Spread) == spreads {
				h.narrow(room, rule, a, lost)
			}
		}
	}
	for _, units := range room {
		placed = min(placed+units, boundless)
	}
	return placed
}

// narrow takes from each host's room what a rule does not let its domain have.
func (h *headroom) narrow(room []int, rule *ground.Rule, a ground.Assignment, lost map[*model.Host]bool) {
	scope := &h.Scopes[rule.Scope]
	tallies, free, isUp := make([]ground.Tally, len(scope.Domains)), make([]int, len(scope.Domains)), make([]bool, len(scope.Domains))
	for i, set := range []int32{rule.A, rule.B, rule.Both} {
		if set == ground.None {
			continue
		}
		for _, group := range h.Sets[set] {
			for _, host := range a.Hosts(&h.Groups[group]) {
				if host != ground.None {
					tally := &tallies[scope.DomainOf[host]]
					*[]*int32{&tally.A, &tally.B, &tally.Both}[i]++
				}
			}
		}
	}
	for host, domain := range scope.DomainOf {
		free[domain], isUp[domain] = min(free[domain]+room[host], boundless), isUp[domain] || !lost[h.Hosts[host].Source]
	}
	switch rule.Kind {
	case model.Spread:
		evenOut(rule, tallies, free, isUp)
	case model.Together:
		chosen := slices.IndexFunc(tallies, func(t ground.Tally) bool { return t.A > 0 })
		if chosen < 0 && len(free) > 0 {
			chosen = slices.Index(free, slices.Max(free))
		}
		clear(free[:max(0, chosen)])
		clear(free[chosen+1:])
	default:
		inA, inB := h.has(rule.A), h.has(rule.B)
		for domain, tally := range tallies {
			breaks := func(more int) bool { return rule.Broken(joined(tally, int32(more), inA, inB)) > 0 }
			if breaks(free[domain]) {
				free[domain] = sort.Search(free[domain], func(more int) bool { return breaks(more + 1) })
			}
		}
	}
	for host, domain := range scope.DomainOf {
		if domain != scope.Exempt() {
			room[host] = min(room[host], free[domain])
			free[domain] -= room[host]
		}
	}
}

func joined(t ground.Tally, more int32, inA, inB bool) ground.Tally {
	if t.Arrived = more; inA {
		t.A += more
	}
	if inB {
		t.B += more
	}
	if inA && inB {
		t.Both += more
	}
	return t
}

// evenOut lets no domain of a spread grow far past the one that can hold least.
func evenOut(rule *ground.Rule, tallies []ground.Tally, free []int, isUp []bool) {
	counted := func(domain int32) int {
		if rule.B != ground.None {
			return int(tallies[domain].B)
		}
		return int(tallies[domain].A)
	}
	least := boundless
	for _, domain := range rule.Domains {
		if rule.FromZero {
			least = 0
		} else if isUp[domain] {
			least = min(least, counted(domain)+free[domain])
		}
	}
	for _, domain := range rule.Domains {
		free[domain] = max(0, min(free[domain], least+int(rule.Limit)-counted(domain)))
	}
}
