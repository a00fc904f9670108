// Package kubernetes reads manifests, nodes and running pods as the API server,
// the controllers and kube-scheduler do, and writes manifests pinned to a plan.
package kubernetes

import (
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// Platform is Kubernetes.
var Platform = &platform.Platform{
	Formats: []*platform.Format{
		{Name: "Kubernetes node list", Recognise: isNodeList, ReadInventory: readNodes},
		{Name: "Kubernetes manifest", Recognise: isManifest, IsDeployment: true, IsDoubtful: isDoubtful, Marks: []string{"apiVersion"},
			ReadInventory: readNodes, ReadRunning: readRunning, Command: "kubectl get pods"},
	},
	Outputs:           []*platform.Output{manifestsOutput},
	Read:              read,
	DeploymentName:    "Kubernetes manifests",
	ReadsRunningAlone: true,
}

var manifestsOutput = &platform.Output{Name: "kubernetes", File: "manifests.yaml", Title: "Kubernetes manifests",
	Description: "One stream, with each workload narrowed to its planned zones or nodes", DefaultPin: platform.PinZone}

// mostNames is how many names a message lists before it counts the rest.
const mostNames = 3

// cluster is all the files, understood.
type cluster struct {
	in    *platform.Input
	diags *diag.List

	manifests []*object
	catalogue
	nodes

	workloads []*workload
	byName    map[string]*workload
	// autoscalers are by what they scale.
	autoscalers map[ref]*object
	// alone says that no manifest has a workload, so that every owner of pods is planned.
	alone bool
	podIndex

	rules []model.Rule
	// fallbacks are for the rules that are stricter than the scheduler may be.
	fallbacks map[ruleKey]*fallback
	// edits are changes to a rule that may mend a conflict, by ID.
	edits map[string][]edit
}

func read(in *platform.Input) *platform.Deployment {
	var manifests []*object
	readable := true
	for _, source := range in.Sources {
		if source == in.Running {
			continue
		}
		readable = checkRendered(source, in.Diags) && readable
		manifests = append(manifests, objectsOf(source)...)
	}
	if !readable {
		return nil
	}
	c := newCluster(in, in.Diags, manifests)
	problem := c.lower()
	c.warnOfUnplanned()
	if in.Plan != nil && in.Plan == in.Previous && in.Running == nil {
		for i := range problem.Applications { // no pod of such a plan runs yet, so every rule binds it
			problem.Applications[i].Renewed = true
		}
	}
	if in.Running != nil {
		*in.Previous = *c.runningPlan()
		if in.Plan != nil && in.Plan != in.Previous {
			adoptKeys(in.Plan, in.Previous)
		}
	}
	return &platform.Deployment{Problem: problem, Refine: c.refine, Review: c.review, OrderDependent: c.orderDependent(),
		Writers: map[*platform.Output]platform.Writer{manifestsOutput: c.write}}
}

func newCluster(in *platform.Input, diags *diag.List, manifests []*object) *cluster {
	c := &cluster{in: in, diags: diags, manifests: manifests, fallbacks: map[ruleKey]*fallback{}, edits: map[string][]edit{}}
	c.selectedKeys = map[string]bool{}
	var dump []*object
	if in.Running != nil {
		dump = objectsOf(in.Running)
	}
	c.catalogue = newCatalogue(dump, manifests, diags)
	declared := c.declare()
	c.alone = len(declared) == 0
	c.workloads = c.assignPods(declared, dump)
	c.readHosts()
	for _, w := range slices.Clone(c.workloads) {
		c.readPods(w)
	}
	c.byName = nameWorkloads(c.workloads)
	c.reviveTolerated()
	return c
}
