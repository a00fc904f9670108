package verify

import (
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
	// hosts counts the ready hosts that some subject may use, in domains that have any.
	hosts map[int32]int32
}

func (c *checker) fixSpreadDomains() {
	known := map[string]*comparison{}
	for i := range c.instances {
		r := &c.instances[i]
		if r.Kind != model.Spread {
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
	compared := &comparison{s, distinct, map[int32]int32{}}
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

// skew is the fullest compared domain less the emptiest.
func (r *instance) skew() int {
	most, least, occupied := 0, len(r.subject.set.units), 0
	for domain, count := range r.subject.count {
		if r.compared.hosts[domain] > 0 {
			most, least, occupied = max(most, int(count)), min(least, int(count)), occupied+1
		}
	}
	if occupied == 0 || occupied < len(r.compared.hosts) {
		return most
	}
	return most - least
}

// extremes gives the first of the fullest and of the emptiest domains of a broken spread.
func (r *instance) extremes() (fullest, emptiest int32) {
	fullest = none
	for domain, count := range r.subject.count {
		if most := r.subject.count[fullest]; r.compared.hosts[domain] > 0 && (count > most || count == most && domain < fullest) {
			fullest = domain
		}
	}
	least := r.subject.in(fullest) - r.skew()
	for r.compared.hosts[emptiest] == 0 || r.subject.in(emptiest) != least {
		emptiest++
	}
	return fullest, emptiest
}
