package compose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// maxPreferences keeps the first one's weight within limit.Weight.
const maxPreferences = 7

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

// spreadRules lowers nested preferences. A later one spreads over the groups that
// it and those before it make together, and weighs a tenth of the one before.
func (r *reader) spreadRules(w *workload) (rules []model.Rule) {
	if w.template.Global {
		return nil
	}
	var scopes []string
	for i, spread := range w.spreads[:min(len(w.spreads), maxPreferences)] {
		scope, _ := labelKey(spread.word())
		r.checkUnlabelled(w, spread, scope)
		scopes = append(scopes, scope)
		rule := model.Rule{ID: "spread:" + w.name + ":" + spread.word(), Kind: model.Spread, Scope: scope, Limit: 1, Weight: 1,
			At: spread.keyAt, Text: fmt.Sprintf("%s should spread evenly over %s", w.name, spread.word())}
		if i > 0 {
			rule.Scope = r.groupHosts(scopes)
			r.checkNesting(w, spread, scopes)
		}
		for j := range rules {
			rules[j].Weight *= 10
		}
		rules = append(rules, rule)
	}
	if len(w.spreads) > maxPreferences {
		r.Diags.Warnf(w.spreads[maxPreferences].keyAt, "not-understood", "berth plans only the first %d preferences of a service", maxPreferences)
	}
	return rules
}

// groupHosts gives each host a label that joins its values for several scopes.
func (r *reader) groupHosts(scopes []string) (key string) {
	key = strings.Join(scopes, "+")
	if hosts := r.Inventory.Hosts; len(hosts) == 0 || hosts[0].Labels[key] != "" {
		return key
	}
	r.Inventory.Hosts = slices.Clone(r.Inventory.Hosts)
	for i := range r.Inventory.Hosts {
		host := &r.Inventory.Hosts[i]
		host.Labels = platform.MergeMaps(host.Labels, map[string]string{key: groupOf(host, scopes)})
	}
	return key
}

func groupOf(host *model.Host, scopes []string) string {
	values := make([]string, len(scopes))
	for i, scope := range scopes {
		values[i] = host.Domain(scope)
	}
	return strings.Join(values, "+")
}

// checkNesting warns where even shares of the inner groups cannot give even
// shares of the outer ones, which is where one rule is not what Swarm does.
func (r *reader) checkNesting(w *workload, spread *value, scopes []string) {
	seen, inner := map[string]bool{}, map[string]int{}
	for i := range r.Inventory.Hosts {
		if host := &r.Inventory.Hosts[i]; allows(w.filters, host) && !seen[groupOf(host, scopes)] {
			seen[groupOf(host, scopes)] = true
			inner[groupOf(host, scopes[:len(scopes)-1])]++
		}
	}
	if sizes := slices.Collect(maps.Values(inner)); len(sizes) > 0 && slices.Min(sizes) != slices.Max(sizes) {
		r.Diags.Warnf(spread.keyAt, "nested-spread", "Swarm evens out %s inside each outer group, and these have from %d to %d values of it; berth evens it out across them all, so its shares and penalty may differ",
			spread.word(), slices.Min(sizes), slices.Max(sizes))
	}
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
