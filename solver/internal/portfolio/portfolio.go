// Package portfolio has counting, search and gini take turns at one ground problem,
// sharing plans and bounds between turns, until one of them settles it.
package portfolio

import (
	"cmp"
	"context"
	"errors"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
	"github.com/berth-planner/berth/solver/internal/exact"
	"github.com/berth-planner/berth/solver/internal/parallel"
	"github.com/berth-planner/berth/solver/internal/search"
)

// Effort is counted in steps of about a microsecond on one core.
const (
	KiloWork int64 = 1000
	MegaWork       = 1000 * KiloWork

	firstTurn   = KiloWork / 2
	longestTurn = 100 * KiloWork
)

// Options say what to look for, and for how long.
type Options struct {
	Objectives []model.Objective
	OnlySAT    bool
	Seed       uint64
	Start      ground.Assignment
	// UntilDeadline races until the context ends, and not only until it stalls.
	UntilDeadline bool
	// StallLimit, unless 0, is how soon a portfolio that has a plan stalls.
	StallLimit int64
	// Effort, unless 0, ends the portfolio early.
	Effort int64
	// BreakTies results are the most pleasing of the equal plans nearby.
	BreakTies bool
	// Improved, unless nil, hears of the best cost after each turn.
	Improved func(cost *model.Cost)
}

// Result is a plan, a refutation, or neither.
type Result struct {
	exact.Answer
	Best ground.Assignment
	Cost model.Cost
	// LowerBound bounds each objective among the plans that are best on those before it.
	LowerBound model.Cost
	// Counted says that a refutation came from counting.
	Counted bool
	// TooLarge says that gini alone could not start.
	TooLarge bool
}

type portfolio struct {
	Options
	Result
	g      *ground.Problem
	search *search.Search
	scheduler
	improvedAt int64
}

// Run races the engines.
func Run(ctx context.Context, g *ground.Problem, options Options) Result {
	r := &portfolio{Options: options, g: g}
	if options.OnlySAT {
		r.runSAT(ctx)
	} else {
		r.runAll(ctx)
	}
	if r.Verdict == sat.Satisfiable && r.BreakTies && !clock.Expired(ctx) {
		r.breakTies(ctx)
	}
	return r.Result
}

func (r *portfolio) newSearch(secondSearch bool) *search.Search {
	return search.New(r.g, search.Options{Objectives: r.Objectives, Seed: r.Seed, Thorough: secondSearch, Start: r.Start})
}

func (r *portfolio) runSAT(ctx context.Context) {
	prover, err := exact.NewProver(ctx, r.g, r.Objectives, sat.MaxClauses)
	if err != nil {
		r.TooLarge = errors.Is(err, sat.ErrTooLarge)
		return
	}
	for !prover.Done() && r.continues(ctx) {
		prover.Run(ctx, longestTurn)
		r.Spent = prover.Spent()
		r.takeFromProver(prover, prover.Best)
		r.report()
	}
}

func (r *portfolio) runAll(ctx context.Context) {
	building, refuted := context.WithCancel(ctx)
	defer refuted()
	parallel.Both(func() {
		if r.count(r.g); r.Verdict == sat.Unsatisfiable {
			refuted()
		}
	}, func() {
		if building.Err() == nil {
			r.search = r.newSearch(false)
			r.search.Run(building, 0, model.Cost{})
		}
	})
	if r.Verdict == sat.Unsatisfiable || r.search == nil {
		r.Spent = int64(len(r.g.Groups) + len(r.g.Hosts))
		return
	}
	r.Spent = r.search.Spent()
	r.takeFromSearch(r.search)
	for turn := firstTurn + r.Spent/4; r.continues(ctx); turn = min(turn*3/2, max(turn, longestTurn)) {
		lowerBound, task, synchronise := r.LowerBound, r.nextTask(turn), func() {}
		parallel.Both(func() { r.search.Run(ctx, task.effort, lowerBound) }, func() { synchronise = task.run(ctx) })
		r.Spent += task.effort
		r.takeFromSearch(r.search)
		synchronise()
		r.report()
	}
}

func (r *portfolio) count(g *ground.Problem) {
	counter := bound.New(g)
	if refutation := counter.Refute(); refutation != nil {
		r.Verdict, r.Core, r.Counted = sat.Unsatisfiable, refutation.Constraints, true
		return
	}
	for _, objective := range r.Objectives {
		r.LowerBound = ground.Highest(r.LowerBound, ground.Costing(objective, counter.Lower(objective)))
	}
}

// continues reports whether the portfolio is unsettled and has time left.
func (r *portfolio) continues(ctx context.Context) bool {
	switch {
	case r.Verdict == sat.Unsatisfiable, r.Verdict == sat.Satisfiable && !ground.Better(r.LowerBound, r.Cost, r.Objectives):
		return false
	case clock.Expired(ctx), r.Effort > 0 && r.Spent >= r.Effort:
		return false
	}
	return r.UntilDeadline || r.Spent-r.improvedAt < r.stallLimit()
}

// stallLimit is the effort without a gain after which the portfolio has stalled.
func (r *portfolio) stallLimit() int64 {
	if r.Verdict == sat.Unknown || r.OnlySAT {
		return 30 * MegaWork
	}
	return cmp.Or(r.StallLimit, 2*MegaWork) + 20*int64(r.g.Units) + r.improvedAt/2
}

func (r *portfolio) report() {
	switch cost := r.Cost; {
	case r.Improved == nil:
	case r.Best == nil:
		r.Improved(nil)
	default:
		r.Improved(&cost)
	}
}

func (r *portfolio) improves(cost model.Cost) bool {
	return r.Best == nil || ground.Better(cost, r.Cost, r.Objectives)
}

func (r *portfolio) accept(a ground.Assignment, cost model.Cost) {
	r.Verdict, r.Best, r.Cost, r.improvedAt = sat.Satisfiable, a, cost, r.Spent
}

func (r *portfolio) takeFromSearch(s *search.Search) {
	if cost, found := s.Cost(); found && r.improves(cost) {
		r.accept(s.Assignment(), cost)
	}
}

// takeFromProver takes a prover's findings; best is its plan in the problem's own numbering.
func (r *portfolio) takeFromProver(prover *exact.Prover, best ground.Assignment) {
	r.LowerBound = ground.Highest(r.LowerBound, prover.LowerBound)
	if prover.Refuted {
		r.Verdict, r.Core = sat.Unsatisfiable, r.g.Binding()
	} else if best != nil && r.improves(prover.Cost) {
		r.accept(best, prover.Cost)
	}
}

// shareBest gives a search the best plan, if its own is worse.
func (r *portfolio) shareBest(s *search.Search) {
	if cost, found := s.Cost(); r.Best != nil && (!found || ground.Better(r.Cost, cost, r.Objectives)) {
		s.Adopt(r.Best)
	}
}

func (r *portfolio) breakTies(ctx context.Context) {
	if r.search == nil {
		r.search = r.newSearch(false)
	}
	r.shareBest(r.search)
	r.search.BreakTies(ctx)
	r.Best = r.search.Assignment()
	r.Cost, _ = r.search.Cost()
}
