package covering

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
)

// stepsPerEffort makes a unit of effort about a microsecond.
const stepsPerEffort = 300

const (
	// Pricing ends once the core's bound is this near to that of all patterns, or after so many rounds.
	closeEnough, pricings = 0.2, 24
	// The patterns for each unit that a round of pricing adds to the core, and that a dive does.
	pricedPerUnit, divedPerUnit = 6, 40
	// volumeSteps is how many steps solve a relaxation.
	volumeSteps = 150
	// A level of a dive fixes patterns for this share of the hosts that are left, and all that are near certain.
	fixedShare = 20
)

// Attempt looks for a plan on so many hosts, or a proof that there is none.
type Attempt struct {
	g     *ground.Problem
	hosts int
	pricing
	priced int
	dive   dive

	// Plan is nil until one is found.
	Plan ground.Assignment
	// Refuted says that there is none, and TooLarge that the patterns are too many to list.
	Refuted, TooLarge bool
}

// NewAttempt takes a problem that [Suits] accepts.
func NewAttempt(g *ground.Problem, hosts int, random *rand.Rand) *Attempt {
	return &Attempt{g: g, hosts: hosts, dive: dive{random: random}}
}

// Done reports whether more effort would change nothing.
func (a *Attempt) Done() bool { return a.Plan != nil || a.Refuted || a.TooLarge }

// Run works on for about that much effort.
func (a *Attempt) Run(ctx context.Context, effort int64) {
	for until := a.steps + effort*stepsPerEffort; !a.Done() && a.steps < until && !clock.Expired(ctx); {
		switch {
		case a.all == nil:
			a.all, a.steps = listPatterns(a.g, a.hosts)
			a.TooLarge, a.multipliers = a.all == nil, a.startingMultipliers()
		case a.priced < pricings:
			picked, bound := a.pick(pricedPerUnit)
			if a.seen, a.priced = append(a.seen, picked...), a.priced+1; !a.Refuted && a.root(nil).bound < bound+closeEnough {
				a.priced = pricings
			}
		default:
			a.cover()
		}
	}
}

// startingMultipliers share the hosts out among the units by size.
func (a *Attempt) startingMultipliers() (multipliers []float64) {
	total := 1e-9
	for _, group := range a.g.Groups {
		size := 0.0
		for r, need := range group.Needs {
			size += float64(need) / float64(max(1, a.g.Hosts[0].Capacity[r]))
		}
		multipliers, total = append(multipliers, slices.Repeat([]float64{size}, int(group.Count))...), total+float64(size*float64(group.Count))
	}
	for unit := range multipliers {
		multipliers[unit] *= 0.9 * float64(a.hosts) / total
	}
	return multipliers
}

func (a *Attempt) pick(perUnit int) (picked []int32, bound float64) {
	picked, bound = a.cheapest(perUnit)
	a.Refuted = bound > float64(a.hosts)
	return picked, bound
}

// root solves the relaxation on the patterns seen and some more, which improves the multipliers.
func (a *Attempt) root(more []int32) *node {
	root := &node{relaxation: relaxation{patterns: a.core(slices.Concat(a.seen, more)), multipliers: a.multipliers}, hosts: a.hosts}
	for unit := range a.g.Units {
		root.units = append(root.units, int16(unit))
	}
	a.steps += root.solve(float64(a.hosts) + 1)
	a.multipliers = slices.Clone(root.multipliers)
	return root
}

// cover takes one step of a dive, or starts another.
func (a *Attempt) cover() {
	if a.dive.path == nil {
		if picked, _ := a.pick(divedPerUnit); !a.Refuted {
			a.dive.path = []*node{a.root(picked)}
		}
		return
	}
	before := a.dive.steps
	found := a.dive.step()
	if a.steps += 1 + a.dive.steps - before; !found {
		return
	}
	a.Plan = make(ground.Assignment, a.g.Units)
	host := int32(0)
	for _, level := range a.dive.path {
		for _, pattern := range level.fixed {
			for _, unit := range pattern {
				a.Plan[unit] = host
			}
			host++
		}
	}
}
