package portfolio

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
	"github.com/berth-planner/berth/solver/internal/parallel"
)

// splitAfter is the turn at which a problem that is still unsettled is split, if it can be.
// Most are settled sooner.
const splitAfter = 6

// A division is smaller problems that stand in for a portfolio's own, each with a portfolio
// of its own. Their plans make up a plan, and their costs and bounds add up.
type division struct {
	name  string
	parts []*portfolio
	// outward writes a part's assignment into one of the whole.
	outward func(part int, inner, whole ground.Assignment)
	spent   int64
}

// divide looks for a division, when one is due.
func (p *portfolio) divide(ctx context.Context) {
	if p.fixMoves(ctx); p.division == nil {
		p.split(ctx)
	}
	if p.division != nil {
		p.subsolvers, p.whole, p.second, p.index = []subsolver{}, wholeSAT{}, secondSearch{}, nil
		parallel.Each(len(p.division.parts), func(i int) { p.division.parts[i].begin(ctx) })
	}
}

// split divides a problem into its independent components.
func (p *portfolio) split(ctx context.Context) {
	due := splitAfter
	if p.recorder.IsForced(instrument.Components) {
		due = 0
	}
	if p.turns != due || p.recorder.IsOff(instrument.Components) {
		return
	}
	components := p.g.Components()
	if components == nil {
		return
	}
	p.division = &division{name: instrument.Components, outward: func(i int, inner, whole ground.Assignment) { components[i].Outward(inner, whole) }}
	for _, c := range components {
		part := newPortfolio(ctx, c.Problem, Options{Objectives: p.Objectives, Seed: p.Seed, Start: c.Inward(p.Start), Incumbent: c.Inward(p.Best)})
		part.firstClauses = min(p.firstClauses, 4*p.firstClauses/len(components))
		part.mostClauses = min(p.mostClauses, max(2*p.mostClauses/len(components), firstClauses))
		p.division.parts = append(p.division.parts, part)
	}
}

// fixMoves leaves only the units that may still move, once a replan has no more moves than
// counting forces. The work on the later objectives is then in proportion to what changed.
func (p *portfolio) fixMoves(ctx context.Context) {
	if gap := p.gap(); p.triedFixing || gap == "" || gap == model.Moves || p.Objectives[0] != model.Moves || len(p.g.Pools) == 0 || p.recorder.IsOff(instrument.FixedMoves) {
		return
	}
	p.triedFixing = true
	moves, kept := bound.New(p.g).KeptHomes()
	if moves != p.Cost.Moves {
		return
	}
	pinned, ok := p.g.PinHomes(p.Best, kept)
	if !ok {
		return
	}
	options := Options{Objectives: p.Objectives, Seed: p.Seed, Incumbent: pinned.Inward(p.Best), Known: p.LowerBound}
	if !slices.ContainsFunc(pinned.Groups, func(group ground.Group) bool { return group.Fixed == nil }) {
		options.Known = p.Cost
	}
	part := newPortfolio(ctx, pinned.Problem, options)
	part.triedFixing, part.mostClauses = true, p.mostClauses
	p.division = &division{name: instrument.FixedMoves, parts: []*portfolio{part},
		outward: func(_ int, inner, whole ground.Assignment) { copy(whole, pinned.Outward(inner)) }}
}

// takeTurnInParts shares a turn among the unsettled parts, on all cores.
func (p *portfolio) takeTurnInParts(ctx context.Context, effort int64) {
	d := p.division
	var open []*portfolio
	for _, part := range d.parts {
		if !part.settled() && part.subsolvers != nil {
			open = append(open, part)
		} else {
			*part = portfolio{Options: part.Options, Result: part.Result, g: part.g}
		}
	}
	parallel.Each(len(open), func(i int) { open[i].takeTurn(ctx, max(firstTurn, effort/int64(len(open)))) })
	var spent int64
	for _, part := range d.parts {
		spent += part.Spent
	}
	// A turn always costs something, or a portfolio whose parts could not start would never stall.
	more := max(spent-d.spent, firstTurn)
	d.spent, p.Spent = spent, p.Spent+more
	p.credit(d.name, more, p.takeFromParts)
}

func (p *portfolio) takeFromParts() {
	var cost, lowerBound model.Cost
	complete := true
	for _, part := range p.division.parts {
		if part.Verdict == sat.Unsatisfiable {
			// Its host rules keep its units from the other parts' hosts.
			core := slices.Clone(part.Core)
			for _, rule := range part.g.Rules {
				if rule.Filters() {
					core = append(core, rule.Constraint)
				}
			}
			p.Verdict, p.Core = sat.Unsatisfiable, slices.Compact(slices.Sorted(slices.Values(core)))
			return
		}
		cost, lowerBound, complete = ground.Sum(cost, part.Cost), ground.Sum(lowerBound, part.LowerBound), complete && part.Best != nil
	}
	if p.LowerBound = ground.Highest(p.LowerBound, lowerBound); complete && p.improves(cost) {
		best := make(ground.Assignment, p.g.Units)
		for i, part := range p.division.parts {
			p.division.outward(i, part.Best, best)
		}
		p.accept(best, cost)
	}
}
