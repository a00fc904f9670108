// Package purchase counts which hosts a problem must buy. It relaxes placement to a covering
// integer program over the number of each type, whose rows every plan meets: volumes, counts,
// and cuts from the linear program that shares units out among types. Branch and bound then
// gives purchases in order of price. Whether one has a plan is for the engines to say.
//
// Bounds come from Lagrangian multipliers, so they hold however inexact the simplex method is.
// Products are wrapped in float64() so that no processor fuses them with a sum.
package purchase

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// Type is a kind of host on offer.
type Type struct {
	Cost  int64
	Stock int
}

// Scenario is a problem that the hosts must hold, once bought.
type Scenario struct {
	// Problem has the hosts that there are, and one of each type, as [Relax] gives it.
	*ground.Problem
	// Samples gives each type's host, or None if the scenario loses those.
	Samples []int32
	// LosesOne says that it must hold without any one of the hosts that are bought.
	LosesOne bool
}

// Cover is what any purchase must cover.
type Cover struct {
	types   []Type
	demands []*demand
	rows    []row
	// shares are the fractional counts that the linear program chose; nil if it was too large.
	shares []float64
	// isSharp says that scenarios have their mixes, which may be solved while overdrawn is negative.
	isSharp   bool
	overdrawn int
	// Uneven says that some spread would ask more of a [Cover] that is even.
	Uneven bool
}

// A row says that the hosts which there are and those bought must give enough of something.
type row struct {
	wanted, have float64
	gives        []float64 // by type
	// isVolume says that hosts cannot be filled to the brim with it.
	isVolume, losesOne bool
}

// rounding is the relative error that a sum of floats is allowed.
const rounding = 1e-9

// short is what must be bought, with some slack.
func (r *row) short(slack float64) float64 {
	if !r.isVolume {
		slack = 0
	}
	return float64(r.wanted*(1+slack-rounding)) - r.have
}

// New works out what the scenarios need. An even Cover takes every spread to be hard, and to
// span all the domains on offer. It only guides a search, and its bounds prove nothing.
func New(types []Type, scenarios []Scenario, even bool) *Cover {
	c := &Cover{types: types}
	for _, scenario := range scenarios {
		d := newDemand(scenario, types)
		d.addRuleRows()
		c.Uneven = d.divide(even) || c.Uneven
		d.addCountRows()
		d.addVolumeRows()
		c.demands, c.rows = append(c.demands, d), append(c.rows, d.rows...)
	}
	c.dropWeakRows()
	var cuts []row
	c.shares, cuts = c.share(0, nil)
	c.rows = append(c.rows, cuts...)
	return c
}

// dropWeakRows keeps the rows that cost most to meet alone.
func (c *Cover) dropWeakRows() {
	const mostRows = 120
	price := func(r row) float64 {
		least := math.Inf(1)
		for t, gives := range r.gives {
			if gives > 0 {
				least = min(least, float64(c.types[t].Cost+1)*math.Ceil(r.short(0)/gives))
			}
		}
		return least
	}
	slices.SortStableFunc(c.rows, func(a, b row) int { return cmp.Compare(price(b), price(a)) })
	// Of rows that the same types serve, the cheap ones say little. A row for a rare type says much.
	served := map[string]int{}
	kept := 0
	c.rows = slices.DeleteFunc(c.rows, func(r row) bool {
		key := make([]byte, len(r.gives))
		for t, gives := range r.gives {
			if gives > 0 {
				key[t] = 1
			}
		}
		if served[string(key)]++; !r.isVolume && (served[string(key)] > 12 || kept >= mostRows && served[string(key)] > 1) {
			return true
		}
		kept++
		return false
	})
}

// Price is that of a purchase, which counts the hosts of each type.
func (c *Cover) Price(counts []int) (price int64) {
	for t, count := range counts {
		price += c.types[t].Cost * int64(count)
	}
	return price
}

// Admits reports whether a purchase meets every row. If not, it has no plan.
func (c *Cover) Admits(counts []int) bool { return c.admits(counts, 0) }

func (c *Cover) admits(counts []int, slack float64) bool {
	return !slices.ContainsFunc(c.rows, func(r row) bool {
		short := r.short(slack)
		if short <= 0 {
			return false
		}
		sum, largest := 0.0, 0.0
		for t, count := range counts {
			if sum += float64(r.gives[t] * float64(count)); count > 0 && r.losesOne {
				largest = max(largest, r.gives[t])
			}
		}
		return float64(sum*(1+rounding))-largest < short
	})
}

// Propose gives a cheap purchase with a share of every volume to spare, or nil.
func (c *Cover) Propose(ctx context.Context, slack float64) []int {
	const nodes = 1500
	least := make([]int, len(c.types))
	var shares []float64
	if c.shares != nil {
		shares, _ = c.share(slack, c.shares)
	} else {
		shares = c.cheapestPoint(ctx, slack)
	}
	// Only the last few hosts are left to branch and bound.
	for t, share := range shares {
		least[t] = min(c.types[t].Stock, max(0, int(share)-1))
	}
	t := c.newTree(least, slack)
	if counts := t.Next(ctx, math.MaxInt64, nodes); counts != nil {
		return counts
	}
	return t.dive()
}
