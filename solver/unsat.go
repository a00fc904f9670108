package solver

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/conflict"
	"github.com/berth-planner/berth/solver/internal/exact"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// The effort that a conflict may take: to shrink it, for one question about it,
// and for one try at a remedy, on top of building a plan.
const (
	shrinkEffort   = 15 * portfolio.MegaWork
	questionEffort = 2 * portfolio.MegaWork
	remedyEffort   = 100 * portfolio.KiloWork
)

// explainRefutation shrinks a refutation to the constraints that it needs, and words them.
func explainRefutation(ctx context.Context, problem *model.Problem, g *ground.Problem, refuted portfolio.Result, options portfolio.Options, depth depth) *model.Conflict {
	o := oracle{slice: g.KeepOnly(refuted.Core).Slice(), options: options, counted: refuted.Counted, left: shrinkEffort}
	core, minimal := conflict.Shrink(o.narrow(ctx, refuted.Core), func(constraints []int32) exact.Answer { return o.decide(ctx, constraints) })
	clash := conflict.New(problem, g, core)
	found := clash.Conflict(minimal)
	if depth > withConflict {
		found.Remedies = clash.Remedies(depth == withRemedies, func(changed *model.Problem, objectives []model.Objective) *model.Outcome {
			return try(ctx, changed, found, portfolio.Options{Objectives: objectives, Seed: options.Seed})
		})
	}
	return found
}

// try solves a changed problem briefly, unless the old conflict is still in it.
func try(ctx context.Context, problem *model.Problem, old *model.Conflict, options portfolio.Options) *model.Outcome {
	if clock.Expired(ctx) {
		return nil
	}
	var diags diag.List
	r := roster.Check(problem, &diags)
	if diags.HasErrors() {
		return nil
	}
	g, blamed := ground.FromRoster(r), map[string]bool{}
	for _, member := range old.Members {
		blamed[member.ID] = true
	}
	core := g.Keep(func(constraint int32) bool { return blamed[g.Constraints[constraint].ID] }).Slice()
	if 2*core.Units < g.Units && portfolio.Run(ctx, core, portfolio.Options{Effort: remedyEffort}).Best == nil {
		return nil
	}
	options.Effort = remedyEffort + 8*int64(g.Units)
	if outcome := solveGround(ctx, r, g, options, statusOnly); outcome.Plan != nil {
		return outcome
	}
	return nil
}

// oracle says whether some of a refutation's constraints have a plan.
type oracle struct {
	slice   *ground.Problem
	options portfolio.Options
	counted bool
	left    int64

	decider *exact.Decider
	built   bool
}

// narrow asks gini which constraints its proof used, since it had them all.
func (o *oracle) narrow(ctx context.Context, core []int32) []int32 {
	if !o.counted {
		if answer := o.askGini(ctx, core); answer.Verdict == sat.Unsatisfiable {
			o.slice, o.built = o.slice.KeepOnly(answer.Core).Slice(), false
			return answer.Core
		}
	}
	return core
}

func (o *oracle) decide(ctx context.Context, constraints []int32) exact.Answer {
	quick := func(ctx context.Context, constraints []int32) exact.Answer {
		return o.runPortfolio(ctx, constraints, portfolio.KiloWork)
	}
	long := func(ctx context.Context, constraints []int32) exact.Answer {
		return o.runPortfolio(ctx, constraints, questionEffort)
	}
	ways := []func(context.Context, []int32) exact.Answer{quick, o.askGini, long}
	if o.options.OnlySAT {
		ways = ways[1:]
	}
	for _, ask := range ways {
		if o.left <= 0 || clock.Expired(ctx) {
			break
		}
		answer := ask(ctx, constraints)
		if o.left -= answer.Spent; answer.Verdict != sat.Unknown {
			// An argument may cite a capacity that was dropped, and so was no limit.
			answer.Core = slices.DeleteFunc(answer.Core, func(c int32) bool { _, kept := slices.BinarySearch(constraints, c); return !kept })
			return answer
		}
	}
	return exact.Answer{}
}

func (o *oracle) runPortfolio(ctx context.Context, constraints []int32, effort int64) exact.Answer {
	answer := portfolio.Run(ctx, o.slice.KeepOnly(constraints).Slice(), portfolio.Options{OnlySAT: o.options.OnlySAT, Seed: o.options.Seed, Effort: effort}).Answer
	answer.Spent += int64(len(o.slice.Hosts)+len(o.slice.Groups)+len(o.slice.Rules)) * 2
	return answer
}

func (o *oracle) askGini(ctx context.Context, constraints []int32) exact.Answer {
	const mostClauses = 1_000_000
	if !o.built {
		o.decider, _ = exact.NewDecider(ctx, o.slice, mostClauses)
		o.built = true
	}
	if o.decider == nil {
		return exact.Answer{}
	}
	return o.decider.Decide(ctx, constraints, questionEffort/2)
}
