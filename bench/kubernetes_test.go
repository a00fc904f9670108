package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/bench/internal/contest"
	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/model"
)

// BenchmarkKubernetes sets the solve of 5,000 nodes, 90% full, against only parsing
// their files: the nodes with encoding/json, and the manifests with yaml.v3.
func BenchmarkKubernetes(b *testing.B) {
	spec := generate.Default("kubernetes", 5000)
	spec.Fill = 0.9
	made, err := generate.New(spec)
	if err != nil {
		b.Fatal(err)
	}
	nodes, manifests, _ := bytes.Cut(made.YAML, []byte("---\n"))
	folder := b.TempDir()
	files := []string{filepath.Join(folder, "apps.yaml"), filepath.Join(folder, "nodes.json")}
	if err := errors.Join(os.WriteFile(files[0], manifests, 0o600), os.WriteFile(files[1], nodes, 0o600)); err != nil {
		b.Fatal(err)
	}
	problem, err := contest.Open(files, model.Penalty)
	if err != nil {
		b.Fatal(err)
	}
	var solve, parse, memory float64
	for b.Loop() {
		result := solveInChild(b, problem)
		solve, memory = solve+result.Seconds, max(memory, float64(result.PeakBytes)/(1<<20))
		parse += timed(func() {
			err := json.Unmarshal(nodes, new(any))
			for decoder := yaml.NewDecoder(bytes.NewReader(manifests)); err == nil; {
				err = decoder.Decode(new(yaml.Node))
			}
			if !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		})
	}
	reportRatio(b, "sec", solve, parse)
	b.ReportMetric(memory, "MiB")
	b.ReportMetric(float64(len(made.YAML))/(1<<20), "input-MiB")
	b.ReportMetric(float64(problem.Units), "pods")
}
