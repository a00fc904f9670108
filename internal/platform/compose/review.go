package compose

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// layout is a plan by application and host.
type layout struct {
	problem *model.Problem
	plan    *model.Plan
	counts  map[string]map[string]int // of each application on each host
	index   map[string]int            // of each host
	listed  map[string]bool           // resources that some host has

	loads []model.Resources
	ports map[string]map[model.Port]bool // taken on each host
}

func newLayout(problem *model.Problem, plan *model.Plan) *layout {
	l := &layout{problem: problem, plan: plan, counts: countUnits(plan), index: make(map[string]int, len(problem.Hosts)), listed: map[string]bool{}}
	for i, host := range problem.Hosts {
		l.index[host.Name] = i
		for resource := range host.Resources {
			l.listed[resource] = true
		}
	}
	return l
}

func countUnits(plan *model.Plan) map[string]map[string]int {
	counts := map[string]map[string]int{}
	if plan == nil {
		return counts
	}
	for _, unit := range plan.Units {
		if counts[unit.Application] == nil {
			counts[unit.Application] = map[string]int{}
		}
		counts[unit.Application][unit.Host]++
	}
	return counts
}

func (l *layout) host(name string) *model.Host { return &l.problem.Hosts[l.index[name]] }

// placed counts an application's units that have a host.
func (l *layout) placed(application string) (units int) {
	for _, count := range l.counts[application] {
		units += count
	}
	return units
}

// shares words where an application is: "2 on a and 1 on b".
func (l *layout) shares(application string) string {
	var shares []string
	for _, host := range slices.Sorted(maps.Keys(l.counts[application])) {
		shares = append(shares, strconv.Itoa(l.counts[application][host])+" on "+host)
	}
	return phrase.List(shares, 4)
}

func (l *layout) measure() {
	if l.ports != nil {
		return
	}
	l.loads, l.ports = verify.Loads(l.problem, l.plan), map[string]map[model.Port]bool{}
	for _, app := range l.problem.Applications {
		for _, port := range app.Ports {
			for host := range l.counts[app.Name] {
				if l.ports[host] == nil {
					l.ports[host] = map[model.Port]bool{}
				}
				l.ports[host][socket(port)] = true
			}
		}
	}
}

// fits counts the times that some needs fit on a host beside a load. Neither platform overcommits.
func (l *layout) fits(needs model.Resources, host *model.Host, load model.Resources) int {
	times := math.MaxInt32
	for resource, need := range needs {
		if l.listed[resource] && need > 0 {
			times = int(min(model.Quantity(times), max(host.Resources[resource]-host.Used[resource]-load[resource], 0)/need))
		}
	}
	return times
}

// hasRoom reports whether a host has the ports and resources for one more task.
func (l *layout) hasRoom(w *workload, host *model.Host) bool {
	l.measure()
	return l.fits(w.template.Needs, host, l.loads[l.index[host.Name]]) > 0 &&
		!slices.ContainsFunc(w.template.Ports, func(port model.Port) bool { return l.ports[host.Name][socket(port)] })
}

// review warns of what only a plan shows.
func (c *cluster) review(problem *model.Problem, plan *model.Plan, diags *diag.List) {
	l := newLayout(problem, plan)
	said := map[*workload]bool{} // one stack speaks for all that share a service
	for _, s := range c.stacks {
		c.reviewVolumes(l, s, diags)
		for _, w := range s.workloads {
			if said[w] || !w.startFirst.Exists() || !l.isStuck(w, s.application(w)) {
				continue
			}
			said[w] = true
			cause, fix := "no allowed node has room for one more task", "add a node or raise max_replicas_per_node"
			if w.template.Global {
				cause, fix = "the new task must run beside the old, which holds its ports or resources", "free them"
			}
			c.refuseOrWarn(diags)(w.startFirst.KeyPos(), "stuck-update", "a start-first update of %s has nowhere to go: %s. Use order: stop-first, or %s", s.application(w), cause, fix)
		}
	}
}

// refuseOrWarn reports what would keep written files from deploying: an error only where they are asked for.
func (c *cluster) refuseOrWarn(diags *diag.List) func(model.Position, string, string, ...any) {
	if c.Output == pinnedOutput {
		return diags.Errorf
	}
	return diags.Warnf
}

func (l *layout) isStuck(w *workload, application string) bool {
	counts := l.counts[application]
	if w.template.Global {
		return slices.ContainsFunc(l.problem.Hosts, func(host model.Host) bool { return counts[host.Name] > 0 && !l.hasRoom(w, &host) })
	}
	return len(counts) > 0 && !slices.ContainsFunc(l.problem.Hosts, func(host model.Host) bool {
		return (w.limit == 0 || counts[host.Name] < w.limit) && allows(w.filters, &host) && passes(w.unsaid, &host) && l.hasRoom(w, &host)
	})
}
