// Package portfolio runs a portfolio of subsolvers on one ground problem. Counting
// comes first. Then each turn runs the local search and one other subsolver side by
// side, and synchronises their plans and bounds, until a plan meets the bound.
package portfolio

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
	"github.com/berth-planner/berth/solver/internal/exact"
	"github.com/berth-planner/berth/solver/internal/parallel"
	"github.com/berth-planner/berth/solver/internal/search"
)

// Effort is counted in work units, each about a microsecond on one core.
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
	// Incumbent, unless nil, is a plan to improve on.
	Incumbent ground.Assignment
	// Known is a lower bound that was proven elsewhere.
	Known model.Cost
	// UntilDeadline goes on until the context ends, and not only until it stalls.
	UntilDeadline bool
	// StallLimit, unless 0, is how soon a portfolio that has a plan stalls.
	StallLimit int64
	// Effort, unless 0, ends the portfolio early.
	Effort int64
	// BreakTies picks, of the equal plans nearby, one with replicas apart and load even.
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
	g          *ground.Problem
	search     *search.Search
	recorder   *instrument.Recorder
	subsolvers []subsolver
	whole      wholeSAT
	second     secondSearch
	index      *exact.Neighbourhoods // made on demand

	// division, unless nil, has taken over from the search and the subsolvers.
	division                  *division
	triedFixing               bool
	added                     int64 // the units that have not run before
	firstClauses, mostClauses int
	confined                  bool // the local search has been started anew on few hosts
	turns                     int
	violations                int  // the local search's fewest, a turn ago
	stalled                   bool // the last turn did not lower that
	repairs                   int
	// improvedAt is the effort at the last gain worth waiting for, and improvedTo the cost then.
	improvedAt int64
	improvedTo model.Cost
}

// Run solves a problem.
func Run(ctx context.Context, g *ground.Problem, options Options) Result {
	if options.Incumbent == nil && clock.Expired(ctx) {
		return Result{}
	}
	anchored, constraints := g.Anchored()
	if options.OnlySAT || constraints == nil {
		return run(ctx, g, options)
	}
	options.Start, options.Incumbent = anchored.Inward(options.Start), anchored.Inward(options.Incumbent)
	result := run(ctx, anchored.Problem, options)
	if result.Best = anchored.Outward(result.Best); result.Verdict == sat.Unsatisfiable {
		result.Core = slices.Compact(slices.Sorted(slices.Values(append(constraints, result.Core...))))
	}
	return result
}

func newPortfolio(ctx context.Context, g *ground.Problem, options Options) *portfolio {
	p := &portfolio{Options: options, g: g, recorder: instrument.From(ctx), firstClauses: firstClauses, mostClauses: mostClauses, added: int64(g.Units)}
	for _, pool := range g.Pools {
		p.added -= int64(pool.Remain)
	}
	for _, group := range g.Groups {
		p.added -= int64(len(group.Fixed))
	}
	if p.LowerBound = p.Known; p.Incumbent != nil {
		if cost, feasible := g.Score(p.Incumbent); feasible {
			p.accept(p.Incumbent, cost)
		}
	}
	return p
}

func run(ctx context.Context, g *ground.Problem, options Options) Result {
	p := newPortfolio(ctx, g, options)
	if options.OnlySAT {
		p.runSAT(ctx)
	} else {
		p.runAll(ctx)
	}
	if p.Verdict == sat.Satisfiable && p.BreakTies && !clock.Expired(ctx) {
		p.breakTies(ctx)
	}
	return p.Result
}

func (p *portfolio) newSearch(options search.Options) *search.Search {
	options.Objectives, options.Seed, options.Start = p.Objectives, p.Seed, p.Start
	return search.New(p.g, options)
}

func (p *portfolio) runSAT(ctx context.Context) {
	prover, err := exact.NewProver(ctx, p.g, p.Objectives, sat.MaxClauses)
	if err != nil {
		p.TooLarge = errors.Is(err, sat.ErrTooLarge)
		return
	}
	for !prover.Done() && p.continues(ctx) {
		prover.Run(ctx, longestTurn)
		p.credit(instrument.WholeSAT, prover.Spent()-p.Spent, func() { p.takeFromProver(prover) })
		p.Spent = prover.Spent()
		p.report()
	}
}

func (p *portfolio) runAll(ctx context.Context) {
	endBuilding := instrument.Phase(ctx, "counting and building")
	p.begin(ctx)
	endBuilding()
	defer instrument.Phase(ctx, "searching")()
	if p.Best != nil {
		p.report()
	}
	mostToFinish := clock.Left(ctx) / 4
	for turn, going := firstTurn+p.Spent/4, p.subsolvers != nil; going; turn = min(turn*3/2, max(turn, longestTurn)) {
		sooner, cancel := clock.Sooner(ctx, min(mostToFinish, p.timeToFinish()))
		if going = p.continues(sooner); going {
			p.takeTurn(sooner, turn)
			p.report()
		}
		cancel()
	}
}

// timeToFinish estimates how long the best plan takes to check, order and write.
func (p *portfolio) timeToFinish() time.Duration {
	const perUnit = 8 * time.Microsecond
	// The more rules there are, the more each move must be checked against.
	perMove := 25*time.Microsecond + time.Duration(len(p.g.Rules))*3*time.Nanosecond
	if p.Best == nil {
		return 0
	}
	return time.Duration(p.g.Units)*perUnit + time.Duration(p.Cost.Moves)*perMove
}

// begin counts and builds side by side. It lists the subsolvers unless that settles or ends the work.
func (p *portfolio) begin(ctx context.Context) {
	building, refuted := context.WithCancel(ctx)
	defer refuted()
	incumbent := p.Best
	parallel.Both(func() {
		if !p.recorder.IsOff(instrument.Counting) {
			p.credit(instrument.Counting, 0, func() { p.count(ctx) })
		}
		if p.Verdict == sat.Unsatisfiable {
			refuted()
		}
	}, func() {
		if !clock.Expired(building) {
			if p.search = p.newSearch(search.Options{}); incumbent != nil {
				p.search.Adopt(incumbent)
			}
			p.search.Run(building, 0, model.Cost{})
		}
	})
	if p.Verdict == sat.Unsatisfiable || p.search == nil {
		p.Spent = int64(len(p.g.Groups) + len(p.g.Hosts))
		return
	}
	p.Spent, p.subsolvers = p.search.Spent(), p.newSubsolvers()
	p.credit(instrument.LocalSearch, p.Spent, func() { p.takeFromSearch(p.search) })

}

// count takes the bounds that counting proves, or its refutation.
func (p *portfolio) count(ctx context.Context) {
	counter := bound.New(p.g)
	counter.Stop = func() bool { return clock.Expired(ctx) }
	if refutation := counter.Refute(); refutation != nil {
		p.Verdict, p.Core, p.Counted = sat.Unsatisfiable, refutation.Constraints, true
		return
	}
	for _, objective := range p.Objectives {
		p.LowerBound = ground.Highest(p.LowerBound, model.Cost{}.With(objective, counter.Lower(objective)))
	}
}

// settled reports whether there is a refutation, or a plan that meets the bound.
func (p *portfolio) settled() bool {
	return p.Verdict == sat.Unsatisfiable || p.Verdict == sat.Satisfiable && !ground.Better(p.LowerBound, p.Cost, p.Objectives)
}

// continues reports whether the portfolio is unsettled and has time left.
func (p *portfolio) continues(ctx context.Context) bool {
	if p.settled() || clock.Expired(ctx) || p.Effort > 0 && p.Spent >= p.Effort {
		return false
	}
	return p.UntilDeadline || p.Spent-p.improvedAt < p.stallLimit()
}

// stallLimit is the effort without a gain after which the portfolio has stalled.
func (p *portfolio) stallLimit() int64 {
	if p.Verdict == sat.Unknown || p.OnlySAT {
		return 30 * MegaWork
	}
	// A replan waits in proportion to what changes, unless it is small enough for gini to finish.
	units := int64(p.g.Units)
	changing := units
	if len(p.Objectives) > 0 && p.Objectives[0] == model.Moves {
		changing = min(units, p.Cost.Moves+p.added)
	}
	base := min(2*MegaWork, max(2*MegaWork-50*(units-changing), 200*KiloWork+500*changing))
	limit := cmp.Or(p.StallLimit, base) + 20*changing
	if base > MegaWork {
		limit += p.improvedAt / 2
	}
	// Less than a hundredth is not worth as long a wait.
	if gap := p.gap(); gap != "" && 100*(p.Cost.Of(gap)-p.LowerBound.Of(gap)) < p.Cost.Of(gap) {
		return limit / 3
	}
	return limit
}

func (p *portfolio) report() {
	switch cost := p.Cost; {
	case p.Improved == nil:
	case p.Best == nil:
		p.Improved(nil)
	default:
		p.Improved(&cost)
	}
}

func (p *portfolio) improves(cost model.Cost) bool {
	return p.Best == nil || ground.Better(cost, p.Cost, p.Objectives)
}

func (p *portfolio) accept(a ground.Assignment, cost model.Cost) {
	if p.Best == nil || p.isMarkedGain(cost) {
		p.improvedAt, p.improvedTo = p.Spent, cost
	}
	p.Verdict, p.Best, p.Cost = sat.Satisfiable, a, cost
}

// isMarkedGain reports whether a cost is a hundredth or more below the last such. A trickle of
// smaller gains would keep a large problem from ever stalling.
func (p *portfolio) isMarkedGain(cost model.Cost) bool {
	for _, objective := range p.Objectives {
		if before := p.improvedTo.Of(objective); cost.Of(objective) != before {
			return 100*(before-cost.Of(objective)) >= before || cost.Of(objective) <= p.LowerBound.Of(objective)
		}
	}
	return false
}

func (p *portfolio) takeFromSearch(s *search.Search) {
	if cost, found := s.Cost(); found && p.improves(cost) {
		p.accept(s.Assignment(), cost)
	}
}

func (p *portfolio) takeFromProver(prover *exact.Prover) {
	p.LowerBound = ground.Highest(p.LowerBound, prover.LowerBound)
	if prover.Refuted {
		p.Verdict, p.Core = sat.Unsatisfiable, p.g.Binding()
	} else if prover.Best != nil && p.improves(prover.Cost) {
		p.accept(prover.Best, prover.Cost)
	}
}

// shareBest gives a search the best plan, if its own is worse.
func (p *portfolio) shareBest(s *search.Search) {
	if cost, found := s.Cost(); p.Best != nil && (!found || ground.Better(p.Cost, cost, p.Objectives)) {
		s.Adopt(p.Best)
	}
}

func (p *portfolio) breakTies(ctx context.Context) {
	if p.search == nil {
		p.search = p.newSearch(search.Options{})
	}
	p.shareBest(p.search)
	p.search.BreakTies(ctx)
	p.Best = p.search.Assignment()
	p.Cost, _ = p.search.Cost()
}
