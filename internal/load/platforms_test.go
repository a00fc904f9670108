package load_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/model"
)

func TestDescriptorsAreComplete(t *testing.T) {
	names := slices.Clone(report.Formats)
	for _, p := range load.Platforms {
		for _, output := range p.Outputs {
			if slices.Contains(names, output.Name) || output.Title == "" || output.Description == "" || p.DeploymentName == "" {
				t.Errorf("the output %s is taken, or lacks its words", output.Name)
			}
			names = append(names, output.Name)
		}
		for _, format := range p.Formats {
			if format.IsDeployment && p.Read == nil || (format.ReadRunning == nil) != (format.Command == "") {
				t.Errorf("%s lacks a reader, or the command that prints it", format.Name)
			}
		}
	}
}

// registerToy adds a platform whose files are known by their first word, and
// gives what its reader last saw.
func registerToy(t *testing.T) (saw *string) {
	saw = new(string)
	startsWith := func(word string) func(*platform.Source) bool {
		return func(source *platform.Source) bool { return strings.HasPrefix(source.Text, word) }
	}
	namesOf := func(sources ...*platform.Source) (names []string) {
		for _, source := range sources {
			if source != nil {
				names = append(names, source.Name)
			}
		}
		return names
	}
	toy := &platform.Platform{
		Formats: []*platform.Format{
			{Name: "manifest", Recognise: startsWith("manifest"), IsDeployment: true},
			{Name: "sheet", Recognise: startsWith("sheet"), Extensions: []string{".sheet"},
				ReadInventory: func([]*platform.Source, *diag.List) platform.Inventory {
					return platform.Inventory{Hosts: []model.Host{{Name: "n"}}}
				}},
			{Name: "task listing", Recognise: startsWith("tasks"), Command: "toy ps",
				ReadRunning: func(*platform.Source, *platform.Input) *model.Plan {
					return &model.Plan{Units: []model.Unit{{Application: "web", Key: "0", Host: "n"}}}
				}},
		},
		Read: func(in *platform.Input) *platform.Deployment {
			*saw = fmt.Sprint(namesOf(in.Sources...), in.Folders, namesOf(in.Listings...), namesOf(in.Running), len(in.Inventory.Hosts))
			return &platform.Deployment{}
		},
		ReadsRunningAlone: true,
		ChooseInFolder: func(found []*platform.Source, unread []string, in *platform.Input) []*platform.Source {
			if want := []string{"site/extra.env", "site/sub/"}; !slices.Equal(unread, want) {
				t.Errorf("unread are %q, want %q", unread, want)
			}
			extra, _ := in.Open(unread[0])
			slices.Reverse(found)
			return append(found, extra)
		},
	}
	before := load.Platforms
	load.Platforms = append(slices.Clip(before), toy)
	t.Cleanup(func() { load.Platforms = before })
	return saw
}

func TestOneDescriptorAddsAPlatform(t *testing.T) {
	saw, fsys := registerToy(t), fstest.MapFS{}
	for name, text := range map[string]string{
		"site/a.yaml": "manifest: 1\nrules: []", "site/b.yaml": "manifest", "site/hosts.sheet": "sheet: [", "site/extra.env": "", "site/sub/c.yaml": "other: 1",
		"last.yaml": "manifest", "tasks.json": "tasks", "status.yaml": texts["status.yaml"], "native.yaml": "berth: 1\napplications: {web: {}}",
	} {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	for _, c := range []struct{ inputs, previous, want string }{
		{"site last.yaml", "", "[site/b.yaml site/a.yaml site/extra.env last.yaml] [site] [site/hosts.sheet] [] 1"},
		{"site/a.yaml site/b.yaml", "tasks.json", "[site/a.yaml site/b.yaml] [] [] [tasks.json] 0"},
		{"site/hosts.sheet", "tasks.json", "[] [] [site/hosts.sheet] [tasks.json] 1"},
		{"last.yaml", "status.yaml", "[last.yaml] [] [] [] 1"},
		{"native.yaml site/hosts.sheet", "tasks.json", ""},
	} {
		*saw = ""
		var diags diag.List
		loaded := load.Load(&load.Files{FS: fsys}, load.Options{Inputs: strings.Fields(c.inputs), Previous: c.previous}, &diags)
		if *saw != c.want || len(diags.Items) > 0 || !loaded.HasDeployment || (loaded.Problem.Previous == nil) != (c.previous == "") {
			t.Errorf("%+v: the reader saw %q, with %v", c, *saw, diags.Items)
		}
	}
}
