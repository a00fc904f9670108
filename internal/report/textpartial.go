package report

import (
	"fmt"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// partial writes the placed part of a plan, then what waits and why.
func (t *text) partial() {
	t.placement()
	t.pending()
	if t.Waiting == nil {
		return
	}
	if len(t.Waiting.Below) > 0 {
		t.heading(red, "That is too few for "+phrase.Count(len(t.Waiting.Below), "minimum")+":")
		var rows []row
		for _, short := range first(t.Waiting.Below, mostRows) {
			rows = append(rows, row{word(cyan, place(short.At, short.ID)), word(plain, shortfallText(short))})
		}
		t.gap()
		t.table(rows, roomForSentences)
		t.omitted(mostRows, len(t.Waiting.Below))
	}
	if t.Conflict != nil {
		t.conflict("Not everything fits.", t.Conflict)
	}
	for i := range t.Waiting.Others {
		t.conflict("There is another cause.", &t.Waiting.Others[i])
	}
	switch bound := t.Waiting.Bound; {
	case t.Waiting.Proven:
		t.heading(yellow, "Partial, and proven to leave the fewest pending: "+t.costs()+".")
	case bound == 0 && t.Conflict == nil:
		t.heading(yellow, "Partial: "+t.costs()+". berth found no room for the rest, and no proof that there is none. A longer --timeout may place more.")
	default:
		t.heading(yellow, fmt.Sprintf("Partial: %s. At least %s must wait; a longer --timeout may place more.", t.costs(), phrase.Count(bound, "unit")))
	}
}

func (t *text) pending() {
	n := len(t.Plan.Pending)
	t.heading(red, phrase.Count(n, "unit")+phrase.Agree(n > 1, " is", " are")+" pending:")
	groups := groupBy(t.Plan.Pending, func(unit model.Unit) string { return unit.Application })
	var rows []row
	for _, units := range first(groups, mostRows) {
		rows = append(rows, row{word(bold, units[0].Application), word(plain, phrase.List(namesOf(units), mostNames))})
	}
	t.gap()
	t.table(rows, roomForNames)
	t.omitted(mostRows, len(groups))
}

func namesOf(units []model.Unit) []string {
	names := make([]string, len(units))
	for i := range units {
		names[i] = units[i].Name()
	}
	return names
}

func shortfallText(short model.Shortfall) string {
	if short.Placed == 0 {
		return short.Text + ", and none is placed"
	}
	return fmt.Sprintf("%s, and only %d %s placed", short.Text, short.Placed, phrase.Agree(short.Placed > 1, "is", "are"))
}

// noPlan writes the conflict, and says what --partial would do or has done about it.
func (t *text) noPlan(command string) {
	if t.problem.Partial {
		t.conflict("No plan exists, not even a partial one, as units that run may not be left pending.", t.Conflict)
		return
	}
	t.conflict("No plan exists.", t.Conflict)
	if command == "solve" && t.problem.Survive == "" {
		t.heading(faint, "With --partial, berth places what fits and lists what must wait.")
	}
}

// partialFindings say what waits, and why.
func partialFindings(outcome *model.Outcome) (list []finding) {
	n := len(outcome.Plan.Pending)
	waits := Printable(phrase.List(namesOf(outcome.Plan.Pending), mostNames)) + phrase.Agree(n > 1, " is", " are") + " pending"
	list = []finding{{severity: model.Error, code: "pending", text: waits + "."}}
	if outcome.Conflict != nil {
		list = append(list, conflictFindings("Not everything fits", outcome.Conflict)...)
	}
	if outcome.Waiting != nil {
		for i := range outcome.Waiting.Others {
			list = append(list, conflictFindings("Not everything fits", &outcome.Waiting.Others[i])...)
		}
		for _, short := range outcome.Waiting.Below {
			list = append(list, finding{severity: model.Error, code: "pending", at: short.At, text: Printable(sentence(shortfallText(short)))})
		}
	}
	return list
}
