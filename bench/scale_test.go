package bench

import (
	"io"
	"os"
	"runtime"
	"testing"
	"testing/fstest"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/bench/internal/contest"
	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/model"
)

func TestMain(m *testing.M) {
	contest.Serve()
	m.Run()
}

func generated(b *testing.B, kind string, size int) []byte {
	problem, err := generate.New(generate.Default(kind, size))
	if err != nil {
		b.Fatal(err)
	}
	return problem.YAML
}

// timed starts from a collected heap, so that no step pays for the one before.
func timed(work func()) float64 {
	runtime.GC()
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func toJSON(b *testing.B, text []byte, request berth.Request) (result *berth.Result) {
	request.Inputs = []string{"site.yaml"}
	result = berth.Run(b.Context(), fstest.MapFS{"site.yaml": {Data: text}}, request)
	if err := result.Write(io.Discard, berth.Style{Format: "json"}); err != nil {
		b.Fatal(err)
	}
	return result
}

func timeSolve(b *testing.B, text []byte) float64 {
	return timed(func() {
		if result := toJSON(b, text, berth.Request{}); result.Status != model.Optimal {
			b.Fatalf("%s: %v", result.Status, result.Diagnostics)
		}
	})
}

// reportRatio reports the means of two sums, and the first over the second.
func reportRatio(b *testing.B, unit string, subject, reference float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(subject/float64(b.N), unit)
	b.ReportMetric(reference/float64(b.N), "reference-"+unit)
	b.ReportMetric(subject/reference, unit+"-ratio")
}

// BenchmarkFileToJSON sets the solve of 10,000 hosts, 70% full, against yaml.v3
// only parsing their file into nodes.
func BenchmarkFileToJSON(b *testing.B) {
	text := generated(b, "planted", 10_000)
	var solve, parse float64
	for b.Loop() {
		solve += timeSolve(b, text)
		parse += timed(func() {
			if err := yaml.Unmarshal(text, new(yaml.Node)); err != nil {
				b.Fatal(err)
			}
		})
	}
	reportRatio(b, "sec", solve, parse)
}

// BenchmarkConflict sets explaining a conflict among 10,000 hosts against solving
// the problem without it.
func BenchmarkConflict(b *testing.B) {
	sound := generated(b, "planted", 10_000)
	for _, kind := range []string{"replicas", "capacity", "triangle", "zones"} {
		b.Run(kind, func(b *testing.B) {
			text := generated(b, "conflict-"+kind, 10_000)
			var explain, solve float64
			for b.Loop() {
				solve += timeSolve(b, sound)
				explain += timed(func() {
					if result := toJSON(b, text, berth.Request{}); result.Conflict == nil || !result.Conflict.Minimal {
						b.Fatalf("%s, with the conflict %+v", result.Status, result.Conflict)
					}
				})
			}
			reportRatio(b, "sec", explain, solve)
		})
	}
}

// BenchmarkDrill sets losing each of 1,000 hosts, 70% full, against one solve.
func BenchmarkDrill(b *testing.B) {
	text := generated(b, "planted", 1000)
	var drill, solve float64
	undecided := 0
	for b.Loop() {
		solve += timeSolve(b, text)
		drill += timed(func() {
			result := toJSON(b, text, berth.Request{Command: berth.Drill, Lose: "host"})
			if len(result.Losses) == 0 {
				b.Fatalf("%s: %v", result.Status, result.Diagnostics)
			}
			for _, loss := range result.Losses {
				if loss.Restart == model.Unknown {
					undecided++
				}
			}
		})
	}
	reportRatio(b, "sec", drill, solve)
	b.ReportMetric(float64(undecided)/float64(b.N), "undecided")
}

var rules = contest.Rules{Timeout: 30 * time.Second, Python: os.Getenv(contest.PythonVariable)}

func onDisk(b *testing.B, kind string, size int) *contest.Problem {
	problem, err := contest.Generate(generate.Default(kind, size), b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	return problem
}

func solveInChild(b *testing.B, problem *contest.Problem) contest.Result {
	result := rules.Run(b.Context(), problem, contest.Berth)
	if result.Status != model.Optimal {
		b.Fatalf("%s is %s: %s", problem.Name, result.Status, result.Note)
	}
	return result
}

// BenchmarkTenfold sets each shape against a tenth of its size, in time and memory.
func BenchmarkTenfold(b *testing.B) {
	for _, shape := range []struct {
		kind string
		size int
	}{{"planted", 10_000}, {"huge", 10_000}, {"stacks", 20_000}, {"chain", 10_000},
		{"teams", 10_000}, {"rack-stacks", 10_000}, {"tenants", 10_000}, {"wildcards", 10_000}} {
		b.Run(shape.kind, func(b *testing.B) {
			problems := []*contest.Problem{onDisk(b, shape.kind, shape.size), onDisk(b, shape.kind, shape.size/10)}
			var seconds, memory [2]float64
			for b.Loop() {
				for i, problem := range problems {
					result := solveInChild(b, problem)
					seconds[i] += result.Seconds
					memory[i] += float64(result.PeakBytes) / (1 << 20)
				}
			}
			reportRatio(b, "sec", seconds[0], seconds[1])
			if memory[1] > 0 {
				reportRatio(b, "MiB", memory[0], memory[1])
			}
		})
	}
}

// BenchmarkCPSAT sets CP-SAT against berth on 100 hosts, 70% full. Where "solved"
// is below 1, CP-SAT ran out of time and the true ratio is higher.
func BenchmarkCPSAT(b *testing.B) {
	if rules.Python == "" {
		b.Skipf("set %s to a Python with OR-Tools", contest.PythonVariable)
	}
	problem := onDisk(b, "planted", 100)
	var theirs, ours, solved float64
	for b.Loop() {
		ours += solveInChild(b, problem).Seconds
		peer := rules.Run(b.Context(), problem, contest.CPSAT)
		if peer.Status == contest.Failed || peer.Status == contest.Wrong {
			b.Fatal(peer.Note)
		}
		// The moment that it found the optimum counts, not the moment that it stopped.
		if peer.Cost != nil && *peer.Cost == *problem.Optimum() {
			theirs += peer.Trace[len(peer.Trace)-1].Seconds
			solved++
		} else {
			theirs += rules.Timeout.Seconds()
		}
	}
	reportRatio(b, "sec", theirs, ours)
	b.ReportMetric(solved/float64(b.N), "solved")
}
