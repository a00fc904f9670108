package bench

import (
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

const fiveServices = `version: '2'
services:
  db:
    image: db
    mem_reservation: 2g
    labels: {io.rancher.scheduler.affinity:host_label: pool=customers}
  cache: {image: cache, mem_reservation: 512m}
  web:
    image: web
    scale: 2
    mem_reservation: 512m
    labels:
      io.rancher.scheduler.affinity:container_label: io.rancher.stack_service.name=$${stack_name}/db
  worker:
    image: worker
    labels:
      io.rancher.scheduler.affinity:container_label_soft: io.rancher.stack.name=$${stack_name}
  proxy: {image: proxy, ports: ['443:443']}
`

// planStacks reads and plans copies of a stack, one to a host, with a tenth of
// the hosts to spare and another tenth that the stack's label rules out.
func planStacks(b *testing.B, copies int, output string) time.Duration {
	hosts := "hosts:\n"
	for i := range copies * 12 / 10 {
		pool := "customers"
		if i%12 == 0 {
			pool = "tools"
		}
		hosts += fmt.Sprintf("  h%d: {labels: {pool: %s}, resources: {memory: %dG}}\n", i, pool, 8<<(i%3))
	}
	fsys := fstest.MapFS{"docker-compose.yml": {Data: []byte(fiveServices)}, "hosts.yaml": {Data: []byte(hosts)}}
	request := berth.Request{Inputs: []string{"docker-compose.yml", "hosts.yaml"}, StackPerHost: true, Output: output}
	for i := range copies {
		request.Stacks = append(request.Stacks, fmt.Sprintf("customer%d", i))
	}
	start := time.Now()
	if result := berth.Run(b.Context(), fsys, request); result.Status != model.Optimal || len(result.Plan.Units) != 6*copies {
		b.Fatalf("%d copies: %s, %v", copies, result.Status, result.Diagnostics)
	}
	return time.Since(start)
}

// BenchmarkStackPerHost reports how much longer 1,000 copies of a stack take than
// 100, which should be at most 15 times.
func BenchmarkStackPerHost(b *testing.B) {
	for _, output := range []string{"json", "compose"} {
		b.Run(output, func(b *testing.B) {
			reportTenfold(b, 100, "copies", func(size int) time.Duration { return planStacks(b, size, output) })
		})
	}
}
