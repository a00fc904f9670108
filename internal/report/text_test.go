package report_test

import (
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := "testdata/" + name
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func TestText(t *testing.T) {
	all := examples(t)
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		out.WriteString("-- " + name + " --\n" + all[name].as(t, report.Text))
	}
	golden(t, "text.txt", out.String())
	for line := range strings.Lines(out.String()) {
		if len(line) > 81 || strings.HasSuffix(line, " \n") {
			t.Errorf("a line is too long or ends in a space: %q", line)
		}
	}
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9]+m")

func TestColourChangesNothingElse(t *testing.T) {
	for name, e := range examples(t) {
		plain := e.as(t, report.Text)
		e.options.Colour = true
		coloured := e.as(t, report.Text)
		if coloured == plain && plain != "" {
			t.Errorf("%s has no colour", name)
		}
		if diff := cmp.Diff(plain, colourCode.ReplaceAllString(coloured, "")); diff != "" {
			t.Errorf("%s (-plain +coloured):\n%s", name, diff)
		}
	}
}

func TestHostTable(t *testing.T) {
	for name, c := range map[string]struct{ site, plan, want string }{
		"wide characters keep columns": {
			"hosts: {東京: {}, osaka: {}}\napplications: {db: {units: 2}}", "db/0=東京 db/1=osaka",
			"  東京   db/0\n  osaka  db/1\n"},
		"only a full host is 100%, and only an empty one 0%": {
			"hosts: {a: {resources: {cpu: 1000, gpu: 1000}}}\napplications: {db: {needs: {cpu: 999, gpu: 1}}}", "db/0=a",
			"  a     99%   1%  db/0\n"},
		"a long host name leaves the units a line of their own": {
			"hosts: {" + strings.Repeat("h", 75) + ": {}}\napplications: {db: {}}", "db/0=" + strings.Repeat("h", 75),
			"hhh\n      db/0\n"},
		"hosts without a zone stand apart": {
			"hosts: {a: {zone: z}, b: {}}\napplications: {db: {units: 2}}", "db/0=a db/1=b",
			"  (none)  b     db/1\n  z       a     db/0\n"},
	} {
		got := scored("solve", model.Optimal, verifytest.Problem(t, c.site), verifytest.Plan(c.plan)).as(t, report.Text)
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: want\n%s\nin\n%s", name, c.want, got)
		}
	}
}

func TestFullnessCountsOvercommit(t *testing.T) {
	problem := verifytest.Problem(t, "hosts: {a: {resources: {cpu: 4}}}\napplications: {db: {needs: {cpu: 8}}}")
	problem.Overcommit = model.Resources{"cpu": 4 * model.One}
	if got := scored("solve", model.Optimal, problem, verifytest.Plan("db/0=a")).as(t, report.Text); !strings.Contains(got, " 50% ") {
		t.Errorf("8 of 4 × 4 cores is 50%%:\n%s", got)
	}
}
