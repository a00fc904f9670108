package bound

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// softCliques finds blocks that all would rather not share a domain and outnumber theirs. It gives
// what that adds to the rules' own bounds. Each soft rule is charged to one clique at most.
func (c *Counter) softCliques(byRule []int64) (more int64) {
	charged := make([]bool, len(c.g.Rules))
	for scope := range int32(len(c.g.Scopes)) {
		if !slices.ContainsFunc(c.g.Rules, func(rule ground.Rule) bool {
			return !rule.Hard() && rule.Scope == scope && ground.TraitsOf(rule.Kind).Excludes
		}) {
			continue
		}
		edges, apart := c.conflictEdges(scope, true), c.softlyApart(scope)
		width := func(b int32) int64 {
			if apart[b] != ground.None {
				return c.blocks[b].items
			}
			return c.blocks[b].width(scope)
		}
		for clique := range c.cliques(edges, width, func(b *block) int64 { return c.view(b.region, scope).count }) {
			if !c.afford(len(clique) * len(clique)) {
				break
			}
			rules, penalty := c.cliquePenalty(sorted(clique), edges, apart, scope, width)
			for _, rule := range rules {
				penalty -= byRule[rule]
			}
			if penalty > 0 && !slices.ContainsFunc(rules, func(rule int32) bool { return charged[rule] }) {
				for _, rule := range rules {
					charged[rule] = true
				}
				more += penalty
			}
		}
	}
	return more
}

// softlyApart gives, by block, a soft rule that wants its items in different domains, or None.
func (c *Counter) softlyApart(scope int32) []int32 {
	apart := slices.Repeat([]int32{ground.None}, len(c.blocks))
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		if rule.Hard() || rule.Kind != model.Apart || rule.Limit != 1 || rule.Scope != scope || !c.afford(len(c.g.Sets[rule.A])) {
			continue
		}
		for _, group := range c.g.Sets[rule.A] {
			if b := c.blockOf[group]; c.blocks[b].width(scope) < c.blocks[b].items && (apart[b] == ground.None || c.g.Rules[apart[b]].Weight < rule.Weight) {
				apart[b] = int32(i)
			}
		}
	}
	return apart
}

// cliquePenalty lists a clique's soft rules, and bounds their penalty. In each domain, all of its
// items but one break a rule. Where each pair of blocks has a rule of its own, every pair does.
func (c *Counter) cliquePenalty(clique []int32, edges [][]conflictEdge, apart []int32, scope int32, width func(int32) int64) (rules []int32, penalty int64) {
	demands, byPairs := make([]demand, len(clique)), true
	for i, b := range clique {
		if demands[i] = (demand{c.blocks[b].region, width(b)}); apart[b] != ground.None {
			rules, byPairs = append(rules, apart[b]), false
		}
		for _, edge := range edges[b] {
			if _, inside := slices.BinarySearch(clique, edge.block); inside && b < edge.block && !c.g.Rules[edge.rule].Hard() {
				rules = append(rules, edge.rule)
			}
		}
	}
	short := c.shortage(demands, supply{scope: scope, each: 1})
	if short == nil || rules == nil {
		return nil, 0
	}
	pairs, violations := len(rules), short.missing
	if rules = sorted(rules); byPairs && len(rules) == pairs && short.supply > 0 {
		// Turán: the pairs are fewest when the domains are equally full.
		each, fuller := short.demand/short.supply, short.demand%short.supply
		violations = max(violations, short.supply*each*(each-1)/2+fuller*each)
	}
	weights := make([]int64, len(rules))
	for i, rule := range rules {
		weights[i] = c.g.Rules[rule].Weight
	}
	return rules, violations * slices.Min(weights)
}
