package verify

import (
	"cmp"

	"github.com/berth-planner/berth/model"
)

// instance is a rule for one value of its `each`.
type instance struct {
	*model.Rule
	// subject is A, others is B and both is their common units; the last two may be nil.
	subject, others, both *tally
	filter                *filter     // of a host rule
	compared              *comparison // of a spread
	// sum is that of share over all domains.
	sum int
}

func (c *checker) expandRules() {
	c.instances = make([]instance, 0, len(c.problem.Rules))
	for i := range c.problem.Rules {
		rule := &c.problem.Rules[i]
		subject, others := c.selectUnits(rule.Units), c.othersOf(rule)
		if rule.Each == "" || (isHostRule(rule) || rule.Kind == model.Stay) && rule.Each == "application" {
			c.addInstance(rule, subject, others)
			continue
		}
		parts := c.cut(subject, rule.Each)
		for _, value := range parts.values {
			own := others
			if others != nil && rule.Kind != model.Isolate {
				own = cmp.Or(c.cut(others, rule.Each).sets[value], &unitSet{})
			}
			c.addInstance(rule, parts.sets[value], own)
		}
	}
}

func (c *checker) othersOf(rule *model.Rule) *unitSet {
	switch {
	case rule.Kind == model.Isolate && rule.Others == nil:
		return c.nonGlobal()
	case rule.Kind == model.Isolate || rule.Kind == model.Beside || rule.Kind == model.AwayFrom || rule.Kind == model.Spread && rule.Others != nil:
		return c.selectUnits(rule.Others)
	}
	return nil
}

func (c *checker) addInstance(rule *model.Rule, subject, others *unitSet) {
	if len(subject.units) == 0 {
		return
	}
	one, s := instance{Rule: rule}, c.scope("host", nil)
	if isHostRule(rule) {
		one.filter = c.filterOfRule(rule)
	} else if rule.Kind != model.Stay {
		s = c.scope(rule.Scope, c.within(rule))
	}
	one.subject, one.others, one.both = c.tally(subject, s), c.tally(others, s), c.tally(intersect(subject, others), s)
	c.instances = append(c.instances, one)
}

// share is what one domain adds to a rule's violations. A spread and a stay have none.
func (c *checker) share(r *instance, domain int32) int {
	if !r.judges(domain) {
		return 0
	}
	a, b, both := r.subject.in(domain), r.others.in(domain), r.both.in(domain)
	// A unit that is in B itself has b-1 others of B beside it; the rest of A have b.
	switch r.Kind {
	case model.OnHosts, model.OffHosts:
		if r.bindsOnArrival() {
			a = int(r.subject.arrived[domain])
		}
		return when(a > 0 && !r.filter.allows(c.hosts[domain].Host), a)
	case model.Beside:
		return when(b-1 < 1, both) + when(b < 1, a-both)
	case model.AwayFrom:
		return when(b-1 > r.Limit, both) + when(b > r.Limit, a-both)
	case model.Together:
		return when(!r.bindsOnArrival() || a == int(r.subject.arrived[domain]), min(a, 1))
	case model.Apart:
		return max(0, a-r.Limit)
	case model.Isolate:
		return when(b > both, a)
	case model.Spread, model.Stay:
	}
	return 0
}

func when(condition bool, count int) int {
	if condition {
		return count
	}
	return 0
}

// violations gives a rule's violations from the sum of its shares.
func (r *instance) violations(sum int) int {
	switch r.Kind {
	case model.Together:
		if r.bindsOnArrival() && r.subject.staying > 0 {
			return sum
		}
		return max(0, sum-1)
	case model.Spread:
		return max(0, r.skew()-r.Limit)
	case model.OnHosts, model.OffHosts, model.Beside, model.AwayFrom, model.Apart, model.Isolate, model.Stay:
	}
	return sum
}

// checkRules gives the penalty.
func (c *checker) checkRules() int64 {
	var penalty int64
	for i := range c.instances {
		r := &c.instances[i]
		if r.Kind == model.Stay {
			r.sum = len(c.leavers(r))
		} else if r.Kind != model.Spread {
			for domain := range r.subject.count {
				r.sum += c.share(r, domain)
			}
		}
		if count := r.violations(r.sum); count > 0 {
			penalty += r.Weight * int64(count)
			c.blame(r, count)
		}
	}
	return penalty
}
