package verify

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

// Rescorer scores restarts from one plan, each in time that grows with the units
// and rules it touches and not with the plan. It is not for concurrent use.
type Rescorer struct {
	*checker
	plan  *model.Plan
	base  model.Cost
	sound bool // the plan itself breaks no hard rule

	followers map[*unit][]*unit
	// entangled applications change what other units must do when they lose one.
	entangled map[string]bool
	talliesOf [][]*tally // by unit
	subjects  map[*tally][]*instance
	// watchers are the rules with a subject in a domain, by the tally of their others.
	watchers map[place][]*instance
	spreads  map[*comparison][]*instance
}

type place struct {
	tally  *tally
	domain int32
}

// NewRescorer takes the plan as the problem's previous one.
func NewRescorer(problem *model.Problem, plan *model.Plan) *Rescorer {
	running := *problem
	running.Previous, running.Retired = plan, nil
	r := &Rescorer{
		checker: newChecker(&running, plan), plan: plan,
		followers: map[*unit][]*unit{}, entangled: map[string]bool{}, subjects: map[*tally][]*instance{},
		watchers: map[place][]*instance{}, spreads: map[*comparison][]*instance{},
	}
	r.base = r.score()
	r.sound = !r.faults.anyHard()
	r.indexPlacements()
	r.indexRules()
	return r
}

func (r *Rescorer) indexPlacements() {
	for i := range r.units {
		if u := &r.units[i]; u.target != nil {
			r.followers[u.target] = append(r.followers[u.target], u)
			r.entangled[u.target.app.Name], r.entangled[u.app.Name] = true, true
		}
	}
	for _, app := range r.apps {
		r.entangled[app.ForEach] = true
	}
}

func (r *Rescorer) indexRules() {
	r.talliesOf = make([][]*tally, len(r.units))
	indexed := map[*tally]bool{nil: true}
	for i := range r.instances {
		rule := &r.instances[i]
		r.subjects[rule.subject] = append(r.subjects[rule.subject], rule)
		for _, t := range []*tally{rule.subject, rule.others, rule.both} {
			if !indexed[t] {
				indexed[t] = true
				for _, u := range t.set.units {
					r.talliesOf[u] = append(r.talliesOf[u], t)
				}
			}
		}
		if rule.others != nil && rule.compared != nil {
			r.subjects[rule.others] = append(r.subjects[rule.others], rule) // it counts them in every domain
		} else if rule.others != nil {
			for domain := range rule.subject.count {
				r.watchers[place{rule.others, domain}] = append(r.watchers[place{rule.others, domain}], rule)
			}
		}
		if rule.compared != nil {
			r.spreads[rule.compared] = append(r.spreads[rule.compared], rule)
		}
	}
}

// After gives the cost, and whether every hard rule holds, once the lost hosts are
// down and each moved unit, by name, is on its new host in the container it had.
// Global and staged units vanish with their host, as do their for-each followers.
// It agrees with [Plan] on that problem and plan, and leaves the Rescorer as it was.
func (r *Rescorer) After(lost []string, moved map[string]string) (cost model.Cost, holds bool) {
	if step, local := r.newRestart(lost, moved); local {
		return step.score()
	}
	problem, plan := r.whole(lost, moved)
	c := newChecker(problem, plan)
	cost = c.score()
	return cost, !c.faults.anyHard()
}

// whole spells a restart out, for the few that cannot be scored locally.
func (r *Rescorer) whole(lost []string, moved map[string]string) (*model.Problem, *model.Plan) {
	problem, plan := *r.problem, *r.plan
	problem.Hosts = slices.Clone(problem.Hosts)
	down := map[string]bool{}
	for _, name := range lost {
		if h, known := r.hostNamed[name]; known && !r.hosts[h].unknown {
			problem.Hosts[h].State, down[name] = model.Down, true
		}
	}
	plan.Units = nil
	for _, source := range r.plan.Units {
		if u := r.unit(source.Application, source.Key); u != nil {
			if leader := r.leaderOf(u); vanishes(leader) && down[leader.Host] {
				continue
			}
			source.Slot = u.slot
		}
		if host, moves := moved[source.Name()]; moves {
			source.Host = host
		}
		plan.Units = append(plan.Units, source)
	}
	return &problem, &plan
}

// leaderOf follows for-each to the unit that gave this one its key.
func (r *Rescorer) leaderOf(u *unit) *unit {
	for range r.apps {
		leader := r.unit(u.app.ForEach, u.Key)
		if leader == nil {
			break
		}
		u = leader
	}
	return u
}

func vanishes(u *unit) bool { return u.app.Global || u.app.Staged }

// unitCalled finds a unit by its whole name.
func (c *checker) unitCalled(name string) *unit {
	slash := strings.LastIndexByte(name, '/')
	return c.unit(name[:max(slash, 0)], name[slash+1:])
}
