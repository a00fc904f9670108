package portfolio

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/exact"
)

// The widths of a neighbourhood, in units.
const (
	narrowest = 32
	widest    = 2048
)

// neighbourhoodSearch has gini refute or repair what surrounds one violation that
// the local search cannot end. Failures widen the neighbourhood, and each sweep
// through the widths gets more effort.
type neighbourhoodSearch struct {
	width  int
	sweeps int64
}

func (*neighbourhoodSearch) name() string { return instrument.Neighbourhoods }

func (n *neighbourhoodSearch) priority(p *portfolio) priority {
	switch {
	case p.Best != nil:
		return unable
	case p.stalled && p.g.Units > 4*narrowest && p.turns%2 == 0 && n.sweeps < 3:
		// A few interlocked units are far easier alone than within the whole formula.
		return due
	}
	return spare
}

func (p *portfolio) neighbourhoods() *exact.Neighbourhoods {
	if p.index == nil {
		p.index = exact.NewNeighbourhoods(p.g, p.Seed)
	}
	return p.index
}

func (n *neighbourhoodSearch) generateTask(p *portfolio, effort int64) task {
	seeds, attempt := p.search.NeighbourhoodSeeds(), p.search.Assignment()
	if seeds == nil {
		return func(context.Context) func() { return nothing }
	}
	if n.width *= 4; n.width == 0 || n.width > widest {
		n.width, n.sweeps = narrowest, n.sweeps+1
	}
	// gini moves running units freely unless that costs something.
	var objectives []model.Objective
	if len(p.g.Pools) > 0 && slices.Contains(p.Objectives, model.Moves) {
		objectives = []model.Objective{model.Moves}
	}
	units, violations := p.neighbourhoods().Around(seeds, n.width, false), p.search.Violations()
	effort = max(effort, int64(len(units))*500*n.sweeps*n.sweeps)
	return func(ctx context.Context) func() {
		answer := p.index.Refute(ctx, units, effort)
		if answer.Verdict == sat.Unsatisfiable {
			return func() { p.Verdict, p.Core = answer.Verdict, answer.Core }
		}
		var repaired ground.Assignment
		if attempt != nil {
			repaired = p.index.Repair(ctx, attempt, units, objectives, effort)
		}
		return func() {
			p.Spent += answer.Spent
			if repaired != nil && p.Best == nil && p.search.Violations() >= violations {
				p.search.Adopt(repaired)
				p.takeFromSearch(p.search)
				p.violations, p.repairs = 0, p.repairs+1
			}
		}
	}
}

// decomposition has gini bound the penalty around each soft rule that the best plan breaks.
type decomposition struct{ *exact.Decomposition }

func (*decomposition) name() string { return instrument.Decomposition }

func (d *decomposition) priority(p *portfolio) priority {
	if p.gap() == model.Penalty && (d.Decomposition == nil || !d.Done()) {
		return due
	}
	return unable
}

func (d *decomposition) generateTask(p *portfolio, effort int64) task {
	best := p.Best
	return func(ctx context.Context) func() {
		if d.Decomposition == nil {
			d.Decomposition = p.neighbourhoods().NewDecomposition(best)
		}
		penalty := d.Run(ctx, effort)
		return func() { p.LowerBound.Penalty = max(p.LowerBound.Penalty, penalty) }
	}
}
