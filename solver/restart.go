package solver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/portfolio"
	"github.com/berth-planner/berth/solver/internal/search"
)

// prepareSearch sets up the one search in which every loss is tried first.
func (d *drill) prepareSearch(ctx context.Context, plan *model.Plan) {
	r := roster.New(&d.running, plan)
	d.g, d.hosts = ground.FromRoster(r), map[string]int32{}
	s := search.New(d.g, search.Options{Objectives: []model.Objective{model.Moves, model.Penalty}, Seed: d.options.Seed, Start: d.g.Locate(r, plan)})
	s.Run(ctx, 0, model.Cost{})
	if cost, found := s.Cost(); !found || cost.Moves > 0 {
		return
	}
	d.search, d.rescorer = s, verify.NewRescorer(&d.running, plan)
	for _, unit := range d.g.RosterUnits {
		name := r.Name(unit)
		slash := strings.LastIndexByte(name, '/')
		isStated := func(m int32) bool { return d.census.All[m].Rule != nil && d.census.All[m].Planned > 0 }
		d.names, d.guarded = append(d.names, name), append(d.guarded, slices.ContainsFunc(d.census.Of(name[:slash], name[slash+1:]), isStated))
	}
	for h, host := range d.g.Hosts {
		d.hosts[host.Source.Name] = int32(h)
	}
}

// restartQuickly reinserts the lost units in the shared search.
func (d *drill) restartQuickly(ctx context.Context, names []string, loss *model.Loss) {
	var lost []int32
	isDead := setOf(loss.Units)
	for _, name := range names {
		if h, usable := d.hosts[name]; usable {
			lost = append(lost, h)
		}
	}
	_ = ctx
	d.search.Evacuate(ctx, lost, func(units map[int32]int32) bool {
		moved := make(map[string]string, len(units))
		for unit, host := range units {
			if int(unit) >= len(d.names) {
				continue
			}
			// Only a replan can tell whether such a unit may go down to make room.
			if d.guarded[unit] && !isDead[d.names[unit]] {
				return false
			}
			moved[d.names[unit]] = d.g.Hosts[host].Source.Name
		}
		cost, holds := d.rescorer.After(names, moved)
		if !holds {
			return false
		}
		// Each lost unit that remains has to move, so those moves alone are the fewest.
		forced := 0
		for _, unit := range loss.Units {
			if _, ok := moved[unit]; ok {
				forced++
			}
		}
		lowerBound := model.Cost{Moves: int64(forced)}
		if loss.Moves, loss.Restart = int(cost.Moves), model.Optimal; ground.Better(lowerBound, cost, d.options.Objectives) {
			loss.Restart = model.Feasible
		}
		return true
	})
}

// replan solves for one loss from the start, as `solve --previous` would with its hosts down.
func (d *drill) replan(ctx context.Context, lost domain, loss *model.Loss) {
	// A hundred conflicts say little more than the first few.
	const mostRemedies, mostConflicts = 3, 100
	options, depth := d.options, statusOnly
	switch {
	case d.isGate:
		options.Objectives = nil
	case d.explained < mostRemedies:
		depth = withRemediesBarRepair
	case d.explained < mostConflicts:
		depth = withConflict
	}
	plan := solve
	if len(d.running.Availability) > 0 { // the defaults bar no plan
		plan = inSafeOrder
	}
	outcome := solveWithout(ctx, &d.running, lost, options, depth, plan)
	loss.Restart, loss.Moves = outcome.Status, int(cmp.Or(outcome.Cost, &model.Cost{}).Moves)
	if loss.Conflict = outcome.Conflict; loss.Conflict != nil {
		d.explained++
	}
}

// inSafeOrder is the [planner] that takes only plans which have steps.
func inSafeOrder(ctx context.Context, r *roster.Roster, options portfolio.Options, depth depth) *model.Outcome {
	return arrange(ctx, r, options, depth, solve)
}

// listPending finds who must wait after a loss that has no plan, and reports whether it did.
func (d *drill) listPending(ctx context.Context, lost domain, loss *model.Loss) (isSettled bool) {
	options := d.options
	options.Objectives, options.Effort = nil, 300*portfolio.KiloWork+60*int64(len(d.roster.Units))
	inPart := func(ctx context.Context, r *roster.Roster, options portfolio.Options, _ depth) *model.Outcome {
		a := &arrangement{Roster: r, minimums: availability.New(r)}
		if conflict := a.imply(); conflict != nil {
			return &model.Outcome{Status: model.Infeasible}
		}
		var refuted finding
		refuted.Verdict = sat.Unsatisfiable
		return solveInPart(ctx, a.with(nil), options, statusOnly, refuted, false)
	}
	// A loss can break a spread or an affinity so that no waiting mends it. Then those that run are left as they are.
	lenient, differs := d.running, false
	lenient.Rules = slices.Clone(lenient.Rules)
	for i := range lenient.Rules {
		if rule := &lenient.Rules[i]; rule.Weight == 0 && !rule.OnArrival && (rule.Kind == model.Spread || rule.Kind == model.Beside || rule.Kind == model.Together) {
			rule.OnArrival, differs = true, true
		}
	}
	limited := ctx
	if differs {
		var cancel context.CancelFunc
		limited, cancel = share(ctx, 0.5)
		defer cancel()
	}
	outcome := solveWithout(limited, &d.running, lost, options, statusOnly, inPart)
	if outcome.Plan == nil && differs {
		outcome = solveWithout(ctx, &lenient, lost, options, statusOnly, inPart)
	}
	for _, unit := range cmp.Or(outcome.Plan, &model.Plan{}).Pending {
		loss.Pending = append(loss.Pending, unit.Name())
	}
	waits := setOf(loss.Pending)
	loss.LeftBehind = slices.DeleteFunc(loss.LeftBehind, func(unit string) bool { return waits[unit] })
	return outcome.Status != model.Unknown
}

// solveWithout plans with a domain's hosts dead.
func solveWithout(ctx context.Context, problem *model.Problem, lost domain, options portfolio.Options, depth depth, plan planner) *model.Outcome {
	after := *problem
	after.Hosts = slices.Clone(after.Hosts)
	for _, h := range lost.hosts {
		after.Hosts[h].State, after.Hosts[h].Draining = model.Down, false
	}
	var diags diag.List
	r := roster.Check(&after, &diags)
	// A `to` item or a rule may name a unit that exists only on a lost host.
	if i := slices.IndexFunc(diags.Items, func(d model.Diagnostic) bool { return d.Severity == model.Error }); i >= 0 {
		missing := diags.Items[i]
		return &model.Outcome{Status: model.Infeasible,
			Conflict: &model.Conflict{Minimal: true, Members: []model.Culprit{{ID: missing.Code, At: missing.At, Text: missing.Text}}}}
	}
	return plan(ctx, r, options, depth)
}
