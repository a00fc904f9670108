package load

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// copyStacks replaces a deployment by one copy of it for each stack.
func copyStacks(problem *model.Problem, stacks []string) {
	original, own := *problem, ownNames{}
	for i := range original.Applications {
		if app := &original.Applications[i]; !app.Staged {
			own[app.Name] = true
		}
	}
	problem.Applications, problem.Machines, problem.Rules = nil, nil, nil
	for _, stack := range stacks {
		for _, app := range original.Applications {
			if !app.Staged {
				problem.Applications = append(problem.Applications, own.copyApplication(app, stack))
			}
		}
		for _, machine := range original.Machines {
			machine.ID = stack + "/" + machine.ID
			problem.Machines = append(problem.Machines, machine)
		}
		// A platform's rules are about its own copy, whatever they select by.
		within := model.Term{Kind: model.Equal, Key: "stack", Value: stack}
		for _, rule := range original.Rules {
			rule.Units, rule.Others = own.qualify(rule.Units, stack, within), own.qualify(rule.Others, stack, within)
			problem.Rules = append(problem.Rules, rule)
		}
	}
}

// ownNames are a deployment's applications, without a stack in front.
type ownNames map[string]bool

func (own ownNames) copyApplication(app model.Application, stack string) model.Application {
	app.Name, app.Stack, app.To = stack+"/"+app.Name, stack, slices.Clone(app.To)
	if own[app.ForEach] {
		app.ForEach = stack + "/" + app.ForEach
	}
	for i := range app.To {
		switch item := &app.To[i]; item.Kind {
		case model.OnMachine:
			item.Target = stack + "/" + item.Target
		case model.OnUnit, model.OnSlot, model.InTurn:
			if own[item.Target] {
				item.Target = stack + "/" + item.Target
			}
		}
	}
	return app
}

// isBare reports whether a term names applications or units without their stack.
func (own ownNames) isBare(term model.Term) bool {
	if term.Kind != model.Named {
		return (term.Kind == model.PlacedBy || term.Key == "application") && own[term.Value]
	}
	if slash := strings.LastIndexByte(term.Value, '/'); own[term.Value] || slash > 0 && own[term.Value[:slash]] {
		return true
	}
	if term.Value != "*" && strings.Contains(term.Value, "*") {
		for name := range own {
			if selection.Glob(term.Value, name) {
				return true
			}
		}
	}
	return false
}

// qualify puts the stack in front of bare names, and adds terms to each alternative.
func (own ownNames) qualify(selector model.Selector, stack string, more ...model.Term) model.Selector {
	selector = slices.Clone(selector)
	for i := range selector {
		terms := slices.Concat(selector[i], more)
		for j := range selector[i] {
			if own.isBare(terms[j]) {
				terms[j].Value = stack + "/" + terms[j].Value
				if terms[j].Kind == model.NotEqual {
					terms = append(terms, model.Term{Kind: model.Equal, Key: "stack", Value: stack})
				}
			}
		}
		selector[i] = terms
	}
	return selector
}

// qualifyRules repeats, for each stack, the native rules that have a bare name.
func qualifyRules(rules []model.Rule, applications []model.Application, stacks []string) []model.Rule {
	if len(stacks) == 0 {
		return rules
	}
	own := ownNames{}
	for i := range applications {
		if name, ok := strings.CutPrefix(applications[i].Name, applications[i].Stack+"/"); ok {
			own[name] = true
		}
	}
	var all []model.Rule
	for _, rule := range rules {
		if !slices.ContainsFunc(slices.Concat(slices.Concat(rule.Units, rule.Others)...), own.isBare) {
			all = append(all, rule)
			continue
		}
		for _, stack := range stacks {
			inTurn := rule
			inTurn.Units, inTurn.Others = own.qualify(rule.Units, stack), own.qualify(rule.Others, stack)
			all = append(all, inTurn)
		}
	}
	return all
}

// isolateStacks puts each stack whole on a host of its own. Applications that
// run on every host cannot be part of that.
func (l *loader) isolateStacks(problem *model.Problem) {
	if !l.incomplete && !slices.ContainsFunc(problem.Applications, func(app model.Application) bool { return app.Stack != "" }) {
		l.diags.Errorf(model.Position{}, "usage", "--stack-per-host needs stacks: add --stack NAME once for each copy")
	}
	terms := []model.Term{{Kind: model.Named, Value: "*"}}
	for i := range problem.Applications {
		if app := &problem.Applications[i]; app.Global {
			terms = append(terms, model.Term{Kind: model.NotEqual, Key: "application", Value: app.Name})
		}
	}
	rule := model.Rule{Units: model.Selector{terms}, Scope: "host", Each: "stack"}
	whole, alone := rule, rule
	whole.ID, whole.Kind, whole.Text = "stack-per-host:whole", model.Together, "each stack must be whole on one host (--stack-per-host)"
	alone.ID, alone.Kind, alone.Text = "stack-per-host:alone", model.Isolate, "no two stacks may share a host (--stack-per-host)"
	problem.Rules = append(problem.Rules, whole, alone)
}
