package convert

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// rules writes each rule under its id, with its sentence and its origin as a comment.
func (c *converter) rules() yamlnode.Node {
	minimums := c.availability()
	if len(c.Rules)+len(minimums) == 0 {
		return yamlnode.Node{}
	}
	list, taken := yamlnode.NewList(), map[string]int{}
	add := func(id, text string, at model.Position, write func(name string) yamlnode.Node) {
		name := id
		for taken[name] > 0 { // a native rule's name is its own
			taken[id]++
			name = id + ":" + strconv.Itoa(taken[id])
		}
		taken[name]++
		node := write(name)
		if at.Column = 0; text != "" {
			node.Comment(shell.Comment(strings.TrimPrefix(at.String()+": "+text, ": ")))
		}
		list.Append(node)
	}
	for _, rule := range c.Rules {
		c.warnOfConditions(&rule)
		add(rule.ID, rule.Text, rule.At, func(name string) yamlnode.Node { return c.rule(&rule, name) })
	}
	for _, rule := range minimums {
		add(rule.ID, rule.Text, rule.At, func(name string) yamlnode.Node { return c.available(&rule, name) })
	}
	return list
}

// warnOfConditions names what a platform's rule has and a native one lacks, unless it makes no difference.
func (c *converter) warnOfConditions(rule *model.Rule) {
	if rule.OnArrival {
		c.warnOnce(rule.At, "this rule, like any others of its kind, binds only the units that a plan places or moves; a native one also binds those that stay where --previous has them")
	}
	if rule.Within != nil && c.withinMatters(rule) {
		c.warnNotConverted(rule.At, "this rule looks only at the hosts with %s, and a native one at all that its units may use", phrase.Selector(rule.Within))
	}
	if rule.Kind != model.Spread {
		return
	}
	samePick := func(a, b selection.Pick) bool { return a.App == b.App && slices.Equal(a.Only, b.Only) }
	if rule.Others != nil && !slices.EqualFunc(c.index.Select(rule.Units), c.index.Select(rule.Others), samePick) {
		c.warnNotConverted(rule.At, "this spread counts the units of %s, and a native one only those that it spreads", phrase.Selector(rule.Others))
	}
	if rule.MinDomains > 1 {
		c.warnNotConverted(rule.At, "this spread asks for at least %s, which a native one cannot", phrase.Count(rule.MinDomains, rule.Scope))
	}
}

// withinMatters reports whether a rule would differ if every host lay in a domain.
// A native spread also leaves out the hosts that its units cannot use.
func (c *converter) withinMatters(rule *model.Rule) bool {
	key := selection.Fingerprint(rule.Within)
	if _, known := c.coversAll[key]; !known {
		c.coversAll[key] = len(c.Hosts) > 0 && !slices.ContainsFunc(c.Hosts, func(host model.Host) bool { return !selection.MatchesHost(&host, rule.Within) })
	}
	if !c.coversAll[key] || rule.Kind != model.Spread {
		return !c.coversAll[key]
	}
	if c.confined == nil {
		c.confined = map[int32]bool{}
		for i := range c.Rules {
			if other := &c.Rules[i]; other.Weight == 0 && (other.Kind == model.OnHosts || other.Kind == model.OffHosts) {
				for _, pick := range c.index.Select(other.Units) {
					c.confined[pick.App] = true
				}
			}
		}
	}
	return slices.ContainsFunc(c.index.Select(rule.Units), func(pick selection.Pick) bool { return c.confined[pick.App] }) ||
		slices.ContainsFunc(c.Hosts, func(host model.Host) bool { return !host.IsReady() })
}

func (c *converter) rule(rule *model.Rule, name string) yamlnode.Node {
	var r record
	form := native.FormOf(rule.Kind)
	c.setText(&r, "name", name)
	c.set(&r, form.Verb, c.oneOrMore(c.unitSelector(rule.Units, rule.At)))
	switch {
	case form.Object == "hosts":
		c.set(&r, "hosts", c.oneOrMore(c.hostSelector(rule.Hosts, rule.At)))
	case form.Object == "with" || rule.Kind == model.Isolate && rule.Others != nil:
		c.set(&r, cmp.Or(form.Object, "from"), c.oneOrMore(c.unitSelector(rule.Others, rule.At)))
	}
	for _, key := range form.Takes {
		if key == "scope" && rule.Scope != form.Scope {
			c.setText(&r, key, rule.Scope)
		} else if strings.HasPrefix(key, "max") && rule.Limit != form.Limit {
			c.set(&r, key, yamlnode.Int(rule.Limit))
		}
	}
	c.setText(&r, "each", rule.Each)
	if rule.Weight > 0 {
		c.set(&r, "soft", yamlnode.Int(int(rule.Weight)))
	}
	return r.node().Flow()
}

func (c *converter) oneOrMore(words []string) yamlnode.Node {
	if len(words) == 1 {
		return c.text(words[0])
	}
	return c.list(words)
}

// asRead is what the native reader makes of a selector once it is spelt.
func asRead(selector model.Selector) (read model.Selector, faithful bool) {
	faithful = true
	for i, text := range phrase.Alternatives(selector) {
		terms, _ := native.ParseSelector(text)
		read = append(read, terms)
		faithful = faithful && (len(selector[i]) == 0 || slices.EqualFunc(terms, selector[i], func(a, b model.Term) bool {
			b.FoldKey, b.FoldValue = false, false
			return a == b
		}))
	}
	return read, faithful
}

func hasTerm(selector model.Selector, is func(model.Term) bool) bool {
	return slices.ContainsFunc(selector, func(terms []model.Term) bool { return slices.ContainsFunc(terms, is) })
}

func ignoresCase(term model.Term) bool { return term.FoldKey || term.FoldValue }

// spell warns if the words would be read as something else. No host or application has an empty name.
func (c *converter) spell(selector model.Selector, nothing string, at model.Position) []string {
	if len(selector) == 0 {
		return []string{nothing + "="}
	}
	if _, faithful := asRead(selector); !faithful {
		c.warnNotConverted(at, "a native selector cannot say %s, so this rule changes its meaning", phrase.Selector(selector))
	}
	return phrase.Alternatives(selector)
}

// withoutLists writes "one of" as alternatives, unless they would be very many.
func withoutLists(selector model.Selector) model.Selector {
	const mostAlternatives = 10_000
	var plain model.Selector
	for _, terms := range selector {
		alternatives := model.Selector{nil}
		for _, term := range terms {
			choices := []model.Term{term}
			if term.Kind == model.OneOf {
				choices = nil
				for value := range strings.SplitSeq(term.Value, ",") {
					choices = append(choices, model.Term{Kind: model.Equal, Key: term.Key, Value: value})
				}
			}
			if len(plain)+len(alternatives)*len(choices) > max(mostAlternatives, len(selector)) {
				return selector
			}
			var longer model.Selector
			for _, before := range alternatives {
				for _, choice := range choices {
					longer = append(longer, append(slices.Clip(before), choice))
				}
			}
			alternatives = longer
		}
		plain = append(plain, alternatives...)
	}
	return plain
}

// hostSelector names the hosts one by one where its own words would pick others.
func (c *converter) hostSelector(selector model.Selector, at model.Position) []string {
	selector = withoutLists(selector)
	read, faithful := asRead(selector)
	if faithful && !hasTerm(selector, ignoresCase) {
		return c.spell(selector, "host", at)
	}
	if len(c.Hosts) == 0 && faithful {
		c.warnOnce(at, "this rule, like any others of its kind, ignores letter case and a native one does not; add the inventory to have that checked")
	}
	var names []string
	same := faithful
	for i := range c.Hosts {
		matches := selection.MatchesHost(&c.Hosts[i], selector)
		if same = same && matches == selection.MatchesHost(&c.Hosts[i], read); matches {
			names = append(names, c.Hosts[i].Name)
		}
	}
	if len(c.Hosts) > 0 && !same {
		c.warnNotConverted(at, "as a native selector %s would pick other hosts, so the rule names today's", phrase.Selector(selector))
		selector = model.Names(names...)
	}
	return c.spell(selector, "host", at)
}

// unitSelector names the units where its own words would pick others. The file
// has every unit, so nothing is lost by that.
func (c *converter) unitSelector(selector model.Selector, at model.Position) []string {
	read, same := asRead(selector)
	picks := c.index.Select(selector)
	if same && hasTerm(selector, ignoresCase) {
		same = slices.EqualFunc(picks, c.index.Select(read), func(a, b selection.Pick) bool { return a.App == b.App })
	}
	if same && !slices.ContainsFunc(picks, func(pick selection.Pick) bool { return len(pick.Only) > 0 && c.renumbered[pick.App] != nil }) {
		return c.spell(selector, "application", at)
	}
	var names []string
	for _, pick := range picks {
		names = append(names, c.namesOf(pick)...)
	}
	return c.spell(model.Names(names...), "application", at)
}

func (c *converter) namesOf(pick selection.Pick) []string {
	app := &c.Applications[pick.App]
	if len(pick.Only) == 0 {
		return []string{app.Name}
	}
	first, end := 0, count(app)
	if term := pick.Only[0]; term.Kind == model.PlacedBy && app.Item(len(app.To)) == len(app.To)-1 && term.Item < len(app.To)-1 {
		first, end = term.Item, min(end, term.Item+1) // only the last item places more than one unit
	}
	var names []string
	for slot := first; slot < end; slot++ {
		key := strconv.Itoa(slot)
		if app.Members != nil {
			key = app.Members[slot].Key
		}
		if pick.Has(key, app.Item(slot)) {
			names = append(names, app.Name+"/"+strconv.Itoa(slot))
		}
	}
	return names
}
