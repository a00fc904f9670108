package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/portfolio"
	"github.com/berth-planner/berth/solver/internal/search"
)

// Drill loses each domain of a scope in turn ("host", "zone" or a host label),
// and says what dies with it and whether everything can restart elsewhere. A nil
// plan is solved for first.
func Drill(ctx context.Context, problem *model.Problem, plan *model.Plan, scope string, options Options) *model.Outcome {
	if refusal := options.refusal(); refusal != nil {
		return refusal
	}
	if !slices.Contains(roster.Scopes(problem), scope) {
		return misuse("no host has the label %q", scope)
	}
	var outcome *model.Outcome
	if plan == nil {
		// The losses need time too.
		first := options
		first.Patient = false
		if outcome = Solve(ctx, problem, first); outcome.Plan == nil {
			return outcome
		}
	} else if outcome = Check(ctx, problem, plan); outcome.Status == model.Invalid {
		return outcome
	}
	d := newDrill(ctx, problem, outcome, options)
	domains := d.domains(scope)
	status := model.Valid
	for i, hosts := range domains {
		if options.Progress != nil {
			options.Progress(Progress{Done: i, Total: len(domains)})
		}
		loss := d.lose(ctx, hosts)
		loss.Lost = problem.Hosts[hosts[0]].Domain(scope)
		outcome.Losses = append(outcome.Losses, loss)
		if loss.Outage != nil || loss.NoQuorum != nil || loss.Restart == model.Infeasible {
			status = model.Broken
		} else if loss.Restart == model.Unknown && status == model.Valid {
			status = model.Unknown
		}
	}
	if outcome.Status != model.Broken {
		outcome.Status = status
	}
	outcome.Bound, outcome.Changes = nil, nil
	return outcome
}

// drill is the work that the losses share.
type drill struct {
	running   model.Problem // with the plan as its previous one
	options   portfolio.Options
	unitsOn   map[string][]*model.Unit
	sizes     map[string]int
	explained int

	// The quick way, for a plan that holds: a search that starts from it.
	g        *ground.Problem
	search   *search.Search
	rescorer *verify.Rescorer
	names    []string // of g's units
	hosts    map[string]int32
}

func newDrill(ctx context.Context, problem *model.Problem, outcome *model.Outcome, options Options) *drill {
	plan := outcome.Plan
	d := &drill{running: *problem, options: options.portfolio(), unitsOn: map[string][]*model.Unit{}, sizes: map[string]int{}}
	d.running.Previous, d.running.Retired = plan, nil
	d.options.UntilDeadline, d.options.BreakTies, d.options.Improved = false, false, nil
	for i := range plan.Units {
		unit := &plan.Units[i]
		d.unitsOn[unit.Host] = append(d.unitsOn[unit.Host], unit)
		d.sizes[unit.Application]++
	}
	if outcome.Status == model.Broken || options.Engine == SAT {
		return d
	}
	r := roster.New(&d.running, plan)
	d.g, d.hosts = ground.FromRoster(r), map[string]int32{}
	s := search.New(d.g, search.Options{Objectives: []model.Objective{model.Moves, model.Penalty}, Seed: options.Seed, Start: d.g.Locate(r, plan)})
	s.Run(ctx, 0, model.Cost{})
	if cost, found := s.Cost(); !found || cost.Moves > 0 {
		return d
	}
	d.search, d.rescorer = s, verify.NewRescorer(&d.running, plan)
	for _, seat := range d.g.RosterUnits {
		d.names = append(d.names, r.Name(seat))
	}
	for h, host := range d.g.Hosts {
		d.hosts[host.Source.Name] = int32(h)
	}
	return d
}

// domains groups the hosts that are not down, in the inventory's order.
func (d *drill) domains(scope string) (domains [][]int) {
	index := map[string]int{}
	for h := range d.running.Hosts {
		host := &d.running.Hosts[h]
		if host.State == model.Down {
			continue
		}
		if _, ok := index[host.Domain(scope)]; !ok {
			index[host.Domain(scope)], domains = len(domains), append(domains, nil)
		}
		domains[index[host.Domain(scope)]] = append(domains[index[host.Domain(scope)]], h)
	}
	return domains
}

func (d *drill) lose(ctx context.Context, hosts []int) (loss model.Loss) {
	var names []string
	dead := map[string]int{}
	for _, h := range hosts {
		names = append(names, d.running.Hosts[h].Name)
		for _, unit := range d.unitsOn[d.running.Hosts[h].Name] {
			loss.Units = append(loss.Units, unit.Name())
			dead[unit.Application]++
		}
	}
	for app, lost := range dead {
		if size := d.sizes[app]; lost == size {
			loss.Outage = append(loss.Outage, app)
		} else if size >= 3 && 2*(size-lost) <= size {
			loss.NoQuorum = append(loss.NoQuorum, app)
		}
	}
	slices.Sort(loss.Outage)
	slices.Sort(loss.NoQuorum)
	switch {
	case clock.Expired(ctx):
		loss.Restart = model.Unknown
	case !d.restartQuickly(names, &loss):
		d.replan(ctx, hosts, &loss)
	}
	return loss
}

// restartQuickly reinserts the lost units in the shared search.
func (d *drill) restartQuickly(names []string, loss *model.Loss) bool {
	if d.search == nil {
		return false
	}
	lost := make([]int32, len(names))
	for i, name := range names {
		lost[i] = d.hosts[name]
	}
	return d.search.Evacuate(lost, func(units map[int32]int32) bool {
		moved := make(map[string]string, len(units))
		for unit, host := range units {
			if int(unit) < len(d.names) {
				moved[d.names[unit]] = d.g.Hosts[host].Source.Name
			}
		}
		cost, holds := d.rescorer.After(names, moved)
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
		return holds
	})
}

func (d *drill) replan(ctx context.Context, hosts []int, loss *model.Loss) {
	// A hundred conflicts say little more than the first few.
	const mostRemedies, mostConflicts = 3, 100
	after, options := d.running, d.options
	after.Hosts = slices.Clone(after.Hosts)
	for _, h := range hosts {
		after.Hosts[h].State = model.Down
	}
	depth := statusOnly
	if d.explained < mostRemedies {
		depth = withRemediesBarRepair
	} else if d.explained < mostConflicts {
		depth = withConflict
	}
	options.StallLimit = 50 * portfolio.KiloWork
	var diags diag.List
	r := roster.Check(&after, &diags)
	// A `to` item or a rule may name a unit that exists only on a lost host.
	if i := slices.IndexFunc(diags.Items, func(d model.Diagnostic) bool { return d.Severity == model.Error }); i >= 0 {
		missing := diags.Items[i]
		loss.Restart = model.Infeasible
		loss.Conflict = &model.Conflict{Minimal: true, Members: []model.Culprit{{ID: missing.Code, At: missing.At, Text: missing.Text}}}
		return
	}
	outcome := solve(ctx, r, options, depth)
	loss.Restart, loss.Moves = outcome.Status, int(cmp.Or(outcome.Cost, &model.Cost{}).Moves)
	if loss.Conflict = outcome.Conflict; loss.Conflict != nil {
		d.explained++
	}
}
