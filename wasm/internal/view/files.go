package view

import (
	"slices"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/platform"
)

// File says what one of the page's files is, and whether it counted.
type File struct {
	Name string `json:"name"`
	// Kind is empty for a file of no known format.
	Kind string `json:"kind"`
	Read bool   `json:"read"`
	// PlacesUnits says that it could serve as --previous or --plan.
	PlacesUnits bool `json:"placesUnits"`
	// ListsHosts says that it could serve as an inventory.
	ListsHosts bool `json:"listsHosts"`
}

// AddFile notes what a file is, and what can be written from it.
func (v *View) AddFile(name string, data []byte, result *berth.Result) {
	file := File{Name: name, Read: slices.Contains(result.Read, name) && !slices.Contains(result.LeftOut, name)}
	if format := load.Recognise(platform.NewSource(name, data)); format != nil {
		file.Kind, file.PlacesUnits = format.Name, format.ReadRunning != nil || format.Name == "plan"
		file.ListsHosts = format.ReadInventory != nil && !format.IsDeployment
		if format.IsDeployment && file.Read && len(v.Outputs) == 0 {
			for _, output := range load.PlatformOf(format).Outputs {
				v.Outputs = append(v.Outputs, output.Name)
			}
		}
	}
	v.Files = append(v.Files, file)
}
