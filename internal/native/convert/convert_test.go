package convert_test

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

func convert(t *testing.T, fsys fs.FS, request berth.Request) (text string, losses []string) {
	t.Helper()
	request.Command = berth.Convert
	result := berth.Run(t.Context(), fsys, request)
	if result.Status != model.Valid {
		t.Fatal(result.Diagnostics)
	}
	for _, d := range result.Diagnostics {
		if d.Code == "not-converted" {
			losses = append(losses, d.Text)
		}
	}
	return string(result.Files[0].Data), losses
}

func files(texts ...string) (fstest.MapFS, berth.Request) {
	fsys, request := fstest.MapFS{}, berth.Request{}
	for i, text := range texts {
		name := string(rune('a'+i)) + ".yaml"
		fsys[name], request.Inputs = &fstest.MapFile{Data: []byte(text)}, append(request.Inputs, name)
	}
	return fsys, request
}

// solvesAlike holds the converted file to the same status and cost as the
// original, with all hosts and without each, and holds its plans to the original's rules.
func solvesAlike(t *testing.T, fsys fs.FS, request berth.Request) {
	t.Helper()
	text, losses := convert(t, fsys, request)
	// Managers bear on drills, and not on plans.
	if losses = slices.DeleteFunc(losses, func(loss string) bool { return strings.Contains(loss, "managers") }); len(losses) > 0 {
		t.Fatal(losses)
	}
	nativeFS, native := files(text)
	if again, _ := convert(t, nativeFS, native); withoutComments(again) != withoutComments(text) {
		t.Errorf("converting again changes the file:\n%s", cmp.Diff(text, again))
	}
	request.Objectives = []model.Objective{model.Penalty, model.Hosts}
	native.Objectives = request.Objectives
	whole := berth.Run(t.Context(), fsys, request)
	if whole.Plan == nil {
		t.Fatal(whole.Status, whole.Diagnostics)
	}
	for lost := range len(whole.Problem.Hosts) + 1 {
		if lost > 0 {
			request.Down = []string{whole.Problem.Hosts[lost-1].Name}
			native.Down = request.Down
		}
		want, got := berth.Run(t.Context(), fsys, request), berth.Run(t.Context(), nativeFS, native)
		if got.Status != want.Status || !cmp.Equal(got.Cost, want.Cost) {
			t.Fatalf("without %v: got %s %v %v, want %s %v\n%s", request.Down, got.Status, got.Cost, got.Diagnostics, want.Status, want.Cost, text)
		}
		if got.Plan == nil {
			continue
		}
		var plan bytes.Buffer
		if err := got.Write(&plan, berth.Style{Format: "json"}); err != nil {
			t.Fatal(err)
		}
		check := request
		check.Command, check.Plan, check.Stdin = berth.Check, "-", &plan
		if checked := berth.Run(t.Context(), fsys, check); checked.Status != model.Valid || checked.Cost.Penalty != want.Cost.Penalty {
			t.Fatalf("the converted file's plan fails the original: %v %v", checked.Violations, checked.Diagnostics)
		}
	}
}

func withoutComments(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(line, "  #") }), "\n")
}

func TestExamplesSolveAlike(t *testing.T) {
	for name, request := range map[string]berth.Request{
		"native":         {Inputs: []string{"native/shop"}},
		"Juju":           {Inputs: []string{"juju/bundle.yaml", "juju/maas.json"}},
		"Juju and rules": {Inputs: []string{"juju/any.yaml", "juju/any-rules.yaml", "juju/hosts.yaml"}},
		"Juju guests":    {Inputs: []string{"juju/nested.yaml", "juju/hosts.yaml"}},
		"Rancher":        {Inputs: []string{"compose/shop", "compose/rancher-hosts.json"}, Stacks: []string{"red", "blue", "green"}, StackPerHost: true},
		"Swarm":          {Inputs: []string{"compose/swarm", "compose/nodes.json"}},
		"Heat":           {Inputs: []string{"heat/pool/stack.yaml", "heat/cloud"}, Overcommit: map[string]float64{"cpu": 1}},
		"Heat groups":    {Inputs: []string{"heat/deployment/stack.yaml", "heat/cloud"}, Overcommit: map[string]float64{"cpu": 1}},
	} {
		t.Run(name, func(t *testing.T) { solvesAlike(t, os.DirFS("../../../testdata"), request) })
	}
}

func TestEveryNativeFeatureSurvives(t *testing.T) {
	const site = `berth: 1
hosts:
  "no": {zone: "1.10", labels: {rack: r1}, tags: [a], arch: amd64, spaces: [oam], resources: {cpu: 0.25, memory: 1.5G}, used: {memory: 1K}, cost: 0, state: cordoned}
applications:
  agent:
    units: all
    ports: [53/udp, '10.0.0.1:80', '[::1]:81']
  db:
    units: 2
    stack: shop
    labels: {tier: back}
    needs: {gpu: 1}
    to: ['zone:1.10', 'lxd:host:no']
  probe:
    for-each: db
    to: [db/0, db=1, 'kvm:db', any]
rules:
  - {name: a, affinity: db/0, hosts: ['memory>=1G,tag!=b', n*]}
  - {name: b, anti-affinity: db, hosts: rack=r2, soft: 3}
  - {name: c, affinity: probe, with: db, scope: zone}
  - {name: d, anti-affinity: db, with: probe, max: 2}
  - {name: e, affinity: '*', scope: rack, each: stack}
  - {name: f, anti-affinity: tier=back, max: 0}
  - {name: g, spread: db, scope: host, max-skew: 2}
  - {name: h, isolate: db}
  - {name: i, isolate: db, from: [probe, agent]}
  - {name: j, stay: db, soft: 2}
  - {name: k, available: db, min: 2}
  - {name: l, available: '*', min: quorum, each: stack}
  - {name: m, available: probe, min: 50%}
  - {name: o, available: agent, max-down: 1}
  - {name: p, available: [db, probe], max-down: 25%}
`
	fsys, request := files(site)
	if got, losses := convert(t, fsys, request); got != site || losses != nil {
		t.Errorf("%v\n%s", losses, cmp.Diff(site, got))
	}
}

func TestLossesAreNamed(t *testing.T) {
	const swarm = "{version: '3.8', services: {web: {image: x, deploy: {placement: {constraints: [node.labels.disk == SSD]}}}}}"
	const group = `{heat_template_version: 2018-08-31, resources: {g: {type: OS::Heat::ResourceGroup,
  properties: {count: 2, removal_policies: [{resource_list: ["0"]}], resource_def: {type: OS::Nova::Server, properties: {flavor: f}}}}}}`
	for _, c := range []struct {
		loss, has string
		texts     []string
	}{
		{"differ in what they need", "needs: {memory: 4G}", []string{`applications: {a: {charm: x, num_units: 2, constraints: mem=4G, to: [new, "lxd:new"]}}`}},
		{"ignores letter case", "disk=SSD", []string{swarm}},
		{"would pick other hosts", "hosts: ash}", []string{swarm, "hosts: {ash: {labels: {disk: ssd}}, elm: }"}},
		{"g/1 becomes g/0", "affinity: g/1,", []string{group, "{hosts: {ash: }, rules: [{affinity: g/2, hosts: ash}]}"}},
	} {
		fsys, request := files(c.texts...)
		if text, losses := convert(t, fsys, request); len(losses) != 1 || !strings.Contains(losses[0], c.loss) || !strings.Contains(text, c.has) {
			t.Errorf("want %q and %q, got %q in\n%s", c.loss, c.has, losses, text)
		}
	}
}
