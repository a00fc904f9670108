// Package heat reads OpenStack Heat templates and writes them back mended and pinned.
//
// Package hot expands the templates into resources, package nova lowers their
// servers to the model, package misuse finds what would fail halfway through
// creating the stack, and package rewrite writes the files.
package heat

import (
	"path"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/misuse"
	"github.com/berth-planner/berth/internal/platform/heat/nova"
	"github.com/berth-planner/berth/internal/platform/heat/rewrite"
	"github.com/berth-planner/berth/model"
)

// read lowers a template, with its environment files, to the model. It gives
// nil when there is no template that it can read.
func read(in *platform.Input) *platform.Deployment {
	files := &hot.Files{Open: in.Open, Mend: in.Output == templatesOutput, Diags: in.Diags}
	config, unreferenced := classifySources(in.Sources, files)
	if config.Root == nil {
		return nil
	}
	config.Set = in.Set
	names := in.Stacks
	if len(names) == 0 {
		names = []string{""}
	}
	checkRetiredStacks(in)

	deployment := &platform.Deployment{Retired: true}
	var stacks []hot.Config
	for _, config.Name = range names {
		config.Removals = removals(config, in.Retire, in.Diags)
		tree := hot.Expand(config)
		part := nova.Lower(tree, in, config.Name)
		misuse.Find(tree).Report(files.Mend, in.Diags)
		tree.CheckSet()
		checkDefaultLimits(tree, in.Diags)
		checkUnreferenced(unreferenced, tree, in.Diags)
		deployment.Problem.Applications = append(deployment.Problem.Applications, part.Applications...)
		deployment.Problem.Rules = append(deployment.Problem.Rules, part.Rules...)
		stacks = append(stacks, config)
	}
	deployment.Writers = map[*platform.Output]platform.Writer{templatesOutput: writer(stacks, in.Pin)}
	return deployment
}

// writer puts each stack of --stack in a folder of its name.
func writer(stacks []hot.Config, pin platform.Pin) platform.Writer {
	return func(problem *model.Problem, plan *model.Plan, diags *diag.List) []platform.File {
		zones := nova.Pins(problem, plan, pin, diags)
		var all []platform.File
		for _, config := range stacks {
			own := map[string]string{}
			for unit, zone := range zones {
				if unit, ok := strings.CutPrefix(unit, nova.Prefix(config.Name)); ok {
					own[unit] = zone
				}
			}
			for _, file := range rewrite.Write(config, own, diags) {
				file.Name = path.Join(config.Name, file.Name)
				all = append(all, file)
			}
		}
		return all
	}
}

// checkDefaultLimits warns of a stack that Heat refuses as it is shipped.
func checkDefaultLimits(tree *hot.Tree, diags *diag.List) {
	const mostResources = 1000
	if len(tree.Resources) > mostResources {
		diags.Warnf(tree.Resources[mostResources].At, "heat-limit",
			"the stack has %d resources, and Heat refuses more than %d unless max_resources_per_stack is raised", len(tree.Resources), mostResources)
	}
	tree.CheckDepth(diags)
}
