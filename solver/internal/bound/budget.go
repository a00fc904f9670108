package bound

import (
	"cmp"
	"slices"
	"sort"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A curve bounds an objective among the plans with at most so many moves. It never rises with them.
type curve func(moves int64) int64

func (c *Counter) curveOf(objective model.Objective) curve {
	c.resetBudget()
	switch objective {
	case model.Penalty:
		return c.penaltyCurve()
	case model.Hosts:
		return c.hostsCurve()
	case model.Moves:
	}
	forced := c.countForcedMoves().moves
	return func(int64) int64 { return forced }
}

// LowerGiven bounds an objective among the plans that are no worse than one plan, of that cost, on some others.
func (c *Counter) LowerGiven(objective model.Objective, others []model.Objective, cost model.Cost) (least int64) {
	switch {
	case c.refuted != nil:
	case objective == model.Moves:
		for _, other := range others {
			bound := c.curveOf(other)
			least += int64(sort.Search(int(cost.Moves-least), func(more int) bool { return bound(least+int64(more)) <= cost.Of(other) }))
		}
	case slices.Contains(others, model.Moves):
		least = c.curveOf(objective)(cost.Moves)
	}
	return least
}

// A gain is what moves of one pool's units could take off the penalty: so much each, up to a total.
type gain struct{ each, total int64 }

// penaltyCurve starts from the penalty with every unit at home, and takes off the most that each move could mend.
func (c *Counter) penaltyCurve() curve {
	least := c.leastPenalty()
	var penalty int64
	var gains []gain
	homeless := c.g.HomelessMoves()
	return func(moves int64) int64 {
		if moves >= int64(c.g.Units) || len(c.g.Pools) == 0 || len(c.g.Hosts) == 0 {
			return least
		}
		if gains == nil {
			c.resetBudget()
			penalty, gains = c.gainsFromHome()
		}
		left := penalty
		moves = max(0, moves-homeless)
		for _, g := range gains {
			count := min(moves, g.total/g.each)
			left, moves = left-count*g.each, moves-count
		}
		return max(least, left)
	}
}

// gainsFromHome gives the penalty at home less what costs no move to mend, and the gains of single moves, highest first.
func (c *Counter) gainsFromHome() (penalty int64, gains []gain) {
	home, unbound := c.atHome()
	byPool := make([]gain, len(c.g.Pools))
	for i, count := range c.g.Violations(home) {
		rule, broken := &c.g.Rules[i], int64(count)
		if rule.Hard() || broken == 0 || rule.Kind == model.Stay {
			continue
		}
		// One move of a subject mends one violation, or two of a Spread. One of the others may mend all.
		steps, subjectStep := map[int32]int64{}, int64(1)
		if rule.Kind == model.Spread {
			subjectStep = 2
		}
		for _, side := range []struct {
			set  int32
			step int64
		}{{rule.A, subjectStep}, {rule.B, broken}} {
			if side.set == ground.None {
				continue
			}
			if !c.afford(len(c.g.Sets[side.set])) {
				broken = 0
				break
			}
			for _, group := range c.g.Sets[side.set] {
				if broken -= min(broken, unbound[group]*side.step); c.g.Groups[group].Pool != ground.None {
					steps[c.g.Groups[group].Pool] = max(steps[c.g.Groups[group].Pool], side.step)
				}
			}
		}
		penalty += rule.Weight * broken
		for pool, step := range steps {
			byPool[pool].each += rule.Weight * min(step, broken)
			byPool[pool].total += rule.Weight * broken
		}
	}
	gains = []gain{}
	for p, g := range byPool {
		if g.each > 0 {
			whole := min(g.total/g.each, int64(c.g.Pools[p].Remain))
			if gains = append(gains, gain{g.each, whole * g.each}); g.total%g.each > 0 {
				gains = append(gains, gain{g.total % g.each, g.total % g.each})
			}
		}
	}
	slices.SortFunc(gains, func(a, b gain) int { return cmp.Compare(b.each, a.each) })
	return penalty, gains
}

// atHome gives an assignment with as many units at home as can be, and by group how many of its
// units a plan may have elsewhere with no move beyond those that lost homes force.
func (c *Counter) atHome() (home ground.Assignment, unbound []int64) {
	home, unbound = make(ground.Assignment, c.g.Units), make([]int64, len(c.g.Groups))
	for i := range c.g.Groups {
		group := &c.g.Groups[i]
		if copy(home.Hosts(group), group.Fixed); group.Fixed != nil {
			continue
		}
		if unbound[i] = int64(group.Count); group.Pool == ground.None || len(c.g.Pools[group.Pool].Groups) > 1 {
			continue
		}
		pool, hosts := &c.g.Pools[group.Pool], home.Hosts(group)
		for _, at := range pool.Homes {
			hosts = hosts[copy(hosts, slices.Repeat([]int32{at.Host}, int(at.Count))):]
		}
		housed := pool.Housed()
		unbound[i] = int64(group.Count - min(housed, pool.Remain) + max(0, housed-group.Count))
	}
	return home, unbound
}

// homeUnits gives, by host, the units that must move if it closes, and how many stay at home in all if none moves.
func (c *Counter) homeUnits() (byHost []int64, staying int64) {
	byHost = make([]int64, len(c.g.Hosts))
	for i := range c.g.Pools {
		pool := &c.g.Pools[i]
		if staying += int64(pool.Remain); slices.ContainsFunc(pool.Groups, func(group int32) bool { return c.g.Groups[group].Free }) {
			staying -= int64(min(pool.Remain, pool.Housed()))
			continue
		}
		for _, home := range pool.Homes {
			byHost[home.Host] += int64(home.Count)
		}
	}
	return byHost, staying
}
