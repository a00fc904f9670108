package kubernetes

import (
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// waitingKeys gives the keys of a partial plan's pending units, by application.
func waitingKeys(plan *model.Plan) map[string][]string {
	keys := map[string][]string{}
	for _, unit := range plan.Pending {
		keys[unit.Application] = append(keys[unit.Application], unit.Key)
	}
	return keys
}

// lessPending gives a manifest that asks for none of the pods that wait. For a Pod that is no manifest at all.
func (c *cluster) lessPending(w *workload, waiting []string, diags *diag.List) tree {
	manifest, placed := w.manifest.tree, w.count-len(waiting)
	set := func(field string, path ...string) tree {
		return change(manifest, path, func(spec tree) tree { return spec.With(yamlnode.NewEntry(field, yamlnode.Int(placed))) })
	}
	isEarly := func(key string) bool {
		ordinal, _ := strconv.Atoi(key)
		return ordinal < intOr(manifest.Get("spec", "ordinals", "start"), 0)+placed
	}
	switch {
	case waiting == nil:
	case w.kind == "Pod":
		return tree{}
	case w.kind == "DaemonSet":
		return narrow(w, manifest, func(term tree) tree {
			fields := slices.Clone(term.Get("matchFields").Items())
			for _, node := range waiting {
				fields = append(fields, expression(nameField, "NotIn", node))
			}
			return term.With(term.Field("matchFields").WithItems(fields))
		})
	case w.kind == "Job":
		return set("parallelism", "spec")
	case w.kind == "CronJob":
		return set("parallelism", "spec", "jobTemplate", "spec")
	case c.autoscaler(w) != nil:
		diags.Errorf(w.at(), cannotPin, "only %d pods of %s fit, and its autoscaler would ask for the others; lower its minReplicas", placed, w.name)
	case w.kind == "StatefulSet" && slices.ContainsFunc(waiting, isEarly):
		diags.Errorf(w.at(), cannotPin, "a pod of %s must wait that is not among its last, so no count of replicas leaves out just that one; make room for it", w.name)
	default:
		return set("replicas", "spec")
	}
	return manifest
}
