package portfolio

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/exact"
)

// mostClauses is the largest formula that runs beside the search: about 150 MB.
const mostClauses = 1_500_000

// wholeSAT gives the whole problem to gini, for plans, bounds and refutations.
type wholeSAT struct {
	prover *exact.Prover
	// pinned, if it has a Problem, is what the prover works on instead.
	pinned   ground.Pinned
	least    int // clauses, by estimate; 0 until needed
	tooLarge int // clauses that were not enough
}

func (*wholeSAT) name() string { return WholeSAT }

func (w *wholeSAT) priority(p *portfolio) priority {
	switch {
	case w.prover == nil && !w.mayBuild(p), w.prover != nil && w.prover.Done():
		return unable
	case w.prover == nil || p.gap() != model.Hosts || w.prover.Spent() < 100*KiloWork || p.turns%8 == 0:
		return due
	}
	return unlikely
}

func (w *wholeSAT) problem(p *portfolio) *ground.Problem { return cmp.Or(w.pinned.Problem, p.g) }

// allowance is the size of formula that the effort so far has earned. gini is
// weakest at packing, where a second search pays most.
func (*wholeSAT) allowance(p *portfolio) int {
	earned := 4 * p.Spent
	if p.gap() == model.Hosts {
		earned /= 32
	}
	return int(min(mostClauses, 20_000+earned))
}

func (w *wholeSAT) mayBuild(p *portfolio) bool {
	if w.least == 0 {
		w.least = 1 + encode.FewestClauses(w.problem(p))
	}
	return w.allowance(p) > max(w.least, min(2*w.tooLarge, mostClauses-1)) && w.tooLarge < mostClauses
}

func (w *wholeSAT) generateTask(p *portfolio, effort int64) task {
	if w.prover == nil {
		clauses := w.allowance(p)
		return func(ctx context.Context) func() {
			prover, _ := exact.NewProver(ctx, w.problem(p), p.Objectives, clauses)
			return func() { w.prover, w.tooLarge = prover, clauses }
		}
	}
	inward, outward := w.pinned.Inward, w.pinned.Outward
	if w.pinned.Problem == nil {
		inward, outward = slices.Clone, slices.Clone
	}
	w.prover.Raise(p.LowerBound)
	if p.Best != nil && (w.prover.Best == nil || ground.Better(p.Cost, w.prover.Cost, p.Objectives)) {
		w.prover.Offer(inward(p.Best), p.Cost)
	}
	return func(ctx context.Context) func() {
		w.prover.Run(ctx, effort)
		return func() { p.takeFromProver(w.prover, outward(w.prover.Best)) }
	}
}

// fixedMoves leaves to the proofs only the units that may still move, once a
// replan has reached its fewest moves. A replan of any size then has a bound, and
// often a formula, in proportion to what changed.
type fixedMoves struct {
	triedFor int64 // those moves, plus one
}

func (*fixedMoves) name() string { return FixedMoves }

func (f *fixedMoves) priority(p *portfolio) priority {
	if p.gap() != "" && len(p.g.Pools) > 0 && p.Objectives[0] == model.Moves && p.gap() != model.Moves && f.triedFor != p.Cost.Moves+1 {
		return due
	}
	return unable
}

func (f *fixedMoves) generateTask(p *portfolio, _ int64) task {
	f.triedFor = p.Cost.Moves + 1
	best, moves := p.Best, p.Cost.Moves
	return func(context.Context) func() {
		pinned, ok := p.g.Settled(best, moves)
		if !ok {
			return nothing
		}
		var lowerBound model.Cost
		if slices.ContainsFunc(pinned.Groups, func(group ground.Group) bool { return group.Fixed == nil }) {
			lowerBound, _ = count(pinned.Problem, p.Objectives[1:])
		} else {
			lowerBound, _ = pinned.Score(pinned.Inward(best))
		}
		return func() {
			p.whole = wholeSAT{pinned: pinned}
			p.LowerBound = ground.Highest(p.LowerBound, lowerBound)
		}
	}
}
