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
	"slices"
	"time"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// longestRun ends a run that has no timeout of its own and does not stall.
const longestRun = 60 * time.Second

// Run answers a request. Bad files and bad requests are answers too, with the
// status [model.Invalid]. When ctx ends, the best plan so far is the answer.
//
// If ctx ends while the files are being read, the answer is [model.Unknown] at
// once, and the reading runs out in the background.
//
// Names go to fsys cleaned but unchecked, so fsys decides whether absolute ones
// and those with ".." can be opened.
func Run(ctx context.Context, fsys fs.FS, request Request) *Result {
	return run(ctx, request.files(fsys), request)
}

// execution is the state of one run of a command.
type execution struct {
	Request
	*load.Loaded
	diags diag.List
	files []File
}

func run(ctx context.Context, files *load.Files, request Request) *Result {
	request.Command = cmp.Or(request.Command, Solve)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(request.Timeout, longestRun))
	defer cancel()

	e := &execution{Request: request, diags: diag.List{Allowed: request.Allow}}
	options := request.check(&e.diags)
	if e.diags.HasErrors() {
		return e.result(&model.Outcome{})
	}
	options.Reader.Solve = func(changed *model.Problem) *model.Outcome {
		return solver.Solve(ctx, changed, solver.Options{Objectives: e.Objectives, Engine: e.options().Engine, Seed: e.Seed})
	}
	endReading := instrument.Phase(ctx, "reading")
	inTime := finishes(ctx, func() { e.Loaded = load.Load(files, options, &e.diags) }) && finishes(ctx, e.prepare)
	if endReading(); !inTime {
		return request.unread()
	}
	if e.isInvalid() {
		return e.result(&model.Outcome{})
	}
	outcome := commands[e.Command].run(ctx, e)
	e.diags.Add(outcome.Diagnostics...)
	return e.result(outcome)
}

// prepare adds the flags to the problem, and checks that it suits the command.
func (e *execution) prepare() {
	e.Problem.Partial, e.Problem.Survive, e.Problem.MayDegrade = e.Partial, e.Survive, slices.Contains(e.Allow, "cannot-restart")
	e.Problem.MayLackLabels = slices.Contains(e.Allow, "unlabelled-host")
	if e.Incomplete {
		return
	}
	e.checkNeeds()
	e.checkUnlabelled()
	if e.isInvalid() {
		roster.Check(e.Problem, &e.diags) // so that all mistakes come at once
	}
}

// finishes reports whether work ended before ctx did. Nothing else can end a wait
// on a pipe, or yaml.v3's work on a large file.
func finishes(ctx context.Context, work func()) bool {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}

// unread is the answer when time ends before the reading does.
func (r *Request) unread() *Result {
	e := &execution{Request: *r, Loaded: &load.Loaded{}, diags: diag.List{Allowed: r.Allow}}
	e.Strict = false // the files may well be sound
	advice := "allow more time with --timeout"
	if slices.Contains(r.Inputs, load.Stdin) || r.Previous == load.Stdin || r.Plan == load.Stdin {
		advice = "see that the command which writes standard input ends, or " + advice
	}
	e.diags.Warnf(model.Position{}, "unfinished-reading", "berth was stopped before it had read all the files; %s", advice)
	return e.result(&model.Outcome{Status: model.Unknown})
}

func (e *execution) isInvalid() bool {
	return e.diags.HasErrors() || e.Strict && len(e.diags.Items) > 0
}
