package quantity

import (
	"errors"
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func (d Decimal) rat() *big.Rat {
	r, _ := new(big.Rat).SetString(fmt.Sprintf("0%se%d", d.digits, d.exponent))
	return r
}

func TestArithmeticAgreesWithRationals(t *testing.T) {
	numbers := rapid.StringMatching(`([0-9]{1,20}\.?|[0-9]{0,4}\.[0-9]{0,3}(0|5|7|25|0625|0009765625))([eE][+-]?[0-2]?[0-9])?`)
	seeded.Check(t, 2000, func(t *rapid.T) {
		draw := func() (Decimal, *big.Rat) {
			text := numbers.Draw(t, "number")
			got, err := Parse(text)
			want, _ := new(big.Rat).SetString(text)
			if err != nil || got.rat().Cmp(want) != 0 {
				t.Fatalf("%s gives %v (%v)", text, got, err)
			}
			return got, want
		}
		a, exactA := draw()
		b, exactB := draw()
		if a.Compare(b) != exactA.Cmp(exactB) {
			t.Fatalf("Compare gives %d", a.Compare(b))
		}
		power, unit := rapid.IntRange(-2, 3).Draw(t, "power"), rapid.SampledFrom([]model.Quantity{1, model.One, model.GiB << 20}).Draw(t, "unit")
		want := new(big.Rat).Add(exactA, exactB)
		want.Mul(want, big.NewRat(1<<(10*(power+2)), 1<<20)).Mul(want, big.NewRat(int64(unit), 1))
		for _, rounding := range []Rounding{Exact, Up, Down} {
			whole := new(big.Int).Quo(want.Num(), want.Denom())
			if rounding == Up && !want.IsInt() {
				whole.Add(whole, big.NewInt(1))
			}
			var wantErr error
			if rounding == Exact && !want.IsInt() {
				wantErr = ErrInexact
			} else if whole.Cmp(big.NewInt(limit.Quantity)) > 0 {
				wantErr = ErrTooLarge
			}
			got, err := a.Plus(b).Pow1024(power).In(unit, rounding)
			if !errors.Is(err, wantErr) || err == nil && int64(got) != whole.Int64() {
				t.Fatalf("rounding %d gives %d (%v), want %v (%v)", rounding, got, err, whole, wantErr)
			}
		}
	})
}

func TestCut(t *testing.T) {
	for _, c := range []struct {
		text, suffix string
		want         Decimal
		err          error
	}{
		{text: "2E", want: Decimal{"2", 0}, suffix: "E"},
		{text: "2Ei", want: Decimal{"2", 0}, suffix: "Ei"},
		{text: "2E3", want: Decimal{"2", 3}},
		{text: "+1.50 GiB", want: Decimal{"15", -1}, suffix: " GiB"},
		{text: "1e99999999999999999999", want: Decimal{"1", 1000}},
		{text: "-0"},
		{text: "-1", err: ErrNegative},
		{text: ".", err: ErrSyntax},
		{text: "NaN", err: ErrSyntax},
		{text: "", err: ErrSyntax},
	} {
		if got, suffix, err := Cut(c.text); got != c.want || suffix != c.suffix || !errors.Is(err, c.err) {
			t.Errorf("%q gives %v, %q, %v", c.text, got, suffix, err)
		}
	}
}

func FuzzCut(f *testing.F) {
	f.Add("1.5e-3Gi")
	f.Fuzz(func(t *testing.T, text string) {
		number, _, _ := Cut(text)
		if number.Floor().Compare(number) > 0 || number.Ceil().Compare(number) < 0 || number.Pow1024(1).Pow1024(-1) != number {
			t.Errorf("%q gives %v", text, number)
		}
	})
}
