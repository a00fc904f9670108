package contest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/bench/internal/public"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/outfile"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// Problem is some files, read and found sound.
type Problem struct {
	Name string
	// Series is equal for problems that differ only in Size.
	Series      string
	Size, Units int
	Objective   model.Objective

	request berth.Request
	model   *model.Problem
	hasPlan bool
	optimum *int64
	guilty  []string
}

// Optimum is the least cost, where that is known.
func (p *Problem) Optimum() *int64 { return p.optimum }

// Open reads the files of one deployment and its hosts, as berth solve does.
func Open(files []string, objective model.Objective) (*Problem, error) {
	return open(berth.Request{Inputs: files, Objectives: []model.Objective{objective}})
}

func open(request berth.Request) (*Problem, error) {
	problem, units, err := read(request)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(request.Inputs[0])
	return &Problem{Name: name, Series: name, Size: len(problem.Hosts), Units: units, Objective: request.Objectives[0], request: request, model: problem}, nil
}

// save writes a native file and any previous plan into a folder, and opens them.
func save(folder, name string, text []byte, previous *model.Plan, request berth.Request) (*Problem, error) {
	request.Inputs = []string{filepath.Join(folder, name+".yaml")}
	err := os.WriteFile(request.Inputs[0], text, 0o600)
	if previous != nil {
		request.Previous = filepath.Join(folder, name+".json")
		err = errors.Join(err, outfile.Write(request.Previous, false, func(w io.Writer) error { return WritePlan(w, previous) }))
	}
	if err != nil {
		return nil, err
	}
	p, err := open(request)
	if err == nil {
		p.Name, p.Series = name, name
	}
	return p, err
}

// WritePlan writes as much of a plan as --previous needs.
func WritePlan(w io.Writer, plan *model.Plan) error {
	units := make(map[string]map[string]string, len(plan.Units))
	for _, unit := range plan.Units {
		units[unit.Name()] = map[string]string{"host": unit.Host}
	}
	return json.NewEncoder(w).Encode(map[string]any{"version": 1, "units": units})
}

// Generate writes a spec's problem into a folder and opens it.
func Generate(spec generate.Spec, folder string) (*Problem, error) {
	made, err := generate.New(spec)
	if err != nil {
		return nil, err
	}
	request := berth.Request{Objectives: []model.Objective{made.Objective}, MaxMoves: made.MaxMoves}
	if made.Then != "" {
		request.Objectives = append(request.Objectives, made.Then)
	}

	p, err := save(folder, fmt.Sprint(made.Series, "-", spec.Size), made.YAML, made.Previous, request)
	if err != nil {
		return nil, err
	}
	p.Series, p.Size, p.guilty, p.hasPlan = made.Series, spec.Size, made.Guilty, made.Hidden != nil
	if p.hasPlan && !made.Open {
		p.optimum = &made.Optimum
	}
	return p, nil
}

// Import writes the instances in a file of a public set into a folder, and opens them.
func Import(format, file, folder string) (problems []*Problem, err error) {
	instances, err := public.Read(format, file)
	if err == nil {
		// Files of one name may come from several folders.
		folder, err = os.MkdirTemp(folder, "")
	}
	for i := 0; i < len(instances) && err == nil; i++ {
		var p *Problem
		p, err = save(folder, instances[i].Name, instances[i].YAML, instances[i].Previous, berth.Request{Objectives: []model.Objective{instances[i].Objective}})
		problems = append(problems, p)
	}
	return problems, err
}

// disk opens any name that the system can, absolute ones too.
type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

func read(request berth.Request) (problem *model.Problem, units int, err error) {
	var diags diag.List
	loaded := load.Load(&load.Files{FS: disk{}}, load.Options{Inputs: request.Inputs, Previous: request.Previous, MaxMoves: request.MaxMoves}, &diags)
	if !diags.HasErrors() {
		units = len(roster.Check(loaded.Problem, &diags).Units)
	}
	for _, d := range diags.Items {
		if d.Severity == model.Error {
			return nil, 0, fmt.Errorf("%s", strings.TrimPrefix(d.At.String()+": "+d.Text, ": "))
		}
	}
	if units == 0 || len(loaded.Problem.Hosts) == 0 {
		return nil, 0, fmt.Errorf("%s: a problem needs both units and hosts", strings.Join(request.Inputs, ", "))
	}
	return loaded.Problem, units, nil
}
