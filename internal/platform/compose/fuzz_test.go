package compose

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// FuzzReadAndWrite checks that whatever reads without an error is a sound
// problem, and is written back as YAML.
func FuzzReadAndWrite(f *testing.F) {
	examples, _ := filepath.Glob("../../../testdata/compose/*/*.yml")
	for _, name := range examples {
		data, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Add([]byte("{{ range until 2 }}\nw{{ . }}: {image: x, labels: ['io.rancher.scheduler.affinity:container={{ $.Stack.Name }}-w0-1']}\n{{ end }}"))
	f.Add([]byte("services: {a: &a {image: x, labels: [k=v], ports: ['1-2:3-4/udp']}, b: {<<: *a, extends: a, labels: {k: '${V:-w}'}, ports: !reset []}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		source := platform.NewSource("a.yml", data)
		if !isCompose(source) {
			return
		}
		hosts := []model.Host{{Name: "h0"}, {Name: "h1"}}
		in := &platform.Input{Sources: []*platform.Source{source}, Stacks: []string{"red"}, PerHost: true, Diags: &diag.List{}, Inventory: platform.Inventory{Hosts: hosts},
			Open:     func(string) (*platform.Source, error) { return nil, fs.ErrNotExist },
			ReadFile: func(string, int) ([]byte, error) { return nil, fs.ErrNotExist },
			AbsPath:  func(name string) string { return path.Join("/srv", name) }, FolderName: func(string) string { return "shop" }}
		deployment := read(in)
		if in.Diags.HasErrors() {
			return
		}
		problem, plan := deployment.Problem, &model.Plan{}
		problem.Hosts = hosts
		roster.Check(&problem, in.Diags)
		for _, d := range in.Diags.Items {
			if d.Severity == model.Error && d.Code != "limit" {
				t.Fatalf("the problem is unsound: %s", d.Text)
			}
		}
		for _, app := range problem.Applications {
			for i := range min(app.Units, 3) {
				plan.Units = append(plan.Units, model.Unit{Application: app.Name, Key: strconv.Itoa(i), Slot: i, Host: hosts[i%2].Name})
			}
		}
		deployment.Review(&problem, plan, in.Diags)
		for _, file := range deployment.Writers[pinnedOutput](&problem, plan, in.Diags) {
			if written := platform.NewSource(file.Name, file.Data); strings.HasPrefix(file.Name, "red/") && written.Syntax != nil {
				t.Fatalf("%s in\n%s", written.Syntax.Text, file.Data)
			}
		}
	})
}

// FuzzInterpolate checks that no text breaks any dialect, and that escaping undoes it.
func FuzzInterpolate(f *testing.F) {
	f.Add("a$$b ${A:-${B:+c}} $A ${C?no} $")
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range []dialect{rancher, swarm, current} {
			from, vars := &origin{dialect: d}, &variables{values: map[string]string{"A": "$B"}}
			meant := from.expandWith(vars, text)
			if respelt := from.respell(vars, text, func(name string) string { return "${" + name + "}" }); d == current && !strings.Contains(text, "?") {
				if got := (&origin{dialect: swarm}).expandWith(vars, respelt); got != meant {
					t.Fatalf("%q means %q, but respelt as %q it means %q", text, meant, respelt, got)
				}
			}
			if got := from.expandWith(vars, literal(text)); got != text {
				t.Fatalf("%q came back as %q", text, got)
			}
		}
	})
}

// FuzzDotenv checks that no .env file breaks the reader or outgrows its limit.
func FuzzDotenv(f *testing.F) {
	f.Add([]byte("A=1\nexport B=\"$A${C:-2}\n\" # c\nD='$A'\nE=$B$B"))
	f.Fuzz(func(t *testing.T, data []byte) {
		in := &platform.Input{Diags: &diag.List{}, ReadFile: func(string, int) ([]byte, error) { return data, nil }}
		for name, text := range withDotenv(in, &variables{}, map[string]bool{}, dotenvName).values {
			if len(text) > maxExpansion {
				t.Fatalf("%s has %d bytes", name, len(text))
			}
		}
	})
}

func FuzzPort(f *testing.F) {
	f.Add("[::1]:80-81:90-91/udp")
	f.Fuzz(func(t *testing.T, text string) {
		if spec, err := parsePort(text); err == nil && (spec.published.first > spec.published.last || spec.published.last > 65535 || spec.protocol == "") {
			t.Fatalf("%q gave %+v", text, spec)
		}
	})
}

func FuzzConstraint(f *testing.F) {
	f.Add(" node.labels.a!= b c")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseConstraint(text)
		if err != nil {
			return
		}
		again, err := parseConstraint(c.key + map[bool]string{true: " != ", false: " == "}[c.negated] + c.value)
		if again.text = c.text; err != nil || again != c {
			t.Fatalf("%q gave %+v, and then %+v, %v", text, c, again, err)
		}
	})
}
