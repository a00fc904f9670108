package conflict

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

// mostNames is how many names a sentence lists before it counts the rest.
const mostNames = 4

// Clash is constraints that cannot hold together.
type Clash struct {
	problem *model.Problem
	g       *ground.Problem // with those constraints alone
	whole   *ground.Problem // with all of them
	core    []int32
	rules   map[int32][]*ground.Rule // by constraint
	// count is the counting argument behind the clash, if there is one.
	count *bound.Refutation
	// shrinking names the applications of which every choice of units was refuted on its own.
	shrinking []string
	groups    map[*model.Application]int // how many each has; made on demand
}

// New studies constraints that cannot hold together. Some may be known only to other
// ground problems, for other choices of the units.
func New(ctx context.Context, problem *model.Problem, g *ground.Problem, members []ground.Constraint) *Clash {
	known, all := make(map[string]int32, len(g.Constraints)), *g
	for i, constraint := range g.Constraints {
		known[constraint.ID] = int32(i)
	}
	c := &Clash{problem: problem, whole: g, rules: map[int32][]*ground.Rule{}}
	for _, member := range members {
		index, ok := known[member.ID]
		if !ok {
			index, all.Constraints = int32(len(all.Constraints)), append(slices.Clip(all.Constraints), member)
		}
		c.core = append(c.core, index)
	}
	slices.Sort(c.core)
	c.g = all.KeepOnly(c.core)
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		c.rules[rule.Constraint] = append(c.rules[rule.Constraint], rule)
	}
	if len(problem.Hosts) > 0 {
		c.count = bound.New(c.g).Refute()
	}
	// Units that cannot move are as good as fixed, and then counting may see the rest.
	if c.count != nil || clock.Expired(ctx) {
		return c
	}
	if anchored, by := c.g.Anchored(); len(by) > 0 {
		if c.count = bound.New(anchored.Problem).Refute(); c.count != nil {
			c.g = anchored.Problem
		}
	}
	return c
}

// WhoeverRemains notes that the arithmetic is that of one choice of these applications' units.
func (c *Clash) WhoeverRemains(applications []string) { c.shrinking = applications }

// Conflict words the clash, in the order of the files. Each detail looks at all the hosts
// or units, so only so many members get one, and fewer once the time is up.
func (c *Clash) Conflict(ctx context.Context, minimal bool) *model.Conflict {
	const mostDetails, fewestDetails = 200, 10
	conflict := &model.Conflict{Minimal: minimal, Summary: c.summary()}
	if others := "no other choice of the " + phrase.List(c.shrinking, mostNames) + " units that remain helps"; c.shrinking != nil && conflict.Summary != "" {
		conflict.Summary += ", and " + others
	}
	order := slices.SortedStableFunc(slices.Values(c.core), func(i, j int32) int {
		a, b := c.g.Constraints[i].At, c.g.Constraints[j].At
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	for n, index := range order {
		constraint := &c.g.Constraints[index]
		text, detail := c.describe(index, n < fewestDetails || n < mostDetails && !clock.Expired(ctx))
		conflict.Members = append(conflict.Members, model.Culprit{ID: constraint.ID, At: constraint.At, Text: text, Detail: detail})
	}
	return conflict
}

func (c *Clash) describe(index int32, inDetail bool) (text, detail string) {
	constraint, rules := &c.g.Constraints[index], c.rules[index]
	if !inDetail {
		if rules = nil; constraint.Origin == ground.FromRule {
			return phrase.Rule(constraint.Rule), ""
		}
	}
	switch constraint.Origin {
	case ground.FromCapacity:
		r := slices.IndexFunc(c.g.Resources, func(r ground.Resource) bool { return r.Constraint == index })
		if r >= 0 {
			detail = c.capacityDetail(r)
		}
		return "units must fit in their host's " + strings.TrimPrefix(constraint.ID, "capacity:"), detail
	case ground.FromPort:
		if rules != nil {
			detail = c.sizeOf(rules[0].A)
		}
		return "only one unit on a machine can bind port " + strings.TrimPrefix(constraint.ID, "port:"), detail
	case ground.FromTo:
		return c.describeTo(constraint.Application, rules)
	case ground.FromMachines:
		if rules != nil {
			detail = phrase.Count(c.g.Size(rules[0].A), "machine")
		}
		if rules != nil && len(c.problem.Hosts) > 0 {
			detail += ", " + phrase.Count(len(c.g.Hosts), "usable host")
		}
		return "each machine needs a host of its own", detail
	case ground.FromMaxMoves:
		if c.g.MaxMoves == 0 {
			return "no unit may move (--max-moves)", ""
		}
		return "at most " + phrase.Count(int(c.g.MaxMoves), "unit") + " may move (--max-moves)", ""
	default:
		return phrase.Rule(constraint.Rule), c.ruleDetail(constraint.Rule, rules)
	}
}

func (c *Clash) describeTo(app *model.Application, rules []*ground.Rule) (text, detail string) {
	var items []string
	for i := range app.To {
		item := cmp.Or(app.To[i].Text, phrase.Placement(&app.To[i]))
		if app.To[i].Kind == model.OnMachine && app.To[i].Container == "" {
			item = "machine " + item
		}
		items = append(items, item)
	}
	items = slices.Compact(items)
	text = app.Name + " must go to " + phrase.List(items, mostNames)
	var narrowest *ground.Rule
	for _, rule := range rules {
		if rule.Hosts != ground.None && (narrowest == nil || c.g.HostSets[rule.Hosts].Len() < c.g.HostSets[narrowest.Hosts].Len()) {
			narrowest = rule
		}
	}
	if narrowest != nil && len(c.problem.Hosts) > 0 {
		if detail = c.allowed(c.hostRuleOf(narrowest)); len(items) > 1 {
			detail = "for " + phrase.Selector(c.g.HostSelectors[narrowest.Hosts]) + ", " + detail
		}
	}
	return text, detail
}

func (c *Clash) ruleDetail(source *model.Rule, rules []*ground.Rule) string {
	switch {
	case ground.TraitsOf(source.Kind).PicksHosts && len(c.problem.Hosts) == 0:
		return ""
	case source.Kind == model.Stay:
		return c.stayDetail(source.ID)
	case rules == nil && ground.TraitsOf(source.Kind).PicksHosts:
		return c.allowed(hostRule{source.Hosts, source.Kind == model.OnHosts})
	case rules == nil:
		return ""
	}
	rule, blamed := c.blamedAmong(rules)
	if detail := c.sizes(source, rule, rules, blamed); detail != "" {
		return detail + c.exceptions(rule, rules)
	}
	return ""
}

// sizes gives the figures of the one of a constraint's rules that speaks for them.
func (c *Clash) sizes(source *model.Rule, rule *ground.Rule, rules []*ground.Rule, blamed bool) string {
	switch {
	case rule.Hosts != ground.None:
		return c.allowed(c.askedOfHosts(rule, rules)...)
	case source.Each != "" && len(rules) > 1 && !blamed:
		return phrase.Count(len(rules), source.Each)
	case rule.Kind == model.Spread:
		return c.spreadDetail(source, rule)
	case rule.Kind == model.Beside && len(source.Others) == 0:
		return "" // its own text says why none will do
	case rule.Kind == model.Beside && len(c.g.Sets[rule.B]) == 0:
		return "there is no such unit"
	case (rule.Kind == model.Beside || rule.Kind == model.AwayFrom) && rule.B != rule.A && len(c.g.Sets[rule.B]) > 0:
		return c.sizeOf(rule.A) + ", " + c.sizeOf(rule.B)
	}
	return c.sizeOf(rule.A)
}

// blamedAmong picks, of one constraint's rules, that which counting blames, or else the first.
func (c *Clash) blamedAmong(rules []*ground.Rule) (rule *ground.Rule, blamed bool) {
	if c.count != nil && c.count.Rule != nil && c.count.Argument != bound.Exclusive {
		// Counting may see a rule in a plainer form.
		counted := c.count.Rule
		if i := slices.IndexFunc(rules, func(rule *ground.Rule) bool {
			return rule.Constraint == counted.Constraint && rule.A == counted.A && rule.Scope == counted.Scope && rule.Hosts == counted.Hosts
		}); i >= 0 {
			return rules[i], true
		}
	}
	// Of an affinity and the host rule that comes with it, that one is the cause if it leaves no host.
	if i := slices.IndexFunc(rules, func(rule *ground.Rule) bool { return rule.Kind == model.OnHosts && c.g.HostSets[rule.Hosts].Len() == 0 }); i >= 0 {
		return rules[i], false
	}
	return rules[0], false
}

// askedOfHosts gives the host rules that one constraint has for the units of one of them.
func (c *Clash) askedOfHosts(one *ground.Rule, rules []*ground.Rule) (asked []hostRule) {
	for _, rule := range rules {
		if rule.Hosts != ground.None && rule.A == one.A {
			asked = append(asked, c.hostRuleOf(rule))
		}
	}
	return asked
}

func (c *Clash) spreadDetail(source *model.Rule, rule *ground.Rule) string {
	names := make([]string, len(rule.Domains))
	for i, domain := range rule.Domains {
		names[i] = c.domainName(rule.Scope, domain)
	}
	detail := fmt.Sprintf("%s over %s", phrase.Count(c.g.Size(rule.Counted()), "unit"), c.domains(rule.Scope, int64(len(names))))
	if len(names) > 0 {
		detail += ": " + phrase.List(names, mostNames)
	}
	switch scope := c.scopeName(rule.Scope); {
	case !rule.FromZero:
	case len(names) < source.MinDomains:
		detail += fmt.Sprintf("; with fewer than %s, the emptiest counts as 0", c.domains(rule.Scope, int64(source.MinDomains)))
	case scope == "host":
		detail += "; a host that is down counts too, with 0"
	default:
		detail += "; any " + scope + " whose hosts are all down counts too, with 0"
	}
	return detail
}

// capacityDetail sets the largest need beside the largest host, unless the summary says more.
func (c *Clash) capacityDetail(r int) string {
	if c.count != nil && c.count.Resource == r && slices.Contains([]bound.Argument{bound.TooBig, bound.Volume, bound.Items, bound.Packing}, c.count.Argument) {
		return ""
	}
	var largest int64
	for _, host := range c.g.Hosts {
		largest = max(largest, host.Capacity[r])
	}
	groups := c.subjects()
	groups = slices.DeleteFunc(groups, func(i int32) bool { return c.g.Groups[i].Needs[r] == 0 })
	slices.SortStableFunc(groups, func(a, b int32) int { return cmp.Compare(c.g.Groups[b].Needs[r], c.g.Groups[a].Needs[r]) })
	var needs []string
	for _, i := range groups {
		if group := &c.g.Groups[i]; len(needs) < mostNames {
			needs = append(needs, fmt.Sprintf("%s needs %d × %s", group.Name, group.Count, c.amount(r, group.Needs[r])))
		}
	}
	return strings.Join(append(needs, "the largest host has "+c.largest(r, ground.AllHosts(len(c.g.Hosts)))), ", ")
}

// subjects are the groups that the clash is about: those that counting blames,
// or those that its rules name, or else all.
func (c *Clash) subjects() (groups []int32) {
	if c.count != nil && len(c.count.Groups) > 0 {
		return slices.Clone(c.count.Groups)
	}
	seen := map[int32]bool{ground.None: true}
	for _, rule := range c.g.Rules {
		for _, set := range []int32{rule.A, rule.B} {
			if !seen[set] && (set == rule.A || rule.Kind != model.Isolate) {
				seen[set], groups = true, append(groups, c.g.Sets[set]...)
			}
		}
	}
	for i := range c.g.Groups {
		if len(c.g.Rules) == 0 {
			groups = append(groups, int32(i))
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
