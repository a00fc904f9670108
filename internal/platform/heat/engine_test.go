package heat_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/platform"
)

// engineStep is what testdata/engine.py reports of a creation or an update.
type engineStep struct {
	Status, Reason string
	Resources      map[string]map[string]any
	Outputs        map[string]any
}

// startEngine gives a function that has Heat create a stack from one folder and update it to the next.
func startEngine(t *testing.T) func(*testing.T, ...folder) []engineStep {
	python := os.Getenv("HEAT_PYTHON")
	if python == "" {
		t.Skip("needs Heat's engine: install python3-heat and run `make test-heat`")
	}
	engine := exec.CommandContext(t.Context(), python, "-B", "testdata/engine.py")
	var log bytes.Buffer
	engine.Stderr = &log
	requests, _ := engine.StdinPipe()
	answers, _ := engine.StdoutPipe()
	if err := engine.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Wait() }) // the context has ended it by now
	encoder, decoder := json.NewEncoder(requests), json.NewDecoder(bufio.NewReader(answers))
	return func(t *testing.T, folders ...folder) (steps []engineStep) {
		var paths []string
		for _, files := range folders {
			paths = append(paths, files.save(t))
		}
		if encoder.Encode(paths) != nil || decoder.Decode(&steps) != nil {
			_ = engine.Wait()
			t.Fatalf("the engine stopped:\n%s", &log)
		}
		return steps
	}
}

func (f folder) save(t *testing.T) string {
	root := t.TempDir()
	for name, text := range f {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestHeatsEngineAcceptsWrittenTemplates(t *testing.T) {
	deploy := startEngine(t)
	for _, c := range rewriteCases(t) {
		t.Run(c.name+"/original", func(t *testing.T) {
			if step := deploy(t, c.files)[0]; step.Status != c.words("original")[0] {
				t.Errorf("%s: %s", step.Status, step.Reason)
			}
		})
		for _, pin := range []string{"none", "host"} {
			t.Run(c.name+"/"+pin, func(t *testing.T) {
				before, first := c.files.write(t, platform.Input{Pin: platform.Pin(pin)})
				after, second := c.files.write(t, platform.Input{Pin: platform.Pin(pin), Retire: c.words("retire")})
				steps := deploy(t, before, after)
				steps[0].check(t, c, "before", first.units(), pin)
				steps[1].check(t, c, "after", second.units(), pin)
				for path, old := range steps[0].Resources {
					if kept := steps[1].Resources[path]; kept != nil && kept["uuid"] != old["uuid"] {
						t.Errorf("the removal replaced %s", path)
					}
				}
			})
		}
	}
}

func TestHeatsEngineRefusesOtherPinsForARunningStack(t *testing.T) {
	deploy := startEngine(t)
	original := stack("", group("rg", 2, server("image: i")), "  vm: "+server("image: i")+"\n").onHosts()
	plan := original.run(t, berth.Request{}).json()
	for _, pins := range [][2]string{{"zone", "host"}, {"host", "zone"}, {"host", "none"}, {"host", "host"}} {
		before := original.run(t, berth.Request{Output: "heat", Pin: pins[0]}).written()
		after := original.with("now.json", plan).run(t, berth.Request{Output: "heat", Pin: pins[1], Retire: []string{"rg/1"}}).written()
		steps := deploy(t, before, after)
		if refused := strings.Contains(steps[1].Reason, "immutable"); steps[0].Status != "COMPLETE" || refused != (pins[0] != pins[1]) || !refused && steps[1].Status != "COMPLETE" {
			t.Errorf("%v: %+v", pins, steps)
		}
	}
}

func (s engineStep) check(t *testing.T, c rewriteCase, when string, units []string, pin string) {
	if s.Status != "COMPLETE" {
		t.Fatalf("%s: %s: %s", when, s.Status, s.Reason)
	}
	servers := 0
	for path, properties := range s.Resources {
		if _, isServer := properties["flavor"]; !isServer {
			continue
		}
		servers++

		if unit := unitAt(path); !slices.Contains(units, unit) || pin == "host" && properties["availability_zone"] != "z:"+hostOf(unit) {
			t.Errorf("%s: Heat made %s in %v; berth planned %v", when, path, properties["availability_zone"], units)
		}
	}
	if servers != len(units) {
		t.Errorf("%s: Heat made %d servers; berth planned %v", when, servers, units)
	}
	s.Resources["outputs"] = s.Outputs
	for _, want := range c.lines[when] {
		if got, _ := json.Marshal(s.Resources[want[0]][want[1]]); string(got) != want[2] {
			t.Errorf("%s: the %s of %s is %s, not %s", when, want[1], want[0], got, want[2])
		}
	}
}

// unitAt names the server at one of Heat's paths, in which members are numbers.
func unitAt(path string) string {
	var names, members []string
	for name := range strings.SplitSeq(path, ".") {
		if strings.Trim(name, "0123456789") == "" {
			members = append(members, name)
		} else {
			names = append(names, name)
		}
	}
	if members == nil {
		members = []string{"0"}
	}
	return strings.Join(names, ".") + "/" + strings.Join(members, ".")
}
