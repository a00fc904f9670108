package berth

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// withdrawUnproven takes back each claim that there is no plan which rests on a rule for one
// order of arrival. A solve tries other orders; the other commands say that they do not know.
func (e *execution) withdrawUnproven(outcome *model.Outcome) *model.Outcome {
	warned := false
	isUnproven := func(conflict *model.Conflict) bool {
		if conflict == nil {
			return false
		}
		at := slices.IndexFunc(conflict.Members, func(member model.Culprit) bool { return e.OrderDependent[member.ID] })
		if at >= 0 && !warned {
			warned = true
			e.diags.Warnf(conflict.Members[at].At, "order-dependent",
				"%s; berth found no plan, but cannot rule one out, since that depends on the order in which pods are created", conflict.Members[at].Text)
		}
		return at >= 0
	}
	if isUnproven(outcome.Conflict) && outcome.Status == model.Infeasible {
		outcome.Status, outcome.Conflict = model.Unknown, nil
	}
	fails := slices.ContainsFunc(outcome.Violations, func(violation model.Violation) bool { return !violation.Soft })
	for i := range outcome.Losses {
		loss := &outcome.Losses[i]
		if isUnproven(loss.Conflict) {
			if loss.Restart, loss.Conflict, loss.Pending = model.Unknown, nil, nil; loss.Verdict == model.Degraded {
				loss.Verdict = model.Unsettled
			}
		}
		fails = fails || loss.Verdict == model.Fails || loss.Verdict == model.Degraded
	}
	if warned && !fails && outcome.Status == model.Broken {
		outcome.Status = model.Unknown
	}
	return outcome
}
