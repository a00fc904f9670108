package groundtest

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Objectives draws one, two or three objectives in any order.
func Objectives(t *rapid.T) []model.Objective {
	all := rapid.Permutation([]model.Objective{model.Moves, model.Penalty, model.Hosts}).Draw(t, "objectives")
	return all[:rapid.IntRange(1, len(all)).Draw(t, "objective count")]
}

// Problem draws a problem with every feature, small enough for Optimum to take
// milliseconds. Hosts are often equal, and about half the problems have a plan.
func Problem(t *rapid.T) *ground.Problem {
	d := drawer{t: t, Problem: &ground.Problem{MaxMovesBy: ground.None}}
	d.hosts()
	d.partialScope()
	d.groups()
	d.pools()
	for range d.number(0, 5) {
		d.rule()
	}
	return d.Problem
}

// mostAssignments bounds the work of trying everything.
const mostAssignments = 3000

type drawer struct {
	t *rapid.T
	*ground.Problem
}

// number is even-handed, where rapid's own ranges favour small values.
func (d drawer) number(least, most int) int32 {
	bits := 0
	for range 6 {
		if bits *= 2; rapid.Bool().Draw(d.t, "bit") {
			bits++
		}
	}
	return int32(least + bits%(most-least+1))
}

func (d drawer) oneIn(n int) bool { return int(d.number(1, n)) == n }

func (d drawer) constraint(constraint ground.Constraint) int32 {
	d.Constraints = append(d.Constraints, constraint)
	return int32(len(d.Constraints) - 1)
}

func (d drawer) hosts() {
	for _, name := range []string{"cpu", "gpu"}[:d.number(0, 2)] {
		by := d.constraint(ground.Constraint{ID: "capacity:" + name, Origin: ground.FromCapacity})
		d.Resources = append(d.Resources, ground.Resource{Name: name, Step: model.One, Constraint: by})
	}
	d.Scopes = []ground.Scope{{Name: "host"}, {Name: "zone"}, {Name: "rack"}}
	for h := range 1 + min(4, d.number(0, 3)+d.number(0, 2)) {
		source := &model.Host{Zone: fmt.Sprint("z", d.number(0, 2)), Labels: map[string]string{"rack": fmt.Sprint("r", d.number(0, 1))}}
		host := ground.Host{Cost: int64(d.number(0, 3)), Cordoned: d.oneIn(8)}
		for range d.Resources {
			host.Capacity = append(host.Capacity, int64(d.number(0, 12)))
		}
		if h > 0 && d.oneIn(2) {
			host = d.Hosts[h-1]
			*source = *host.Source
		}
		source.Name, source.Cost, host.Source = fmt.Sprint("h", h), host.Cost, source
		d.Hosts = append(d.Hosts, host)
		for s := range d.Scopes {
			scope := &d.Scopes[s]
			name := source.Domain(scope.Name)
			if !slices.Contains(scope.Domains, name) {
				scope.Domains = append(scope.Domains, name)
			}
			scope.DomainOf = append(scope.DomainOf, int32(slices.Index(scope.Domains, name)))
		}
	}
}

// partialScope adds a scope that leaves some hosts in no domain.
func (d drawer) partialScope() {
	scope := d.Scopes[d.number(0, 1)]
	scope.Domains, scope.DomainOf, scope.Outside = append(slices.Clone(scope.Domains), ""), slices.Clone(scope.DomainOf), true
	for h := range scope.DomainOf {
		if d.oneIn(3) {
			scope.DomainOf[h] = scope.Exempt()
		}
	}
	// Every other domain has a host.
	var names []string
	for h, domain := range scope.DomainOf {
		if domain != scope.Exempt() && !slices.Contains(names, scope.Domains[scope.DomainOf[h]]) {
			names = append(names, scope.Domains[domain])
		}
	}
	names = append(names, "")
	for h, domain := range scope.DomainOf {
		scope.DomainOf[h] = int32(slices.Index(names, scope.Domains[domain]))
	}
	scope.Domains = names
	d.Scopes = append(d.Scopes, scope)
}

func (d drawer) groups() {
	assignments := 1
	for g := range d.number(1, 5) {
		name := fmt.Sprint("a", g)
		group := ground.Group{Name: name, First: d.Units, Count: d.number(1, 4), Pool: ground.None}
		for range d.Resources {
			group.Needs = append(group.Needs, int64(d.number(0, 3)))
		}
		if d.oneIn(8) {
			group.Count = 1
		} else {
			group.Application = &model.Application{Name: name, Units: int(group.Count)}
		}
		if d.oneIn(8) {
			for range group.Count {
				group.Fixed = append(group.Fixed, d.number(0, len(d.Hosts)-1))
			}
			group.Free, group.Stays = d.oneIn(2), d.oneIn(2)
		}
		for i := 1; i <= int(group.Count) && group.Fixed == nil; i++ {
			assignments = assignments * (len(d.Hosts) + i - 1) / i
		}
		if assignments > mostAssignments {
			return
		}
		d.Groups, d.Units = append(d.Groups, group), d.Units+group.Count
	}
}

func (d drawer) pools() {
	if d.oneIn(2) {
		return
	}
	for g := range d.Groups {
		if group := &d.Groups[g]; !group.IsMachine() && group.Fixed == nil && !d.oneIn(4) {
			if len(d.Pools) == 0 || !d.oneIn(3) {
				d.Pools = append(d.Pools, ground.Pool{})
			}
			group.Pool = int32(len(d.Pools) - 1)
			pool := &d.Pools[group.Pool]
			pool.Groups, pool.Remain = append(pool.Groups, int32(g)), pool.Remain+group.Count
		}
	}
	for i := range d.Pools {
		pool, before := &d.Pools[i], d.number(0, 1) // some were on hosts that are lost or drained
		pool.Lost = before * min(1, d.number(0, 3))
		if d.oneIn(6) {
			for _, group := range pool.Groups {
				d.Groups[group].Renewed = true
			}
		}
		for h := range d.Hosts {
			if count := d.number(-1, 2); count > 0 {
				pool.Homes, before = append(pool.Homes, ground.Home{Host: int32(h), Count: count}), before+count
			}
		}
		pool.Remain = min(pool.Remain, before)
	}
	if d.oneIn(4) {
		d.MaxMoves = int64(d.number(0, 3))
		d.MaxMovesBy = d.constraint(ground.Constraint{ID: "max-moves", Origin: ground.FromMaxMoves})
	}
}

// subset draws some of the numbers below n, in order.
func (d drawer) subset(n int) (members []int32) {
	for i := range int32(n) {
		if d.oneIn(2) {
			members = append(members, i)
		}
	}
	return members
}

func (d drawer) set(groups []int32) int32 {
	at := slices.IndexFunc(d.Sets, func(set []int32) bool { return slices.Equal(set, groups) })
	if at < 0 {
		at, d.Sets = len(d.Sets), append(d.Sets, groups)
	}
	return int32(at)
}

func (d drawer) rule() {
	subject := d.subset(len(d.Groups))
	if len(subject) == 0 || d.oneIn(3) {
		subject = []int32{d.number(0, len(d.Groups)-1)}
	}
	rule := ground.Rule{
		Kind: model.RuleKind(d.number(0, int(model.Stay))), Scope: max(ground.HostScope, d.number(-1, 3)),
		B: ground.None, Both: ground.None, Hosts: ground.None,
	}
	if d.oneIn(2) {
		rule.Weight = int64(d.number(1, 5))
	} else {
		rule.OnArrival = rule.Kind != model.Stay && d.oneIn(3)
	}
	rule.A = d.set(d.closed(&rule, subject))
	d.details(&rule)
	if last := len(d.Rules) - 1; last >= 0 && d.Rules[last].Weight == rule.Weight && d.oneIn(4) {
		rule.Constraint = d.Rules[last].Constraint
	} else {
		id := fmt.Sprint("rule:", len(d.Rules)+1)
		source := &model.Rule{ID: id, Text: id, Kind: rule.Kind, Scope: d.Scopes[rule.Scope].Name, Limit: int(rule.Limit), Weight: rule.Weight}
		rule.Constraint = d.constraint(ground.Constraint{ID: id, Rule: source})
	}
	d.Rules = append(d.Rules, rule)
}

// closed adds the rest of each pool to some groups, if the rule must not tell them apart.
func (d drawer) closed(rule *ground.Rule, groups []int32) []int32 {
	for _, group := range groups {
		if pool := d.Groups[group].Pool; pool != ground.None && (rule.OnArrival || rule.Kind == model.Stay) {
			groups = append(groups, d.Pools[pool].Groups...)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

func (d drawer) others(rule *ground.Rule) {
	others := d.closed(rule, d.subset(len(d.Groups)))
	both := slices.DeleteFunc(slices.Clone(others), func(g int32) bool { return !slices.Contains(d.Sets[rule.A], g) })
	rule.B, rule.Both = d.set(others), d.set(both)
}

func (d drawer) details(rule *ground.Rule) {
	switch rule.Kind {
	case model.OnHosts, model.OffHosts:
		hosts := ground.NewHostSet(len(d.Hosts))
		for _, host := range d.subset(len(d.Hosts)) {
			hosts.Add(host)
		}
		rule.Scope, rule.Hosts, d.HostSets = ground.HostScope, int32(len(d.HostSets)), append(d.HostSets, hosts)
	case model.Beside, model.AwayFrom, model.Isolate:
		d.others(rule)
		if rule.Kind == model.AwayFrom {
			rule.Limit = max(0, d.number(-1, 2))
		}
	case model.Apart:
		rule.Limit = max(1, d.number(0, 3))
	case model.Spread:
		rule.Limit = d.number(0, 2)
		for domain := range d.Scopes[rule.Scope].Domains {
			if !d.oneIn(5) && int32(domain) != d.Scopes[rule.Scope].Exempt() {
				rule.Domains = append(rule.Domains, int32(domain))
			}
		}
		if rule.FromZero = d.oneIn(6); d.oneIn(4) {
			d.others(rule)
		}
	case model.Stay:
		rule.Scope = ground.HostScope
		for i, pool := range d.Pools {
			if slices.Contains(d.Sets[rule.A], pool.Groups[0]) {
				rule.Pools = append(rule.Pools, int32(i))
			}
		}
	case model.Together:
	}
}
