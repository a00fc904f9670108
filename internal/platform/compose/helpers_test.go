package compose_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// swarmNodes is what NODES abbreviates: a small manager, a large worker and an arm worker.
var swarmNodes = node("m", "manager", "x86_64", 2) + node("big", "worker", "x86_64", 8) + node("arm", "worker", "aarch64", 4)

// node is a line of docker node inspect. Its id is id-NAME, and it has 8G.
func node(name, role, arch string, cores int) string {
	return fmt.Sprintf(`{"ID": "id-%s", "Spec": {"Role": %q, "Availability": "active"}, "Status": {"State": "ready"}, "Description": {"Hostname": %[1]q, `+
		`"Platform": {"OS": "linux", "Architecture": %[3]q}, "Resources": {"NanoCPUs": %[4]d000000000, "MemoryBytes": 8589934592}}}`+"\n", name, role, arch, cores)
}

// run answers a request about files in a folder called shop.
func run(t *testing.T, text string, request berth.Request) pinned {
	t.Helper()
	fsys, names := files(text)
	request.Inputs, request.Dir = append(request.Inputs, names...), "/srv/shop"
	return pinned{berth.Run(t.Context(), fsys, request), fsys}
}

// says gives the text of the first diagnostic with a code, or "".
func (p pinned) says(code string) string {
	if at := slices.IndexFunc(p.Diagnostics, func(d model.Diagnostic) bool { return d.Code == code }); at >= 0 {
		return string(p.Diagnostics[at].Severity) + ": " + p.Diagnostics[at].Text
	}
	return ""
}

// where words a plan: "a/0@h1 a/1@h2", in name order.
func (p pinned) where() string {
	if p.Plan == nil {
		return string(p.Status)
	}
	var units []string
	for _, unit := range p.Plan.Units {
		units = append(units, unit.Name()+"@"+unit.Host)
	}
	return strings.Join(slices.Sorted(slices.Values(units)), " ")
}

// files splits text at lines of the form "-- NAME --". What precedes the first
// is docker-compose.yml. AFF: abbreviates the prefix of Rancher's affinity labels.
func files(text string) (fsys fstest.MapFS, names []string) {
	fsys = fstest.MapFS{}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\n"), "AFF:", "io.rancher.scheduler.affinity:")
	text = strings.ReplaceAll(text, "NODES", "-- nodes.json --\n"+swarmNodes)
	if !strings.HasPrefix(text, "-- ") {
		text = "-- docker-compose.yml --\n" + text
	}
	for _, part := range strings.Split("\n"+text, "\n-- ")[1:] {
		name, body, _ := strings.Cut(part, " --\n")
		// A name in brackets is there to be referred to, and is no argument.
		if bare := strings.Trim(name, "()"); bare == name {
			names = append(names, name)
		}
		fsys[strings.Trim(name, "()")] = &fstest.MapFile{Data: []byte(body + "\n")}
	}
	return fsys, names
}

// read loads files in a folder called shop. Flags are NAME=VALUE for --set,
// --dialect=NAME, a FOLDER/ to give after the files, or a stack's name.
func read(text string, flags ...string) (*model.Problem, []model.Diagnostic) {
	fsys, names := files(text)
	options := load.Options{Inputs: names}
	options.Reader.Set = map[string]string{}
	for _, flag := range flags {
		if strings.HasSuffix(flag, "/") {
			options.Inputs = append(options.Inputs, flag)
		} else if name, value, isSet := strings.Cut(flag, "="); name == "--dialect" {
			options.Reader.Dialect = value
		} else if isSet {
			options.Reader.Set[name] = value
		} else {
			options.Reader.Stacks = append(options.Reader.Stacks, flag)
		}
	}
	var diags diag.List
	return load.Load(&load.Files{FS: fsys, Root: "/srv/shop"}, options, &diags).Problem, diags.Items
}

// summary words the applications and rules, the rules from their fields alone.
func summary(problem *model.Problem) (lines []string) {
	for _, app := range problem.Applications {
		line := fmt.Sprintf("%s x%d", app.Name, app.Units)
		if app.Global {
			line = app.Name + " global"
		} else if app.Resident {
			line = app.Name + " resident"
		}
		for _, resource := range slices.Sorted(maps.Keys(app.Needs)) {
			line += " " + resource + "=" + app.Needs[resource].Format(resource)
		}
		for _, port := range app.Ports {
			line += fmt.Sprintf(" %s:%d/%s", port.Address, port.Number, port.Protocol)
		}
		lines = append(lines, line)
	}
	for _, rule := range problem.Rules {
		rule.Text = ""
		lines = append(lines, phrase.Rule(&rule))
	}
	return lines
}

// reading is a case of what some files mean.
type reading struct {
	name, files, flags string
	want               []string // the summary; nil is not checked
	// says has each diagnostic as "SEVERITY CODE LINE PART OF ITS TEXT".
	says []string
}

func checkReadings(t *testing.T, cases []reading) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			problem, diags := read(c.files, strings.Fields(c.flags)...)
			if diff := cmp.Diff(c.want, summary(problem)); c.want != nil && diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			for _, want := range c.says {
				parts := strings.SplitN(want+" ", " ", 4)
				at := slices.IndexFunc(diags, func(d model.Diagnostic) bool {
					return string(d.Severity) == parts[0] && d.Code == parts[1] && fmt.Sprint(d.At.Line) == parts[2] && strings.Contains(d.Text, strings.TrimSpace(parts[3]))
				})
				if at < 0 {
					t.Errorf("missing: %s", want)
				} else {
					diags = slices.Delete(diags, at, at+1)
				}
			}
			for _, d := range diags {
				t.Errorf("unexpected: %s %s %s %s", d.Severity, d.Code, d.At, d.Text)
			}
		})
	}
}

func lines(text ...string) []string { return text }
