package compose

import (
	"fmt"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/format/inventory"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// lowerSwarm adds the rules of each service, which are the same in every stack.
func (r *reader) lowerSwarm(rules *ruleSet) {
	facts := r.gatherFacts()
	for _, w := range r.stacks[0].workloads {
		for _, c := range w.constraints {
			if rule, ok := r.constraintRule(w, c, facts); ok {
				w.filters = append(w.filters, rule)
			}
		}
		if facts[inventory.NodeID] != nil {
			r.requireResources(w)
		}
		own := r.spreadRules(w)
		if w.limit > 0 && !w.template.Global {
			own = append(own, model.Rule{ID: "max_replicas_per_node:" + w.name, Kind: model.Apart, Limit: w.limit, At: w.maxPerNode.keyAt,
				Text: fmt.Sprintf("no node may hold more than %s of %s (max_replicas_per_node: %d)", phrase.Count(w.limit, "task"), w.name, w.limit)})
		}
		for _, s := range r.stacks {
			for _, rule := range w.filters {
				rules.add(rule, s.application(w), "")
			}
			for _, rule := range own {
				rule.Units = model.Names(s.application(w))
				rules.addWhole(rule)
			}
		}
	}
}

// requireResources makes a conflict of a generic resource that no node has. The
// model would leave it unchecked, but Docker's own listing omits none.
func (r *reader) requireResources(w *workload) {
	for _, resource := range slices.Sorted(maps.Keys(w.template.Needs)) {
		if resource == "cpu" || resource == "memory" || slices.ContainsFunc(r.Inventory.Hosts, func(host model.Host) bool { return host.Resources[resource] > 0 }) {
			continue
		}
		w.filters = append(w.filters, model.Rule{ID: "generic_resources:" + w.name + ":" + resource, Kind: model.OnHosts, At: w.template.NeedsAt,
			Hosts: model.Selector{{{Kind: model.AtLeast, Key: resource, Amount: w.template.Needs[resource]}}},
			Text:  fmt.Sprintf("%s must run on a node that offers the generic resource %s", w.name, resource)})
	}
}

// spreadRules weighs each preference ten times the next, since Swarm nests them.
func (r *reader) spreadRules(w *workload) (rules []model.Rule) {
	if w.template.Global {
		return nil
	}
	weight := int64(1)
	for i, spread := range slices.Backward(w.spreads) {
		scope, _ := labelKey(spread.word())
		rules = append(rules, model.Rule{ID: "spread:" + w.name + ":" + spread.word(), Kind: model.Spread, Scope: scope, Limit: 1, Weight: weight,
			At: spread.keyAt, Text: fmt.Sprintf("%s should spread evenly over %s", w.name, spread.word())})
		weight = min(10*weight, limit.Weight)
		r.checkUnlabelled(w, spread, scope)
		if i > 0 {
			r.Diags.Warnf(spread.keyAt, "nested-spread", "Swarm spreads over %s inside each group of %s; berth spreads over it across all nodes, at a lower weight, which differs where the groups are unequal",
				spread.word(), w.spreads[i-1].word())
		}
	}
	slices.Reverse(rules)
	return rules
}

func (r *reader) checkUnlabelled(w *workload, spread *value, scope string) {
	var unlabelled []string
	labelled := false
	for i := range r.Inventory.Hosts {
		if host := &r.Inventory.Hosts[i]; !allows(w.filters, host) {
			continue
		} else if host.Domain(scope) == "" {
			unlabelled = append(unlabelled, host.Name)
		} else {
			labelled = true
		}
	}
	switch {
	case unlabelled == nil:
	case labelled:
		r.Diags.Warnf(spread.keyAt, "unlabelled-nodes", "Swarm counts the nodes without %s (%s) as one more group and gives it a full share of %s; label them, or keep them out with a constraint",
			spread.word(), phrase.List(unlabelled, 5), w.name)
	default:
		r.Diags.Warnf(spread.keyAt, "unlabelled-nodes", "no node that %s may use (%s) has %s, so this spreads nothing; label the nodes", w.name, phrase.List(unlabelled, 5), spread.word())
	}
}
