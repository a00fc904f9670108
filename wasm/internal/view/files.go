package view

import (
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/platform"
)

// AddFile notes what a file is, and what can be written from it.
func (v *View) AddFile(name string, data []byte) {
	format := load.Recognise(platform.NewSource(name, data))
	if format == nil {
		return
	}
	v.Kinds[name] = format.Name
	if format.IsDeployment && len(v.Outputs) == 0 {
		for _, output := range load.PlatformOf(format).Outputs {
			v.Outputs = append(v.Outputs, output.Name)
		}
	}
}
