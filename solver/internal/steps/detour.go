package steps

import (
	"iter"
	"slices"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// filter is a hard host rule, and the units of one application that it binds.
type filter struct {
	*model.Rule
	pick selection.Pick
}

// detours yields the actions that take a task, which is at home, to a host with
// room: first those that no other task waits to arrive on.
func (s *sequencer) detours(t *task) iter.Seq[action] {
	return func(yield func(action) bool) {
		first := slices.IndexFunc(t.units, func(u *unit) bool { return u.home != nil })
		if t.stage != atHome || t.to == nil || t.tethered || first < 0 {
			return
		}
		var awaited []*host
		offer := func(h *host) bool {
			s.effort--
			a := action{task: t, stage: onDetour, to: h}
			bars := func(u *unit) bool { return u.home != nil && (u.home == h || !s.allows(u, h.Host)) }
			return h == t.to || !h.IsReady() || slices.ContainsFunc(t.units, bars) || !a.fits() || yield(a)
		}
		s.effort -= len(s.hosts) / 64
		for i := range s.hosts {
			// Starting past the last detour's host spreads them, so that they can run at once.
			switch h := &s.hosts[(s.nextHost+i)%len(s.hosts)]; {
			case !h.hasRoom(t.units[first].needs):
			case h.awaited > 0:
				awaited = append(awaited, h)
			case !offer(h):
				return
			}
		}
		for _, h := range awaited {
			if !offer(h) {
				return
			}
		}
	}
}

func (h *host) hasRoom(needs []model.Quantity) bool {
	for r, need := range needs {
		if need > 0 && need > h.free[r] {
			return false
		}
	}
	return true
}

// allows reports whether the hard host rules let a unit arrive on a host.
func (s *state) allows(u *unit, h *model.Host) bool {
	admits := func(rule *model.Rule) bool {
		return selection.MatchesHost(h, rule.Hosts) == (rule.Kind == model.OnHosts)
	}
	if u.item != none {
		to := &u.app.To[u.item]
		if to.Kind == model.OnHost && to.Target != h.Name || to.Kind == model.InZone && to.Target != h.Zone {
			return false
		}
	}
	if machines := s.roster.Problem.Machines; u.machine > 0 && int(u.machine) <= len(machines) &&
		slices.ContainsFunc(machines[u.machine-1].Filters, func(rule model.Rule) bool { return !admits(&rule) }) {
		return false
	}
	return !slices.ContainsFunc(s.filtersOf(u.app), func(f filter) bool { return f.pick.Has(u.New.Key, u.item) && !admits(f.Rule) })
}

func (s *state) filtersOf(app *model.Application) []filter {
	if problem := s.roster.Problem; s.filters == nil {
		s.filters = map[*model.Application][]filter{}
		for i := range problem.Rules {
			rule := &problem.Rules[i]
			if rule.Weight > 0 || rule.Kind != model.OnHosts && rule.Kind != model.OffHosts {
				continue
			}
			for _, pick := range s.roster.Index.Select(rule.Units) {
				bound := &problem.Applications[pick.App]
				if _, has := selection.Value(bound, rule.Each); has || rule.Each == "" {
					s.filters[bound] = append(s.filters[bound], filter{rule, pick})
				}
			}
		}
	}
	return s.filters[app]
}
