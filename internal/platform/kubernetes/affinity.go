package kubernetes

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// domainWord is what a topology key divides the nodes into, for messages.
func domainWord(key string) string {
	switch key {
	case hostnameLabel:
		return "node"
	case zoneLabel:
		return "zone"
	}
	return key + " domain"
}

// podsWord names the pods that a term picks: "a pod with app=db".
func podsWord(s selector) string {
	if len(s) == 0 {
		return "any pod"
	}
	return "a pod with " + s.String()
}

// termRule starts the rule for a term. On a node without the topology key, no pod is near another.
func (c *cluster) termRule(field string, g *group, index int, term *podTerm) model.Rule {
	if term.weight > 0 {
		field = "preferred-" + field
	}
	rule := model.Rule{ID: ruleID(field, g.workload, index), Units: c.units(g), Scope: c.scope(term.topologyKey), Weight: term.weight, At: term.at}
	if !c.allHave(term.topologyKey) {
		rule.Within = model.Selector{c.having(term.topologyKey)}
	}
	return rule
}

// workloadsWord names the workloads of some groups.
func workloadsWord(groups []*group) string {
	var names []string
	for _, g := range groups {
		names = append(names, g.workload.name)
	}
	return phrase.List(slices.Compact(names), mostNames)
}

func (c *cluster) lowerAntiAffinity() {
	type sharedTerm struct {
		pods        *podSet
		topologyKey string
	}
	carriers := map[sharedTerm][]*group{}
	for _, g := range c.groups {
		for i := range g.antiAffinity {
			g.avoids = append(g.avoids, c.picks(g, &g.antiAffinity[i]))
			shared := sharedTerm{g.avoids[i], g.antiAffinity[i].topologyKey}
			if !slices.Contains(carriers[shared], g) {
				carriers[shared] = append(carriers[shared], g)
			}
		}
	}
	for _, g := range c.groups {
		for i := range g.antiAffinity {
			term, others := &g.antiAffinity[i], g.avoids[i]
			rule := c.antiAffinityRule(g, i, term, others)
			all := carriers[sharedTerm{others, term.topologyKey}]
			if tenants := c.tenancy(all, others); tenants == nil {
				c.keepAway(rule, g, others)
			} else if g == all[0] {
				rule.Kind, rule.Units, rule.Others = model.Isolate, c.units(all...), tenants
				rule.Remedy = "make the podAntiAffinity of " + workloadsWord(all) + " preferred"
				c.add(rule)
			}
		}
		for i := range g.repels {
			if c.heedsPreferences(g.workload) {
				others := c.picks(g, &g.repels[i])
				c.keepAway(c.antiAffinityRule(g, i, &g.repels[i], others), g, others)
			}
		}
	}
}

func (c *cluster) antiAffinityRule(g *group, index int, term *podTerm, others *podSet) model.Rule {
	rule, name := c.termRule("podAntiAffinity", g, index, term), g.workload.name
	verb := phrase.Agree(term.weight > 0, "allows", "prefers")
	rule.Text = fmt.Sprintf("the podAntiAffinity of %s %s no %s to be shared with %s", name, verb, domainWord(term.topologyKey), podsWord(term.selectorFor(g.labels)))
	if others.is(g) {
		rule.Text = fmt.Sprintf("the podAntiAffinity of %s %s one of its pods to a %s", name, verb, domainWord(term.topologyKey))
	}
	rule.Remedy = "make the podAntiAffinity of " + name + " preferred"
	return rule
}

func (c *cluster) keepAway(rule model.Rule, g *group, others *podSet) {
	if g.nodeName != "" { // only the scheduler keeps pods apart
		others = c.subset(others, func(other *group) bool { return other.nodeName == "" })
	}
	if others.has(g) && (rule.Weight == 0 || others.is(g)) {
		apart := rule
		apart.Kind, apart.Limit = model.Apart, 1
		c.add(apart)
	}
	if len(others.groups) > 0 && !others.is(g) {
		rule.Kind, rule.Others = model.AwayFrom, c.unitsOf(others)
		c.add(rule)
	}
}

// tenancy selects the namespaces of many pods, if the carriers of a term against them are
// all the rest. One Isolate then does for a rule on each carrier, with no long list of names.
func (c *cluster) tenancy(carriers []*group, others *podSet) (namespaces model.Selector) {
	if len(others.groups) <= manyGroups || slices.ContainsFunc(carriers, func(g *group) bool { return others.has(g) || g.nodeName != "" }) {
		return nil
	}
	seen, total := map[string]bool{}, 0
	for _, g := range slices.Concat(carriers, others.groups) {
		if namespace := g.workload.owner.namespace; !seen[namespace] {
			seen[namespace], total = true, total+len(c.byNamespace[namespace])
			namespaces = append(namespaces, []model.Term{{Kind: model.Equal, Key: namespaceLabel, Value: namespace}})
		}
	}
	if total > len(carriers)+len(others.groups) {
		return nil
	}
	return namespaces
}

func topologyKeys(terms []podTerm) []string {
	keys := map[string]bool{}
	for _, term := range terms {
		keys[term.topologyKey] = true
	}
	return slices.Sorted(maps.Keys(keys))
}

func sameKeys(a, b *group) bool {
	return slices.Equal(topologyKeys(a.affinity), topologyKeys(b.affinity))
}

// lowerAffinity gives each group the partners that can be there before it. A group is
// settled once all its partners are; in a cycle, one makes do with those that are.
func (c *cluster) lowerAffinity() {
	for _, g := range c.groups {
		c.lowerPreferredAffinity(g)
		for i := range g.affinity {
			picked := c.picks(g, &g.affinity[i])
			if i > 0 {
				picked = c.subset(picked, g.partners.has) // only a pod that matches every term counts
			}
			g.partners = picked
		}
	}
	waiting := map[*group]bool{}
	var queue []*group
	for _, g := range c.groups {
		switch {
		case g.partners == nil || g.workload.isBoundToNodes() && g.workload.manifest == nil:
		case g.partners.has(g) && !slices.ContainsFunc(g.partners.groups, func(other *group) bool { return other.partners != g.partners || !sameKeys(g, other) }):
			// The first pod starts anywhere, and all others must join it.
			if g == g.partners.groups[0] {
				c.add(c.affinityRules(g, model.Together, c.unitsOf(g.partners), nil)...)
			}
		default:
			waiting[g], queue = true, append(queue, g)
		}
	}
	isSettled := func(other *group) bool { return !waiting[other] }
	for len(queue) > 0 {
		before := len(queue)
		queue = slices.DeleteFunc(queue, func(g *group) bool {
			if slices.ContainsFunc(g.partners.groups, func(other *group) bool { return waiting[other] && other != g }) {
				return false
			}
			c.keepBeside(g, c.subset(g.partners, isSettled), true)
			delete(waiting, g)
			return true
		})
		if len(queue) < before {
			continue
		}
		first := slices.IndexFunc(queue, func(g *group) bool { return g.partners.has(g) || slices.ContainsFunc(g.partners.groups, isSettled) })
		if first < 0 {
			for _, g := range queue {
				c.keepBeside(g, c.set(nil), false)
			}
			return
		}
		c.keepBeside(queue[first], c.subset(queue[first].partners, isSettled), true)
		delete(waiting, queue[first])
		queue = slices.Delete(queue, first, first+1)
	}
}

// affinityRules words a group's required terms as one rule for each topology key.
func (c *cluster) affinityRules(g *group, kind model.RuleKind, units, others model.Selector) (rules []model.Rule) {
	var wanted selector
	var domains []string
	for i := range g.affinity {
		wanted = append(wanted, g.affinity[i].selectorFor(g.labels)...)
	}
	keys, name := topologyKeys(g.affinity), g.workload.name
	for _, key := range keys {
		domains = append(domains, domainWord(key))
	}
	rule := model.Rule{ID: ruleID("podAffinity", g.workload, 0), Kind: kind, Units: units, Others: others, At: g.affinity[0].at,
		Text:   fmt.Sprintf("the podAffinity of %s needs %s in the same %s", name, podsWord(wanted), strings.Join(domains, " and ")),
		Remedy: "make the podAffinity of " + name + " preferred"}
	if kind == model.Together {
		rule.Remedy = "make the podAffinity of " + workloadsWord(g.partners.groups) + " preferred"
	}
	var labelled []model.Term
	for _, key := range keys {
		rule.Scope, rule.Within, labelled = c.scope(key), nil, append(labelled, c.having(key)...)
		if !c.allHave(key) {
			rule.Within = model.Selector{c.having(key)}
		}
		rules = append(rules, rule)
	}
	if len(labelled) > 0 {
		rules = append(rules, onlyOn(labelled, g, rule))
	}
	return onArrival(rules)
}

// onlyOn turns a rule into one that bars the nodes without some labels.
func onlyOn(labelled []model.Term, g *group, rule model.Rule) model.Rule {
	rule = model.Rule{ID: rule.ID, Kind: model.OnHosts, Units: rule.Units, Hosts: model.Selector{labelled}, At: rule.At, Text: rule.Text, Remedy: rule.Remedy}
	if g.workload.kind != "DaemonSet" {
		return rule
	}
	// A host rule would spare those nodes their pod. They get one, which waits for ever.
	rule.Kind, rule.Hosts, rule.Others, rule.Scope = model.Beside, nil, model.Selector{}, "host"
	for _, term := range labelled {
		rule.Within = append(rule.Within, []model.Term{{Kind: model.Absent, Key: term.Key}})
	}
	return rule
}

// keepBeside keeps a group beside partners that surely come first. Where others of its partners
// might do in some order, the rule gets a fallback.
func (c *cluster) keepBeside(g *group, sure *podSet, canStart bool) {
	own := c.units(g)
	rules := c.affinityRules(g, model.Beside, own, c.unitsOf(sure))
	if !canStart {
		for i := range rules {
			rules[i].Text += ", and every such pod waits for another in turn"
		}
	}
	c.add(rules...)

	var running model.Selector
	anyRuns, mayLead := false, false
	for _, other := range g.partners.groups {
		live := c.livePods(other)
		if anyRuns = anyRuns || len(live) > 0; sure.has(other) {
			continue
		}
		for _, p := range live {
			running = append(running, model.Names(other.workload.name+"/"+p.key)...)
		}
		follows := other == g || other.partners.is(g) && sameKeys(g, other)
		mayLead = mayLead || !follows && canStart
	}
	switch {
	case g.partners.has(g) && !anyRuns:
		c.diags.Warnf(rules[0].At, "order-dependent", "the podAffinity of %s matches its own pods and others, so its first pod may start anywhere "+
			"if none of those is there yet; berth plans it beside %s where it can", g.workload.name, workloadsWord(slices.DeleteFunc(slices.Clone(g.partners.groups), func(other *group) bool { return other == g })))
		c.addFallback(rules, c.affinityRules(g, model.Together, own, nil), nil)
	case mayLead || len(running) > 0 || !canStart && c.partnerRuns(g):
		looser := c.affinityRules(g, model.Beside, own, append(slices.Clip(c.unitsOf(sure)), running...))
		loosest := c.affinityRules(g, model.Beside, own, c.unitsOf(g.partners))
		if len(sure.groups)+1 == len(g.partners.groups) && g.partners.has(g) {
			loosest = looser // its own new pods can only follow
		}
		c.addFallback(rules, looser, loosest)
	}
}

// partnerRuns reports whether a running pod is among a group's partners, or theirs, and so on.
func (c *cluster) partnerRuns(g *group) bool {
	seen := map[*group]bool{g: true}
	for queue := []*group{g}; len(queue) > 0; queue = queue[1:] {
		if len(c.livePods(queue[0])) > 0 {
			return true
		}
		for _, other := range queue[0].partners.groups {
			if !seen[other] && other.partners != nil {
				seen[other], queue = true, append(queue, other)
			}
		}
	}
	return false
}

func (c *cluster) lowerPreferredAffinity(g *group) {
	for i := range g.attracts {
		term := &g.attracts[i]
		others := c.picks(g, term)
		if !c.heedsPreferences(g.workload) || len(others.groups) == 0 || len(c.hosts) > 0 && c.labelled[term.topologyKey] == 0 {
			continue
		}
		rule := c.termRule("podAffinity", g, i, term)
		rule.Text = fmt.Sprintf("the podAffinity of %s prefers %s in the same %s", g.workload.name, podsWord(term.selectorFor(g.labels)), domainWord(term.topologyKey))
		if rule.Kind = model.Together; !others.is(g) {
			rule.Kind, rule.Others = model.Beside, c.unitsOf(others)
		}
		c.add(rule)
	}
}
