package heat_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

var output = load.FindOutput("heat")

// folder is files' texts by name.
type folder map[string]string

func unpack(archive *txtar.Archive) folder {
	files := folder{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// reading is what berth makes of a folder.
type reading struct {
	*load.Loaded
	diags *diag.List
}

// read loads those of stack.yaml and the usual files beside it that the folder has.
func (f folder) read(flags platform.Input) reading {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	inputs := slices.DeleteFunc([]string{"stack.yaml", "env.yaml", "env2.yaml", "hosts.yaml", "flavors.json"}, func(name string) bool { return f[name] == "" })
	r := reading{diags: &diag.List{}}
	r.Loaded = load.Load(&load.Files{FS: fsys}, load.Options{Inputs: inputs, Reader: flags}, r.diags)
	if !r.diags.HasErrors() {
		roster.Check(r.Problem, r.diags)
	}
	return r
}

func (r reading) units() []string {
	var units []string
	for _, app := range r.Problem.Applications {
		for _, member := range app.Members {
			units = append(units, app.Name+"/"+member.Key)
		}
	}
	return units
}

func (r reading) codes() []string {
	codes := map[string]bool{}
	for _, item := range r.diags.Items {
		codes[item.Code] = true
	}
	return slices.Sorted(maps.Keys(codes))
}

func (r reading) said() string {
	var said strings.Builder
	for _, item := range r.diags.Items {
		fmt.Fprintf(&said, "%s %s %s:%d %s\n", item.Severity, item.Code, item.At.File, item.At.Line, item.Text)
	}
	return said.String()
}

var notInHostName = regexp.MustCompile(`\W`)

// hostOf gives each unit a host of its own, the same in every plan.
func hostOf(unit string) string { return "h-" + notInHostName.ReplaceAllString(unit, "-") }

// write runs -o heat on a plan that has each unit on hostOf it, in zone z.
func (f folder) write(t testing.TB, flags platform.Input) (folder, reading) {
	t.Helper()
	flags.Output = output
	r := f.read(flags)
	if r.diags.HasErrors() {
		return nil, r
	}
	problem, plan := &model.Problem{}, &model.Plan{}
	for _, unit := range r.units() {
		slash := strings.LastIndex(unit, "/")
		problem.Hosts = append(problem.Hosts, model.Host{Name: hostOf(unit), Zone: "z"})
		plan.Units = append(plan.Units, model.Unit{Application: unit[:slash], Key: unit[slash+1:], Host: hostOf(unit)})
	}
	written := folder{}
	for _, file := range r.Writers[output](problem, plan, r.diags) {
		written[file.Name] = string(file.Data)
	}
	return written, r
}
