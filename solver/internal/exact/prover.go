// Package exact asks gini: for a best plan with its proof, for constraints that
// cannot hold together, or for the best repair of a neighbourhood.
// Effort is counted in steps of about a microsecond, so answers are repeatable.
package exact

import (
	"context"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

// Prover closes the gap between the best plan and the bound from both sides.
type Prover struct {
	g          *ground.Problem
	objectives []model.Objective
	solver     sat.Solver
	encoding   *encode.Encoding
	totals     []*sat.Total
	within     map[target]sat.Lit
	cautious   bool // the next question asks only for some improvement
	stuck      bool // the formula has no room for another question

	// Best is the best plan so far, or nil, and Cost its cost.
	Best ground.Assignment
	Cost model.Cost
	// LowerBound bounds each objective among the plans that are best on those before it.
	LowerBound model.Cost
	// Refuted says that there is no plan.
	Refuted bool
}

type target struct {
	objective int
	most      int64
}

// NewProver encodes a problem, unless that takes more than so many clauses.
func NewProver(ctx context.Context, g *ground.Problem, objectives []model.Objective, clauses int) (*Prover, error) {
	if encode.FewestClauses(g) > clauses {
		return nil, sat.ErrTooLarge
	}
	p := &Prover{g: g, objectives: objectives, within: map[target]sat.Lit{}}
	p.solver.Limit = clauses
	options := encode.Options{Ordered: true}
	for _, objective := range objectives {
		options.Priced = options.Priced || objective == model.Hosts
	}
	err := p.solver.Build(ctx, func() {
		p.encoding = encode.New(&p.solver.Formula, g, options)
		for _, objective := range objectives {
			p.totals = append(p.totals, p.encoding.Cost(objective))
		}
	})
	if err != nil {
		return nil, err
	}
	// Each question about cost adds clauses.
	p.solver.Limit = min(2*clauses+sat.MaxClauses/8, sat.MaxClauses)
	for i, objective := range objectives {
		p.raise(objective, p.totals[i].Least())
	}
	return p, nil
}

// Offer tells of a plan, which gini then starts from if it is the best.
func (p *Prover) Offer(a ground.Assignment, cost model.Cost) {
	if p.Best == nil || ground.Better(cost, p.Cost, p.objectives) {
		p.Best, p.Cost = a, cost
		p.solver.Prefer(p.encoding.Occupied(a)...)
	}
}

// Raise tells of bounds that were proven elsewhere.
func (p *Prover) Raise(lowerBound model.Cost) {
	p.LowerBound = ground.Highest(p.LowerBound, lowerBound)
}

func (p *Prover) raise(objective model.Objective, least int64) {
	p.Raise(model.Cost{}.With(objective, least))
}

// Spent is all the effort so far.
func (p *Prover) Spent() int64 { return p.solver.Spent() }

// Done reports whether more effort would change nothing.
func (p *Prover) Done() bool {
	return p.Refuted || p.stuck || p.Best != nil && !ground.Better(p.LowerBound, p.Cost, p.objectives)
}

// Run works on until it is done, has spent that much more effort, or ctx ends.
func (p *Prover) Run(ctx context.Context, effort int64) {
	until := p.Spent() + effort
	for !p.Done() {
		var question target
		var assumptions []sat.Lit
		if p.Best != nil {
			question = p.nextQuestion()
			if p.stuck = p.solver.Build(ctx, func() { assumptions = p.assume(question) }) != nil; p.stuck {
				return
			}
		}
		switch p.solver.Solve(ctx, until, assumptions...) {
		case sat.Unknown:
			p.cautious = !p.cautious
			return
		case sat.Satisfiable:
			p.Best = p.encoding.Decode(p.solver.Value)
			p.Cost, _ = p.g.Score(p.Best)
		case sat.Unsatisfiable:
			if p.Refuted = p.Best == nil; !p.Refuted {
				p.raise(p.objectives[question.objective], question.most+1)
			}
		}
	}
}

// nextQuestion aims at the first objective with a gap: at the bound itself, which
// is often right and propagates best, then by halves.
func (p *Prover) nextQuestion() target {
	i := 0
	for p.Cost.Of(p.objectives[i]) == p.LowerBound.Of(p.objectives[i]) {
		i++
	}
	low, high := p.LowerBound.Of(p.objectives[i]), p.Cost.Of(p.objectives[i])-1
	if p.cautious {
		return target{i, high}
	}
	for asked := range p.within {
		if asked.objective == i && asked.most < low {
			return target{i, (low + high) / 2}
		}
	}
	return target{i, low}
}

func (p *Prover) assume(question target) (lits []sat.Lit) {
	for i := range question.objective + 1 {
		demand := target{i, p.LowerBound.Of(p.objectives[i])}
		if i == question.objective {
			demand = question
		}
		if _, ok := p.within[demand]; !ok {
			p.within[demand] = p.totals[i].AtMost(demand.most)
		}
		lits = append(lits, p.within[demand])
	}
	return lits
}
