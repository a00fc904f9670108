package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/outfile"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/model"
)

// writeError is a failure to write an answer.
type writeError struct {
	path  string
	cause error
}

func (e *writeError) Error() string {
	cause := e.cause
	if number, ok := errors.AsType[syscall.Errno](cause); ok {
		cause = number // the rest names a temporary file
	}
	return fmt.Sprintf("cannot write %s: %v", e.path, cause)
}

func failedToWrite(path string, err error) error {
	if _, named := errors.AsType[*writeError](err); named || err == nil {
		return err
	}
	return &writeError{path, err}
}

func (call *invocation) writesFolder() bool {
	output := load.FindOutput(call.Output)
	return output != nil && output.IsFolder()
}

// deliver sends the answer to standard output or --out. Whatever a person needs
// to know, and would not see there, goes to standard error.
func (call *invocation) deliver(result *berth.Result) error {
	isReport := slices.Contains(report.Formats, call.Output) || call.Output == "" && call.Command != berth.CNF && call.Command != berth.Convert
	// A failure never takes the place of a plan, and bad or unread files touch nothing.
	if result.Problem == nil || (result.Plan == nil || result.Status == model.Broken) && sameFile(call.out, call.Previous) {
		call.out = ""
	}
	tellsAll := call.out == "" && slices.Contains([]string{"json", "sarif", "github"}, call.Output)
	if !tellsAll {
		style := styleFor(os.Stderr, "")
		style.Verbose = call.verbose
		_ = result.WriteDiagnostics(os.Stderr, style)
		if call.exitCode != 0 && (call.out != "" || call.Output == "csv" || !isReport) {
			_ = result.Write(os.Stderr, styleFor(os.Stderr, "text"))
		}
	}
	if err := call.protect([]string{call.out}, result.Read); err != nil {
		return err
	}
	switch files := result.Files; {
	case isReport && (call.Output != "csv" || result.Plan != nil):
		return call.write(false, func(w io.Writer) error { return result.Write(w, styleFor(w, call.Output)) })
	case len(files) == 0:
		return nil
	case files[0].Name == "":
		return call.write(files[0].Executable, outfile.Bytes(files[0].Data))
	}
	return call.writeFolder(result)
}

func (call *invocation) write(executable bool, fill func(io.Writer) error) error {
	if call.out == "" {
		return failedToWrite("standard output", fill(os.Stdout))
	}
	return failedToWrite(call.out, outfile.Write(call.out, executable, fill))
}

func (call *invocation) writeFolder(result *berth.Result) error {
	var files []platform.File
	var paths []string
	for _, file := range result.Files {
		files, paths = append(files, platform.File(file)), append(paths, filepath.Join(call.out, file.Name))
	}
	if err := call.protect(paths, result.Read); err != nil {
		return err
	}
	return failedToWrite(call.out, outfile.WriteFolder(call.out, files))
}

// protect refuses to replace an input, by whatever name or link. Only a new
// plan may replace the previous one.
func (call *invocation) protect(outputs, inputs []string) error {
	for _, output := range outputs {
		inputs := inputs
		if isPlan := call.Output == "json" || call.Output == "compose" && filepath.Ext(output) == ".json" && output != call.out; call.Command != berth.Solve || !isPlan {
			inputs = append(slices.Clip(inputs), call.Previous)
		}
		if i := slices.IndexFunc(inputs, func(input string) bool { return sameFile(output, input) }); i >= 0 {
			return &writeError{output, fmt.Errorf("it is the input %s, and berth replaces no input but the --previous plan, with a new plan", inputs[i])}
		}
	}
	return nil
}

// sameFile reports whether an output is a plain file that an input's name leads to.
func sameFile(output, input string) bool {
	written, err := os.Stat(output)
	if err != nil || !written.Mode().IsRegular() {
		return false
	}
	read, err := os.Stat(input)
	if input == "-" {
		read, err = os.Stdin.Stat()
	}
	return err == nil && os.SameFile(written, read)
}
