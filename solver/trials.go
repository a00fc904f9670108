package solver

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/conflict"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// trials are the solves of a question that changes the problem, and the effort that they share.
type trials struct {
	Options
	// left is the effort until the question stalls, and scale multiplies that of each solve.
	left, scale int64
	// best is the answer so far. Its plan is where the next solve starts.
	best *model.Outcome
}

// largeTrial is the units and hosts from which even an easy solve is worth saving.
const largeTrial = 30_000

// rounds searches once or, if patient, again with more effort until the search says that it is done.
// It leaves some of the time for the plan's own objectives.
func (t *trials) rounds(ctx context.Context, effort int64, search func(context.Context) (done bool)) {
	ctx, cancel := share(ctx, 0.85)
	defer cancel()
	for t.scale = 1; ; t.scale = min(4*t.scale, 1<<20) {
		if t.left = t.scale * effort; search(ctx) || !t.Patient || clock.Expired(ctx) {
			return
		}
	}
}

// goesOn reports whether there is effort and time left. The first plan is worth more of both.
func (t *trials) goesOn(ctx context.Context) bool {
	return (t.left > 0 || t.best == nil && t.left > -30*portfolio.MegaWork) && !clock.Expired(ctx)
}

func sizeOf(r *roster.Roster) int64 { return int64(len(r.Units) + len(r.Problem.Hosts)) }

// brief is the options for one trial on a problem of that size.
func (t *trials) brief(size int64) portfolio.Options {
	return portfolio.Options{OnlySAT: t.Engine == SAT, Seed: t.Seed, Effort: t.scale * (400*portfolio.KiloWork + 10*size)}
}

// try looks for any plan that has steps and survives what it must.
func (t *trials) try(ctx context.Context, problem *model.Problem, start *model.Plan, depth depth) *model.Outcome {
	if len(problem.Hosts) == 0 && slices.ContainsFunc(problem.Applications, func(app model.Application) bool { return app.Units+len(app.Members) > 0 }) {
		return &model.Outcome{Status: model.Infeasible}
	}
	outcome := checked(problem, func(r *roster.Roster) *model.Outcome {
		if problem.Survive != "" {
			// A drill of hosts that are nearly full can take any time, and other trials need theirs.
			var cancel context.CancelFunc
			ctx, cancel = share(ctx, 0.3)
			defer cancel()
			t.left -= 40 * sizeOf(r)
		}
		options := t.brief(sizeOf(r))
		if depth > statusOnly { // a refutation that was found before must be found again
			options.Effort *= 2
		}
		return arrange(ctx, r, options, depth, t.startingFrom(start))
	})
	t.left -= portfolio.KiloWork
	outcome.Amended = problem
	return outcome
}

func (t *trials) plan() *model.Plan { return cmp.Or(t.best, &model.Outcome{}).Plan }

func hasPlan(outcome *model.Outcome) bool {
	return outcome.Status == model.Optimal || outcome.Status == model.Feasible
}

// startingFrom is a planner that tries a plan's hosts first, and counts its effort.
func (t *trials) startingFrom(start *model.Plan) planner {
	return func(ctx context.Context, r *roster.Roster, options portfolio.Options, depth depth) *model.Outcome {
		var found finding
		if f := (finder{Options: options}); r.Choice().Exact() {
			found = f.run(ctx, r, nil, start)
		} else {
			found = f.find(ctx, r, nil)
		}
		t.left -= found.Spent + 5*sizeOf(r)
		outcome := found.outcome(r.Problem, options.Objectives)
		if outcome.Status == model.Infeasible && depth > statusOnly {
			outcome.Conflict = t.explain(ctx, r, found, options, depth)
		}
		return outcome
	}
}

// explain words a refutation. A remedy takes a solve, and a question has had several, so that
// a large problem is offered only more hosts, and a conflict that is short already, or very long, is not shrunk.
func (t *trials) explain(ctx context.Context, r *roster.Roster, refuted finding, options portfolio.Options, depth depth) *model.Conflict {
	const short, long = 6, 200
	if sizeOf(r) < largeTrial || t.best == nil || refuted.g == nil {
		return explainRefutation(ctx, r, refuted, options, depth)
	}
	shrunk := shrunkConflict{g: refuted.g, members: refuted.core()}
	if members := len(shrunk.members); members <= long && (t.Patient || members > short) {
		shrunk = shrinkRefutation(ctx, r, refuted, options)
	}
	clash := conflict.New(ctx, r.Problem, shrunk.g, shrunk.members)
	found := clash.Conflict(ctx, shrunk.minimal)
	if depth == withRemedies && r.Problem.Survive == "" && len(shrunk.members) <= long {
		found.Remedies = clash.Remedies(true, func(changed *model.Problem, _ []model.Objective) *model.Outcome {
			if len(changed.Hosts) == len(r.Problem.Hosts) {
				return nil
			}
			own := *t // remedies are tried side by side
			outcome := checked(changed, func(r *roster.Roster) *model.Outcome {
				return own.startingFrom(t.plan())(ctx, r, portfolio.Options{Seed: t.Seed, Effort: remedyEffort + 8*sizeOf(r)}, statusOnly)
			})
			if outcome.Plan == nil || outcome.Cost.Moves > 0 && !keepsMinimums(ctx, changed, t.Seed) {
				return nil
			}
			return outcome
		})
	}
	return found
}

// polish improves the best plan on the objectives, and keeps only the bounds that it meets:
// the status of a question speaks of the question alone.
func (t *trials) polish(ctx context.Context) *model.Outcome {
	best, problem, options := t.best, t.best.Amended, t.portfolio()
	options.Improved = nil
	isZero := !ground.Better(model.Cost{}, *best.Cost, options.Objectives)
	starts := []*model.Plan{best.Plan}
	if best.Cost.Moves > 0 {
		starts = []*model.Plan{problem.Previous, best.Plan} // trials move units freely
	}
	for i, start := range starts {
		if clock.Expired(ctx) || i > 0 && best != t.best || isZero && len(best.Plan.Units) > largeTrial {
			break
		}
		r := roster.New(problem, nil)
		if options.UntilDeadline = t.Patient && len(starts) == 1; !options.UntilDeadline {
			options.Effort, options.StallLimit, options.BreakTies = portfolio.MegaWork+4*sizeOf(r), 200*portfolio.KiloWork, sizeOf(r) < largeTrial
		}
		if other := arrange(ctx, r, options, statusOnly, t.startingFrom(start)); hasPlan(other) && !ground.Better(*best.Cost, *other.Cost, options.Objectives) {
			other.Amended, other.Diagnostics, best = problem, slices.Concat(checked(problem, noAnswer).Diagnostics, other.Diagnostics), other
		}
	}
	proven := map[model.Objective]int64{}
	for _, objective := range options.Objectives {
		if best.Bound[objective] < best.Cost.Of(objective) {
			break
		}
		proven[objective] = best.Cost.Of(objective)
	}
	best.Bound = proven
	return best
}

func noAnswer(*roster.Roster) *model.Outcome { return &model.Outcome{} }

// afterLosing is what must have a plan if everything can restart without some hosts. It leaves
// out the rules whose force depends on the plan from which units restart.
func afterLosing(problem *model.Problem, lost []int) *model.Problem {
	after := *problem
	after.Hosts, after.MaxMoves, after.Survive, after.Availability = slices.Clone(problem.Hosts), nil, "", nil
	for _, h := range lost {
		after.Hosts[h].State, after.Hosts[h].Draining = model.Down, false
	}
	after.Rules = slices.DeleteFunc(slices.Clone(problem.Rules), func(rule model.Rule) bool { return rule.OnArrival && rule.Hosts == nil })
	return &after
}

// largestDomains gives all domains if they are few, and else those that have the most hosts or the
// most of some resource. Unless allowed is nil, only those hosts count.
func largestDomains(problem *model.Problem, domains []domain, allowed map[*model.Host]bool, few int) (largest []domain) {
	if len(domains) <= few {
		return domains
	}
	sums := map[string][]float64{"": make([]float64, len(domains))}
	for i, d := range domains {
		for _, h := range d.hosts {
			host := &problem.Hosts[h]
			if allowed != nil && !allowed[host] {
				continue
			}
			for resource, amount := range host.Resources {
				if sums[resource] == nil {
					sums[resource] = make([]float64, len(domains))
				}
				sums[resource][i] += float64(amount)
			}
			sums[""][i]++
		}
	}
	var chosen []int
	for _, resource := range append(slices.Sorted(maps.Keys(sums))[1:], "") {
		if at := slices.Index(sums[resource], slices.Max(sums[resource])); !slices.Contains(chosen, at) && len(chosen) < few {
			chosen, largest = append(chosen, at), append(largest, domains[at])
		}
	}
	return largest
}
