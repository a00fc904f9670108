package compose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// A pin names a service's hosts and the most that one may hold. That forces a plan only
// where the hosts can then hold no more than the service has. This file looks for such a plan.

// maxShareTrials is the most times that the solver is asked for one.
const maxShareTrials = 100

// isForced reports whether a pin leaves the platform no choice of shares.
func (c *cluster) isForced(l *layout, application string, w *workload) bool {
	counts := l.counts[application]
	if len(counts) < 2 || w.template.Global {
		return true
	}
	most := slices.Max(slices.Collect(maps.Values(counts)))
	if c.onRancher && most > 1 {
		most = l.placed(application) // Rancher can keep replicas apart, but cannot count them
	}
	for host, count := range counts {
		if count < min(most, l.fits(w.template.Needs, l.host(host), nil)) {
			return false
		}
	}
	return true
}

// equalShares are the ways to give each of an application's hosts the same number of its units.
type equalShares struct {
	application string
	w           *workload
	// onHost has the units of the plan that it starts from, those of one host together.
	onHost [][]string
	shares []int // the better first
}

func (e *equalShares) id() string { return "equal-shares:" + e.application }

// newEqualShares prefers the fewest hosts that are no fewer than the plan's, and then the most.
func (c *cluster) newEqualShares(l *layout, s *stack, w *workload) *equalShares {
	e := &equalShares{application: s.application(w), w: w}
	byHost := map[string][]string{}
	for _, unit := range l.plan.Units {
		if unit.Application == e.application {
			byHost[unit.Host] = append(byHost[unit.Host], unit.Name())
		}
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		e.onHost = append(e.onHost, byHost[host])
	}
	rules, usable, units := slices.Concat(s.hostRules(w), w.unsaid), 0, l.placed(e.application)
	for i := range l.problem.Hosts {
		if host := &l.problem.Hosts[i]; byHost[host.Name] != nil || allows(rules, host) {
			usable++
		}
	}
	var fewer []int
	for hosts := 1; hosts <= min(units, usable); hosts++ {
		switch share := units / hosts; {
		case units%hosts != 0, w.limit > 0 && share > w.limit, c.onRancher && hosts > 1 && share > 1:
		case hosts < len(byHost):
			fewer = slices.Insert(fewer, 0, share)
		default:
			e.shares = append(e.shares, share)
		}
	}
	e.shares = append(e.shares, fewer...)
	return e
}

// rules put the units in groups of a share, one group to a host. Units that are together stay so where they can.
func (e *equalShares) rules(share int) []model.Rule {
	rule := model.Rule{ID: e.id(), Kind: model.Apart, Units: model.Names(e.application), Scope: "host", Limit: share, At: e.w.body.KeyPos(),
		Text: fmt.Sprintf("each host of %s must hold %d of its units, so that a pin can force them", e.application, share)}
	rules := []model.Rule{rule}
	if share == 1 {
		return rules
	}
	var whole, rest []string
	for _, units := range slices.SortedStableFunc(slices.Values(e.onHost), func(a, b []string) int { return cmp.Compare(len(b)%share, len(a)%share) }) {
		cut := len(units) - len(units)%share
		whole, rest = append(whole, units[:cut]...), append(rest, units[cut:]...)
	}
	for group := range slices.Chunk(append(whole, rest...), share) {
		rule.Kind, rule.Limit, rule.Units = model.Together, 0, model.Names(group...)
		rules = append(rules, rule)
	}
	return rules
}

// shareSearch is a depth-first search over the applications' shares, led by the solver's conflicts.
type shareSearch struct {
	*cluster
	problem *model.Problem
	all     []*equalShares
	tried   map[string]bool
}

// findForcible gives the outcome itself if pins can force it or no other plan is found, which
// the writer then refuses.
func (c *cluster) findForcible(problem *model.Problem, outcome *model.Outcome, diags *diag.List) *model.Outcome {
	if outcome.Plan == nil || !slices.Contains([]model.Status{model.Optimal, model.Feasible, model.Partial}, outcome.Status) {
		return outcome
	}
	before := newLayout(problem, outcome.Plan)
	unforced := c.unforced(before)
	if unforced == nil {
		return outcome
	}
	found := c.searchShares(before)
	if found == nil && outcome.Status == model.Partial {
		if plan := c.levelled(before, unforced); plan != nil {
			found = c.searchShares(newLayout(problem, plan))
		}
	}
	if found == nil {
		return outcome
	}
	after := newLayout(problem, found.Plan)
	for _, in := range unforced {
		isFewer := len(after.counts[in.name]) < len(before.counts[in.name])
		diags.Warnf(in.body.KeyPos(), "equal-shares", "no pin can force %s to have %s, so the written plan has %s; give its %s as the next --previous%s", in.name, before.shares(in.name), after.shares(in.name),
			planName, phrase.Agree(isFewer, "", ". To keep it on more hosts, give it a number of replicas that they share evenly"))
	}
	return standIn(problem, found, outcome)
}

// searchShares gives a plan of the units that a layout places, in shares that pins can force, or nil.
func (c *cluster) searchShares(l *layout) *model.Outcome {
	var all []*equalShares
	for _, s := range c.stacks {
		for _, w := range s.workloads {
			// Two units are in equal shares wherever they are.
			if !w.template.Global && l.placed(s.application(w)) > 2 {
				all = append(all, c.newEqualShares(l, s, w))
			}
		}
	}
	attempts := [][]model.Rule{nil}
	if held := c.dataRules(l); held != nil {
		attempts = [][]model.Rule{held, nil}
	}
	for _, held := range attempts {
		search := &shareSearch{cluster: c, problem: placedPart(l.problem, l.plan), all: all, tried: map[string]bool{}}
		search.problem.Rules = slices.Concat(search.problem.Rules, held)
		found := search.from(search.start(l))
		if found == nil {
			continue
		}
		// More host rules change which domains a spread compares, so the user's own problem has the last word.
		restorePending(found.Plan, l.plan)
		cost, violations := verify.Plan(l.problem, found.Plan)
		if !slices.ContainsFunc(violations, func(v model.Violation) bool { return !v.Soft }) {
			found.Cost, found.Violations = &cost, violations
			return found
		}
	}
	return nil
}

// dataRules keep the services that have local volumes and a pin on the hosts of the first
// plan, which the user may have saved as the record of where their data is.
func (c *cluster) dataRules(l *layout) (rules []model.Rule) {
	for _, s := range c.stacks {
		for _, w := range s.workloads {
			name := s.application(w)
			if w.localVolumes != nil && !w.template.Global && len(l.counts[name]) > 0 && c.isForced(l, name, w) {
				rules = append(rules, model.Rule{ID: "planned:" + name, Kind: model.OnHosts, Units: model.Names(name), Scope: "host", Text: name + " must keep its planned hosts",
					Hosts: hostsNamed(slices.Sorted(maps.Keys(l.counts[name]))...)})
			}
		}
	}
	return rules
}

// unforced gives the applications whose shares a pin would leave to the platform.
func (c *cluster) unforced(l *layout) (applications []*application) {
	for _, s := range c.stacks {
		for _, w := range s.workloads {
			if !c.isForced(l, s.application(w), w) {
				applications = append(applications, &application{workload: w, stack: s, name: s.application(w)})
			}
		}
	}
	return applications
}

// free is the choice of an application that has no share imposed.
const free = -1

// start imposes each application's best share, bar those that only the sizes of their hosts force.
func (s *shareSearch) start(l *layout) []int {
	choices := make([]int, len(s.all))
	for i, e := range s.all {
		if s.isForced(l, e.application, e.w) && (len(e.shares) == 0 || e.shares[0]*len(e.onHost) != l.placed(e.application) ||
			slices.ContainsFunc(e.onHost, func(units []string) bool { return len(units) != e.shares[0] })) {
			choices[i] = free
		}
	}
	return choices
}

// from tries one choice of shares, and then the next of each application that stood in its way.
func (s *shareSearch) from(choices []int) *model.Outcome {
	key, changed := fmt.Sprint(choices), *s.problem
	if s.tried[key] || len(s.tried) >= maxShareTrials {
		return nil
	}
	changed.Rules = slices.Clone(changed.Rules)
	for i, e := range s.all {
		if choices[i] >= len(e.shares) {
			return nil
		} else if choices[i] != free {
			changed.Rules = append(changed.Rules, e.rules(e.shares[choices[i]])...)
		}
	}
	s.tried[key] = true
	outcome := s.Solve(&changed)
	inTheWay := func(e *equalShares) bool {
		return outcome.Conflict == nil || slices.ContainsFunc(outcome.Conflict.Members, func(member model.Culprit) bool { return member.ID == e.id() })
	}
	if outcome.Status == model.Optimal || outcome.Status == model.Feasible {
		l := newLayout(&changed, outcome.Plan)
		if s.unforced(l) == nil {
			return outcome
		}
		inTheWay = func(e *equalShares) bool { return !s.isForced(l, e.application, e.w) }
	}
	for i, e := range s.all {
		if next := slices.Clone(choices); inTheWay(e) {
			next[i]++
			if found := s.from(next); found != nil {
				return found
			}
		}
	}
	return nil
}

// standIn makes the outcome of the narrowed problem one of the whole. What was proven
// of the narrowed one says nothing of that.
func standIn(problem *model.Problem, found, first *model.Outcome) *model.Outcome {
	outcome := *found
	outcome.Status, outcome.Conflict, outcome.Bound = first.Status, first.Conflict, maps.Clone(first.Bound)
	if outcome.Waiting = first.Waiting; len(found.Plan.Pending) > len(first.Plan.Pending) {
		units := &model.Plan{Units: slices.Concat(found.Plan.Units, found.Plan.Pending)}
		outcome.Waiting = &model.Waiting{Bound: first.Waiting.Bound, Others: first.Waiting.Others, Below: availability.Shortfalls(roster.New(problem, units), found.Plan)}
	}
	for objective, bound := range first.Bound {
		cost := found.Cost.Of(objective)
		if cost != bound && outcome.Status == model.Optimal {
			outcome.Status = model.Feasible
		}
		if cost < bound {
			delete(outcome.Bound, objective)
		}
	}
	return &outcome
}
