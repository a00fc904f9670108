package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

func (t *text) drill(scope string) {
	scope = cmp.Or(scope, "domain")
	t.brokenRules()
	harmful := slices.DeleteFunc(slices.Clone(t.Losses), func(loss model.Loss) bool { return failureReason(&loss) == "" })
	all := phrase.Count(len(t.Losses), scope)
	if len(harmful) == 0 {
		t.heading(green, fmt.Sprintf("The plan survives the loss of any one %s (%d tried).", scope, len(t.Losses)))
	} else {
		t.heading(red, fmt.Sprintf("Of %s, the plan cannot afford to lose %d.", all, len(harmful)))
	}
	listed := t.Losses
	if len(listed) > mostRows {
		listed = harmful
	}
	t.lossTable(scope, listed)
	if spared := len(t.Losses) - len(listed); spared > 1 {
		moves := 0
		for i := range t.Losses {
			if failureReason(&t.Losses[i]) == "" {
				moves = max(moves, t.Losses[i].Moves)
			}
		}
		t.heading(plain, fmt.Sprintf("Each of the %d harmless losses takes at most %s.", spared, phrase.Count(moves, "move")))
	}
	t.lossConflicts(harmful)
}

func (t *text) lossTable(scope string, losses []model.Loss) {
	if len(losses) == 0 {
		return
	}
	var rows []row
	for _, loss := range first(losses, mostRows) {
		moves, result := "-", word(red, failureReason(&loss))
		if restarts(&loss) {
			moves = strconv.Itoa(loss.Moves)
		}
		if result.text == "" {
			result = word(green, "survives")
		}
		rows = append(rows, row{word(bold, domainName(loss.Lost)), figure(plain, strconv.Itoa(len(loss.Units))), figure(plain, moves), result})
	}
	t.gap()
	t.table(titled([]string{scope, "units lost", "moves", "result"}, rows), roomForNames)
	t.omitted(mostRows, len(losses))
}

// failureReason says what makes a loss fail the drill, or gives "".
func failureReason(loss *model.Loss) string {
	var parts []string
	if len(loss.Outage) > 0 {
		parts = append(parts, "outage of "+phrase.List(loss.Outage, mostNames))
	}
	if n := len(loss.NoQuorum); n > 0 {
		parts = append(parts, phrase.List(loss.NoQuorum, mostNames)+phrase.Agree(n != 1, " loses", " lose")+" quorum")
	}
	if loss.Restart == model.Infeasible {
		parts = append(parts, "cannot restart")
	} else if !restarts(loss) {
		parts = append(parts, "no restart found in time")
	}
	return strings.Join(parts, "; ")
}

// lossConflicts explains each distinct set of clashing rules once.
func (t *text) lossConflicts(losses []model.Loss) {
	const mostConflicts = 3
	losses = slices.DeleteFunc(losses, func(loss model.Loss) bool { return loss.Conflict == nil })
	groups := groupBy(losses, func(loss model.Loss) string {
		var ids []string
		for _, member := range loss.Conflict.Members {
			ids = append(ids, member.ID)
		}
		return fmt.Sprintf("%q", ids)
	})
	for _, group := range first(groups, mostConflicts) {
		t.conflict("Without "+domainName(group[0].Lost)+" no plan exists.", group[0].Conflict)
		var others []string
		for _, loss := range group[1:] {
			others = append(others, domainName(loss.Lost))
		}
		if len(others) > 0 {
			t.heading(plain, "The same rules clash on losing "+phrase.Either(others, mostNames)+".")
		}
	}
	if n := len(groups) - mostConflicts; n > 0 {
		t.heading(faint, "-o json lists "+phrase.Count(n, "more conflict")+".")
	}
}
