package contest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A child reads a job from one line of its input, and writes an event for each
// better plan and one with a status. It then waits for its input to close, so
// that its memory can be read, and writes its answer.

type job struct {
	Files      []string
	Previous   string
	MaxMoves   *int
	Objectives []model.Objective // Objective, then any others
	Objective  model.Objective
	Seconds    float64
	Ground     *plainProblem `json:",omitempty"` // for CP-SAT
}

type event struct {
	Point
	Status model.Status `json:",omitempty"`
	Note   string       `json:",omitempty"`
}

type answer struct {
	Plan       *model.Plan
	Assignment ground.Assignment
	Conflict   []string
}

// grace is what a child gets beyond twice the timeout. CP-SAT's clock starts only
// once Python has built its model.
const grace = 5 * time.Second

func (rules Rules) command(p *Problem, contender string) (*exec.Cmd, job, error) {
	task := job{Files: p.request.Inputs, Previous: p.request.Previous, MaxMoves: p.request.MaxMoves, Objectives: p.request.Objectives, Objective: p.Objective, Seconds: rules.Timeout.Seconds()}
	if contender == CPSAT {
		var err error
		task.Ground, err = plain(p.model)
		return exec.Command(rules.Python, "-c", cpsatModel), task, err
	}
	self, err := os.Executable()
	child := exec.Command(self)
	child.Env = append(os.Environ(), childVariable+"="+contender)
	return child, task, err
}

// watch runs a child to its end, and fills in what it says of itself.
func (rules Rules) watch(ctx context.Context, result *Result) (got answer, err error) {
	child, task, err := rules.command(result.Problem, result.Contender)
	if err != nil {
		return got, err
	}
	var complaints bytes.Buffer
	child.Stderr = &complaints
	input, inErr := child.StdinPipe()
	output, outErr := child.StdoutPipe()
	if err := errors.Join(inErr, outErr, child.Start()); err != nil {
		return got, err
	}
	patience := 2*rules.Timeout + grace
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lastPeak := make(chan int64, 1)
	spare := context.AfterFunc(ctx, func() {
		lastPeak <- peakBytes(child.Process.Pid)
		_ = child.Process.Kill()
	})
	got, err = converse(task, input, output, child.Process.Pid, result)
	input.Close()
	exit := child.Wait()
	switch killed := !spare(); {
	case err != nil && killed:
		result.Status, result.Seconds, result.PeakBytes = model.Unknown, patience.Seconds(), <-lastPeak
		result.Trace, result.Note = nil, "killed long after the timeout"
	case err != nil && exit != nil:
		last := strings.TrimSpace(complaints.String())
		return got, fmt.Errorf("%w: %s", exit, last[strings.LastIndex(last, "\n")+1:])
	case err != nil:
		return got, fmt.Errorf("it gave no answer: %w", err)
	}
	return got, nil
}

func converse(task job, input io.WriteCloser, output io.Reader, pid int, result *Result) (got answer, err error) {
	if err := json.NewEncoder(input).Encode(task); err != nil {
		return got, err
	}
	events := json.NewDecoder(output)
	for {
		var e event
		if err := events.Decode(&e); err != nil {
			return got, err
		}
		if e.Status != "" {
			result.Status, result.Seconds, result.Note, result.PeakBytes = e.Status, e.Seconds, e.Note, peakBytes(pid)
			input.Close()
			err = events.Decode(&got)
			return got, err
		}
		if n := len(result.Trace); n == 0 || e.Cost < result.Trace[n-1].Cost {
			result.Trace = append(result.Trace, e.Point)
		}
	}
}

// peakBytes asks Linux about a live process. The figure that wait gives would not
// do: it is never below the peak of the parent.
func peakBytes(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, _ = fmt.Sscan(rest, &kib)
	return kib << 10
}
