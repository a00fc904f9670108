package berth_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// FuzzRun plans any file, of any format, beside a fixed inventory. Every example
// in testdata is a seed.
func FuzzRun(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*/*.*")
	deeper, _ := filepath.Glob("testdata/*/*/*.*")
	for _, path := range append(paths, deeper...) {
		if data, err := os.ReadFile(path); err == nil && len(data) < 8<<10 && filepath.Ext(path) != ".txtar" {
			f.Add(data)
		}
	}
	hosts := &fstest.MapFile{Data: []byte("hosts: {x: {count: 3, zone: az1, labels: {disk: ssd}, resources: {cpu: 32, memory: 128G}}}")}
	f.Fuzz(func(t *testing.T, data []byte) {
		result := berth.Run(t.Context(), fstest.MapFS{"file": {Data: data}, "hosts": hosts},
			berth.Request{Inputs: []string{"file", "hosts"}, Timeout: 50 * time.Millisecond})
		var out bytes.Buffer
		if err := result.Write(&out, berth.Style{Format: "json"}); err != nil || !json.Valid(out.Bytes()) {
			t.Fatalf("bad JSON (%v):\n%s", err, &out)
		}
		if err := result.Write(io.Discard, berth.Style{}); err != nil {
			t.Fatal(err)
		}
		if result.Status == model.Invalid && len(result.Diagnostics) == 0 {
			t.Fatal("invalid, with no reason")
		}
		for _, violation := range result.Violations {
			if !violation.Soft {
				t.Fatalf("the plan breaks %+v", violation)
			}
		}
	})
}
