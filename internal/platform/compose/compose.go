// Package compose reads Rancher 1.6, Docker Swarm and current Compose files, and
// writes them back pinned to a plan.
//
// Each file is rendered, parsed and interpolated alone (document.go), and the
// files are then merged into services (services.go). rancher.go and swarm.go
// lower those to the model, once for each stack. write.go starts the way back.
package compose

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// reader is the state of one reading of a deployment.
type reader struct {
	*platform.Input
	dialect dialect
	vars    *variables
	// usesStack says that a template asked for the stack's name, so that each
	// copy has to be read anew.
	usesStack bool
	ports     int // published so far, against maxPorts
	stacks    []*stack
}

// project is the files as one stack sees them. Stacks share it where they can.
type project struct {
	documents []*document
	services  []*service
	volumes   *value
	// workloads are the services that run containers, sidekicks inside their primary.
	workloads []*workload
}

// workload is what becomes one application of each stack.
type workload struct {
	*service
	template model.Application
	// Rancher
	members []*container // the primary, then its sidekicks
	// Swarm
	constraints []constraint
	filters     []model.Rule // the constraints, lowered
	spreads     []*value
	maxPerNode  *value
	limit       int
	startFirst  *value
}

// stack is one copy of the project.
type stack struct {
	*project
	name   string
	prefix string // of its applications' names
}

func (s *stack) application(w *workload) string { return s.prefix + w.name }

// read lowers the files to the model, with one copy for each of Input.Stacks. It
// gives nil if they cannot be put together.
func read(in *platform.Input) *platform.Deployment {
	// Errors in other files must not stop this reader, so it keeps its own list.
	own := *in
	own.Diags = &diag.List{}
	defer func() { in.Diags.Add(own.Diags.Items...) }()
	r := &reader{Input: &own, vars: &variables{values: map[string]string{}, used: map[string]bool{}}}
	r.dialect = r.chooseDialect()
	if r.dialect == rancher {
		r.readQuestions()
	}
	maps.Copy(r.vars.values, in.Set)
	if !r.readStacks() {
		return nil
	}
	r.checkFlags()

	rules := &ruleSet{}
	deployment := &platform.Deployment{Review: r.review, Writers: map[*platform.Output]platform.Writer{pinnedOutput: r.write}}
	for _, s := range r.stacks {
		for _, w := range s.workloads {
			app := w.template
			app.Name, app.Stack = s.application(w), s.name
			if r.dialect == rancher {
				app.Labels = platform.MergeMaps(app.Labels, w.members[0].automaticLabels(s))
			}
			deployment.Problem.Applications = append(deployment.Problem.Applications, app)
		}
	}
	if r.dialect == rancher {
		r.lowerRancher(rules)
	} else {
		r.lowerSwarm(rules)
	}
	deployment.Problem.Rules, deployment.Problem.Hosts = rules.finish(), r.Inventory.Hosts
	return deployment
}

func (r *reader) readStacks() bool {
	names := r.Stacks
	if len(names) == 0 {
		names = []string{r.FolderName(r.Sources[0].Name)}
	}
	var shared *project
	services, folded := 0, map[string]string{}
	for _, name := range names {
		if shared == nil || r.usesStack {
			if shared = r.readProject(name); shared == nil {
				return false
			}
		}
		if services += len(shared.services); services > limit.Units {
			r.Diags.Errorf(model.Position{File: r.Sources[0].Name}, limit.Code, "the stacks have more than %d services in all", limit.Units)
			return false
		}
		if other, taken := folded[strings.ToLower(name)]; taken && r.dialect == rancher {
			r.Diags.Errorf(model.Position{}, "usage", "--stack %s and --stack %s are one stack to Rancher, which ignores letter case", other, name)
		}
		folded[strings.ToLower(name)] = name
		s := &stack{project: shared, name: name}
		if len(r.Stacks) > 0 {
			s.prefix = name + "/"
		}
		r.stacks = append(r.stacks, s)
	}
	return true
}

// readProject gives nil if a file cannot be parsed.
func (r *reader) readProject(stackName string) *project {
	p := &project{}
	r.ports, r.vars.added = 0, 0
	for _, source := range r.Sources {
		p.documents = append(p.documents, r.readDocument(source, stackName))
	}
	if slices.Contains(p.documents, nil) {
		return nil
	}
	r.mergeServices(p, stackName)
	if r.dialect == rancher {
		r.readRancher(p)
	} else {
		r.readSwarm(p)
	}
	for _, w := range p.workloads {
		w.template.At = w.body.keyAt
		if r.PerHost && w.template.Global {
			r.Diags.Warnf(w.body.keyAt, "global-service", "%s is global, so each stack runs it on every host that it allows; --stack-per-host leaves it out", w.name)
		}
	}
	return p
}

func (r *reader) checkFlags() {
	known := slices.Sorted(maps.Keys(r.vars.used))
	for _, name := range slices.Sorted(maps.Keys(r.Set)) {
		if !r.vars.used[name] {
			r.Diags.Warnf(model.Position{}, "unused-flag", "--set %s has no effect: the files have no such variable%s", name, r.Diags.Hint(name, known))
		}
	}
	if r.Deployment != "" {
		r.Diags.Errorf(model.Position{}, "usage", "--deployment chooses among those of a juju-deployer file, and these are Compose files")
	}
}
