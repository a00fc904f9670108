package sat

import (
	"context"
	"math"
	"time"

	"github.com/irifrance/gini"
	"github.com/irifrance/gini/z"

	"github.com/berth-planner/berth/internal/clock"
)

// Verdict is what a search found.
type Verdict int

// The verdicts, numbered as gini numbers them.
const (
	Unsatisfiable Verdict = iota - 1
	Unknown
	Satisfiable
)

// Effort is counted, not timed. These rates make one unit about a microsecond.
const (
	StepsPerEffort        = 4
	propagationsPerEffort = 6
	effortPerConflict     = 25
	effortPerSolver       = 60
	// sliceEffort is how long gini runs between looks at the context.
	sliceEffort = 20_000
)

// Solver solves a formula that may grow between calls. Its zero value is ready.
type Solver struct {
	Formula
	gini       *gini.Gini
	controls   controls
	hints      []Lit
	tickEffort int64 // what a tick cost of late
	failed     []Lit
	// refuted means that the clauses alone cannot hold. Asked again, gini
	// would end the process.
	refuted bool
}

// Spent is all the effort so far, on building clauses and on searching.
func (s *Solver) Spent() int64 {
	spent := s.steps / StepsPerEffort
	if s.gini != nil {
		spent += effortPerSolver + *s.controls.propagations/propagationsPerEffort + *s.controls.conflicts*effortPerConflict
	}
	return spent
}

// Prefer makes the next search try these literals first.
func (s *Solver) Prefer(lits ...Lit) { s.hints = append(s.hints, lits...) }

// Solve looks for a model in which the assumptions hold, until Spent reaches
// until or ctx ends. What it learns serves later calls.
func (s *Solver) Solve(ctx context.Context, until int64, assumptions ...Lit) Verdict {
	if s.refuted {
		return Unsatisfiable
	}
	if !s.load(ctx) {
		return Unknown
	}
	for s.Spent() < until && !clock.Expired(ctx) {
		for _, lit := range assumptions {
			s.gini.Assume(z.Lit(lit))
		}
		if verdict := s.slice(ctx, until); verdict != Unknown {
			return verdict
		}
	}
	return Unknown
}

// slice searches for a short while, yet long enough to assign every variable.
func (s *Solver) slice(ctx context.Context, until int64) Verdict {
	before := s.Spent()
	ticks := max(int(min(sliceEffort, until-before)/s.tickEffort), 1+2*s.Variables()/tick)
	s.controls.allow(ticks)
	patience := time.Duration(math.MaxInt64 / 2)
	if deadline, ok := ctx.Deadline(); ok {
		patience = max(1, time.Until(deadline))
	}
	verdict := Verdict(s.gini.Try(patience))
	switch verdict {
	case Unknown:
		s.tickEffort = max(1, (s.Spent()-before)/int64(ticks))
	case Unsatisfiable:
		s.failed = nil
		for _, lit := range s.gini.Why(nil) {
			s.failed = append(s.failed, Lit(lit))
		}
		s.refuted = len(s.failed) == 0
	case Satisfiable:
		s.steps += int64(s.clauses / 16) // gini checks each model
	}
	return verdict
}

// load hands gini the new variables, clauses and hints, unless ctx ends first.
func (s *Solver) load(ctx context.Context) bool {
	if s.gini == nil {
		// Where gini grows by itself, it goes on to search over its spare variables too.
		s.gini = gini.NewVc(s.Variables()*5/4, len(s.pending)/3)
		s.controls, s.tickEffort = controlsOf(s.gini), sliceEffort
	}
	// Any clause makes gini drop its last model or conflict, which it would
	// otherwise go on to analyse, fatally if that leads to the root.
	s.gini.Add(z.Lit(True))
	s.gini.Add(z.LitNull)
	for int(s.gini.MaxVar()) < s.Variables() {
		s.controls.order.Push(s.gini.Lit().Not())
	}
	*s.controls.phased = s.gini.MaxVar()
	loaded := 0
	for clause := range s.Clauses() {
		for _, lit := range clause {
			s.gini.Add(z.Lit(lit))
		}
		s.gini.Add(z.LitNull)
		s.pending = s.pending[len(clause)+1:]
		if loaded++; loaded%pollEvery == 0 && clock.Expired(ctx) {
			return false
		}
	}
	for _, lit := range s.hints {
		s.controls.order.Push(z.Lit(lit))
		s.controls.order.Bump(z.Lit(lit))
	}
	s.pending, s.hints = nil, nil
	return true
}

// Holds reads the model, straight after Satisfiable.
func (s *Solver) Holds(lit Lit) bool { return s.gini.Value(z.Lit(lit)) }

// Value reads a count from the model, straight after Satisfiable.
func (s *Solver) Value(count Count) int {
	value := count.Base
	for _, lit := range count.Lits {
		if s.Holds(lit) {
			value++
		}
	}
	return value
}

// Failed gives assumptions that cannot all hold, after Unsatisfiable.
func (s *Solver) Failed() []Lit { return s.failed }
