package view

import (
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/platform"
)

// outputs are the deployable outputs of each kind of file.
var outputs = map[string][]string{
	"Juju bundle":   {"juju", "juju-script", "terraform"},
	"Compose file":  {"compose"},
	"Heat template": {"heat"},
}

// AddFile notes what a file is, and what can be written from it.
func (v *View) AddFile(name string, data []byte) {
	kind := load.Recognise(platform.NewSource(name, data))
	if kind == nil {
		return
	}
	v.Kinds[name] = kind.Name
	if len(v.Outputs) == 0 {
		v.Outputs = append(v.Outputs, outputs[kind.Name]...)
	}
}
