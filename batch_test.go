package berth_test

import (
	"context"
	"fmt"
	"io/fs"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// watched counts what is opened, and holds one file back until it is released.
type watched struct {
	files   fstest.MapFS
	slow    string
	release chan struct{}

	mutex  sync.Mutex
	opened map[string]int
}

func (w *watched) Stat(name string) (fs.FileInfo, error) { return w.files.Stat(name) }

func (w *watched) Open(name string) (fs.File, error) {
	if name == w.slow {
		<-w.release
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.opened[name]++
	return w.files.Open(name)
}

// manyJobs makes job i have i%5 units.
func manyJobs(count int) (*watched, []string) {
	fsys := &watched{files: fstest.MapFS{"hosts": {Data: []byte("hosts: {h: {}}")}}, opened: map[string]int{}, release: make(chan struct{})}
	jobs := make([]string, count)
	for i := range jobs {
		jobs[i] = fmt.Sprint("job", i)
		fsys.files[jobs[i]] = &fstest.MapFile{Data: fmt.Appendf(nil, "{berth: 1, applications: {a: {units: %d}}}", i%5)}
	}
	return fsys, jobs
}

var withHosts = berth.Request{Inputs: []string{"hosts"}}

func TestBatchKeepsItsOrderBehindASlowJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const slow, workers = 3, 2
		fsys, jobs := manyJobs(100)
		fsys.slow = jobs[slow]
		var results []*berth.Result
		go func() {
			for result := range berth.Batch(t.Context(), fsys, withHosts, jobs, workers) {
				results = append(results, result)
			}
		}()
		synctest.Wait()
		if started := len(fsys.opened) - 1; len(results) != slow || started <= slow || started > slow+8*workers {
			t.Errorf("while job %d waits, %d are reported and %d have started", slow, len(results), started)
		}
		close(fsys.release)
		synctest.Wait()
		if len(results) != len(jobs) || fsys.opened["hosts"] != 1 {
			t.Fatalf("%d results, with the shared file opened %d times", len(results), fsys.opened["hosts"])
		}
		for i, result := range results {
			if result.Job != jobs[i] || len(result.Plan.Units) != i%5 {
				t.Errorf("result %d is of %s, with %d units", i, result.Job, len(result.Plan.Units))
			}
		}
	})
}

func TestBatchStopsWithItsReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if a worker is left behind
		fsys, jobs := manyJobs(100)
		for range berth.Batch(t.Context(), fsys, withHosts, jobs, 2) {
			break
		}
		// A job that was reading ends by itself.
		if synctest.Wait(); len(fsys.opened) > 20 {
			t.Errorf("%d files were opened", len(fsys.opened))
		}
	})
}

func TestAnInterruptedBatchStillReportsEveryJob(t *testing.T) {
	fsys, jobs := manyJobs(100)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var statuses []model.Status
	for result := range berth.Batch(ctx, fsys, withHosts, jobs, 2) {
		cancel()
		statuses = append(statuses, result.Status)
	}
	if len(statuses) != len(jobs) || statuses[0] != model.Optimal || statuses[99] != model.Unknown {
		t.Errorf("got %v", statuses)
	}
}
