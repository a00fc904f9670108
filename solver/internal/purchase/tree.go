package purchase

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/solver/internal/lp"
)

// Tree is a best-first branch and bound over the purchases that a [Cover] admits.
type Tree struct {
	*Cover
	slack float64
	open  boxes
	// step divides every price, and scale is the highest cost.
	step  int64
	scale float64
	// Nodes counts the linear programs solved, and the work of opening boxes as some more.
	Nodes int
	made  int
}

// A box is the purchases between two, none of which costs less than its bound.
type box struct {
	least, most []int
	bound       int64
	number      int
	// point is the cheapest fractional purchase in it; nil until that is worked out.
	point []float64
	rows  int // that the point meets
}

// boxes is a heap, with the lowest bound on top and of equal ones the newest.
type boxes []*box

func (b boxes) Len() int      { return len(b) }
func (b boxes) Swap(i, j int) { b[i], b[j] = b[j], b[i] }
func (b boxes) Less(i, j int) bool {
	return b[i].bound < b[j].bound || b[i].bound == b[j].bound && b[i].number > b[j].number
}
func (b *boxes) Push(item any) { *b = append(*b, item.(*box)) }
func (b *boxes) Pop() (item any) {
	item, *b = (*b)[len(*b)-1], (*b)[:len(*b)-1]
	return item
}

// Search starts on all purchases.
func (c *Cover) Search() *Tree { return c.newTree(make([]int, len(c.types)), 0) }

func (c *Cover) newTree(least []int, slack float64) *Tree {
	t, most := &Tree{Cover: c, slack: slack, scale: 1}, make([]int, len(least))
	for i, offer := range c.types {
		most[i], t.scale = offer.Stock, max(t.scale, float64(offer.Cost))
		for rest := offer.Cost; rest != 0; {
			t.step, rest = rest, t.step%rest
		}
	}
	t.step, t.open = max(t.step, 1), boxes{{least: least, most: most}}
	return t
}

// Bound is the least price of the purchases that Next has yet to give, or MaxInt64 if there are none.
func (t *Tree) Bound() int64 {
	if len(t.open) == 0 {
		return math.MaxInt64
	}
	return t.open[0].bound
}

// Next gives the cheapest purchase that it has not given before. It gives nil if
// there is none below a price, or it takes more than that many nodes.
func (t *Tree) Next(ctx context.Context, below int64, nodes int) []int {
	for until := t.Nodes + nodes; t.Nodes < until && t.Bound() < below && !clock.Expired(ctx); {
		b := heap.Pop(&t.open).(*box)
		if b.point == nil || b.rows < len(t.rows) {
			if t.relax(b) {
				heap.Push(&t.open, b)
			}
			continue
		}
		counts, at := t.round(b)
		if at >= 0 {
			t.push(b, at, b.least[at], int(b.point[at]))
			t.push(b, at, int(b.point[at])+1, b.most[at])
			continue
		}
		if t.admits(counts, t.slack) && t.addCuts(ctx, floats(counts), t.slack) {

			heap.Push(&t.open, b)
			continue
		}
		t.exclude(b, counts)
		if t.admits(counts, t.slack) && t.Price(counts) < below {
			return counts
		}
	}
	return nil
}

// round gives the whole purchase nearest a box's point, and the dearest type whose count is no whole number, or -1.
func (t *Tree) round(b *box) (counts []int, at int) {
	counts, at = make([]int, len(b.point)), -1
	for i, count := range b.point {
		counts[i] = int(math.Round(count))
		if math.Abs(count-float64(counts[i])) > 1e-6 && (at < 0 || t.types[i].Cost > t.types[at].Cost) {
			at = i
		}
	}
	return counts, at
}

// push opens the part of a box in which one type's count is in a range.
func (t *Tree) push(b *box, at, least, most int) {
	if least <= most {
		t.made++
		part := &box{least: slices.Clone(b.least), most: slices.Clone(b.most), bound: b.bound, number: t.made}
		part.least[at], part.most[at] = least, most
		heap.Push(&t.open, part)
	}
}

// exclude opens all of a box but one purchase. The types in it come first, since rows that lose a host learn from those.
func (t *Tree) exclude(b *box, counts []int) {
	t.Nodes += len(counts) / 4
	for _, isBought := range []bool{true, false} {
		for at, count := range counts {
			if count > 0 == isBought {
				t.push(b, at, b.least[at], count-1)
				t.push(b, at, count+1, b.most[at])
				b.least[at], b.most[at] = count, count
			}
		}
	}
}

// dive rounds up the most promising box until it has a purchase, or gives nil.
func (t *Tree) dive() []int {
	if len(t.open) == 0 {
		return nil
	}
	b := t.open[0]
	for range 2 + 2*len(t.types) {
		if !t.relax(b) {
			break
		}
		for i, count := range b.point {
			b.least[i] = int(math.Ceil(count - 1e-6))
		}
		if t.admits(b.least, t.slack) {
			return b.least
		}
	}
	return nil
}

// relax solves a box's linear program. It reports false if the box has no purchase that meets the rows.
func (t *Tree) relax(b *box) bool {
	t.Nodes++
	var shares [][]float64                  // by row and type: what one host gives of what is short
	useful := make([]float64, len(t.types)) // how many more of a type could help
	for i := range t.rows {
		short := t.shortIn(b, &t.rows[i])
		if short <= 0 {
			continue
		}
		own, reach := make([]float64, len(t.types)), 0.0
		for at, gives := range t.rows[i].gives {
			if share, room := min(1, gives/short), float64(b.most[at]-b.least[at]); share > 0 && room > 0 {
				own[at], reach = share, reach+float64(share*room)
				useful[at] = min(room, max(useful[at], math.Ceil(1/share)))
			}
		}
		if reach < 1-rounding {
			return false
		}
		shares = append(shares, own)
	}
	// Few types are worth buying, so a long catalogue joins the program a handful at a time.
	const handful = 24
	var chosen []int
	multipliers := slices.Repeat([]float64{unmet}, len(shares))
	for point := make([]float64, len(t.types)); ; multipliers, point = t.solveFor(chosen, shares, useful) {
		bound, gains, wanting := 0.0, make([]float64, len(t.types)), []int{}
		for i, multiplier := range multipliers {
			bound += multiplier
			for at, share := range shares[i] {
				gains[at] += float64(multiplier * share)
			}
		}
		bound -= float64(bound * rounding)
		for at, room := range useful {
			if gain := gains[at] - float64(t.types[at].Cost)/t.scale; gain > 0 && room > 0 {
				if bound -= float64(gain * room); !slices.Contains(chosen, at) {
					wanting = append(wanting, at)
				}
			}
			point[at] = float64(b.least[at]) + min(point[at], room)
		}
		if len(wanting) == 0 {
			steps := math.Ceil(float64(max(0, bound)*t.scale) / float64(t.step))
			b.point, b.rows, b.bound = point, len(t.rows), max(b.bound, t.Price(b.least)+int64(min(steps, 1<<50/float64(t.step)))*t.step)
			return true
		}
		value := func(at int) float64 { return gains[at] / float64(1+t.types[at].Cost) }
		slices.SortStableFunc(wanting, func(x, y int) int { return cmp.Compare(value(y), value(x)) })
		chosen = append(chosen, wanting[:min(len(wanting), handful)]...)
	}
}

// unmet is the multiplier of a row that the chosen types cannot meet. It is more than any purchase costs.
const unmet = 1e6

// solveFor solves the dual form, which has a row for each chosen type.
func (t *Tree) solveFor(chosen []int, shares [][]float64, useful []float64) (multipliers, point []float64) {
	var dual lp.Program
	for _, at := range chosen {
		dual.AddRow(-float64(t.types[at].Cost) / t.scale)
	}
	finite := dual.AddRow(-unmet)
	for _, own := range shares {
		column := lp.Column{Cost: -1, Entries: []lp.Entry{{Row: finite, Value: -1}}}
		for row, at := range chosen {
			if own[at] > 0 {
				column.Entries = append(column.Entries, lp.Entry{Row: row, Value: -own[at]})
			}
		}
		dual.Columns = append(dual.Columns, column)
	}
	for row, at := range chosen {
		dual.Columns = append(dual.Columns, lp.Column{Cost: useful[at], Entries: []lp.Entry{{Row: row, Value: 1}}})
	}
	multipliers, counts := dual.Solve(nil)
	point = make([]float64, len(t.types))
	for row, at := range chosen {
		point[at] = counts[row]
	}
	return multipliers[:len(shares)], point
}

// shortIn is what a row lacks with the least purchase of a box.
func (t *Tree) shortIn(b *box, r *row) float64 {
	short := r.short(t.slack)
	if short <= 0 {
		return 0
	}
	have, lost, smallest := 0.0, 0.0, math.Inf(1)
	for at, gives := range r.gives {
		if have += float64(gives * float64(b.least[at])); b.least[at] > 0 {
			lost = max(lost, gives)
		}
		if gives > 0 && b.most[at] > 0 {
			smallest = min(smallest, gives)
		}
	}
	if r.losesOne && smallest < math.Inf(1) {
		short += max(lost, smallest)
	}
	return short - float64(have*(1+rounding))
}
