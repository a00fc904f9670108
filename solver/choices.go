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
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// finder runs the portfolio on a roster, and on other choices of its units where those matter.
type finder struct {
	portfolio.Options
	// restrict, unless nil, takes rules out of each ground problem.
	restrict func(*ground.Problem) *ground.Problem
	// verdictOnly asks for no plan, so that a slice will do.
	verdictOnly bool
	strategy    strategy
}

// A strategy, unless nil, solves each roster in place of one run of the portfolio.
type strategy func(context.Context, finder, *roster.Roster) finding

// finding is what the portfolio found on one ground problem, which Best and Core refer to.
type finding struct {
	portfolio.Result
	g    *ground.Problem
	plan *model.Plan
	// blamed takes the place of g and Core where no one problem was refuted, but each choice.
	blamed []ground.Constraint
}

func (f *finding) core() []ground.Constraint {
	core := f.blamed
	for _, index := range f.Core {
		core = append(core, f.g.Constraints[index])
	}
	return core
}

// find solves a roster's problem; g is its ground problem, or nil.
func (f finder) find(ctx context.Context, r *roster.Roster, g *ground.Problem) (found finding) {
	if choice := r.Choice(); choice.Exact() {
		found = f.run(ctx, r, g, nil)
	} else {
		found = f.branchAndBound(ctx, choice)
	}
	if found.plan != nil && r.ChangesContainers(found.plan) {
		f.keepContainers(ctx, r, &found)
	}
	return found
}

// among solves a choice that need not be its problem's whole.
func (f finder) among(ctx context.Context, choice *roster.Choice) finding {
	if !choice.Exact() {
		return f.branchAndBound(ctx, choice)
	}
	if r := choice.Roster(); r != nil {
		return f.run(ctx, r, nil, nil)
	}
	return finding{}
}

// run solves one roster, starting from a plan or else from the previous one.
func (f finder) run(ctx context.Context, r *roster.Roster, g *ground.Problem, start *model.Plan) finding {
	if f.strategy != nil {
		return f.strategy(ctx, f, r)
	}
	if g == nil {
		endGrounding := instrument.Phase(ctx, "grounding")
		g = ground.FromRoster(r)
		endGrounding()
	}
	if f.restrict != nil {
		g = f.restrict(g)
	}
	if start = cmp.Or(start, r.Problem.Previous); f.verdictOnly {
		g = g.Slice()
	} else if start != nil {
		f.Start = g.Locate(r, start)
	}
	found := finding{Result: portfolio.Run(ctx, g, f.Options), g: g}
	if found.Verdict == sat.Satisfiable && !f.verdictOnly {
		found.plan = r.Plan(g.Layout(r, found.Best))
	}
	return found
}

// tree is a branch and bound over which units remain and which slots they have.
// A node's relaxation gives its bound, and rounding that gives the plans.
type tree struct {
	finder
	// brief is for the runs on nodes, which must leave time for each other.
	brief finder
	open  []node
	// unsettled has the bound of each exact choice that was reached and not refuted.
	unsettled map[string]model.Cost
	tried     map[string]finding
	moves     map[string]int

	best              finding
	bestChoice        *roster.Choice
	blamed            []ground.Constraint
	nodes             int
	spent, improvedAt int64
}

type node struct {
	choice func() *roster.Choice
	bound  model.Cost
}

func (f finder) branchAndBound(ctx context.Context, root *roster.Choice) finding {
	t := &tree{finder: f, brief: f, unsettled: map[string]model.Cost{}, tried: map[string]finding{}, moves: map[string]int{}}
	t.brief.UntilDeadline, t.brief.BreakTies, t.brief.Improved = false, false, nil
	t.brief.StallLimit = cmp.Or(f.StallLimit, 100*portfolio.KiloWork)
	relaxed := t.relaxation(ctx, root)
	if relaxed.Verdict == sat.Unsatisfiable || relaxed.TooLarge {
		return relaxed
	}
	t.spent += relaxed.Spent
	t.brief.Effort = cmp.Or(f.Effort, 2*portfolio.MegaWork+4*relaxed.Spent)
	t.try(ctx, root.Round(roster.Hint{}))
	t.expand(ctx, root, relaxed, relaxed.LowerBound)
	t.explore(ctx, false)
	t.finish(ctx)
	if f.UntilDeadline {
		t.explore(ctx, true)
	}
	found := t.best
	found.Spent, found.Core = t.spent, nil
	if bound, ok := t.bound(); ok {
		found.LowerBound = bound
	} else {
		found.Verdict, found.blamed = sat.Unsatisfiable, slices.Clip(t.blamed)
	}
	return found
}

func (t *tree) relaxation(ctx context.Context, choice *roster.Choice) finding {
	r := choice.Roster()
	if r == nil {
		return finding{}
	}
	return t.brief.run(ctx, r, nil, nil)
}

func (t *tree) better(a, b model.Cost) bool { return ground.Better(a, b, t.Objectives) }

// promising reports whether a choice with that bound may have a better plan.
func (t *tree) promising(bound model.Cost) bool {
	return t.best.Verdict != sat.Satisfiable || t.better(bound, t.best.Cost)
}

// explore takes the node with the lowest bound, and of equal ones the last, until none is left or it stalls.
func (t *tree) explore(ctx context.Context, patient bool) {
	for !clock.Expired(ctx) && (patient || !t.stalled()) {
		t.open = slices.DeleteFunc(t.open, func(n node) bool { return !t.promising(n.bound) })
		if len(t.open) == 0 {
			return
		}
		at := len(t.open) - 1
		for i := range slices.Backward(t.open) {
			if t.better(t.open[i].bound, t.open[at].bound) {
				at = i
			}
		}
		next := t.open[at]
		t.open = slices.Delete(t.open, at, at+1)
		t.visit(ctx, next.choice(), next.bound)
	}
}

func (t *tree) stalled() bool {
	switch {
	case t.Effort > 0:
		return t.spent > 4*t.Effort
	case t.best.Verdict != sat.Satisfiable:
		return t.spent > 30*portfolio.MegaWork
	}
	return t.spent-t.improvedAt > 10*t.brief.StallLimit+t.improvedAt/2
}

func (t *tree) visit(ctx context.Context, choice *roster.Choice, bound model.Cost) {
	var found finding
	if choice.Exact() {
		found = t.try(ctx, choice)
	} else {
		found = t.relaxation(ctx, choice)
		t.charge(found)
	}
	if t.better(bound, found.LowerBound) {
		bound = found.LowerBound
	}
	switch {
	case found.Verdict == sat.Unsatisfiable:
		for _, constraint := range found.core() {
			if !slices.ContainsFunc(t.blamed, func(c ground.Constraint) bool { return c.ID == constraint.ID }) {
				t.blamed = append(t.blamed, constraint)
			}
		}
	case choice.Exact():
		t.unsettled[choice.String()] = bound
	default:
		t.expand(ctx, choice, found, bound)
	}
}

// expand rounds a node's relaxed plan, and opens its branches if that is not enough.
func (t *tree) expand(ctx context.Context, choice *roster.Choice, relaxed finding, bound model.Cost) {
	hints := []roster.Hint{{Plan: relaxed.plan, Lead: t.nodes}, {Plan: relaxed.plan, Lead: t.nodes, Moves: t.moves}}
	for lead := 1; t.nodes == 0 && lead < choice.Leads(); lead++ {
		hints = slices.Insert(hints, lead, roster.Hint{Plan: relaxed.plan, Lead: lead})
	}
	t.nodes++
	for _, hint := range hints {
		if t.promising(bound) && !clock.Expired(ctx) {
			t.try(ctx, choice.Round(hint))
		}
	}
	for _, part := range slices.Backward(choice.Branches()) {
		t.open = append(t.open, node{part, bound})
	}
}

// try solves an exact choice, unless that was done, and keeps its plan if it is the best.
func (t *tree) try(ctx context.Context, choice *roster.Choice) finding {
	key := choice.String()
	if found, ok := t.tried[key]; ok {
		return found
	}
	found := finding{}
	found.Verdict = sat.Unsatisfiable
	if r := choice.Roster(); r != nil {
		found = t.brief.run(ctx, r, nil, nil)
		t.noteMoves(r.Problem.Previous, found.plan)
	}
	t.charge(found)
	if found.Verdict == sat.Satisfiable && t.promising(found.Cost) {
		t.best, t.bestChoice, t.improvedAt = found, choice, t.spent
		if cost := found.Cost; t.Improved != nil {
			t.Improved(&cost)
		}
	}
	// A tree may try thousands, so their problems and plans are let go.
	found.blamed, found.Core, found.Best, found.g, found.plan = found.core(), nil, nil, nil, nil
	t.tried[key] = found
	return found
}

// charge counts a run's effort, and that of grounding its problem.
func (t *tree) charge(found finding) {
	if t.spent += found.Spent + 200; found.g != nil {
		t.spent += 5 * int64(int(found.g.Units)+len(found.g.Hosts)+len(found.g.Rules))
	}
}

func (t *tree) noteMoves(previous, plan *model.Plan) {
	if plan == nil {
		return
	}
	homes := make(map[string]string, len(previous.Units))
	for _, unit := range previous.Units {
		homes[unit.Name()] = unit.Host
	}
	for _, unit := range plan.Units {
		if home, ok := homes[unit.Name()]; ok && home != unit.Host {
			t.moves[unit.Name()]++
		}
	}
}

// finish gives the best choice the run that a problem with no choice gets.
func (t *tree) finish(ctx context.Context) {
	if t.best.plan == nil || !t.BreakTies && !t.better(t.best.LowerBound, t.best.Cost) {
		return
	}
	found := t.run(ctx, t.bestChoice.Roster(), nil, t.best.plan)
	if found.plan == nil || t.better(t.best.Cost, found.Cost) {
		return
	}
	if bound, ok := t.unsettled[t.bestChoice.String()]; ok && t.better(bound, found.LowerBound) {
		t.unsettled[t.bestChoice.String()] = found.LowerBound
	}
	t.best = found
}

// bound is the least cost that any choice may have, unless all were refuted.
func (t *tree) bound() (model.Cost, bool) {
	bounds := slices.Collect(maps.Values(t.unsettled))
	for _, n := range t.open {
		bounds = append(bounds, n.bound)
	}
	if t.best.Verdict == sat.Satisfiable {
		bounds = append(bounds, t.best.Cost)
	}
	if len(bounds) == 0 {
		return model.Cost{}, false
	}
	least, proven := bounds[0], model.Cost{}
	for _, bound := range bounds {
		if t.better(bound, least) {
			least = bound
		}
	}
	// Past the first gap, it says nothing of plans that are worse than it before.
	for _, objective := range t.Objectives {
		if proven = proven.With(objective, least.Of(objective)); least.Of(objective) < t.best.Cost.Of(objective) {
			break
		}
	}
	return proven, true
}
