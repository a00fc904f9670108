package compose

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// placedPart gives the problem of only the units that a partial plan places.
func placedPart(problem *model.Problem, plan *model.Plan) *model.Problem {
	part := *problem
	if part.Partial = false; len(plan.Pending) == 0 {
		return &part
	}
	members, waiting, waits := map[string][]model.Member{}, map[string][]string{}, map[string]bool{}
	for _, unit := range plan.Units {
		members[unit.Application] = append(members[unit.Application], model.Member{Key: unit.Key})
	}
	for _, unit := range plan.Pending {
		waiting[unit.Application], waits[unit.Name()] = append(waiting[unit.Application], unit.Key), true
	}
	part.Applications, part.Rules = slices.Clone(problem.Applications), slices.Clone(problem.Rules)
	for i := range part.Applications {
		switch app := &part.Applications[i]; {
		case waiting[app.Name] == nil:
		case app.Global: // its keys are hosts
			part.Rules = append(part.Rules, model.Rule{ID: "pending:" + app.Name, Kind: model.OffHosts, Units: model.Names(app.Name), Hosts: hostsNamed(waiting[app.Name]...),
				Scope: "host", Text: app.Name + " must wait for room on some hosts"})
		default:
			app.Members, app.Units, app.Resident = members[app.Name], 0, false
		}
	}
	if problem.Previous != nil {
		// A unit that waits is not scaled away, and one on a dead host needs no removing.
		previous, l := *problem.Previous, newLayout(problem, plan)
		previous.Units = slices.DeleteFunc(slices.Clone(previous.Units), func(unit model.Unit) bool { return waits[unit.Name()] && !l.isAlive(unit.Host) })
		previous.Pending, part.Previous = nil, &previous
	}
	return &part
}

func hostsNamed(names ...string) (hosts model.Selector) {
	for _, name := range names {
		hosts = append(hosts, []model.Term{{Kind: model.Equal, Key: "host", Value: name}})
	}
	return hosts
}

// isAlive reports whether a host still runs its units.
func (l *layout) isAlive(name string) bool {
	at, known := l.index[name]
	return known && (l.problem.Hosts[at].State != model.Down || l.problem.Hosts[at].Draining)
}

// levelled gives a partial plan in which more units wait, so that those of some applications are
// in equal shares. It makes no running unit wait, and gives nil if that leaves no way.
func (c *cluster) levelled(l *layout, applications []*application) *model.Plan {
	runs, mustKeep := map[string]bool{}, map[[2]string]int{}
	if l.problem.Previous != nil {
		for _, unit := range l.problem.Previous.Units {
			runs[unit.Name()] = l.isAlive(unit.Host)
		}
	}
	for _, unit := range l.plan.Units {
		if runs[unit.Name()] {
			mustKeep[[2]string{unit.Application, unit.Host}]++
		}
	}
	surplus := map[[2]string]int{}
	for _, in := range applications {
		shares := c.bestShares(l.counts[in.name], func(host string) int { return mustKeep[[2]string{in.name, host}] })
		if shares == nil {
			return nil
		}
		for host, count := range l.counts[in.name] {
			surplus[[2]string{in.name, host}] = count - shares[host]
		}
	}
	plan := &model.Plan{Pending: slices.Clone(l.plan.Pending), Next: l.plan.Next}
	for _, unit := range slices.Backward(l.plan.Units) {
		if place := [2]string{unit.Application, unit.Host}; surplus[place] > 0 && !runs[unit.Name()] {
			surplus[place]--
			unit.Host, unit.Machine = "", ""
			plan.Pending = append(plan.Pending, unit)
		} else {
			plan.Units = append(plan.Units, unit)
		}
	}
	slices.Reverse(plan.Units)
	slices.SortFunc(plan.Pending, func(a, b model.Unit) int {
		return cmp.Or(cmp.Compare(a.Application, b.Application), roster.CompareKeys(a.Key, b.Key))
	})
	return plan
}

// bestShares gives the equal shares, within some counts, that keep the most units, and then the most hosts.
func (c *cluster) bestShares(counts map[string]int, least func(host string) int) (best map[string]int) {
	hosts, most := slices.Sorted(maps.Keys(counts)), 0
	for share := 1; share <= slices.Max(slices.Collect(maps.Values(counts))); share++ {
		shares := map[string]int{}
		for _, host := range hosts {
			if counts[host] >= share && (!c.onRancher || share == 1 || len(shares) == 0) {
				shares[host] = share
			}
		}
		if share*len(shares) > most && !slices.ContainsFunc(hosts, func(host string) bool { return shares[host] < least(host) }) {
			best, most = shares, share*len(shares)
		}
	}
	return best
}

// restorePending makes a plan of the placed part one of the whole problem again.
func restorePending(found, whole *model.Plan) {
	if found.Pending = whole.Pending; len(whole.Pending) == 0 {
		return
	}
	slots := map[string]int{}
	for _, unit := range whole.Units {
		slots[unit.Name()] = unit.Slot
	}
	for i := range found.Units {
		if slot, known := slots[found.Units[i].Name()]; known {
			found.Units[i].Slot = slot
		}
	}
	for application, next := range whole.Next {
		found.Next[application] = max(found.Next[application], next)
	}
}
