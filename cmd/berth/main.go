// Berth says where every unit of a deployment goes before anything is deployed,
// or proves that it cannot fit and shows which lines clash.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

var exitCodes = map[model.Status]int{model.Infeasible: 1, model.Broken: 1, model.Partial: 1, model.Invalid: 2, model.Unknown: 3}

func main() {
	limitHeap()
	os.Exit(execute())
}

func execute() int {
	// The first Ctrl-C or SIGTERM ends the search, and a second the program. timeout(1)
	// sends its one signal twice, to the process and to its group.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(100*time.Millisecond, stop) })

	call := &invocation{}
	command, err := newRoot(call).ExecuteContextC(ctx)
	if err == nil {
		return call.exitCode
	}
	fault := model.Diagnostic{Severity: model.Error, Code: "usage", Text: fmt.Sprintf("%v; see `%s --help`", err, command.CommandPath())}
	if _, ok := errors.AsType[*writeError](err); ok {
		fault.Code, fault.Text = "unwritable", err.Error()
	}
	failure := berth.Result{Outcome: model.Outcome{Diagnostics: []model.Diagnostic{fault}}}
	_ = failure.WriteDiagnostics(os.Stderr, styleFor(os.Stderr, ""))
	return exitCodes[model.Invalid]
}
