package contest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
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

	files   []string
	model   *model.Problem
	optimum *int64
	guilty  []string
}

// Optimum is the least cost, where that is known.
func (p *Problem) Optimum() *int64 { return p.optimum }

// Open reads the files of one deployment and its hosts, as berth solve does.
func Open(files []string, objective model.Objective) (*Problem, error) {
	problem, units, err := read(files)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(files[0])
	return &Problem{Name: name, Series: name, Size: len(problem.Hosts), Units: units, Objective: objective, files: files, model: problem}, nil
}

// Generate writes a spec's problem into a folder and opens it.
func Generate(spec generate.Spec, folder string) (*Problem, error) {
	made, err := generate.New(spec)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprint(made.Series, "-", spec.Size)
	file := filepath.Join(folder, name+".yaml")
	if err := os.WriteFile(file, made.YAML, 0o600); err != nil {
		return nil, err
	}
	p, err := Open([]string{file}, made.Objective)
	if err != nil {
		return nil, err
	}
	p.Name, p.Series, p.Size, p.guilty = name, made.Series, spec.Size, made.Guilty
	if made.Hidden != nil {
		p.optimum = &made.Optimum
	}
	return p, nil
}

// disk opens any name that the system can, absolute ones too.
type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

func read(files []string) (problem *model.Problem, units int, err error) {
	var diags diag.List
	loaded := load.Load(&load.Files{FS: disk{}}, load.Options{Inputs: files}, &diags)
	if !diags.HasErrors() {
		units = len(roster.Check(loaded.Problem, &diags).Units)
	}
	for _, d := range diags.Items {
		if d.Severity == model.Error {
			return nil, 0, fmt.Errorf("%s", strings.TrimPrefix(d.At.String()+": "+d.Text, ": "))
		}
	}
	if units == 0 || len(loaded.Problem.Hosts) == 0 {
		return nil, 0, fmt.Errorf("%s: a problem needs both units and hosts", strings.Join(files, ", "))
	}
	return loaded.Problem, units, nil
}
