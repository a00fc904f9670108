package portfolio

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

// tradeOffs counts again once an objective is settled: few hosts or a low penalty take
// so many moves, and few moves leave so many hosts or so much penalty.
type tradeOffs struct{ triedFor model.Objective }

func (*tradeOffs) name() string { return instrument.TradeOffs }

func (t *tradeOffs) priority(p *portfolio) priority {
	gap := p.gap()
	if gap == "" || gap == t.triedFor || len(p.g.Pools) == 0 {
		return unable
	}
	if settled := p.before(gap); len(settled) == 0 || gap != model.Moves && !slices.Contains(settled, model.Moves) {
		return unable
	}
	return due
}

func (t *tradeOffs) generateTask(p *portfolio, _ int64) task {
	gap, cost := p.gap(), p.Cost
	t.triedFor = gap
	return func(context.Context) func() {
		least := bound.New(p.g).LowerGiven(gap, p.before(gap), cost)
		return func() { p.LowerBound = ground.Highest(p.LowerBound, model.Cost{}.With(gap, least)) }
	}
}

// before lists the objectives that matter more than one.
func (p *portfolio) before(objective model.Objective) []model.Objective {
	return p.Objectives[:slices.Index(p.Objectives, objective)]
}

// paysBefore reports whether plans can differ on an objective that matters more than one.
func (p *portfolio) paysBefore(objective model.Objective) bool {
	return slices.ContainsFunc(p.before(objective), p.g.Varies)
}
