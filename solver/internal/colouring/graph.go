// Package colouring is TabuCol, the tabu search of Hertz and de Werra with Galinier and
// Hao's tenure, for problems whose hard rules only keep units off each other's hosts.
// Units are vertices and hosts are colours. It keeps every vertex's conflicts in every
// colour, so that a step picks the best of all moves where the general search samples a few.
package colouring

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// The most edges, and vertices times colours: about 32 MB each.
const mostEdges, mostCells = 4 << 20, 4 << 20

// Graph is a problem's units, the pairs of them that may not share a host, and the cliques.
type Graph struct {
	g          *ground.Problem
	neighbours [][]int32 // by unit
	cliques    []clique
	cliquesOf  [][]int32 // by unit
	groupOf    []int32
	allowed    ground.Allowed
	// degrees sums the hosts that each unit's neighbours could bar it from.
	degrees int
}

// A clique is units of which one host may hold so many.
type clique struct {
	units []int32
	limit int32
}

// NewGraph gives nil if some hard rule does more than exclude, or the pairs are too many.
func NewGraph(g *ground.Problem) *Graph {
	pairs := 0
	for i := range g.Rules {
		if rule := &g.Rules[i]; rule.Hard() && !rule.Filters() {
			others, ok := excluded(g, rule)
			if !ok {
				return nil
			}
			if pairs += g.Size(rule.A) * g.Size(others); pairs > mostEdges {
				return nil
			}
		}
	}
	if pairs == 0 || g.MaxMovesBy != ground.None {
		return nil
	}
	c := &Graph{g: g, neighbours: make([][]int32, g.Units), cliquesOf: make([][]int32, g.Units), allowed: g.Allowed()}
	for i, group := range g.Groups {
		c.groupOf = append(c.groupOf, slices.Repeat([]int32{int32(i)}, int(group.Count))...)
	}
	for i := range g.Rules {
		switch rule := &g.Rules[i]; {
		case !rule.Hard() || rule.Filters():
		case rule.Kind == model.Apart && (rule.Limit != 1 || g.Size(rule.A) > 2):
			c.addClique(rule)
		default:
			c.addEdges(rule)
		}
	}
	for unit, list := range c.neighbours {
		slices.Sort(list)
		c.neighbours[unit] = slices.Compact(list)
		c.degrees += len(c.neighbours[unit])
	}
	return c
}

// excluded gives the set whose units a rule keeps off its subjects' hosts, if that is all it does.
func excluded(g *ground.Problem, rule *ground.Rule) (set int32, ok bool) {
	switch rule.Kind {
	case model.Apart:
		set, ok = rule.A, rule.Limit > 0
	case model.AwayFrom, model.Isolate:
		set, ok = rule.B, rule.Limit == 0 || rule.Kind == model.Isolate
	case model.OnHosts, model.OffHosts, model.Beside, model.Together, model.Spread, model.Stay:
	}
	return set, ok && rule.Scope == ground.HostScope && g.Plain(rule)
}

func (c *Graph) addClique(rule *ground.Rule) {
	made := clique{limit: rule.Limit}
	for _, group := range c.g.Sets[rule.A] {
		for i := range c.g.Groups[group].Count {
			unit := c.g.Groups[group].First + i
			made.units, c.cliquesOf[unit] = append(made.units, unit), append(c.cliquesOf[unit], int32(len(c.cliques)))
		}
	}
	c.cliques, c.degrees = append(c.cliques, made), c.degrees+len(made.units)*((len(made.units)-1)/int(rule.Limit))
}

func (c *Graph) addEdges(rule *ground.Rule) {
	others, _ := excluded(c.g, rule)
	for _, b := range c.g.Sets[others] {
		if _, own := slices.BinarySearch(c.g.Sets[rule.A], b); own && rule.Kind == model.Isolate {
			continue
		}
		for _, a := range c.g.Sets[rule.A] {
			for u := range c.g.Groups[a].Count {
				for v := range c.g.Groups[b].Count {
					if u, v := c.g.Groups[a].First+u, c.g.Groups[b].First+v; u != v {
						c.neighbours[u], c.neighbours[v] = append(c.neighbours[u], v), append(c.neighbours[v], u)
					}
				}
			}
		}
	}
}

// Dense reports whether a unit has, on average, enough neighbours to bar half of so many hosts.
func (c *Graph) Dense(hosts int) bool { return 2*c.degrees >= hosts*len(c.neighbours) }
