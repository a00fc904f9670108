package exact

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

// Answer says whether some constraints can hold together.
type Answer struct {
	sat.Verdict
	// Core is, if they cannot, a sorted part of them that cannot either.
	Core  []int32
	Spent int64
}

// Decider answers for any choice of a problem's constraints, learning as it goes.
type Decider struct {
	solver   sat.Solver
	encoding *encode.Encoding
}

// NewDecider encodes a problem, unless that takes more than so many clauses.
func NewDecider(ctx context.Context, g *ground.Problem, clauses int) (*Decider, error) {
	if len(g.Groups)*len(g.Hosts) > clauses {
		return nil, sat.ErrTooLarge
	}
	d := &Decider{}
	d.solver.Limit = clauses
	err := d.solver.Build(ctx, func() { d.encoding = encode.New(&d.solver.Formula, g, encode.Options{Guarded: true, Ordered: true}) })
	if err != nil {
		return nil, err
	}
	return d, nil
}

// Decide says whether a plan keeps these sorted constraints.
func (d *Decider) Decide(ctx context.Context, constraints []int32, effort int64) Answer {
	return decide(ctx, &d.solver, d.encoding.Guard, constraints, effort)
}

func decide(ctx context.Context, solver *sat.Solver, guard func(int32) sat.Lit, constraints []int32, effort int64) Answer {
	guards := make([]sat.Lit, len(constraints))
	for i, constraint := range constraints {
		guards[i] = guard(constraint)
	}
	before := solver.Spent()
	answer := Answer{Verdict: solver.Solve(ctx, before+effort, guards...)}
	answer.Spent = solver.Spent() - before
	if answer.Verdict == sat.Unsatisfiable {
		failed := slices.Sorted(slices.Values(solver.Failed()))
		for i, constraint := range constraints {
			if _, ok := slices.BinarySearch(failed, guards[i]); ok {
				answer.Core = append(answer.Core, constraint)
			}
		}
	}
	return answer
}
