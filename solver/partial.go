package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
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
	if found.plan != nil && r.ChangesContainers(found.plan) {
		s.keepContainers(limited, options, &found)
	}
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
