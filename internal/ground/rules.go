package ground

import (
	"maps"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/selection"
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
	switch traits := TraitsOf(source.Kind); {
	case traits.PicksHosts:
		rule.Hosts = b.selectHosts(source.Hosts)
	case source.Kind == model.Isolate && source.Others == nil:
		rule.B = b.outsiders()
	case traits.HasOthers, source.Kind == model.Spread && source.Others != nil:
		rule.B = b.selectUnits(source.Others)
	}
	if rule.Hosts == None && source.Kind != model.Stay {
		rule.Scope = b.scope(source.Scope, source.Within)
	}
	if source.Each == "" {
		b.emitFrom(source, rule)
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
		b.emitFrom(source, part)
	}
}

// emitFrom emits a model rule for one value of its `each`.
func (b *builder) emitFrom(source *model.Rule, rule Rule) {
	switch {
	case len(b.Sets[rule.A]) == 0:
		return
	case rule.Kind == model.Stay:
		for _, group := range b.Sets[rule.A] {
			if pool := b.Groups[group].Pool; pool != None && b.Pools[pool].Groups[0] == group && b.Pools[pool].MustStay() > 0 {
				rule.Pools = append(rule.Pools, pool)
			}
		}
		if rule.Pools == nil {
			return
		}
	case source.OnArrival && rule.Hard():
		b.onArrival = append(b.onArrival, len(b.Rules))
	}
	if rule.Kind == model.Spread {
		if rule.B == rule.A {
			rule.B = None
		}
		if source.MinDomains > 0 {
			b.minDomains[len(b.Rules)] = source.MinDomains
		}
		if source.Within != nil {
			b.compared[len(b.Rules)] = b.comparison(source, rule.Scope)
		}
	}
	b.emit(rule)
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

// comparison is the domains of a Spread with Within, and whether down hosts add any.
type comparison struct {
	domains []int32
	hasDown bool
}

type comparisonKey struct {
	scope        int32
	name, within string
	withDown     bool
}

func (b *builder) comparison(source *model.Rule, scope int32) comparison {
	key := comparisonKey{scope, source.Scope, selection.Fingerprint(source.Within), source.WithDown}
	found, known := b.comparisons[key]
	if known {
		return found
	}
	live := map[string]bool{}
	for domain, name := range b.Scopes[scope].Domains {
		if int32(domain) != b.Scopes[scope].Exempt() {
			found.domains, live[name] = append(found.domains, int32(domain)), true
		}
	}
	for i := range b.source.Hosts {
		if host := &b.source.Hosts[i]; source.WithDown && host.State == model.Down && !live[host.Domain(source.Scope)] {
			found.hasDown = found.hasDown || selection.MatchesHost(host, source.Within)
		}
	}
	b.comparisons[key] = found
	return found
}

// fixSpreadDomains gives each Spread its own domains, or else those with a ready
// host that the hard host rules allow to one of its units.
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
		if own, ok := b.compared[i]; ok {
			rule.Domains, rule.FromZero = slices.Clip(own.domains), own.hasDown || len(own.domains) < b.minDomains[i]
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
		rule.FromZero = len(rule.Domains) < b.minDomains[i]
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
