package pending

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// Facts is the id of the constraint behind the rules that no user can drop.
const Facts = "\x00pending"

// lowering is a problem with extra hosts, which only the optional groups may use.
// Rules about other groups stay as they are, so the engines lose nothing on those.
type lowering struct {
	*ground.Problem
	from     *Problem
	optional []bool // by group
	// extra is the host set of the extra hosts, and facts the constraint [Facts].
	extra, facts int32
	// onExtra is a scope whose one domain is the extra hosts.
	onExtra int32

	hasOptional map[int32]bool // by set
	outside     map[int32]int32
	widened     map[[2]int32]int32
}

// extend adds hosts, each in a domain of its own and open to all the optional groups.
func (p *Problem) extend(optional []bool, hosts ...ground.Host) *lowering {
	g := *p.Plain
	l := &lowering{Problem: &g, from: p, optional: slices.Clone(optional), hasOptional: map[int32]bool{}, outside: map[int32]int32{}, widened: map[[2]int32]int32{}}
	// A machine is held in place by its units alone.
	for group := range p.firstMachine {
		if machine := p.firstUnit(group).Declared; machine != roster.None && p.mayWait[group] {
			l.optional[p.firstMachine+machine] = true
		}
	}
	g.Hosts, g.Groups, g.Sets, g.Scopes = slices.Concat(g.Hosts, hosts), slices.Clone(g.Groups), slices.Clip(g.Sets), slices.Clone(g.Scopes)
	for i := range g.Scopes {
		scope := &g.Scopes[i]
		scope.DomainOf, scope.Domains = slices.Clip(scope.DomainOf), slices.Clip(scope.Domains)
		for range hosts {
			if !scope.Outside {
				scope.Domains = append(scope.Domains, "")
			}
			scope.DomainOf = append(scope.DomainOf, int32(len(scope.Domains)-1))
		}
	}
	g.HostSets, g.HostSelectors, g.Constraints = nil, nil, slices.Clip(g.Constraints)
	l.extra, l.facts, l.onExtra = l.hostSet(nil, true), l.constraint(ground.Constraint{ID: Facts, Rule: &model.Rule{ID: Facts}}), l.twoSided(true)

	g.Rules = make([]ground.Rule, 0, len(g.Rules)+len(p.minimums)+2)
	var bound []int32
	for i := range g.Groups {
		if !l.optional[i] && g.Groups[i].Fixed == nil {
			bound = append(bound, int32(i))
		} else if l.optional[i] && g.Groups[i].Fixed != nil {
			l.unfix(int32(i))
		}
	}
	l.atMost(bound, 0, 0, l.facts)
	return l
}

func (l *lowering) constraint(c ground.Constraint) int32 {
	l.Constraints = append(l.Constraints, c)
	return int32(len(l.Constraints) - 1)
}

func (l *lowering) set(groups []int32) int32 {
	l.Sets = append(l.Sets, groups)
	return int32(len(l.Sets) - 1)
}

func (l *lowering) scope(scope ground.Scope) int32 {
	l.Scopes = append(l.Scopes, scope)
	return int32(len(l.Scopes) - 1)
}

// hostSet adds a set of the problem's own hosts, with or without the extra ones.
func (l *lowering) hostSet(own ground.HostSet, withExtra bool) int32 {
	set := ground.NewHostSet(len(l.Hosts))
	copy(set, own)
	for host := l.from.overflow(); withExtra && int(host) < len(l.Hosts); host++ {
		set.Add(host)
	}
	l.HostSets, l.HostSelectors = append(l.HostSets, set), append(l.HostSelectors, nil)
	return int32(len(l.HostSets) - 1)
}

// twoSided adds a scope in which either the extra hosts or the others are the only domain.
func (l *lowering) twoSided(extra bool) int32 {
	scope := ground.Scope{Name: "pending", Domains: make([]string, 2), DomainOf: make([]int32, len(l.Hosts)), Outside: true}
	for host := range scope.DomainOf {
		if host >= int(l.from.overflow()) != extra {
			scope.DomainOf[host] = scope.Exempt()
		}
	}
	return l.scope(scope)
}

func rule(kind model.RuleKind, subject, constraint int32) ground.Rule {
	return ground.Rule{Kind: kind, A: subject, B: ground.None, Both: ground.None, Hosts: ground.None, Constraint: constraint}
}

// atMost limits how many units of some groups wait. Unless weight is 0, each one more costs that.
func (l *lowering) atMost(groups []int32, most int, weight int64, constraint int32) {
	if l.size(groups) <= most {
		return
	}
	limit := rule(model.Apart, l.set(groups), constraint)
	if limit.Weight = weight; most == 0 {
		limit.Kind, limit.Hosts = model.OffHosts, l.extra
	} else {
		limit.Scope, limit.Limit = l.onExtra, int32(most)
	}
	l.Rules = append(l.Rules, limit)
}

func (l *lowering) size(groups []int32) (units int) {
	for _, group := range groups {
		units += int(l.Groups[group].Count)
	}
	return units
}

// unfix lets each unit of a global application be on its own host or on an extra one.
func (l *lowering) unfix(index int32) {
	own := ground.NewHostSet(len(l.Hosts))
	for _, host := range l.Groups[index].Fixed {
		own.Add(host)
	}
	l.Groups[index].Fixed = nil
	set := l.set([]int32{index})
	where, apart := rule(model.OnHosts, set, l.facts), rule(model.Apart, set, l.facts)
	where.Hosts, apart.Scope, apart.Limit = l.hostSet(own, true), l.exempting(ground.HostScope), 1
	l.Rules = append(l.Rules, where, apart)
}

func (l *lowering) isOptional(set int32) bool {
	has, known := l.hasOptional[set]
	if !known {
		has = slices.ContainsFunc(l.Sets[set], func(group int32) bool { return l.optional[group] })
		l.hasOptional[set] = has
	}
	return has
}

func (l *lowering) optionalOf(groups []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(groups), func(group int32) bool { return !l.optional[group] })
}

// exempting gives a scope like another, whose rules pass over the last of the extra hosts.
func (l *lowering) exempting(scope int32) int32 {
	if l.Scopes[scope].Outside {
		return scope
	}
	if _, known := l.outside[scope]; !known {
		twin := l.Scopes[scope]
		twin.Outside = true
		l.outside[scope] = l.scope(twin)
	}
	return l.outside[scope]
}

// admit has a host rule allow the extra hosts.
func (l *lowering) admit(r *ground.Rule) {
	key := [2]int32{r.Hosts, int32(r.Kind)}
	if _, known := l.widened[key]; !known {
		l.widened[key] = l.hostSet(l.from.Plain.HostSets[r.Hosts], r.Kind == model.OnHosts)
	}
	r.Hosts = l.widened[key]
}

// lower adds the overflow host, and has the rules hold over the units that are elsewhere.
func (p *Problem) lower(optional []bool, withSoftRules bool) *lowering {
	room := make([]int64, len(p.Plain.Resources))
	for i, group := range p.Plain.Groups {
		for r := 0; r < len(room) && optional[i]; r++ {
			room[r] += group.Needs[r] * int64(group.Count)
		}
	}
	l := p.extend(optional, ground.Host{Source: &model.Host{}, Capacity: room, Overflow: true})
	for _, r := range p.Plain.Rules {
		switch {
		case !r.Hard() && !withSoftRules:
			continue
		case r.Hosts != ground.None:
			l.admit(&r)
		case !l.isOptional(r.A), r.Kind == model.Spread: // which counts no unit outside its domains
		case r.Kind == model.Stay:
			if l.bindDraining(&r); r.Pools == nil {
				continue
			}
		case r.Kind == model.Together && l.Constraints[r.Constraint].Origin == ground.FromTo:
			l.follow(&r)
		default:
			r.Scope = l.exempting(r.Scope)
		}
		l.Rules = append(l.Rules, r)
	}
	for _, floor := range p.floors {
		l.atMost(l.optionalOf(floor.groups), floor.most, 0, l.facts)
	}
	for i := range p.minimums {
		l.protect(&p.minimums[i])
	}
	if withSoftRules || l.MaxMovesBy != ground.None {
		l.excuseMoves()
	}
	return l
}

// follow lets the follower of a `to` item wait while its target is placed, though not the other way round.
func (l *lowering) follow(tie *ground.Rule) {
	pair := l.Sets[tie.A]
	follower, target := pair[0], pair[len(pair)-1]
	if !l.Groups[target].IsMachine() {
		if link := l.from.firstUnit(target).Link; link != roster.None && l.from.groupOf[link] == follower {
			follower, target = target, follower
		}
	}
	if l.optional[follower] {
		tie.Kind, tie.Scope = model.Beside, l.exempting(ground.HostScope)
		tie.A, tie.B, tie.Both = l.set([]int32{follower}), l.set([]int32{target}), l.set(nil)
	}
}

// bindDraining takes out of a Stay the units that are drained, as they break it wherever they go.
func (l *lowering) bindDraining(stay *ground.Rule) {
	var others []int32
	for _, pool := range stay.Pools {
		if groups := l.Pools[pool].Groups; l.from.draining[groups[0]] {
			nowhere := rule(model.OnHosts, l.set(groups), stay.Constraint)
			nowhere.Hosts, nowhere.Weight = l.hostSet(nil, false), stay.Weight
			l.Rules = append(l.Rules, nowhere)
		} else {
			others = append(others, pool)
		}
	}
	stay.Pools = others
}

// excuseMoves makes the overflow host a home to the units that have lost theirs, so that waiting is no move.
func (l *lowering) excuseMoves() {
	l.Pools = slices.Clone(l.Pools)
	for i := range l.Pools {
		pool := &l.Pools[i]
		if homeless := pool.Remain - pool.Housed(); homeless > 0 && slices.ContainsFunc(pool.Groups, func(group int32) bool { return l.optional[group] }) {
			pool.Homes = append(slices.Clip(pool.Homes), ground.Home{Host: l.from.overflow(), Count: homeless})
		}
	}
}

// protect lets a drained unit wait only while its minimum is kept.
func (l *lowering) protect(m *minimum) {
	groups, spare := l.optionalOf(m.groups), len(m.Units)-m.Planned
	drained := slices.DeleteFunc(slices.Clone(groups), func(group int32) bool { return !l.from.draining[group] })
	if len(drained) == 0 || l.size(groups) <= spare {
		return
	}
	text := m.Culprit(m.Planned).Text + ", so no more of them can be drained and left waiting"
	constraint := l.constraint(ground.Constraint{ID: m.ID, At: m.At, Rule: &model.Rule{ID: m.ID, Kind: model.Apart, Text: text, NoRemedy: true}})
	if spare <= 0 {
		l.atMost(drained, 0, 0, constraint)
		return
	}
	away := rule(model.AwayFrom, l.set(drained), constraint)
	away.B, away.Both, away.Scope, away.Limit = l.set(groups), away.A, l.onExtra, int32(spare-1)
	l.Rules = append(l.Rules, away)
}

func (l *lowering) optionalUnits() (groups []int32) {
	for group := range l.from.firstMachine {
		if l.optional[group] {
			groups = append(groups, group)
		}
	}
	return groups
}

// Fewest gives the problem in which the optional groups may wait, and the penalty is that of the [Shortage].
func (p *Problem) Fewest(optional []bool) *ground.Problem {
	l := p.lower(optional, false)
	l.atMost(l.optionalUnits(), 0, 1, l.facts)
	for _, m := range p.minimums {
		l.atMost(l.optionalOf(m.groups), m.most, p.shortWeight(), l.facts)
	}
	return l.Problem
}

// Within gives the problem, with its own costs, in which the optional groups may wait as far
// as a shortage goes. It may have units of its own, which complete adds to an assignment.
func (p *Problem) Within(optional []bool, most Shortage) (lowered *ground.Problem, complete func(ground.Assignment) ground.Assignment) {
	l := p.lower(optional, true)
	l.atMost(l.optionalUnits(), int(most.Pending), 0, l.facts)
	// The minimums share one allowance. Each has tokens, which take up its limit on the
	// overflow host unless they are spent by going elsewhere.
	var tokens []int32
	var owners []limit
	for _, m := range p.minimums {
		groups := l.optionalOf(m.groups)
		count := min(int(most.Short), l.size(groups)-m.most)
		if count > 0 {
			tokens, owners = append(tokens, int32(len(l.Groups))), append(owners, limit{groups, m.most})
			groups = append(slices.Clip(groups), int32(len(l.Groups)))
			l.Groups = append(l.Groups, ground.Group{First: l.Units, Count: int32(count), Needs: make([]int64, len(l.Resources)), Free: true, Pool: ground.None})
			l.Units += int32(count)
		}
		l.atMost(groups, m.most+max(0, count), 0, l.facts)
	}
	if tokens != nil {
		spent := rule(model.Apart, l.set(tokens), l.facts)
		spent.Scope, spent.Limit = l.twoSided(false), int32(most.Short)
		l.Rules = append(l.Rules, spent)
	}
	return l.Problem, func(a ground.Assignment) ground.Assignment {
		if a == nil {
			return nil
		}
		a = slices.Concat(a[:p.Plain.Units], slices.Repeat([]int32{p.overflow()}, int(l.Units-p.Plain.Units)))
		for i, owner := range owners {
			hosts := a.Hosts(&l.Groups[tokens[i]])
			clear(hosts[:min(len(hosts), max(0, p.waiting(a, owner.groups...)-owner.most))])
		}
		return a
	}
}
