package solver

import (
	"context"
	"slices"
	"time"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/clock"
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
		if outcome = freshPlan(ctx, problem, options); outcome.Plan == nil {
			return outcome
		}
	} else if outcome = Check(ctx, problem, plan); outcome.Status == model.Invalid {
		return outcome
	}
	d, domains := newDrill(ctx, problem, outcome, options.portfolio()), domainsOf(problem, scope)
	outcome.Losses = d.run(ctx, domains, options.Progress)

	switch {
	case outcome.Status == model.Broken, slices.ContainsFunc(outcome.Losses, d.fails):
		outcome.Status = model.Broken
	case !problem.MayDegrade && slices.ContainsFunc(outcome.Losses, func(loss model.Loss) bool { return loss.Verdict == model.Unsettled }):
		outcome.Status = model.Unknown
	default:
		if refusal, _ := d.doubt(ctx, domains); refusal != nil {
			refusal.Diagnostics = append(outcome.Diagnostics, refusal.Diagnostics...)
			return refusal
		}
		outcome.Status = model.Valid
	}
	return outcome
}

// freshPlan solves for a plan to ask about. Once it has one, it leaves half the time for the question.
func freshPlan(ctx context.Context, problem *model.Problem, options Options) *model.Outcome {
	half, release := share(ctx, 0.5)
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	report := options.Progress
	options.Patient, options.Progress = false, func(progress Progress) {
		if report != nil {
			report(progress)
		}
		// A plan that must survive has yet to be drilled.
		if progress.Cost != nil && problem.Survive == "" && clock.Expired(half) {
			cancel()
		}
	}
	outcome := Solve(ctx, problem, options)
	if outcome.Plan != nil {
		outcome.Bound, outcome.Changes, outcome.Plan.Steps = nil, nil, nil
	}
	return outcome
}

// runningAs gives the problem once a plan has been carried out.
func runningAs(problem *model.Problem, plan *model.Plan) model.Problem {
	running := *problem
	running.Previous, running.Retired, running.Survive, running.Partial = plan, nil, "", false
	running.Applications = slices.Clone(running.Applications)
	for i := range running.Applications {
		running.Applications[i].Renewed = false
	}
	return running
}

// drill is the work that the losses share.
type drill struct {
	running model.Problem // with the plan as its previous one
	options portfolio.Options
	roster  *roster.Roster
	census  *availability.Census
	data    dataRules
	// isGate asks only whether the drill passes: it ends at the first loss that does not, and explains none.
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
	// guarded says which of g's units a stated minimum counts.
	guarded []bool
}

func newDrill(ctx context.Context, problem *model.Problem, outcome *model.Outcome, options portfolio.Options) *drill {
	plan, start := outcome.Plan, time.Now()
	d := &drill{running: runningAs(problem, plan), options: options}
	defer func() { d.setUp = time.Since(start) }()

	d.options.UntilDeadline, d.options.BreakTies, d.options.Improved, d.options.StallLimit = false, false, nil, 50*portfolio.KiloWork
	d.roster = roster.New(&d.running, nil)
	d.census, d.data = availability.NewCensus(d.roster, plan), newDataRules(d.roster)

	holds := outcome.Status != model.Broken
	if len(plan.Pending) > 0 {
		var placed model.Problem
		if placed, holds = withoutPending(d.running, d.census.Minimums); holds {
			d.running = placed
		}
	}
	if holds && !options.OnlySAT {
		d.prepareSearch(ctx, d.running.Previous)
	}
	return d
}

// gate gives the first loss that fails the drill, or else one that it could not settle, or else Survives.
func (d *drill) gate(ctx context.Context, domains []domain) (domain, model.Verdict) {
	d.isGate = true
	losses := d.run(ctx, domains, nil)
	if i := slices.IndexFunc(losses, d.fails); i >= 0 {
		return domains[i], losses[i].Verdict
	}
	if i := slices.IndexFunc(losses, func(loss model.Loss) bool { return loss.Verdict != model.Survives }); i >= 0 && !d.running.MayDegrade {
		return domains[i], model.Unsettled
	}
	return domain{}, model.Survives
}

func (d *drill) fails(loss model.Loss) bool {
	return loss.Verdict == model.Fails || loss.Verdict == model.Degraded && !d.running.MayDegrade
}

// triesRestarts reports whether the answer depends on them.
func (d *drill) triesRestarts() bool { return !d.isGate || !d.running.MayDegrade }

// run tries every loss the quick way, and replans the rest. Who waits is found last,
// since no verdict depends on it.
func (d *drill) run(ctx context.Context, domains []domain, progress func(Progress)) []model.Loss {
	losses, done, failed := make([]model.Loss, len(domains)), 0, false
	note := func(i int) (isSettled bool) {
		losses[i].Verdict, isSettled = verdictOf(&losses[i]), losses[i].Restart != model.Unknown
		if isSettled {
			done++
		}
		if progress != nil {
			progress(Progress{Done: done, Total: len(domains)})
		}
		failed = failed || d.fails(losses[i])
		return isSettled
	}
	var open []int
	for i, lost := range domains {
		if losses[i] = d.lose(ctx, lost, len(domains)-i); !note(i) {
			open = append(open, i)
		}
		if d.isGate && (failed || i == len(domains)-1 && !d.triesRestarts()) {
			return losses
		}
	}
	d.takeTurns(ctx, open, func(ctx context.Context, i int) bool {
		if d.isGate && failed {
			return true
		}
		d.replan(ctx, domains[i], &losses[i])
		return note(i)
	})
	if !d.isGate {
		open = slices.DeleteFunc(open, func(i int) bool { return losses[i].Restart != model.Infeasible })
		d.takeTurns(ctx, open, func(ctx context.Context, i int) bool { return d.listPending(ctx, domains[i], &losses[i]) })
	}
	return losses
}

// takeTurns shares the time that is left between some losses, and again
// between those that are not settled while that gives them much more than they had.
func (d *drill) takeTurns(ctx context.Context, open []int, settle func(ctx context.Context, loss int) bool) {
	for before := time.Duration(0); len(open) > 0 && d.allowance(ctx, len(open)) > 2*before; {
		turn := open
		before, open = d.allowance(ctx, len(turn)), nil
		for n, i := range turn {
			if clock.Expired(ctx) {
				return
			}
			limited, cancel := context.WithTimeout(ctx, d.allowance(ctx, len(turn)-n))
			if !settle(limited, i) {
				open = append(open, i)
			}
			cancel()
		}
	}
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

// isSmall reports whether so many lost units are few enough for the quick way. Where that
// fails it spends far more on each than a replan does, which also has counting to refute it.
func (d *drill) isSmall(lost int) bool { return lost <= max(256, len(d.roster.Units)/50) }

func verdictOf(loss *model.Loss) model.Verdict {
	switch {
	case loss.Outage != nil || loss.NoQuorum != nil:
		return model.Fails
	case loss.Restart == model.Infeasible, loss.Restart == model.Broken:
		return model.Degraded
	case loss.Restart == model.Unknown:
		return model.Unsettled
	}
	return model.Survives
}

// lose says what dies with a domain, and tries the quick way to restart it. left counts the losses that have yet to be tried.
func (d *drill) lose(ctx context.Context, lost domain, left int) model.Loss {
	loss, hosts := model.Loss{Lost: lost.name, Restart: model.Unknown}, lost.hostNames(&d.running)
	var units []*model.Unit
	units, loss.Outage, loss.NoQuorum = d.census.Lose(hosts)
	for _, unit := range units {
		loss.Units = append(loss.Units, unit.Name())
		if lost.noManagers && isPlaced(d.roster, unit) {
			loss.Pending = append(loss.Pending, unit.Name())
		} else if d.data.of(unit) != nil && isPlaced(d.roster, unit) {
			loss.LeftBehind = append(loss.LeftBehind, unit.Name())
		}
	}
	if lost.noManagers {
		loss.NoManagers, loss.Restart = true, model.Infeasible
		loss.Conflict = &model.Conflict{Minimal: true, Members: []model.Culprit{managersCulprit(&d.running, lost)}}
	} else if d.search != nil && d.triesRestarts() && d.isSmall(len(units)) && !clock.Expired(ctx) {
		limited, cancel := context.WithTimeout(ctx, d.allowance(ctx, 2*left)) // half is for the replans
		defer cancel()
		d.restartQuickly(limited, hosts, &loss)
	}
	return loss
}
