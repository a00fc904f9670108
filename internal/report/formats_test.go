package report_test

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/native/planfile"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

func TestFormatsForPrograms(t *testing.T) {
	all := examples(t)
	for format, names := range map[string][]string{
		report.JSON:   {"optimal", "replan", "conflict", "invalid", "drill"},
		report.CSV:    {"optimal"},
		report.SARIF:  {"conflict", "invalid", "no-hosts"},
		report.GitHub: {"check-broken", "conflict", "invalid", "unknown", "drill"},
	} {
		var out strings.Builder
		for _, name := range names {
			out.WriteString("-- " + name + " --\n" + all[name].as(t, format))
		}
		golden(t, format+".txt", out.String())
	}
}

func decode(t *testing.T, text string) (value map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return value
}

func TestAJobIsTheSameJSONOnOneLine(t *testing.T) {
	for name, e := range examples(t) {
		want := decode(t, e.as(t, report.JSON))
		e.options.Job, want["job"] = name, name
		line := e.as(t, report.JSON)
		if diff := cmp.Diff(want, decode(t, line)); diff != "" || strings.Count(line, "\n") != 1 {
			t.Errorf("%s takes %d lines (-want +got):\n%s", name, strings.Count(line, "\n"), diff)
		}
	}
}

const hostile = "=1+1\",\n::error::%0A\x1b[2J\u009b\u202e [x](y) ü"

// hostileExample has that text wherever a file can put one.
func hostileExample() example {
	at := model.Position{File: hostile, Line: 1}
	problem := &model.Problem{Hosts: []model.Host{{Name: hostile, Zone: hostile}}, Applications: []model.Application{{Name: hostile, Units: 1}}}
	return example{problem: problem, outcome: &model.Outcome{
		Status: model.Feasible, Cost: &model.Cost{},
		Plan:        &model.Plan{Units: []model.Unit{{Application: hostile, Key: "0", Host: hostile, Machine: hostile}}},
		Violations:  []model.Violation{{ID: hostile, At: at, Text: hostile, Soft: true}},
		Diagnostics: []model.Diagnostic{{Severity: model.Warning, Code: "code", At: at, Text: hostile}},
	}}
}

func TestUsersTextStaysText(t *testing.T) {
	e := hostileExample()
	var diagnostics strings.Builder
	if err := report.Diagnostics(&diagnostics, e.outcome.Diagnostics, false, false); err != nil {
		t.Fatal(err)
	}
	for _, format := range report.Formats {
		if out := e.as(t, format) + diagnostics.String(); strings.ContainsFunc(out, func(char rune) bool { return char != '\n' && !unicode.IsPrint(char) }) {
			t.Errorf("%s has a raw control character: %q", format, out)
		}
	}

	rows, err := csv.NewReader(strings.NewReader(e.as(t, report.CSV))).ReadAll()
	if err != nil || len(rows) != 2 {
		t.Fatalf("the CSV has %d rows: %v", len(rows), err)
	}
	for _, cell := range rows[1] {
		if !strings.HasPrefix(cell, "'=1+1") {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}

	annotations := strings.Split(strings.TrimSpace(e.as(t, report.GitHub)), "\n")
	for _, annotation := range annotations {
		properties, message, _ := strings.Cut(strings.TrimPrefix(annotation, "::warning "), "::")
		if len(annotations) != 2 || strings.Count(properties, ",") != 2 || !strings.Contains(message, "%250A") {
			t.Errorf("the text escaped from its annotation: %q", annotation)
		}
	}
	decode(t, e.as(t, report.SARIF))
}

func TestAPlanReadsBackAsWritten(t *testing.T) {
	for _, e := range []example{examples(t)["optimal"], hostileExample()} {
		var diags diag.List
		plan := planfile.Read(platform.NewSource("plan.json", []byte(e.as(t, report.JSON))), &diags)
		if got, want := verifytest.Words(plan), verifytest.Words(e.outcome.Plan); got != want || diags.Items != nil {
			t.Errorf("got %q and %v, want %q", got, diags.Items, want)
		}
	}
}
