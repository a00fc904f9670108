// Package heat reads OpenStack Heat templates and writes them back mended and pinned.
//
// Package hot expands the templates into resources, package nova lowers their
// servers to the model, package misuse finds what would fail halfway through
// creating the stack, and package rewrite writes the files.
package heat

import (
	"path"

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
	files := &hot.Files{Open: in.Open, ReadFile: in.ReadFile, Mend: in.Output == templatesOutput, Diags: in.Diags}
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

	cloud := nova.NewCloud(in)
	deployment := &platform.Deployment{Retired: true, Problem: model.Problem{Hosts: cloud.Hosts}}
	var all stacks
	for _, config.Name = range names {
		config.Removals = removals(config, in)
		tree := hot.Expand(config)
		servers := nova.Lower(tree, cloud, in, config.Name)
		misuse.Find(tree).Report(files.Mend, in.Diags)
		tree.CheckSet()
		checkDefaultLimits(tree, in.Diags)
		checkUnreferenced(unreferenced, tree, in.Diags)
		deployment.Problem.Applications = append(deployment.Problem.Applications, servers.Problem.Applications...)
		deployment.Problem.Rules = append(deployment.Problem.Rules, servers.Problem.Rules...)
		all = append(all, stack{config, servers})
	}
	cloud.ReleaseRunning(in)
	deployment.Refine, deployment.Review = avoidVacatedHosts(in), all.review
	deployment.Writers = map[*platform.Output]platform.Writer{templatesOutput: all.writer(in)}
	return deployment
}

type stack struct {
	config  hot.Config
	servers *nova.Stack
}

type stacks []stack

// hostsByUnit gives the host of each placed unit.
func hostsByUnit(problem *model.Problem, plan *model.Plan) map[string]*model.Host {
	hosts, hostOf := make(map[string]*model.Host, len(problem.Hosts)), make(map[string]*model.Host, len(plan.Units))
	for i := range problem.Hosts {
		hosts[problem.Hosts[i].Name] = &problem.Hosts[i]
	}
	for _, unit := range plan.Units {
		hostOf[unit.Name()] = hosts[unit.Host]
	}
	return hostOf
}

func (all stacks) review(problem *model.Problem, plan *model.Plan, diags *diag.List) {
	hostOf := hostsByUnit(problem, plan)
	for _, s := range all {
		s.servers.Review(hostOf, diags)
	}
}

// writer puts each stack of --stack in a folder of its name.
func (all stacks) writer(in *platform.Input) platform.Writer {
	return func(problem *model.Problem, plan *model.Plan, diags *diag.List) (files []platform.File) {
		if in.Pin != platform.PinNone && len(problem.Hosts) == 0 && len(plan.Units) > 0 {
			diags.Errorf(nowhere, "usage", "there are no hosts to pin servers to; give an inventory, or --pin none to mend the templates only")
			return nil
		}
		hostOf, pending := hostsByUnit(problem, plan), map[string]bool{}
		for _, unit := range plan.Pending {
			pending[unit.Name()] = true
		}
		for _, s := range all {
			for _, file := range rewrite.Write(s.config, s.servers.Target(hostOf, pending, plan.Steps, diags), diags) {
				file.Name = path.Join(s.config.Name, file.Name)
				files = append(files, file)
			}
		}
		return files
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
