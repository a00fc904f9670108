// Package cnf says a ground problem in clauses, and reads a model of them back
// as an assignment. Replicas are interchangeable, so it counts each group's units
// on each host, in unary, and never names a unit.
package cnf

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

// Options choose what the clauses are good for.
type Options struct {
	// Guarded makes each constraint bind only while its Guard is assumed. Nothing
	// can then be ruled out beforehand, so the formula is larger.
	Guarded bool
	// Ordered keeps one of the plans that differ only by swapping equal hosts.
	Ordered bool
	// Priced says that hosts of different cost are not equal.
	Priced bool
}

// Encoding is the meaning of a formula's variables.
type Encoding struct {
	f       *sat.Formula
	g       *ground.Problem
	options Options
	guards  []sat.Lit // by constraint
	// Cells are each group's counts on the hosts that it may use, by rising host.
	Cells [][]Cell
	// tied groups share one variable per host with the rest of their block.
	tied    []bool
	loads   [][]load // by host
	tallies map[[2]int32]*tally
}

// Cell is how many units of a group are on a host.
type Cell struct {
	Host  int32
	Count sat.Count
}

// load is a count on a host, and what each one of it needs.
type load struct {
	count sat.Count
	needs []int64
	paid  bool
}

// New adds the clauses of the hard rules. Call it, and Cost, within f.Build.
func New(f *sat.Formula, g *ground.Problem, options Options) *Encoding {
	e := &Encoding{
		f: f, g: g, options: options, guards: slices.Repeat([]sat.Lit{sat.True}, len(g.Constraints)),
		Cells: make([][]Cell, len(g.Groups)), tied: make([]bool, len(g.Groups)),
		loads: make([][]load, len(g.Hosts)), tallies: map[[2]int32]*tally{},
	}
	e.placeGroups()
	e.keepCordons()
	for i := range g.Rules {
		if rule := &g.Rules[i]; rule.Hard() {
			e.demand(rule)
		}
	}
	e.keepCapacity()
	if g.MaxMovesBy != ground.None {
		f.Add(e.Guard(g.MaxMovesBy).Not(), e.Cost(model.Moves).AtMost(g.MaxMoves))
	}
	if options.Ordered {
		e.orderEqualHosts()
	}
	return e
}

// Guard is the literal under which a constraint binds.
func (e *Encoding) Guard(constraint int32) sat.Lit {
	if e.options.Guarded && e.guards[constraint] == sat.True {
		e.guards[constraint] = e.f.NewLit()
	}
	return e.guards[constraint]
}

// Decode reads an assignment from the values of the counts in a model.
func (e *Encoding) Decode(value func(sat.Count) int) ground.Assignment {
	a := make(ground.Assignment, 0, e.g.Units)
	for i, cells := range e.Cells {
		if fixed := e.g.Groups[i].Fixed; fixed != nil {
			a = append(a, fixed...)
			continue
		}
		for _, cell := range cells {
			for range value(cell.Count) {
				a = append(a, cell.Host)
			}
		}
	}
	return a
}

// Occupied gives the literals that an assignment makes true.
func (e *Encoding) Occupied(a ground.Assignment) (lits []sat.Lit) {
	for i, cells := range e.Cells {
		group := &e.g.Groups[i]
		if group.Fixed != nil {
			continue
		}
		units := map[int32]int{}
		for _, host := range a.Hosts(group) {
			units[host]++
		}
		for _, cell := range cells {
			lits = append(lits, cell.Count.Capped(units[cell.Host]).Lits...)
		}
	}
	return lits
}

// Cells estimates how many counts a problem needs, without making them.
func Cells(g *ground.Problem) (cells int) {
	allowed := g.Allowed()
	sizes := make([]int, len(allowed.Sets))
	for i, set := range allowed.Sets {
		sizes[i] = set.Len()
	}
	for i, group := range g.Groups {
		if group.Fixed == nil {
			cells += sizes[allowed.Of[i]]
		}
	}
	return cells
}
