package bridge

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/report"
)

// csvOutput is the one report that JavaScript gets as a file.
var csvOutput = &platform.Output{Name: report.CSV, File: "plan.csv", Title: "Table (CSV)",
	Description: "A row for each unit, with its host, zone and machine"}

// Outputs lists the values of the option `output`.
func Outputs() []*platform.Output { return append([]*platform.Output{csvOutput}, load.Outputs()...) }

func findOutput(name string) *platform.Output {
	all := Outputs()
	if at := slices.IndexFunc(all, func(output *platform.Output) bool { return output.Name == name }); at >= 0 {
		return all[at]
	}
	return nil
}

type outputFile struct {
	Name       string `json:"name"`
	Text       string `json:"text"`
	Executable bool   `json:"executable"`
}

// outputFiles gives what was written. Only an output, which may be nil, names a lone file.
func outputFiles(result *berth.Result, output *platform.Output) []outputFile {
	files, loneName := []outputFile{}, ""
	if output != nil {
		loneName = output.File
	}
	if output == csvOutput && (result.Plan != nil || result.Waves != nil) {
		files = append(files, outputFile{Name: loneName, Text: written(result, report.CSV)})
	}
	for _, file := range result.Files {
		files = append(files, outputFile{cmp.Or(file.Name, loneName), string(file.Data), file.Executable})
	}
	return files
}
