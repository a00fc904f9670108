package race

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/cnf"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/exact"
	"github.com/berth-planner/berth/solver/internal/search"
)

// mostClauses is the largest formula that runs beside the search: about 150 MB.
const mostClauses = 1_500_000

// The widths of a corner, in units.
const (
	narrowest = 32
	widest    = 2048
)

// aide is the second lane. Each turn it gives to gini on the whole problem, to
// gini on a corner of it, or to a second search.
type aide struct {
	turns    int
	troubles int // the search's fewest, a turn ago

	prover *exact.Prover
	// settled, if it has a Problem, is what the prover works on instead of the whole.
	settled    ground.Pinned
	settledFor int64 // the moves for which that was last tried, plus one
	cells      int
	tooLarge   int // clauses that were not enough

	corners *exact.Corners
	ledger  *exact.Ledger
	width   int
	sweeps  int64 // through all the widths

	twin *search.Search
}

// help is a turn's work for the second lane. It runs beside the search, so it
// touches neither that nor the result; the function that it returns does.
type help struct {
	effort int64
	run    func(ctx context.Context) (heard func())
}

func idle(effort int64) help { return help{effort, func(context.Context) func() { return func() {} }} }

func (r *race) chooseHelp(turn int64) help {
	r.turns++
	r.catchUp(r.search)
	stalled := r.search.Troubles() >= max(1, r.troubles)
	r.troubles = r.search.Troubles()
	if r.Best == nil && !stalled && r.prover == nil || r.turns == 1 {
		return idle(turn)
	}
	if r.settles() {
		return r.settle(turn)
	}
	switch {
	case r.Best == nil && stalled && r.g.Units > 4*narrowest && r.turns%2 == 0 && r.sweeps < 3:
		// A knot in one corner is far easier alone than within the whole formula.
		return r.corner(turn)
	case r.prover == nil && r.mayBuild():
		return r.build(turn)
	case r.prover != nil && !r.prover.Done() && (!r.packs() || r.prover.Spent() < 100*Millisecond || r.turns%8 == 0):
		return r.prove(turn)
	case r.Best != nil && r.gap() == model.Penalty && r.settled.Problem == nil && (r.ledger == nil || !r.ledger.Done()):
		return r.audit(turn)
	case r.Best == nil:
		return r.corner(turn)
	}
	return r.second(turn)
}

// gap is the first objective on which the best plan is above its floor.
func (r *race) gap() model.Objective {
	return r.Objectives[slices.IndexFunc(r.Objectives, func(o model.Objective) bool { return r.Cost.Of(o) > r.Floor.Of(o) })]
}

func (r *race) arena() *ground.Problem {
	if r.settled.Problem != nil {
		return r.settled.Problem
	}
	return r.g
}

// settles reports whether the fewest moves have just been reached.
func (r *race) settles() bool {
	return r.Best != nil && len(r.g.Pools) > 0 && r.Objectives[0] == model.Moves && r.gap() != model.Moves && r.settledFor != r.Cost.Moves+1
}

// settle leaves to the proof only the units that may still move. A replan of any
// size then has a bound, and often a formula, in proportion to what changed.
func (r *race) settle(turn int64) help {
	r.settledFor = r.Cost.Moves + 1
	best, moves := r.Best, r.Cost.Moves
	return help{turn, func(context.Context) func() {
		settled, ok := r.g.Settled(best, moves)
		if !ok {
			return func() {}
		}
		counted := race{Options: Options{Objectives: r.Objectives[1:]}}
		if slices.ContainsFunc(settled.Groups, func(group ground.Group) bool { return group.Fixed == nil }) {
			counted.count(settled.Problem)
		} else {
			counted.Floor, _ = settled.Score(settled.Inward(best))
		}
		return func() {
			r.settled, r.prover, r.cells, r.tooLarge = settled, nil, 0, 0
			r.Floor = ground.Highest(r.Floor, counted.Floor)
		}
	}}
}

// clauses is the size of formula that the effort so far has earned.
func (r *race) clauses() int {
	earned := 4 * r.Spent
	if r.packs() {
		earned /= 32
	}
	return int(min(mostClauses, 20_000+earned))
}

// packs reports whether the race is now about hosts. That is where gini is
// weakest, and a second search pays most.
func (r *race) packs() bool { return r.Best != nil && r.gap() == model.Hosts }

func (r *race) mayBuild() bool {
	if r.cells == 0 {
		r.cells = 1 + cnf.Cells(r.arena())
	}
	return r.clauses() > max(4*r.cells, min(2*r.tooLarge, mostClauses-1)) && r.tooLarge < mostClauses
}

func (r *race) build(turn int64) help {
	clauses, g := r.clauses(), r.arena()
	return help{turn, func(ctx context.Context) func() {
		prover, _ := exact.NewProver(ctx, g, r.Objectives, clauses)
		return func() { r.prover, r.tooLarge = prover, clauses }
	}}
}

func (r *race) prove(turn int64) help {
	inward, outward := r.settled.Inward, r.settled.Outward
	if r.settled.Problem == nil {
		inward, outward = slices.Clone, slices.Clone
	}
	r.prover.Raise(r.Floor)
	if r.Best != nil && (r.prover.Best == nil || ground.Better(r.Cost, r.prover.Cost, r.Objectives)) {
		r.prover.Offer(inward(r.Best), r.Cost)
	}
	return help{turn, func(ctx context.Context) func() {
		r.prover.Run(ctx, turn)
		return func() { r.hear(r.prover, outward(r.prover.Best)) }
	}}
}

func (r *race) findCorners() {
	if r.corners == nil {
		r.corners = exact.NewCorners(r.g, r.Seed)
	}
}

// audit has gini prove what it can of the best plan's broken preferences.
func (r *race) audit(turn int64) help {
	best := r.Best
	return help{turn, func(ctx context.Context) func() {
		if r.findCorners(); r.ledger == nil {
			r.ledger = r.corners.NewLedger(best)
		}
		floor := r.ledger.Run(ctx, turn)
		return func() { r.Floor.Penalty = max(r.Floor.Penalty, floor) }
	}}
}

// corner has gini refute or mend what surrounds one stubborn trouble. Failures
// widen it, and each sweep through the widths gets more effort.
func (r *race) corner(turn int64) help {
	seeds, attempt := r.search.Stubborn(), r.search.Assignment()
	if seeds == nil {
		return idle(turn)
	}
	r.findCorners()
	if r.width *= 4; r.width == 0 || r.width > widest {
		r.width, r.sweeps = narrowest, r.sweeps+1
	}
	// gini moves running units freely unless that costs something.
	var objectives []model.Objective
	if len(r.g.Pools) > 0 && slices.Contains(r.Objectives, model.Moves) {
		objectives = []model.Objective{model.Moves}
	}
	units := r.corners.Around(seeds, r.width, false)
	troubles, effort := r.search.Troubles(), max(turn, int64(len(units))*500*r.sweeps*r.sweeps)
	return help{turn, func(ctx context.Context) func() {
		answer := r.corners.Refute(ctx, units, effort)
		if answer.Verdict == sat.Unsatisfiable {
			return func() { r.Verdict, r.Core = answer.Verdict, answer.Core }
		}
		var mended ground.Assignment
		if attempt != nil {
			mended = r.corners.Mend(ctx, attempt, units, objectives, effort)
		}
		return func() {
			r.Spent += answer.Spent
			if mended != nil && r.Best == nil && r.search.Troubles() >= troubles {
				r.search.Adopt(mended)
				r.hearSearch(r.search)
				r.troubles = 0
			}
		}
	}}
}

func (r *race) second(turn int64) help {
	if r.twin == nil {
		r.twin = r.newSearch(true)
	}
	r.catchUp(r.twin)
	floor := r.Floor
	return help{turn, func(ctx context.Context) func() {
		r.twin.Run(ctx, turn, floor)
		return func() { r.hearSearch(r.twin) }
	}}
}
