package juju_test

import (
	"testing"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// writeAll plans files in every form. What berth accepts, it must write so that it accepts it again.
func writeAll(t *testing.T, given files) {
	for _, output := range []string{"juju", "juju-script", "terraform"} {
		result := given.run(berth.Request{Output: output, Timeout: 50 * time.Millisecond})
		if len(result.Files) == 0 {
			return
		}
		if output != "juju" || given["status.yaml"] != "" {
			continue
		}
		if again := (files{"b.yaml": written(result)}).validate(); again.Status == model.Invalid {
			t.Fatalf("%v in\n%s", again.Diagnostics, written(result))
		}
	}
	if converted := given.run(berth.Request{Command: berth.Convert}); converted.Status == model.Valid && len(converted.Diagnostics) == 0 {
		if again := (files{"n.yaml": written(converted)}).run(berth.Request{Command: berth.Convert}); again.Status == model.Invalid {
			t.Fatalf("%v in\n%s", again.Diagnostics, written(converted))
		}
	}
}

func FuzzBundle(f *testing.F) {
	for _, name := range []string{"any.yaml", "nested.yaml", "zones.yaml"} {
		f.Add(example(f, name))
	}
	f.Add("{machines: {0: {zone: az1}}, applications: {a: &a {charm: ./x, num_units: 1, to: [0]}, b: *a}, relations: [[a, b]]}\n---\napplications: {b: {offers: {o: {endpoints: [e]}}}}")
	f.Add("d: {services: {a: {branch: b, to: 0}, b: {charm: x, to: 'lxc:a=0', constraints: [mem=1G]}}, relations: {a: {consumes: [b]}}}")
	hosts := example(f, "hosts.yaml")
	f.Fuzz(func(t *testing.T, bundle string) { writeAll(t, files{"b.yaml": bundle, "h.yaml": hosts}) })
}

func FuzzStatus(f *testing.F) {
	f.Add(example(f, "status.yaml"))
	f.Add(smallModel)
	bundle, hosts := example(f, "nested.yaml"), example(f, "hosts.yaml")
	f.Fuzz(func(t *testing.T, status string) {
		writeAll(t, files{"b.yaml": bundle, "h.yaml": hosts, "status.yaml": status})
	})
}
