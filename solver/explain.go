package solver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// wantedID is the id under which a conflict blames the host that a question asks for.
const wantedID = "wanted"

// Explain says what moving one unit of a plan, and nothing else, to each other host would
// break or cost. Given a host, it finds instead the best replan that has the unit there,
// or the rules that leave none. A nil plan is solved for first.
func Explain(ctx context.Context, problem *model.Problem, plan *model.Plan, unit, host string, options Options) *model.Outcome {
	if refusal := cmp.Or(options.refusal(), unknownHost(problem, host)); refusal != nil {
		return refusal
	}
	running, isFresh := *problem, plan == nil
	var outcome *model.Outcome
	if isFresh {
		outcome = freshPlan(ctx, problem, options)
	} else {
		running.Previous = cmp.Or(problem.Previous, plan)
		outcome = Check(ctx, problem, plan)
	}
	if outcome.Plan == nil {
		return outcome
	}
	subject, refusal := findUnit(problem, outcome.Plan, unit)
	if refusal != nil {
		return refusal
	}
	explanation := &model.Explanation{Unit: subject.Name(), Host: subject.Host, Wanted: host}
	if host != "" {
		if running.Previous == nil {
			running = unbuilt(problem, outcome.Plan)
		} else if !isFresh {
			running.Previous = outcome.Plan
		}
		outcome = replanWith(ctx, &running, subject, host, options)
	} else if explanation.Alternatives = alternatives(ctx, &running, outcome.Plan, subject); clock.Expired(ctx) && explanation.Alternatives == nil {
		return &model.Outcome{Status: model.Unknown, Diagnostics: outcome.Diagnostics}
	} else if outcome.Status != model.Broken {
		outcome.Status = model.Valid
	}
	outcome.Explanation = explanation
	return outcome
}

func unknownHost(problem *model.Problem, name string) *model.Outcome {
	names := make([]string, len(problem.Hosts))
	for i := range names {
		names[i] = problem.Hosts[i].Name
	}
	if name == "" || slices.Contains(names, name) {
		return nil
	}
	return unknownName("host", name, names)
}

func unknownName(kind, name string, known []string) *model.Outcome {
	var diags diag.List
	diags.Errorf(model.Position{}, "unknown-name", "there is no %s %q%s", kind, name, diags.Hint(name, known))
	return &model.Outcome{Status: model.Invalid, Diagnostics: diags.Items}
}

// findUnit knows a unit by its name, by its platform's, or by its application's if it is the only one.
func findUnit(problem *model.Problem, plan *model.Plan, name string) (*model.Unit, *model.Outcome) {
	apps, byApp := applicationNames(problem), map[string][]string{}
	var found *model.Unit
	var aliases []string
	for _, units := range [][]model.Unit{plan.Units, plan.Pending} {
		for i := range units {
			unit := &units[i]
			if unit.Name() == name || found == nil && (unit.Alias == name || unit.Application == name) {
				found = unit
			}
			if byApp[unit.Application] = append(byApp[unit.Application], unit.Name()); unit.Alias != "" {
				aliases = append(aliases, unit.Alias)
			}
		}
	}
	app := name[:max(0, strings.LastIndexByte(name, '/'))]
	switch {
	case len(byApp[name]) > 1 && found.Name() != name:
		return nil, misuse("%s has %d units; name one, such as %s", name, len(byApp[name]), byApp[name][0])
	case found != nil && !slices.Contains(apps, found.Application):
		return nil, misuse("the plan has %s, but the files have no application %s", found.Name(), found.Application)
	case found != nil:
		return found, nil
	case byApp[app] != nil:
		return nil, misuse("the plan has no unit %s; it has %s", name, phrase.List(byApp[app], mostNames))
	}
	known := aliases
	for _, app := range apps {
		// The same key if it has that, since the mistake is in the application's name.
		if same := app + name[max(0, strings.LastIndexByte(name, '/')):]; slices.Contains(byApp[app], same) {
			known = append(known, same)
		} else if byApp[app] != nil {
			known = append(known, byApp[app][0])
		}
	}
	return nil, unknownName("unit", name, known)
}

func applicationNames(problem *model.Problem) []string {
	names := make([]string, len(problem.Applications))
	for i := range names {
		names[i] = problem.Applications[i].Name
	}
	return names
}

// impliedRules are those that the minimums set on a plan, unless the conflict says that they leave none.
func impliedRules(r *roster.Roster) ([]model.Rule, *model.Conflict) {
	a := &arrangement{Roster: r, minimums: availability.New(r)}
	conflict := a.imply()
	return a.implied, conflict
}

// alternatives asks the checker about each other host, and gives nil if time ends first.
// Those that are allowed come first, the cheapest leading; then the largest groups.
func alternatives(ctx context.Context, problem *model.Problem, plan *model.Plan, unit *model.Unit) []model.Alternative {
	judged := *problem
	if problem.Survive != "" || problem.Previous != nil && len(problem.Availability) > 0 {
		implied, _ := impliedRules(roster.New(problem, nil))
		judged.Rules = slices.Concat(problem.Rules, implied)
	}
	if unit.Host == "" {
		plan = &model.Plan{Units: append(slices.Clip(plan.Units), *unit)}
	}
	mover, index := verify.NewMover(&judged, plan, unit.Name()), map[string]int{}
	app := &problem.Applications[slices.Index(applicationNames(problem), unit.Application)]
	groups := []model.Alternative{}
	for i := range problem.Hosts {
		host := problem.Hosts[i].Name
		if clock.Expired(ctx) {
			return nil
		} else if host == unit.Host {
			continue
		}
		move := mover.To(host)
		answer, key := model.Alternative{Reasons: move.Hard}, ""
		for _, reason := range move.Hard {
			key += "\x00" + reason.ID
		}
		if move.Hard == nil {
			answer, key = model.Alternative{Cost: &move.Cost, Reasons: move.Soft}, fmt.Sprint(move.Cost)
		}
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, model.Alternative{Cost: answer.Cost})
		}
		group := &groups[index[key]]
		group.Hosts = append(group.Hosts, host)
		for _, reason := range answer.Reasons {
			if strings.HasPrefix(reason.ID, "capacity:") {
				reason.At = cmp.Or(app.NeedsAt, app.At) // the line that all those hosts have in common
			}
			if !slices.ContainsFunc(group.Reasons, func(known model.Culprit) bool { return known.ID == reason.ID }) {
				group.Reasons = append(group.Reasons, reason)
			}
		}
	}
	slices.SortStableFunc(groups, compareAlternatives)
	return groups
}

func compareAlternatives(a, b model.Alternative) int {
	switch {
	case a.Cost == nil && b.Cost == nil:
		return len(b.Hosts) - len(a.Hosts)
	case b.Cost == nil, a.Cost != nil && ground.Better(*a.Cost, *b.Cost, model.Objectives()):
		return -1
	}
	return 1
}

// unbuilt counts moves from a plan of which nothing runs yet, so that no rule keeps or excuses a unit.
func unbuilt(problem *model.Problem, plan *model.Plan) model.Problem {
	running := *problem
	running.Previous, running.Retired, running.Rules = plan, nil, nil
	for _, rule := range problem.Rules {
		if rule.OnArrival = false; rule.Kind != model.Stay {
			running.Rules = append(running.Rules, rule)
		}
	}
	if problem.Survive == "" {
		running.Availability = nil
	}
	return running
}

// replanWith solves with one unit held to a host. Steps and drills see the problem without that.
func replanWith(ctx context.Context, problem *model.Problem, unit *model.Unit, host string, options Options) *model.Outcome {
	wanted := model.Rule{ID: wantedID, Kind: model.OnHosts, Units: model.Names(unit.Name()), NoRemedy: true,
		Hosts: model.Selector{{{Kind: model.Equal, Key: "host", Value: host}}}, Text: fmt.Sprintf("%s must be on %s (--host)", unit.Name(), host)}
	outcome := checked(problem, func(r *roster.Roster) *model.Outcome {
		index, _ := r.Index.Find(unit.Application)
		if app := &problem.Applications[index]; app.Global {
			if unit.Key != host {
				return &model.Outcome{Status: model.Infeasible, Conflict: &model.Conflict{Minimal: true, Members: []model.Culprit{
					{ID: "units:" + app.Name, At: app.At, Text: app.Name + " has one unit on each host, and " + unit.Name() + " is that of " + unit.Key},
					{ID: wantedID, Text: wanted.Text},
				}}}
			}
			return arrange(ctx, r, options.portfolio(), withRemedies, solve)
		}
		return arrange(ctx, r, options.portfolio(), withRemediesBarRepair, holding(wanted))
	})
	outcome.Amended = problem
	for _, changes := range append([][]model.Change{outcome.Changes}, cmp.Or(outcome.Plan, &model.Plan{}).Steps...) {
		for i := range changes {
			if changes[i].Unit == unit.Name() && changes[i].To == host {
				changes[i].Reason = "as asked"
			}
		}
	}
	return outcome
}

// holding plans under one more host rule.
func holding(wanted model.Rule) planner {
	return func(ctx context.Context, r *roster.Roster, options portfolio.Options, depth depth) *model.Outcome {
		under := func(rule model.Rule) *model.Outcome {
			problem := *r.Problem
			problem.Rules = append(slices.Clip(problem.Rules), rule)
			outcome := checked(&problem, func(r *roster.Roster) *model.Outcome { return solve(ctx, r, options, depth) })
			if outcome.Status != model.Invalid {
				outcome.Diagnostics = slices.DeleteFunc(outcome.Diagnostics, func(d model.Diagnostic) bool { return d.At.File != "" }) // said already
			}
			return outcome
		}
		outcome := under(wanted)
		if outcome.Plan == nil {
			return outcome
		}
		if cost, violations := verify.Plan(r.Problem, outcome.Plan); cost == *outcome.Cost && !slices.ContainsFunc(violations, isHard) {
			return outcome
		}
		// A host rule also narrows the domains that a spread compares. This form is slower, and does not.
		elsewhere := wanted
		elsewhere.Kind, elsewhere.Scope, elsewhere.Hosts = model.Apart, "host", nil
		elsewhere.Within = model.Selector{{{Kind: model.NotEqual, Key: "host", Value: wanted.Hosts[0][0].Value}}}
		return under(elsewhere)
	}
}
