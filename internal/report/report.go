// Package report writes an outcome for people and for programs.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/berth-planner/berth/model"
)

// The formats, by their names after -o.
const (
	Text   = "text"
	JSON   = "json"
	CSV    = "csv"
	SARIF  = "sarif"
	GitHub = "github"
)

// Formats lists every format, the default first.
var Formats = []string{Text, JSON, CSV, SARIF, GitHub}

// Options say how to write.
type Options struct {
	Format string
	// Command is "solve", "validate", "check" or "drill". It words the text.
	Command string
	// Scope is what a drill loses: "host", "zone" or a label.
	Scope string
	// Colour lets the text use a terminal's colours.
	Colour bool
	// Job, unless empty, makes the JSON one line of a batch.
	Job string
	// Version is berth's own, and FirstInput a file's name, for SARIF.
	Version, FirstInput string
}

// Write writes an outcome. The problem may be nil when the files were bad. Text
// and CSV leave the diagnostics to [Diagnostics], as they belong on standard error.
func Write(w io.Writer, problem *model.Problem, outcome *model.Outcome, options Options) error {
	if problem == nil {
		problem = &model.Problem{}
	}
	// A bufio.Writer keeps its first error for Flush, so the writers need not look.
	out := bufio.NewWriterSize(w, 64<<10)
	switch options.Format {
	case Text, "":
		writeText(out, problem, outcome, options)
	case JSON:
		writeJSON(out, problem, outcome, options.Job)
	case CSV:
		if outcome.Waves != nil || options.Command == "waves" {
			writeWavesCSV(out, problem, cmp.Or(outcome.Waves, &model.Waves{}))
		} else {
			writeCSV(out, problem, outcome.Plan)
		}
	case SARIF:
		writeSARIF(out, findings(problem, outcome), options)
	case GitHub:
		writeGitHub(out, findings(problem, outcome))
	default:
		return fmt.Errorf("no report has the format %q", options.Format)
	}
	return out.Flush()
}

// zonesOf maps each host's name to its zone.
func zonesOf(problem *model.Problem) map[string]string {
	zones := make(map[string]string, len(problem.Hosts))
	for i := range problem.Hosts {
		zones[problem.Hosts[i].Name] = problem.Hosts[i].Zone
	}
	return zones
}

// culpritText is a conflict's member with its arithmetic. The last member also
// carries the arithmetic that spans them all.
func culpritText(conflict *model.Conflict, i int) string {
	text := conflict.Members[i].Text
	if detail := conflict.Members[i].Detail; detail != "" {
		text += "; " + detail
	}
	if i == len(conflict.Members)-1 && conflict.Summary != "" {
		text = sentence(text) + " " + sentence(conflict.Summary)
	}
	return text
}
