// Package load turns files and flags into one problem: it recognises each file,
// runs its reader, merges inventories and applies what the flags say.
package load

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// Options are the arguments and flags that bear on reading.
type Options struct {
	Inputs         []string
	Previous, Plan string
	Down           []string
	MaxMoves       *int
	// Reader holds the flags that readers see; Load fills in the rest of it.
	Reader platform.Input
}

// Loaded is the files, understood. It is sound only if there was no error.
type Loaded struct {
	Problem *model.Problem
	// Incomplete says that a file could not be read at all, so that names which
	// the problem lacks may well be in it.
	Incomplete bool
	// Plan is that of Options.Plan.
	Plan *model.Plan
	// Platform names the deployment's kind; it is empty when there is none.
	Platform string
	Review   func(*model.Problem, *model.Plan, *diag.List)
	Writers  map[string]platform.Writer
	// Read names the files that were used, other than as Options.Previous.
	Read []string
}

type loader struct {
	Options
	files      *Files
	diags      *diag.List
	byKind     map[*Kind][]*platform.Source
	base       *file // the deployment's first file
	incomplete bool
	used       map[string]bool
}

// Load reads everything that it can, so that all mistakes are reported at once.
func Load(files *Files, options Options, diags *diag.List) *Loaded {
	l := &loader{Options: options, files: files, diags: diags, byKind: map[*Kind][]*platform.Source{}, used: map[string]bool{}}
	files.Share(slices.Concat(options.Inputs, []string{options.Previous, options.Plan})...)
	l.classify(files.expand(options.Inputs))

	in := options.Reader
	in.Open, in.Folder, in.Diags = l.open, files.folder, diags
	plan := l.readPlans(&in)
	hosts := l.readInventories(&in)
	own := native.Read(l.byKind[nativeKind], hosts, diags)
	in.Inventory.Hosts = l.finalHosts(hosts, &in)

	deployment, ownRules := &platform.Deployment{Problem: own}, own.Rules
	deployment.Problem.Rules = nil
	loaded := &Loaded{Plan: plan}
	if l.base != nil {
		loaded.Platform = l.base.kind.Name
		if read := l.base.kind.deployment; read != nil {
			in.Sources = l.byKind[l.base.kind]
			deployment = read(&in)
		}
	}
	if deployment == nil {
		deployment, l.incomplete = &platform.Deployment{}, true
	}
	loaded.Problem = l.assemble(deployment, ownRules, &in)
	loaded.Review, loaded.Writers, loaded.Incomplete = deployment.Review, deployment.Writers, l.incomplete
	loaded.Read = slices.Sorted(maps.Keys(l.used))
	return loaded
}

// assemble adds the hosts, the native rules and the flags to a deployment.
func (l *loader) assemble(deployment *platform.Deployment, rules []model.Rule, in *platform.Input) *model.Problem {
	problem := deployment.Problem
	if len(in.Stacks) > 0 && !deployment.Copied {
		copyStacks(&problem, in.Stacks)
		// These know the deployment only under its own names.
		deployment.Review, deployment.Writers = nil, nil
	}
	problem.Rules = append(problem.Rules, qualifyRules(rules, problem.Applications, in.Stacks)...)
	if in.PerHost {
		l.isolateStacks(&problem)
	}
	if problem.Hosts == nil {
		problem.Hosts = in.Inventory.Hosts
	}
	problem.Overcommit, problem.Previous, problem.MaxMoves = in.Overcommit, in.Previous, l.MaxMoves
	if !deployment.Retired {
		problem.Retired = in.Retire
	}
	if !l.incomplete {
		l.comparePrevious(&problem)
		l.checkUnusedFlags(in)
	}
	keepOmitted(&problem)
	return &problem
}

func (l *loader) checkUnusedFlags(in *platform.Input) {
	if l.base == nil {
		return
	}
	if len(in.Set) > 0 && !l.base.kind.hasVariables {
		l.diags.Warnf(model.Position{}, "unused-flag", "--set has no effect: a %s has no variables", l.base.kind.Name)
	}
	if in.Deployment != "" && !l.base.kind.hasDeployments {
		l.diags.Errorf(model.Position{}, "usage", "--deployment chooses among those of a juju-deployer file, and there is none")
	}
}

func (l *loader) open(name string) (*platform.Source, error) {
	source, err := l.files.open(name)
	if err == nil {
		l.markUsed(l.files.get(name))
	}
	return source, err
}

// markUsed records that a file was used.
func (l *loader) markUsed(f *file) { l.used[f.source.Name] = true }
