package kubernetes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// review says where the real scheduler may do worse than a plan. With pins, the writer does.
func (c *cluster) review(problem *model.Problem, plan *model.Plan, diags *diag.List) {
	if c.in.Output != manifestsOutput {
		advice := "-o kubernetes --pin host holds it to the plan"
		if c.alone {
			advice = "cordon the other nodes while each pod is replaced, to hold it to the plan"
		}
		c.newReplay(problem, plan).warn(advice, diags)
	}
}

func (r *replay) warn(advice string, diags *diag.List) {
	if left := r.unordered(); left != nil {
		diags.Warnf(left[0][0].group.workload.at(), "no-order", "this plan keeps every rule once all its pods are placed, but berth found no order "+
			"in which the scheduler would accept %s; loosen a spread or an affinity", podsOf(left))
	} else if left := r.stranded(); left != nil {
		diags.Warnf(left[0][0].group.workload.at(), "may-strand", "everything fits, but the scheduler places one pod at a time, and in a replay "+
			"it left %s Pending; %s", podsOf(left), advice)
	}
	for _, stuck := range r.stuckRollouts() {
		diags.Warnf(stuck.at(), "cannot-surge", "a rollout of %s would hang: %s", stuck.name, stuck.advice())
	}
}

func podsOf(left [][]binding) string {
	var groups []*group
	count := 0
	for _, pods := range left {
		groups, count = append(groups, pods[0].group), count+len(pods)
	}
	return phrase.Count(count, "pod") + " of " + workloadsWord(groups)
}

// mustSurge reports whether a rollout has to start a new pod before it may stop an old one.
func (w *workload) mustSurge() bool {
	if w.kind != "Deployment" || w.manifest == nil || w.count == 0 {
		return false
	}
	strategy := w.manifest.Get("spec", "strategy")
	scaled := func(field string, roundUp int) int {
		const defaultPercent = 25
		amount, isPercent := defaultPercent, true
		if stated := strategy.Get("rollingUpdate", field); !stated.IsNull() {
			amount, isPercent = share(stated)
		}
		if isPercent {
			return (amount*w.count + roundUp) / 100
		}
		return amount
	}
	return strategy.Get("type").Text() != "Recreate" && scaled("maxUnavailable", 0) == 0 && scaled("maxSurge", 99) > 0
}

// stuckRollout is a Deployment for whose extra pod there is no node.
type stuckRollout struct {
	*workload
	reasons []string
}

func (s stuckRollout) advice() string {
	return "it must start one more pod before it stops any, and no node would take that (" +
		cmp.Or(phrase.List(s.reasons, mostNames), "no other node matches") + "); set strategy.rollingUpdate.maxUnavailable: 1"
}

func (r *replay) stuckRollouts() (stuck []stuckRollout) {
	s, limit := r.finished(), r.work+replayEffort
	for _, w := range r.c.workloads {
		if !w.mustSurge() || len(s.placed[w.typical.group.id]) == 0 || r.work > limit {
			continue
		}
		b, needs, reasons := s.batch(w.typical.group, true), r.needsOf(w.typical), map[string]bool{}
		passes := func(host int) bool {
			reason := b.objection(w.typical, needs, host)
			reasons[reason] = true
			return reason == ""
		}
		if !slices.ContainsFunc(r.admits(w.typical), passes) {
			stuck = append(stuck, stuckRollout{w, slices.Sorted(maps.Keys(reasons))})
		}
	}
	return stuck
}
