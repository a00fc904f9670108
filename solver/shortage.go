package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/pending"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// partialSearch finds the least shortage, and then the best plan that has no more.
type partialSearch struct {
	choice  *roster.Choice
	running map[*model.Application]int
	// isRefuted says that some unit must wait, and conflict has the ids of the rules to blame.
	isRefuted bool
	conflict  map[string]bool

	// last is the roster that was studied last, for the many that have no other.
	last struct {
		roster *roster.Roster
		*pending.Problem
		count pending.Count
		best  ground.Assignment
	}
	keepsContainers bool
	first           *model.Plan
	shortage, least pending.Shortage
}

func (s *partialSearch) find(ctx context.Context, options portfolio.Options) finding {
	defer instrument.Phase(ctx, "choosing what waits")()
	fewest, best := finder{Options: options, strategy: s.fewest}, finder{Options: options, strategy: s.best}
	if s.keepsContainers {
		fewest.strategy, best.strategy = keepingContainers(s.fewest), keepingContainers(s.best)
	}
	fewest.Objectives, fewest.BreakTies = []model.Objective{model.Penalty}, false
	if options.Improved != nil {
		fewest.Improved = func(*model.Cost) { options.Improved(nil) }
	}
	fraction := 1.0
	if !s.choice.Exact() {
		fraction = 0.7
	}
	limited, cancel := share(ctx, fraction)
	defer cancel()
	first := fewest.among(limited, s.choice)
	if first.plan == nil {
		return first
	}
	s.first, s.shortage, s.least = first.plan, s.last.ShortageAt(first.Cost.Penalty), s.last.ShortageAt(first.LowerBound.Penalty)
	first.LowerBound = model.Cost{}
	if options.Objectives == nil && !options.BreakTies || clock.Expired(ctx) {
		return first
	}
	var found finding
	if s.choice.Exact() {
		found = best.strategy(ctx, best, s.last.roster)
	} else {
		found = best.among(ctx, s.choice)
	}
	if found.plan == nil {
		return first
	}
	return found
}

// keepContainers is [finder.keepContainers] for a partial plan.
func (s *partialSearch) keepContainers(ctx context.Context, options portfolio.Options, found *finding) {
	narrow := *s
	narrow.choice, narrow.keepsContainers = s.choice.WithCompany(), true
	options.UntilDeadline, options.Improved, options.Effort = false, nil, 2*found.Spent+200*portfolio.KiloWork
	other := narrow.find(ctx, options)
	if other.plan != nil && narrow.shortage == s.shortage && !ground.Better(found.Cost, other.Cost, options.Objectives) {
		found.plan, found.Cost = other.plan, other.Cost
	}
}

func (s *partialSearch) study(ctx context.Context, r *roster.Roster, onlySAT bool) *pending.Problem {
	if s.last.roster != r {
		s.last.roster, s.last.Problem, s.last.count, s.last.best = r, pending.New(r, s.running), pending.Count{}, nil
		if !onlySAT {
			s.last.count = s.last.Count(ctx, s.conflict)
		}
	}
	return s.last.Problem
}

// briefly gives options for a run that only prepares the way for another.
func briefly(options portfolio.Options, g *ground.Problem) portfolio.Options {
	options.UntilDeadline, options.StallLimit = false, cmp.Or(options.StallLimit, 100*portfolio.KiloWork)
	options.Effort = cmp.Or(options.Effort, 2*portfolio.MegaWork+60*int64(g.Units))
	return options
}

// widely gives options for a run in which any unit may wait. Its proofs are weak and its
// small gains go on for long, so with a plan in hand and no deadline to fill it is cut short.
func widely(options portfolio.Options, g *ground.Problem) portfolio.Options {
	if options.Incumbent != nil && !options.UntilDeadline && !options.OnlySAT {
		options.Effort = cmp.Or(options.Effort, 2*portfolio.MegaWork+10*int64(g.Units))
	}
	return options
}

// runHeld solves a lowered problem in which some units are made to wait, and perhaps those that run to stay at home.
func runHeld(ctx context.Context, p *pending.Problem, g *ground.Problem, held []bool, homes ground.Assignment, options portfolio.Options) portfolio.Result {
	pinned, ok := p.Hold(g, held, homes)
	if !ok {
		return portfolio.Run(ctx, g, options)
	}
	options.Start = pinned.Inward(options.Start)
	result := portfolio.Run(ctx, pinned.Problem, options)
	result.Best = pinned.Outward(result.Best)
	return result
}

// fewest minimises the shortage. It first tries narrower problems, on which the search does far
// better: with nothing moved that runs, and with only the groups free to wait that counting blames.
func (s *partialSearch) fewest(ctx context.Context, f finder, r *roster.Roster) (found finding) {
	p := s.study(ctx, r, f.OnlySAT)
	count := s.last.count
	if s.isRefuted {
		count.Least.Pending = max(1, count.Least.Pending)
	}
	f.Start, f.Known = p.Homes(), model.Cost{Penalty: p.Penalty(count.Least)}
	spent := int64(0)
	if f.Start != nil && !f.OnlySAT {
		found.g = p.Fewest(p.All())
		found.Result = runHeld(ctx, p, found.g, count.Surplus, f.Start, briefly(f.Options, found.g))
		spent += found.Spent
	}
	if count.Blamed != nil && found.Best == nil {
		found.g = p.Fewest(count.Blamed)
		found.Result = runHeld(ctx, p, found.g, count.Surplus, nil, briefly(f.Options, found.g))
		spent += found.Spent
	}
	if found.Best == nil && !f.OnlySAT {
		// Any plan first, for which no time is held back.
		anyPlan := f.Options
		anyPlan.Objectives, anyPlan.Known, found.g = nil, model.Cost{}, p.Fewest(p.All())
		if found.Result = portfolio.Run(ctx, found.g, anyPlan); found.Best != nil {
			found.Cost, _ = found.g.Score(found.Best)
		}
		spent += found.Spent
	}
	if found.LowerBound = f.Known; f.OnlySAT || found.Best != nil && found.Cost.Penalty > f.Known.Penalty {
		ctx, cancel := share(ctx, 0.6)
		defer cancel()
		if f.Incumbent, found.g = found.Best, p.Fewest(p.All()); f.Start != nil && !f.OnlySAT {
			// Otherwise the search would wander among equal plans, far from the one that runs.
			f.Objectives = []model.Objective{model.Penalty, model.Moves}
		}
		found.Result = portfolio.Run(ctx, found.g, widely(f.Options, found.g))
		spent += found.Spent
	}
	found.Spent = spent
	if s.last.best = found.Best; found.Best != nil {
		found.plan = p.Plan(found.Best)
	}
	return found
}

// best minimises the objectives within the shortage: first with the same units
// pending as before, and then with any, unless that can gain nothing.
func (s *partialSearch) best(ctx context.Context, f finder, r *roster.Roster) (found finding) {
	p := s.study(ctx, r, f.OnlySAT)
	isForced := s.last.count.Forced && s.last.count.Least.Pending == s.shortage.Pending && s.choice.Exact()
	if slices.Index(f.Objectives, model.Moves) >= 0 {
		f.Known.Moves = p.FewestMoves(s.shortage.Pending)
	}
	if held := p.Pending(s.first); !f.OnlySAT {
		g, complete := p.Within(p.GroupsOf(held), s.shortage)
		options := f.Options
		if options.Start = complete(p.Homes()); !isForced {
			options = briefly(options, g)
		}
		found.g, found.Result = g, runHeld(ctx, p, g, held, nil, options)
		if !isForced {
			found.LowerBound = f.Known
		}
	}
	// Among many units that seldom gains anything, so it is left to those who allow the time.
	const many = 2000
	if found.Best == nil || !isForced && ground.Better(f.Known, found.Cost, f.Objectives) && (f.UntilDeadline || p.Plain.Units <= many) {
		spent := found.Spent
		g, complete := p.Within(p.All(), s.shortage)
		if f.Start, f.Incumbent = complete(p.Homes()), complete(found.Best); found.Best == nil {
			f.Incumbent = complete(s.last.best)
		}
		found.g, found.Result = g, portfolio.Run(ctx, g, widely(f.Options, g))
		found.Spent += spent
	}
	if found.Best != nil {
		found.plan = p.Plan(found.Best)
	}
	return found
}
