package solver

import (
	"context"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// The ids under which a conflict blames the need to restart, and the platform's managers.
const (
	surviveID  = "survive"
	managersID = "managers"
)

// survivalRules lets no domain hold more of a minimum's units than it can spare.
// The conflict is for what no plan can change.
func (a *arrangement) survivalRules() (rules []model.Rule, conflict *model.Conflict) {
	scope := a.Problem.Survive
	var doomed []model.Culprit
	var lone []string
	for i := range a.minimums.All {
		m := &a.minimums.All[i]
		if m.Loss == 0 {
			continue
		}
		culprit, spare := m.Culprit(m.Loss), len(m.Units)-m.Loss
		if m.Rule == nil {
			culprit.Text = "by default " + m.Text(m.Loss)
		}
		if culprit.Text += " when any one " + scope + " is lost"; spare > 0 {
			rules = append(rules, model.Rule{ID: m.ID, Kind: model.Apart, Units: m.Selector, Scope: scope, Limit: spare, At: m.At,
				Text: fmt.Sprintf("%s, so no %s may hold more than %d", culprit.Text, scope, spare)})
			continue
		}
		if doomed = append(doomed, culprit); m.Rule == nil {
			lone = append(lone, m.Name)
		}
	}
	if doomed != nil {
		conflict = &model.Conflict{Members: doomed, Minimal: len(doomed) == 1, Separate: len(doomed) > 1,
			Summary: "No plan can do that, since every unit is in some " + scope}
		if lone != nil {
			conflict.Summary = fmt.Sprintf("A lone unit dies with its %s. Run more, or excuse %s with the rule %s",
				scope, phrase.Agree(len(lone) > 1, "it", "them"), availableRule(lone, 0))
		}
		return nil, conflict
	}
	for _, lost := range domainsOf(a.Problem, scope) {
		if lost.noManagers && !a.Problem.MayDegrade {
			return nil, &model.Conflict{Minimal: true, Members: []model.Culprit{managersCulprit(a.Problem, lost)}}
		}
	}
	return rules, nil
}

// rehearse drills a plan that keeps its minimums, and gives nil if it passes.
// Otherwise it gives a refusal, and perhaps ways to exclude the plan.
func (a *arrangement) rehearse(ctx context.Context, outcome *model.Outcome, depth depth) (refusal *model.Outcome, branches [][]model.Rule) {
	problem := *a.Problem
	problem.MaxMoves = nil // which is for the way to the plan
	domains := domainsOf(&problem, problem.Survive)
	if problem.MayDegrade && !slices.ContainsFunc(domains, func(one domain) bool { return one.name == "" }) {
		return nil, nil // the implied rules say it all
	}
	d := newDrill(ctx, &problem, outcome, a.options)
	lost, verdict := d.gate(ctx, domains)
	if verdict == model.Unsettled {
		return unsurvived("berth has a plan, but did not settle in time whether everything can restart without %s", lost), nil
	}
	if verdict == model.Survives {
		refusal, unlabelled := d.doubt(ctx, domains)
		if refusal == nil {
			return nil, nil
		}
		avoid := model.Rule{ID: excluded, Kind: model.OffHosts, Hosts: model.Names(unlabelled...)}
		for i := range problem.Applications {
			if app := &problem.Applications[i]; !app.Global && !app.Staged {
				avoid.Units = append(avoid.Units, []model.Term{{Kind: model.Equal, Key: "application", Value: app.Name}})
			}
		}
		return refusal, [][]model.Rule{{avoid}}
	}
	if conflict := a.refuteLoss(ctx, lost, depth); conflict != nil {
		return &model.Outcome{Status: model.Infeasible, Conflict: conflict}, nil
	}
	// Some plan could do without that domain, so this one relies on it too much.
	const mostBranches = 6
	hosts := lost.hostNames(&problem)
	units, _, _ := d.census.Lose(hosts)
	seen := map[string]bool{}
	for _, unit := range units {
		if !seen[unit.Application] && len(seen) < mostBranches && isPlaced(a.Roster, unit) {
			seen[unit.Application] = true
			branches = append(branches, []model.Rule{keepOff(unit, model.Names(hosts...))})
		}
	}
	return unsurvived("in every plan that berth tried, some units cannot restart after a loss, such as that of %s", lost), branches
}

func unsurvived(format string, lost domain) *model.Outcome {
	var diags diag.List
	diags.Warnf(model.Position{}, "not-survived", format+"; `berth drill --lose %s` shows more", lost.String(), lost.scope)
	return &model.Outcome{Status: model.Unknown, Diagnostics: diags.Items}
}

// refuteLoss gives the conflict if no plan at all can restart without a domain. It
// leaves out the rules whose force depends on the plan from which units restart.
func (a *arrangement) refuteLoss(ctx context.Context, lost domain, depth depth) *model.Conflict {
	problem := *a.Problem
	problem.MaxMoves = nil
	problem.Rules = slices.DeleteFunc(slices.Clone(problem.Rules), func(rule model.Rule) bool { return rule.OnArrival && rule.Hosts == nil })
	options := a.options
	options.Objectives, options.UntilDeadline, options.BreakTies, options.Improved = nil, false, false, nil
	outcome := solveWithout(ctx, &problem, lost, options, min(depth, withConflict), solve)
	if outcome.Status != model.Infeasible {
		return nil
	}
	conflict := &model.Conflict{}
	if outcome.Conflict != nil {
		conflict = outcome.Conflict
	}
	conflict.Members = slices.Insert(conflict.Members, 0, model.Culprit{ID: surviveID,
		Text: fmt.Sprintf("everything must be able to run without %s (--survive %s)", lost, lost.scope)})
	return conflict
}
