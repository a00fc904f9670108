package native

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/seeded"
)

func TestAmountsAreExact(t *testing.T) {
	numbers := rapid.StringMatching(`([0-9]{1,20}\.?|[0-9]{0,4}\.[0-9]{0,3}(0|5|25|0625|0009765625|00000095367431640625))([eE][+-]?[0-9]{1,2})?`)
	seeded.Check(t, 2000, func(t *rapid.T) {
		number, suffix := numbers.Draw(t, "number"), rapid.SampledFrom([]string{"", "K", "G", "P"}).Draw(t, "suffix")
		unit, _ := unitOf("disk", suffix)
		want, _ := new(big.Rat).SetString(number)
		want.Mul(want, big.NewRat(int64(unit), 1))
		countable := want.IsInt() && want.Cmp(big.NewRat(limit.Quantity, 1)) <= 0
		got, err := ParseQuantity("disk", number+suffix)
		if countable != (err == nil) || countable && int64(got) != want.Num().Int64() {
			t.Fatalf("got %d (%v), want %v", got, err, want)
		}
	})
}
