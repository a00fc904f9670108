package compose

import (
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
)

// Platform is Rancher 1.6, Docker Swarm and current Compose, which share a file format.
var Platform = &platform.Platform{
	Formats: []*platform.Format{
		{Name: "Compose file", Recognise: isCompose, Precedence: platform.Guess, IsDeployment: true, IsDoubtful: isDoubtful,
			TopKeys: []string{"services"}, Extensions: []string{".tpl"}},
		{Name: "Swarm nodes", Recognise: inventory.IsDocker, ReadInventory: inventory.ReadDocker, Marks: []string{`"NanoCPUs"`}},
		{Name: "Swarm tasks", Recognise: isTasks, ReadRunning: readTasks, Command: "docker stack ps --format json", Marks: []string{`"DesiredState"`}},
		{Name: "Swarm services", Recognise: isServices, Marks: []string{`"TaskTemplate"`}},
		{Name: "Rancher hosts", Recognise: inventory.IsRancher, ReadInventory: inventory.ReadRancher, Marks: []string{`"agentState"`}},
	},
	Outputs:        []*platform.Output{pinnedOutput},
	Read:           read,
	DeploymentName: "a Rancher or Swarm stack",
	CopiesStacks:   true,
	TakesSet:       true,
	Dialects:       []string{rancher.String(), swarm.String(), current.String()},
	ChooseInFolder: chooseInFolder,
}

var pinnedOutput = &platform.Output{Name: "compose", Title: "Pinned Compose files",
	Description: "Your files, tied to this plan, and a script that labels the hosts"}
