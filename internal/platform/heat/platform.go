package heat

import (
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/inventory"
)

// Platform is OpenStack Heat, on Nova.
var Platform = &platform.Platform{
	Formats: []*platform.Format{
		{Name: "Heat template", Recognise: isHeat, Precedence: platform.Likely, IsDeployment: true,
			IsDoubtful: isLooseEnvironment, TopKeys: []string{hot.VersionKey, "parameter_defaults"},
			Marks: []string{"resource_registry:"}, Extensions: []string{".env", ".template", ".hot"}},
		{Name: "OpenStack listing", Recognise: inventory.IsOpenStack, ReadInventory: inventory.ReadOpenStack,
			Marks: []string{"Hypervisor Hostname", `"nova-compute"`, `"VCPUs"`}},
	},
	Outputs:        []*platform.Output{templatesOutput},
	Read:           read,
	ChooseInFolder: chooseInFolder,
	DeploymentName: "a Heat template",
	CopiesStacks:   true,
	TakesSet:       true,
}

var templatesOutput = &platform.Output{Name: "heat", DefaultPin: platform.PinHost, Title: "Heat templates",
	Description: "Your templates, repaired where Heat would refuse them, and pinned to any hosts planned"}
