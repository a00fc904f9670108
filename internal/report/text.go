package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// How much the text lists before it summarises. JSON always has everything.
const (
	mostRows  = 60
	mostUnits = 400
	mostNames = 8
	// The least room in which a table's last column may wrap.
	roomForNames     = 24
	roomForSentences = 40
)

// text words an outcome for a person.
type text struct {
	page
	*model.Outcome
	problem *model.Problem
}

func writeText(out *bufio.Writer, problem *model.Problem, outcome *model.Outcome, options Options) {
	t := text{page{out: out, colour: options.Colour}, outcome, problem}
	switch {
	case outcome.Status == model.Invalid: // the diagnostics say it all
	case len(outcome.Losses) > 0:
		t.drill(options.Scope)
	case outcome.Waves != nil:
		t.waves()
	case outcome.Fit != nil:
		t.fit()
	case outcome.Purchase != nil:
		t.purchase()
	case outcome.Status == model.Infeasible && options.Command == "buy":
		t.conflict("Nothing in the catalogue gives a plan.", outcome.Conflict)
	case outcome.Status == model.Infeasible && options.Command == "fit":
		t.conflict("No plan exists, with any number of those units.", outcome.Conflict)
	case outcome.Explanation != nil && outcome.Explanation.Wanted == "":
		t.explanation()
	case outcome.Status == model.Broken && outcome.Changes != nil:
		t.heading(red, "A plan exists, but berth found no safe way to get there.")
		t.violationTable(t.violations(false), mostRows)
		t.heading(plain, "Make room for a unit to move to, or lower the minimum while these changes are made.")
	case outcome.Status == model.Unknown:
		t.heading(yellow, unknownText+" A longer --timeout may settle it.")
	case outcome.Explanation != nil:
		t.wantedHost()
	case outcome.Status == model.Infeasible && len(problem.Hosts) == 0:
		t.conflict("No plan exists on any hosts.", outcome.Conflict)
	case outcome.Status == model.Infeasible:
		t.noPlan(options.Command)
	case options.Command == "check" || options.Command == "drill" || outcome.Status == model.Broken:
		t.check()
	case outcome.Status == model.Partial:
		t.partial()
	case outcome.Status == model.Valid:
		t.validation()
	case outcome.Plan != nil:
		t.solution()
	}
}

func (t *text) solution() {
	t.placement()
	t.verdict()
}

func (t *text) placement() {
	occupancy := newOccupancy(t.problem, t.Plan)
	if t.problem.Previous == nil {
		t.heading(bold, "Planned "+occupancy.summary()+".")
		t.layout(occupancy)
	} else if t.changes(); len(t.Changes) > 0 {
		t.heading(bold, "That leaves "+occupancy.summary()+":")
		t.layout(occupancy)
	}
	t.preferences()
}

// verdict gives the cost, and how far from the best it may be.
func (t *text) verdict() {
	switch {
	case t.Cost == nil:
	case t.Status == model.Optimal:
		t.heading(green, "Proven optimal: "+t.costs()+".")
	default:
		t.heading(yellow, "Feasible, not proven optimal: "+t.costs()+". A longer --timeout may improve it.")
	}
}

func (t *text) costs() string {
	var costs []string
	for _, objective := range []model.Objective{model.Moves, model.Penalty, model.Hosts} {
		bound, minimised := t.Bound[objective]
		if objective == model.Moves && t.problem.Previous == nil || objective == model.Hosts && !minimised {
			continue
		}
		cost := t.Cost.Of(objective)
		words := costWords(objective, cost)
		if minimised && bound < cost && t.Status != model.Optimal {
			words += fmt.Sprintf(" (the best is at least %d, a gap of %s)", bound, percent(float64(cost-bound)/float64(cost)))
		}
		costs = append(costs, words)
	}
	return strings.Join(costs, ", ")
}

func costWords(objective model.Objective, cost int64) string {
	switch objective {
	case model.Moves:
		return phrase.Count(int(cost), "move")
	case model.Hosts:
		return fmt.Sprintf("host cost %d", cost)
	case model.Penalty:
	}
	return fmt.Sprintf("penalty %d", cost)
}

func (t *text) check() {
	if t.brokenRules() == 0 {
		t.heading(green, "The plan breaks no rule.")
	}
	if t.Status == model.Partial {
		t.pending()
	}
	t.preferences()
}

// brokenRules lists the hard rules that the plan breaks, and gives their number.
func (t *text) brokenRules() int {
	broken := t.violations(false)
	if len(broken) > 0 {
		t.heading(red, "The plan breaks "+phrase.Count(len(broken), "rule")+":")
		t.violationTable(broken, mostRows)
	}
	return len(broken)
}

func (t *text) preferences() {
	const mostPreferences = 15
	unmet := t.violations(true)
	if len(unmet) == 0 {
		return
	}
	headline := phrase.Count(len(unmet), "preference") + phrase.Agree(len(unmet) != 1, " is", " are") + " not met"
	if t.Cost != nil {
		headline += fmt.Sprintf(", for a penalty of %d", t.Cost.Penalty)
	}
	t.heading(yellow, headline+":")
	t.violationTable(unmet, mostPreferences)
}

func (t *text) violations(soft bool) []model.Violation {
	var picked []model.Violation
	for _, violation := range t.Violations {
		if violation.Soft == soft {
			picked = append(picked, violation)
		}
	}
	return picked
}

func (t *text) violationTable(violations []model.Violation, most int) {
	var rows []row
	for _, violation := range first(violations, most) {
		words := violation.Text
		if violation.Count > 1 {
			words += " (" + phrase.Count(violation.Count, "violation") + ")"
		}
		rows = append(rows, row{word(cyan, place(violation.At, violation.ID)), word(plain, words)})
	}
	t.gap()
	t.table(rows, roomForSentences)
	t.omitted(most, len(violations))
}
