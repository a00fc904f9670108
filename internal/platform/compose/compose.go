// Package compose reads Rancher 1.6, Docker Swarm and current Compose files, and
// writes them back pinned to a plan.
//
// Each file is rendered, parsed and interpolated alone (document.go), and a folder's
// files are then merged into a project (services.go). rancher.go and swarm.go read
// its services, which are lowered to the model once for each stack. write.go starts
// the way back.
package compose

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// cluster is every stack that shares the hosts.
type cluster struct {
	*platform.Input
	onRancher bool
	stacks    []*stack
	// outside are the services that run on the swarm and are in none of the files.
	outside []*workload
	// guessed are those of them whose nodes no listing shows.
	guessed []string
	// uncounted holds, by host, the running services whose reservations no file shows.
	uncounted map[string]map[string]bool
}

// stack is one copy of a project.
type stack struct {
	*project
	name   string
	prefix string // of its applications' names
	runsAs string // its name in a listing of tasks
}

func (s *stack) application(w *workload) string { return s.prefix + w.name }

// project is the files as one stack sees them. Stacks share it where they can.
type project struct {
	*origin
	documents []*document
	services  []*service
	// sections are the merged volumes, networks, secrets and configs.
	sections yamlnode.Tree
	// workloads are the services that run containers, sidekicks inside their primary.
	workloads []*workload

	// uses has each value with a dollar sign, by the place where it was parsed.
	uses map[model.Position]*use
	// used are the variables that the files ask for.
	used map[string]bool
	// dirs gives the folder that each file's relative paths start from.
	dirs map[string]string
	// usesStack says that the files asked for the stack's name, so that each
	// copy has to be read anew.
	usesStack bool
}

// reader is the state of one reading of a project.
type reader struct {
	*platform.Input
	*project
	stackName string
	// qualifier goes before a service's name in rules, unless other stacks share them.
	qualifier string
	vars      *variables
	unsetVariables
	ports    int // published so far, against maxPorts
	expanded int // bytes that variables have added, against maxExpansion
}

// workload is what becomes one application of each stack.
type workload struct {
	*service
	template model.Application
	// localVolumes hold data on the host where a unit runs.
	localVolumes []yamlnode.Tree
	// Rancher
	members []*container // the primary, then its sidekicks
	// Swarm
	constraints []constraint
	filters     []model.Rule // the constraints, lowered
	// unsaid are host rules that hold though the file does not make Swarm follow them.
	unsaid     []model.Rule
	cpuLimit   model.Quantity
	cpuLimitAt model.Position
	published  []publishedPort
	spreads    []yamlnode.Tree
	limit      int // max_replicas_per_node
	limitAt    model.Position
	startFirst yamlnode.Tree
}

// read lowers the files to the model. It gives nil if they cannot be put together.
func read(in *platform.Input) *platform.Deployment {
	// Errors in other files must not stop this reader, so it keeps its own list.
	own := *in
	own.Diags = &diag.List{}
	defer func() { in.Diags.Add(own.Diags.Items...) }()
	c := &cluster{Input: &own, uncounted: map[string]map[string]bool{}}
	if !c.readStacks() {
		return nil
	}
	c.checkSet()

	deployment := &platform.Deployment{Review: c.review, Writers: map[*platform.Output]platform.Writer{pinnedOutput: c.write}}
	if in.Output == pinnedOutput {
		deployment.Refine = func(problem *model.Problem, outcome *model.Outcome) *model.Outcome {
			return c.findForcible(problem, outcome, in.Diags)
		}
	}
	problem, rules := &deployment.Problem, &ruleSet{}
	for _, s := range c.stacks {
		for _, w := range s.workloads {
			app := w.template
			app.Name, app.Stack = s.application(w), s.name
			if c.onRancher {
				app.Labels = platform.MergeMaps(app.Labels, w.members[0].automaticLabels(s))
			}
			problem.Applications = append(problem.Applications, app)
		}
	}
	if c.onRancher {
		c.lowerRancher(rules)
	} else {
		c.readRunning()
		c.checkIngress()
		c.lowerSwarm(rules)
		problem.Applications = append(problem.Applications, c.lowerOutside(rules)...)
		problem.Managers = c.managers()
		c.checkQuorum(problem.Managers)
	}
	c.lowerVolumes(rules)
	c.lowerSharedVolumes(rules)
	c.checkGlobals()
	problem.Rules, problem.Hosts = rules.finish(), c.Inventory.Hosts
	return deployment
}

// readProject gives nil if a file cannot be parsed.
func readProject(in *platform.Input, from *origin, stackName, qualifier string, set map[string]string) *project {
	r := &reader{Input: in, stackName: stackName, qualifier: qualifier, vars: &variables{values: map[string]string{}},
		project: &project{origin: from, uses: map[model.Position]*use{}, used: map[string]bool{}, dirs: map[string]string{}}}
	if r.dialect == rancher {
		r.readQuestions()
	}
	maps.Copy(r.vars.values, set)
	r.readDotenv()
	if !r.mergeFiles() {
		return nil
	}
	if r.dialect == rancher {
		r.readRancher()
	} else {
		r.readSwarm()
	}
	r.checkTemplateValues()
	for _, w := range r.workloads {
		w.template.At = w.body.KeyPos()
		if r.PerHost && w.template.Global {
			r.Diags.Warnf(w.body.KeyPos(), "global-service", "%s is global, so each stack runs it on every host that it allows; --stack-per-host leaves it out", w.name)
		}
	}
	r.usesStack = r.usesStack || r.dialect == current && r.used[projectNameVariable]
	return r.project
}

// quietly gives an input whose diagnostics go to a list of their own.
func quietly(in *platform.Input) *platform.Input {
	quiet := *in
	quiet.Diags = &diag.List{}
	return &quiet
}

// projects gives each project once, with the stacks that share it.
func (c *cluster) projects() (groups [][]*stack) {
	index := map[*project]int{}
	for _, s := range c.stacks {
		if _, known := index[s.project]; !known {
			index[s.project], groups = len(groups), append(groups, nil)
		}
		groups[index[s.project]] = append(groups[index[s.project]], s)
	}
	return groups
}

// hostRules are those that say where a workload's units may run.
func (s *stack) hostRules(w *workload) []model.Rule {
	rules := slices.Clip(w.filters)
	for _, member := range w.members {
		for _, a := range member.affinities {
			if a.by == byHostLabel {
				rules = append(rules, a.hostRule(s, w, member))
			}
		}
	}
	return rules
}

// checkGlobals warns of each global service that would have no unit at all.
func (c *cluster) checkGlobals() {
	for _, s := range c.stacks {
		for _, w := range s.workloads {
			if !w.template.Global || len(c.Inventory.Hosts) == 0 {
				continue
			}
			rules := slices.Concat(s.hostRules(w), w.unsaid)
			if !slices.ContainsFunc(c.Inventory.Hosts, func(host model.Host) bool { return allows(rules, &host) }) {
				c.Diags.Warnf(w.body.KeyPos(), "runs-nowhere", "%s is global, but runs nowhere: %s", w.title, whyNowhere(rules))
			}
		}
	}
}
