package bench

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// ask runs a command from files to JSON, adds its time to a sum, and wants a plan.
func ask(b *testing.B, seconds *float64, files fstest.MapFS, request berth.Request) (result *berth.Result) {
	request.Inputs = append(request.Inputs, "site.yaml")
	*seconds += timed(func() {
		result = berth.Run(b.Context(), files, request)
		if err := result.Write(io.Discard, berth.Style{Format: "json"}); err != nil || result.Plan == nil {
			b.Fatalf("%s: %v %v", result.Status, err, result.Diagnostics)
		}
	})
	return result
}

// running is 10,000 hosts, 70% full, with one unit of the application x, and a plan for them.
func running(b *testing.B) (fstest.MapFS, *model.Plan) {
	text := bytes.Replace(generated(b, "planted", 10_000), []byte("\napplications:\n"), []byte("\napplications:\n  x: {needs: {cpu: 3, memory: 10G}}\n"), 1)
	files := fstest.MapFS{"site.yaml": {Data: text}, "x.yaml": {Data: []byte("rules: [{name: x-apart, anti-affinity: x, max: 4}]")}}
	var plan bytes.Buffer
	result := ask(b, new(float64), files, berth.Request{Inputs: []string{"x.yaml"}})
	if err := result.Write(&plan, berth.Style{Format: "json"}); err != nil {
		b.Fatal(err)
	}
	files["plan.json"] = &fstest.MapFile{Data: plan.Bytes()}
	return files, result.Plan
}

// BenchmarkExplain sets the answer for all 10,000 hosts against one solve.
func BenchmarkExplain(b *testing.B) {
	files, plan := running(b)
	for _, from := range []string{"plan.json", ""} {
		b.Run(map[string]string{"": "fresh", "plan.json": "plan"}[from], func(b *testing.B) {
			var explain, solve float64
			for b.Loop() {
				ask(b, &solve, files, berth.Request{Inputs: []string{"x.yaml"}})
				ask(b, &explain, files, berth.Request{Command: berth.Explain, Inputs: []string{"x.yaml"}, Plan: from, Unit: plan.Units[len(plan.Units)/2].Name()})
			}
			reportRatio(b, "sec", explain, solve)
		})
	}
}

// BenchmarkFit sets the most units on 10,000 hosts, with the conflict and its remedies, against one solve with the same flags.
func BenchmarkFit(b *testing.B) {
	files, _ := running(b)
	for _, previous := range []string{"plan.json", ""} {
		b.Run(map[string]string{"": "fresh", "plan.json": "running"}[previous], func(b *testing.B) {
			var fit, solve float64
			var result *berth.Result
			for b.Loop() {
				ask(b, &solve, files, berth.Request{Inputs: []string{"x.yaml"}, Previous: previous})
				result = ask(b, &fit, files, berth.Request{Command: berth.Fit, Inputs: []string{"x.yaml"}, Previous: previous, App: "x"})
			}
			reportRatio(b, "sec", fit, solve)
			b.ReportMetric(float64(result.Fit.Units), "units")
			b.ReportMetric(float64(result.Fit.Bound), "bound")
		})
	}
}

// tender draws 10,000 units of up to 16 cores with 1 to 8G for each, and 20 types of 32 to 128 cores with
// 2 to 16G for each, priced by size to within a tenth. Half of the applications keep their units apart.
func tender(seed uint64, zones int) fstest.MapFS {
	random := rand.New(rand.NewPCG(seed, 0))
	var apps, rules, types strings.Builder
	for i, left := 0, 10_002; left > 0; i++ {
		// Multiples of three can keep a quorum over three zones.
		units, cpu := min(left, 3*(1+random.IntN(12))), 1<<random.IntN(5)
		left -= units
		fmt.Fprintf(&apps, "  a%d: {units: %d, needs: {cpu: %d, memory: %dG}}\n", i, units, cpu, cpu*(1+random.IntN(8)))
		if i%2 == 0 {
			fmt.Fprintf(&rules, "  - {anti-affinity: a%d}\n", i)
		}
	}
	for i := range 20 {
		cpu := 16 * (2 + random.IntN(7))
		memory := cpu * 2 * (1 + random.IntN(8))
		fmt.Fprintf(&types, "  t%d: {zone: az%d, cost: %.0f, resources: {cpu: %d, memory: %dG}}\n", i, i%zones, float64(1500+60*cpu+8*memory)*(0.9+random.Float64()/5), cpu, memory)
	}
	return fstest.MapFS{
		"site.yaml":  {Data: []byte("berth: 1\napplications:\n  agent: {units: all, needs: {cpu: 1, memory: 2G}}\n" + apps.String() + "rules:\n" + rules.String())},
		"types.yaml": {Data: []byte("hosts:\n" + types.String())},
	}
}

// BenchmarkBuy sets a purchase from nothing against one solve on the hosts that it bought.
func BenchmarkBuy(b *testing.B) {
	for _, survive := range []string{"", "host", "zone"} {
		for seed := range uint64(3) {
			b.Run(fmt.Sprintf("survive=%s/seed=%d", survive, seed), func(b *testing.B) {
				files := tender(seed, 3)
				var buy, solve float64
				var result *berth.Result
				for b.Loop() {
					result = ask(b, &buy, files, berth.Request{Command: berth.Buy, From: "types.yaml", Survive: survive})
					hosts := "hosts:\n"
					for _, item := range result.Purchase.Items {
						has := item.Type.Resources
						hosts += fmt.Sprintf("  %s: {count: %d, zone: %s, resources: {cpu: %s, memory: %s}}\n", item.Type.Name, len(item.Hosts), item.Type.Zone,
							has["cpu"].Format("cpu"), has["memory"].Format("memory"))
					}
					files["hosts.yaml"] = &fstest.MapFile{Data: []byte(hosts)}
					ask(b, &solve, files, berth.Request{Inputs: []string{"hosts.yaml"}, Survive: survive})
				}
				reportRatio(b, "sec", buy, solve)
				b.ReportMetric(100*float64(result.Purchase.Price-result.Purchase.Bound)/float64(result.Purchase.Bound), "gap-%")
			})
		}
	}
}
