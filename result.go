package berth

import (
	"cmp"
	"io"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/model"
)

// Result is the answer to a [Request].
type Result struct {
	model.Outcome
	// Problem is what the files were understood to say, as the question changed it; nil if they are
	// invalid, or were not read in time.
	Problem *model.Problem
	// Files are what a deployable Request.Output made of the plan.
	Files []File
	// Read names the files that were used, those that others refer to included.
	// It has Request.Previous only if that file was used as something else too.
	Read []string
	// LeftOut names the files of folders that were read and then not used.
	LeftOut []string
	// Job is the name of a job of [Batch].
	Job string

	firstInput string
	command    Command
	lose       string
}

// File is an output. A lone one may have no Name; named ones belong in one
// folder, and their names are relative to it, with forward slashes.
type File struct {
	Name       string
	Data       []byte
	Executable bool
}

// Style says how to write a [Result].
type Style struct {
	// Format is "text" (the default), "json", "csv", "sarif" or "github".
	Format string
	// Colour lets text use a terminal's colours.
	Colour bool
	// Verbose gives each diagnostic a line, where one would stand for all of its kind.
	Verbose bool
}

// Write writes the result as the command line does. Text and CSV leave the
// diagnostics to [Result.WriteDiagnostics]. A job's JSON takes one line.
func (r *Result) Write(w io.Writer, style Style) error {
	return report.Write(w, r.Problem, &r.Outcome, report.Options{
		Format: style.Format, Colour: style.Colour, Command: string(r.command), Scope: r.lose, Job: r.Job, Version: Version(),
		FirstInput: r.firstInput,
	})
}

// WriteDiagnostics writes the diagnostics as lines of text that start with their positions.
func (r *Result) WriteDiagnostics(w io.Writer, style Style) error {
	return report.Diagnostics(w, r.Diagnostics, style.Colour, style.Verbose)
}

func (e *execution) result(outcome *model.Outcome) *Result {
	result := &Result{Outcome: model.Outcome{Status: model.Invalid}, command: e.Command, lose: e.Lose}
	if e.Loaded != nil {
		result.Read, result.LeftOut = e.Read, e.LeftOut
	}
	names := slices.Concat(result.Read, e.Inputs)
	if i := slices.IndexFunc(names, func(name string) bool { return name != load.Stdin && !slices.Contains(result.LeftOut, name) }); i >= 0 {
		result.firstInput = names[i]
	}
	if e.diags.CheckAllowed("unlabelled-host", "moving-data", "cannot-restart"); !e.isInvalid() {
		result.Outcome, result.Problem, result.Files = *outcome, cmp.Or(outcome.Amended, e.Problem), e.files
	}
	result.Diagnostics = e.diags.Items
	if e.Strict {
		for i := range result.Diagnostics {
			result.Diagnostics[i].Severity = model.Error
		}
	}
	diag.Sort(result.Diagnostics)
	return result
}
