package conflict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
	"github.com/berth-planner/berth/solver/internal/parallel"
)

// Try solves a changed problem briefly. It gives nil unless it found a plan that
// passed the checker.
type Try func(problem *model.Problem, objectives []model.Objective) *model.Outcome

// A change is one kind of change, in amounts from 1 to most.
type change struct {
	// guess is the amount to try first.
	guess, most int
	apply       func(problem *model.Problem, amount int)
	objectives  []model.Objective
	text        func(amount int, outcome *model.Outcome) string
	at          model.Position
	// cheaper, unless nil, lists changes to offer in its place if as much of them will do.
	cheaper func() []change
	// then, unless nil, makes the change to offer from the plan that this one gave.
	then func(*model.Outcome) (change, bool)
}

// Remedies tries changes to the problem, and gives those that led to a plan. Unless
// repairHosts is set, what is down stays down and is not replaced in kind.
func (c *Clash) Remedies(repairHosts bool, try Try) (remedies []model.Remedy) {
	// Each try is a whole solve, so a large problem gets fewer.
	const enough, budget = 5, 200_000
	size := int(c.g.Units) + len(c.problem.Hosts)
	tries := max(1, min(12, budget/4/size))
	families := [][]change{c.moreMoves(), c.retirements(), c.moreHosts(repairHosts), c.fewerUnits(), c.looserRules(), c.moreRoom()}
	if repairHosts {
		families = append(families, c.repairs())
	}
	families = slices.DeleteFunc(families, func(changes []change) bool { return len(changes) == 0 })
	families = families[:min(len(families), max(4, budget/size))]
	found := make([][]model.Remedy, len(families))
	parallel.Each(len(families), func(i int) {
		for _, change := range families[i][:min(len(families[i]), tries)] {
			if text := change.offer(c.problem, tries, try); text != "" {
				found[i] = append(found[i], model.Remedy{Text: text, At: change.at})
			}
			if len(found[i]) == 2 {
				break
			}
		}
	})
	// Every family is heard once before any is heard twice.
	for i, spare := 0, enough-len(slices.DeleteFunc(slices.Clone(found), func(r []model.Remedy) bool { return r == nil })); i < len(found); i++ {
		n := min(len(found[i]), 1+max(0, spare))
		remedies, spare = append(remedies, found[i][:n]...), spare-max(0, n-1)
	}
	return remedies
}

// offer words the least of a change that gives a plan, or gives "".
func (change change) offer(problem *model.Problem, tries int, try Try) string {
	amount, outcome := change.smallestAmount(problem, tries, try)
	switch {
	case outcome == nil:
		return ""
	case change.then != nil:
		if next, ok := change.then(outcome); ok {
			return next.offer(problem, tries, try)
		}
		return ""
	case change.cheaper != nil:
		others := change.cheaper()
		for i := range min(tries, len(others)) {
			other := others[i*len(others)/min(tries, len(others))]
			if outcome := other.attempt(problem, amount, try); outcome != nil {
				return other.text(amount, outcome)
			}
		}
	}
	return change.text(amount, outcome)
}

func (change change) attempt(problem *model.Problem, amount int, try Try) *model.Outcome {
	changed := *problem
	change.apply(&changed, amount)
	return try(&changed, change.objectives)
}

// smallestAmount finds a small amount that works: by doubling, then by halves.
func (change change) smallestAmount(problem *model.Problem, tries int, try Try) (works int, found *model.Outcome) {
	failed, works := 0, change.most+1
	for amount := max(1, min(change.guess, change.most)); tries > 0 && failed+1 < works; tries-- {
		if outcome := change.attempt(problem, amount, try); outcome != nil {
			works, found = amount, outcome
		} else {
			failed = amount
		}
		if amount = (failed + works) / 2; found == nil {
			amount = min(4*failed, change.most)
		}
	}
	return works, found
}

// shortfall is the share of the demand that counting found no room for, or 0.
func (c *Clash) shortfall() float64 {
	counted := []bound.Argument{bound.Volume, bound.Items, bound.Packing, bound.Room, bound.Vacant, bound.Pigeonhole, bound.Exclusive, bound.Partners}
	if c.count == nil || !slices.Contains(counted, c.count.Argument) {
		return 0
	}
	return float64(c.count.Demand-c.count.Supply) / float64(c.count.Demand)
}

func roundUp(x float64) int { return int(min(x, 1e9) + 0.999999) }

func (c *Clash) members(origin ground.Origin) (constraints []*ground.Constraint) {
	for _, index := range c.core {
		if c.g.Constraints[index].Origin == origin {
			constraints = append(constraints, &c.g.Constraints[index])
		}
	}
	return constraints
}

func (c *Clash) moreMoves() []change {
	if c.members(ground.FromMaxMoves) == nil {
		return nil
	}
	return []change{{
		most: 1, objectives: []model.Objective{model.Moves},
		apply: func(p *model.Problem, _ int) { p.MaxMoves = nil },
		text: func(_ int, outcome *model.Outcome) string {
			return fmt.Sprintf("allow %s (--max-moves %d)", count(outcome.Cost.Moves, "move"), outcome.Cost.Moves)
		},
	}}
}

func editApplication(p *model.Problem, name string) *model.Application {
	p.Applications = slices.Clone(p.Applications)
	return &p.Applications[slices.IndexFunc(p.Applications, func(app model.Application) bool { return app.Name == name })]
}

// looserRules makes a rule soft where its user can, and otherwise drops it.
func (c *Clash) looserRules() (changes []change) {
	for _, constraint := range slices.Backward(c.members(ground.FromRule)) {
		switch id := constraint.ID; {
		case constraint.Rule.NoRemedy, guardsData(*constraint.Rule):
		case constraint.Rule.Text != "" || constraint.At.File == "":
			text := cmp.Or(constraint.Rule.Remedy, "drop the rule that "+phrase.Rule(constraint.Rule))
			changes = append(changes, dropping(func(rule model.Rule) bool { return rule.ID == id }, text+at(constraint.At), constraint.At))
		default:
			changes = append(changes, change{most: 1, at: constraint.At, objectives: []model.Objective{model.Penalty},
				apply: func(p *model.Problem, _ int) { soften(p, map[string]bool{id: true}) },
				text: func(_ int, outcome *model.Outcome) string {
					broken := 0
					if i := slices.IndexFunc(outcome.Violations, func(v model.Violation) bool { return v.ID == id }); i >= 0 {
						broken = outcome.Violations[i].Count
					}
					return fmt.Sprintf("make %s soft (%s)", c.mention(constraint), phrase.Count(broken, "violation"))
				},
			})
		}
	}
	for _, constraint := range c.members(ground.FromTo) {
		name := constraint.Application.Name
		if slices.ContainsFunc(constraint.Application.To, func(to model.Placement) bool { return to.Container != "" }) || c.problem.ToDefinesUnits {
			continue // without the list its units would be somewhere else in kind, not just in place
		}
		changes = append(changes, change{most: 1, at: constraint.At,
			apply: func(p *model.Problem, _ int) { editApplication(p, name).To = nil },
			text:  func(int, *model.Outcome) string { return "drop the `to` list of " + name },
		})
	}
	return append(changes, c.freePorts()...)
}

func dropping(unwanted func(model.Rule) bool, text string, at model.Position) change {
	return change{most: 1, at: at,
		apply: func(p *model.Problem, _ int) {
			p.Rules, p.Machines = slices.DeleteFunc(slices.Clone(p.Rules), unwanted), slices.Clone(p.Machines)
			for i := range p.Machines {
				p.Machines[i].Filters = slices.DeleteFunc(slices.Clone(p.Machines[i].Filters), unwanted)
			}
		},
		text: func(int, *model.Outcome) string { return text },
	}
}

func soften(p *model.Problem, ids map[string]bool) {
	p.Rules = slices.Clone(p.Rules)
	for i := range p.Rules {
		if ids[p.Rules[i].ID] {
			p.Rules[i].Weight = 1
		}
	}
}

// mention names a rule by its line, or by its words if another of the clash is on that line too.
func (c *Clash) mention(constraint *ground.Constraint) string {
	if slices.ContainsFunc(c.members(ground.FromRule), func(other *ground.Constraint) bool {
		return other != constraint && other.At.File == constraint.At.File && other.At.Line == constraint.At.Line
	}) {
		return `"` + phrase.Rule(constraint.Rule) + `"`
	}
	return "the rule at " + model.Position{File: constraint.At.File, Line: constraint.At.Line}.String()
}

func at(line model.Position) string {
	if line.File == "" {
		return ""
	}
	return " (" + model.Position{File: line.File, Line: line.Line}.String() + ")"
}

func (c *Clash) freePorts() (changes []change) {
	for _, index := range c.core {
		constraint := &c.g.Constraints[index]
		if constraint.Origin != ground.FromPort || c.rules[index] == nil {
			continue
		}
		groups := c.g.Sets[c.rules[index][0].A]
		app := c.g.Groups[groups[len(groups)-1]].Application
		binds := func(port model.Port) bool { return "port:"+phrase.Port(port) == constraint.ID }
		if i := slices.IndexFunc(app.Ports, binds); i >= 0 {
			changes = append(changes, change{most: 1, at: app.Ports[i].At,
				apply: func(p *model.Problem, _ int) {
					editApplication(p, app.Name).Ports = slices.DeleteFunc(slices.Clone(app.Ports), binds)
				},
				text: func(int, *model.Outcome) string {
					return fmt.Sprintf("stop %s binding port %s on its host", app.Name, phrase.Port(app.Ports[i]))
				},
			})
		}
	}
	return changes
}

func (c *Clash) blamedResources() (names []string) {
	for _, constraint := range c.members(ground.FromCapacity) {
		names = append(names, strings.TrimPrefix(constraint.ID, "capacity:"))
	}
	return names
}

// moreRoom overcommits a resource by tenths, up to four times what it is, if the platform can.
func (c *Clash) moreRoom() (changes []change) {
	if c.problem.NoOvercommit {
		return c.lowerNeeds()
	}
	for _, resource := range c.blamedResources() {
		if resource != "cpu" && !model.IsSize(resource) {
			continue
		}
		now, ok := c.problem.Overcommit[resource]
		if !ok {
			now = model.One
		}
		tenth := model.One / 10
		factor := func(amount int) model.Quantity { return (now/tenth + model.Quantity(amount)) * tenth }
		changes = append(changes, change{
			guess: roundUp(float64(now/tenth) * c.shortfall() / max(0.1, 1-c.shortfall())), most: int(3 * max(now, model.One) / tenth),
			apply: func(p *model.Problem, amount int) {
				p.Overcommit = model.Resources{}
				maps.Copy(p.Overcommit, c.problem.Overcommit)
				p.Overcommit[resource] = factor(amount)
			},
			text: func(amount int, _ *model.Outcome) string {
				return fmt.Sprintf("overcommit %s (--overcommit %[1]s=%s)", resource, factor(amount).Format(""))
			},
		})
	}
	return changes
}
