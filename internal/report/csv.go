package report

import (
	"bufio"
	"encoding/csv"
	"strings"

	"github.com/berth-planner/berth/model"
)

func writeCSV(out *bufio.Writer, problem *model.Problem, plan *model.Plan) {
	table := csv.NewWriter(out)
	defer table.Flush()
	_ = table.Write([]string{"unit", "application", "host", "zone", "machine"})
	if plan == nil {
		return
	}
	zones := zonesOf(problem)
	for i := range plan.Units {
		unit := &plan.Units[i]
		_ = table.Write([]string{escapeFormula(unit.Name()), escapeFormula(unit.Application), escapeFormula(unit.Host), escapeFormula(zones[unit.Host]), escapeFormula(unit.Machine)})
	}
}

// escapeFormula puts an apostrophe before what a spreadsheet would run as a formula.
func escapeFormula(text string) string {
	text = Printable(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
