package portfolio

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/parallel"
)

// Names lists the subsolvers that can be forced: all but counting and the local search, which always run.
func Names() (names []string) {
	for _, s := range new(portfolio).newSubsolvers() {
		names = append(names, s.name())
	}
	return append(names, instrument.FixedMoves, instrument.Components)
}

// A subsolver takes turns beside the local search.
type subsolver interface {
	name() string
	// priority says how much it is likely to gain from the next turn.
	priority(p *portfolio) priority
	generateTask(p *portfolio, effort int64) task
}

type priority int

const (
	unable   priority = iota // it has nothing to do
	unlikely                 // it runs only when forced
	spare                    // it runs when no other is due
	due
	urgent
)

// A task is one turn's work. It runs beside the local search, so it touches
// neither that nor the result; the function that it returns does.
type task func(ctx context.Context) (synchronise func())

func nothing() {}

// newSubsolvers lists them. Of those with the highest priority, the first runs.
func (p *portfolio) newSubsolvers() []subsolver {
	all := []subsolver{&tradeOffs{}, &tabuCol{}, &setCovering{}, &neighbourhoodSearch{}, &p.whole, &decomposition{}, &p.second}
	return slices.DeleteFunc(all, func(s subsolver) bool { return p.recorder.IsOff(s.name()) })
}

// schedule picks the subsolver for the next turn, or nil.
func (p *portfolio) schedule() (chosen subsolver) {
	p.turns++
	if p.confine(); !p.mayWin(p.search) {
		p.shareBest(p.search)
	}
	p.stalled = p.search.Violations() >= max(1, p.violations)
	p.violations = p.search.Violations()
	// Most problems fall to the local search before any other could start.
	idle, highest := p.Best == nil && !p.stalled && p.whole.prover == nil || p.turns == 1 && !p.second.firstFit, unlikely
	for _, s := range p.subsolvers {
		forced := p.recorder.IsForced(s.name())
		if idle && !forced {
			continue
		}
		if rank := s.priority(p); forced && rank > unable {
			return s
		} else if rank > highest {
			chosen, highest = s, rank
		}
	}
	return chosen
}

// takeTurn runs the local search and one subsolver side by side, then merges
// their results in a fixed order.
func (p *portfolio) takeTurn(ctx context.Context, effort int64) {
	if p.division == nil {
		p.divide(ctx)
	}
	if p.division != nil {
		p.takeTurnInParts(ctx, effort)
		return
	}
	other, lowerBound, synchronise := p.schedule(), p.LowerBound, nothing
	var work task
	if other != nil {
		work = other.generateTask(p, effort)
	}
	parallel.Both(func() {
		if !p.recorder.IsOff(instrument.LocalSearch) {
			p.search.Run(ctx, effort, lowerBound)
		}
	}, func() {
		if other != nil {
			synchronise = work(ctx)
		}
	})
	p.Spent += effort
	p.credit(instrument.LocalSearch, effort, func() { p.takeFromSearch(p.search) })
	if other != nil {
		p.credit(other.name(), effort, synchronise)
	}
}

// credit merges a task's findings, and records what they gained.
func (p *portfolio) credit(name string, effort int64, synchronise func()) {
	before, repairs := p.Result, p.repairs
	synchronise()
	gains := instrument.Subsolver{Name: name, Tasks: 1, Effort: effort, Repairs: p.repairs - repairs}
	if p.Best != nil && (before.Best == nil || p.Cost != before.Cost) {
		gains.Plans++
	}
	if p.LowerBound != before.LowerBound || p.Verdict == sat.Unsatisfiable {
		gains.Bounds++
	}
	p.recorder.Add(gains)
}

// gap is the first objective on which the best plan is above its lower bound, or "".
func (p *portfolio) gap() model.Objective {
	for _, objective := range p.Objectives {
		if p.Best != nil && p.Cost.Of(objective) > p.LowerBound.Of(objective) {
			return objective
		}
	}
	return ""
}
