package load_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

var texts = map[string]string{
	"site/apps.yaml":    "berth: 1\napplications: {web: {}, db: {to: web/0}}\nrules: [{anti-affinity: web}, {spread: '*'}]",
	"site/HOSTS.YML":    "hosts: {a: {zone: z1, resources: {cpu: 1}}, b: {zone: z1, tags: old}, c: {zone: z2, tags: old}}",
	"site/notes.txt":    "berth: [",
	"site/.hidden.yaml": "berth: [",
	"site/sub/x.yaml":   "stages: [",
	"mixed/ci.yaml":     "stages: [test]",
	"mixed/plan.json":   `{"version": 1, "units": {"web/0": {"host": "ours"}}}`,
	"other.json":        `{"version": 1, "units": {"mail/0": {"host": "a"}}}`,
	"bundle.yaml":       "applications: {db: {charm: db, num_units: 1}}",
	"typo.yaml":         "hsots: {a: {}}",
	"empty.json":        "",
	"racks.yaml":        "hosts: {ours: {zone: native, labels: {rack: r1}}}",
	"maas.json": `[{"system_id": "1", "hostname": "ours", "status_name": "Deployed", "zone": {"name": "maas"}, "cpu_count": 4},
		{"system_id": "2", "hostname": "theirs", "status_name": "Deployed"}]`,
	"status.yaml": "model: {name: m}\nmachines: {'3': {hostname: n}}\napplications: {old: {units: {old/2: {machine: '3'}}}}",
}

func loadAll(inputs string, options load.Options) (*load.Loaded, string) {
	fsys := fstest.MapFS{}
	for name, text := range texts {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var diags diag.List
	options.Inputs = strings.Fields(inputs)
	loaded := load.Load(&load.Files{FS: fsys, Stdin: strings.NewReader("hosts: {piped: {}}")}, options, &diags)
	var said []string
	for _, item := range diags.Items {
		said = append(said, fmt.Sprintf("%s %s %s", item.Severity, item.Code, item.Text))
	}
	return loaded, strings.Join(said, "\n")
}

func hostsIn(problem *model.Problem, state model.HostState) string {
	var names []string
	for _, host := range problem.Hosts {
		if host.State == state {
			names = append(names, host.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestAFolderIsItsOwnFilesEachOnce(t *testing.T) {
	loaded, said := loadAll("./site/ site/apps.yaml -", load.Options{})
	if got := strings.Join(loaded.Read, " "); got != "- site/HOSTS.YML site/apps.yaml" || said != "" || hostsIn(loaded.Problem, model.Ready) != "piped a b c" {
		t.Errorf("read %s, and said %q", got, said)
	}
}

func TestFilesOfNoUse(t *testing.T) {
	for inputs, want := range map[string]string{
		"missing.yaml":     "error unreadable cannot read this file: file does not exist",
		"mixed/ci.yaml":    "error unrecognised",
		"mixed/plan.json":  "error unused-file this is a plan",
		"mixed":            "leaves out plan.json (a plan counts only after --previous or --plan); ci.yaml",
		"typo.yaml":        `did you mean "hosts"?`,
		"empty.json":       "warning empty-file",
		"site bundle.yaml": "error two-deployments",
	} {
		if _, said := loadAll(inputs, load.Options{}); !strings.Contains(said, want) {
			t.Errorf("%s gives %q, want %q", inputs, said, want)
		}
	}
}

func TestNativeFieldsWinAndOurMachinesAreUsable(t *testing.T) {
	for _, inputs := range []string{"racks.yaml maas.json", "maas.json racks.yaml"} {
		loaded, said := loadAll(inputs, load.Options{Previous: "mixed/plan.json"})
		if ours := loaded.Problem.Hosts[0]; ours.Zone != "native" || ours.Resources["cpu"] != 4*model.One || hostsIn(loaded.Problem, model.Down) != "theirs" || said != "" {
			t.Errorf("%s gives %+v and %q", inputs, loaded.Problem.Hosts, said)
		}
	}
}

func TestDown(t *testing.T) {
	for flag, want := range map[string]string{"a": "a", "a, c": "a c", "zone=z1": "a b", "zone=z1,zone=z2": "a b c", "zone=z1,tag=old": "b"} {
		if loaded, said := loadAll("site", load.Options{Down: []string{flag}}); hostsIn(loaded.Problem, model.Down) != want || said != "" {
			t.Errorf("--down %s takes %q and says %q, want %q", flag, hostsIn(loaded.Problem, model.Down), said, want)
		}
	}
}

func TestFlagsThatMiss(t *testing.T) {
	for want, options := range map[string]load.Options{
		"write --down zone=z2":                  {Down: []string{"z2"}},
		"different deployment: it has mail":     {Previous: "other.json"},
		"different inventory: it uses ours":     {Previous: "mixed/plan.json"},
		"error not-a-plan":                      {Previous: "bundle.yaml"},
		"error unreadable":                      {Previous: "missing.json"},
		`--overcommit cpus has no effect`:       {Reader: platform.Input{Overcommit: model.Resources{"cpus": 2000}}},
		"--set has no effect":                   {Reader: platform.Input{Set: map[string]string{"a": "b"}}},
		"--dialect has no effect":               {Reader: platform.Input{Dialect: "swarm"}},
		"--stack-per-host needs stacks":         {Reader: platform.Input{PerHost: true}},
		"--deployment chooses among those of a": {Reader: platform.Input{Deployment: "x"}},
	} {
		if _, said := loadAll("site", options); !strings.Contains(said, want) || strings.Contains(said, "\n") {
			t.Errorf("%+v gives %q, want only %q", options, said, want)
		}
	}
}

func TestALiveModelLendsItsHostsAndKeepsItsApplications(t *testing.T) {
	loaded, said := loadAll("bundle.yaml", load.Options{Previous: "status.yaml"})
	if apps := loaded.Problem.Applications; len(apps) != 2 || apps[1].Name != "old" || !apps[1].Staged || hostsIn(loaded.Problem, model.Ready) != "n" {
		t.Errorf("got %+v and %q", loaded.Problem, said)
	}
}

func TestStacksAreCopies(t *testing.T) {
	loaded, _ := loadAll("site", load.Options{Reader: platform.Input{Stacks: []string{"red", "blue"}}})
	var words []string
	for _, app := range loaded.Problem.Applications {
		if words = append(words, app.Name); app.To != nil {
			words = append(words, "→"+phrase.Placement(&app.To[0]))
		}
	}
	for _, rule := range loaded.Problem.Rules {
		words = append(words, rule.ID+"="+phrase.Selector(rule.Units))
	}
	if got, want := strings.Join(words, " "), "red/web red/db →red/web/0 blue/web blue/db →blue/web/0 rule:1=red/web rule:1=blue/web rule:2=*"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
