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
			TopKeys: []string{hot.VersionKey, "parameter_defaults"}},
		{Name: "OpenStack listing", Recognise: inventory.IsOpenStack, ReadInventory: inventory.ReadOpenStack},
	},
	Outputs:        []*platform.Output{templatesOutput},
	Read:           read,
	DeploymentName: "a Heat template",
	CopiesStacks:   true,
	TakesSet:       true,
}

var templatesOutput = &platform.Output{Name: "heat", DefaultPin: platform.PinHost, Title: "Heat templates",
	Description: "Your templates, repaired where Heat would refuse them, and pinned to any hosts planned"}
