package availability

import (
	"slices"

	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// Census is which units of a plan are up, by host and by minimum.
type Census struct {
	*Minimums
	// On lists the units of each host that runs.
	On map[string][]*model.Unit
	// Up counts the running units of each of All.
	Up []int

	running map[string]int // by application
}

// NewCensus counts the units of a plan that are on running hosts.
func NewCensus(r *roster.Roster, plan *model.Plan) *Census {
	c := &Census{Minimums: New(r), On: make(map[string][]*model.Unit, len(r.Problem.Hosts)), running: map[string]int{}}
	c.Up = make([]int, len(c.All))
	for i := range r.Problem.Hosts {
		if host := &r.Problem.Hosts[i]; host.Runs() {
			c.On[host.Name] = nil
		}
	}
	for i := range plan.Units {
		unit := &plan.Units[i]
		if units, runs := c.On[unit.Host]; runs {
			c.On[unit.Host] = append(units, unit)
			c.running[unit.Application]++
			for _, m := range c.Of(unit.Application, unit.Key) {
				c.Up[m]++
			}
		}
	}
	return c
}

// Count gives how many of some units each minimum counts.
func (c *Census) Count(units []*model.Unit) map[int32]int {
	counts := map[int32]int{}
	for _, unit := range units {
		for _, m := range c.Of(unit.Application, unit.Key) {
			counts[m]++
		}
	}
	return counts
}

// Lose gives the units on some hosts and, in order, the applications that their
// failure takes below a minimum: those with no unit left, and those with some.
func (c *Census) Lose(hosts []string) (units []*model.Unit, outage, noQuorum []string) {
	for _, host := range hosts {
		units = append(units, c.On[host]...)
	}
	counts, lost, below := c.Count(units), map[string]int{}, map[string]bool{}
	for _, unit := range units {
		lost[unit.Application]++
		if slices.ContainsFunc(c.Of(unit.Application, unit.Key), func(m int32) bool { return c.Up[m]-counts[m] < c.All[m].Loss }) {
			below[unit.Application] = true
		}
	}
	for app := range below {
		if lost[app] == c.running[app] {
			outage = append(outage, app)
		} else {
			noQuorum = append(noQuorum, app)
		}
	}
	slices.Sort(outage)
	slices.Sort(noQuorum)
	return units, outage, noQuorum
}
