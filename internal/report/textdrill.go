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
	counts := map[model.Verdict]int{}
	for i := range t.Losses {
		counts[t.Losses[i].Verdict]++
	}
	harmful := slices.DeleteFunc(slices.Clone(t.Losses), func(loss model.Loss) bool { return loss.Verdict == model.Survives })
	t.drillHeadline(scope, counts)
	listed := t.Losses
	if len(listed) > mostRows {
		listed = slices.Clone(harmful)
		worst := []model.Verdict{model.Fails, model.Degraded, model.Unsettled}
		slices.SortStableFunc(listed, func(a, b model.Loss) int { return slices.Index(worst, a.Verdict) - slices.Index(worst, b.Verdict) })
	}
	t.lossTable(scope, listed)
	if spared := len(t.Losses) - len(listed); spared > 1 {
		moves := 0
		for i := range t.Losses {
			if t.Losses[i].Verdict == model.Survives {
				moves = max(moves, t.Losses[i].Moves)
			}
		}
		t.heading(plain, fmt.Sprintf("Each of the %d harmless losses takes at most %s.", spared, phrase.Count(moves, "move")))
	}
	t.lossConflicts(harmful)
	switch {
	case counts[model.Fails] > 0:
		t.heading(plain, "An `available` rule says how many units of an application must stay up, and `berth solve --survive "+scope+"` plans for that.")
	case t.problem.MayDegrade:
	case counts[model.Degraded] > 0:
		t.heading(plain, "Every minimum holds. To accept that some units wait, add --allow cannot-restart.")
	case counts[model.Unsettled] > 0:
		t.heading(plain, "Every minimum holds. A longer --timeout may settle the rest.")
	}
}

func (t *text) drillHeadline(scope string, counts map[model.Verdict]int) {
	if counts[model.Survives] == len(t.Losses) {
		t.heading(green, fmt.Sprintf("The plan survives the loss of any one %s (%d tried).", scope, len(t.Losses)))
		return
	}
	var parts []string
	add := func(verdict model.Verdict, one, many string) {
		if n := counts[verdict]; n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+phrase.Agree(n != 1, one, many))
		}
	}
	add(model.Survives, "survives", "survive")
	add(model.Degraded, "is degraded", "are degraded")
	add(model.Fails, "fails", "fail")
	add(model.Unsettled, "is not settled", "are not settled")
	colour := yellow
	if t.Status == model.Broken {
		colour = red
	}
	t.heading(colour, fmt.Sprintf("Of %s lost in turn, %s.", phrase.Count(len(t.Losses), scope), phrase.List(parts, len(parts))))
}

var verdictStyles = map[model.Verdict]style{model.Survives: green, model.Degraded: yellow, model.Fails: red, model.Unsettled: yellow}

func (t *text) lossTable(scope string, losses []model.Loss) {
	if len(losses) == 0 {
		return
	}
	var rows []row
	for _, loss := range first(losses, mostRows) {
		moves := "-"
		if restarts(&loss) {
			moves = strconv.Itoa(loss.Moves)
		}
		rows = append(rows, row{word(bold, domainName(loss.Lost)), figure(plain, strconv.Itoa(len(loss.Units))), figure(plain, moves),
			word(verdictStyles[loss.Verdict], string(loss.Verdict)), word(plain, harm(&loss))})
	}
	t.gap()
	t.table(titled([]string{scope, "units lost", "moves", "result", ""}, rows), roomForNames)
	t.omitted(mostRows, len(losses))
}

// harm says what a loss costs.
func harm(loss *model.Loss) string {
	const mostUnits = 4
	var parts []string
	add := func(names []string, most int, one, many string) {
		if len(names) > 0 {
			parts = append(parts, phrase.List(names, most)+" "+phrase.Agree(len(names) != 1, one, many))
		}
	}
	add(loss.Outage, mostNames, "has no unit left", "have no unit left")
	add(loss.NoQuorum, mostNames, "falls below its minimum", "fall below their minimums")
	if loss.NoManagers {
		parts = append(parts, "the managers lose their quorum")
	}
	add(loss.Pending, mostUnits, "cannot restart", "cannot restart")
	switch {
	case loss.Restart == model.Unknown:
		parts = append(parts, "no restart found in time")
	case loss.Restart == model.Broken:
		parts = append(parts, "no safe order found to restart")
	case !restarts(loss) && loss.Pending == nil && !loss.NoManagers:
		parts = append(parts, "not all can restart")
	}
	add(loss.LeftBehind, mostUnits, "loses its data", "lose their data")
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
		t.conflict("Without "+domainName(group[0].Lost)+" not everything can run.", group[0].Conflict)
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
