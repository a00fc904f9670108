package contest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/bench/internal/baseline"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/model"
)

const childVariable = "BERTH_BENCH_CONTENDER"

// Serve acts as a contender and exits, if [Rules.Run] started this process.
func Serve() {
	if contender := os.Getenv(childVariable); contender != "" {
		if err := serve(contender); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
}

func serve(contender string) error {
	var task job
	if err := json.NewDecoder(os.Stdin).Decode(&task); err != nil {
		return err
	}
	output, start := json.NewEncoder(os.Stdout), time.Now()
	tell := func(e event) {
		e.Seconds = time.Since(start).Seconds()
		_ = output.Encode(e) // the answer's own write reports a closed pipe
	}
	var got answer
	var err error
	switch contender {
	case Baseline:
		got, err = task.baseline(tell)
	case Gini:
		got, err = task.berth(context.Background(), "sat", tell)
	default:
		ctx := context.Background()
		if off, ok := strings.CutPrefix(contender, Without); ok {
			ctx = instrument.With(ctx, &instrument.Recorder{Off: []string{off}})
		}
		got, err = task.berth(ctx, "auto", tell)
	}
	if err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	return output.Encode(got)
}

func (j job) timeout() time.Duration { return time.Duration(j.Seconds * float64(time.Second)) }

// berth does all that berth solve -o json does.
func (j job) berth(ctx context.Context, engine string, tell func(event)) (answer, error) {
	result := berth.Run(ctx, disk{}, berth.Request{
		Inputs: j.Files, Previous: j.Previous, MaxMoves: j.MaxMoves, Objectives: j.Objectives, Timeout: j.timeout(), Engine: engine,
		Progress: func(p berth.Progress) {
			if p.Cost != nil {
				tell(event{Point: Point{Cost: p.Cost.Of(j.Objective)}})
			}
		},
	})
	err := result.Write(io.Discard, berth.Style{Format: "json"})
	got, end := answer{Plan: result.Plan}, event{Status: result.Status}
	switch {
	case result.Cost != nil:
		var notes []string
		for i, objective := range j.Objectives {
			if i > 0 {
				notes = append(notes, fmt.Sprint(objective, " ", result.Cost.Of(objective)))
			}
			if result.Bound[objective] < result.Cost.Of(objective) {
				notes = append(notes, fmt.Sprint("bound ", result.Bound[objective]))
			}
		}
		end.Note = strings.Join(notes, ", ")
	case result.Conflict != nil && result.Conflict.Minimal:
		for _, member := range result.Conflict.Members {
			got.Conflict = append(got.Conflict, member.ID)
		}
		end.Note = fmt.Sprint("minimal conflict of ", len(got.Conflict))
	}
	tell(end)
	return got, err
}

func (j job) baseline(tell func(event)) (answer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), j.timeout())
	defer cancel()
	problem, _, err := read(berth.Request{Inputs: j.Files, Previous: j.Previous, MaxMoves: j.MaxMoves})
	if err != nil {
		return answer{}, err
	}
	g, _ := ground.Build(problem)
	plan, pending := baseline.Place(ctx, g, j.Objective), 0
	for _, host := range plan {
		if host == ground.None {
			pending++
		}
	}
	if pending > 0 && ctx.Err() != nil {
		tell(event{Status: model.Unknown, Note: "out of time"})
	} else if pending > 0 {
		tell(event{Status: model.Unknown, Note: fmt.Sprint(pending, " left pending")})
	} else if _, holds := g.Score(plan); !holds {
		tell(event{Status: model.Unknown, Note: "ends with a hard rule broken"})
	} else {
		tell(event{Status: model.Feasible})
	}
	return answer{Assignment: plan}, nil
}
