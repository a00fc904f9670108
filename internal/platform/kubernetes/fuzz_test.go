package kubernetes_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/berth-planner/berth"
)

// FuzzFiles gives any manifests and dump a verdict, and reads back whatever is written.
func FuzzFiles(f *testing.F) {
	for seed := range uint64(12) {
		files := randomCluster(seed).files()
		f.Add(files["nodes.yaml"], files["apps.yaml"], files["running.yaml"])
	}
	for _, row := range requests {
		f.Add(cordoned, row.setting+web(row.spec), twoOnFirst+budget("web", "maxUnavailable: 1"))
	}
	f.Add(threeNodes, commented+statefulSet("db", 2, mounts("data")), runningPod("StatefulSet", "db-0", "n1", mounts("data"))+volume("data", "a", "ReadWriteOnce"))
	f.Fuzz(func(t *testing.T, nodes, apps, running string) {
		survive(t, folder{"nodes.yaml": nodes, "apps.yaml": apps, "running.yaml": running})
	})
}

func survive(t *testing.T, files folder) {
	for _, request := range []berth.Request{{Drain: []string{"n*0"}, Partial: true}, pinTo("host")} {
		request.Timeout = time.Second
		a := files.run(request)
		if a.says("internal") {
			t.Fatalf("%s\n%s", a, files)
		}
		if again := (folder{"apps.yaml": a.written()}).run(pinTo("none")); again.says("syntax") || again.says("wrong-type") {
			t.Fatalf("%s\n%s", again, a.written())
		}
	}
}

// spoil replaces a few of the values within a value.
func (d dice) spoil(value any) any {
	if d.IntN(60) == 0 {
		return pick[any](d, nil, "", "x", "a,b", "*", "a/b", -1, 0, 1e19, 0.5, true, []any{}, []any{nil}, object{}, object{"": nil})
	}
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = d.spoil(value[i])
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = d.spoil(value[key])
		}
	}
	return value
}

// A fuzzer's changes seldom leave valid YAML. These always do.
func TestAnyValueInAnyFieldGetsAVerdict(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*clusters; seed++ {
		d, files := dice{rand.New(rand.NewPCG(seed, 1))}, randomCluster(seed).files()
		name := pick(d, slices.Sorted(maps.Keys(files))...)
		documents := strings.Split(files[name], "---\n")[1:]
		files[name] = ""
		for _, document := range documents {
			var value any
			if err := json.Unmarshal([]byte(document), &value); err != nil {
				t.Fatal(err)
			}
			text, _ := json.Marshal(d.spoil(value))
			files[name] += "---\n" + string(text) + "\n"
		}
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { survive(t, files) })
	}
}
