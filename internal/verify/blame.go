package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// blame says which units break a rule, and where.
func (c *checker) blame(r *instance, count int) {
	f, s := c.faults.rule(r.Rule), r.subject.scope
	domains, members := c.byDomain(r.subject)
	switch r.Kind {
	case model.Spread:
		fullest := r.fullest()
		_, counted := c.byDomain(r.counted())
		f.add(count, func() string {
			return fmt.Sprintf("%s %s, against %s", unitsAre(counted[fullest]), s.where(fullest), r.emptiest())
		}, members[fullest]...)
	case model.Stay:
		for _, u := range c.leavers(r) {
			f.add(1, func() string {
				if u.waits() {
					return u.Name() + " leaves " + u.before.Host + " and waits"
				}
				return u.Name() + " moves from " + u.before.Host + " to " + u.Host
			}, u)
		}
	case model.Together:
		domains = slices.DeleteFunc(domains, func(domain int32) bool { return domain == s.outside })
		f.add(count, func() string { return scattered(s, domains, members) }, slices.DeleteFunc(c.pointers(r.subject.set.units), (*unit).waits)...)
	case model.OnHosts, model.OffHosts, model.Beside, model.AwayFrom, model.Apart, model.Isolate:
		for _, domain := range domains {
			if share := c.share(r, domain); share > 0 {
				culprits := r.culprits(members[domain], share)
				if r.filter != nil && r.bindsOnArrival() {
					culprits = slices.DeleteFunc(culprits, func(u *unit) bool { return !c.arrivesOn(u, u.host) })
				}
				f.add(share, func() string { return unitsAre(culprits) + " " + s.where(domain) + c.company(r, domain, culprits) }, culprits...)
			}
		}
	}
}

func (c *checker) byDomain(t *tally) (domains []int32, members map[int32][]*unit) {
	members = make(map[int32][]*unit, len(t.count))
	for _, u := range t.set.units {
		domain := t.scope.domainOf[c.units[u].host]
		if members[domain] == nil {
			domains = append(domains, domain)
		}
		members[domain] = append(members[domain], &c.units[u])
	}
	return domains, members
}

func scattered(s *scope, domains []int32, members map[int32][]*unit) string {
	var parts []string
	for _, domain := range domains[:min(len(domains), mostCases)] {
		parts = append(parts, unitsAre(members[domain])+" "+s.where(domain))
	}
	if len(domains) > mostCases {
		parts = append(parts, "others use "+phrase.Count(len(domains)-mostCases, "more "+s.name))
	}
	return strings.Join(parts, ", ")
}

// culprits picks, of a rule's subjects in one domain, those at fault.
func (r *instance) culprits(members []*unit, share int) []*unit {
	if share == len(members) || r.both == nil {
		return members
	}
	// Only one side fails: those in B lack company sooner, the rest have too much sooner.
	var picked []*unit
	for _, u := range members {
		if r.both.set.holds(u) == (r.Kind == model.Beside) {
			picked = append(picked, u)
		}
	}
	return picked
}

// company words who is, or is not, in a domain with the culprits.
func (c *checker) company(r *instance, domain int32, culprits []*unit) string {
	switch r.Kind {
	case model.Beside:
		return " with none"
	case model.AwayFrom, model.Isolate:
		if others := c.neighbours(r, domain, culprits); len(others) > 0 {
			return " with " + nameUnits(others)
		}
	case model.OnHosts, model.OffHosts, model.Together, model.Apart, model.Spread, model.Stay:
	}
	return ""
}

func (c *checker) neighbours(r *instance, domain int32, culprits []*unit) []*unit {
	named := make(map[*unit]bool, len(culprits))
	for _, u := range culprits {
		named[u] = true
	}
	candidates := r.others.set.units
	if r.subject.scope.name == "host" && r.Within == nil {
		candidates = c.hosts[domain].residents
	}
	var others []*unit
	for _, u := range c.pointers(candidates) {
		if r.subject.scope.domainOf[u.host] == domain && !named[u] && r.others.set.holds(u) {
			others = append(others, u)
		}
	}
	return others
}
