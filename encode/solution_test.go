package encode_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/model"
)

var twoHosts = &model.Problem{Hosts: []model.Host{{Name: "ash"}, {Name: "elm"}}, Applications: []model.Application{{Name: "db", Units: 1}}}

func TestASolversOutputIsReadOrRefused(t *testing.T) {
	for output, want := range map[string]string{
		"c a comment\r\ns SATISFIABLE\r\nv 1 2\r\nv -3 0\r\n": "ash",
		"SAT\n1 -2 3 0\n":          "elm",
		"s UNSATISFIABLE\n":        encode.ErrUnsatisfiable.Error(),
		"UNSAT\n":                  encode.ErrUnsatisfiable.Error(),
		"s UNKNOWN\n":              "no answer",
		"s SATISFIABLE\nv 1 2":     "no whole model",
		"":                         "no whole model",
		"s SATISFIABLE\nv 1 2 3 0": "breaks a clause",
		"s SATISFIABLE\nv 1 9 0":   `line 2: "9"`,
		"p cnf 3 4":                `line 1: "p"`,
	} {
		var got string
		if plan, err := encode.ReadSolution(t.Context(), strings.NewReader(output), twoHosts); err != nil {
			got = err.Error()
		} else {
			got = plan.Units[0].Host
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}

func FuzzReadSolution(f *testing.F) {
	f.Add("s SATISFIABLE\nv 1 -2 3 0\n")
	f.Fuzz(func(t *testing.T, output string) {
		if plan, err := encode.ReadSolution(t.Context(), strings.NewReader(output), twoHosts); err == nil && len(plan.Units) != 1 {
			t.Fatalf("%d units", len(plan.Units))
		}
	})
}
