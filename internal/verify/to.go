package verify

import (
	"cmp"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// machine is a declared machine. It is wherever its first unit is.
type machine struct {
	*model.Machine
	filters []*filter
	first   *unit
}

// container tells the operating systems on one host apart. The zero value is the host's own.
type container struct {
	label string // as a plan has it
	owner *unit  // for whom `to` makes it, where there is no label
}

// resolvePlacements finds the unit that each unit must follow, and its container.
func (c *checker) resolvePlacements() {
	c.machines = make(map[string]*machine, len(c.problem.Machines))
	for i := range c.problem.Machines {
		m := &machine{Machine: &c.problem.Machines[i]}
		for j := range m.Filters {
			m.filters = append(m.filters, c.filterOfRule(&m.Filters[j]))
		}
		c.machines[m.ID] = m
	}
	for a := range c.apps {
		if len(c.apps[a].To) == 0 {
			continue
		}
		turns := map[string]int{}
		for _, u := range c.apps[a].units {
			c.units[u].target = c.targetOf(&c.units[u], turns)
		}
	}
	settled := make([]bool, len(c.units))
	for u := range c.units {
		settleContainer(&c.units[u], settled)
	}
}

func followsUnit(item *model.Placement) bool {
	return item != nil && (item.Kind == model.OnUnit || item.Kind == model.OnSlot || item.Kind == model.InTurn)
}

func (c *checker) targetOf(u *unit, turns map[string]int) *unit {
	item := u.placement()
	if u.declared = c.machines[item.Target]; item.Kind == model.OnMachine && u.declared != nil {
		if !u.waits() {
			u.declared.first = cmp.Or(u.declared.first, u)
		}
		return u.declared.first
	}
	u.declared = nil
	a, known := c.appNamed[item.Target]
	if !followsUnit(item) || !known || len(c.apps[a].units) == 0 {
		return nil
	}
	leader := &c.apps[a]
	if item.Kind == model.InTurn {
		turns[item.Target]++
		return &c.units[leader.units[(turns[item.Target]-1)%len(leader.units)]]
	}
	if target := c.unit(item.Target, item.Key); item.Kind == model.OnUnit && (target != nil || !item.OrSlot) {
		return target
	}
	if holder := c.inSlot(leader, item.Slot); len(holder) > 0 {
		return &c.units[holder[0]]
	}
	return nil
}

func settleContainer(u *unit, settled []bool) {
	if settled[u.index] {
		return
	}
	settled[u.index] = true
	label := u.Machine
	if label == "" && u.app.Staged && u.before != nil {
		label = u.before.Machine
	}
	switch item := u.placement(); {
	case label != "":
		if label != u.Host && containerKind(label) != "" {
			u.container.label = label
		}
	case item != nil && item.Container != "":
		u.container.owner = u
	case followsUnit(item) && u.target != nil:
		settleContainer(u.target, settled)
		u.container = u.target.container
	}
}

// containerKind gives TYPE for a label that ends /TYPE/N, or else "".
func containerKind(label string) string {
	rest, cut := strings.CutSuffix(strings.TrimRight(label, "0123456789"), "/")
	if slash := strings.LastIndexByte(rest, '/'); cut && slash >= 0 {
		return rest[slash+1:]
	}
	return ""
}

func (c *checker) checkPlacement(u *unit) {
	item := u.placement()
	if item == nil || u.waits() {
		return
	}
	if instead := c.misplacement(u, item); instead != "" {
		c.misplace(u, instead)
	}
	if u.declared == nil {
		return
	}
	for i, f := range u.declared.filters {
		if h := c.hosts[u.host].Host; !f.allows(h) {
			rule := u.declared.Filters[i]
			rule.Units = model.Names("machine " + u.declared.ID)
			c.faults.rule(&rule).add(1, func() string { return u.Name() + " puts it on " + h.Name }, u)
		}
	}
}

func (c *checker) misplace(u *unit, instead string) {
	at, item := u.app.ToAt, u.placement()
	if item.At.Line > 0 {
		at = item.At
	}
	c.faults.hard("to:"+u.app.Name, at, u.app.Name+" must follow its `to` list").add(1, func() string {
		return u.Name() + " (" + cmp.Or(item.Text, phrase.Placement(item)) + ") " + instead
	}, u)
}

// misplacement says how a unit departs from its item of `to`, or gives "".
func (c *checker) misplacement(u *unit, item *model.Placement) string {
	h, target := c.hosts[u.host].Host, u.target
	switch {
	case u.app.Global && (item.Kind == model.OnHost || item.Kind == model.InZone):
		// The items chose its hosts, so it is a matter of which units there are.
	case item.Kind == model.OnHost && h.Name != item.Target:
		return "is on " + h.Name
	case item.Kind == model.InZone && h.Zone != item.Target:
		return "is on " + h.Name + ", in " + cmp.Or(h.Zone, "no zone")
	case target == nil && (followsUnit(item) || item.Kind == model.OnMachine):
		return "has nothing to follow"
	case target != nil && target.waits():
		return "is placed while " + target.Name() + " is pending"
	case target != nil && target.host != u.host:
		return "is on " + h.Name + " while " + target.Name() + " is on " + c.hosts[target.host].Name
	case item.Container != "" && u.container.owner != u && containerKind(u.container.label) != item.Container:
		return "is in no " + item.Container + " container"
	case item.Container == "" && followsUnit(item) && u.container != target.container && target.container.owner == nil:
		return "shares a host but not a machine with " + target.Name()
	}
	return ""
}
