package solver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/steps"
	"github.com/berth-planner/berth/solver/internal/waves"
)

// Waves puts hosts in the fewest groups such that, with one group down and nothing
// moved, every minimum holds. Nil hosts means all that run, and a maxDown of 0
// lets a group have any size. A nil plan is solved for first.
func Waves(ctx context.Context, problem *model.Problem, plan *model.Plan, hosts []string, maxDown int, options Options) *model.Outcome {
	if refusal := options.refusal(); refusal != nil {
		return refusal
	}
	if maxDown < 0 {
		return misuse("the most hosts in a wave cannot be negative")
	}

	var fresh []model.Diagnostic
	if plan == nil {
		outcome := freshPlan(ctx, problem, options)
		if outcome.Plan == nil || outcome.Status == model.Broken {
			return outcome
		}
		plan, fresh = outcome.Plan, outcome.Diagnostics
		if problem.Previous != nil && slices.ContainsFunc(pair(problem.Previous, plan), differs) {
			fresh = append(fresh, model.Diagnostic{Severity: model.Warning, Code: "after-changes",
				Text: "these waves are safe only once the changes that `berth solve` lists are made; for the hosts as they are now, give --plan in place of --previous"})
		}
	}
	running := runningAs(problem, plan)
	outcome := checked(&running, func(r *roster.Roster) *model.Outcome { return wavesOf(ctx, r, hosts, maxDown, options) })
	if fresh != nil && outcome.Status != model.Unknown {
		outcome.Diagnostics = fresh // which has the same warnings, and those of the plan
	}
	return outcome
}

func differs(unit steps.Unit) bool {
	return unit.Old == nil || unit.New == nil || unit.Old.Host != unit.New.Host
}

// wavesOf takes the previous plan for what runs.
func wavesOf(ctx context.Context, r *roster.Roster, only []string, maxDown int, options Options) *model.Outcome {
	w := newWaveLimits(r)
	answer, chosen := &model.Waves{}, setOf(only)
	var free []*model.Host
	for i := range r.Problem.Hosts {
		host := &r.Problem.Hosts[i]
		wanted := only == nil || chosen[host.Name]
		if delete(chosen, host.Name); !wanted || !host.Runs() {
			continue
		}
		if blocked := w.add(host, len(free)); blocked != nil {
			answer.Blocked = append(answer.Blocked, *blocked)
		} else {
			free = append(free, host)
		}
	}
	if len(chosen) > 0 {
		return misuse("there is no host %q", slices.Min(slices.Collect(maps.Keys(chosen))))
	}
	if maxDown > 0 {
		size := waves.Limit{Spare: maxDown}
		for h := range free {
			size.Shares = append(size.Shares, waves.Share{Host: h, Units: 1})
		}
		w.limits = append(w.limits, size)
	}
	groups, bound := waves.Fewest(ctx, len(free), w.limits, layoutsOf(r.Problem, free), options.portfolio())
	answer.Bound, answer.Groups = bound, make([][]string, len(groups))
	for i, group := range groups {
		for _, h := range group {
			answer.Groups[i] = append(answer.Groups[i], free[h].Name)
		}
	}
	if err := verify.Waves(r.Problem, r.Plan(roster.Layout{}), answer, maxDown); err != nil {
		return solverFault("its " + err.Error())
	}
	outcome := &model.Outcome{Status: model.Optimal, Plan: r.Problem.Previous, Waves: answer}
	if answer.Blocked != nil {
		outcome.Status = model.Broken
	} else if len(groups) > bound {
		outcome.Status = model.Feasible
	}
	return outcome
}

// layoutsOf gives the hosts' domains in the first few scopes that could hold several.
func layoutsOf(problem *model.Problem, hosts []*model.Host) (layouts [][]string) {
	const mostScopes = 8
	for _, scope := range roster.Scopes(problem) {
		domains := make([]string, len(hosts))
		for h, host := range hosts {
			domains[h] = host.Domain(scope)
		}
		if count := len(setOf(domains)); count > 1 && count < len(hosts) {
			if layouts = append(layouts, domains); len(layouts) == mostScopes {
				break
			}
		}
	}
	return layouts
}

// waveLimits says how much of each minimum the hosts hold. The last limit is the managers' quorum.
type waveLimits struct {
	*availability.Census
	limits           []waves.Limit
	isManager        map[string]bool
	managers, quorum int
}

func newWaveLimits(r *roster.Roster) *waveLimits {
	w := &waveLimits{Census: availability.NewCensus(r, r.Problem.Previous), isManager: setOf(r.Problem.Managers)}
	for i := range w.All {
		w.limits = append(w.limits, waves.Limit{Spare: w.Up[i] - w.All[i].Planned})
	}
	// As for units, fewer than three managers have no quorum that a restart could keep.
	up, all := 0, len(r.Problem.Managers)
	for name := range w.isManager {
		if _, runs := w.On[name]; runs {
			up++
		}
	}
	w.quorum, w.managers = min(all/2+1, all-1), all
	w.limits = append(w.limits, waves.Limit{Spare: up - w.quorum})
	return w
}

// add counts a host under a number, unless it would break a minimum alone.
func (w *waveLimits) add(host *model.Host, number int) *model.Blocked {
	const shown = 3
	counts := w.Count(w.On[host.Name])
	if w.isManager[host.Name] {
		counts[int32(len(w.All))] = 1
	}
	var broken []int32
	for m, count := range counts {
		if count > w.limits[m].Spare {
			broken = append(broken, m)
		}
	}
	if broken == nil {
		for m, count := range counts {
			w.limits[m].Shares = append(w.limits[m].Shares, waves.Share{Host: number, Units: count})
		}
		return nil
	}
	slices.Sort(broken)
	first := w.blame(host, broken[0], counts[broken[0]])
	for _, m := range broken[1:min(len(broken), shown)] {
		first.Text += "; " + w.blame(host, m, counts[m]).Text
	}
	if len(broken) > shown {
		first.Text += "; and " + phrase.Count(len(broken)-shown, "more minimum")
	}
	return &first
}

func (w *waveLimits) blame(host *model.Host, index int32, count int) model.Blocked {
	if int(index) == len(w.All) {
		return model.Blocked{Host: host.Name, ID: managersID, At: host.At,
			Text: fmt.Sprintf("%d of the %d managers must stay up, and only %d would", w.quorum, w.managers, w.quorum+w.limits[index].Spare-1)}
	}
	m := &w.All[index]
	var units []string
	for _, unit := range w.On[host.Name] {
		if slices.Contains(w.Of(unit.Application, unit.Key), index) {
			units = append(units, cmp.Or(unit.Alias, unit.Name()))
		}
	}
	return model.Blocked{Host: host.Name, ID: m.ID, At: m.At,
		Text: fmt.Sprintf("%s, and without %s only %d would", m.Text(m.Planned), phrase.List(units, mostNames), w.Up[index]-count)}
}
