package kubernetes

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// readRunning says where a dump's pods are. The reader of the manifests names them for good.
func readRunning(source *platform.Source, in *platform.Input) *model.Plan {
	if isTable(source) {
		in.Diags.Errorf(model.Position{File: source.Name, Line: 1}, "bad-value", tableAdvice)
		return nil
	}
	dump := objectsOf(source)
	if source.Syntax != nil || len(dump) > 0 && !slices.ContainsFunc(dump, func(o *object) bool { return o.is("Pod") }) &&
		slices.ContainsFunc(dump, func(o *object) bool { return workloadKinds[o.kind] != nil }) {
		in.Diags.Errorf(model.Position{File: source.Name, Line: 1}, "bad-value",
			"this has no pods, so it does not say what runs where; use the output of `kubectl get pods,pdb,pv,pvc -A -o json`")
		return nil
	}
	for _, o := range dump {
		if (o.is("Pod") || o.is("ReplicaSet") || o.is("Job")) && (!isName(o.name) || !isName(o.namespace) || !isName(controllerOf(o).name)) {
			in.Diags.Errorf(o.Pos(), "bad-value", "this %s, its namespace or its owner has no name that Kubernetes would give; use kubectl's output as it is", o.kind)
			return nil
		}
	}
	c := &cluster{catalogue: newCatalogue(dump, nil, &diag.List{}), alone: true}
	c.workloads = c.assignPods(nil, dump)
	nameWorkloads(c.workloads)
	return c.runningPlan()
}

// isName is lenient, since the owners of pods may be of any kind.
func isName(text string) bool { return text != "" && !strings.ContainsAny(text, "/*, ") }

func hasFinished(o *object) bool {
	phase := o.Get("status", "phase").Text()
	return phase == "Succeeded" || phase == "Failed"
}

// controllerOf gives the object that an object's references name as its maker, or else itself.
func controllerOf(o *object) ref {
	owners := o.Get("metadata", "ownerReferences").Items()
	if len(owners) == 0 {
		return o.ref
	}
	owner := owners[max(0, slices.IndexFunc(owners, func(t tree) bool { return isTrue(t.Get("controller")) }))]
	return ref{owner.Get("kind").Text(), o.namespace, owner.Get("name").Text()}
}

// ownerOf follows an object's references up to a workload. Where the files lack a ReplicaSet
// or a Job, its name tells what made it.
func (c *catalogue) ownerOf(o *object) ref {
	owner := controllerOf(o)
	if owner == o.ref || owner.kind != "ReplicaSet" && owner.kind != "Job" {
		return owner
	}
	if between := c.objects[owner]; between != nil {
		if above := controllerOf(between); owner.kind == "ReplicaSet" || above.kind == "CronJob" {
			return above
		}
		return owner
	}
	cut := max(0, strings.LastIndexByte(owner.name, '-'))
	stem, suffix := owner.name[:cut], strings.TrimPrefix(owner.name[cut:], "-")
	labels := o.Get("metadata", "labels")
	const scheduleDigits = 8 // a CronJob adds the minutes since 1970
	switch hash, rollout := labels.Get(hashLabel).Text(), labels.Get("rollouts-"+hashLabel).Text(); {
	case stem == "":
	case owner.kind == "Job":
		if job := (ref{"CronJob", o.namespace, stem}); strings.Trim(suffix, "0123456789") == "" && (len(suffix) >= scheduleDigits || c.objects[job] != nil) {
			return job
		}
	case suffix == hash || hash == "" && c.find("Deployment", o.namespace, stem) != nil:
		return ref{"Deployment", o.namespace, stem}
	case suffix == rollout:
		return ref{"Rollout", o.namespace, stem}
	}
	return owner
}

// assignPods gives the declared workloads their pods, and adds a workload for each other owner.
func (c *cluster) assignPods(declared []*workload, dump []*object) []*workload {
	owners := map[ref]*workload{}
	for _, w := range declared {
		owners[w.owner] = w
	}
	pods := slices.DeleteFunc(slices.Clone(dump), func(o *object) bool { return !o.is("Pod") || hasFinished(o) })
	slices.SortStableFunc(pods, func(a, b *object) int {
		return cmp.Or(strings.Compare(a.namespace, b.namespace), len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	})
	all := declared
	for _, o := range slices.CompactFunc(pods, func(a, b *object) bool { return a.ref == b.ref }) {
		p, owner := &pod{object: o, host: o.Get("spec", "nodeName").Text()}, c.ownerOf(o)
		terminating := !o.Get("metadata", "deletionTimestamp").IsNull()
		if terminating || owner.kind == "Node" {
			if p.host != "" {
				all = append(all, boundTo(p, terminating))
			}
			continue
		}
		w := owners[owner]
		if p.host == "" && !c.alone && (w == nil || w.manifest == nil) {
			continue // it waits already, and is not this deployment's to place
		}
		if w == nil {
			w = &workload{kind: owner.kind, owner: owner}
			owners[owner], all = w, append(all, w)
		}
		w.running = append(w.running, p)
	}
	for _, w := range all {
		all = append(all, assignKeys(w)...)
	}
	slices.SortStableFunc(all[len(declared):], func(a, b *workload) int {
		return cmp.Or(strings.Compare(a.owner.namespace, b.owner.namespace), strings.Compare(a.owner.name, b.owner.name))
	})
	return slices.DeleteFunc(all, func(w *workload) bool { return w.manifest == nil && len(w.running) == 0 })
}

// boundTo makes a workload of a pod that nothing would start on another node.
func boundTo(p *pod, terminating bool) *workload {
	p.key = p.host
	return &workload{kind: "Pod", owner: p.object.ref, node: p.host, terminating: terminating, running: []*pod{p}}
}

// assignKeys gives a workload's pods their keys. A second pod of a DaemonSet on one node, as
// during a surge, has none, and becomes a workload of its own.
func assignKeys(w *workload) (extra []*workload) {
	if w.node != "" {
		return nil
	}
	// Those that run come first, so that they are the ones kept.
	slices.SortStableFunc(w.running, func(a, b *pod) int { return min(len(b.host), 1) - min(len(a.host), 1) })
	taken := map[string]bool{}
	w.running = slices.DeleteFunc(w.running, func(p *pod) bool {
		p.key = strconv.Itoa(len(taken))
		switch w.kind {
		case "StatefulSet":
			p.key = p.object.name[strings.LastIndexByte(p.object.name, '-')+1:]
		case "DaemonSet":
			p.key = cmp.Or(p.host, daemonNode(p.object))
		}
		if p.key == "" || taken[p.key] {
			if p.host != "" {
				extra = append(extra, boundTo(p, false))
			}
			return true
		}
		taken[p.key] = true
		return false
	})
	return extra
}

// daemonNode is the node that a DaemonSet's pod waits for.
func daemonNode(o *object) string {
	for _, term := range readNodeTerms(o.Get("spec", "affinity", "nodeAffinity", required, "nodeSelectorTerms").Items()...) {
		for _, r := range term {
			if r.key == nameField && len(r.values) == 1 {
				return r.values[0]
			}
		}
	}
	return ""
}

// readOwnPods makes the units of an owner with no manifest from the specs of its pods.
func (c *cluster) readOwnPods(w *workload) {
	first := w.running[0]
	// An application has one set of ports, and one that is on every node one size.
	w.running = slices.DeleteFunc(w.running, func(p *pod) bool {
		if slices.EqualFunc(p.ports, first.ports, samePort) && (w.kind != "DaemonSet" || maps.Equal(p.needs, first.needs)) {
			return false
		}
		odd := &workload{kind: "Pod", owner: p.object.ref, running: []*pod{p}}
		if p.key = "0"; w.kind == "DaemonSet" {
			odd.node = cmp.Or(p.host, daemonNode(p.object))
			p.key = odd.node
		}
		c.workloads = append(c.workloads, odd)
		c.readOwnPods(odd)
		return true
	})
	placements := map[string]*placement{}
	for _, p := range w.running {
		spec, text := p.object.Get("spec"), ""
		if w.kind != "DaemonSet" {
			text = fingerprint(spec, placementFields...)
		}
		if placements[text] == nil {
			placements[text] = c.readPlacement(w, spec, false)
		}
		p.placement = placements[text]
	}
	w.typical, w.count, w.members = first, len(w.running), w.running
	// Nothing makes a bare pod anew, so no plan moves one that could stay.
	w.resident = !w.isBoundToNodes() && (!c.alone || w.kind == "Pod" && first.host != "")
}

// fingerprint is equal where some fields of two maps are.
func fingerprint(t tree, keys ...string) string {
	var text strings.Builder
	var write func(t tree)
	write = func(t tree) {
		text.WriteString(t.Name() + "\x00" + t.Text() + "\x01")
		for _, child := range t.Children() {
			write(child)
		}
		text.WriteByte(2)
	}
	for _, key := range keys {
		write(t.Get(key))
	}
	return text.String()
}

// runningPlan says where the dump's pods are.
func (c *cluster) runningPlan() *model.Plan {
	plan := &model.Plan{}
	for _, w := range c.workloads {
		for _, p := range w.running {
			unit := model.Unit{Application: w.name, Key: p.key, Slot: model.NoSlot, Host: p.host, Machine: p.host, Alias: p.object.name, At: p.object.at()}
			if p.host != "" {
				plan.Units = append(plan.Units, unit)
			} else if !w.isBoundToNodes() {
				plan.Pending = append(plan.Pending, unit)
			}
		}
	}
	return plan
}

// adoptKeys gives the pods of a second dump the keys that they have in the first, by swapping.
func adoptKeys(plan, previous *model.Plan) {
	type name struct{ application, word string }
	wanted, holder := map[name]string{}, map[name]*model.Unit{}
	for _, unit := range previous.Units {
		wanted[name{unit.Application, unit.Alias}] = unit.Key
	}
	for i := range plan.Units {
		holder[name{plan.Units[i].Application, plan.Units[i].Key}] = &plan.Units[i]
	}
	for i := range plan.Units {
		unit := &plan.Units[i]
		key, known := wanted[name{unit.Application, unit.Alias}]
		if !known || unit.Alias == "" || key == unit.Key {
			continue
		}
		other := holder[name{unit.Application, key}]
		if other != nil {
			other.Key = unit.Key
		}
		holder[name{unit.Application, unit.Key}], holder[name{unit.Application, key}], unit.Key = other, unit, key
	}
}
