package kubernetes_test

import (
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
		files := folder{"nodes.yaml": nodes, "apps.yaml": apps, "running.yaml": running}
		for _, request := range []berth.Request{{Drain: []string{"n1"}}, pinTo("host")} {
			request.Timeout = 200 * time.Millisecond
			a := files.run(request)
			if a.says("internal") {
				t.Fatalf("%s\n%s", a, files)
			}
			for _, file := range a.Files {
				if again := (folder{"apps.yaml": string(file.Data)}).run(pinTo("none")); again.says("syntax") || again.says("wrong-type") {
					t.Fatalf("%s\n%s", again, file.Data)
				}
			}
		}
	})
}
