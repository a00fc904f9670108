package conflict

import (
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// exceptions says whom a constraint's rules pass over: hosts in no domain, and units that already run.
func (c *Clash) exceptions(rule *ground.Rule, rules []*ground.Rule) (text string) {
	if scope := &c.g.Scopes[rule.Scope]; rule.Hosts == ground.None && scope.Outside && !c.isBarredFromOutside(scope, rules) {
		if n := c.hostsOutside(scope).Len(); n > 0 {
			text += fmt.Sprintf("; it does not hold on %s", c.hostNames(c.hostsOutside(scope)))
		}
	}
	i := slices.IndexFunc(rules, func(other *ground.Rule) bool { return other.OnArrival && other.Kind == rule.Kind })
	if i < 0 {
		return text
	}
	running := 0
	for host, units := range c.atHome(rules[i].A) {
		if rule.Hosts == ground.None || c.g.Bars(rules[i], host) {
			running += units
		}
	}
	switch units, many := phrase.Count(running, "unit"), running > 1; {
	case running == 0:
	case rule.Hosts != ground.None:
		text += fmt.Sprintf("; %s that %s elsewhere may stay there", units, phrase.Agree(many, "runs", "run"))
	default:
		text += fmt.Sprintf("; it binds only those that arrive, and %d already %s", running, phrase.Agree(many, "runs", "run"))
	}
	return text
}

func (c *Clash) hostsOutside(scope *ground.Scope) ground.HostSet {
	hosts := ground.NewHostSet(len(c.g.Hosts))
	for host, domain := range scope.DomainOf {
		if domain == scope.Exempt() {
			hosts.Add(int32(host))
		}
	}
	return hosts
}

// isBarredFromOutside reports whether one of some rules keeps its units off the hosts that lie in no domain.
func (c *Clash) isBarredFromOutside(scope *ground.Scope, rules []*ground.Rule) bool {
	outside := slices.Collect(c.hostsOutside(scope).All())
	return slices.ContainsFunc(rules, func(rule *ground.Rule) bool {
		return rule.Hosts != ground.None && !slices.ContainsFunc(outside, func(host int32) bool { return !c.g.Bars(rule, host) })
	})
}

// atHome counts, by host, the units of a set that may stay where they run.
func (c *Clash) atHome(set int32) map[int32]int {
	units := map[int32]int{}
	for _, index := range c.g.Sets[set] {
		switch group := &c.g.Groups[index]; {
		case group.Stays:
			for _, host := range group.Fixed {
				units[host]++
			}
		case group.Pool != ground.None && !group.Renewed && c.g.Pools[group.Pool].Groups[0] == index:
			for _, home := range c.g.Pools[group.Pool].Homes {
				units[home.Host] += int(home.Count)
			}
		}
	}
	return units
}

// crowding does the arithmetic of an anti-affinity that binds on arrival, which counting passes
// over: a domain has room for the rule's limit, or for the units that already crowd it.
func (c *Clash) crowding() string {
	if !c.g.HasArrivalRules() {
		return ""
	}
	allowed, tries := c.g.Allowed(), 50 // each of which looks at all the hosts
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		if rule.Kind != model.Apart || !rule.OnArrival {
			continue
		} else if tries--; tries < 0 {
			break
		}
		scope, reach := &c.g.Scopes[rule.Scope], ground.NewHostSet(len(c.g.Hosts))
		for _, group := range c.g.Sets[rule.A] {
			reach.Join(allowed.Sets[allowed.Of[group]])
		}
		crowds, limits := map[int32]int{}, map[int32]int{}
		for host, units := range c.atHome(rule.A) {
			crowds[scope.DomainOf[host]] += units
		}
		for host := range reach.All() {
			limits[scope.DomainOf[host]] = max(int(rule.Limit), crowds[scope.DomainOf[host]])
		}
		room := 0
		for _, limit := range limits {
			room += limit
		}
		if size := c.g.Size(rule.A); limits[scope.Exempt()] == 0 && size > room {
			return fmt.Sprintf("%s must keep apart, and can use %s, with room for %d if those that already share one stay%s",
				phrase.Count(size, "unit"), c.domains(rule.Scope, int64(len(limits))), room, c.unusable())
		}
	}
	return ""
}
