package portfolio

import (
	"context"

	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/solver/internal/search"
)

// secondSearch is a local search with other settings, which starts from each better plan.
type secondSearch struct {
	search *search.Search
	// firstFit has it build its own first plan, on few hosts, while the other tries for the fewest.
	firstFit bool
}

func (*secondSearch) name() string { return instrument.SecondSearch }

func (s *secondSearch) priority(p *portfolio) priority {
	switch {
	case p.Best == nil:
		return unable
	case s.firstFit:
		return urgent
	}
	return spare
}

func (s *secondSearch) generateTask(p *portfolio, effort int64) task {
	options, lowerBound := search.Options{Thorough: true, Confined: s.firstFit, FirstFit: s.firstFit}, p.LowerBound
	if s.search == nil || s.firstFit {
		s.search = p.newSearch(options)
	}
	if !s.firstFit && !p.mayWin(s.search) {
		p.shareBest(s.search)
	}
	s.firstFit = false
	return func(ctx context.Context) func() {
		s.search.Run(ctx, effort, lowerBound)
		return func() { p.takeFromSearch(s.search) }
	}
}
