package ground

import (
	"maps"
	"math"
	"slices"

	"github.com/berth-planner/berth/model"
)

func newRule(kind model.RuleKind, subject, constraint int32) Rule {
	return Rule{Kind: kind, A: subject, B: None, Both: None, Hosts: None, Constraint: constraint}
}

func (b *builder) ruleConstraint(source *model.Rule) int32 {
	return b.constraint(Constraint{ID: source.ID, Origin: FromRule, At: source.At, Rule: source})
}

func (b *builder) addRule(source *model.Rule) {
	rule := newRule(source.Kind, b.selectUnits(source.Units), b.ruleConstraint(source))
	rule.Weight, rule.Limit = source.Weight, int32(min(source.Limit, math.MaxInt32/2))
	switch source.Kind {
	case model.OnHosts, model.OffHosts:
		rule.Hosts = b.selectHosts(source.Hosts)
	case model.Beside, model.AwayFrom, model.Isolate:
		if source.Kind == model.Isolate && source.Others == nil {
			rule.B = b.outsiders()
		} else {
			rule.B = b.selectUnits(source.Others)
		}
	}
	if rule.Hosts == None {
		rule.Scope = b.scope(source.Scope)
	}
	if source.Each == "" {
		b.emit(rule)
		return
	}
	subjects := b.cutBy(rule.A, source.Each)
	for _, value := range slices.Sorted(maps.Keys(subjects)) {
		part := rule
		part.A = subjects[value]
		if rule.B != None && rule.Kind != model.Isolate {
			var ok bool
			if part.B, ok = b.cutBy(rule.B, source.Each)[value]; !ok {
				part.B = b.set(nil)
			}
		}
		b.emit(part)
	}
}

func (b *builder) emit(rule Rule) {
	if len(b.Sets[rule.A]) == 0 {
		return
	}
	if rule.B != None {
		rule.Both = b.intersect(rule.A, rule.B)
	}
	b.Rules = append(b.Rules, rule)
}

// fixSpreadDomains gives each Spread the domains with a ready host that the hard
// host rules allow to one of its units.
func (b *builder) fixSpreadDomains() {
	if !slices.ContainsFunc(b.Rules, func(rule Rule) bool { return rule.Kind == model.Spread }) {
		return
	}
	allowed, known := b.Allowed(), map[[3]int32][]int32{}
	for i := range b.Rules {
		rule := &b.Rules[i]
		if rule.Kind != model.Spread {
			continue
		}
		seen := map[[3]int32]bool{}
		for _, group := range b.Sets[rule.A] {
			key := [3]int32{rule.Scope, allowed.Of[group], 0}
			if machine := b.roster.Units[b.RosterUnits[b.Groups[group].First]].Declared; machine != None {
				key[2] = allowed.Of[b.firstMachine+machine]
			}
			if _, ok := known[key]; !ok {
				known[key] = b.readyDomains(rule.Scope, allowed.Sets[key[1]], allowed.Sets[key[2]])
			}
			if len(seen) == 0 {
				rule.Domains = slices.Clip(known[key])
			} else if !seen[key] {
				rule.Domains = append(rule.Domains, known[key]...)
			}
			seen[key] = true
		}
		if len(seen) > 1 {
			rule.Domains = slices.Compact(slices.Sorted(slices.Values(rule.Domains)))
		}
	}
}

func (b *builder) readyDomains(scope int32, allowed, alsoAllowed HostSet) []int32 {
	domains := NewHostSet(len(b.Scopes[scope].Domains))
	for host := range allowed.All() {
		if alsoAllowed.Has(host) && !b.Hosts[host].Cordoned {
			domains.Add(b.Scopes[scope].DomainOf[host])
		}
	}
	return slices.Collect(domains.All())
}
