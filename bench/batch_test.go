package bench

import (
	"fmt"
	"io"
	"runtime"
	"testing"
	"testing/fstest"
	"time"

	"github.com/berth-planner/berth"
)

// BenchmarkBatch solves 1,000 small jobs with two workers on two cores, and
// reports how many times as fast that is as one worker on one core.
func BenchmarkBatch(b *testing.B) {
	if runtime.NumCPU() < 2 {
		b.Skip("needs two cores")
	}
	fsys, jobs := smallJobs(1000)
	onCores := func(cores int) time.Duration {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		start := time.Now()
		for result := range berth.Batch(b.Context(), fsys, berth.Request{Inputs: []string{"hosts"}}, jobs, cores) {
			if err := result.Write(io.Discard, berth.Style{Format: "json"}); err != nil || result.Plan == nil {
				b.Fatalf("%s is %s: %v", result.Job, result.Status, err)
			}
		}
		return time.Since(start)
	}
	var one, two time.Duration
	for b.Loop() {
		one += onCores(1)
		two += onCores(2)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N*len(jobs))/two.Seconds(), "jobs/s")
	b.ReportMetric(one.Seconds()/two.Seconds(), "speedup")
}

func smallJobs(count int) (fstest.MapFS, []string) {
	fsys := fstest.MapFS{"hosts": {Data: []byte(`
hosts:
  a: {count: 4, zone: az1, resources: {cpu: 16, memory: 64G}}
  b: {count: 4, zone: az2, resources: {cpu: 16, memory: 64G}}
  c: {count: 4, zone: az3, resources: {cpu: 32, memory: 64G}}
`)}}
	jobs := make([]string, count)
	for i := range jobs {
		jobs[i] = fmt.Sprint("tenant-", i)
		fsys[jobs[i]] = &fstest.MapFile{Data: fmt.Appendf(nil, `
berth: 1
applications:
  db: {units: 3, needs: {cpu: %d, memory: 16G}}
  cache: {units: %d, needs: {cpu: 1, memory: 8G}}
  web: {units: %d, needs: {cpu: 2, memory: 2G}}
rules:
  - {anti-affinity: db, scope: zone}
  - {affinity: cache, with: web}
  - {spread: web, soft: 1}
`, 2+i%7, 1+i%5, 4+i%17)}
	}
	return fsys, jobs
}
