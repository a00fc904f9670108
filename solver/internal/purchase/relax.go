package purchase

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Relax takes out what a host that is not bought could break by being there: the rules that
// join its global units to other hosts, and the copies of those units. Only what a host's
// own global units could break is left; see [Overloaded]. Constraints keep their numbers.
func Relax(g *ground.Problem, copiesGlobal func(*model.Application) bool) *ground.Problem {
	wanted := make([]bool, len(g.Groups))
	for i, group := range g.Groups {
		wanted[i] = group.IsMachine() || !copiesGlobal(group.Application)
	}
	if slices.Contains(wanted, false) {
		g = g.Only(wanted)
	}
	hasGlobal := map[int32]bool{}
	for set, groups := range g.Sets {
		if slices.ContainsFunc(groups, func(i int32) bool { return isGlobal(&g.Groups[i]) }) {
			hasGlobal[int32(set)] = true
		}
	}
	relaxed := *g
	relaxed.Rules = slices.DeleteFunc(slices.Clone(g.Rules), func(rule ground.Rule) bool {
		switch {
		case rule.Kind == model.Beside:
			return hasGlobal[rule.A]
		case rule.Hosts != ground.None, rule.Kind == model.Stay, separates(&rule):
			return false
		}
		return hasGlobal[rule.A] || hasGlobal[rule.B]
	})
	return &relaxed
}

func isGlobal(group *ground.Group) bool {
	return !group.IsMachine() && group.Application.Global && group.Fixed != nil
}

// separates reports whether a rule only keeps units from sharing a host.
func separates(rule *ground.Rule) bool {
	return rule.Scope == ground.HostScope && (rule.Kind == model.Apart || rule.Kind == model.AwayFrom || rule.Kind == model.Isolate)
}

// WithFixedDomains gives the hard rules of a relaxed problem, bar the spreads
// whose domains depend on which hosts are bought.
func WithFixedDomains(g *ground.Problem, isNew func(host int32) bool) *ground.Problem {
	kept, allowed := g.Keep(func(int32) bool { return true }), g.Allowed()
	kept.Rules = slices.DeleteFunc(kept.Rules, func(rule ground.Rule) bool {
		if rule.Kind != model.Spread {
			return false
		}
		sure := sureDomains(g, &rule, allowed.Sets[allowed.Of[g.Sets[rule.A][0]]], isNew)
		return slices.ContainsFunc(rule.Domains, func(domain int32) bool { return !sure[domain] })
	})
	return kept
}

// sureDomains marks those of a spread that it compares whatever is bought.
func sureDomains(g *ground.Problem, rule *ground.Rule, allowed ground.HostSet, isNew func(int32) bool) []bool {
	scope := &g.Scopes[rule.Scope]
	sure := make([]bool, len(scope.Domains))
	for host := range allowed.All() {
		if !isNew(host) && !g.Hosts[host].Cordoned {
			sure[scope.DomainOf[host]] = true
		}
	}
	return sure
}

// Overloaded gives, for each sample, the id of a hard rule that its own global units break, or "".
func Overloaded(g *ground.Problem, samples []int32) []string {
	d, ids := &demand{Scenario: Scenario{Problem: g, Samples: samples}}, make([]string, len(samples))
	d.subtractFixed()
	for t, host := range samples {
		if r := slices.IndexFunc(d.left(host), func(left int64) bool { return left < 0 }); r >= 0 {
			ids[t] = g.Constraints[g.Resources[r].Constraint].ID
		}
		for i := range g.Rules {
			if rule := &g.Rules[i]; rule.Hard() && separates(rule) && rule.Broken(d.fixedOn(host, rule)) > 0 && d.judges(rule, host) {
				ids[t] = g.Constraints[rule.Constraint].ID
			}
		}
	}
	return ids
}
