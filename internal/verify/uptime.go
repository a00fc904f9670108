package verify

import (
	"fmt"
	"slices"

	"github.com/berth-planner/berth/model"
)

// uptime is a checker with each unit where it runs now, and the minimums that count them.
type uptime struct {
	*checker
	// asked is how many of the units the files ask for; the rest only run.
	asked int
	// at is each unit's host, or none. A host's residents follow it.
	at       []int32
	stated   map[int32][]*minimum // by unit
	defaults []*minimum           // by application; nil where a rule covers it
}

// minimum is how many of some units must stay up during planned work.
type minimum struct {
	id        string
	stated    bool
	least, up int
}

// newUptime takes the problem's previous plan for what runs.
func newUptime(problem *model.Problem, asked *model.Plan) *uptime {
	c := &checker{problem: problem, filters: map[string]*filter{}, sets: map[string]*unitSet{}}
	c.listHosts()
	c.listApplications()
	if len(asked.Pending) > 0 {
		asked = &model.Plan{Units: slices.Concat(asked.Units, asked.Pending)}
	}
	c.listUnits(asked)
	c.resolvePlacements()
	t := &uptime{checker: c, asked: len(c.units), stated: map[int32][]*minimum{}}
	t.listSurplus()
	for h := range c.hosts {
		c.hosts[h].residents = c.hosts[h].residents[:0]
	}
	t.at = slices.Repeat([]int32{none}, len(c.units))
	for i := range c.units {
		u := &c.units[i]
		if u.before == nil {
			continue
		}
		h, known := u.host, true
		if !c.isAtHome(u) {
			h, known = c.hostNamed[u.before.Host]
		}
		if known && c.hosts[h].Runs() {
			t.at[i], c.hosts[h].residents = h, append(c.hosts[h].residents, u.index)
		}
	}
	t.listMinimums()
	return t
}

// listSurplus adds the previous units that the files no longer ask for, of the applications that they still have.
func (t *uptime) listSurplus() {
	kept := 0
	for i := range t.units {
		kept += when(t.units[i].before != nil, 1)
	}
	previous := t.problem.Previous.Units
	for i := 0; i < len(previous) && kept < len(previous); i++ {
		old := &previous[i]
		if _, known := t.appNamed[old.Application]; !known || t.unit(old.Application, old.Key) != nil {
			continue
		}
		t.listUnit(old)
		u := &t.units[len(t.units)-1]
		u.before, u.needs, u.item = old, u.app.Needs, u.app.itemOf(max(0, old.Slot))
		if item := u.placement(); item != nil && item.Needs != nil {
			u.needs = item.Needs
		}
	}
}

func (t *uptime) listMinimums() {
	covered := map[*application]bool{}
	for i := range t.problem.Availability {
		rule := &t.problem.Availability[i]
		sets := map[string]*unitSet{"": t.selectUnits(rule.Units)}
		if rule.Each != "" {
			sets = t.cut(sets[""], rule.Each).sets
		}
		for _, set := range sets {
			size, up := t.census(set.units)
			m := &minimum{rule.ID, true, when(size > 0, demanded(rule, size)), up}
			for _, u := range set.units {
				t.stated[u] = append(t.stated[u], m)
				// A selector that picks a unit whatever its key covers the application.
				keyless := &unit{Unit: &model.Unit{Application: t.units[u].Application}, app: t.units[u].app, item: none}
				covered[keyless.app] = covered[keyless.app] || slices.ContainsFunc(rule.Units, func(terms []model.Term) bool { return unitMatches(keyless, terms) })
			}
		}
	}
	t.defaults = make([]*minimum, len(t.apps))
	for a := range t.apps {
		app := &t.apps[a]
		if size, up := t.census(app.units); size > 1 && !app.Global && !covered[app] {
			t.defaults[a] = &minimum{"available:" + app.Name, false, 1 + when(size >= 3 && !app.NoQuorum, size/2), up}
		}
	}
}

func (t *uptime) census(units []int32) (asked, up int) {
	for _, u := range units {
		asked, up = asked+when(int(u) < t.asked, 1), up+when(t.at[u] != none, 1)
	}
	return asked, up
}

func demanded(rule *model.Availability, size int) int {
	amount := rule.Amount
	if rule.Kind == model.MinUpPercent || rule.Kind == model.MaxDownPercent {
		amount = size*amount/100 + when(size*amount%100 > 0, 1)
	}
	switch rule.Kind {
	case model.Quorum:
		return size/2 + 1
	case model.MaxDown, model.MaxDownPercent:
		return size - amount
	case model.MinUp, model.MinUpPercent:
	}
	return amount
}

func (t *uptime) minimumsOf(u int32) []*minimum {
	if byDefault := t.defaults[t.appNamed[t.units[u].Application]]; byDefault != nil {
		return append(slices.Clip(t.stated[u]), byDefault)
	}
	return t.stated[u]
}

// shortfall finds a minimum that is broken while some running units are down, and one
// of them that it counts. It overlooks a default one for the units that are excused.
func (t *uptime) shortfall(down []int32, excused map[int32]bool) error {
	lost := map[*minimum]int{}
	for _, u := range down {
		for _, m := range t.minimumsOf(u) {
			if lost[m]++; m.up-lost[m] < m.least && (m.stated || !excused[u]) {
				return fmt.Errorf("takes down %s, and so breaks %s", t.units[u].Name(), m.id)
			}
		}
	}
	return nil
}

// Waves checks that with any one wave down, and nothing moved, every minimum holds, and
// that no wave has more than maxDown hosts, unless that is 0. The problem's previous
// plan is what runs; asked lists the units that the files ask for.
func Waves(problem *model.Problem, asked *model.Plan, waves *model.Waves, maxDown int) error {
	t, seen, voters := newUptime(problem, asked), map[string]bool{}, map[string]bool{}
	for _, name := range problem.Managers {
		if h, known := t.hostNamed[name]; known && t.hosts[h].Runs() {
			voters[name] = true
		}
	}
	for _, blocked := range waves.Blocked {
		seen[blocked.Host] = true
	}
	for i, wave := range waves.Groups {
		var down []int32
		votes := len(voters)
		for _, name := range wave {
			h, known := t.hostNamed[name]
			if !known || seen[name] {
				return fmt.Errorf("wave %d has %s, which is no host or is listed twice", i+1, name)
			}
			seen[name], down, votes = true, append(down, t.hosts[h].residents...), votes-when(voters[name], 1)
		}
		if maxDown > 0 && len(wave) > maxDown {
			return fmt.Errorf("wave %d has %d hosts", i+1, len(wave))
		} else if all := len(problem.Managers); votes < len(voters) && 2*votes <= all && votes < all-1 {
			return fmt.Errorf("wave %d takes down too many managers", i+1)
		} else if err := t.shortfall(down, nil); err != nil {
			return fmt.Errorf("wave %d %w", i+1, err)
		}
	}
	return nil
}
