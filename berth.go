// Package berth says where every unit of a deployment goes, or proves that it
// cannot fit and shows which lines clash.
//
// [Run] reads files through an [fs.FS], runs one command and returns data. It
// never prints, exits, writes a file or uses the network. To plan a problem
// that was built in code, use package solver.
package berth

import (
	"cmp"
	"context"
	"io/fs"
	"time"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// longestRun ends a run that has no timeout of its own and does not stall.
const longestRun = 60 * time.Second

// Run answers a request. Bad files and bad requests are answers too, with the
// status [model.Invalid]. When ctx ends, the best plan so far is the answer.
//
// Names go to fsys cleaned but unchecked, so fsys decides whether absolute ones
// and those with ".." can be opened.
func Run(ctx context.Context, fsys fs.FS, request Request) *Result {
	return run(ctx, request.files(fsys), request)
}

// job is one run of a command.
type job struct {
	Request
	*load.Loaded
	diags diag.List
	files []File
}

func run(ctx context.Context, files *load.Files, request Request) *Result {
	request.Command = cmp.Or(request.Command, Solve)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(request.Timeout, longestRun))
	defer cancel()

	j := &job{Request: request}
	options := request.check(&j.diags)
	if j.diags.HasErrors() {
		return j.result(&model.Outcome{})
	}
	j.Loaded = load.Load(files, options, &j.diags)
	if !j.Incomplete {
		j.checkNeeds()
	}
	if j.isInvalid() {
		if !j.Incomplete {
			roster.Check(j.Problem, &j.diags) // so that all mistakes come at once
		}
		return j.result(&model.Outcome{})
	}
	outcome := commands[j.Command].run(ctx, j)
	j.diags.Add(outcome.Diagnostics...)
	return j.result(outcome)
}

func (j *job) isInvalid() bool {
	return j.diags.HasErrors() || j.Strict && len(j.diags.Items) > 0
}
