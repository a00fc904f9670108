package sat

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Term is a count times a weight that is not negative.
type Term struct {
	Count  Count
	Weight int64
}

// Total is a weighted sum that can be held to any bound. Bounds share clauses.
type Total struct {
	formula *Formula
	base    int64
	terms   []Term   // heaviest first, without their bases
	rest    []int64  // rest[i] is the most that terms[i:] can add up to
	layers  [][]node // the decision diagram: for each term, by rising allowance
	digits  []Lit    // the sum in binary, lowest first, once an adder is built
}

// node implies that the terms from its layer on stay within an allowance.
// Every allowance from low to high admits the same values.
type node struct {
	low, high int64
	lit       Lit
}

// NewTotal stands for base plus the terms. It adds no clause yet.
func (f *Formula) NewTotal(base int64, terms []Term) *Total {
	t := &Total{formula: f, base: base}
	for _, term := range terms {
		t.base += int64(term.Count.Base) * term.Weight
		if len(term.Count.Lits) > 0 && term.Weight > 0 {
			t.terms = append(t.terms, Term{Count{Lits: term.Count.Lits}, term.Weight})
		}
	}
	slices.SortStableFunc(t.terms, func(a, b Term) int { return cmp.Compare(b.Weight, a.Weight) })
	t.rest = make([]int64, len(t.terms)+1)
	for i, term := range slices.Backward(t.terms) {
		t.rest[i] = t.rest[i+1] + term.Weight*int64(term.Count.Most())
	}
	t.layers = make([][]node, len(t.terms))
	return t
}

// Least is the sum when no literal holds.
func (t *Total) Least() int64 { return t.base }

// AtMost gives a literal that implies that the sum is within the bound, and
// that may hold whenever it is.
func (t *Total) AtMost(bound int64) Lit {
	allowance := bound - t.base
	if allowance >= 0 && allowance < t.rest[0] && !t.diagramFits(allowance) {
		return t.compare(allowance)
	}
	return t.decide(0, allowance).lit
}

// diagramEdges is how many clauses a diagram may spend for each literal. It
// propagates all that follows, which an adder does not, but can grow exponentially.
const diagramEdges = 200

func (t *Total) diagramFits(allowance int64) bool {
	var edges, lits float64
	var divisor int64
	width := 1.0
	for i, term := range t.terms {
		values := float64(min(int64(term.Count.Most()), allowance/term.Weight+1) + 1)
		edges, lits = edges+width*values, lits+float64(term.Count.Most())
		for rest := term.Weight; rest != 0; {
			divisor, rest = rest, divisor%rest
		}
		width = min(width*values, float64(min(allowance, t.rest[i+1], t.rest[0]-allowance)/divisor+1))
	}
	return edges <= min(diagramEdges*lits, MaxClauses/8)
}

// decide builds the reduced diagram of Abío and others, one layer to a term.
func (t *Total) decide(layer int, allowance int64) node {
	const far = math.MaxInt64 / 2
	if allowance < 0 {
		return node{-far, -1, False}
	} else if allowance >= t.rest[layer] {
		return node{t.rest[layer], far, True}
	}
	at, _ := slices.BinarySearchFunc(t.layers[layer], allowance, func(n node, allowance int64) int {
		return cmp.Compare(n.high, allowance)
	})
	if known := t.layers[layer]; at < len(known) && known[at].low <= allowance {
		return known[at]
	}
	term := t.terms[layer]
	made := node{0, far, t.formula.NewLit()}
	for n, previous := 0, True; n <= term.Count.Most() && previous != False; n++ {
		spent := int64(n) * term.Weight
		next := t.decide(layer+1, allowance-spent)
		made.low, made.high = max(made.low, next.low+spent), min(made.high, next.high+spent)
		if next.lit != previous {
			t.formula.Add(made.lit.Not(), term.Count.Reaches(n).Not(), next.lit)
		}
		previous = next.lit
	}
	t.layers[layer] = slices.Insert(t.layers[layer], at, made)
	return made
}

// compare holds the binary sum to an allowance: a digit may be set where the
// allowance has none only if a higher one is clear where the allowance has one.
func (t *Total) compare(allowance int64) Lit {
	if t.digits == nil {
		t.digits = t.add()
	}
	within := t.formula.NewLit()
	clause := []Lit{within.Not()}
	for place, digit := range slices.Backward(t.digits) {
		if allowance>>place&1 == 1 {
			clause = append(clause, digit.Not())
		} else {
			t.formula.Add(append(clause, digit.Not())...)
		}
	}
	return within
}

// add gives binary digits of the sum.
func (t *Total) add() []Lit {
	f := t.formula
	columns := make([][]Lit, bits.Len64(uint64(t.rest[0]))+1)
	for _, term := range t.terms {
		for weight := uint64(term.Weight); weight != 0; weight &= weight - 1 {
			place := bits.TrailingZeros64(weight)
			columns[place] = append(columns[place], term.Count.Lits...)
		}
	}
	digits := make([]Lit, len(columns))
	for place := range len(columns) - 1 {
		column := columns[place]
		if len(column)%2 == 0 {
			column = append(column, False)
		}
		for len(column) > 1 {
			sum, carry := f.addThree(column[0], column[1], column[2])
			column, columns[place+1] = append(column[3:], sum), append(columns[place+1], carry)
		}
		digits[place] = column[0]
	}
	digits[len(digits)-1] = f.Any(columns[len(columns)-1]...)
	return digits
}

// addThree is a full adder. It has clauses both ways: with fewer, gini has to
// search even for the sum of inputs that are all known.
func (f *Formula) addThree(a, b, c Lit) (sum, carry Lit) {
	sum, carry = f.NewLit(), f.NewLit()
	// The first round says when the outputs hold, and its mirror when they do not.
	for flip := range Lit(2) {
		in := [3]Lit{a ^ flip, b ^ flip, c ^ flip}
		for i := range in {
			f.Add(in[i].Not(), in[(i+1)%3].Not(), carry^flip)
			f.Add(in[i].Not(), carry^flip, sum^flip)
		}
		f.Add(in[0].Not(), in[1].Not(), in[2].Not(), sum^flip)
	}
	return sum, carry
}
