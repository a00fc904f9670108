package berth_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/berth-planner/berth"
)

var examples = fstest.MapFS{
	"hosts.yaml": {Data: []byte(`hosts: {big: {resources: {cpu: 8}}, small: {resources: {cpu: 2}}}`)},
	"site.yaml": {Data: []byte(`
berth: 1
applications:
  db: {needs: {cpu: 4}}
  web: {needs: {cpu: 1}}
rules:
  - {anti-affinity: web, with: db}
`)},
	"huge.yaml": {Data: []byte(`{berth: 1, applications: {db: {needs: {cpu: 64}}}}`)},
}

func ExampleRun() {
	result := berth.Run(context.Background(), examples, berth.Request{Inputs: []string{"site.yaml", "hosts.yaml"}})
	fmt.Println(result.Status)
	for _, unit := range result.Plan.Units {
		fmt.Println(unit.Name(), "on", unit.Host)
	}
	// Output:
	// optimal
	// db/0 on big
	// web/0 on small
}

func ExampleRun_conflict() {
	result := berth.Run(context.Background(), examples, berth.Request{Inputs: []string{"site.yaml", "hosts.yaml"}, Down: []string{"small"}})
	for _, member := range result.Conflict.Members {
		fmt.Println(member.At, member.Text)
	}
	// Output: site.yaml:7:5 web must not share a host with db
}

func ExampleResult_Write() {
	result := berth.Run(context.Background(), examples, berth.Request{Inputs: []string{"site.yaml", "hosts.yaml"}})
	if err := result.Write(os.Stdout, berth.Style{Format: "csv"}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// unit,application,host,zone,machine
	// db/0,db,big,,big
	// web/0,web,small,,small
}

func ExampleBatch() {
	shared := berth.Request{Inputs: []string{"hosts.yaml"}}
	for result := range berth.Batch(context.Background(), examples, shared, []string{"site.yaml", "huge.yaml", "missing.yaml"}, 2) {
		fmt.Println(result.Job, result.Status)
	}
	// Output:
	// site.yaml optimal
	// huge.yaml infeasible
	// missing.yaml invalid
}
