package kubernetes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// counted gives the pods that a constraint counts. An empty selector counts none.
func (c *cluster) counted(g *group, s *spread) *podSet {
	if len(s.selectorFor(g.labels)) == 0 {
		return c.set(nil)
	}
	return c.subset(c.picks(g, &s.podTerm), func(other *group) bool { return !other.workload.terminating })
}

// eligible picks the nodes whose domains a constraint compares, however full or dead they are.
func (c *cluster) eligible(g *group, s *spread) model.Selector {
	terms := []model.Term{}
	for _, other := range g.spreads {
		if other.hard == s.hard {
			terms = append(terms, c.having(other.topologyKey)...)
		}
	}
	for _, t := range c.taints {
		if tolerated, _ := g.tolerates(t); (s.honorTaints || !s.hard) && !tolerated && t.effect != preferNoSchedule {
			terms = append(terms, t.term(model.NotEqual))
		}
	}
	hosts := model.Selector{terms}
	for _, f := range g.filters {
		if s.honorAffinity || !s.hard { // a score only ranks the nodes that pass
			hosts = both(hosts, f.hosts)
		}
	}
	return hosts
}

func (c *cluster) lowerSpreads(g *group) {
	w := g.workload
	if w.isBoundToNodes() && w.manifest == nil {
		return
	}
	for i := range g.spreads {
		s := &g.spreads[i]
		counted := c.counted(g, s)
		if !counted.has(g) && w.manifest != nil {
			c.diags.Warnf(s.at, "empty-selector", "the labelSelector of this constraint does not match the pods of %s, so it does not spread them", w.name)
		}
		if !s.hard {
			if c.heedsPreferences(w) && len(counted.groups) > 0 && c.labelled[s.topologyKey] > 0 {
				c.add(c.spreadRules(g, i, *s, counted)...)
			}
			continue
		}
		rules := c.spreadRules(g, i, *s, counted)
		c.add(rules...)
		c.allowOtherOrders(g, i, counted, rules)
		c.offerSpreadEdits(g, i, counted)
	}
}

func (c *cluster) spreadRules(g *group, index int, s spread, counted *podSet) (rules []model.Rule) {
	const softWeight = strongestPreference / 2
	name := g.workload.name
	rule := model.Rule{ID: ruleID("topologySpread", g.workload, index), Kind: model.Spread, Units: c.units(g), Scope: c.scope(s.topologyKey),
		Limit: s.maxSkew, MinDomains: s.minDomains, Within: c.eligible(g, &s), WithDown: s.hard && !s.honorTaints, At: s.at,
		Text: fmt.Sprintf("the topologySpreadConstraint of %s %s a maxSkew of %d between %s", name,
			phrase.Agree(s.hard, "prefers", "allows"), s.maxSkew, phrase.Plural(domainWord(s.topologyKey))),
		Remedy: "set whenUnsatisfiable: ScheduleAnyway for " + name}
	if !counted.is(g) {
		rule.Others = c.unitsOf(counted)
		rule.Text += ", counting each " + strings.TrimPrefix(podsWord(s.selectorFor(g.labels)), "a ")
	}
	if s.minDomains > 1 {
		rule.Text += fmt.Sprintf(", with minDomains %d", s.minDomains)
	}
	if !s.hard {
		rule.Weight = softWeight
		return []model.Rule{rule}
	}
	if len(counted.groups) > 0 {
		rules = append(rules, rule)
	}
	if terms := c.having(s.topologyKey); terms != nil {
		rule = onlyOn(terms, g, rule)
		// Where no node has the label, that is all there is to say.
		if rules = append(rules, rule); len(c.hosts) > 0 && c.labelled[s.topologyKey] == 0 {
			rule.Text = fmt.Sprintf("the topologySpreadConstraint of %s needs a node with the label %s", name, s.topologyKey)
			rules = []model.Rule{rule}
		}
	}
	return onArrival(rules)
}

// allowOtherOrders gives a fallback to a constraint that counts new pods which do not have it.
// The rule takes them to be there already, but they may come later, or in between.
func (c *cluster) allowOtherOrders(g *group, index int, counted *podSet, rules []model.Rule) {
	s, free := g.spreads[index], 0
	sure := c.subset(counted, func(other *group) bool {
		return other == g || !c.mayArrive(other) || slices.ContainsFunc(other.spreads, func(o spread) bool {
			return o.hard && o.topologyKey == s.topologyKey && o.maxSkew <= s.maxSkew && c.picks(other, &o.podTerm) == c.picks(g, &s.podTerm)
		})
	})
	if sure == counted || len(rules) == 0 {
		return
	}
	for _, other := range counted.groups {
		if !sure.has(other) {
			free += max(other.workload.count, 1)
		}
	}
	looser := c.spreadRules(g, index, s, sure)
	loosest := slices.Clone(looser)
	for i := range loosest {
		// In no order can they raise the emptiest domain by more than their number.
		loosest[i].Limit += free
	}
	c.addFallback(rules, looser, loosest)
}

func (c *cluster) offerSpreadEdits(g *group, index int, counted *podSet) {
	s, id := g.spreads[index], ruleID("topologySpread", g.workload, index)
	offer := func(text string, changed spread) {
		c.edits[id] = append(c.edits[id], edit{text + " for " + g.workload.name, func() []model.Rule { return c.spreadRules(g, index, changed, counted) }})
	}
	if len(g.workload.groups) > 1 {
		return
	}
	if honoring := s; !s.honorTaints && (len(c.in.TakenDown) > 0 || slices.ContainsFunc(c.taints, g.barredBy)) {
		honoring.honorTaints = true
		offer("set nodeTaintsPolicy: Honor", honoring)
	}
	wider := s
	wider.maxSkew++
	offer(fmt.Sprintf("set maxSkew: %d", wider.maxSkew), wider)
}
