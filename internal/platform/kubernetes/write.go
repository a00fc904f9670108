package kubernetes

import (
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

const cannotPin = "cannot-pin"

// write gives the manifests as one stream, with each workload narrowed to where the plan has it.
func (c *cluster) write(problem *model.Problem, plan *model.Plan, diags *diag.List) []platform.File {
	if c.alone {
		diags.Errorf(model.Position{}, "usage", "-o kubernetes pins the workloads of manifests, and these files have none")
		return nil
	}
	counts, waiting, pinned := tallies(plan), waitingKeys(plan), map[*object]tree{}
	for _, w := range c.workloads {
		if w.manifest != nil && c.in.Pin != platform.PinNone {
			pinned[w.manifest] = c.pin(w, c.lessPending(w, waiting[w.name], diags), counts[w.name], diags)
		}
	}
	var documents []yamlnode.Node
	for _, o := range c.manifests {
		document, ok := pinned[o]
		if !ok {
			document = o.tree
		}
		if o.is("Node") || !document.Exists() {
			continue
		}
		if !o.Get("kind").Exists() || !o.Get("apiVersion").Exists() { // an item of a typed list
			document = tree{}.With(yamlnode.TextEntry("apiVersion", o.apiVersion), yamlnode.TextEntry("kind", o.kind)).With(document.Entries()...)
		}
		documents = append(documents, document.Render())
	}
	data, err := yamlnode.Encode(documents...)
	if err != nil {
		diags.Errorf(model.Position{}, "unwritable", "cannot write the manifests: %v", err)
	}
	if c.in.Pin != platform.PinNone && !diags.HasErrors() {
		c.checkPins(problem, plan, data, diags)
	}
	return []platform.File{{Data: data}}
}

// change replaces the value at a path of keys, which need not exist.
func change(t tree, path []string, with func(tree) tree) tree {
	if len(path) == 0 {
		return with(t)
	}
	return t.With(change(t.Field(path[0]), path[1:], with))
}

func textList(values ...string) yamlnode.Node {
	list := yamlnode.NewList().Flow()
	for _, value := range values {
		list.Append(yamlnode.String(value))
	}
	return list
}

func expression(key, operator string, values ...string) tree {
	return tree{Node: yamlnode.NewMap().Add("key", yamlnode.String(key)).Add("operator", yamlnode.String(operator)).Add("values", textList(values...))}
}

// narrow changes each term of a manifest's required node affinity, or gives it a first.
func narrow(w *workload, manifest tree, with func(term tree) tree) tree {
	path := slices.Concat(workloadKinds[w.kind].template, []string{"spec", "affinity", "nodeAffinity", required, "nodeSelectorTerms"})
	return change(manifest, path, func(terms tree) tree {
		if terms.IsNull() {
			return terms.WithItems([]tree{with(tree{})})
		}
		return terms.MapChildren(func(term tree) tree {
			if len(readNodeTerms(term)[0]) == 0 {
				return term // matches no node, which an expression would change
			}
			return with(term)
		})
	})
}

func (c *cluster) pin(w *workload, manifest tree, counts map[string]int, diags *diag.List) tree {
	if !c.pins(w) || counts == nil {
		return manifest
	}
	key, values, cause := c.pinValues(w, counts)
	if cause != "" {
		diags.Errorf(w.at(), cannotPin, "%s", cause)
		return manifest
	}
	manifest = narrow(w, manifest, func(term tree) tree {
		// An earlier pin on the same label is wider, since the plan keeps to it.
		others := slices.DeleteFunc(slices.Clone(term.Get("matchExpressions").Items()), func(old tree) bool {
			stated := texts(old.Get("values"))
			return old.Get("key").Text() == key && old.Get("operator").Text() == "In" &&
				!slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(stated, value) })
		})
		return term.With(term.Field("matchExpressions").WithItems(append(others, expression(key, "In", values...))))
	})
	return change(manifest, append(slices.Clip(workloadKinds[w.kind].template), "spec"), func(spec tree) tree {
		spreads := spec.Field("topologySpreadConstraints").MapChildren(func(constraint tree) tree { return keepDomains(w, constraint) })
		if key == hostnameLabel && len(counts) > 1 {
			spreads = spreads.WithItems(append(slices.DeleteFunc(slices.Clone(spreads.Items()), func(constraint tree) bool {
				return constraint.Get("topologyKey").Text() == key && constraint.Get("whenUnsatisfiable").Text() == "DoNotSchedule"
			}), evenSpread(w)))
		}
		if spreads.Exists() {
			spec = spec.With(spreads)
		}
		return spec
	})
}

// keepDomains keeps a constraint's minDomains within reach, since a pin takes domains away.
func keepDomains(w *workload, constraint tree) tree {
	switch {
	case intOr(constraint.Get("minDomains"), 0) < 2 || constraint.Get("nodeAffinityPolicy").Text() == "Ignore":
		return constraint
	case len(w.typical.filters) == 0:
		return constraint.With(yamlnode.TextEntry("nodeAffinityPolicy", "Ignore"))
	}
	return constraint.Without("minDomains") // the pin gives the domains that the plan uses
}

// evenSpread deals a workload's own pods, and only those of one revision, to its nodes in turn.
func evenSpread(w *workload) tree {
	labels := yamlnode.NewMap()
	for _, entry := range w.template().Get("metadata", "labels").Entries() {
		labels.Add(entry.Name(), yamlnode.String(entry.Text()))
	}
	constraint := yamlnode.NewMap().Add("maxSkew", yamlnode.Int(1)).Add("topologyKey", yamlnode.String(hostnameLabel)).
		Add("whenUnsatisfiable", yamlnode.String("DoNotSchedule")).Add("labelSelector", yamlnode.NewMap().Add("matchLabels", labels))
	if key := revisionLabels[w.kind]; key != "" && !labels.Has(key) {
		constraint.Add("matchLabelKeys", textList(key))
	}
	return tree{Node: constraint}
}

// checkPins reads what was written, and has the scheduler place it.
func (c *cluster) checkPins(problem *model.Problem, plan *model.Plan, data []byte, diags *diag.List) {
	in := *c.in
	in.Output = nil
	var own diag.List
	pinned := newCluster(&in, &own, objectsOf(platform.NewSource("the output", data)))
	if pinned.lower(); own.HasErrors() {
		first := own.Items[slices.IndexFunc(own.Items, func(d model.Diagnostic) bool { return d.Severity == model.Error })]
		diags.Errorf(model.Position{}, cannotPin, "the API would refuse the pinned manifests: %s", first.Text)
		return
	}
	at := func(w *workload) model.Position { return c.byName[w.name].at() }
	var restarted []string
	for _, w := range c.workloads {
		if now := pinned.byName[w.name]; now != nil && now.renewed && (c.pins(w) || !w.renewed) {
			restarted = append(restarted, w.name)
		}
	}
	if restarted != nil {
		diags.Warnf(c.byName[restarted[0]].at(), "pin-restarts", "a pin changes the template, so applying this restarts every pod of %s", phrase.List(restarted, mostNames))
	}
	c.checkMoves(problem, plan, pinned, diags)

	r, report := pinned.newReplay(problem, plan), diags.Warnf
	advice := "use --pin host"
	if c.in.Pin == platform.PinHost {
		report, advice = diags.Errorf, "loosen its spread or affinity, or use --pin zone"
		c.checkCounts(problem, plan, diags)
	}
	if left := r.stranded(); left != nil && !diags.HasErrors() {
		code := phrase.Agree(c.in.Pin == platform.PinHost, "may-strand", cannotPin)
		report(at(left[0][0].group.workload), code, "even with these pins, a replay of the scheduler left %s Pending; %s", podsOf(left), advice)
	}
	for _, stuck := range r.stuckRollouts() {
		if stuck.renewed && !hasLeft(stuck.workload, plan) {
			diags.Errorf(at(stuck.workload), cannotPin, "the rollout that pins %s would hang: %s", stuck.name, stuck.advice())
		} else {
			diags.Warnf(at(stuck.workload), "cannot-surge", "with these pins, a later rollout of %s would hang: %s", stuck.name, stuck.advice())
		}
	}
}

// hasLeft reports whether a plan gives a workload a node that none of its pods is on, where a rollout can start.
func hasLeft(w *workload, plan *model.Plan) bool {
	return slices.ContainsFunc(plan.Units, func(unit model.Unit) bool {
		return unit.Application == w.name && !slices.ContainsFunc(w.running, func(p *pod) bool { return p.host == unit.Host })
	})
}

// checkMoves reports pods that the plan moves, and that applying the manifests would leave where they are.
func (c *cluster) checkMoves(problem *model.Problem, plan *model.Plan, pinned *cluster, diags *diag.List) {
	for _, pods := range c.newReplay(problem, plan).arriving {
		w := pods[0].group.workload
		staying := len(slices.DeleteFunc(slices.Clone(w.running), func(p *pod) bool { return !c.isLive(p.host) }))
		if now := pinned.byName[w.name]; w.manifest != nil && !w.isBoundToNodes() && now != nil && !now.renewed && !w.renewed && len(w.groups) == 1 && len(pods) > max(0, w.count-staying) {
			diags.Errorf(w.at(), cannotPin, "the plan moves pods of %s, and applying a %s replaces none; evict them yourself, as `berth solve` lists", w.name, w.kind)
		}
	}
}

// checkCounts says where pins to nodes force less than the plan.
func (c *cluster) checkCounts(problem *model.Problem, plan *model.Plan, diags *diag.List) {
	counts, loose := tallies(plan), c.unforced(problem, plan)
	for _, w := range c.workloads {
		if !c.pins(w) || counts[w.name] == nil {
			continue
		}
		switch fewest, most := extremes(counts[w.name]); {
		case slices.Contains(loose, w):
			diags.Errorf(w.at(), cannotPin, "%s fits with %d to %d pods on a node, a template can only ask for equally many, and berth found no such plan; use --pin zone",
				w.name, fewest, most)
		case most > fewest:
			diags.Warnf(w.at(), "uneven-pin", "each node of %s gets %d or %d pods, and the scheduler chooses which; all have room for %[3]d", w.name, fewest, most)
		}
	}
}
