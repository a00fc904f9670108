package compose

import (
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// layout is a plan by application and host.
type layout struct {
	problem *model.Problem
	plan    *model.Plan
	counts  map[string]map[string]int // of each application on each host
	index   map[string]int            // of each host

	loads  []model.Resources
	listed map[string]bool                // resources that some host has
	ports  map[string]map[model.Port]bool // taken on each host
}

func newLayout(problem *model.Problem, plan *model.Plan) *layout {
	l := &layout{problem: problem, plan: plan, counts: countUnits(plan), index: make(map[string]int, len(problem.Hosts))}
	for i := range problem.Hosts {
		l.index[problem.Hosts[i].Name] = i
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

func (l *layout) measure() {
	l.loads, l.ports = verify.Loads(l.problem, l.plan), map[string]map[model.Port]bool{}
	l.listed = map[string]bool{}
	for _, host := range l.problem.Hosts {
		for resource := range host.Resources {
			l.listed[resource] = true
		}
	}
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

// hasRoom reports whether a host has the ports and resources for one more task.
func (l *layout) hasRoom(w *workload, host *model.Host) bool {
	if l.loads == nil {
		l.measure()
	}
	for resource, need := range w.template.Needs {
		// Swarm itself never overcommits.
		if free := host.Resources[resource] - host.Used[resource] - l.loads[l.index[host.Name]][resource]; l.listed[resource] && need > free {
			return false
		}
	}
	return !slices.ContainsFunc(w.template.Ports, func(port model.Port) bool { return l.ports[host.Name][socket(port)] })
}

// review warns of each start-first update that could not start its new task.
func (r *reader) review(problem *model.Problem, plan *model.Plan, diags *diag.List) {
	if r.dialect == rancher || len(problem.Hosts) == 0 {
		return
	}
	l := newLayout(problem, plan)
	for _, w := range r.stacks[0].workloads {
		if w.startFirst == nil {
			continue
		}
		if at := slices.IndexFunc(r.stacks, func(s *stack) bool { return l.isStuck(w, s.application(w)) }); at >= 0 {
			cause, fix := "no allowed node has room for one more task", "add a node or raise max_replicas_per_node"
			if w.template.Global {
				cause, fix = "the new task must run beside the old, which holds its ports or resources", "free them"
			}
			diags.Warnf(w.startFirst.keyAt, "stuck-update", "a start-first update of %s has nowhere to go: %s. Use order: stop-first, or %s", r.stacks[at].application(w), cause, fix)
		}
	}
}

func (l *layout) isStuck(w *workload, application string) bool {
	counts := l.counts[application]
	if w.template.Global {
		return slices.ContainsFunc(l.problem.Hosts, func(host model.Host) bool { return counts[host.Name] > 0 && !l.hasRoom(w, &host) })
	}
	return len(counts) > 0 && !slices.ContainsFunc(l.problem.Hosts, func(host model.Host) bool {
		return (w.limit == 0 || counts[host.Name] < w.limit) && allows(w.filters, &host) && l.hasRoom(w, &host)
	})
}
