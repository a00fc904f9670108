package solver_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

func TestMistakesInCodeAreInvalid(t *testing.T) {
	solveWith := func(change func(*model.Problem)) *model.Outcome {
		problem := replicas(2)
		change(problem)
		return solver.Solve(t.Context(), problem, solver.Options{})
	}
	misspelt := solver.Options{Objectives: []model.Objective{"penalties"}}
	for _, c := range []struct {
		want    string
		outcome *model.Outcome
	}{
		{"has no ID", solveWith(func(p *model.Problem) { p.Rules[0].ID = "" })},
		{"has no Scope", solveWith(func(p *model.Problem) { p.Rules[0].Scope = "" })},
		{"no known Kind", solveWith(func(p *model.Problem) { p.Rules[0].Kind = 99 })},
		{"negative", solveWith(func(p *model.Problem) { p.Rules[0].Weight = -1 })},
		{"negative", solveWith(func(p *model.Problem) { p.Rules[0].Limit = -1 })},
		{`no objective "penalties"`, solver.Solve(t.Context(), replicas(2), misspelt)},
		{`no objective "penalties"`, solver.Drill(t.Context(), replicas(2), &model.Plan{}, "host", misspelt)},
		{"no plan", solver.Check(t.Context(), replicas(2), nil)},
		{`no host has the label "rack"`, solver.Drill(t.Context(), replicas(2), nil, "rack", solver.Options{})},
	} {
		if got := c.outcome; got.Status != model.Invalid || !strings.Contains(got.Diagnostics[0].Text, c.want) {
			t.Errorf("want invalid with %q, got %s with %v", c.want, got.Status, got.Diagnostics)
		}
	}
}
