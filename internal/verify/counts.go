package verify

import (
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// checkCounts checks that the plan has the units that the deployment asks for.
func (c *checker) checkCounts() {
	previous := c.previousOfKept()
	c.findGlobalsRules()
	for a := range c.apps {
		switch app := &c.apps[a]; {
		case len(app.Members) > 0:
			keys := make([]string, len(app.Members))
			for i, member := range app.Members {
				keys[i] = member.Key
			}
			c.checkKeys(app, keys)
			c.checkFixed(app, func(u *unit) bool { return app.Resident && c.leftLiveHost(u) })
		case app.Staged:
			c.checkKeys(app, c.stagedKeys(previous[app.Name]))
			c.checkFixed(app, c.hasMoved)
		case app.Resident:
			c.checkResidents(app, previous[app.Name])
		case app.Global:
			c.checkKeys(app, c.globalKeys(app))
			c.checkFixed(app, func(u *unit) bool { return u.Key != c.hosts[u.host].Name })
		case app.ForEach != "":
			c.checkKeys(app, c.keysOf(app.ForEach))
		case len(app.units) != app.Units:
			c.miscount(app).add(max(app.Units-len(app.units), len(app.units)-app.Units), func() string {
				return "the plan has " + strconv.Itoa(len(app.units))
			})
		}
	}
	c.checkRetired()
}

func (c *checker) miscount(app *application) *fault {
	demand := " must have " + phrase.Count(app.Units, "unit")
	switch {
	case len(app.Members) > 0 && !app.Resident:
		demand = " must have its " + phrase.Count(len(app.Members), "member")
	case app.Staged:
		demand = " must stay as it is"
	case app.Resident:
		demand = " must keep its units, each on its host while that is up"
	case app.Global:
		demand = " must have one unit on each ready host that its rules allow"
	case app.ForEach != "":
		demand = " must have one unit for each unit of " + app.ForEach
	}
	return c.faults.hard("units:"+app.Name, app.At, app.Name+demand)
}

func (c *checker) checkKeys(app *application, keys []string) {
	var missing []string
	for _, key := range keys {
		if c.unit(app.Name, key) == nil {
			missing = append(missing, app.Name+"/"+key)
		}
	}
	if len(missing) > 0 {
		c.miscount(app).add(len(missing), func() string { return "the plan lacks " + phrase.List(missing, mostUnitsSaid) })
	}
	if len(app.units) == len(keys)-len(missing) {
		return
	}
	slices.Sort(keys)
	extra := slices.DeleteFunc(c.pointers(app.units), func(u *unit) bool {
		_, wanted := slices.BinarySearch(keys, u.Key)
		return wanted
	})
	c.miscount(app).add(len(extra), func() string { return "the plan also has " + nameUnits(extra) }, extra...)
}

func (c *checker) checkFixed(app *application, strayed func(*unit) bool) {
	for _, index := range app.units {
		if u := &c.units[index]; !u.waits() && strayed(u) {
			c.miscount(app).add(1, func() string { return u.Name() + " is on " + c.hosts[u.host].Name }, u)
		}
	}
}

func (c *checker) checkRetired() {
	if len(c.problem.Retired) == 0 {
		return
	}
	for _, index := range c.selectUnits(model.Names(c.problem.Retired...)).units {
		if u := &c.units[index]; !u.app.Global && u.app.ForEach == "" && len(u.app.Members) == 0 {
			c.miscount(u.app).add(1, func() string { return "one of them is the retired " + u.Name() }, u)
		}
	}
}

func (c *checker) keysOf(name string) []string {
	var keys []string
	if a, known := c.appNamed[name]; known {
		for _, u := range c.apps[a].units {
			keys = append(keys, c.units[u].Key)
		}
	}
	return keys
}

// previousOfKept gives the previous units, pending ones too, of each staged or resident application.
func (c *checker) previousOfKept() map[string][]*model.Unit {
	units := map[string][]*model.Unit{}
	if c.problem.Previous == nil {
		return units
	}
	for _, list := range [][]model.Unit{c.problem.Previous.Units, c.problem.Previous.Pending} {
		for i := range list {
			if a, known := c.appNamed[list[i].Application]; known && (c.apps[a].Staged || c.apps[a].Resident) {
				units[list[i].Application] = append(units[list[i].Application], &list[i])
			}
		}
	}
	return units
}

func (c *checker) isUp(name string) bool {
	h, known := c.hostNamed[name]
	return known && c.hosts[h].State != model.Down
}

// stagedKeys gives a staged application's units, less those lost with their host.
func (c *checker) stagedKeys(previous []*model.Unit) []string {
	var keys []string
	for _, before := range previous {
		if c.isUp(before.Host) && !slices.Contains(c.problem.Retired, before.Name()) {
			keys = append(keys, before.Key)
		}
	}
	return keys
}

// checkResidents checks that an application has its previous units, and a new one for each that is retired.
func (c *checker) checkResidents(app *application, previous []*model.Unit) {
	var keys []string
	for _, before := range previous {
		if !slices.Contains(c.problem.Retired, before.Name()) {
			keys = append(keys, before.Key)
		}
	}
	for _, index := range app.units {
		if u := &c.units[index]; len(keys) < len(previous) && !slices.Contains(keys, u.Key) && u.before == nil {
			keys = append(keys, u.Key)
		}
	}
	c.checkKeys(app, keys)
	if lacking := len(previous) - len(keys); lacking > 0 {
		c.miscount(app).add(lacking, func() string { return "the plan does not replace the retired ones" })
	}
	c.checkFixed(app, c.leftLiveHost)
}

func (c *checker) leftLiveHost(u *unit) bool { return c.hasMoved(u) && c.isUp(u.before.Host) }

func (c *checker) findGlobalsRules() {
	if !slices.ContainsFunc(c.apps, func(app application) bool { return app.Global }) {
		return
	}
	for i := range c.problem.Rules {
		rule := &c.problem.Rules[i]
		if !isHostRule(rule) || rule.Weight > 0 {
			continue
		}
		for _, terms := range rule.Units {
			for _, a := range c.appIndex.candidates(terms) {
				app := &c.apps[a]
				if _, has := unitValue(app.Application, rule.Each); app.Global && (has || rule.Each == "") {
					app.hostRules = append(app.hostRules, hostRule{terms, c.filterOfRule(rule), rule.OnArrival})
				}
			}
		}
	}
}

// hostRule is one alternative of a hard host rule's subject, with what the rule allows.
type hostRule struct {
	subject   []model.Term
	filter    *filter
	onArrival bool
}

// globalKeys gives the hosts on which a global application must have a unit.
func (c *checker) globalKeys(app *application) []string {
	var keys []string
	imagined := unit{Unit: &model.Unit{Application: app.Name}, app: app, item: app.itemOf(0)}
	// Its `to` list is a choice of hosts, any of which will do.
	items := make([]*filter, len(app.To))
	for i := range app.To {
		items[i] = c.filterOfItem(&app.To[i])
	}
	for i := range c.problem.Hosts {
		h := &c.problem.Hosts[i]
		imagined.Key = h.Name
		bars := func(r hostRule) bool {
			return unitMatches(&imagined, r.subject) && !r.filter.allows(h) && (!r.onArrival || app.Renewed || !c.wasPlaced(app, h.Name))
		}
		listed := len(items) == 0 || slices.ContainsFunc(items, func(f *filter) bool { return f == nil || f.allows(h) })
		if (h.IsReady() || h.State == model.Cordoned && c.wasPlaced(app, h.Name)) && listed && !slices.ContainsFunc(app.hostRules, bars) {
			keys = append(keys, h.Name)
		}
	}
	return keys
}

// wasPlaced reports whether the previous plan has a global application on a host.
func (c *checker) wasPlaced(app *application, host string) bool {
	if c.placedBefore == nil && c.problem.Previous != nil {
		c.placedBefore = map[unitName]bool{}
		for _, before := range c.problem.Previous.Units {
			if before.Key == before.Host {
				c.placedBefore[unitName{before.Application, before.Key}] = true
			}
		}
	}
	return c.placedBefore[unitName{app.Name, host}]
}
