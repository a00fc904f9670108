package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/model"
)

// profiles numbers the distinct lists of hard host rules that units have, so that
// units alike in that are worked out once. Profile 0 is the empty list.
type profiles struct {
	filters  [][]*filter
	extended map[extension]int32
}

type extension struct {
	profile int32
	filter  *filter
}

func (p *profiles) add(u *unit, f *filter) {
	if f == nil {
		return
	}
	step := extension{u.profile, f}
	next, known := p.extended[step]
	if !known {
		next = int32(len(p.filters))
		p.extended[step] = next
		p.filters = append(p.filters, append(slices.Clip(p.filters[u.profile]), f))
	}
	u.profile = next
}

// comparison is the domains that a spread compares.
type comparison struct {
	scope    *scope
	profiles []int32
	// own says that the rule names its hosts, and withDown that down ones count too.
	// Otherwise they are the ready hosts that some subject may use.
	own, withDown bool
	// hosts counts them, in domains that have any.
	hosts map[int32]int32
}

func (c *checker) fixSpreadDomains() {
	known, own := map[string]*comparison{}, map[ownKey]*comparison{}
	for i := range c.instances {
		r := &c.instances[i]
		if r.Kind != model.Spread {
			continue
		}
		if r.Within != nil {
			key := ownKey{r.subject.scope, r.WithDown}
			if own[key] == nil {
				own[key] = c.compareOwn(key)
			}
			r.compared = own[key]
			continue
		}
		if len(known) == 0 {
			c.findProfiles()
		}
		distinct := c.profilesOf(r.subject.set.units)
		key := fmt.Sprint(r.Scope, distinct)
		if known[key] == nil {
			known[key] = c.compare(r.subject.scope, distinct)
		}
		r.compared = known[key]
	}
}

type ownKey struct {
	scope    *scope
	withDown bool
}

func (c *checker) compareOwn(key ownKey) *comparison {
	compared := &comparison{scope: key.scope, own: true, withDown: key.withDown, hosts: map[int32]int32{}}
	for h := range c.problem.Hosts {
		if domain := key.scope.domainOf[h]; domain != key.scope.outside && (key.withDown || c.hosts[h].State != model.Down) {
			compared.hosts[domain]++
		}
	}
	return compared
}

// dependsOn reports whether a comparison would count one host less if this one went down.
func (c *checker) dependsOn(compared *comparison, h int32) bool {
	source := c.hosts[h].Host
	if compared.own {
		return !compared.withDown && source.State != model.Down && compared.scope.domainOf[h] != compared.scope.outside
	}
	return source.IsReady() && slices.ContainsFunc(compared.profiles, func(p int32) bool { return allAllow(c.profiles.filters[p], source) })
}

func (c *checker) findProfiles() {
	c.profiles = profiles{filters: [][]*filter{nil}, extended: map[extension]int32{}}
	for i := range c.instances {
		if r := &c.instances[i]; r.filter != nil && r.Weight == 0 {
			for _, u := range r.subject.set.units {
				c.profiles.add(&c.units[u], r.filter)
			}
		}
	}
	for i := range c.units {
		u := &c.units[i]
		c.profiles.add(u, c.filterOfItem(u.placement()))
		if u.declared != nil {
			for _, f := range u.declared.filters {
				c.profiles.add(u, f)
			}
		}
	}
}

func (c *checker) profilesOf(units []int32) []int32 {
	var distinct []int32
	for _, u := range units {
		if profile := c.units[u].profile; len(distinct) == 0 || distinct[len(distinct)-1] != profile {
			distinct = append(distinct, profile)
		}
	}
	slices.Sort(distinct)
	return slices.Compact(distinct)
}

func (c *checker) compare(s *scope, distinct []int32) *comparison {
	compared := &comparison{scope: s, profiles: distinct, hosts: map[int32]int32{}}
	counted := make([]bool, len(c.hosts))
	for _, profile := range distinct {
		filters := c.profiles.filters[profile]
		for _, h := range c.candidateHosts(filters) {
			if !counted[h] && c.hosts[h].IsReady() && allAllow(filters, c.hosts[h].Host) {
				counted[h] = true
				compared.hosts[s.domainOf[h]]++
			}
		}
	}
	return compared
}

// counted is the units that a spread counts.
func (r *instance) counted() *tally { return cmp.Or(r.others, r.subject) }

// fullest gives the first of the judged domains with most counted units, or none.
func (r *instance) fullest() int32 {
	fullest := int32(none)
	for domain := range r.subject.count {
		count, most := r.counted().in(domain), r.counted().in(fullest)
		if r.compared.hosts[domain] > 0 && r.judges(domain) && (fullest == none || count > most || count == most && domain < fullest) {
			fullest = domain
		}
	}
	return fullest
}

// least is the count of the emptiest compared domain.
func (r *instance) least() int {
	least, occupied := len(r.counted().set.units), 0
	for domain, count := range r.counted().count {
		if r.compared.hosts[domain] > 0 {
			least, occupied = min(least, int(count)), occupied+1
		}
	}
	return when(occupied > 0 && occupied == len(r.compared.hosts) && occupied >= r.MinDomains, least)
}

func (r *instance) skew() int { return r.counted().in(r.fullest()) - r.least() }

// emptiest words what a broken spread's fullest domain is held against.
func (r *instance) emptiest() string {
	if domains := len(r.compared.hosts); domains < r.MinDomains {
		return fmt.Sprintf("0, as there are only %d of the %d domains wanted", domains, r.MinDomains)
	}
	least, domain := r.least(), int32(0)
	for r.compared.hosts[domain] == 0 || r.counted().in(domain) != least {
		domain++
	}
	return fmt.Sprint(least, " ", r.subject.scope.where(domain))
}
