package kubernetes

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// lower says the cluster in the model's terms.
func (c *cluster) lower() model.Problem {
	budgets := c.readBudgets()
	c.formGroups()
	c.completeResources()
	for _, g := range c.groups {
		c.lowerNodeFilters(g)
	}
	c.lowerTaints()
	c.lowerAntiAffinity()
	c.lowerAffinity()
	for _, g := range c.groups {
		c.lowerSpreads(g)
	}
	c.lowerVolumes()
	c.allowOverfull()
	problem := model.Problem{Availability: c.lowerBudgets(budgets), NoOvercommit: true, Spell: spell}
	for _, w := range c.workloads {
		problem.Applications = append(problem.Applications, application(w))
	}
	problem.Hosts, problem.Rules = c.hosts, c.rules
	return problem
}

// add adds rules. As in the scheduler, a hard one binds only the pods that are being placed.
func (c *cluster) add(rules ...model.Rule) {
	c.rules = append(c.rules, onArrival(rules)...)
}

func onArrival(rules []model.Rule) []model.Rule {
	for i := range rules {
		rules[i].OnArrival = rules[i].Weight == 0
	}
	return rules
}

// ruleID names a workload's rule after its field, with a number from the second on.
func ruleID(field string, w *workload, index int) string {
	if index == 0 {
		return field + ":" + w.name
	}
	return field + ":" + w.name + ":" + strconv.Itoa(index+1)
}

func application(w *workload) model.Application {
	typical := w.typical
	app := model.Application{Name: w.name, Units: w.count, Global: w.isBoundToNodes(), Resident: w.resident, Renewed: w.renewed,
		NoQuorum: w.kind != "StatefulSet", Needs: typical.needs, Ports: typical.ports, At: w.at(), NeedsAt: requestsAt(typical.spec),
		Labels: platform.MergeMaps(typical.labels, map[string]string{namespaceLabel: w.owner.namespace})}
	if app.Global {
		app.Units = 0
	} else if w.isListed() {
		for _, p := range w.members {
			app.Members = append(app.Members, model.Member{Key: p.key, Needs: p.needs})
		}
	}
	if w.grows && app.Members != nil {
		app.Members[w.count-1].Extra = true
	} else if w.grows {
		app.Units--
	}
	return app
}

// completeResources gives each host every resource that some pod requests, since one that
// no node lists is still none. Memory is counted in bytes too, if some request needs that.
func (c *cluster) completeResources() {
	var all []model.Resources
	for _, w := range c.workloads {
		all = append(all, w.typical.needs)
		for _, p := range w.members {
			all = append(all, p.needs)
		}
	}
	exact := slices.ContainsFunc(all, isRounded)
	c.requested = model.Resources{}
	for _, needs := range all {
		if !exact {
			delete(needs, exactMemory)
		}
		maps.Copy(c.requested, needs)
	}
	for i := range c.hosts {
		c.hosts[i].Resources = c.withRequested(c.hosts[i].Resources)
	}
	if factor, ok := c.in.Overcommit["memory"]; ok && exact {
		c.in.Overcommit = platform.MergeMaps(c.in.Overcommit, model.Resources{exactMemory: factor})
	}
}

func (n *nodes) withRequested(offered model.Resources) model.Resources {
	offered = maps.Clone(offered)
	for name := range n.requested {
		// A node's own figure holds, unless a native file has given it other memory.
		if name == exactMemory && offered[name]*model.KiB/1024 != offered["memory"] {
			offered[name] = bytesOf(offered["memory"])
		} else {
			offered[name] += 0
		}
	}
	return offered
}

// allowOverfull lets pods stay on a node that offers less than they request, as after a device
// has failed. Such a node takes only new pods that request none of what it lacks.
func (c *cluster) allowOverfull() {
	taken := make([]model.Resources, len(c.hosts))
	for _, w := range c.workloads {
		for _, p := range w.running {
			if i := c.hostIndex[p.host]; c.isLive(p.host) && !w.renewed {
				if taken[i] == nil {
					taken[i] = model.Resources{}
				}
				amounts(taken[i]).add(amounts(w.pod(p.key).needs))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.requested)) {
		if _, overcommitted := c.in.Overcommit[name]; overcommitted {
			continue
		}
		var full []string
		for i := range c.hosts {
			if host := &c.hosts[i]; taken[i][name] > host.Resources[name] {
				host.Resources[name], full = taken[i][name], append(full, host.Name)
			}
		}
		if len(full) == 0 {
			continue
		}
		requesting := slices.DeleteFunc(slices.Clone(c.groups), func(g *group) bool {
			return g.workload.isBoundToNodes() || g.workload.typical.needs[name] == 0
		})
		c.add(model.Rule{ID: "overfull:" + name, Kind: model.OffHosts, Units: c.units(requesting...), At: c.hosts[c.hostIndex[full[0]]].At,
			Hosts: model.Selector{{{Kind: model.OneOf, Key: "host", Value: strings.Join(full, ",")}}}, NoRemedy: true,
			Text: fmt.Sprintf("the pods on %s already request more %s than is allocatable, so no more can be had there", phrase.List(full, mostNames), name)})
	}
}

// heedsPreferences reports whether a plan chooses a node for any pod of a workload.
func (c *cluster) heedsPreferences(w *workload) bool {
	return !w.isBoundToNodes() && (w.manifest != nil || slices.ContainsFunc(w.groups, c.mayArrive))
}

func (c *cluster) lowerNodeFilters(g *group) {
	w, units := g.workload, c.units(g)
	onNode := func(name string) model.Selector {
		return model.Selector{{{Kind: model.Equal, Key: "host", Value: name}}}
	}
	if w.node != "" {
		c.rules = append(c.rules, model.Rule{ID: ruleID("node", w, 0), Kind: model.OnHosts, Units: units, Hosts: onNode(w.node), At: w.at(),
			Text: fmt.Sprintf("the pod %s belongs to the node %s", w.name, w.node), NoRemedy: true})
		return
	}
	if g.nodeName != "" {
		c.add(model.Rule{ID: ruleID("nodeName", w, 0), Kind: model.OnHosts, Units: units, Hosts: onNode(g.nodeName), At: g.spec.Get("nodeName").At(),
			Text: fmt.Sprintf("the nodeName of %s is %s", w.name, g.nodeName), NoRemedy: true})
	}
	// Without a filter a spread that honours it would have other domains, which dropping the rule does not try.
	narrowsSpread := slices.ContainsFunc(g.spreads, func(s spread) bool { return s.hard && s.honorAffinity })
	for _, f := range g.filters {
		c.rules = append(c.rules, model.Rule{ID: ruleID(f.field, w, 0), Kind: model.OnHosts, Units: units, Hosts: f.hosts, At: f.at,
			Text:   fmt.Sprintf("the %s of %s needs a node with %s", f.field, w.name, f.text),
			Remedy: fmt.Sprintf("remove the %s of %s", f.field, w.name), NoRemedy: narrowsSpread || w.manifest == nil && w.isBoundToNodes(),
			// A DaemonSet's controller deletes its pods from nodes that no longer match.
			OnArrival: w.kind != "DaemonSet" || w.manifest == nil})
	}
	if w.kind == "DaemonSet" && w.manifest == nil {
		c.confineDaemon(w)
	}
	for i, f := range g.preferredNodes {
		if c.heedsPreferences(w) && g.nodeName == "" {
			c.add(model.Rule{ID: ruleID("preferred-nodeAffinity", w, i), Kind: model.OnHosts, Units: units, Hosts: f.hosts, Weight: f.weight, At: f.at,
				Text: fmt.Sprintf("the nodeAffinity of %s prefers a node with %s", w.name, f.text)})
		}
	}
}

// confineDaemon keeps a DaemonSet with no manifest to the nodes that have its pods. The other
// nodes are tagged, and not named, so that a host which is added like one of them is treated alike.
func (c *cluster) confineDaemon(w *workload) {
	has := map[string]bool{}
	for _, p := range w.running {
		has[p.key] = true
	}
	tag, tagged := "without "+w.name, false
	for i := range c.hosts {
		if host := &c.hosts[i]; !has[host.Name] && !c.in.Inventory.ForSale[host.Name] {
			host.Tags, tagged = append(slices.Clip(host.Tags), tag), true
		}
	}
	if tagged {
		c.rules = append(c.rules, model.Rule{ID: ruleID("daemonSet", w, 0), Kind: model.OffHosts, Units: model.Names(w.name), At: w.at(), NoRemedy: true,
			Hosts: model.Selector{{{Kind: model.Equal, Key: "tag", Value: tag}}}, Text: fmt.Sprintf("the DaemonSet %s runs on the nodes that have its pods now", w.name)})
	}
}
