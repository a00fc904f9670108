package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/model"
)

// invocation is what the command line asks for, and how that ended.
type invocation struct {
	berth.Request
	out      string
	verbose  bool
	exitCode int
}

func (call *invocation) run(ctx context.Context, files []string) error {
	if call.writesFolder() && (call.out == "" || call.out == "-") {
		return fmt.Errorf("-o %s writes a folder; name it with --out", call.Output)
	}
	call.prepare(files)
	ctx, writeStatistics := call.record(ctx)
	defer writeStatistics()
	// Refusing now spares a wait for an answer that could not be written.
	if err := call.protect([]string{call.out}, call.Inputs); err != nil {
		return err
	}
	progress := startProgress(os.Stderr)
	call.Progress = progress.search
	result := berth.Run(ctx, disk{}, call.Request)
	progress.stop()
	call.exitCode = exitCodes[result.Status]
	defer instrument.Phase(ctx, "writing")()
	return call.deliver(result)
}

// record gathers what -v prints on standard error.
func (call *invocation) record(ctx context.Context) (recording context.Context, write func()) {
	if !call.verbose {
		return ctx, func() {}
	}
	recorder := &instrument.Recorder{}
	return instrument.With(ctx, recorder), func() { _ = recorder.Write(os.Stderr) }
}

func (call *invocation) batch(ctx context.Context, jobs, with []string, workers int) error {
	jobs = withSlashes(jobs)
	call.prepare(with)
	ctx, writeStatistics := call.record(ctx)
	defer writeStatistics()
	// Small jobs keep the heap so small that the collector would stop all the
	// workers hundreds of times a second. These bytes are never touched.
	const ballast = 32 << 20
	defer runtime.KeepAlive(make([]byte, ballast))
	if err := call.protect([]string{call.out}, slices.Concat(call.Inputs, jobs)); err != nil {
		return err
	}
	progress := startProgress(os.Stderr)
	defer progress.stop()
	return call.write(false, func(w io.Writer) error {
		done := 0
		for result := range berth.Batch(ctx, disk{}, call.Request, jobs, workers) {
			call.exitCode = max(call.exitCode, exitCodes[result.Status])
			done++
			endWriting := instrument.Phase(ctx, "writing")
			err := errors.Join(call.protect([]string{call.out}, call.inputsOf(result)),
				progress.pause(fmt.Sprintf("%d of %d jobs done", done, len(jobs)), func() error { return result.Write(w, berth.Style{Format: "json"}) }))
			if endWriting(); err != nil {
				return err
			}
		}
		return nil
	})
}

// inputsOf names the files that a job read or, if time ran out first, the one in each
// of its folders that --out could be.
func (call *invocation) inputsOf(job *berth.Result) []string {
	if job.Problem != nil || job.Status != model.Unknown {
		return job.Read
	}
	var names []string
	for _, folder := range append([]string{job.Job}, call.Inputs...) {
		names = append(names, filepath.Join(folder, filepath.Base(call.out)))
	}
	return names
}

func (call *invocation) prepare(files []string) {
	call.Inputs, call.Stdin = withSlashes(files), os.Stdin
	dir, _ := os.Getwd() // without it, a stack here is called "default"
	call.Dir = filepath.ToSlash(dir)
	if call.out == "-" || sameFile(call.out, "/dev/stdout") { // which may be appending to a log
		call.out = ""
	}
	call.OutFolder = filepath.ToSlash(filepath.Dir(call.out))
}

func withSlashes(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.ToSlash(path)
	}
	return names
}

// disk is the whole file system. Unlike [os.DirFS] it takes any path that a shell does.
type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat spares opening a named pipe twice.
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
