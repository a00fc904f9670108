package compose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// maxPreferences keeps the first one's weight within limit.Weight.
const maxPreferences = 7

// lowerSwarm adds the rules of each service, which stacks of one project share.
func (c *cluster) lowerSwarm(rules *ruleSet) {
	facts := c.gatherFacts()
	for _, stacks := range c.projects() {
		for _, w := range stacks[0].workloads {
			c.lowerFilters(w, facts)
			own := append(c.spreadRules(w), w.countRules()...)
			for _, s := range stacks {
				for _, rule := range slices.Concat(w.filters, w.unsaid) {
					rules.add(rule, s.application(w), "")
				}
				for _, rule := range own {
					rule.Units = model.Names(s.application(w))
					rules.addWhole(rule)
				}
				s.lowerSharing(w, rules)
			}
		}
	}
}

// lowerFilters works out which nodes a service may use.
func (c *cluster) lowerFilters(w *workload, facts nodeFacts) {
	for _, k := range w.constraints {
		if rule, ok := c.constraintRule(w, k, facts); ok {
			w.filters = append(w.filters, rule)
		}
	}
	if facts[inventory.NodeID] != nil {
		c.requireResources(w)
	}
	c.requireCores(w)
	c.requirePlatform(w, facts)
}

// countRules limit a service's units on one node.
func (w *workload) countRules() (rules []model.Rule) {
	if w.template.Global {
		return nil
	}
	if w.limit > 0 {
		rules = append(rules, model.Rule{ID: "max_replicas_per_node:" + w.title, Kind: model.Apart, Limit: w.limit, At: w.limitAt,
			Text: fmt.Sprintf("no node may hold more than %s of %s (max_replicas_per_node: %d)", phrase.Count(w.limit, "task"), w.title, w.limit)})
	}
	for _, port := range w.published {
		if port.choices > 0 && port.choices < w.template.Units {
			rules = append(rules, model.Rule{ID: "port-range:" + w.title + ":" + phrase.Port(port.Port), Kind: model.Apart, Limit: port.choices, At: port.At,
				Text: fmt.Sprintf("no host may hold more than %d containers of %s, which each take one port from %d to %d", port.choices, w.title, port.Number, port.Number+port.choices-1)})
		}
	}
	return rules
}

// lowerSharing keeps a container of current Compose's with those whose volumes or network it joins.
func (s *stack) lowerSharing(w *workload, rules *ruleSet) {
	if s.dialect != current || w.template.Global {
		return
	}
	join := func(key, name string, at model.Position) {
		if slices.ContainsFunc(s.workloads, func(other *workload) bool { return other.name == name && other != w }) {
			rules.addWhole(model.Rule{ID: key + ":" + w.title + ":" + name, Kind: model.Beside, Units: model.Names(s.application(w)), Others: model.Names(s.prefix + name),
				At: at, Text: fmt.Sprintf("%s must run beside %s (%s)", w.title, name, key)})
		}
	}
	for _, item := range w.body.Get("volumes_from").Items() {
		name, _, _ := strings.Cut(strings.TrimPrefix(item.Word(), "service:"), ":")
		join("volumes_from", name, item.Pos())
	}
	for _, key := range []string{"network_mode", "pid", "ipc"} {
		if name, isShared := strings.CutPrefix(w.body.Get(key).Word(), "service:"); isShared {
			join(key, name, w.body.Get(key).Pos())
		}
	}
}

// requireResources makes a conflict of a generic resource that no node has. The
// model would leave it unchecked, but Docker's own listing omits none.
func (c *cluster) requireResources(w *workload) {
	for _, resource := range slices.Sorted(maps.Keys(w.template.Needs)) {
		if resource == "cpu" || resource == "memory" || slices.ContainsFunc(c.Inventory.Hosts, func(host model.Host) bool { return host.Resources[resource] > 0 }) {
			continue
		}
		w.filters = append(w.filters, model.Rule{ID: "generic_resources:" + w.title + ":" + resource, Kind: model.OnHosts, At: w.template.NeedsAt,
			Hosts: model.Selector{{{Kind: model.AtLeast, Key: resource, Amount: w.template.Needs[resource]}}},
			Text:  fmt.Sprintf("%s must run on a node that offers the generic resource %s", w.title, resource)})
	}
}

// spreadRules lowers nested preferences. A later one spreads over the groups that
// it and those before it make together, and weighs a tenth of the one before.
func (c *cluster) spreadRules(w *workload) (rules []model.Rule) {
	if w.template.Global {
		return nil
	}
	var scopes []string
	for i, spread := range w.spreads[:min(len(w.spreads), maxPreferences)] {
		scope, _ := labelKey(spread.Word())
		c.checkUnlabelled(w, spread, scope)
		scopes = append(scopes, scope)
		rule := model.Rule{ID: "spread:" + w.title + ":" + spread.Word(), Kind: model.Spread, Scope: scope, Limit: 1, Weight: 1,
			At: spread.KeyPos(), Text: fmt.Sprintf("%s should spread evenly over %s", w.title, spread.Word())}
		if i > 0 {
			rule.Scope = c.groupHosts(scopes)
			c.checkNesting(w, spread, scopes)
		}
		for j := range rules {
			rules[j].Weight *= 10
		}
		rules = append(rules, rule)
	}
	if len(w.spreads) > maxPreferences {
		c.Diags.Warnf(w.spreads[maxPreferences].KeyPos(), "not-understood", "berth plans only the first %d preferences of a service", maxPreferences)
	}
	return rules
}

// groupHosts gives each host a label that joins its values for several scopes.
func (c *cluster) groupHosts(scopes []string) (key string) {
	key = strings.Join(scopes, "+")
	if hosts := c.Inventory.Hosts; len(hosts) == 0 || hosts[0].Labels[key] != "" {
		return key
	}
	c.Inventory.Hosts = slices.Clone(c.Inventory.Hosts)
	for i := range c.Inventory.Hosts {
		host := &c.Inventory.Hosts[i]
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
func (c *cluster) checkNesting(w *workload, spread yamlnode.Tree, scopes []string) {
	seen, inner := map[string]bool{}, map[string]int{}
	for i := range c.Inventory.Hosts {
		if host := &c.Inventory.Hosts[i]; allows(w.filters, host) && !seen[groupOf(host, scopes)] {
			seen[groupOf(host, scopes)] = true
			inner[groupOf(host, scopes[:len(scopes)-1])]++
		}
	}
	if sizes := slices.Collect(maps.Values(inner)); len(sizes) > 0 && slices.Min(sizes) != slices.Max(sizes) {
		c.Diags.Warnf(spread.KeyPos(), "nested-spread", "Swarm evens out %s inside each outer group, and these have from %d to %d values of it; berth evens it out across them all, so its shares and penalty may differ",
			spread.Word(), slices.Min(sizes), slices.Max(sizes))
	}
}

func (c *cluster) checkUnlabelled(w *workload, spread yamlnode.Tree, scope string) {
	var unlabelled []string
	labelled := false
	for i := range c.Inventory.Hosts {
		if host := &c.Inventory.Hosts[i]; !allows(w.filters, host) {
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
		c.Diags.Warnf(spread.KeyPos(), "unlabelled-nodes", "Swarm counts the nodes without %s (%s) as one more group and gives it a full share of %s; label them, or keep them out with a constraint",
			spread.Word(), phrase.List(unlabelled, 5), w.title)
	default:
		c.Diags.Warnf(spread.KeyPos(), "unlabelled-nodes", "no node that %s may use (%s) has %s, so this spreads nothing; label the nodes", w.title, phrase.List(unlabelled, 5), spread.Word())
	}
}
