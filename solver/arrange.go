package solver

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/parallel"
	"github.com/berth-planner/berth/solver/internal/portfolio"
	"github.com/berth-planner/berth/solver/internal/steps"
)

// planner finds where a roster's units go, with no regard for minimums.
type planner func(context.Context, *roster.Roster, portfolio.Options, depth) *model.Outcome

// arrangement is the search for a plan that can be reached in safe steps, and
// that survives what the problem says it must.
type arrangement struct {
	*roster.Roster
	minimums *availability.Minimums
	options  portfolio.Options
	plan     planner
	// implied are the rules that the minimums set on any such plan.
	implied []model.Rule
	// tied are the units that stay only because `to` ties them, by the id of their minimum.
	tied map[string][]int32
}

// arrange plans under the rules that the minimums imply, and puts the changes in
// steps. If that plan will not do, it looks for another.
func arrange(ctx context.Context, r *roster.Roster, options portfolio.Options, depth depth, plan planner) *model.Outcome {
	if r.Problem.Previous == nil && r.Problem.Survive == "" {
		return plan(ctx, r, options, depth)
	}
	a := &arrangement{Roster: r, minimums: availability.New(r), options: options, plan: plan}
	outcome := &model.Outcome{Status: model.Infeasible, Conflict: a.imply()}
	if outcome.Conflict == nil {
		outcome = a.search(ctx, depth)
	}
	if outcome.Conflict != nil {
		a.blameTies(outcome.Conflict)
	}
	if outcome.Status == model.Infeasible && depth == withRemedies {
		outcome.Conflict.Remedies = append(outcome.Conflict.Remedies, a.remedies(ctx, outcome.Conflict)...)
	}
	return outcome
}

// share gives some of the time that is left.
func share(ctx context.Context, fraction float64) (context.Context, context.CancelFunc) {
	return clock.Sooner(ctx, time.Duration((1-fraction)*float64(clock.Left(ctx))))
}

func (a *arrangement) search(ctx context.Context, depth depth) *model.Outcome {
	// A first plan may use all its time to improve, and yet be turned down.
	fraction := 1.0
	if a.options.UntilDeadline && a.Problem.Survive != "" && !a.Problem.MayDegrade {
		fraction = 0.5
	} else if a.options.UntilDeadline && len(a.Problem.Availability) > 0 {
		fraction = 0.8
	}
	limited, cancel := share(ctx, fraction)
	defer cancel()
	first := a.plan(limited, a.with(nil), a.options, depth)
	if first.Plan == nil {
		return first
	}
	vetted := *first
	outcome, branches := a.vet(ctx, &vetted, depth)
	if branches == nil {
		return outcome
	}
	other := a.another(ctx, first, branches)
	if other == nil {
		return outcome
	}
	// Only the first plan's bounds hold for every plan.
	if other.Status, other.Bound, other.Conflict = first.Status, first.Bound, first.Conflict; first.Status == model.Optimal && a.costsMore(other, first) {
		other.Status = model.Feasible
	}
	return other
}

func (a *arrangement) costsMore(outcome, than *model.Outcome) bool {
	return ground.Better(*than.Cost, *outcome.Cost, a.options.Objectives)
}

// another searches breadth first for a plan that will do. Each branch is rules that exclude one that did not.
func (a *arrangement) another(ctx context.Context, first *model.Outcome, branches [][]model.Rule) (best *model.Outcome) {
	options := a.options
	options.UntilDeadline, options.Improved, options.StallLimit = false, nil, 200*portfolio.KiloWork
	options.Effort = 2*portfolio.MegaWork + 20*int64(len(a.Units))
	tries := max(4, min(60, 200_000/(len(a.Units)+len(a.Problem.Hosts))))
	for len(branches) > 0 && best == nil {
		var deeper [][]model.Rule
		for _, rules := range branches {
			if tries--; tries < 0 || clock.Expired(ctx) || best != nil && !a.costsMore(best, first) {
				return best
			}
			outcome := a.plan(ctx, a.with(rules), options, statusOnly)
			if outcome.Plan == nil || len(outcome.Plan.Pending) > len(first.Plan.Pending) || !a.rescore(outcome) || best != nil && !a.costsMore(best, outcome) {
				continue
			}
			outcome, more := a.vet(ctx, outcome, statusOnly)
			if outcome.Plan != nil && outcome.Status != model.Broken {
				best = outcome
			}
			for _, branch := range more {
				deeper = append(deeper, slices.Concat(rules, branch))
			}
		}
		branches = deeper
	}
	return best
}

// rescore judges a plan without the rules that excluded others. As host rules they also
// change which domains a spread compares, and where a `units: all` application runs.
func (a *arrangement) rescore(outcome *model.Outcome) (holds bool) {
	cost, violations := verify.Plan(a.Problem, outcome.Plan)
	outcome.Cost, outcome.Violations = &cost, violations
	return !slices.ContainsFunc(violations, isHard)
}

// with gives the roster under the implied rules and some more.
func (a *arrangement) with(rules []model.Rule) *roster.Roster {
	if len(a.implied)+len(rules) == 0 {
		return a.Roster
	}
	problem := *a.Problem
	problem.Rules = slices.Concat(problem.Rules, a.implied, rules)
	return roster.New(&problem, nil)
}

// vet gives the answer for a plan. If that is a refusal which another plan
// might avoid, it also gives ways to exclude this one.
func (a *arrangement) vet(ctx context.Context, outcome *model.Outcome, depth depth) (*model.Outcome, [][]model.Rule) {
	if a.Problem.Survive != "" {
		if refusal, branches := a.rehearse(ctx, outcome, depth); refusal != nil {
			return refusal, branches
		}
	}
	if a.Problem.Previous == nil {
		return outcome, nil
	}
	return a.order(ctx, outcome)
}

// order adds the changes and their steps to an outcome.
func (a *arrangement) order(ctx context.Context, outcome *model.Outcome) (*model.Outcome, [][]model.Rule) {
	var diags diag.List
	defer func() { outcome.Diagnostics = append(outcome.Diagnostics, diags.Items...) }()
	plan, pairs := outcome.Plan, pair(a.Problem.Previous, outcome.Plan)
	if outcome.Changes = newDiffer(a.Roster, pairs).changes(plan, &diags); outcome.Changes == nil {
		plan.Steps = [][]model.Change{}
		return outcome, nil
	}
	defer instrument.Phase(ctx, "ordering")()
	var sequence [][]model.Change
	var deadlock *steps.Deadlock
	var replay func([][]model.Change) error
	parallel.Both(func() {
		r, minimums := a.Roster, a.minimums
		// A rule may count units by key, and the plan may have kept others than the roster.
		if len(a.Problem.Availability) > 0 && (len(r.Pools) > 0 || !r.Choice().Exact()) {
			r = roster.New(a.Problem, &model.Plan{Units: slices.Concat(plan.Units, plan.Pending)})
			minimums = availability.New(r)
		}
		sequence, deadlock = steps.Order(ctx, r, minimums, plan, pairs)
	}, func() { replay = verify.Replayer(a.Problem, plan) })
	if plan.Steps = sequence; deadlock != nil {
		outcome.Status, outcome.Violations = model.Broken, append(violationsOf(deadlock), outcome.Violations...)
		return outcome, a.avoid(deadlock.Units)
	}
	if err := replay(sequence); err != nil {
		return solverFault("its steps are not safe: " + err.Error()), nil
	}
	outcome.Changes = inStepOrder(outcome.Changes, plan.Steps)
	warnOfShortfalls(plan.Steps, &diags)
	return outcome, nil
}

// solverFault is the answer when the checker turns down what the engines found.
func solverFault(fault string) *model.Outcome {
	return &model.Outcome{Status: model.Unknown, Diagnostics: []model.Diagnostic{{
		Severity: model.Warning, Code: "solver-fault", Text: "berth found a fault of its own, and gives no plan: " + fault}}}
}

func violationsOf(deadlock *steps.Deadlock) (violations []model.Violation) {
	const shown, listed = 4, 50
	var names []string
	for _, unit := range deadlock.Units[:min(len(deadlock.Units), listed)] {
		names = append(names, unit.Name())
	}
	for _, m := range deadlock.Minimums {
		culprit := m.Culprit(m.Planned)
		violations = append(violations, model.Violation{ID: m.ID, At: m.At, Count: 1, Units: names,
			Text: fmt.Sprintf("%s, but berth found no order that allows that for the %s to %s", culprit.Text,
				phrase.Agree(len(names) > 1, "change", "changes"), phrase.List(names, shown))})
	}
	return violations
}

// avoid gives ways to keep units out of a deadlock: all stay, all go elsewhere, or one does.
func (a *arrangement) avoid(units []steps.Unit) (branches [][]model.Rule) {
	const mostBranches = 6
	var stay, elsewhere []model.Rule
	for _, unit := range units {
		if unit.New == nil || unit.New.Host == "" || !isPlaced(a.Roster, unit.New) {
			continue
		}
		elsewhere = append(elsewhere, keepOff(unit.New, model.Names(unit.New.Host)))
		if unit.Old != nil {
			stay = append(stay, model.Rule{ID: excluded, Kind: model.Stay, Scope: "host", Units: model.Names(unit.Name())})
		}
	}
	if len(elsewhere) > 1 {
		branches = append(branches, stay, elsewhere)
	}
	for i := range min(len(elsewhere), mostBranches) {
		branches = append(branches, elsewhere[i:i+1])
	}
	return slices.DeleteFunc(branches, func(rules []model.Rule) bool { return rules == nil })
}

// isPlaced reports whether the plan chooses a unit's host. The others come and go with theirs.
func isPlaced(r *roster.Roster, unit *model.Unit) bool {
	app, known := r.Index.Find(unit.Application)
	return known && !r.Problem.Applications[app].Global && !r.Problem.Applications[app].Staged
}

// excluded is the id of the rules that exclude a plan. No answer shows it.
const excluded = "\x00excluded"

func keepOff(unit *model.Unit, hosts model.Selector) model.Rule {
	return model.Rule{ID: excluded, Kind: model.OffHosts, Units: model.Names(unit.Name()), Hosts: hosts}
}

func warnOfShortfalls(sequence [][]model.Change, diags *diag.List) {
	said := map[string]bool{}
	for i, step := range sequence {
		for _, action := range step {
			if action.Below != "" && !said[action.Below] {
				said[action.Below] = true
				diags.Warnf(model.Position{}, "below-minimum", "by default %s, but step %d takes down %s, as no order was found that keeps them; "+
					"state the minimum with an `available` rule to forbid or to accept this", action.Below, i+1, action.Unit)
			}
		}
	}
}
