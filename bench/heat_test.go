package bench

import (
	"fmt"
	"strconv"
	"testing"
	"testing/fstest"
	"time"

	"github.com/berth-planner/berth"
)

// BenchmarkHeatGroup reads, plans and rewrites a group of 1,000 nested members,
// and reports how many times as long that takes as for one of 100. Each member
// has a pool member that looks it up, and a deployment.
func BenchmarkHeatGroup(b *testing.B) {
	for name, request := range map[string]berth.Request{
		"validate": {Command: berth.Validate, Inputs: []string{"stack.yaml"}},
		"pin":      {Inputs: []string{"stack.yaml", "hosts.yaml", "flavors.json"}, Output: "heat"},
	} {
		b.Run(name, func(b *testing.B) {
			timed := func(members int) time.Duration {
				request.Set = map[string]string{"size": strconv.Itoa(members)}
				start := time.Now()
				result := berth.Run(b.Context(), heatGroup(members), request)
				if result.Plan == nil || len(result.Plan.Units) != members {
					b.Fatalf("%d members: %s: %v", members, result.Status, result.Diagnostics)
				}
				return time.Since(start)
			}
			var small, large time.Duration
			for b.Loop() {
				// Ten small runs to a large one, so that both make as much garbage.
				for range 10 {
					small += timed(100)
				}
				large += timed(1000)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(large.Seconds()*1000/float64(b.N), "ms/1000")
			b.ReportMetric(10*large.Seconds()/small.Seconds(), "times-100")
		})
	}
}

func heatGroup(members int) fstest.MapFS {
	return fstest.MapFS{
		"hosts.yaml":   {Data: fmt.Appendf(nil, "hosts: {node: {count: %d, zone: east, resources: {cpu: 16, memory: 64G}}}", members/2)},
		"flavors.json": {Data: []byte(`[{"ID": "1", "Name": "small", "RAM": 4096, "VCPUs": 2}]`)},
		"stack.yaml": {Data: []byte(`
heat_template_version: 2018-08-31
parameters: {size: {type: number}}
resources:
  apart: {type: OS::Nova::ServerGroup, properties: {rules: {max_server_per_host: 3}}}
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def:
        type: web.yaml
        properties: {name: web-%index%, group: {get_resource: apart}}
  members:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Octavia::PoolMember
        properties: {pool: shop, protocol_port: 80, address: {get_attr: [web, address, "%index%"]}}
  setup:
    type: OS::Heat::SoftwareDeploymentGroup
    properties: {config: setup, servers: {get_attr: [web, refs]}}
`)},
		"web.yaml": {Data: []byte(`
heat_template_version: 2018-08-31
parameters: {name: {type: string}, group: {type: string}}
resources:
  port: {type: OS::Neutron::Port, properties: {network: private}}
  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      flavor: small
      networks: [{port: {get_resource: port}}]
      scheduler_hints: {group: {get_param: group}}
outputs:
  address: {value: {get_attr: [server, first_address]}}
`)},
	}
}
