package portfolio

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/exact"
	"github.com/berth-planner/berth/solver/internal/search"
)

// mostClauses is the largest formula that runs beside the search: about 150 MB.
const mostClauses = 1_500_000

// The widths of a neighbourhood, in units.
const (
	narrowest = 32
	widest    = 2048
)

// scheduler is the second lane. Each turn it gives to gini on the whole problem, to
// gini on a neighbourhood of it, or to a second search.
type scheduler struct {
	turns      int
	violations int // the search's fewest, a turn ago

	prover *exact.Prover
	// settled, if it has a Problem, is what the prover works on instead of the whole.
	settled    ground.Pinned
	settledFor int64 // the moves for which that was last tried, plus one
	cells      int
	tooLarge   int // clauses that were not enough

	neighbourhoods *exact.Neighbourhoods
	decomposition  *exact.Decomposition
	width          int
	sweeps         int64 // through all the widths

	secondSearch *search.Search
}

// task is a turn's work for the second lane. It runs beside the search, so it
// touches neither that nor the result; the function that it returns does.
type task struct {
	effort int64
	run    func(ctx context.Context) (synchronise func())
}

func idle(effort int64) task { return task{effort, func(context.Context) func() { return func() {} }} }

func (r *portfolio) nextTask(turn int64) task {
	r.turns++
	r.shareBest(r.search)
	stalled := r.search.Violations() >= max(1, r.violations)
	r.violations = r.search.Violations()
	if r.Best == nil && !stalled && r.prover == nil || r.turns == 1 {
		return idle(turn)
	}
	if r.settles() {
		return r.settle(turn)
	}
	switch {
	case r.Best == nil && stalled && r.g.Units > 4*narrowest && r.turns%2 == 0 && r.sweeps < 3:
		// A knot in one neighbourhood is far easier alone than within the whole formula.
		return r.searchNeighbourhood(turn)
	case r.prover == nil && r.mayBuild():
		return r.build(turn)
	case r.prover != nil && !r.prover.Done() && (!r.packs() || r.prover.Spent() < 100*KiloWork || r.turns%8 == 0):
		return r.prove(turn)
	case r.Best != nil && r.gap() == model.Penalty && r.settled.Problem == nil && (r.decomposition == nil || !r.decomposition.Done()):
		return r.decompose(turn)
	case r.Best == nil:
		return r.searchNeighbourhood(turn)
	}
	return r.searchAgain(turn)
}

// gap is the first objective on which the best plan is above its lower bound.
func (r *portfolio) gap() model.Objective {
	return r.Objectives[slices.IndexFunc(r.Objectives, func(o model.Objective) bool { return r.Cost.Of(o) > r.LowerBound.Of(o) })]
}

func (r *portfolio) proverProblem() *ground.Problem {
	if r.settled.Problem != nil {
		return r.settled.Problem
	}
	return r.g
}

// settles reports whether the fewest moves have just been reached.
func (r *portfolio) settles() bool {
	return r.Best != nil && len(r.g.Pools) > 0 && r.Objectives[0] == model.Moves && r.gap() != model.Moves && r.settledFor != r.Cost.Moves+1
}

// settle leaves to the proof only the units that may still move. A replan of any
// size then has a bound, and often a formula, in proportion to what changed.
func (r *portfolio) settle(turn int64) task {
	r.settledFor = r.Cost.Moves + 1
	best, moves := r.Best, r.Cost.Moves
	return task{turn, func(context.Context) func() {
		settled, ok := r.g.Settled(best, moves)
		if !ok {
			return func() {}
		}
		counted := portfolio{Options: Options{Objectives: r.Objectives[1:]}}
		if slices.ContainsFunc(settled.Groups, func(group ground.Group) bool { return group.Fixed == nil }) {
			counted.count(settled.Problem)
		} else {
			counted.LowerBound, _ = settled.Score(settled.Inward(best))
		}
		return func() {
			r.settled, r.prover, r.cells, r.tooLarge = settled, nil, 0, 0
			r.LowerBound = ground.Highest(r.LowerBound, counted.LowerBound)
		}
	}}
}

// clauses is the size of formula that the effort so far has earned.
func (r *portfolio) clauses() int {
	earned := 4 * r.Spent
	if r.packs() {
		earned /= 32
	}
	return int(min(mostClauses, 20_000+earned))
}

// packs reports whether the portfolio is now about hosts. That is where gini is
// weakest, and a second search pays most.
func (r *portfolio) packs() bool { return r.Best != nil && r.gap() == model.Hosts }

func (r *portfolio) mayBuild() bool {
	if r.cells == 0 {
		r.cells = 1 + encode.Cells(r.proverProblem())
	}
	return r.clauses() > max(4*r.cells, min(2*r.tooLarge, mostClauses-1)) && r.tooLarge < mostClauses
}

func (r *portfolio) build(turn int64) task {
	clauses, g := r.clauses(), r.proverProblem()
	return task{turn, func(ctx context.Context) func() {
		prover, _ := exact.NewProver(ctx, g, r.Objectives, clauses)
		return func() { r.prover, r.tooLarge = prover, clauses }
	}}
}

func (r *portfolio) prove(turn int64) task {
	inward, outward := r.settled.Inward, r.settled.Outward
	if r.settled.Problem == nil {
		inward, outward = slices.Clone, slices.Clone
	}
	r.prover.Raise(r.LowerBound)
	if r.Best != nil && (r.prover.Best == nil || ground.Better(r.Cost, r.prover.Cost, r.Objectives)) {
		r.prover.Offer(inward(r.Best), r.Cost)
	}
	return task{turn, func(ctx context.Context) func() {
		r.prover.Run(ctx, turn)
		return func() { r.takeFromProver(r.prover, outward(r.prover.Best)) }
	}}
}

func (r *portfolio) indexNeighbourhoods() {
	if r.neighbourhoods == nil {
		r.neighbourhoods = exact.NewNeighbourhoods(r.g, r.Seed)
	}
}

// decompose has gini prove what it can of the best plan's broken preferences.
func (r *portfolio) decompose(turn int64) task {
	best := r.Best
	return task{turn, func(ctx context.Context) func() {
		if r.indexNeighbourhoods(); r.decomposition == nil {
			r.decomposition = r.neighbourhoods.NewDecomposition(best)
		}
		lowerBound := r.decomposition.Run(ctx, turn)
		return func() { r.LowerBound.Penalty = max(r.LowerBound.Penalty, lowerBound) }
	}}
}

// neighbourhood has gini refute or mend what surrounds one stubborn violation. Failures
// widen it, and each sweep through the widths gets more effort.
func (r *portfolio) searchNeighbourhood(turn int64) task {
	seeds, attempt := r.search.NeighbourhoodSeeds(), r.search.Assignment()
	if seeds == nil {
		return idle(turn)
	}
	r.indexNeighbourhoods()
	if r.width *= 4; r.width == 0 || r.width > widest {
		r.width, r.sweeps = narrowest, r.sweeps+1
	}
	// gini moves running units freely unless that costs something.
	var objectives []model.Objective
	if len(r.g.Pools) > 0 && slices.Contains(r.Objectives, model.Moves) {
		objectives = []model.Objective{model.Moves}
	}
	units := r.neighbourhoods.Around(seeds, r.width, false)
	violations, effort := r.search.Violations(), max(turn, int64(len(units))*500*r.sweeps*r.sweeps)
	return task{turn, func(ctx context.Context) func() {
		answer := r.neighbourhoods.Refute(ctx, units, effort)
		if answer.Verdict == sat.Unsatisfiable {
			return func() { r.Verdict, r.Core = answer.Verdict, answer.Core }
		}
		var repaired ground.Assignment
		if attempt != nil {
			repaired = r.neighbourhoods.Repair(ctx, attempt, units, objectives, effort)
		}
		return func() {
			r.Spent += answer.Spent
			if repaired != nil && r.Best == nil && r.search.Violations() >= violations {
				r.search.Adopt(repaired)
				r.takeFromSearch(r.search)
				r.violations = 0
			}
		}
	}}
}

func (r *portfolio) searchAgain(turn int64) task {
	if r.secondSearch == nil {
		r.secondSearch = r.newSearch(true)
	}
	r.shareBest(r.secondSearch)
	lowerBound := r.LowerBound
	return task{turn, func(ctx context.Context) func() {
		r.secondSearch.Run(ctx, turn, lowerBound)
		return func() { r.takeFromSearch(r.secondSearch) }
	}}
}
