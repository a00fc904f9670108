package kubernetes

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// startsInTurn reports whether a workload makes each pod only once the one before is ready.
func (w *workload) startsInTurn() bool {
	return w.kind == "StatefulSet" && w.manifest != nil && w.manifest.Get("spec", "podManagementPolicy").Text() != "Parallel"
}

// dealOrdinals has the new pods of each StatefulSet trade their nodes, so that its spread holds at every ordinal.
func (c *cluster) dealOrdinals(problem *model.Problem, outcome *model.Outcome) *model.Outcome {
	if !slices.ContainsFunc(c.workloads, func(w *workload) bool { return w.startsInTurn() && w.typical.dependsOnOrder() }) {
		return outcome
	}
	hosts := c.newReplay(problem, outcome.Plan).trades(outcome.Plan.Steps)
	if len(hosts) == 0 {
		return outcome
	}
	redirect := func(changes []model.Change) []model.Change {
		changes = slices.Clone(changes)
		for i := range changes {
			if host, ok := hosts[changes[i].Unit]; ok {
				changes[i].To = host
			}
		}
		return changes
	}
	dealt, plan := *outcome, *outcome.Plan
	dealt.Plan, dealt.Changes, plan.Units, plan.Steps = &plan, redirect(outcome.Changes), slices.Clone(plan.Units), slices.Clone(plan.Steps)
	for i := range plan.Steps {
		plan.Steps[i] = redirect(plan.Steps[i])
	}
	for i := range plan.Units {
		if host, ok := hosts[plan.Units[i].Name()]; ok {
			plan.Units[i].Host, plan.Units[i].Machine = host, host
		}
	}
	// A rule file may tell the ordinals apart.
	cost, violations := verify.Plan(problem, &plan)
	if outcome.Cost == nil || cost != *outcome.Cost || slices.ContainsFunc(violations, func(v model.Violation) bool { return !v.Soft }) ||
		plan.Steps != nil && verify.Steps(problem, &plan) != nil {
		return outcome
	}
	dealt.Violations = violations
	return &dealt
}

// trades gives units other nodes. Equal pods of one step get theirs in an order that the scheduler accepts.
func (r *replay) trades(steps [][]model.Change) map[string]string {
	type class struct {
		group *group
		step  int
	}
	stepOf := map[string]int{}
	for i, step := range steps {
		for _, change := range step {
			stepOf[change.Unit] = i
		}
	}
	classOf, turns := map[*pod]class{}, map[class][]binding{}
	for _, pods := range r.arriving {
		for i, b := range pods {
			if b.inTurn && b.dependsOnOrder() && len(b.reach) == 0 && maps.Equal(b.needs, b.group.workload.typical.needs) {
				id := class{b.group, stepOf[b.unit()]}
				classOf[b.pod], turns[id] = id, append(turns[id], b)
			}
			// A pod with a volume cannot trade, and so keeps its turn.
			pods[i].inTurn = b.inTurn && len(b.reach) > 0
		}
	}
	r.unordered()
	hosts := map[string]string{}
	for _, b := range slices.Concat(r.bound, slices.Concat(r.left...)) {
		if id, ok := classOf[b.pod]; ok {
			if next := turns[id][0]; next.host != b.host {
				hosts[next.unit()] = r.c.hosts[b.host].Name
			}
			turns[id] = turns[id][1:]
		}
	}
	return hosts
}

func (p *pod) unit() string { return p.group.workload.name + "/" + p.key }
