package bench

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// planBundle reads and plans a cloud of declared machines with a storage unit on
// each, and as many containers again in applications of five that say lxd:any.
// The MAAS listing has a tenth more hosts than that, in three zones and two sizes.
func planBundle(b *testing.B, machines int, output string) time.Duration {
	var bundle, listing strings.Builder
	var ids []string
	bundle.WriteString("machines:\n")
	for i := range machines {
		ids = append(ids, fmt.Sprint(i))
		fmt.Fprintf(&bundle, "  %d: {constraints: tags=storage mem=64G}\n", i)
	}
	fmt.Fprintf(&bundle, "applications:\n  osd: {charm: ceph-osd, num_units: %d, to: [%s]}\n", machines, strings.Join(ids, ", "))
	for i := range machines / 5 {
		fmt.Fprintf(&bundle, "  api%d: {charm: api, num_units: 5, constraints: cores=4 mem=%dG, to: ['lxd:any']}\n", i, 8<<(i%3))
	}
	for i := range machines * 11 / 10 {
		fmt.Fprintf(&listing, `,{"system_id": "s%d", "hostname": "h%[1]d", "status": 4, "zone": {"name": "az%d"}, "tag_names": ["storage"], "cpu_count": 16, "memory": %d}`+"\n",
			i, i%3, 65536<<(i%2))
	}
	fsys := fstest.MapFS{"bundle.yaml": {Data: []byte(bundle.String())}, "maas.json": {Data: []byte("[" + listing.String()[1:] + "]")}}
	start := time.Now()
	result := berth.Run(b.Context(), fsys, berth.Request{Inputs: []string{"bundle.yaml", "maas.json"}, Output: output})
	if result.Status != model.Optimal || len(result.Plan.Units) != 2*machines {
		b.Fatalf("%d machines: %s, %v", machines, result.Status, result.Cost)
	}
	return time.Since(start)
}

// BenchmarkJujuBundle reports how much longer 2,000 machines take than 200, which
// is 10 times if the work grows in step with the bundle.
func BenchmarkJujuBundle(b *testing.B) {
	for _, output := range []string{"json", "juju", "juju-script", "terraform"} {
		b.Run(output, func(b *testing.B) {
			reportTenfold(b, 200, "machines", func(size int) time.Duration { return planBundle(b, size, output) })
		})
	}
}
