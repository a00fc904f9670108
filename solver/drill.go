package solver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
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
		if outcome = freshPlan(ctx, problem, options); outcome.Plan == nil {
			return outcome
		}
	} else if outcome = Check(ctx, problem, plan); outcome.Status == model.Invalid {
		return outcome
	}
	outcome.Losses = newDrill(ctx, problem, outcome, options.portfolio()).run(ctx, domainsOf(problem, scope), options.Progress)
	has := func(verdict model.Verdict) bool {
		return slices.ContainsFunc(outcome.Losses, func(loss model.Loss) bool { return loss.Verdict == verdict })
	}
	switch {
	case outcome.Status == model.Broken, has(model.Fails), has(model.Degraded) && !problem.MayDegrade:
		outcome.Status = model.Broken
	case has(model.Unsettled) && !problem.MayDegrade:
		outcome.Status = model.Unknown
	default:
		outcome.Status = model.Valid
	}
	return outcome
}

// freshPlan solves for a plan to ask about, and leaves time for the question.
func freshPlan(ctx context.Context, problem *model.Problem, options Options) *model.Outcome {
	options.Patient = false
	outcome := Solve(ctx, problem, options)
	if outcome.Plan != nil {
		outcome.Bound, outcome.Changes, outcome.Plan.Steps = nil, nil, nil
	}
	return outcome
}

// runningAs gives the problem once a plan has been carried out.
func runningAs(problem *model.Problem, plan *model.Plan) model.Problem {
	running := *problem
	running.Previous, running.Retired, running.Survive = plan, nil, ""
	running.Applications = slices.Clone(running.Applications)
	for i := range running.Applications {
		running.Applications[i].Renewed = false
	}
	return running
}

// domain is hosts that fail together.
type domain struct {
	scope, name string
	hosts       []int // in the problem
	// managers counts those that are up without it, and noManagers says that they are too few.
	managers   int
	noManagers bool
}

func (d domain) String() string {
	switch {
	case d.name == "":
		return "the hosts with no " + d.scope
	case d.scope == "host":
		return d.name
	}
	return d.scope + " " + d.name
}

// domainsOf groups the hosts that can hold a unit or are running managers, in the inventory's order.
func domainsOf(problem *model.Problem, scope string) (domains []domain) {
	index, isManager, up := map[string]int{}, setOf(problem.Managers), 0
	for h := range problem.Hosts {
		host := &problem.Hosts[h]
		manages := isManager[host.Name] && host.Runs()
		if host.State == model.Down && !manages {
			continue
		}
		name := host.Domain(scope)
		if _, ok := index[name]; !ok {
			index[name], domains = len(domains), append(domains, domain{scope: scope, name: name})
		}
		d := &domains[index[name]]
		if d.hosts = append(d.hosts, h); manages {
			d.managers, up = d.managers-1, up+1
		}
	}
	for i := range domains {
		domains[i].managers += up
		domains[i].noManagers = len(problem.Managers) > 0 && 2*domains[i].managers <= len(problem.Managers)
	}
	return domains
}

func managersCulprit(problem *model.Problem, lost domain) model.Culprit {
	return model.Culprit{ID: managersID, At: problem.Hosts[lost.hosts[0]].At, Text: "more than half of the managers must be up for anything to restart",
		Detail: fmt.Sprintf("without %s, %d of %s %s up", lost, lost.managers, phrase.Count(len(problem.Managers), "manager"), phrase.Agree(lost.managers != 1, "is", "are"))}
}

// drill is the work that the losses share.
type drill struct {
	running model.Problem // with the plan as its previous one
	options portfolio.Options
	roster  *roster.Roster
	census  *availability.Census
	data    dataRules
	// isGate asks only whether all can restart: it ends at the first loss that cannot, and explains none.
	isGate    bool
	explained int
	// setUp is how long this took to make, which is also the least that a replan takes.
	setUp time.Duration

	// The quick way, for a plan that holds: a search that starts from it.
	g        *ground.Problem
	search   *search.Search
	rescorer *verify.Rescorer
	names    []string // of g's units
	hosts    map[string]int32
}

func newDrill(ctx context.Context, problem *model.Problem, outcome *model.Outcome, options portfolio.Options) *drill {
	plan, start := outcome.Plan, time.Now()
	d := &drill{running: runningAs(problem, plan), options: options}
	defer func() { d.setUp = time.Since(start) }()

	d.options.UntilDeadline, d.options.BreakTies, d.options.Improved, d.options.StallLimit = false, false, nil, 50*portfolio.KiloWork
	d.roster = roster.New(&d.running, nil)
	d.census, d.data = availability.NewCensus(d.roster, plan), newDataRules(d.roster)
	if len(problem.Availability) > 0 {
		stays, _ := frozen(d.roster, d.census.Minimums)
		d.running.Rules = slices.Concat(d.running.Rules, stays)
	}
	if outcome.Status != model.Broken && len(plan.Pending) == 0 && !options.OnlySAT {
		d.prepareSearch(ctx, plan)
	}
	return d
}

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
		d.names = append(d.names, r.Name(unit))
	}
	for h, host := range d.g.Hosts {
		d.hosts[host.Source.Name] = int32(h)
	}
}

// run tries every loss the quick way. The rest then share the time that is left,
// and do so again while that gives them much more than they had.
func (d *drill) run(ctx context.Context, domains []domain, progress func(Progress)) []model.Loss {
	losses, done := make([]model.Loss, len(domains)), 0
	var open []int
	note := func(i int) (goOn bool) {
		if losses[i].Verdict = verdictOf(&losses[i]); losses[i].Restart == model.Unknown {
			open = append(open, i)
		} else {
			done++
		}
		if progress != nil {
			progress(Progress{Done: done, Total: len(domains)})
		}
		return !d.isGate || losses[i].Restart != model.Infeasible
	}
	for i, lost := range domains {
		if losses[i] = d.lose(ctx, lost, len(domains)-i); !note(i) {
			return losses
		}
	}
	for before := time.Duration(0); len(open) > 0 && !clock.Expired(ctx); {
		turn := open
		if d.allowance(ctx, len(turn)) <= 2*before {
			break
		}
		before, open = d.allowance(ctx, len(turn)), nil
		for n, i := range turn {
			if clock.Expired(ctx) {
				break
			}
			limited, cancel := context.WithTimeout(ctx, d.allowance(ctx, len(turn)-n))
			d.replan(limited, domains[i], &losses[i])
			if cancel(); !note(i) {
				return losses
			}
		}
	}
	return losses
}

// allowance is the time for one of so many losses. With less than a few times the set-up, none would get anywhere.
func (d *drill) allowance(ctx context.Context, losses int) time.Duration {
	const ample = 1000 * time.Hour
	deadline, limited := ctx.Deadline()
	if !limited {
		return ample
	}
	return max(time.Until(deadline)/time.Duration(losses), 3*d.setUp)
}

func verdictOf(loss *model.Loss) model.Verdict {
	switch {
	case loss.Outage != nil || loss.NoQuorum != nil:
		return model.Fails
	case loss.Restart == model.Infeasible:
		return model.Degraded
	case loss.Restart == model.Unknown:
		return model.Unsettled
	}
	return model.Survives
}

// lose says what dies with a domain, and tries the quick way to restart it. left counts the losses that have yet to be tried.
func (d *drill) lose(ctx context.Context, lost domain, left int) model.Loss {
	loss := model.Loss{Lost: lost.name, Restart: model.Unknown}
	var hosts []string
	for _, h := range lost.hosts {
		hosts = append(hosts, d.running.Hosts[h].Name)
	}
	var units []*model.Unit
	units, loss.Outage, loss.NoQuorum = d.census.Lose(hosts)
	for _, unit := range units {
		loss.Units = append(loss.Units, unit.Name())
		if lost.noManagers && d.restarts(unit) {
			loss.Pending = append(loss.Pending, unit.Name())
		} else if d.data.of(unit) != nil && d.restarts(unit) {
			loss.LeftBehind = append(loss.LeftBehind, unit.Name())
		}
	}
	if lost.noManagers {
		loss.NoManagers, loss.Restart = true, model.Infeasible
		loss.Conflict = &model.Conflict{Minimal: true, Members: []model.Culprit{managersCulprit(&d.running, lost)}}
	} else if d.search != nil && !clock.Expired(ctx) {
		limited, cancel := context.WithTimeout(ctx, d.allowance(ctx, left))
		defer cancel()
		d.restartQuickly(limited, hosts, &loss)
	}
	return loss
}

// restarts reports whether a lost unit is wanted elsewhere, and does not just go with its host.
func (d *drill) restarts(unit *model.Unit) bool {
	app, known := d.roster.Index.Find(unit.Application)
	return known && !d.running.Applications[app].Global && !d.running.Applications[app].Staged
}

// restartQuickly reinserts the lost units in the shared search.
func (d *drill) restartQuickly(ctx context.Context, names []string, loss *model.Loss) {
	var lost []int32
	for _, name := range names {
		if h, usable := d.hosts[name]; usable {
			lost = append(lost, h)
		}
	}
	_ = ctx
	d.search.Evacuate(lost, func(units map[int32]int32) bool {
		moved := make(map[string]string, len(units))
		for unit, host := range units {
			if int(unit) < len(d.names) {
				moved[d.names[unit]] = d.g.Hosts[host].Source.Name
			}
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
	outcome := solveWithout(ctx, &d.running, lost, options, depth, solve)
	loss.Restart, loss.Moves = outcome.Status, int(cmp.Or(outcome.Cost, &model.Cost{}).Moves)
	if loss.Conflict = outcome.Conflict; loss.Conflict != nil {
		d.explained++
	}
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
