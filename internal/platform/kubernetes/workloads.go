package kubernetes

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// workloadKind is a kind of object that makes pods.
type workloadKind struct {
	apiVersion string
	spec       *yamlnode.Shape
	// template is the path from the object to what has the pods' metadata and spec.
	template []string
	// rank says which of two workloads keeps a name that they share: the lower.
	rank int
}

var inSpec = []string{"spec", "template"}

var workloadKinds = map[string]*workloadKind{
	"Deployment": {"apps/v1", replicasShape.Extended(fields{"strategy": strategyShape,
		"revisionHistoryLimit": nil, "paused": nil, "progressDeadlineSeconds": nil}), inSpec, 0},
	"StatefulSet": {"apps/v1", replicasShape.Extended(fields{"updateStrategy": updateShape, "ordinals": record("", fields{"start": countShape}),
		"volumeClaimTemplates": yamlnode.ListOf(nil), "serviceName": nil, "podManagementPolicy": oneOf("OrderedReady", "Parallel", ""), "revisionHistoryLimit": nil,
		"persistentVolumeClaimRetentionPolicy": nil}), inSpec, 1},
	"DaemonSet": {"apps/v1", record("minReadySeconds revisionHistoryLimit",
		fields{"selector": selectorShape, "template": templateShape, "updateStrategy": updateShape}), inSpec, 2},
	"ReplicaSet":            {"apps/v1", replicasShape, inSpec, 3},
	"ReplicationController": {"v1", replicasShape.Extended(fields{"selector": labelsShape}), inSpec, 4},
	"CronJob": {"batch/v1", record("schedule timeZone startingDeadlineSeconds concurrencyPolicy successfulJobsHistoryLimit failedJobsHistoryLimit",
		fields{"suspend": flagShape, "jobTemplate": record("", fields{"metadata": metadataShape, "spec": jobShape})}),
		[]string{"spec", "jobTemplate", "spec", "template"}, 5},
	"Job": {"batch/v1", jobShape, inSpec, 6},
	"Pod": {"v1", podSpecShape, nil, 7},
}

// Labels that controllers add to pods.
const (
	hashLabel     = "pod-template-hash"
	revisionLabel = "controller-revision-hash"
	podNameLabel  = "statefulset.kubernetes.io/pod-name"
	indexLabel    = "apps.kubernetes.io/pod-index"
	jobLabel      = "job-name"
)

// workload is the pods of one owner: an application.
type workload struct {
	kind string
	// owner is the object that makes the pods, as far as their references tell.
	owner ref
	name  string
	// manifest is nil for an owner that only its pods show.
	manifest *object
	// node is set for a pod that lives and dies with that node: a static or terminating one.
	node        string
	terminating bool

	// running are its pods in the dump, those that wait for a node too.
	running []*pod
	count   int
	// members are its units if they differ or have fixed keys. Otherwise each is like typical.
	members []*pod
	byKey   map[string]*pod
	typical *pod
	// resident pods stay where they are, and renewed ones are all replaced.
	resident, renewed bool
	// grows says that its last unit is one more than it asks for, so that its rules hold for new pods.
	grows  bool
	groups []*group
}

// pod is a unit, or what each unit of a workload is like.
type pod struct {
	*placement
	// object is nil for a template.
	object *object
	key    string
	// host is empty if the pod does not run.
	host   string
	labels map[string]string
	needs  model.Resources
	ports  []model.Port
	claims []claim
	// reach has the nodes that reach each of its volumes.
	reach []nodeFilter
	group *group
}

func (w *workload) template() tree { return w.manifest.Get(workloadKinds[w.kind].template...) }

func (w *workload) isBoundToNodes() bool { return w.kind == "DaemonSet" || w.node != "" }

// waits reports whether some pod has no node yet.
func (w *workload) waits() bool {
	return slices.ContainsFunc(w.running, func(p *pod) bool { return p.host == "" })
}

// isListed reports whether the units must be told apart, and so have fixed keys.
func (w *workload) isListed() bool {
	typical := w.typical
	return !w.isBoundToNodes() && (w.kind == "StatefulSet" || slices.ContainsFunc(w.members, func(p *pod) bool {
		return p.group != typical.group || !maps.Equal(p.needs, typical.needs) || !slices.EqualFunc(p.claims, typical.claims, sameClaim)
	}))
}

func (w *workload) pod(key string) *pod { return cmp.Or(w.byKey[key], w.typical) }

func (w *workload) at() model.Position { return cmp.Or(w.manifest, w.typical.object).at() }

// declare gives the sound workloads of the manifests, bar those that another of them made.
func (c *cluster) declare() (declared []*workload) {
	given := map[ref]bool{}
	for _, o := range c.manifests {
		given[o.ref] = true
	}
	for _, o := range c.manifests {
		kind := workloadKinds[o.kind]
		generated := !o.Get("metadata", "name").Exists() && c.objects[o.ref] != nil
		if kind == nil || !o.isBuiltIn() || c.objects[o.ref] != o && !generated {
			continue
		}
		if owner := c.ownerOf(o); owner != o.ref && given[owner] || o.kind == "Pod" && hasFinished(o) {
			continue
		}
		w := &workload{kind: o.kind, owner: o.ref, manifest: o}
		if checkSpec(o, kind.spec, c.diags) && c.checkSelector(w) {
			declared = append(declared, w)
		}
	}
	return declared
}

// checkSelector reports a workload that would not own its own pods.
func (c *cluster) checkSelector(w *workload) bool {
	o, template := w.manifest, w.template()
	own := o.Get("spec", "selector")
	switch {
	case template.Get("spec").IsNull():
		c.diags.Errorf(o.at(), "bad-value", "this %s has no %s", o.kind, strings.Join(append(slices.Clip(workloadKinds[o.kind].template), "spec"), "."))
	case o.apiVersion != "apps/v1":
		return true
	case own.IsNull():
		c.diags.Errorf(o.at(), "bad-value", "a %s needs spec.selector", o.kind)
	case len(readSelector(own)) == 0:
		c.diags.Errorf(own.At(), "bad-value", "the selector of a %s cannot be empty", o.kind)
	case !readSelector(own).matches(labelsOf(template.Get("metadata", "labels"))):
		c.diags.Errorf(own.At(), "bad-value", "this selector does not match the labels of the %s's own template", o.kind)
	default:
		return true
	}
	return false
}

// readPods works out a workload's units.
func (c *cluster) readPods(w *workload) {
	for _, p := range w.running {
		spec := p.object.Get("spec")
		p.labels, p.ports, p.claims = labelsOf(p.object.Get("metadata", "labels")), hostPorts(spec), claimsOf(spec)
		p.needs = c.needs(w.owner.namespace, spec, p.object.Get("status"), false)
	}
	name := w.owner.qualified()
	w.grows = !w.isBoundToNodes() && (c.in.Grows == name || strings.HasPrefix(c.in.Grows, name+"."+strings.ToLower(w.kind)))
	if w.manifest == nil {
		c.readOwnPods(w)
		addExtraPod(w)
	} else {
		c.readTemplate(w)
	}
	w.byKey = make(map[string]*pod, len(w.members))
	for _, p := range w.members {
		w.byKey[p.key] = p
	}
}

// addExtraPod gives an owner with no manifest that grows a new pod like its first.
func addExtraPod(w *workload) {
	if !w.grows {
		return
	}
	extra, next := *w.typical, 0
	for _, p := range w.members {
		if key, err := strconv.Atoi(p.key); err == nil {
			next = max(next, key+1)
		}
	}
	// A StatefulSet makes a claim for each pod, and names it after that.
	extra.claims = slices.DeleteFunc(slices.Clone(extra.claims), func(used claim) bool { return strings.HasSuffix(used.name, "-"+extra.object.name) })
	extra.key, extra.host = strconv.Itoa(next), ""
	w.members, w.count = append(slices.Clip(w.members), &extra), w.count+1
}

func (c *cluster) readTemplate(w *workload) {
	template := w.template()
	spec := template.Get("spec")
	w.typical = &pod{placement: c.readPlacement(w, spec, true), labels: labelsOf(template.Get("metadata", "labels")),
		needs: c.needs(w.owner.namespace, spec, tree{}, true), ports: hostPorts(spec), claims: claimsOf(spec)}
	w.count, w.renewed = c.replicas(w), c.isRenewed(w)
	if w.grows {
		w.count++
	}
	addControllerLabels(w)
	var kept []*pod
	if !w.renewed {
		kept = w.running
	}
	// What admission added to the pods that run, such as a sidecar, it will add to new ones.
	for _, p := range kept {
		raise(w.typical.needs, p.needs)
	}
	switch {
	case w.count > limit.Units:
		c.diags.Errorf(w.at(), limit.Code, "%s has more than %d replicas", w.owner.qualified(), limit.Units)
		w.count = 0
	case w.kind == "StatefulSet":
		listOrdinals(w, kept)
	case w.kind != "DaemonSet" && slices.ContainsFunc(kept, func(p *pod) bool { return !maps.Equal(p.needs, w.typical.needs) }):
		for i := range w.count {
			member := *w.typical
			if member.key = strconv.Itoa(i); i < len(kept) {
				member.needs = kept[i].needs
			}
			w.members = append(w.members, &member)
		}
	}
}

// revisionLabels gives the label by which a kind's controller marks the pods of one template.
var revisionLabels = map[string]string{"Deployment": hashLabel, "StatefulSet": revisionLabel, "DaemonSet": revisionLabel, "Job": jobLabel, "CronJob": jobLabel}

func addControllerLabels(w *workload) {
	keys, value := strings.Fields(revisionLabels[w.kind]), "next-"+w.owner.name // a revision that no pod has yet
	if revisionLabels[w.kind] == jobLabel {
		keys, value = append(keys, "batch.kubernetes.io/"+jobLabel), w.owner.name
	}
	for _, key := range keys {
		if w.typical.labels[key] = value; len(w.running) > 0 && !w.renewed {
			w.typical.labels[key] = cmp.Or(w.running[0].labels[key], value)
		}
	}
}

// listOrdinals gives a StatefulSet its members, each with its own name and claims.
func listOrdinals(w *workload, kept []*pod) {
	spec := w.manifest.Get("spec")
	start := intOr(spec.Get("ordinals", "start"), 0)
	w.members = make([]*pod, w.count)
	for i := range w.members {
		member := *w.typical
		member.key = strconv.Itoa(start + i)
		name := w.owner.name + "-" + member.key
		member.labels, member.claims = maps.Clone(member.labels), slices.Clip(member.claims)
		member.labels[podNameLabel], member.labels[indexLabel] = name, member.key
		for _, template := range spec.Get("volumeClaimTemplates").Items() {
			member.claims = append(member.claims, claim{template.Get("metadata", "name").Text() + "-" + name, template.At(), true})
		}
		w.members[i] = &member
	}
	for _, p := range kept {
		if i, _ := strconv.Atoi(p.key); start <= i && i < start+w.count {
			w.members[i-start].needs = p.needs
			maps.Copy(w.members[i-start].labels, p.labels)
		}
	}
}

func (c *cluster) replicas(w *workload) int {
	spec := w.manifest.Get("spec")
	switch w.kind {
	case "Pod":
		return 1
	case "Job":
		return parallelism(spec)
	case "CronJob":
		if isTrue(spec.Get("suspend")) {
			return len(w.running)
		}
		return max(parallelism(spec.Get("jobTemplate", "spec")), len(w.running))
	}
	if count, stated := spec.Get("replicas").Node.Int(); stated {
		return count
	}
	// Applying a manifest with no count leaves the cluster's.
	count := max(1, len(w.running))
	if scaler := c.autoscaler(w); scaler != nil {
		count = max(min(count, intOr(scaler.Get("spec", "maxReplicas"), count)), intOr(scaler.Get("spec", "minReplicas"), 1))
	}
	return count
}

func (c *cluster) autoscaler(w *workload) *object {
	if c.autoscalers == nil {
		c.autoscalers = map[ref]*object{}
		for _, scaler := range c.byKind["HorizontalPodAutoscaler"] {
			target := scaler.Get("spec", "scaleTargetRef")
			c.autoscalers[ref{target.Get("kind").Text(), scaler.namespace, target.Get("name").Text()}] = scaler
		}
	}
	return c.autoscalers[w.owner]
}

func parallelism(job tree) int {
	if isTrue(job.Get("suspend")) {
		return 0
	}
	count := intOr(job.Get("parallelism"), 1)
	return min(count, intOr(job.Get("completions"), count))
}

// nameWorkloads names each after its owner. Of those that would share a name, all but one get their kind too.
func nameWorkloads(workloads []*workload) map[string]*workload {
	rank := func(w *workload) int {
		if kind := workloadKinds[w.kind]; kind != nil && w.manifest != nil {
			return kind.rank
		} else if kind != nil {
			return len(workloadKinds) + kind.rank
		}
		return 2 * len(workloadKinds)
	}
	byName := make(map[string]*workload, len(workloads))
	for _, w := range slices.SortedStableFunc(slices.Values(workloads), func(a, b *workload) int { return rank(a) - rank(b) }) {
		w.name = w.owner.qualified()
		for n := 1; byName[w.name] != nil; n++ {
			if w.name = w.owner.qualified() + "." + strings.ToLower(w.kind); n > 1 {
				w.name += strconv.Itoa(n)
			}
		}
		byName[w.name] = w
	}
	return byName
}
