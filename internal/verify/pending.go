package verify

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// listPending adds the units that wait. They count towards their application and keep
// their slots, but are on a host that lies in no domain, so no rule sees them.
func (c *checker) listPending(plan *model.Plan) {
	for i := range plan.Pending {
		unit := plan.Pending[i]
		unit.Host, unit.Machine = nowhere, ""
		c.listUnit(&unit)
	}
}

// nowhere is the name of that host. No file can name one so.
const nowhere = "\x00nowhere"

func (u *unit) waits() bool { return u.Host == nowhere }

// checkPending finds the units that wait and have no right to.
func (c *checker) checkPending(plan *model.Plan) {
	h, someWait := c.hostNamed[nowhere]
	if !someWait {
		return
	}
	var drained []*unit
	for _, u := range c.pointers(c.hosts[h].residents) {
		switch home, listed := c.homeOf(u); {
		case !c.problem.Partial:
			c.miscount(u.app).add(1, func() string { return u.Name() + " is pending" }, u)
		case listed && home.Draining:
			drained = append(drained, u)
		case listed && home.Runs():
			c.faults.hard("units:"+u.app.Name, u.app.At, "no running unit of "+u.app.Name+" may become pending").
				add(1, func() string { return u.Name() + " leaves " + home.Name }, u)
		}
	}
	if drained != nil {
		c.checkDrained(plan, drained)
	}
}

func (c *checker) homeOf(u *unit) (*model.Host, bool) {
	if u.before == nil {
		return nil, false
	}
	h, listed := c.hostNamed[u.before.Host]
	return c.hosts[h].Host, listed
}

// checkDrained holds the minimums of drained units that wait to the units that are placed.
func (c *checker) checkDrained(plan *model.Plan, drained []*unit) {
	after := *c.problem
	after.Previous = &model.Plan{Units: plan.Units}
	t := newUptime(&after, plan)
	for _, u := range drained {
		minimums := t.minimumsOf(t.unit(u.Application, u.Key).index)
		if i := slices.IndexFunc(minimums, func(m *minimum) bool { return m.up < m.least }); i >= 0 {
			c.faults.hard(minimums[i].id, u.app.At, "a drained unit may wait only while enough others are placed").
				add(1, func() string { return u.Name() + " waits" }, u)
		}
	}
}
