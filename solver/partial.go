package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/pending"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// solvePartly is the [planner] that lets units wait where not all fit.
func solvePartly(ctx context.Context, r *roster.Roster, options portfolio.Options, depth depth) *model.Outcome {
	whole, isCut := tryWhole(ctx, r, options)
	if whole.plan != nil || whole.TooLarge {
		return whole.outcome(r.Problem, options.Objectives)
	}
	return solveInPart(ctx, r, options, depth, whole, isCut)
}

// tryWhole looks for a plan of all the units, but leaves time for a partial one. It reports whether it gave up early.
func tryWhole(ctx context.Context, r *roster.Roster, options portfolio.Options) (found finding, isCut bool) {
	brief := options
	brief.Effort = cmp.Or(options.Effort, portfolio.MegaWork+20*int64(len(r.Units)))
	limited, cancel := share(ctx, 0.5)
	defer cancel()
	found = finder{Options: brief}.find(limited, r, nil)
	isCut = options.Effort == 0 && found.Spent >= brief.Effort || clock.Expired(limited)
	if found.plan == nil || !isCut || !ground.Better(found.LowerBound, found.Cost, options.Objectives) && !clock.Expired(limited) {
		return found, isCut
	}
	if r.Choice().Exact() {
		options.Incumbent, options.Known = found.Best, found.LowerBound
	}
	if better := (finder{Options: options}).find(ctx, r, nil); better.plan != nil && !ground.Better(found.Cost, better.Cost, options.Objectives) {
		return better, false
	}
	return found, false
}

// solveInPart answers for a problem in which the search for a whole plan found none.
func solveInPart(ctx context.Context, r *roster.Roster, options portfolio.Options, depth depth, whole finding, isCut bool) *model.Outcome {
	problem := *r.Problem
	problem.Partial = true
	s := &partialSearch{choice: r.PartialChoice(), running: r.RunningUnits(), isRefuted: whole.Verdict == sat.Unsatisfiable}
	var shrunk shrunkConflict
	if s.isRefuted && (whole.g != nil || whole.blamed != nil) {
		limited, cancel := share(ctx, 0.25)
		defer cancel()
		shrunk = shrinkRefutation(limited, r, whole, options)
		s.conflict = idsOf(shrunk.members)
	}
	fraction := 0.85
	if !s.isRefuted {
		fraction = 0.5
	}
	limited, cancel := share(ctx, fraction)
	defer cancel()
	found := s.find(limited, options)
	if found.Verdict == sat.Unsatisfiable {
		outcome := &model.Outcome{Status: model.Infeasible}
		if depth > statusOnly {
			outcome.Conflict = s.explain(ctx, r, found, options, depth)
		}
		return outcome
	}
	// No unit waits where a search of the usual length would place them all.
	if !s.isRefuted && isCut && (found.plan == nil || len(found.plan.Pending) > 0) {
		if whole = (finder{Options: options}).find(ctx, r, nil); whole.plan != nil {
			return whole.outcome(r.Problem, options.Objectives)
		} else if whole.Verdict == sat.Unsatisfiable {
			shrunk = shrinkRefutation(ctx, r, whole, options)
		}
	}
	outcome := found.outcome(&problem, options.Objectives)
	if outcome.Plan == nil || len(outcome.Plan.Pending) == 0 {
		return outcome
	}
	outcome.Status, outcome.Waiting = model.Partial, s.waiting(r.Problem, outcome.Plan)
	if whole.Verdict == sat.Unsatisfiable {
		outcome.Waiting.Bound = max(1, outcome.Waiting.Bound)
	}
	if shrunk.g != nil && depth > statusOnly {
		// Each remedy takes a solve or more, and the plan is what was asked for.
		const mostForRemedies = 5000
		if len(r.Units)+len(r.Problem.Hosts) > mostForRemedies {
			depth = withConflict
		}
		outcome.Conflict = shrunk.word(ctx, r.Problem, options.Seed, depth)
		outcome.Waiting.Others = otherConflicts(ctx, r, whole.g, outcome, options)
	}
	return outcome
}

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
	first           *model.Plan
	shortage, least pending.Shortage
}

func (s *partialSearch) find(ctx context.Context, options portfolio.Options) finding {
	defer instrument.Phase(ctx, "choosing what waits")()
	fewest, best := finder{Options: options, strategy: s.fewest}, finder{Options: options, strategy: s.best}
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
		found = s.best(ctx, best, s.last.roster)
	} else {
		found = best.among(ctx, s.choice)
	}
	if found.plan == nil {
		return first
	}
	return found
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

// waiting says how far a partial plan may be from the least shortage, and which minimums it misses.
func (s *partialSearch) waiting(problem *model.Problem, plan *model.Plan) *model.Waiting {
	waiting := &model.Waiting{Bound: int(min(s.least.Pending, int64(len(plan.Pending))))}
	if s.least.Short < s.shortage.Short {
		waiting.Bound = 0 // which holds only among plans that keep more
		if s.choice.Exact() {
			waiting.Bound = int(s.last.count.Pending)
		}
	}
	waiting.Proven = s.least.Short == s.shortage.Short && waiting.Bound == len(plan.Pending)
	r := s.last.roster
	if len(r.Pools) > 0 || !s.choice.Exact() {
		r = roster.New(problem, &model.Plan{Units: slices.Concat(plan.Units, plan.Pending)})
	}
	waiting.Below = availability.Shortfalls(r, plan)
	return waiting
}

// explain finds the rules that leave no plan, whichever of the units that may wait do so.
func (s *partialSearch) explain(ctx context.Context, r *roster.Roster, refuted finding, options portfolio.Options, depth depth) *model.Conflict {
	members := slices.DeleteFunc(refuted.core(), func(c ground.Constraint) bool { return c.ID == pending.Facts })
	seen := map[string]bool{}
	members = slices.DeleteFunc(members, func(c ground.Constraint) (repeats bool) {
		repeats, seen[c.ID] = seen[c.ID], true
		return repeats
	})
	anyPlan := func(ctx context.Context, f finder, r *roster.Roster) finding {
		p := pending.New(r, s.running)
		g := f.restrict(p.Fewest(p.All()))
		return finding{Result: portfolio.Run(ctx, g, f.Options), g: g}
	}
	g := ground.FromRoster(r)
	shrunk := shrunkConflict{g: g}
	shrunk.members, shrunk.minimal = shrinkByID(ctx, s.choice, members, filtersBehind(r, g, members), finder{Options: options, strategy: anyPlan})
	return shrunk.word(ctx, r.Problem, options.Seed, depth)
}

// otherConflicts finds a few more that share no member with an outcome's, where units of several applications wait.
func otherConflicts(ctx context.Context, r *roster.Roster, g *ground.Problem, outcome *model.Outcome, options portfolio.Options) (others []model.Conflict) {
	const most = 3
	apps, dropped := map[string]bool{}, map[string]bool{}
	for _, unit := range outcome.Plan.Pending {
		apps[unit.Application] = true
	}
	f := finder{Options: portfolio.Options{OnlySAT: options.OnlySAT, Seed: options.Seed, Effort: remedyEffort}, verdictOnly: true,
		restrict: func(g *ground.Problem) *ground.Problem {
			return g.Keep(func(constraint int32) bool { return !dropped[g.Constraints[constraint].ID] })
		}}
	for last := outcome.Conflict; len(others) < min(most, len(apps)-1) && len(last.Members) > 0 && !clock.Expired(ctx); {
		for _, member := range last.Members {
			dropped[member.ID] = true
		}
		refuted := f.find(ctx, r, g)
		if refuted.Verdict != sat.Unsatisfiable {
			break
		}
		// An argument may cite a capacity that was dropped, and a slice has other groups.
		if refuted.g != nil {
			refuted.g = cmp.Or(g, ground.FromRoster(r))
			refuted.Core = slices.DeleteFunc(refuted.Core, func(c int32) bool { return dropped[refuted.g.Constraints[c].ID] })
		}
		last = explainRefutation(ctx, r, refuted, options, withConflict)
		others = append(others, *last)
	}
	return others
}
