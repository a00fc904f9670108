package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// Diagnostics writes each on one line that starts file:line:, as editors expect.
// Unless every one is wanted, a line stands for the rest of its kind.
func Diagnostics(w io.Writer, diagnostics []model.Diagnostic, colour, every bool) error {
	if !every {
		diagnostics = fold(diagnostics)
	}
	out := bufio.NewWriter(w)
	for _, item := range diagnostics {
		at, severity := "berth", yellow
		if item.At.File != "" {
			at = item.At.String()
		}
		if item.Severity == model.Error {
			severity = red
		}
		_, _ = fmt.Fprintf(out, "%s %s %s %s\n", bold.paint(Printable(at)+":", colour),
			severity.paint(string(item.Severity)+":", colour), Printable(item.Text), faint.paint("["+item.Code+"]", colour))
	}
	return out.Flush()
}

// fold keeps the first warning of each kind, and the first few errors, since each
// of those needs mending. The last that it keeps counts the others.
func fold(diagnostics []model.Diagnostic) (kept []model.Diagnostic) {
	type group struct {
		shown, last int
		others      []model.Position
	}
	groups := map[model.Diagnostic]*group{}
	for _, item := range diagnostics {
		if item.At.File == "" { // with no place to point to, only its text tells it apart
			kept = append(kept, item)
			continue
		}
		kind, most := model.Diagnostic{Severity: item.Severity, Code: item.Code, Kind: item.Kind}, 1
		if item.Severity == model.Error {
			most = 10
		}
		if groups[kind] == nil {
			groups[kind] = &group{}
		}
		if g := groups[kind]; g.shown < most {
			g.shown, g.last, kept = g.shown+1, len(kept), append(kept, item)
		} else {
			g.others = append(g.others, item.At)
		}
	}
	for _, g := range groups {
		if item := &kept[g.last]; len(g.others) > 0 {
			item.Text += fmt.Sprintf(" (and %d more like it, %s; -v lists all)", len(g.others), firstPlaces(g.others, item.At.File))
		}
	}
	return kept
}

// firstPlaces gives "at lines 4 and 9", or "first at line 4, b.yaml:2 and b.yaml:7".
func firstPlaces(positions []model.Position, file string) string {
	const most = 3
	lead := "at "
	var places []string
	inFile := 0
	for _, at := range positions {
		name := place(at, "")
		if at.File == file && at.Line > 0 {
			name = strconv.Itoa(at.Line)
		}
		if slices.Contains(places, name) {
			continue
		} else if len(places) == most {
			lead = "first at "
			break
		}
		if places = append(places, name); name != place(at, "") {
			inFile++
		}
	}
	if inFile > 0 { // these come first, as diagnostics are in the order of their files
		lead += phrase.Agree(inFile > 1, "line ", "lines ")
	}
	return lead + phrase.List(places, most)
}
