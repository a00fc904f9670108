package berth

import (
	"context"

	"github.com/berth-planner/berth/internal/diag"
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
	return solver.Explain(ctx, e.Problem, e.Loaded.Plan, e.Unit, e.Host, e.options())
}
