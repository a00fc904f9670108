package baseline_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/berth-planner/berth/bench/internal/baseline"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/model"
)

const fourHosts = `berth: 1
hosts:
  a: {count: 2, zone: az1, resources: {cpu: 4}}
  b: {count: 2, zone: az2, resources: {cpu: 4}}
`

func TestPlace(t *testing.T) {
	const webAndDB = "applications: {web: {units: 2, needs: {cpu: 1}}, db: {needs: {cpu: 1}}}\n"
	for name, c := range map[string]struct {
		text      string
		objective model.Objective
		want      ground.Assignment
	}{
		"spreads load":          {webAndDB, model.Penalty, ground.Assignment{0, 1, 2}},
		"packs":                 {webAndDB, model.Hosts, ground.Assignment{0, 0, 0}},
		"filters hosts":         {webAndDB + "rules: [{affinity: web, hosts: b-1}, {anti-affinity: db, hosts: a-0}]", model.Penalty, ground.Assignment{3, 3, 1}},
		"scores preferences":    {webAndDB + "rules: [{affinity: web, soft: 1}]", model.Penalty, ground.Assignment{0, 0, 1}},
		"spreads over zones":    {webAndDB + "rules: [{spread: web}]", model.Penalty, ground.Assignment{0, 2, 1}},
		"keeps replicas apart":  {webAndDB + "rules: [{anti-affinity: web}]", model.Hosts, ground.Assignment{0, 1, 0}},
		"waits for a partner":   {webAndDB + "rules: [{affinity: web, with: db}]", model.Penalty, ground.Assignment{0, 0, 0}},
		"heeds others' rules":   {webAndDB + "rules: [{isolate: web, scope: zone}]", model.Hosts, ground.Assignment{0, 0, 2}},
		"never moves a unit on": {"applications: {small: {units: 4, needs: {cpu: 1}}, big: {needs: {cpu: 4}}}", model.Penalty, ground.Assignment{0, 1, 2, 3, ground.None}},
	} {
		var diags diag.List
		files := &load.Files{FS: fstest.MapFS{"site.yaml": {Data: []byte(fourHosts + c.text)}}}
		loaded := load.Load(files, load.Options{Inputs: []string{"site.yaml"}}, &diags)
		if diags.HasErrors() {
			t.Fatal(name, diags.Items)
		}
		g, _ := ground.Build(loaded.Problem)
		if got := baseline.Place(t.Context(), g, c.objective); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
