package report

import (
	"bufio"

	"github.com/berth-planner/berth/model"
)

func writeText(out *bufio.Writer, problem *model.Problem, outcome *model.Outcome, options Options) {
	p := page{out: out, colour: options.Colour}
	p.heading(bold, string(outcome.Status))
	zones := zonesOf(problem)
	var rows [][]span
	if outcome.Plan != nil {
		for _, unit := range outcome.Plan.Units {
			rows = append(rows, []span{{unit.Name(), plain}, {zones[unit.Host], cyan}, {unit.Host, green}})
		}
	}
	if outcome.Conflict != nil {
		for i, member := range outcome.Conflict.Members {
			rows = append(rows, []span{{place(member.At, member.ID), cyan}, {culpritText(outcome.Conflict, i), plain}})
		}
	}
	p.table(rows)
}
