// Package sat builds clauses, counters and sums, and solves them with gini
// under a budget that does not depend on the clock.
package sat

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/irifrance/gini/z"

	"github.com/berth-planner/berth/internal/clock"
)

// Lit is a variable or its negation.
type Lit z.Lit

// The constants are variable 1 and its negation.
const (
	True  Lit = 2
	False Lit = 3

	endOfClause Lit = 0
)

// Not negates the literal.
func (l Lit) Not() Lit { return l ^ 1 }

// DIMACS is the literal's signed number in that format.
func (l Lit) DIMACS() int { return z.Lit(l).Dimacs() }

// MaxClauses is the most that a formula holds: about 400 MB once gini has it.
const MaxClauses = 4_000_000

// The reasons for which Build stops early.
var (
	ErrTooLarge    = errors.New("too many clauses")
	ErrInterrupted = errors.New("interrupted")
)

// pollEvery is how many steps pass between looks at the context.
const pollEvery = 1 << 13

// Formula is a growing list of clauses. Its zero value is empty.
type Formula struct {
	// Limit, unless 0, lowers MaxClauses. Other steps count for a quarter of a clause.
	Limit int

	last    Lit   // the newest variable
	pending []Lit // clauses that no solver has taken yet
	clauses int
	steps   int64       // of all work
	built   int64       // those spent on building
	expired func() bool // set during Build
}

type halt struct{ reason error }

// Build runs a function that adds clauses, and unwinds it as soon as ctx ends
// or the formula is full. The clauses added until then stay.
func (f *Formula) Build(ctx context.Context, build func()) (err error) {
	f.expired = func() bool { return clock.Expired(ctx) }
	defer func() {
		f.expired = nil
		switch cause := recover().(type) {
		case nil:
		case halt:
			err = cause.reason
		default:
			panic(cause)
		}
	}()
	build()
	return nil
}

// Step accounts for work that takes about as long as adding one clause.
func (f *Formula) Step() {
	f.steps++
	if f.built++; f.built%pollEvery != 0 || f.expired == nil {
		return
	}
	if max(f.clauses, int(f.built/4)) > cmp.Or(f.Limit, MaxClauses) {
		panic(halt{ErrTooLarge})
	}
	if f.expired() {
		panic(halt{ErrInterrupted})
	}
}

// NewLit makes a variable.
func (f *Formula) NewLit() Lit {
	f.last = max(f.last, True) + 2
	return f.last
}

// Variables counts the variables, the constant included.
func (f *Formula) Variables() int { return max(f.last, True).DIMACS() }

// Len counts the clauses.
func (f *Formula) Len() int { return f.clauses }

// Add demands that one of the literals holds. Constants are folded away, but
// a clause that cannot hold is kept as False alone.
func (f *Formula) Add(clause ...Lit) {
	f.Step()
	if slices.Contains(clause, True) {
		return
	}
	start := len(f.pending)
	for _, lit := range clause {
		if lit != False {
			f.pending = append(f.pending, lit)
		}
	}
	if len(f.pending) == start {
		f.pending = append(f.pending, False)
	}
	f.pending = append(f.pending, endOfClause)
	f.clauses++
}

// Clauses yields the clauses that no solver has taken. They take True for granted.
func (f *Formula) Clauses() iter.Seq[[]Lit] {
	return func(yield func([]Lit) bool) {
		for rest := f.pending; len(rest) > 0; {
			end := slices.Index(rest, endOfClause)
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end+1:]
		}
	}
}

// All gives a literal that holds exactly when both of these do.
func (f *Formula) All(a, b Lit) Lit { return f.Any(a.Not(), b.Not()).Not() }

// Any gives a literal that holds exactly when one of these does.
func (f *Formula) Any(lits ...Lit) Lit {
	f.Step()
	open := make([]Lit, 0, len(lits)+1)
	for _, lit := range lits {
		if lit == True {
			return True
		} else if lit != False {
			open = append(open, lit)
		}
	}
	switch len(open) {
	case 0:
		return False
	case 1:
		return open[0]
	}
	some := f.NewLit()
	for _, lit := range open {
		f.Add(lit.Not(), some)
	}
	f.Add(append(open, some.Not())...)
	return some
}
