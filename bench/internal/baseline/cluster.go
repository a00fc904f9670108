package baseline

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// census counts the placed units of a set in each domain of a scope.
type census struct {
	scope int32
	in    map[int32]int32
}

type rule struct {
	*ground.Rule
	a, b, both *census
}

// cluster is the units placed so far.
type cluster struct {
	*ground.Problem
	used     [][]int64
	censuses [][]*census // by group: those that count it
	rules    [][]*rule   // by group: those that it is a subject of
	// guards are, by scope and domain, the rules of units there that keep others out.
	guards [][][]*rule
	next   int32
}

func newCluster(p *ground.Problem) *cluster {
	c := &cluster{Problem: p, censuses: make([][]*census, len(p.Groups)), rules: make([][]*rule, len(p.Groups))}
	for range p.Hosts {
		c.used = append(c.used, make([]int64, len(p.Resources)))
	}
	for _, scope := range p.Scopes {
		c.guards = append(c.guards, make([][]*rule, len(scope.Domains)))
	}
	known := map[[2]int32]*census{}
	censusOf := func(set, scope int32) *census {
		key := [2]int32{set, scope}
		if known[key] == nil && set != ground.None {
			known[key] = &census{scope, map[int32]int32{}}
			for _, group := range p.Sets[set] {
				c.censuses[group] = append(c.censuses[group], known[key])
			}
		}
		return known[key]
	}
	for i := range p.Rules {
		r := &p.Rules[i]
		counted := &rule{r, censusOf(r.A, r.Scope), censusOf(r.B, r.Scope), censusOf(r.Both, r.Scope)}
		for _, group := range p.Sets[r.A] {
			c.rules[group] = append(c.rules[group], counted)
		}
	}
	return c
}

func (c *cluster) add(group, host int32) {
	for r, need := range c.Groups[group].Needs {
		c.used[host][r] += need
	}
	for _, r := range c.rules[group] {
		domain := c.Scopes[r.Scope].DomainOf[host]
		if (r.Kind == model.AwayFrom || r.Kind == model.Isolate) && r.a.in[domain] == 0 {
			c.guards[r.Scope][domain] = append(c.guards[r.Scope][domain], r)
		}
	}
	for _, count := range c.censuses[group] {
		count.in[c.Scopes[count.scope].DomainOf[host]]++
	}
}

// penalty is what one more unit would cost on a host, and whether hard rules allow it.
func (c *cluster) penalty(group, host int32) (penalty int64, allowed bool) {
	admits := func(r *rule, violations int32) bool {
		penalty += r.Weight * int64(violations)
		return violations <= 0 || !r.Hard()
	}
	for _, r := range c.rules[group] {
		if !admits(r, c.asSubject(r, group, host)) {
			return 0, false
		}
	}
	for s, scope := range c.Scopes {
		domain := scope.DomainOf[host]
		for _, r := range c.guards[s][domain] {
			if !c.has(r.A, group) && !admits(r, c.added(r, group, domain)) {
				return 0, false
			}
		}
	}
	return penalty, true
}

// asSubject is the violations that a unit adds to one of its own rules.
func (c *cluster) asSubject(r *rule, group, host int32) int32 {
	domain := c.Scopes[r.Scope].DomainOf[host]
	switch r.Kind {
	case model.OnHosts, model.OffHosts:
		return oneIf(c.HostSets[r.Hosts].Has(host) != (r.Kind == model.OnHosts))
	case model.Together:
		return oneIf(len(r.a.in) > 0 && r.a.in[domain] == 0)
	case model.Spread:
		return oneIf(slices.ContainsFunc(r.Domains, func(other int32) bool {
			return r.a.in[domain]+1-r.a.in[other] > max(r.Limit, 1)
		}))
	case model.Beside:
		// The first of units that want each other has to go somewhere.
		return oneIf(r.b.in[domain] == 0 && (len(r.b.in) > 0 || !c.has(r.B, group)))
	case model.Apart:
		return oneIf(r.a.in[domain] >= r.Limit)
	case model.AwayFrom, model.Isolate:
		return c.added(r, group, domain)
	case model.Stay: // units that run are never moved
	}
	return 0
}

// added is the violations that a unit adds to a rule that keeps two sets apart.
func (c *cluster) added(r *rule, group, domain int32) int32 {
	before := ground.Tally{A: r.a.in[domain], B: r.b.in[domain], Both: r.both.in[domain]}
	a, b := c.has(r.A, group), c.has(r.B, group)
	after := ground.Tally{A: before.A + oneIf(a), B: before.B + oneIf(b), Both: before.Both + oneIf(a && b)}
	return r.Broken(after) - r.Broken(before)
}

func (c *cluster) has(set, group int32) bool {
	_, found := slices.BinarySearch(c.Sets[set], group)
	return found
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
