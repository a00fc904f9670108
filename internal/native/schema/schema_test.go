package schema_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/native/schema"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

var testdata = os.DirFS("../../../testdata")

// checker gives a function that holds YAML or JSON to a schema.
func checker(t *testing.T, text []byte) func([]byte) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err == nil {
		err = compiler.AddResource("schema.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile("schema.json")
	return func(data []byte) error {
		var value any
		if err := yaml.Unmarshal(data, &value); err != nil {
			return err
		}
		return compiled.Validate(value)
	}
}

var deployments = [][]string{
	{"native/shop"}, {"v1/site.yaml"}, {"juju/bundle.yaml", "juju/maas.json"}, {"juju/zones.yaml", "juju/hosts.yaml"},
	{"compose/shop", "compose/rancher-hosts.json"}, {"compose/swarm", "compose/nodes.json"},
	{"heat/pool/stack.yaml", "heat/cloud"}, {"heat/deployment/stack.yaml", "heat/cloud"},
}

func TestNativeExamplesFitTheInputSchema(t *testing.T) {
	check, found := checker(t, schema.Input), 0
	err := fs.WalkDir(testdata, ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := fs.ReadFile(testdata, name)
		if path.Ext(name) == ".yaml" && native.Recognise(platform.NewSource(name, data)) {
			if found++; (check(data) != nil) != strings.Contains(name, "mistakes") {
				t.Errorf("%s: %v", name, check(data))
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatal("no examples: ", err)
	}
	for _, inputs := range deployments {
		converted := berth.Run(t.Context(), testdata, berth.Request{Command: berth.Convert, Inputs: inputs})
		if err := check(converted.Files[0].Data); err != nil {
			t.Errorf("%v, converted: %v", inputs, err)
		}
	}
}

func TestInputSchemaAgreesWithTheReader(t *testing.T) {
	check := checker(t, schema.Input)
	const apps = "berth: 1\napplications: {a: , b: }\n"
	texts := []string{
		"applications: {a: {units: 1}}", "berth: 2", "{berth: 1, host: {}}", "{berth: 1, x-sizes: [1], $schema: s}",
		"hosts: {h: {state: asleep}}", "hosts: {h: {count: '2', tags: ssd, zone: 1.10, cost: }}", "hosts: {h: {count: -1}}", "hosts: [h]",
		"hosts: {h: {resources: {memory: 1.5 GiB, cpu: 500m}}}", "hosts: {h: {resources: {memory: lots}}}", "hosts: {h: {labels: {rack: [r]}}}",
		"{berth: 1, applications: {a: {units: all, ports: 80}}}", "{berth: 1, applications: {a: {units: some}}}",
		apps + "rules: [{spread: a, soft: 0}]", apps + "rules: [{spread: a, soft: true}]", apps + "rules: [{name: n}]", apps + "rules: [{spread: []}]",
	}
	for _, verb := range []string{"affinity", "anti-affinity", "spread", "isolate"} {
		for _, rest := range []string{"", "hosts: h", "with: b", "from: b", "max: 1", "max-skew: 1", "with: b, max: 1", "hosts: h, max: 1", "hosts: h, with: b"} {
			texts = append(texts, apps+"rules: [{"+verb+": a, "+rest+"}]")
		}
	}
	for _, text := range texts {
		result := berth.Run(t.Context(), fstest.MapFS{"f": {Data: []byte(text)}}, berth.Request{Command: berth.Convert, Inputs: []string{"f"}})
		if err := check([]byte(text)); (err != nil) != (result.Status == model.Invalid) {
			t.Errorf("%s\nthe schema says %v\nthe reader says %v", text, err, result.Diagnostics)
		}
	}
}

// closed forbids the fields that a schema does not list, so that a new one cannot go undescribed.
func closed(value any) any {
	if object, ok := value.(map[string]any); ok {
		for _, inner := range object {
			closed(inner)
		}
		if object["properties"] != nil {
			object["additionalProperties"] = false
		}
	}
	return value
}

func TestEveryKindOfAnswerFitsTheOutputSchema(t *testing.T) {
	var described any
	if err := json.Unmarshal(schema.Output, &described); err != nil {
		t.Fatal(err)
	}
	strict, _ := json.Marshal(closed(described))
	check, shop := checker(t, strict), deployments[0]
	requests := []berth.Request{
		{Inputs: []string{"native/mistakes.yaml"}},
		{Inputs: shop, Down: []string{"zone=az1", "cedar"}},
		{Inputs: []string{"conflicts/no-spare.yaml"}, Down: []string{"node-0", "node-1"}, Overcommit: map[string]float64{"cpu": 0.5}, Partial: true},
		{Inputs: []string{"v1/site.yaml"}, Previous: "v1/plan.json"},
		{Inputs: []string{"v1/site.yaml"}, Command: berth.Waves, Plan: "v1/plan.json"},
		{Inputs: []string{"juju/nested.yaml"}, Command: berth.Validate},
		{Inputs: []string{"juju/nested.yaml"}, Previous: "juju/status.yaml"},
		{Inputs: []string{"juju/nested.yaml"}, Command: berth.Check, Plan: "juju/status.yaml"},
		{Inputs: []string{"sizing/site"}, Command: berth.Fit, App: "web"},
		{Inputs: []string{"sizing/site"}, Command: berth.Buy, From: "sizing/catalogue.csv", Survive: "zone"},
		{Inputs: shop, Command: berth.Explain, Unit: "db/0"},
	}
	for _, inputs := range deployments {
		requests = append(requests, berth.Request{Inputs: inputs}, berth.Request{Inputs: inputs, Command: berth.Drill, Lose: "zone"})
	}
	var all strings.Builder
	hold := func(result *berth.Result) {
		var out bytes.Buffer
		if err := result.Write(&out, berth.Style{Format: "json"}); err != nil || check(out.Bytes()) != nil {
			t.Errorf("%v %v in\n%s", err, check(out.Bytes()), &out)
		}
		all.Write(out.Bytes())
	}
	for _, request := range requests {
		hold(berth.Run(t.Context(), testdata, request))
	}
	for result := range berth.Batch(t.Context(), testdata, berth.Request{}, shop, 1) {
		hold(result)
	}
	for field := range described.(map[string]any)["properties"].(map[string]any) {
		if !strings.Contains(all.String(), `"`+field+`":`) {
			t.Errorf("no answer has the field %s", field)
		}
	}
	if stored, _ := fs.ReadFile(testdata, "v1/plan.json"); check(stored) != nil || check([]byte(`{"version": 1, "status": "fine"}`)) == nil {
		t.Errorf("the stored plan: %v", check(stored))
	}
}
