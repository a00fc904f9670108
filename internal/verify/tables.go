package verify

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth-planner/berth/model"
)

type host struct {
	*model.Host
	unknown   bool // not in the inventory
	residents []int32
}

type application struct {
	*model.Application
	units     []int32 // in slot order
	goesRound bool    // its `to` list is only zones
	// hostRules are the hard host rules that may apply to a global application.
	hostRules []hostRule
}

type unitName struct{ application, key string }

type unit struct {
	*model.Unit
	index  int32
	app    *application
	host   int32
	slot   int
	before *model.Unit // in the previous plan
	needs  model.Resources

	item      int // in app.To, or none
	target    *unit
	declared  *machine
	container container
	profile   int32
}

func (u *unit) placement() *model.Placement {
	if u.item == none {
		return nil
	}
	return &u.app.To[u.item]
}

func (c *checker) listHosts() {
	c.hosts = make([]host, len(c.problem.Hosts))
	c.hostNamed = make(map[string]int32, len(c.hosts))
	listed := map[string]bool{}
	for h := range c.hosts {
		c.hosts[h].Host = &c.problem.Hosts[h]
		c.hostNamed[c.hosts[h].Name] = int32(h)
		for resource := range c.hosts[h].Resources {
			listed[resource] = true
		}
	}
	c.resources = slices.Sorted(maps.Keys(listed))
	c.hostIndex = selectorIndex{size: len(c.hosts), nameKey: "host", values: func(h int32, key string) []string {
		return hostValues(c.hosts[h].Host, key)
	}}
}

// hostOf takes a host that the inventory lacks to be down.
func (c *checker) hostOf(u *model.Unit) int32 {
	h, known := c.hostNamed[u.Host]
	if !known {
		h = int32(len(c.hosts))
		c.hostNamed[u.Host] = h
		c.hosts = append(c.hosts, host{Host: &model.Host{Name: u.Host, State: model.Down, At: u.At}, unknown: true})
	}
	return h
}

func (c *checker) listApplications() {
	c.apps = make([]application, len(c.problem.Applications))
	c.appNamed = make(map[string]int32, len(c.apps))
	for a := range c.apps {
		c.apps[a].Application = &c.problem.Applications[a]
		c.appNamed[c.apps[a].Name] = int32(a)
		to := c.apps[a].To
		c.apps[a].goesRound = len(to) > 0 && !slices.ContainsFunc(to, func(item model.Placement) bool { return item.Kind != model.InZone })
	}
	c.appIndex = selectorIndex{size: len(c.apps), nameKey: "application", values: func(a int32, key string) []string {
		if value, has := unitValue(c.apps[a].Application, key); has {
			return []string{value}
		}
		return nil
	}}
}

func (c *checker) listUnits(plan *model.Plan) {
	c.units = make([]unit, 0, len(plan.Units)+len(plan.Pending))
	c.unitNamed = make(map[unitName]int32, len(plan.Units))
	for i := range plan.Units {
		c.listUnit(&plan.Units[i])
	}
	c.listPending(plan)
	if previous := c.problem.Previous; previous != nil {
		for i := range previous.Units {
			if u := c.unit(previous.Units[i].Application, previous.Units[i].Key); u != nil {
				u.before = &previous.Units[i]
			}
		}
	}
	for a := range c.apps {
		c.fillSlots(&c.apps[a])
		c.fillNeeds(&c.apps[a])
	}
}

func (c *checker) listUnit(source *model.Unit) {
	a, known := c.appNamed[source.Application]
	if !known {
		c.faults.hard("units:"+source.Application, source.At, "the deployment has no application "+source.Application).
			add(1, func() string { return "the plan has " + source.Name() }, &unit{Unit: source})
		return
	}
	if twin := c.unit(source.Application, source.Key); twin != nil {
		c.miscount(&c.apps[a]).add(1, func() string { return "the plan has " + source.Name() + " twice" }, twin)
		return
	}
	u, h := int32(len(c.units)), c.hostOf(source)
	c.unitNamed[unitName{source.Application, source.Key}] = u
	c.units = append(c.units, unit{Unit: source, index: u, app: &c.apps[a], host: h, slot: source.Slot})
	c.apps[a].units = append(c.apps[a].units, u)
	c.hosts[h].residents = append(c.hosts[h].residents, u)
}

func (c *checker) unit(application, key string) *unit {
	if u, found := c.unitNamed[unitName{application, key}]; found {
		return &c.units[u]
	}
	return nil
}

func (c *checker) fillSlots(app *application) {
	if slices.ContainsFunc(app.units, func(u int32) bool { return c.units[u].slot == model.NoSlot }) {
		c.takeFreeSlots(app)
	}
	slices.SortStableFunc(app.units, func(a, b int32) int { return cmp.Compare(c.units[a].slot, c.units[b].slot) })
	for _, u := range app.units {
		c.units[u].item = app.itemOf(c.units[u].slot)
	}
}

// itemOf is the item of `to` that places a slot.
func (app *application) itemOf(slot int) int {
	if app.goesRound {
		return slot % len(app.To)
	}
	return min(slot, len(app.To)-1)
}

func (c *checker) takeFreeSlots(app *application) {
	taken := map[int]bool{}
	for _, u := range app.units {
		taken[c.units[u].slot] = true
	}
	// Shorter keys first, which is numeric order for numbers.
	slices.SortFunc(app.units, func(a, b int32) int {
		first, second := c.units[a].Key, c.units[b].Key
		return cmp.Or(cmp.Compare(len(first), len(second)), cmp.Compare(first, second))
	})
	free := 0
	for _, u := range app.units {
		if c.units[u].slot == model.NoSlot {
			for taken[free] {
				free++
			}
			c.units[u].slot = free
			free++
		}
	}
}

func (c *checker) fillNeeds(app *application) {
	for _, u := range app.units {
		c.units[u].needs = app.Needs
	}
	for _, member := range app.Members {
		if u := c.unit(app.Name, member.Key); u != nil && member.Needs != nil {
			u.needs = member.Needs
		}
	}
	for _, u := range app.units {
		if item := c.units[u].placement(); item != nil && item.Needs != nil {
			c.units[u].needs = item.Needs
		}
	}
}

func (c *checker) pointers(units []int32) []*unit {
	list := make([]*unit, len(units))
	for i, u := range units {
		list[i] = &c.units[u]
	}
	return list
}

// scope numbers the domains of "host", "zone" or a label.
type scope struct {
	name     string
	domainOf []int32 // by host
	domains  []string
	outside  int32 // stands for the hosts that lie in no domain; none if all do
}

type scopeKey struct {
	name   string
	within *filter
}

// within is the filter of a rule's Within, or nil.
func (c *checker) within(rule *model.Rule) *filter {
	if rule.Within == nil {
		return nil
	}
	return c.filter(rule.Within, true)
}

func (c *checker) scope(name string, within *filter) *scope {
	if known := c.scopes[scopeKey{name, within}]; known != nil {
		return known
	}
	s := &scope{name: name, domainOf: make([]int32, len(c.hosts)), outside: none}
	if within != nil {
		s.outside, s.domains = 0, []string{""}
	}
	numbers := map[string]int32{}
	for h := range c.hosts {
		if within != nil && (c.hosts[h].Name == nowhere || !within.allows(c.hosts[h].Host)) {
			continue
		} else if c.hosts[h].Name == nowhere {
			s.outside, s.domains = int32(len(s.domains)), append(s.domains, "")
			s.domainOf[h] = s.outside
			continue
		}
		domain := c.hosts[h].Domain(name)
		number, seen := numbers[domain]
		if !seen {
			number = int32(len(s.domains))
			numbers[domain] = number
			s.domains = append(s.domains, domain)
		}
		s.domainOf[h] = number
	}
	c.scopes[scopeKey{name, within}] = s
	return s
}

// where gives "on node-1" or "in zone az1".
func (s *scope) where(domain int32) string {
	switch name := s.domains[domain]; {
	case s.name == "host":
		return "on " + name
	case name == "":
		return "on hosts with no " + s.name
	default:
		return "in " + s.name + " " + name
	}
}
