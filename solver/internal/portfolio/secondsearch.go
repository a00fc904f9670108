package portfolio

import (
	"context"

	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/solver/internal/search"
)

// secondSearch is a local search with other settings, which starts from each better plan.
type secondSearch struct{ search *search.Search }

func (*secondSearch) name() string { return instrument.SecondSearch }

func (*secondSearch) priority(p *portfolio) priority {
	if p.Best == nil {
		return unable
	}
	return spare
}

func (s *secondSearch) generateTask(p *portfolio, effort int64) task {
	if s.search == nil {
		s.search = p.newSearch(search.Options{Thorough: true})
	}
	p.shareBest(s.search)
	lowerBound := p.LowerBound
	return func(ctx context.Context) func() {
		s.search.Run(ctx, effort, lowerBound)
		return func() { p.takeFromSearch(s.search) }
	}
}
