// Package encode turns a placement problem into clauses, and a model of those
// clauses back into a plan. [WriteDIMACS] gives the clauses to any SAT solver, and
// [ReadSolution] takes its answer. [Encoding] gives the same clauses to gini; it is for berth's own solver alone, as
// its arguments are of internal types.
//
// Replicas are interchangeable, so the variables count a group's units on each
// host, in unary, and never name a unit. Take two units of db, the hosts a and b
// in one zone and c in another, and the rule {anti-affinity: db, scope: zone}. The
// rule leaves room for one unit on a host, so each count is one variable: a, b, c.
//
//	a + b + c = 2    every unit is placed           place.go
//	¬a ∨ ¬b          at most one in the first zone  antiaffinity.go
//	a ∨ b,  c        two zones for two units, so neither may stay empty
//
// The model {a, ¬b, c} decodes to the hosts a and c, and the roster names them:
// db/0 on a and db/1 on c, unless other names keep more units where they run.
//
// A soft rule gives counts of its violations in place of clauses. An objective is
// a weighted sum of counts, which the solver holds to ever lower bounds.
package encode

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
	// cells are each group's counts on the hosts that it may use, by rising host.
	cells [][]cell
	// tied groups share one variable per host with the rest of their block.
	tied    []bool
	loads   [][]load // by host
	tallies map[[2]int32]*tally
	// traffics are made for the sets and scopes of the rules that bind on arrival.
	traffics map[[2]int32]map[int32]traffic
}

// cell is how many units of a group are on a host.
type cell struct {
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
		cells: make([][]cell, len(g.Groups)), tied: make([]bool, len(g.Groups)),
		loads: make([][]load, len(g.Hosts)), tallies: map[[2]int32]*tally{}, traffics: map[[2]int32]map[int32]traffic{},
	}
	e.placeGroups()
	e.keepCordons()
	for i := range g.Rules {
		if rule := &g.Rules[i]; rule.Hard() {
			familyOf(rule.Kind).demand(e, rule, e.Guard(rule.Constraint))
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

// clausesPerCell is fewer than any real problem needs for one count.
const clausesPerCell = 4

// FewestClauses estimates a problem's clauses from below, without making them.
func FewestClauses(g *ground.Problem) (clauses int) {
	allowed := g.Allowed()
	sizes := make([]int, len(allowed.Sets))
	for i, set := range allowed.Sets {
		sizes[i] = set.Len()
	}
	for i, group := range g.Groups {
		if group.Fixed == nil {
			clauses += clausesPerCell * sizes[allowed.Of[i]]
		}
	}
	return clauses
}
