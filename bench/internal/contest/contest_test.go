package contest

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

func TestMain(m *testing.M) {
	Serve()
	m.Run()
}

var rules = Rules{Timeout: time.Minute, Python: os.Getenv(PythonVariable)}

func everyRule(t *testing.T, objective model.Objective) *Problem {
	t.Helper()
	p, err := Open([]string{"testdata/every-rule.yaml"}, objective)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestExactPeersAgreeWithBerth(t *testing.T) {
	conflict, err := Generate(generate.Default("conflict-replicas", 8), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []*Problem{everyRule(t, model.Penalty), everyRule(t, model.Hosts), conflict} {
		want := rules.Run(t.Context(), p, Berth)
		if want.Status != model.Optimal && p != conflict || runtime.GOOS == "linux" && want.PeakBytes == 0 {
			t.Fatalf("berth gives %+v", want)
		}
		for _, peer := range []string{Gini, CPSAT} {
			t.Run(peer, func(t *testing.T) {
				got := rules.Run(t.Context(), p, peer)
				if got.Status == Skipped {
					t.Skipf("set %s to a Python with OR-Tools", PythonVariable)
				}
				if got.Status != want.Status || got.Cost != nil && *got.Cost != *want.Cost {
					t.Errorf("got %+v, want %+v", got, want)
				}
			})
		}
	}
}

func TestFalseAnswersAreCaught(t *testing.T) {
	made, _ := generate.New(generate.Default("torn", 20))
	p, err := Generate(generate.Default("torn", 20), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	hidden, lower, impossible := answer{Plan: made.Hidden}, *p, *p
	lower.optimum = new(made.Optimum - 1)
	impossible.hasPlan, impossible.optimum, impossible.guilty = false, nil, []string{"a", "b"}
	for _, c := range []struct {
		problem *Problem
		status  model.Status
		answer  answer
		want    string
	}{
		{p, model.Optimal, hidden, ""},
		{&lower, model.Feasible, hidden, ""},
		{&lower, model.Optimal, hidden, "but the optimum is"},
		{p, model.Infeasible, answer{}, "a plan exists"},
		{p, model.Feasible, answer{}, "places 0 of"},
		{p, model.Feasible, answer{Assignment: slices.Repeat(ground.Assignment{0}, p.Units)}, "breaks"},
		{&impossible, model.Infeasible, answer{Conflict: []string{"b", "a"}}, ""},
		{&impossible, model.Infeasible, answer{Conflict: []string{"a"}}, "blames a"},
	} {
		if got := c.problem.judge(&Result{Status: c.status}, c.answer); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: the fault is %q, want %q", c.status, got, c.want)
		}
	}
}

func TestMissingPythonFails(t *testing.T) {
	got := Rules{Timeout: time.Minute, Python: "testdata/no-python"}.Run(t.Context(), everyRule(t, model.Penalty), CPSAT)
	if got.Status != Failed || !strings.Contains(got.Note, "no-python") {
		t.Errorf("got %+v", got)
	}
}
