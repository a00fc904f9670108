// Package solver answers questions about a [model.Problem]: where its units go,
// whether a plan holds, and what a failure would cost. Every plan that it gives
// has passed an independent checker, and [model.Optimal] and [model.Infeasible]
// are proven. Work ends early, with the best so far, when the context does. A
// problem or call that is unsound gets [model.Invalid], with diagnostics.
package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// Engine says how a problem is solved.
type Engine int

// The engines.
const (
	Auto Engine = iota // counting, search and the SAT solver together
	SAT                // the SAT solver alone
)

// Options steer the solver. The zero value is the default.
type Options struct {
	// Objectives are minimised, most important first. Nil means moves, then penalty.
	Objectives []model.Objective
	Engine     Engine
	// Seed picks among equal choices. The same problem and seed give the same
	// outcome on any machine, unless the context ended the work.
	Seed uint64
	// Patient keeps improving a plan until the context ends or the plan is proven
	// best. Otherwise the work also ends when it stalls, which is counted in steps.
	Patient bool
	// Progress, unless nil, is called now and then on the caller's goroutine.
	Progress func(Progress)
}

// Progress is how far the work has come.
type Progress struct {
	// Cost is that of the best plan so far, or nil.
	Cost *model.Cost
	// Done counts the losses that a drill has tried, out of Total.
	Done, Total int
	// Fit and Purchase are the best answers so far to those questions, or nil.
	Fit      *model.Fit
	Purchase *model.Purchase
}

func (o Options) portfolio() portfolio.Options {
	options := portfolio.Options{Objectives: o.Objectives, OnlySAT: o.Engine == SAT, Seed: o.Seed, UntilDeadline: o.Patient, BreakTies: true}
	if o.Objectives == nil {
		options.Objectives = []model.Objective{model.Moves, model.Penalty}
	}
	if o.Progress != nil {
		options.Improved = func(cost *model.Cost) { o.Progress(Progress{Cost: cost}) }
	}
	return options
}

// Solve finds the best plan that it can, or the rules that leave none. Under
// [model.Problem.Partial] it gives both, where some units have to wait.
func Solve(ctx context.Context, problem *model.Problem, options Options) *model.Outcome {
	if refusal := options.refusal(); refusal != nil {
		return refusal
	}
	plan := solve
	if problem.Partial {
		if plan = solvePartly; problem.Survive != "" {
			return misuse("a partial plan survives no loss, as its pending units cannot start: leave out --partial or --survive")
		}
	}
	return checked(problem, func(r *roster.Roster) *model.Outcome {
		return arrange(ctx, r, options.portfolio(), withRemedies, plan)
	})
}

// checked answers for a problem that is sound, and adds what was noticed about it.
func checked(problem *model.Problem, answer func(*roster.Roster) *model.Outcome) *model.Outcome {
	var diags diag.List
	r := roster.Check(problem, &diags)
	if !diags.HasErrors() {
		availability.Check(r, &diags)
	}
	outcome := &model.Outcome{Status: model.Invalid}
	if !diags.HasErrors() {
		outcome = answer(r)
	}
	outcome.Diagnostics = append(diags.Items, outcome.Diagnostics...)
	return outcome
}

// depth is how much is said about a problem that has no plan.
type depth int

const (
	statusOnly depth = iota
	withConflict
	withRemediesBarRepair // in a drill, undoing the loss is no remedy for it
	withRemedies
)

func solve(ctx context.Context, r *roster.Roster, options portfolio.Options, depth depth) *model.Outcome {
	found := finder{Options: options}.find(ctx, r, nil)
	endChecking := instrument.Phase(ctx, "checking the plan")
	outcome := found.outcome(r.Problem, options.Objectives)
	endChecking()
	if outcome.Status == model.Infeasible && depth > statusOnly {
		outcome.Conflict = explainRefutation(ctx, r, found, options, depth)
	}
	return outcome
}

func (f *finding) outcome(problem *model.Problem, objectives []model.Objective) *model.Outcome {
	switch {
	case f.TooLarge:
		return &model.Outcome{Status: model.Unknown, Diagnostics: []model.Diagnostic{{Severity: model.Warning, Code: "too-large-for-sat",
			Text: "this problem is too large for --engine sat, however long the timeout; the default engine has no such limit"}}}
	case f.Verdict == sat.Unknown:
		return &model.Outcome{Status: model.Unknown}
	case f.Verdict == sat.Unsatisfiable:
		return &model.Outcome{Status: model.Infeasible}
	}
	return judge(problem, f.plan, f.LowerBound, objectives)
}

func isHard(violation model.Violation) bool { return !violation.Soft }

// judge passes a plan through the checker, and holds its cost against the bounds.
func judge(problem *model.Problem, plan *model.Plan, lowerBound model.Cost, objectives []model.Objective) *model.Outcome {
	cost, violations := verify.Plan(problem, plan)
	fault := ""
	if i := slices.IndexFunc(violations, isHard); i >= 0 {
		fault = "its plan breaks " + violations[i].ID + ": " + violations[i].Text
	} else if ground.Better(cost, lowerBound, objectives) {
		fault = "its plan beats its own bound"
	}
	if fault != "" {
		return solverFault(fault)
	}
	outcome := &model.Outcome{Status: model.Optimal, Plan: plan, Cost: &cost, Violations: violations, Bound: map[model.Objective]int64{}}
	for _, objective := range objectives {
		outcome.Bound[objective] = min(lowerBound.Of(objective), cost.Of(objective))
		if lowerBound.Of(objective) < cost.Of(objective) {
			outcome.Status = model.Feasible
		}
	}
	return outcome
}

// Validate says whether a problem is sound and, given hosts, whether it fits.
// Without hosts it looks for rules that contradict each other on any hardware,
// and lists the units with no host.
func Validate(ctx context.Context, problem *model.Problem, options Options) *model.Outcome {
	return checked(problem, func(r *roster.Roster) *model.Outcome {
		if len(problem.Hosts) == 0 {
			if conflict := contradiction(ctx, r); conflict != nil {
				return &model.Outcome{Status: model.Infeasible, Conflict: conflict}
			}
			return &model.Outcome{Status: model.Valid, Plan: r.Plan(roster.Layout{})}
		}
		anyPlan := options.portfolio()
		anyPlan.Objectives = nil
		outcome := arrange(ctx, r, anyPlan, withRemedies, solve)
		if outcome.Plan == nil {
			return outcome
		}
		return &model.Outcome{Status: model.Valid, Plan: outcome.Plan}
	})
}

// Check lists the rules that a plan breaks. Only hard ones make it broken.
// Pending units do too, unless the problem is partial.
func Check(ctx context.Context, problem *model.Problem, plan *model.Plan) *model.Outcome {
	if plan == nil {
		return misuse("there is no plan to check")
	}
	running := *problem
	running.Previous = cmp.Or(problem.Previous, plan)
	return checked(&running, func(*roster.Roster) *model.Outcome {
		plan = withSlots(ctx, &running, plan)
		cost, violations := verify.Plan(&running, plan)
		violations = append(violations, verify.Drift(&running, plan, violations)...)
		outcome := &model.Outcome{Status: model.Valid, Plan: plan, Cost: &cost, Violations: violations}
		if slices.ContainsFunc(violations, isHard) {
			outcome.Status = model.Broken
		} else if len(plan.Pending) > 0 {
			outcome.Status = model.Partial
		}
		return outcome
	})
}
