package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/berth-planner/berth"
)

// invocation is what the command line asks for, and how that ended.
type invocation struct {
	berth.Request
	out      string
	exitCode int
}

func (call *invocation) run(ctx context.Context, files []string) error {
	if call.writesFolder() && (call.out == "" || call.out == "-") {
		return fmt.Errorf("-o %s writes a folder; name it with --out", call.Output)
	}
	call.prepare(ctx, files, nil)
	// Refusing now spares a wait for an answer that could not be written.
	if err := call.protect([]string{call.out}, call.Inputs); err != nil {
		return err
	}
	progress := startProgress(os.Stderr)
	call.Progress = progress.search
	result := berth.Run(ctx, disk{}, call.Request)
	progress.stop()
	call.exitCode = exitCodes[result.Status]
	return call.deliver(result)
}

func (call *invocation) batch(ctx context.Context, jobs, with []string, workers int) error {
	jobs = withSlashes(jobs)
	call.prepare(ctx, with, jobs)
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
			err := errors.Join(call.protect([]string{call.out}, result.Read),
				progress.pause(fmt.Sprintf("%d of %d jobs done", done, len(jobs)), func() error { return result.Write(w, berth.Style{Format: "json"}) }))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (call *invocation) prepare(ctx context.Context, files, jobs []string) {
	call.Inputs = withSlashes(files)
	dir, _ := os.Getwd() // without it, a stack here is called "default"
	call.Dir = filepath.ToSlash(dir)
	if call.out == "-" || sameFile(call.out, "/dev/stdout") { // which may be appending to a log
		call.out = ""
	}
	if slices.Contains(slices.Concat(files, jobs, []string{call.Previous, call.Plan}), "-") {
		call.Stdin = interruptible(ctx, os.Stdin)
	}
}

func withSlashes(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.ToSlash(path)
	}
	return names
}

// interruptible lets Ctrl-C end a wait for input.
func interruptible(ctx context.Context, input io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(errors.New("interrupted")) })
	go func() {
		_, err := io.Copy(writer, input)
		writer.CloseWithError(err)
	}()
	return reader
}

// disk is the whole file system. Unlike [os.DirFS] it takes any path that a shell does.
type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat spares opening a named pipe twice.
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
