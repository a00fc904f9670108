package load

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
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
	problem.Applications, problem.Machines, problem.Rules, problem.Availability = nil, nil, nil, nil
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
		for _, rule := range original.Availability {
			rule.Units = own.qualify(rule.Units, stack, within)
			problem.Availability = append(problem.Availability, rule)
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
		case model.Anywhere, model.OnHost, model.InZone:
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

// stackSet is the stacks whose applications are named STACK/APPLICATION.
type stackSet struct {
	names []string
	own   map[string]ownNames // by stack
	all   ownNames
}

// stacksOf finds the stacks of --stack, or else those that several folders make.
func stacksOf(applications []model.Application, given []string) *stackSet {
	s := &stackSet{own: map[string]ownNames{}, all: ownNames{}}
	unstacked := map[string]bool{}
	for i := range applications {
		app := &applications[i]
		name, ok := strings.CutPrefix(app.Name, app.Stack+"/")
		if !ok {
			unstacked[app.Name] = true
			continue
		}
		if s.own[app.Stack] == nil {
			s.names, s.own[app.Stack] = append(s.names, app.Stack), ownNames{}
		}
		s.own[app.Stack][name], s.all[name] = true, true
	}
	if len(given) == 0 { // a name that an application has in full means that one
		maps.DeleteFunc(s.all, func(name string, _ bool) bool { return unstacked[name] })
	}
	return s
}

// meant lists the stacks for which a rule is repeated: none unless it has a bare
// name, and otherwise those that have an application of each of its selectors.
func (s *stackSet) meant(selectors ...model.Selector) []string {
	if len(s.all) == 0 || !slices.ContainsFunc(slices.Concat(slices.Concat(selectors...)...), s.all.isBare) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.names), func(stack string) bool {
		return slices.ContainsFunc(selectors, func(selector model.Selector) bool { return selector != nil && len(s.within(stack, selector)) == 0 })
	})
}

// within qualifies a selector, without the alternatives that name what the stack lacks.
func (s *stackSet) within(stack string, selector model.Selector) model.Selector {
	return s.all.qualify(slices.DeleteFunc(slices.Clone(selector), func(terms []model.Term) bool {
		return slices.ContainsFunc(terms, func(term model.Term) bool {
			return term.Kind != model.NotEqual && s.all.isBare(term) && !s.own[stack].isBare(term)
		})
	}), stack)
}

// qualifyRules repeats, for each stack, the native rules that have a bare name. One
// that suits no stack stays as it is, and its names are then reported as unknown.
func (s *stackSet) qualifyRules(rules []model.Rule) []model.Rule {
	if len(s.all) == 0 {
		return rules
	}
	var all []model.Rule
	for _, rule := range rules {
		stacks := s.meant(rule.Units, rule.Others)
		if len(stacks) == 0 {
			all = append(all, rule)
		}
		for _, stack := range stacks {
			inTurn := rule
			inTurn.Units, inTurn.Others = s.within(stack, rule.Units), s.within(stack, rule.Others)
			all = append(all, inTurn)
		}
	}
	return all
}

func (s *stackSet) qualifyAvailability(rules []model.Availability) (all []model.Availability) {
	for _, rule := range rules {
		stacks := s.meant(rule.Units)
		if len(stacks) == 0 {
			all = append(all, rule)
		}
		for _, stack := range stacks {
			inTurn := rule
			inTurn.Units = s.within(stack, rule.Units)
			all = append(all, inTurn)
		}
	}
	return all
}

// checkMissingStacks reports the stacks of the previous plan that this run does not
// name. The plan removes them, and would give their hosts to others.
func (l *loader) checkMissingStacks(problem *model.Problem, at model.Position) (reported bool) {
	named, known := map[string]bool{}, map[string]bool{}
	for i := range problem.Applications {
		named[problem.Applications[i].Stack], known[problem.Applications[i].Name] = true, true
	}
	if delete(named, ""); len(named) == 0 || problem.Previous.Live {
		return false
	}
	missing, keepsAny := map[string]bool{}, false
	for application := range applicationsOf(problem.Previous) {
		if stack, _, isStacked := strings.Cut(application, "/"); known[application] || isStacked && named[stack] {
			keepsAny = true
		} else if isStacked {
			missing[stack] = true
		}
	}
	if len(missing) == 0 {
		return false
	}
	const shown = 10
	names := phrase.List(slices.Sorted(maps.Keys(missing)), shown)
	if keepsAny {
		l.diags.Warnf(at, "missing-stack", "this run leaves out %s of the previous plan (%s), so the new plan removes those units and may reuse their hosts; name every stack that should stay",
			phrase.Count(len(missing), "stack"), names)
	} else {
		l.diags.Errorf(at, "missing-stack", "this run names no stack of the previous plan (%s), so it would take their hosts; name each of them too, with --stack or by its folder", names)
	}
	return true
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
