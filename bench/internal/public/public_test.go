package public

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// Two machines in two neighbourhoods; service 0 depends on service 1.
const reassignment = "1\n0 1\n2\n0 0 10 10 0 1\n1 1 10 10 1 0\n2\n1 1 1\n1 0\n2\n0 4 1\n1 5 1\n0\n"

var samples = []struct {
	format, text string
	costs        []int64
}{
	{"roadef", reassignment, []int64{0, 2}},
	{"dimacs", "c a triangle and a tail\np edge 4 5\ne 1 2\ne 2 1\ne 2 3\ne 1 3\r\ne 3 4\n", []int64{3}},
	{"vbp", "2\n10 10\n2\n6 1 2\n4 9 2\n", []int64{2}},
	{"cloudbalance", `{"computerList": [{"cpuPower": 2, "memory": 2, "networkBandwidth": 2, "cost": 7}, {"cpuPower": 1, "memory": 9, "networkBandwidth": 9, "cost": 1}],
		"processList": [{"requiredCpuPower": 2, "requiredMemory": 1, "requiredNetworkBandwidth": 1}]}`, []int64{7}},
	{"tianchi", "app_id\tnb_instances\tcore\tmemory\tinter_degree\tinter_aff\n1\t9\t1\t2\t1\t[(2, 0)]\n2\t9\t1\t2\t0\t[]\n", []int64{2}},
}

func write(t testing.TB, text string) string {
	folder := t.TempDir()
	for name, data := range map[string]string{"model_x.txt": text, "assignment_x.txt": "0 0"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "model_x.txt")
}

func TestEachFormatGivesItsOptimum(t *testing.T) {
	for _, sample := range samples {
		instances, err := Read(sample.format, write(t, sample.text))
		if err != nil || len(instances) != len(sample.costs) {
			t.Fatalf("%s: %d instances, %v", sample.format, len(instances), err)
		}
		for i, instance := range instances {
			problem := verifytest.Problem(t, strings.TrimPrefix(string(instance.YAML), "berth: 1\n"))
			problem.Previous = instance.Previous
			outcome := solver.Solve(t.Context(), problem, solver.Options{Objectives: []model.Objective{instance.Objective}})
			if outcome.Status != model.Optimal || outcome.Cost.Of(instance.Objective) != sample.costs[i] {
				t.Errorf("%s is %s at %v, want %d:\n%s", sample.format, outcome.Status, outcome.Cost, sample.costs[i], instance.YAML)
			}
		}
	}
}

func TestAnotherFormatIsRefused(t *testing.T) {
	for _, format := range append(Formats(), "tsplib") {
		if _, err := Read(format, write(t, "a title\n3 words here\n")); err == nil {
			t.Errorf("%s took it", format)
		}
	}
}

func FuzzReaders(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.text)
	}
	name := write(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		for format, read := range readers {
			if instances, err := read(name, []byte(text)); err == nil && len(instances) == 0 {
				t.Fatalf("%s gave neither an instance nor an error", format)
			}
		}
	})
}
