package kubernetes_test

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// folder is files' texts by name. running.yaml says what runs, and the others are inputs.
type folder map[string]string

type answer struct{ *berth.Result }

func (f folder) run(request berth.Request) answer {
	fsys := fstest.MapFS{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if fsys[name] = (&fstest.MapFile{Data: []byte(f[name])}); name != "running.yaml" {
			request.Inputs = append(request.Inputs, name)
		} else if request.Plan == "" {
			request.Previous = name
		}
	}
	return answer{berth.Run(context.Background(), fsys, request)}
}

func (f folder) solve() answer { return f.run(berth.Request{}) }

func (f folder) String() (text string) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		text += "-- " + name + " --\n" + f[name]
	}
	return text
}

func (a answer) hasPlan() bool { return a.Status == model.Optimal || a.Status == model.Feasible }

func (a answer) says(code string) bool {
	return slices.ContainsFunc(a.Diagnostics, func(d model.Diagnostic) bool { return d.Code == code })
}

// hosts gives each unit's node.
func (a answer) hosts() map[string]string {
	hosts := map[string]string{}
	for _, unit := range a.Plan.Units {
		hosts[unit.Name()] = unit.Host
	}
	return hosts
}

// String is what the command prints, on one line.
func (a answer) String() string {
	var text bytes.Buffer
	_ = a.WriteDiagnostics(&text, berth.Style{Verbose: true})
	_ = a.Write(&text, berth.Style{})
	return strings.Join(strings.Fields(text.String()), " ")
}
