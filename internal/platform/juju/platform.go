package juju

import (
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// Platform is Juju, on MAAS.
var Platform = &platform.Platform{
	Formats: []*platform.Format{
		{Name: "Juju bundle", Recognise: isBundle, Precedence: platform.Guess, IsDeployment: true,
			IsDoubtful: isDoubtful, TopKeys: []string{"applications", "services", "machines", "relations"}, Marks: []string{"num_units"}},
		{Name: "Juju status", Recognise: isStatus, ReadInventory: statusInventory, ReadRunning: statusPlan, Command: "juju status",
			Marks: []string{"juju-status"}},
		{Name: "MAAS machines", Recognise: inventory.IsMAAS, ReadInventory: inventory.ReadMAAS, Marks: []string{`"system_id"`}},
	},
	Outputs:         []*platform.Output{bundleOutput, scriptOutput, terraformOutput},
	Read:            read,
	DeploymentName:  "a Juju bundle",
	TakesDeployment: true,
}

var (
	bundleOutput = &platform.Output{Name: "juju", File: "bundle.yaml", Title: "Juju bundle",
		Description: "For stock Juju: every machine declared, and a plain placement for every unit"}
	scriptOutput = &platform.Output{Name: "juju-script", File: "deploy.sh", Title: "Juju script",
		Description: "Adds exactly these hosts, and deploys the bundle on them"}
	terraformOutput = &platform.Output{Name: "terraform", File: "main.tf", Title: "Terraform",
		Description: "The machines, applications and integrations, for Juju's provider"}
)

func (b *bundle) writers() map[*platform.Output]platform.Writer {
	return map[*platform.Output]platform.Writer{
		bundleOutput: b.writer(writeBundle), scriptOutput: b.writer(writeScript), terraformOutput: b.writer(writeTerraform),
	}
}

func statusInventory(sources []*platform.Source, diags *diag.List) platform.Inventory {
	var all platform.Inventory
	for _, source := range sources {
		_, machines := readStatus(source, diags)
		all.Hosts, all.Aliases = append(all.Hosts, machines.Hosts...), platform.MergeMaps(all.Aliases, machines.Aliases)
	}
	all.InModel = all.Hosts
	return all
}

func statusPlan(source *platform.Source, in *platform.Input) *model.Plan {
	plan, _ := readStatus(source, in.Diags)
	return plan
}
