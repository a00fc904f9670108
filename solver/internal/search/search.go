// Package search is local search: greedy construction, then min-conflicts repair
// with constraint weighting and a tabu list, inside an iterated local search. It
// is quick at any size, and proves nothing.
//
// Products are wrapped in float64() so that no processor fuses them with a sum,
// which would make plans differ between machines.
package search

import (
	"context"
	"math/rand/v2"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

const none = ground.None

// Options steer a Search.
type Options struct {
	Objectives []model.Objective
	Seed       uint64
	// Thorough looks at more moves in each step and forgets more slowly, which
	// suits some problems better.
	Thorough bool
	// Confined builds on the cheapest hosts that could hold the demand, and opens
	// others only as it must. It finds a first plan later, but on far fewer hosts.
	Confined bool
	// FirstFit has such a search open a host for any item that fits no open one, and so have a plan at once.
	FirstFit bool
	// Start, unless nil, has the host that each unit tries first, or None.
	Start ground.Assignment
}

// Search is the strategy: it chooses the moves that its state makes.
type Search struct {
	state
	attempt
	ranking
	start  ground.Assignment
	random *rand.Rand
	steps  int64

	thorough, firstFit bool

	buildWidth   int     // hosts sampled for each item that is placed
	sampleBudget int     // hosts that long looks may still sample
	buffer       []int32 // for hints
	// stuck is a group that no host can take, which leaves nothing to search for.
	stuck int32
	built bool
}

// New prepares a search. It places nothing yet.
func New(g *ground.Problem, options Options) *Search {
	s := &Search{state: state{g: g}, start: options.Start, random: rand.New(rand.NewPCG(options.Seed, 0)), stuck: none}
	s.rankObjectives(options.Objectives)
	s.setUp(s.objectives)
	s.countReplicas()
	s.formClusters()
	s.judgeCrowding()
	s.thorough, s.firstFit, s.confined, s.buffer = options.Thorough, options.FirstFit, options.Confined, make([]int32, 0, 16*widestSample)
	return s
}

// Run searches on until it has spent that much more effort, has a plan that
// costs no more than lowerBound, or ctx ends. The first call places every unit,
// whatever that takes.
func (s *Search) Run(ctx context.Context, effort int64, lowerBound model.Cost) {
	if s.stuck != none || !s.built && !s.construct(ctx, s.confined) {
		return
	}
	const poll = 200 * workPerEffort
	nextPoll := s.work
	for until := s.work + effort*workPerEffort; s.work < until; s.work++ {
		if s.work >= nextPoll {
			if nextPoll = s.work + poll; clock.Expired(ctx) {
				break
			}
		}
		if !s.found {
			s.seekPlan()
		} else if !s.improve(lowerBound) {
			break
		}
	}
	if !s.found && s.hardBroken == 0 {
		s.commit()
	}
}

// Cost is that of the best plan, if there is one yet.
func (s *Search) Cost() (model.Cost, bool) { return s.best, s.found }

// Spent is all the effort so far.
func (s *Search) Spent() int64 { return s.work / workPerEffort }

// Violations is the fewest hosts and hard rules that were violated at one time.
func (s *Search) Violations() int {
	if s.stuck != none {
		return 1
	}
	return s.fewestBroken
}

// Assignment gives the best plan or, while there is none, the present attempt.
// It is nil until every unit is placed.
func (s *Search) Assignment() ground.Assignment {
	if !s.built {
		return nil
	}
	a := make(ground.Assignment, s.g.Units)
	for item, host := range s.host {
		if s.origin[item] != none {
			host = s.origin[item]
		}
		for unit := range s.unitsOf(int32(item)) {
			a[unit] = host
		}
	}
	return a
}

// Adopt goes on from another engine's assignment, which must keep the hard host
// rules and ties. Once there is a plan, it must be a plan too.
func (s *Search) Adopt(a ground.Assignment) {
	s.rollBack()
	for item := range int32(len(s.host)) {
		if host := a[s.firstUnit(item)]; host != s.host[item] {
			s.move(item, host)
			if s.typeOf(item).paid {
				s.open.set(host, true)
			}
		}
	}
	s.built, s.fewestBroken, s.stuck = true, s.hardBroken, none
	if s.hardBroken == 0 {
		s.commit()
	}
}

func (s *Search) below(n int) int32 { return s.random.Int32N(int32(n)) }

func (s *Search) oneIn(n int) bool { return s.below(n) == 0 }

func (s *Search) anyOf(items []int32) int32 { return items[s.below(len(items))] }
