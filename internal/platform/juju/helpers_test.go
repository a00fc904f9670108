package juju_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Errorf(string, ...any)
	Fatalf(string, ...any)
}

// files are given to berth in name order, bar status.yaml, which is --previous.
type files map[string]string

func example(t tester, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/juju/" + name)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(data)
}

func (f files) run(request berth.Request) *berth.Result {
	fsys := fstest.MapFS{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fsys[name] = &fstest.MapFile{Data: []byte(f[name])}
		if name == "status.yaml" {
			request.Previous = name
		} else if !strings.HasPrefix(name, "included") {
			request.Inputs = append(request.Inputs, name)
		}
	}
	return berth.Run(context.Background(), fsys, request)
}

func (f files) validate() *berth.Result { return f.run(berth.Request{Command: berth.Validate}) }

// solve fails unless there is a plan.
func (f files) solve(t tester, output string) *berth.Result {
	t.Helper()
	result := f.run(berth.Request{Output: output})
	if result.Plan == nil {
		t.Fatalf("%s: %v %+v", result.Status, result.Diagnostics, result.Conflict)
	}
	return result
}

func written(result *berth.Result) string { return string(result.Files[0].Data) }

// machines spells a plan as words of the form UNIT=MACHINE.
func machines(result *berth.Result) string {
	if result.Plan == nil {
		return fmt.Sprint(result.Status, result.Diagnostics)
	}
	var words []string
	for _, unit := range result.Plan.Units {
		words = append(words, unit.Name()+"="+unit.Machine)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// codes lists the diagnostics' codes, each once, with ! after that of an error.
func codes(result *berth.Result) string {
	var words []string
	for _, d := range result.Diagnostics {
		words = append(words, d.Code+map[model.Severity]string{model.Error: "!"}[d.Severity])
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

func unitsOf(result *berth.Result, application string) []model.Unit {
	return slices.DeleteFunc(slices.Clone(result.Plan.Units), func(unit model.Unit) bool { return unit.Application != application })
}

func hostsOf(result *berth.Result, application string) string {
	var hosts []string
	for _, unit := range unitsOf(result, application) {
		hosts = append(hosts, unit.Host)
	}
	return strings.Join(hosts, " ")
}

func zoneOf(result *berth.Result, unit model.Unit) string {
	return result.Problem.Hosts[slices.IndexFunc(result.Problem.Hosts, func(host model.Host) bool { return host.Name == unit.Host })].Zone
}

func mustHave(t tester, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
