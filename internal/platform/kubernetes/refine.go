package kubernetes

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// fallback stands in for rules that take pods to arrive in one order, if those leave no plan.
type fallback struct {
	// looser take another order. loosest hold in every order, so a conflict among them is a proof.
	looser, loosest []model.Rule
}

func (c *cluster) addFallback(rules, looser, loosest []model.Rule) {
	c.fallbacks[identify(&rules[0])] = &fallback{looser, loosest}
}

// ruleKey tells apart the rules of one line that bind different pods.
type ruleKey struct{ id, units string }

func identify(rule *model.Rule) ruleKey { return ruleKey{rule.ID, phrase.Selector(rule.Units)} }

// edit is a change to a manifest that gives a rule's ID other rules.
type edit struct {
	text  string
	rules func() []model.Rule
}

func (c *cluster) refine(problem *model.Problem, outcome *model.Outcome) *model.Outcome {
	whole := *problem // a conflict says why not every pod fits, even beside a partial plan
	whole.Partial = false
	if outcome.Conflict != nil {
		outcome = c.tryOtherOrders(&whole, outcome)
	}
	if outcome.Conflict != nil {
		c.addRemedies(&whole, outcome.Conflict)
	}
	if outcome.Plan != nil && c.in.Output == manifestsOutput {
		outcome = c.evenOut(problem, outcome)
	}
	if outcome.Plan != nil {
		outcome = c.dealOrdinals(problem, outcome)
	}
	return outcome
}

func (c *cluster) orderDependent() map[string]bool {
	ids := map[string]bool{}
	for key := range c.fallbacks {
		ids[key.id] = true
	}
	return ids
}

func (c *cluster) tryOtherOrders(problem *model.Problem, refuted *model.Outcome) *model.Outcome {
	doubted := c.orderDependent()
	blamed := slices.IndexFunc(refuted.Conflict.Members, func(member model.Culprit) bool { return doubted[member.ID] })
	if blamed < 0 {
		return refuted
	}
	culprit := refuted.Conflict.Members[blamed]
	for _, isLoosest := range []bool{false, true} {
		changed, replaced := *problem, map[ruleKey]bool{}
		changed.Rules = nil
		for _, rule := range problem.Rules {
			var key ruleKey
			if doubted[rule.ID] {
				key = identify(&rule)
			}
			switch other := c.fallbacks[key]; {
			case other == nil:
				changed.Rules = append(changed.Rules, rule)
			case replaced[key]:
			case isLoosest:
				changed.Rules = append(changed.Rules, other.loosest...)
			default:
				changed.Rules = append(changed.Rules, other.looser...)
			}
			replaced[key] = true
		}
		outcome := c.in.Solve(&changed)
		if isLoosest && outcome.Status == model.Infeasible {
			// Only this conflict holds in every order, but only the first one's remedies were tried on the real rules.
			outcome.Conflict.Remedies, refuted.Conflict = refuted.Conflict.Remedies, outcome.Conflict
			return refuted
		}
		if outcome.Plan != nil && c.newReplay(problem, c.dealOrdinals(&changed, outcome).Plan).unordered() == nil {
			c.diags.Warnf(culprit.At, "order-dependent", "%s; this plan holds only if its pods are created in the right order, so apply these workloads one by one", culprit.Text)
			return outcome
		}
	}
	c.diags.Warnf(culprit.At, "order-dependent", "%s; berth found no plan, but cannot rule one out, since that depends on the order in which pods are created", culprit.Text)
	if refuted.Status == model.Partial {
		refuted.Conflict, refuted.Waiting.Bound, refuted.Waiting.Proven = nil, 0, false
		return refuted
	}
	return &model.Outcome{Status: model.Unknown, Diagnostics: refuted.Diagnostics}
}

// size counts nodes and pods, as a measure of what one more solve costs.
func (c *cluster) size() int {
	size := len(c.hosts)
	for _, w := range c.workloads {
		size += w.count
	}
	return size
}

// addRemedies tries the changes that only Kubernetes has. Each try is a whole solve, so a large problem gets few.
func (c *cluster) addRemedies(problem *model.Problem, conflict *model.Conflict) {
	const mostTries, sizeInAll = 4, 40_000
	size, hard := c.size(), *problem
	hard.Rules = slices.DeleteFunc(slices.Clone(problem.Rules), func(rule model.Rule) bool { return rule.Weight > 0 })
	tries := min(mostTries, sizeInAll/size)
	var found []model.Remedy
	for _, member := range conflict.Members {
		for _, change := range c.edits[member.ID] {
			if tries--; tries < 0 {
				break
			}
			changed := hard
			changed.Rules = append(slices.DeleteFunc(slices.Clone(hard.Rules), func(rule model.Rule) bool { return rule.ID == member.ID }), change.rules()...)
			if c.in.Solve(&changed).Plan != nil {
				found = append(found, model.Remedy{Text: change.text, At: member.At})
			}
		}
	}
	if size <= sizeInAll {
		found = append(found, c.preempt(&hard)...)
	}
	conflict.Remedies = append(found, conflict.Remedies...)
}

// preempt finds running pods of lower priority than any that waits, whose room would do.
func (c *cluster) preempt(problem *model.Problem) []model.Remedy {
	least := math.MaxInt
	for _, g := range c.groups {
		if c.mayArrive(g) && (g.workload.manifest != nil || g.workload.waits()) {
			least = min(least, g.priority)
		}
	}
	var candidates []*pod
	for _, w := range c.workloads {
		for _, p := range w.running {
			if w.manifest == nil && !w.isBoundToNodes() && c.isLive(p.host) && p.priority < least && least < math.MaxInt {
				candidates = append(candidates, p)
			}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	plan := c.in.Solve(c.withoutRoomFor(problem, candidates)).Plan
	if plan == nil {
		return nil
	}
	// As the scheduler does, spare as many as still fit, the most important first.
	slices.SortStableFunc(candidates, func(a, b *pod) int { return b.priority - a.priority })
	s := c.newReplay(problem, plan).finished()
	shift := func(p *pod, sign model.Quantity) (fits bool) {
		free := s.free[c.hostIndex[p.host]]
		for r, need := range s.needsOf(p) {
			free[r] += sign * need
		}
		return slices.Min(free) >= 0
	}
	for _, p := range candidates {
		shift(p, 1)
	}
	victims := slices.DeleteFunc(candidates, func(p *pod) bool {
		spared := shift(p, -1)
		if !spared {
			shift(p, 1)
		}
		return spared
	})
	if len(victims) == 0 || c.in.Solve(c.withoutRoomFor(problem, victims)).Plan == nil {
		return nil
	}
	var names []string
	for _, p := range victims {
		names = append(names, p.object.qualified()+" on "+p.host)
	}
	return []model.Remedy{{Text: fmt.Sprintf("evict %s of lower priority, as preemption may: %s", phrase.Count(len(names), "pod"), phrase.List(names, mostNames))}}
}

// withoutRoomFor gives a problem in which some running pods request nothing.
func (c *cluster) withoutRoomFor(problem *model.Problem, pods []*pod) *model.Problem {
	changed, gone, owners := *problem, map[*pod]bool{}, map[string]bool{}
	for _, p := range pods {
		gone[p], owners[p.group.workload.name] = true, true
	}
	changed.Applications = slices.Clone(problem.Applications)
	for i := range changed.Applications {
		if app := &changed.Applications[i]; owners[app.Name] {
			app.Members = nil
			for _, p := range c.byName[app.Name].members {
				needs := maps.Clone(p.needs)
				if gone[p] {
					clear(needs)
				}
				app.Members = append(app.Members, model.Member{Key: p.key, Needs: needs})
			}
		}
	}
	return &changed
}
