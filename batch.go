package berth

import (
	"cmp"
	"context"
	"io/fs"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/model"
)

// resultsPerWorker is how many results each worker may have waiting behind a slow job. It
// is what bounds a batch's memory.
const resultsPerWorker = 8

// Batch runs a request once for each job, a file or a folder, with the request's
// own inputs added; those are read and parsed once. It runs up to workers jobs
// at a time, each with the whole timeout, and yields the results in the order of
// the jobs. Jobs that have not started when ctx ends are [model.Unknown].
//
// Both fsys and Request.Progress must be safe for concurrent use.
func Batch(ctx context.Context, fsys fs.FS, request Request, jobs []string, workers int) iter.Seq[*Result] {
	workers = max(1, min(workers, len(jobs)))
	return func(yield func(*Result) bool) {
		shared := request.files(fsys)
		names := slices.Concat(request.Inputs, []string{request.Previous, request.Plan})
		if slices.Contains(jobs, load.Stdin) {
			names = append(names, load.Stdin)
		}
		if !share(ctx, shared, names, request.Timeout) {
			for _, name := range jobs {
				result := request.unread()
				if result.Job = name; !yield(result) {
					break
				}
			}
			return
		}

		// A ring buffer: job i answers in results[i%len], and is queued only once that is free.
		results := make([]chan *Result, resultsPerWorker*workers)
		for i := range results {
			results[i] = make(chan *Result, 1)
		}
		queue := make(chan int, len(results))
		var running sync.WaitGroup
		ctx, cancel := context.WithCancel(ctx)
		defer func() {
			cancel()
			close(queue)
			running.Wait()
		}()
		for range workers {
			running.Go(func() {
				for i := range queue {
					results[i%len(results)] <- runJob(ctx, shared, request, jobs[i])
				}
			})
		}
		for i, queued := 0, 0; i < len(jobs); i++ {
			for ; queued < min(len(jobs), i+len(results)); queued++ {
				queue <- queued
			}
			if !yield(<-results[i%len(results)]) {
				return
			}
		}
	}
}

// share reads what all jobs need, in the time that one job has.
func share(ctx context.Context, files *load.Files, names []string, timeout time.Duration) (inTime bool) {
	defer instrument.Phase(ctx, "reading")()
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(timeout, longestRun))
	defer cancel()
	return finishes(ctx, func() { files.Share(names...) })
}

func runJob(ctx context.Context, shared *load.Files, request Request, name string) *Result {
	if ctx.Err() != nil {
		return &Result{Outcome: model.Outcome{Status: model.Unknown}, Job: name}
	}
	request.Inputs = slices.Concat([]string{name}, request.Inputs)
	result := run(ctx, shared.Fork(), request)
	result.Job = name
	return result
}
