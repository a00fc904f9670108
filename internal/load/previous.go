package load

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/native/planfile"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// readPlans reads --plan and --previous. Without the latter, the former is also where units are.
func (l *loader) readPlans(in *platform.Input) {
	if l.Plan != "" {
		in.Plan, l.running = l.readPlan(l.Plan, in)
		in.Previous = in.Plan
		l.markUsed(l.files.get(l.Plan))
	}
	if l.Previous != "" {
		in.Previous, l.running = l.readPlan(l.Previous, in)
	}
}

// readPlan also gives the file, if it is a platform's running state and could be read.
func (l *loader) readPlan(name string, in *platform.Input) (plan *model.Plan, running *file) {
	f := l.files.get(name)
	switch {
	case f.err != nil:
		l.unreadable(f)
	case f.format != nil && f.format.ReadRunning != nil:
		plan, running = f.format.ReadRunning(f.source, in), f
	default:
		plan = planfile.Read(f.source, l.diags)
	}
	if plan == nil {
		l.incomplete = true
		return nil, nil
	}
	return plan, running
}

// hostsOf gives the hosts that a plan shows to be ours.
func hostsOf(plan *model.Plan) map[string]bool {
	hosts := map[string]bool{}
	if plan == nil {
		return hosts
	}
	for i := range plan.Units {
		hosts[plan.Units[i].Host] = true
	}
	for host := range plan.LiveMachines {
		hosts[host] = true
	}
	return hosts
}

func applicationsOf(plan *model.Plan) map[string]model.Position {
	first := map[string]model.Position{}
	for _, unit := range slices.Backward(plan.Units) {
		first[unit.Application] = unit.At
	}
	return first
}

// comparePrevious warns of a plan that seems to belong to something else.
func (l *loader) comparePrevious(problem *model.Problem) {
	previous := problem.Previous
	if previous == nil || len(previous.Units) == 0 {
		return
	}
	const shown = 3
	at := previous.Units[0].At
	// A live model that shares no application is the ordinary next stage of a deployment.
	if had := applicationsOf(previous); !l.checkMissingStacks(problem, at) && !previous.Live && len(problem.Applications) > 0 &&
		!slices.ContainsFunc(problem.Applications, func(app model.Application) bool { _, ok := had[app.Name]; return ok || app.Resident }) {
		l.diags.Warnf(at, "other-deployment", "this plan seems to be of a different deployment: it has %s, and these files have none of its applications",
			phrase.List(slices.Sorted(maps.Keys(had)), shown))
	}
	if had := hostsOf(previous); len(problem.Hosts) > 0 && !slices.ContainsFunc(problem.Hosts, func(host model.Host) bool { return had[host.Name] }) {
		l.diags.Warnf(at, "other-deployment", "this plan seems to be of a different inventory: it uses %s, and these files have none of its hosts",
			phrase.List(slices.Sorted(maps.Keys(had)), shown))
	}
}

// keepOmitted keeps the applications of a live model that the deployment omits.
func keepOmitted(problem *model.Problem) {
	if problem.Previous == nil || !problem.Previous.Live {
		return
	}
	running := applicationsOf(problem.Previous)
	for i := range problem.Applications {
		delete(running, problem.Applications[i].Name)
	}
	for _, name := range slices.Sorted(maps.Keys(running)) {
		problem.Applications = append(problem.Applications, model.Application{Name: name, Staged: true, At: running[name]})
	}
}
