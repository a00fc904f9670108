package compose_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth"
)

// Each sample in testdata is a project of current Compose. Above its files it has a line
// "want: SERVICE=COUNT…" or "want: refused", and perhaps "set: NAME=VALUE…" and "written: no".
// `make test` holds berth to that line, and `make test-compose` holds Docker's clients to it.
type sample struct {
	text, want string
	set        map[string]string
	isWritten  bool
}

func forEachSample(t *testing.T, test func(*testing.T, sample)) {
	t.Helper()
	names, _ := filepath.Glob("testdata/*.txt")
	if len(names) == 0 {
		t.Fatal("there are no samples")
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		head, text, _ := strings.Cut(string(data), "\n-- ")
		s := sample{text: "-- " + text, set: map[string]string{}, isWritten: !strings.Contains(head, "written: no") && !strings.Contains(head, "want: refused")}
		for line := range strings.Lines(head) {
			if want, found := strings.CutPrefix(line, "want: "); found {
				s.want = strings.TrimSpace(want)
			} else if settings, found := strings.CutPrefix(line, "set: "); found {
				for setting := range strings.FieldsSeq(settings) {
					name, value, _ := strings.Cut(setting, "=")
					s.set[name] = value
				}
			}
		}
		// The folder is the argument, and not its files.
		fsys, _ := files(s.text)
		s.text = ""
		for _, name := range slices.Sorted(maps.Keys(fsys)) {
			s.text += "-- (" + name + ") --\n" + string(fsys[name].Data)
		}
		t.Run(filepath.Base(name), func(t *testing.T) { test(t, s) })
	}
}

func wordCounts(counts map[string]int) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		words = append(words, fmt.Sprint(name, "=", counts[name]))
	}
	return strings.Join(words, " ")
}

func (s sample) pin(t *testing.T) pinned {
	t.Helper()
	return pinFiles(t, s.text+"-- hosts.yaml --\nhosts: {h: {count: 6}}", berth.Request{Inputs: []string{"."}, Set: s.set})
}

func countsOf(p pinned) string {
	if p.Plan == nil {
		return "refused"
	}
	counts := map[string]int{}
	for _, app := range p.Problem.Applications {
		counts[app.Name] = app.Units
	}
	return wordCounts(counts)
}

func TestSamples(t *testing.T) {
	forEachSample(t, func(t *testing.T, s sample) {
		if p := run(t, s.text, berth.Request{Command: berth.Validate, Inputs: []string{"."}, Set: s.set}); countsOf(p) != s.want {
			t.Errorf("berth gives %s, want %s: %v", countsOf(p), s.want, p.Diagnostics)
		}
		if !s.isWritten {
			return
		}
		p := s.pin(t)
		again := pinned{Result: berth.Run(t.Context(), p.fsys, berth.Request{Command: berth.Validate, Inputs: []string{"out/shop"}, Dialect: "swarm"})}
		if countsOf(again) != s.want {
			t.Errorf("written and read again, it gives %s, want %s: %v", countsOf(again), s.want, again.Diagnostics)
		}
	})
}

// client runs the command that an environment variable names, and skips the test if there is none.
func client(t *testing.T, variable, dir string, set map[string]string, args ...string) ([]byte, error) {
	t.Helper()
	words := append(strings.Fields(os.Getenv(variable)), args...)
	if len(words) == len(args) {
		t.Skipf("%s is not set; run make test-compose", variable)
	}
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range set {
		command.Env = append(command.Env, name+"="+value)
	}
	out, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, fmt.Errorf("%w: %s", err, exit.Stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return out, nil
}

// config is what the clients print of a project.
type config struct {
	Services map[string]struct {
		Image  string
		Scale  *int
		Deploy struct {
			Replicas  *int
			Placement struct{ Constraints []string }
		}
		Provider    any
		Environment map[string]any
	}
}

func (c config) counts() string {
	counts, one := map[string]int{}, 1
	for name, service := range c.Services {
		if service.Provider == nil {
			counts[name] = *cmp.Or(service.Scale, service.Deploy.Replicas, &one)
		}
	}
	return wordCounts(counts)
}

func composeConfig(t *testing.T, s sample) (c config, err error) {
	t.Helper()
	fsys, _ := files(s.text)
	out, err := client(t, "DOCKER_COMPOSE", filepath.Dir(pinned{fsys: fsys}.save(t)), s.set, "--project-name", "shop", "config", "--format", "json")
	if err == nil {
		err = json.Unmarshal(out, &c)
	}
	return c, err
}

func (p pinned) stackConfig(t *testing.T, set map[string]string) (c config) {
	t.Helper()
	args := []string{"stack", "config"}
	for _, file := range p.Files[:len(p.Files)-2] {
		args = append(args, "-c", file.Name)
	}
	out, err := client(t, "DOCKER", p.save(t), set, args...)
	if err == nil {
		err = yaml.Unmarshal(out, &c)
	}
	if err != nil {
		t.Fatalf("%v for\n%s", err, p.Files[0].Data)
	}
	return c
}

func TestDockerComposeAgreesOnSamples(t *testing.T) {
	forEachSample(t, func(t *testing.T, s sample) {
		if c, err := composeConfig(t, s); err == nil && c.counts() != s.want || err != nil && s.want != "refused" {
			t.Errorf("docker compose gives %q, %v; want %s", c.counts(), err, s.want)
		}
	})
}

func TestDockerStackRunsWhatComposeWould(t *testing.T) {
	forEachSample(t, func(t *testing.T, s sample) {
		if !s.isWritten {
			return
		}
		want, err := composeConfig(t, s)
		if err != nil {
			t.Fatal(err)
		}
		exported := map[string]string{"PASSWORD": "hunter2"}
		maps.Copy(exported, s.set)
		got := s.pin(t).stackConfig(t, exported)
		if got.counts() != s.want {
			t.Errorf("docker stack gives %s, want %s", got.counts(), s.want)
		}
		for name, service := range got.Services {
			if diff := gocmp.Diff(want.Services[name].Environment, service.Environment); diff != "" || service.Image != want.Services[name].Image {
				t.Errorf("%s has the image %s, want %s; its environment:\n%s", name, service.Image, want.Services[name].Image, diff)
			}
		}
	})
}

func TestDockerAcceptsPinnedStacks(t *testing.T) {
	example, err := os.ReadFile("../../../testdata/compose/swarm/stack.yml")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		exactStacks["swarm with an override"]:       "node.labels.berth.shop.web.",
		exactStacks["current Compose with extends"]: "node.labels.berth.shop.job.",
		"version: 3.3\nservices: {a: {image: x, environment: {A: true}, restart: no, deploy: {replicas: 2, placement: {}}}}" + fourHosts: "node.labels.berth.shop.a.",
		string(example) + "-- hosts.yaml --\nhosts: {m: {labels: {role: manager}}, 'w$1': {resources: {gpu: 1}}, w2: {}}":                "node.hostname == w$1",
	} {
		if got := fmt.Sprint(pinFiles(t, text, berth.Request{}).stackConfig(t, nil)); !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}
