package sat

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/seeded"
)

func TestATotalAdmitsExactlyTheSumsWithinItsBound(t *testing.T) {
	adders := 0
	seeded.Check(t, 100, func(t *rapid.T) {
		var s Solver
		var terms []Term
		var assumptions []Lit
		var sum int64
		heaviest := rapid.SampledFrom([]int64{5, 1 << 40}).Draw(t, "heaviest")
		for i := range rapid.SampledFrom([]int{1, 4, 16}).Draw(t, "terms") {
			term := Term{s.NewCount(0, 2), heaviest - rapid.Int64Range(0, 4).Draw(t, "lighter")*int64(i*i)%heaviest}
			value := rapid.IntRange(0, 2).Draw(t, "value")
			terms, sum = append(terms, term), sum+int64(value)*term.Weight
			assumptions = append(assumptions, term.Count.Reaches(value), term.Count.Reaches(value+1).Not())
		}
		total := s.NewTotal(0, terms)
		for bound, want := range []Verdict{Unsatisfiable, Satisfiable} {
			if got := s.Solve(t.Context(), math.MaxInt64, append(assumptions, total.AtMost(sum-1+int64(bound)))...); got != want {
				t.Fatalf("a sum of %d under a bound of %d gives %v", sum, sum-1+int64(bound), got)
			}
		}
		if total.digits != nil {
			adders++
		}
	})
	if adders == 0 {
		t.Error("no total needed an adder")
	}
}

func pigeons(holes int) *Solver {
	s, sitting := &Solver{}, make([][]Count, holes)
	for range holes + 1 {
		var choices []Lit
		for hole := range holes {
			choices = append(choices, s.NewLit())
			sitting[hole] = append(sitting[hole], Bit(choices[hole]))
		}
		s.Add(choices...)
	}
	for _, counts := range sitting {
		s.AtMost(True, counts, 1)
	}
	return s
}

func TestABudgetEndsTheSearchAtTheSameStepEveryTime(t *testing.T) {
	var spent [2]int64
	for i := range spent {
		s := pigeons(12)
		if verdict := s.Solve(t.Context(), 50_000); verdict != Unknown {
			t.Fatalf("got %v", verdict)
		}
		spent[i] = s.Spent()
	}
	if spent[0] != spent[1] || spent[0] < 50_000 {
		t.Errorf("spent %v of 50000", spent)
	}
}

func TestARefutedFormulaCanBeAskedAgain(t *testing.T) {
	s := pigeons(4)
	for range 3 {
		if verdict := s.Solve(t.Context(), math.MaxInt64, s.NewLit()); verdict != Unsatisfiable {
			t.Fatalf("got %v", verdict)
		}
	}
}
