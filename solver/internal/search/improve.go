package search

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// attempt is what the search is after, and the attempt under way.
type attempt struct {
	objectives []model.Objective // those that this problem can vary
	packs      bool              // Hosts is among them
	// confined keeps paid items to the open hosts.
	confined bool
	batch    int // how many exchanges of hosts the next attempt makes at once

	fewestBroken int
	stalledSince int64 // the step at which that last fell

	// An attempt perturbs the best plan and repairs it for some steps. It is rolled
	// back unless it ends no worse.
	objective int // in objectives
	stepsLeft int64
	patience  []float64 // by objective: the steps that an attempt gets
}

func (s *Search) rankObjectives(objectives []model.Objective) {
	for _, objective := range objectives {
		if s.g.Varies(objective) {
			s.objectives, s.patience = append(s.objectives, objective), append(s.patience, leastPatience)
		}
	}
	s.packs, s.pursued[hard] = slices.Contains(objectives, model.Hosts), true
	// Preferences are far cheaper to meet on the way to a first plan than after it.
	s.pursued[penalty] = len(s.objectives) > 0 && s.objectives[0] == model.Penalty && s.g.MaxMovesBy == none
}

// seekPlan takes one step towards a first plan.
func (s *Search) seekPlan() {
	// Preferences get a while longer once the hard rules have held, but not for ever.
	if len(s.violated.items) == 0 || s.hardBroken == 0 && s.steps-s.stalledSince > int64(len(s.host)) {
		s.commit()
		return
	}
	if s.confined && s.steps%1024 == 0 {
		// A few violations can wait for a way that leaves units at home. Many would take too long.
		s.loosenHomes(min(s.homeShare, float64(fewViolations+len(s.open.items)/8)/float64(1+s.hardBroken)))
	} else if !s.confined && s.moveCap == none {
		s.homeShare = min(1, max(leastHomeShare, fewViolations/float64(1+s.hardBroken)))
	}
	s.repair(s.confined)
	// Among many violations, one fewer is chance and not progress.
	if s.hardBroken < s.fewestBroken && (!s.confined || s.hardBroken <= s.fewestBroken-s.fewestBroken/16) {
		s.fewestBroken, s.stalledSince = s.hardBroken, s.steps
	} else if s.confined && s.steps-s.stalledSince > int64(stallSteps+8*s.hardBroken) {
		s.confined = s.openMore() || s.oneIn(2)
		s.fewestBroken, s.stalledSince = s.hardBroken, s.steps
	}
}

// loosenHomes lowers the weight of moves to a share, if fewer hosts matter more and no cap forbids it.
func (s *Search) loosenHomes(share float64) {
	if at := slices.Index(s.objectives, model.Hosts); at >= 0 && s.moveCap == none && !slices.Contains(s.objectives[:at], model.Moves) {
		s.homeShare = min(1, max(leastHomeShare, share))
	}
}

// improve takes one step towards a better plan, unless none can be.
func (s *Search) improve(lowerBound model.Cost) bool {
	if s.stepsLeft == 0 {
		return s.perturb(lowerBound)
	}
	if len(s.violated.items) > 0 {
		s.repair(s.confined)
	}
	s.stepsLeft--
	const most = 1 << 22
	switch patience := &s.patience[s.objective]; {
	case s.hardBroken == 0 && ground.Better(s.cost, s.best, s.objectives):
		*patience = max(leastPatience, *patience*0.9)
		if s.cost.Hosts < s.best.Hosts {
			s.batch += 1 + s.batch/2
		}
		s.commit()
	case s.stepsLeft > 0 && len(s.violated.items) > 0:
	case s.hardBroken == 0 && !ground.Better(s.best, s.cost, s.objectives):
		*patience = min(most, *patience*s.growth(s.stepsLeft == 0))
		s.commit()
	case s.batch > 1 && s.objectives[s.objective] == model.Hosts:
		s.batch /= 3
		s.rollBack()
	default:
		*patience = min(most, *patience*s.growth(s.stepsLeft == 0))
		s.rollBack()
	}
	return true
}

// growth lengthens attempts after one ran out of steps: slowly while there are
// many others to try.
func (s *Search) growth(ranOut bool) float64 {
	switch {
	case !ranOut:
		return 1
	case s.objectives[s.objective] == model.Hosts:
		return 1.5
	}
	return 1 + 0.1/float64(1+len(s.violatedSoft[classOf(s.objectives[s.objective])].items))
}

// perturb starts an attempt at an objective that is above its lower bound, most often
// the most important such.
func (s *Search) perturb(lowerBound model.Cost) bool {
	s.objective = none
	for i, objective := range s.objectives {
		c := classOf(objective)
		if s.best.Of(objective) > lowerBound.Of(objective) && (c == hard || len(s.violatedSoft[c].items) > 0) && (s.objective == none || s.oneIn(3)) {
			s.objective = i
		}
	}
	if s.objective == none {
		return false
	}
	s.work += 20
	guarded := s.objectives[:s.objective+1]
	for c := range hard {
		s.pursued[c] = slices.Contains(guarded, c.objective())
	}
	s.stepsLeft = 1 + int64(s.patience[s.objective]*(0.5+s.random.Float64()))
	if s.confined = slices.Contains(guarded, model.Hosts); s.confined {
		s.openUsed()
	}
	c := classOf(s.objectives[s.objective])
	if s.homeShare = 1; c == hard {
		s.loosenHomes(fewSteps / s.patience[s.objective])
		// A batch goes at most a quarter of the way to the bound.
		s.batch = min(s.batch, int(float64(len(s.used.items))*(1-float64(lowerBound.Hosts)/float64(s.best.Hosts)))/4)
		s.closeHosts(max(1, s.batch))
		return true
	}
	index := s.anyOf(s.violatedSoft[c].items)
	if c == penalty && s.moveCap != none {
		index = s.costliestOf(int(s.below(proposals)), index)
	}
	if c == moves && s.confined {
		if s.oneIn(4) && s.exchangeHomes() {
			return true
		}
		for tries := 0; tries < proposals && !s.canReturn(&s.pools[s.constraintAt(index).owner]); tries++ {
			index = s.anyOf(s.violatedSoft[c].items)
		}
	}
	constraint := s.constraintAt(index)
	constraint.tolerated = constraint.broken - 1
	constraint.weight += float64(s.level[c] * float64(s.below(4)))
	s.shifted.set(index, true)
	s.updateViolated(index)
	if s.oneIn(4) {
		s.regroupFor(constraint, s.confined)
	}
	return true
}

// costliestOf draws some more broken soft rules, and gives the one that costs most: capped moves are best spent there.
func (s *Search) costliestOf(draws int, index int32) int32 {
	s.work += int64(draws)
	for range draws {
		other := s.anyOf(s.violatedSoft[penalty].items)
		if a, b := s.constraintAt(other), s.constraintAt(index); a.Weight*a.broken > b.Weight*b.broken {
			index = other
		}
	}
	return index
}

// classOf gives the class of constraints that make up an objective; Hosts has none.
func classOf(objective model.Objective) class {
	for c := range hard {
		if c.objective() == objective {
			return c
		}
	}
	return hard
}
