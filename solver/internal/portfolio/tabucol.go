package portfolio

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/colouring"
)

// tabuCol colours the units with the hosts, where dense anti-affinity is what stands in the
// way of a plan, or of one with a host fewer.
type tabuCol struct {
	graph  *colouring.Graph
	random *rand.Rand // nil until the graph has been tried
	search *colouring.Search
	// from is the cost of hosts that the search is to beat, and restartAt its effort at which it starts anew.
	from, restartAt int64
	failures        int // starts that found no room for some unit
}

func (*tabuCol) name() string { return instrument.TabuCol }

func (t *tabuCol) priority(p *portfolio) priority {
	const mostFailures = 16
	if p.Best != nil && (p.gap() != model.Hosts || p.paysBefore(model.Hosts)) || t.failures > mostFailures {
		return unable
	}
	if t.random == nil {
		t.graph, t.random = colouring.NewGraph(p.g), rand.New(rand.NewPCG(p.Seed, 1))
	}
	switch {
	case t.graph == nil:
		return unable
	case p.Best == nil && t.graph.Dense(len(p.g.Hosts)) && (p.turns%4 == 3 || p.g.Units > 4*narrowest && p.turns%4 != 0), p.Best != nil && t.graph.Dense(len(hostsInUse(p.g, p.Best))) && p.turns%8 != 0:
		return due
	}
	return unlikely
}

func (t *tabuCol) generateTask(p *portfolio, effort int64) task {
	best, attempt := p.Best, p.search.Assignment()
	if p.Cost.Hosts != t.from {
		t.search, t.from, t.restartAt = nil, p.Cost.Hosts, 0
	}
	return func(ctx context.Context) func() {
		var found ground.Assignment
		for left := effort; left > 0 && (found == nil || best != nil); {
			if t.search == nil || t.search.Spent() >= t.restartAt {
				if !t.restart(p.g, best, attempt) {
					break
				}
				left -= t.search.Spent()
			}
			before := t.search.Spent()
			a := t.search.Run(ctx, left)
			if left -= 1 + t.search.Spent() - before; a == nil {
				break
			}
			if found, t.search, t.restartAt = a, nil, 0; best != nil {
				best = a
			}
		}
		return func() {
			if found == nil {
				return
			}
			if cost, feasible := p.g.Score(found); feasible && p.improves(cost) {
				p.accept(found, cost)
				t.from = cost.Hosts
			} else {
				t.search, t.failures = nil, t.failures+1
			}
		}
	}
}

// restart takes all the hosts or, given a plan, those that it uses bar one of the emptiest.
// Each start gets longer than the last.
func (t *tabuCol) restart(g *ground.Problem, best, attempt ground.Assignment) bool {
	t.search, t.restartAt = nil, 2*t.restartAt+200*KiloWork
	if best != nil {
		hosts := hostsInUse(g, best)
		if at := t.random.IntN(1 + len(hosts)/8 + t.failures); at < len(hosts) {
			t.search = t.graph.Start(best, slices.Delete(hosts, at, at+1), t.random)
		}
	} else if attempt != nil {
		t.search = t.graph.Start(attempt, g.Scopes[ground.HostScope].DomainOf, t.random)
	}
	if t.search == nil {
		t.failures++
	}
	return t.search != nil
}

// hostsInUse lists first those whose cost is highest for the units that they hold.
func hostsInUse(g *ground.Problem, a ground.Assignment) (hosts []int32) {
	units := make([]int64, len(g.Hosts))
	for _, host := range a {
		if units[host]++; units[host] == 1 {
			hosts = append(hosts, host)
		}
	}
	slices.SortStableFunc(hosts, func(x, y int32) int {
		return cmp.Compare(float64(g.Hosts[y].Cost)/float64(units[y]), float64(g.Hosts[x].Cost)/float64(units[x]))
	})
	return hosts
}
