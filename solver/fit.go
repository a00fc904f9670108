package solver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// Fit finds the most units that an application can have, a plan with that many, and the
// rules that stop one more. Nothing of a previous plan moves, unless the problem's MaxMoves
// allows it. The status is [model.Optimal] once the number is proven.
func Fit(ctx context.Context, problem *model.Problem, application string, options Options) *model.Outcome {
	if refusal := options.refusal(); refusal != nil {
		return refusal
	}
	still := *problem
	if still.Previous != nil && still.MaxMoves == nil {
		still.MaxMoves = new(int)
	}
	var outcome *model.Outcome
	if asked := checked(&still, func(r *roster.Roster) *model.Outcome {
		index, refusal := countable(r, application)
		if refusal != nil {
			return refusal
		}
		outcome = newFitting(r, index, options).answer(ctx)
		return &model.Outcome{}
	}); outcome == nil {
		return asked
	}
	return outcome
}

// countable finds an application whose number of units its user chooses.
func countable(r *roster.Roster, name string) (int32, *model.Outcome) {
	index, known := r.Index.Find(name)
	if !known {
		return 0, unknownName("application", name, applicationNames(r.Problem))
	}
	switch app := &r.Problem.Applications[index]; {
	case len(r.Problem.Hosts) == 0:
		return 0, misuse("there are no hosts to fit %s on", name)
	case app.Members != nil:
	case app.Staged:
		return 0, misuse("%s runs, but the deployment does not list it, so berth does not know what a new unit needs", name)
	case app.Global:
		return 0, misuse("%s has one unit on each host that it allows, so there is no number to choose", name)
	case app.ForEach != "":
		return 0, misuse("%s has one unit for each of %s; ask about that with --app %[2]s", name, app.ForEach)
	}
	return index, nil
}

// fitting is a search over solves for the most units.
type fitting struct {
	trials
	*resizer
	// units have a plan, or are -1. No more than bound do.
	units, bound int
	// most is the number from which nothing is taken to limit the units.
	most int
	// verdicts are those of the numbers that failed. Any but Unknown is a proof.
	verdicts    map[int]model.Status
	relaxations []relaxation
	// relaxed are the numbers at which the relaxations were tried.
	relaxed map[int]bool
	room    *headroom
	// ceiling is an estimate of the most units.
	ceiling int
	// expected is a number that is all but sure to be one too many, and explained its conflict.
	expected  int
	explained *model.Outcome
}

func newFitting(r *roster.Roster, index int32, options Options) *fitting {
	z := newResizer(r, index)
	f := &fitting{trials: trials{Options: options}, resizer: z, units: -1, verdicts: map[int]model.Status{}, room: newHeadroom(z), relaxations: z.relax(r.Problem)}
	others := len(r.Units) - len(z.family)*int(r.Apps[index].Count)
	f.bound = (limit.Units - others) / len(z.family)
	f.most, f.ceiling = f.bound, f.room.atMost(nil)
	if r.Problem.Survive != "" {
		f.expectLosses()
	}
	if f.ceiling >= bound.Boundless {
		// Past this, some host has more units than any rule names.
		widest := 1
		for i := range r.Problem.Rules {
			widest = max(widest, min(r.Problem.Rules[i].Limit, limit.Units))
		}
		hosts := len(r.Problem.Hosts)
		f.most = min(f.most, max(z.asked, z.running)+others+(widest+1)*hosts*min(hosts, 4))
	}
	return f
}

// expectLosses adds what follows from having to restart without the domains that matter most.
func (f *fitting) expectLosses() {
	const mostLosses = 3
	domains := domainsOf(f.Problem, f.Problem.Survive)
	// Two domains cannot both hold less than half of the units.
	if len(domains) <= 2 && slices.ContainsFunc(availability.New(f.room.roster).All, func(m availability.Minimum) bool {
		return m.Rule == nil && m.Name == f.name() && !f.Problem.Applications[f.app].NoQuorum
	}) {
		f.bound = min(f.bound, 2)
	}
	if f.Problem.MayDegrade {
		return
	}
	type loss struct {
		domain
		units int
	}
	var losses []loss
	allowed := map[*model.Host]bool{}
	for h := range f.room.allowed.All() {
		allowed[f.room.Hosts[h].Source] = true
	}
	for _, d := range largestDomains(f.Problem, domains, allowed, 2*mostLosses) {
		lost := map[*model.Host]bool{}
		for _, h := range d.hosts {
			lost[&f.Problem.Hosts[h]] = true
		}
		losses = append(losses, loss{d, f.room.atMost(lost)})
	}
	slices.SortStableFunc(losses, func(a, b loss) int { return a.units - b.units })
	var relaxations []relaxation
	for _, loss := range losses[:min(len(losses), mostLosses)] {
		for _, relaxed := range f.relax(afterLosing(f.Problem, loss.hosts)) {
			relaxations = append(relaxations, relaxation{relaxed.Problem, relaxed.from, false})
		}
		f.ceiling = min(f.ceiling, loss.units)
	}
	f.relaxations = append(relaxations, f.relaxations...)
}

func (f *fitting) answer(ctx context.Context) *model.Outcome {
	f.rounds(ctx, max(3*portfolio.MegaWork, 15*(sizeOf(f.Roster)+int64(min(f.ceiling, f.most)))), f.search)
	switch {
	case f.units >= f.most:
		return misuse("nothing limits %s: even %d units fit. Say what a unit needs, or add a rule that keeps its units apart", f.name(), f.units)
	case f.bound < 0:
		outcome := f.trials.try(ctx, f.resized(f.Problem, f.leastSound()), nil, withRemedies)
		outcome.Status, outcome.Plan, outcome.Cost, outcome.Bound = model.Infeasible, nil, nil, nil
		return outcome
	case f.best == nil:
		return &model.Outcome{Status: model.Unknown, Diagnostics: checked(f.Problem, noAnswer).Diagnostics}
	}
	fit := &model.Fit{Application: f.name(), Units: f.units, Bound: f.bound, Asked: f.asked, Running: f.running}
	var conflict *model.Conflict
	limited, cancel := share(ctx, 0.5)
	defer cancel()
	if f.verdicts[f.bound+1] != model.Invalid && f.bound < f.most {
		failure := f.explained
		if failure == nil || f.expected != f.bound+1 {
			failure = f.trials.try(limited, f.resized(f.Problem, f.bound+1), f.plan(), withRemedies)
		}
		if failure.Conflict != nil {
			conflict, fit.Beyond = failure.Conflict, failure.Amended
			// That fewer units fit is the answer, and no remedy.
			conflict.Remedies = slices.DeleteFunc(conflict.Remedies, func(remedy model.Remedy) bool {
				return remedy.At == f.Problem.Applications[f.app].At && strings.HasPrefix(remedy.Text, "run ")
			})
		}
	}
	outcome := f.polish(ctx)
	if outcome.Status, outcome.Fit, outcome.Conflict = model.Feasible, fit, conflict; f.units == f.bound {
		outcome.Status = model.Optimal
	}
	return outcome
}

// leastSound is the number whose conflict says best why none has a plan.
func (f *fitting) leastSound() int {
	if f.asked == 1 && f.Problem.Survive != "" { // a lone unit would be blamed too
		return 2
	} else if f.verdicts[f.asked] == model.Infeasible {
		return f.asked
	}
	least := f.bound + 1
	for f.verdicts[least] == model.Invalid {
		least++
	}
	return least
}

// search finds a first plan, a bound, and then the numbers between them.
func (f *fitting) search(ctx context.Context) (done bool) {
	f.relaxed = map[int]bool{}
	for units, verdict := range f.verdicts {
		if verdict == model.Unknown {
			delete(f.verdicts, units)
		}
	}
	isOpen := func() bool { return f.units < min(f.bound, f.most) && f.goesOn(ctx) }
	guess := min(f.ceiling, f.bound, f.most)
	if previous, moves := f.Problem.Previous, f.Problem.MaxMoves; previous != nil {
		filled := min(guess, f.room.beside(previous))
		if f.try(ctx, filled); *moves == 0 && f.units == filled {
			guess, f.expected = filled, filled+1
		}
	}
	// Where each solve is dear, most of the estimate is likelier to pay than a cautious start.
	const large = 5000
	if f.best == nil && sizeOf(f.Roster) > large && guess < f.most {
		f.try(ctx, guess-guess/32)
	}
	for _, units := range []int{min(f.asked, guess), 3, 2, f.running, 1, 0, 5, guess} {
		if f.best == nil && isOpen() {
			if f.try(ctx, units); f.best != nil && f.units <= max(f.asked, f.running) {
				f.try(ctx, min(guess, f.room.beside(f.best.Plan)))
			}
		}
	}
	if f.ceiling >= bound.Boundless {
		guess = max(f.units, 1)
	}
	// The bound is worth having even when the effort has run out.
	for step := 1; guess < min(f.bound, f.most) && f.units < f.most && ctx.Err() == nil; step = max(4*step, guess/16) {
		guess = min(guess+step, f.most)
		f.tighten(ctx, guess)
	}
	for high := min(f.bound, f.most); isOpen() && f.units < high; high = min(high, f.bound) {
		if middle := (f.units + high + 2) / 2; !f.try(ctx, min(middle, high)) {
			high = min(middle, high) - 1
		}
	}
	// More units may have a plan where fewer have none.
	for units, doubts := min(f.bound, f.most), 0; units > f.units && doubts < 4 && isOpen(); units = min(units-1, f.bound) {
		if !f.try(ctx, units) && f.verdicts[units] == model.Unknown {
			doubts++
		}
	}
	return f.units >= min(f.bound, f.most)
}

// try solves for a number of units that is still in question, and reports whether they have a plan.
func (f *fitting) try(ctx context.Context, units int) bool {
	if units <= f.units || units > f.bound || f.verdicts[units] != "" {
		return units == f.units
	}
	depth := statusOnly
	if units == f.expected && f.best != nil {
		depth = withRemedies
	}
	outcome := f.trials.try(ctx, f.resized(f.Problem, units), f.plan(), depth)
	if depth > statusOnly && outcome.Conflict != nil {
		f.explained = outcome
	}
	switch {
	case hasPlan(outcome):
		f.best, f.units = outcome, units
	case outcome.Status == model.Infeasible || outcome.Status == model.Invalid:
		f.verdicts[units] = outcome.Status
	default:
		f.verdicts[units] = model.Unknown
	}
	if members := cmp.Or(outcome.Conflict, &model.Conflict{}).Members; len(members) == 1 && members[0].ID == managersID {
		f.bound = -1
	} else if outcome.Status == model.Infeasible || f.units < units && f.Problem.Survive != "" {
		f.tighten(ctx, units)
	}
	f.report()
	return f.units == units
}

// tighten lowers the bound below a number of units, if some relaxation has no plan for it.
func (f *fitting) tighten(ctx context.Context, units int) {
	if f.relaxed[units] || units > f.bound {
		return
	}
	f.relaxed[units] = true
	isTried := false
	for _, relaxed := range f.relaxations {
		if units < relaxed.from {
			continue
		}
		var status model.Status
		if isTried = true; relaxed.isExact {
			f.try(ctx, units)
			status = f.verdicts[units]
		} else {
			status = f.trials.try(ctx, f.resized(relaxed.Problem, units), f.plan(), statusOnly).Status
		}
		if status == model.Infeasible {
			f.bound = min(f.bound, units-1)
			break
		}
	}
	if !isTried || f.ceiling >= bound.Boundless {
		f.try(ctx, units)
	}
	f.report()
}

// report first lowers the bound past the numbers that were refuted one by one.
func (f *fitting) report() {
	for f.verdicts[f.bound] == model.Infeasible || f.verdicts[f.bound] == model.Invalid {
		f.bound--
	}
	if f.Progress != nil && f.best != nil {
		f.Progress(Progress{Fit: &model.Fit{Application: f.name(), Units: f.units, Bound: f.bound, Asked: f.asked, Running: f.running}})
	}
}
