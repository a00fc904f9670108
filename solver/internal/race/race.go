// Package race has counting, search and gini take turns at one ground problem,
// sharing plans and bounds between turns, until one of them settles it.
package race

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
	"github.com/berth-planner/berth/solver/internal/lanes"
	"github.com/berth-planner/berth/solver/internal/search"
)

// Effort is counted in steps of about a microsecond on one core.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond

	firstTurn   = Millisecond / 2
	longestTurn = 100 * Millisecond
)

// Options say what to look for, and for how long.
type Options struct {
	Objectives []model.Objective
	OnlySAT    bool
	Seed       uint64
	Start      ground.Assignment
	// Patient races until the context ends, and not only until it stalls.
	Patient bool
	// Patience, unless 0, is how soon a race that has a plan stalls.
	Patience int64
	// Effort, unless 0, ends the race early.
	Effort int64
	// Polished results are the most pleasing of the equal plans nearby.
	Polished bool
	// Improved, unless nil, hears of the best cost after each turn.
	Improved func(cost *model.Cost)
}

// Result is a plan, a refutation, or neither.
type Result struct {
	exact.Answer
	Best ground.Assignment
	Cost model.Cost
	// Floor bounds each objective among the plans that are best on those before it.
	Floor model.Cost
	// Counted says that a refutation came from counting.
	Counted bool
	// TooLarge says that gini alone could not start.
	TooLarge bool
}

type race struct {
	Options
	Result
	g      *ground.Problem
	search *search.Search
	aide
	improvedAt int64
}

// Run races the engines.
func Run(ctx context.Context, g *ground.Problem, options Options) Result {
	r := &race{Options: options, g: g}
	if options.OnlySAT {
		r.runSAT(ctx)
	} else {
		r.runAll(ctx)
	}
	if r.Verdict == sat.Satisfiable && r.Polished && !clock.Expired(ctx) {
		r.polish(ctx)
	}
	return r.Result
}

func (r *race) newSearch(twin bool) *search.Search {
	return search.New(r.g, search.Options{Objectives: r.Objectives, Seed: r.Seed, Thorough: twin, Start: r.Start})
}

func (r *race) runSAT(ctx context.Context) {
	prover, err := exact.NewProver(ctx, r.g, r.Objectives, sat.MaxClauses)
	if err != nil {
		r.TooLarge = errors.Is(err, sat.ErrTooLarge)
		return
	}
	for !prover.Done() && r.goesOn(ctx) {
		prover.Run(ctx, longestTurn)
		r.Spent = prover.Spent()
		r.hear(prover, prover.Best)
		r.report()
	}
}

func (r *race) runAll(ctx context.Context) {
	building, refuted := context.WithCancel(ctx)
	defer refuted()
	lanes.Both(func() {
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
	r.hearSearch(r.search)
	for turn := firstTurn + r.Spent/4; r.goesOn(ctx); turn = min(turn*3/2, max(turn, longestTurn)) {
		floor, help, heard := r.Floor, r.chooseHelp(turn), func() {}
		lanes.Both(func() { r.search.Run(ctx, help.effort, floor) }, func() { heard = help.run(ctx) })
		r.Spent += help.effort
		r.hearSearch(r.search)
		heard()
		r.report()
	}
}

func (r *race) count(g *ground.Problem) {
	counter := bound.New(g)
	if refutation := counter.Refute(); refutation != nil {
		r.Verdict, r.Core, r.Counted = sat.Unsatisfiable, refutation.Constraints, true
		return
	}
	for _, objective := range r.Objectives {
		r.Floor = ground.Highest(r.Floor, ground.Costing(objective, counter.Lower(objective)))
	}
}

// goesOn reports whether the race is unsettled and has time left.
func (r *race) goesOn(ctx context.Context) bool {
	switch {
	case r.Verdict == sat.Unsatisfiable, r.Verdict == sat.Satisfiable && !ground.Better(r.Floor, r.Cost, r.Objectives):
		return false
	case clock.Expired(ctx), r.Effort > 0 && r.Spent >= r.Effort:
		return false
	}
	return r.Patient || r.Spent-r.improvedAt < r.patience()
}

// patience is the effort without a gain after which the race has stalled.
func (r *race) patience() int64 {
	if r.Verdict == sat.Unknown || r.OnlySAT {
		return 30 * Second
	}
	return cmp.Or(r.Patience, 2*Second) + 20*int64(r.g.Units) + r.improvedAt/2
}

func (r *race) report() {
	switch cost := r.Cost; {
	case r.Improved == nil:
	case r.Best == nil:
		r.Improved(nil)
	default:
		r.Improved(&cost)
	}
}

func (r *race) betters(cost model.Cost) bool {
	return r.Best == nil || ground.Better(cost, r.Cost, r.Objectives)
}

func (r *race) accept(a ground.Assignment, cost model.Cost) {
	r.Verdict, r.Best, r.Cost, r.improvedAt = sat.Satisfiable, a, cost, r.Spent
}

func (r *race) hearSearch(s *search.Search) {
	if cost, found := s.Cost(); found && r.betters(cost) {
		r.accept(s.Assignment(), cost)
	}
}

// hear takes a prover's findings; best is its plan in the problem's own numbering.
func (r *race) hear(prover *exact.Prover, best ground.Assignment) {
	r.Floor = ground.Highest(r.Floor, prover.Floor)
	if prover.Refuted {
		r.Verdict, r.Core = sat.Unsatisfiable, r.g.Binding()
	} else if best != nil && r.betters(prover.Cost) {
		r.accept(best, prover.Cost)
	}
}

// catchUp gives a search the best plan, if its own is worse.
func (r *race) catchUp(s *search.Search) {
	if cost, found := s.Cost(); r.Best != nil && (!found || ground.Better(r.Cost, cost, r.Objectives)) {
		s.Adopt(r.Best)
	}
}

func (r *race) polish(ctx context.Context) {
	if r.search == nil {
		r.search = r.newSearch(false)
	}
	r.catchUp(r.search)
	r.search.Polish(ctx)
	r.Best = r.search.Assignment()
	r.Cost, _ = r.search.Cost()
}
