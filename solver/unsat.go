package solver

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/conflict"
	"github.com/berth-planner/berth/solver/internal/exact"
	"github.com/berth-planner/berth/solver/internal/pending"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// The effort that a conflict may take: to shrink it, for one question about it,
// and for one try at a remedy, on top of building a plan.
const (
	shrinkEffort   = 15 * portfolio.MegaWork
	questionEffort = 2 * portfolio.MegaWork
	remedyEffort   = 100 * portfolio.KiloWork
)

// explainRefutation shrinks a refutation to the constraints that it needs, and words them.
func explainRefutation(ctx context.Context, r *roster.Roster, refuted finding, options portfolio.Options, depth depth) *model.Conflict {
	return shrinkRefutation(ctx, r, refuted, options).word(ctx, r.Problem, options.Seed, depth)
}

// shrunkConflict is constraints that cannot hold together, and the ground problem in which to study them.
type shrunkConflict struct {
	g       *ground.Problem
	members []ground.Constraint
	minimal bool
	// shrinking names the applications of which every choice of units was refuted.
	shrinking []string
}

func shrinkRefutation(ctx context.Context, r *roster.Roster, refuted finding, options portfolio.Options) shrunkConflict {
	defer instrument.Phase(ctx, "shrinking the conflict")()
	// Wording cannot be cut short, so it gets some of the time.
	ctx, cancel := share(ctx, 0.85)
	defer cancel()
	g, members, minimal := refuted.g, refuted.core(), false
	if g != nil && !clock.Expired(ctx) {
		o := oracle{slice: g.KeepOnly(refuted.Core).Slice(), options: options, counted: refuted.Counted, left: shrinkEffort}
		refuted.Core, minimal = conflict.Shrink(o.narrow(ctx, refuted.Core), func() bool { return o.left <= 0 || clock.Expired(ctx) }, func(constraints []int32) exact.Answer { return o.decide(ctx, constraints) })
		members = refuted.core()
	}
	choice := r.Choice()
	if !choice.Exact() || g == nil {
		g = ground.FromRoster(r)
	}
	if filters := filtersBehind(r, g, members); len(filters) > 0 || !choice.Exact() {
		members, minimal = shrinkByID(ctx, choice, members, filters, finder{Options: options})
	}
	shrunk := shrunkConflict{g: g, members: members, minimal: minimal}
	if refuted.g == nil {
		shrunk.shrinking = choice.Shrinking()
	}
	return shrunk
}

// word puts a conflict in its user's words.
func (c shrunkConflict) word(ctx context.Context, problem *model.Problem, seed uint64, depth depth) *model.Conflict {
	defer instrument.Phase(ctx, "wording and remedies")()
	clash := conflict.New(ctx, problem, c.g, c.members)
	clash.WhoeverRemains(c.shrinking)
	found := clash.Conflict(ctx, c.minimal)
	if depth > withConflict && !clock.Expired(ctx) {
		found.Remedies = clash.Remedies(depth == withRemedies, func(changed *model.Problem, objectives []model.Objective) *model.Outcome {
			return try(ctx, changed, idsOf(c.members), portfolio.Options{Objectives: objectives, Seed: seed})
		})
	}
	return found
}

func idsOf(constraints []ground.Constraint) map[string]bool {
	ids := make(map[string]bool, len(constraints))
	for _, constraint := range constraints {
		ids[constraint.ID] = true
	}
	return ids
}

func keepIDs(g *ground.Problem, ids map[string]bool) *ground.Problem {
	return g.Keep(func(constraint int32) bool { return ids[g.Constraints[constraint].ID] })
}

// filtersBehind lists the host rules and `to` lists that deny some constraints the
// units of a global application, where more of those units might let them hold.
func filtersBehind(r *roster.Roster, g *ground.Problem, constraints []ground.Constraint) (filters []ground.Constraint) {
	var wanted []model.Selector
	ids := idsOf(constraints)
	for _, rule := range r.Problem.Rules {
		if ids[rule.ID] && (rule.Kind == model.Beside || rule.Kind == model.Spread) {
			wanted = append(wanted, rule.Units, rule.Others)
		}
	}
	for _, constraint := range constraints {
		if app := constraint.Application; app != nil {
			for _, to := range app.To {
				wanted = append(wanted, model.Names(to.Target))
			}
		}
	}
	rules, lists := r.Filters(slices.Concat(wanted...))
	for _, constraint := range g.Constraints {
		if rules[constraint.ID] {
			filters = append(filters, constraint)
		}
	}
	for _, app := range lists {
		filters = append(filters, ground.Constraint{ID: "to:" + app.Name, Origin: ground.FromTo, At: cmp.Or(app.ToAt, app.To[0].At), Application: app})
	}
	return filters
}

// shrinkByID shrinks a conflict whose members bear on which units there are, so that no
// one ground problem can answer for each part of it. A filter that is left out gives its
// global application more units.
func shrinkByID(ctx context.Context, choice *roster.Choice, core, filters []ground.Constraint, f finder) (members []ground.Constraint, minimal bool) {
	known := idsOf(core)
	all := slices.Concat(core, slices.DeleteFunc(slices.Clone(filters), func(c ground.Constraint) bool { return known[c.ID] }))
	listed := func(indexes []int32) (constraints []ground.Constraint) {
		for _, i := range indexes {
			constraints = append(constraints, all[i])
		}
		return constraints
	}
	indexes, left := make([]int32, len(all)), shrinkEffort
	for i := range indexes {
		indexes[i] = int32(i)
	}
	indexes, minimal = conflict.Shrink(indexes, func() bool { return left <= 0 || clock.Expired(ctx) }, func(indexes []int32) exact.Answer {
		kept, dropped := idsOf(listed(indexes)), idsOf(filters)
		maps.DeleteFunc(dropped, func(id string, _ bool) bool { return kept[id] })
		kept[pending.Facts] = true
		f.Options, f.verdictOnly = portfolio.Options{OnlySAT: f.OnlySAT, Seed: f.Seed, Effort: questionEffort}, true
		f.restrict = func(g *ground.Problem) *ground.Problem { return keepIDs(g, kept) }
		found := f.among(ctx, choice.Unfiltered(dropped))
		if left -= found.Spent; found.g != nil {
			left -= 5 * int64(len(choice.Problem().Hosts)+len(choice.Problem().Rules)) // for the grounding
		}
		used := idsOf(slices.Concat(found.core(), filters))
		return exact.Answer{Verdict: found.Verdict, Core: slices.DeleteFunc(indexes, func(i int32) bool { return !used[all[i].ID] })}
	})
	return listed(indexes), minimal
}

// try solves a changed problem briefly, unless the old conflict is still in it.
func try(ctx context.Context, problem *model.Problem, blamed map[string]bool, options portfolio.Options) *model.Outcome {
	if clock.Expired(ctx) {
		return nil
	}
	outcome := checked(problem, func(r *roster.Roster) *model.Outcome {
		if clock.Expired(ctx) {
			return &model.Outcome{}
		}
		g := ground.FromRoster(r)
		if clock.Expired(ctx) {
			return &model.Outcome{}
		}
		core := keepIDs(g, blamed).Slice()
		if 2*core.Units < g.Units && r.Choice().Exact() && portfolio.Run(ctx, core, portfolio.Options{Effort: remedyEffort}).Best == nil || clock.Expired(ctx) {
			return &model.Outcome{}
		}
		options.Effort = remedyEffort + 8*int64(g.Units)
		// Other preferences never stand in the way of a plan, and would slow the search.
		found := finder{Options: options, restrict: func(g *ground.Problem) *ground.Problem {
			hard := *g
			hard.Rules = slices.DeleteFunc(slices.Clone(g.Rules), func(rule ground.Rule) bool { return !rule.Hard() && !blamed[g.Constraints[rule.Constraint].ID] })
			return &hard
		}}.find(ctx, r, g)
		return found.outcome(problem, options.Objectives)
	})
	if outcome.Plan == nil || !keepsMinimums(ctx, problem, options.Seed) {
		return nil
	}
	return outcome
}

// oracle says whether some of a refutation's constraints have a plan.
type oracle struct {
	slice   *ground.Problem
	options portfolio.Options
	counted bool
	left    int64

	decider *exact.Decider
	built   bool
}

// narrow asks gini which constraints its proof used, since it had them all.
func (o *oracle) narrow(ctx context.Context, core []int32) []int32 {
	if !o.counted {
		if answer := o.askGini(ctx, core); answer.Verdict == sat.Unsatisfiable {
			o.slice, o.built = o.slice.KeepOnly(answer.Core).Slice(), false
			return answer.Core
		}
	}
	return core
}

func (o *oracle) decide(ctx context.Context, constraints []int32) exact.Answer {
	quick := func(ctx context.Context, constraints []int32) exact.Answer {
		return o.runPortfolio(ctx, constraints, portfolio.KiloWork)
	}
	long := func(ctx context.Context, constraints []int32) exact.Answer {
		return o.runPortfolio(ctx, constraints, questionEffort)
	}
	ways := []func(context.Context, []int32) exact.Answer{quick, o.askGini, long}
	if o.options.OnlySAT {
		ways = ways[1:]
	}
	for _, ask := range ways {
		if o.left <= 0 || clock.Expired(ctx) {
			break
		}
		answer := ask(ctx, constraints)
		if o.left -= answer.Spent; answer.Verdict != sat.Unknown {
			// An argument may cite a capacity that was dropped, and so was no limit.
			answer.Core = slices.DeleteFunc(answer.Core, func(c int32) bool { _, kept := slices.BinarySearch(constraints, c); return !kept })
			return answer
		}
	}
	return exact.Answer{}
}

func (o *oracle) runPortfolio(ctx context.Context, constraints []int32, effort int64) exact.Answer {
	answer := portfolio.Run(ctx, o.slice.KeepOnly(constraints).Slice(), portfolio.Options{OnlySAT: o.options.OnlySAT, Seed: o.options.Seed, Effort: effort}).Answer
	answer.Spent += int64(len(o.slice.Hosts)+len(o.slice.Groups)+len(o.slice.Rules)) * 2
	return answer
}

func (o *oracle) askGini(ctx context.Context, constraints []int32) exact.Answer {
	const mostClauses = 1_000_000
	if !o.built {
		o.decider, _ = exact.NewDecider(ctx, o.slice, mostClauses)
		o.built = true
	}
	if o.decider == nil {
		return exact.Answer{}
	}
	return o.decider.Decide(ctx, constraints, questionEffort/2)
}
