package lp_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/solver/internal/lp"
)

// bestOf tries every mix.
func bestOf(items []lp.Item, left []int64) (best float64) {
	if len(items) == 0 {
		return 0
	}
	for count := range items[0].Most + 1 {
		rest := make([]int64, len(left))
		for r := range rest {
			if rest[r] = left[r] - count*items[0].Needs[r]; rest[r] < 0 {
				return best
			}
		}
		best = max(best, float64(count)*items[0].Value+bestOf(items[1:], rest))
	}
	return best
}

func TestKnapsacksAgreeWithTryingEveryMix(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		resources := rapid.IntRange(1, 3).Draw(t, "resources")
		capacity, items := rapid.SliceOfN(rapid.Int64Range(0, 20), resources, resources).Draw(t, "capacity"), make([]lp.Item, rapid.IntRange(1, 5).Draw(t, "items"))
		for i := range items {
			needs := rapid.SliceOfN(rapid.Int64Range(0, 6), resources, resources).Draw(t, "needs")
			needs[i%resources]++
			items[i] = lp.Item{Class: i, Needs: needs, Most: rapid.Int64Range(1, 6).Draw(t, "most"), Value: float64(rapid.IntRange(1, 9).Draw(t, "value"))}
		}
		best, values := bestOf(items, capacity), make([]float64, len(items))
		for _, item := range items {
			values[item.Class] = item.Value
		}
		for name, fill := range map[string]func([]lp.Item, []int64, int, *int) (float64, []float64){"search": lp.Fill, "table": lp.FillByTable} {
			if most, mix := fill(items, capacity, len(items), new(1_000_000)); math.Abs(most-best) > 1e-6 || lp.Dot(mix, values) != best {
				t.Fatalf("the %s gives %v with %v, and the best is %v", name, most, mix, best)
			}
		}
		if most, _ := lp.Fill(items, capacity, len(items), new(2)); most < best {
			t.Fatalf("a search that is cut short bounds %v by %v", best, most)
		}
	})
}

func TestAProgramsValuesAndMultipliersProveEachOther(t *testing.T) {
	seeded.Check(t, 300, func(t *rapid.T) {
		var p lp.Program
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			// Each row has a dear column of its own, so that all can be met.
			p.Columns = append(p.Columns, lp.Column{Cost: 50, Entries: []lp.Entry{{Row: p.AddRow(float64(rapid.IntRange(-5, 9).Draw(t, "floor"))), Value: 1}}})
		}
		for range 6 {
			column := lp.Column{Cost: float64(rapid.IntRange(0, 9).Draw(t, "cost"))}
			for row := range p.Floors {
				column.Entries = append(column.Entries, lp.Entry{Row: row, Value: float64(rapid.IntRange(-2, 4).Draw(t, "entry"))})
			}
			p.Columns = append(p.Columns, column)
		}
		values, multipliers := p.Solve(nil)
		cost, sums := 0.0, make([]float64, len(p.Floors))
		for j, column := range p.Columns {
			reduced := column.Cost
			for _, e := range column.Entries {
				sums[e.Row], reduced = sums[e.Row]+e.Value*values[j], reduced-e.Value*multipliers[e.Row]
			}
			if cost += column.Cost * values[j]; reduced < -1e-5 {
				t.Fatalf("column %d would gain %v", j, -reduced)
			}
		}
		for row, floor := range p.Floors {
			if sums[row] < floor-1e-5 {
				t.Fatalf("row %d has %v of %v", row, sums[row], floor)
			}
		}
		if dual := lp.Dot(multipliers, p.Floors); math.Abs(cost-dual) > 1e-4 {
			t.Fatalf("the values cost %v, and the multipliers prove %v", cost, dual)
		}
	})
}
