package verify

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// arrivesOn reports whether a unit would be new to a host.
func (c *checker) arrivesOn(u *unit, h int32) bool {
	return u.before == nil || u.app.Renewed || u.before.Host != c.hosts[h].Name
}

// bindsOnArrival reports whether a rule passes over the domains that nothing joins.
func (r *instance) bindsOnArrival() bool { return r.OnArrival && r.Weight == 0 }

// judges reports whether a rule applies in a domain.
func (r *instance) judges(domain int32) bool {
	switch {
	case domain == r.subject.scope.outside:
		return false
	case !r.bindsOnArrival() || r.subject.arrived[domain] > 0:
		return true
	}
	return (r.Kind == model.AwayFrom || r.Kind == model.Isolate) && r.others != nil && r.others.arrived[domain] > 0
}

// leavers are the subjects of a Stay that change host although theirs still runs.
func (c *checker) leavers(r *instance) []*unit {
	return slices.DeleteFunc(c.pointers(r.subject.set.units), func(u *unit) bool {
		if u.before == nil || c.isAtHome(u) {
			return true
		}
		h, listed := c.hostNamed[u.before.Host]
		return !listed || c.hosts[h].State == model.Down && !c.hosts[h].Draining
	})
}

// Drift lists, as soft violations, what a plan would break if the rules that bind on
// arrival bound every unit. It leaves out the rules that the plan does break.
func Drift(problem *model.Problem, plan *model.Plan, broken []model.Violation) (drift []model.Violation) {
	strict, wanted := *problem, map[string]bool{}
	strict.Rules = slices.Clone(problem.Rules)
	for i := range strict.Rules {
		if rule := &strict.Rules[i]; rule.OnArrival && rule.Weight == 0 {
			rule.OnArrival, wanted[rule.ID] = false, true
		}
	}
	for _, violation := range broken {
		delete(wanted, violation.ID)
	}
	if len(wanted) == 0 {
		return nil
	}
	_, violations := Plan(&strict, plan)
	for _, violation := range violations {
		if wanted[violation.ID] && !violation.Soft {
			violation.Soft, violation.Text = true, "drift: "+violation.Text
			drift = append(drift, violation)
		}
	}
	return drift
}
