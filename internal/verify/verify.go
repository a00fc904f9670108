// Package verify scores a plan straight from the definitions of the rules. It
// shares no logic with the engines, so that a fault of theirs cannot pass it.
package verify

import (
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

const none = -1

// Plan gives a plan's cost and what it breaks, one violation for each id with the
// hard ones first. Moves and cordons are judged against problem.Previous. Units
// without a slot take the free ones in key order, and those without a Machine
// are where `to` puts them.
func Plan(problem *model.Problem, plan *model.Plan) (model.Cost, []model.Violation) {
	c := newChecker(problem, plan)
	c.checkPending(plan)
	cost := c.score()
	return cost, c.faults.violations()
}

type checker struct {
	problem *model.Problem
	faults  faults

	hosts     []host // the problem's, then those that only the plan names
	hostNamed map[string]int32
	apps      []application
	appNamed  map[string]int32
	units     []unit
	unitNamed map[unitName]int32
	// placedBefore holds the global units of the previous plan.
	placedBefore map[unitName]bool

	resources []string // those that some host lists
	machines  map[string]*machine
	scopes    map[scopeKey]*scope
	filters   map[string]*filter
	sets      map[string]*unitSet
	hostIndex selectorIndex
	appIndex  selectorIndex
	instances []instance
	profiles  profiles

	anyOnArrival bool
}

func newChecker(problem *model.Problem, plan *model.Plan) *checker {
	c := &checker{
		problem:      problem,
		anyOnArrival: slices.ContainsFunc(problem.Rules, func(rule model.Rule) bool { return rule.OnArrival }),
		scopes:       map[scopeKey]*scope{}, filters: map[string]*filter{}, sets: map[string]*unitSet{},
	}
	c.listHosts()
	c.listApplications()
	c.listUnits(plan)
	c.resolvePlacements()
	c.expandRules()
	c.fixSpreadDomains()
	return c
}

func (c *checker) score() model.Cost {
	var cost model.Cost
	c.checkCounts()
	for h := range c.hosts {
		c.checkHost(&c.hosts[h])
		cost.Hosts += c.costOf(&c.hosts[h])
	}
	for u := range c.units {
		c.checkPlacement(&c.units[u])
		if c.hasMoved(&c.units[u]) {
			cost.Moves++
		}
	}
	c.checkMoves(cost.Moves)
	cost.Penalty = c.checkRules()
	return cost
}

func (c *checker) costOf(h *host) int64 {
	for _, u := range h.residents {
		if !c.units[u].app.Global && !c.units[u].waits() {
			return h.Cost
		}
	}
	return 0
}

func (c *checker) hasMoved(u *unit) bool { return u.before != nil && !c.isAtHome(u) && !u.waits() }

func (c *checker) isAtHome(u *unit) bool {
	return u.before != nil && u.before.Host == c.hosts[u.host].Name
}

func (c *checker) checkMoves(moves int64) {
	if most := c.problem.MaxMoves; most != nil && moves > int64(*most) {
		c.faults.hard("max-moves", model.Position{}, "at most "+phrase.Count(*most, "unit")+" may move").
			add(int(moves)-*most, func() string { return "the plan moves " + strconv.FormatInt(moves, 10) })
	}
}

// Loads gives what a plan's units need of each host, in the problem's order. It
// leaves out the resources that no host lists, as they are not checked.
func Loads(problem *model.Problem, plan *model.Plan) []model.Resources {
	c := &checker{problem: problem}
	c.listHosts()
	c.listApplications()
	c.listUnits(plan)
	loads := make([]model.Resources, len(problem.Hosts))
	for h := range loads {
		loads[h] = model.Resources{}
		for _, resource := range c.resources {
			if load := c.load(&c.hosts[h], resource).quantity(); load > 0 {
				loads[h][resource] = load
			}
		}
	}
	return loads
}
