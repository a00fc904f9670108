// Package bound proves things by counting: that a problem has no plan, or that
// no plan costs less than some figure. Every argument is a necessary condition,
// so leaving one out, as happens when it would take too long, is always safe.
package bound

import (
	"math"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Counter holds what the arguments share: which units travel together, and
// where they can go. It is not safe for concurrent use.
type Counter struct {
	// Stop, unless nil, is asked before each argument whether time has run out.
	Stop func() bool

	// g has only the plain rules of whole.
	g, whole *ground.Problem
	// conditions are, by constraint, the others without which its rules would not be plain.
	conditions map[int32][]int32
	regions
	residuals []residual // by resource
	blocks    []block
	blockOf   []int32   // by group
	shares    [][]share // by set, filled on demand
	// refuted is the first fault met while working out the above.
	refuted *Refutation
	// budget is the work that the current argument may still do.
	budget int
	labels []int32 // scratch for classify, zero between calls
}

// New prepares the arguments about a problem.
func New(whole *ground.Problem) *Counter {
	g, premises := whole.Unconditional()
	c := &Counter{g: g, whole: whole, conditions: premises, regions: newRegions(g), shares: make([][]share, len(g.Sets))}
	c.resetBudget()
	c.formBlocks()
	c.refuted = c.first(c.obeyHostRules, c.findResiduals, c.fitBlocks, c.followPartners)
	c.noteLimits()
	return c
}

// Refute gives a proof that the hard rules cannot hold, or nil if it finds none.
// The arguments that are easiest to follow come first.
func (c *Counter) Refute() *Refutation {
	if c.refuted != nil {
		return c.refuted
	}
	return c.first(c.refuteRules, c.refuteVolume, func() *Refutation { return refuteVacancies(c.whole) }, c.refuteRoom, c.refuteIsolation,
		c.refuteCliques, c.refuteSizes, c.refuteMoves, c.refuteConfigurations)
}

// Lower gives a cost that no plan can beat on one objective.
func (c *Counter) Lower(objective model.Objective) int64 {
	if c.refuted != nil || c.stopped() {
		return 0
	}
	moves := int64(math.MaxInt32)
	if c.g.MaxMovesBy != ground.None {
		moves = c.g.MaxMoves
	}
	return c.curveOf(objective)(moves)
}

func (c *Counter) stopped() bool { return c.Stop != nil && c.Stop() }

func (c *Counter) first(arguments ...func() *Refutation) *Refutation {
	for _, argue := range arguments {
		if c.stopped() {
			break
		}
		c.resetBudget()
		if refutation := argue(); refutation != nil {
			return refutation
		}
	}
	return nil
}

// resetBudget gives the next argument an allowance in proportion to the problem.
func (c *Counter) resetBudget() {
	const floor, perItem = 1 << 21, 64
	c.budget = floor + perItem*(len(c.g.Hosts)+len(c.g.Groups)+len(c.g.Rules))
}

// afford takes work out of the allowance, if that much is left.
func (c *Counter) afford(work int) bool {
	if work > c.budget {
		return false
	}
	c.budget -= work
	return true
}

// plus adds capacities, whose true sum may not fit an int64.
func plus(a, b int64) int64 { return min(a+b, ground.Unlimited) }

// times multiplies a capacity by a positive count, likewise.
func times(capacity, count int64) int64 {
	if capacity > ground.Unlimited/count {
		return ground.Unlimited
	}
	return capacity * count
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }
