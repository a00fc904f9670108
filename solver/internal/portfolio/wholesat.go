package portfolio

import (
	"context"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/exact"
)

// The largest formula that runs beside the search: at first, and at all, which takes about 150 MB.
const firstClauses, mostClauses = 20_000, 1_500_000

// wholeSAT gives the whole problem to gini, for plans, bounds and refutations.
type wholeSAT struct {
	prover *exact.Prover

	least    int // clauses, by estimate; 0 until needed
	tooLarge int // clauses that were not enough
}

func (*wholeSAT) name() string { return instrument.WholeSAT }

func (w *wholeSAT) priority(p *portfolio) priority {
	switch {
	case w.prover == nil && !w.mayBuild(p), w.prover != nil && w.prover.Done():
		return unable
	case w.prover == nil || p.gap() != model.Hosts || w.prover.Spent() < 100*KiloWork || p.turns%8 == 0:
		return due
	}
	return unlikely
}

// allowance is the size of formula that the effort so far has earned. gini is
// weakest at packing, where a second search pays most.
func (*wholeSAT) allowance(p *portfolio) int {
	earned := 4 * p.Spent
	if p.gap() == model.Hosts {
		earned /= 32
	}
	return int(min(int64(p.mostClauses), int64(p.firstClauses)+earned))
}

func (w *wholeSAT) mayBuild(p *portfolio) bool {
	if w.least == 0 {
		w.least = 1 + encode.FewestClauses(p.g)
	}
	return w.allowance(p) > max(w.least, min(2*w.tooLarge, p.mostClauses-1)) && w.tooLarge < p.mostClauses
}

func (w *wholeSAT) generateTask(p *portfolio, effort int64) task {
	if w.prover == nil {
		clauses := w.allowance(p)
		return func(ctx context.Context) func() {
			prover, _ := exact.NewProver(ctx, p.g, p.Objectives, clauses)
			return func() { w.prover, w.tooLarge = prover, clauses }
		}
	}
	w.prover.Raise(p.LowerBound)
	if p.Best != nil && (w.prover.Best == nil || ground.Better(p.Cost, w.prover.Cost, p.Objectives)) {
		w.prover.Offer(p.Best, p.Cost)
	}
	return func(ctx context.Context) func() {
		w.prover.Run(ctx, effort)
		return func() { p.takeFromProver(w.prover) }
	}
}
