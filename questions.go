package berth

import (
	"context"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

func (r *Request) checkQuestions(diags *diag.List) {
	if (r.Command == Explain) != (r.Unit != "") {
		usageError(diags, "explain, and only explain, needs --unit: a unit such as db/0")
	} else if r.Command != Explain && r.Host != "" {
		usageError(diags, "--host is for explain")
	}
	if (r.Command == Fit) != (r.App != "") {
		usageError(diags, "fit, and only fit, needs --app: the application to count")
	}
	if (r.Command == Buy) != (r.From != "") {
		usageError(diags, "buy, and only buy, needs --from: a native or CSV file of the types of host on offer")
	}
}

func explain(ctx context.Context, e *execution) *model.Outcome {
	return e.withdrawUnproven(solver.Explain(ctx, e.Problem, e.Loaded.Plan, e.Unit, e.Host, e.options()))
}

func fit(ctx context.Context, e *execution) *model.Outcome {
	outcome := solver.Fit(ctx, e.Problem, e.App, e.options())
	if e.Refine == nil || outcome.Fit == nil || outcome.Conflict == nil {
		return outcome
	}
	// A platform may have remedies of its own, or know of an order of arrival that the conflict overlooks.
	refined := e.Refine(outcome.Fit.Beyond, &model.Outcome{Status: model.Infeasible, Conflict: outcome.Conflict})
	if outcome.Conflict = refined.Conflict; refined.Status != model.Infeasible {
		outcome.Status, outcome.Fit.Bound, outcome.Fit.Beyond = model.Feasible, limit.Units, nil
	}
	return outcome
}

func buy(ctx context.Context, e *execution) *model.Outcome {
	problem, types := e.WithoutSamples()
	e.Problem = problem
	return e.withdrawUnproven(solver.Buy(ctx, problem, types, e.options()))
}
