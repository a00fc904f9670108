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
	if len(c.Rules) == 0 {
		return yamlnode.Node{}
	}
	list, taken := yamlnode.NewList(), map[string]int{}
	for i := range c.Rules {
		rule := &c.Rules[i]
		name := rule.ID
		for taken[name] > 0 { // a native rule's name is its own
			taken[rule.ID]++
			name = rule.ID + ":" + strconv.Itoa(taken[rule.ID])
		}
		taken[name]++
		node := c.rule(rule, name)
		if rule.Text != "" {
			at := model.Position{File: rule.At.File, Line: rule.At.Line}
			node.Comment(shell.Comment(strings.TrimPrefix(at.String()+": "+rule.Text, ": ")))
		}
		list.Append(node)
	}
	return list
}

func (c *converter) rule(rule *model.Rule, name string) yamlnode.Node {
	var r record
	form := native.FormOf(rule.Kind)
	c.setText(&r, "name", name)
	c.set(&r, form.Verb, c.oneOrMore(c.unitSelector(rule.Units, rule.At)))
	switch {
	case form.Object == "hosts":
		c.set(&r, "hosts", c.oneOrMore(c.hostSelector(rule.Hosts, rule.At)))
	case form.Object == "with" || rule.Others != nil:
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

// hostSelector names the hosts one by one where its own words would pick others.
func (c *converter) hostSelector(selector model.Selector, at model.Position) []string {
	read, faithful := asRead(selector)
	if faithful && !hasTerm(selector, ignoresCase) {
		return c.spell(selector, "host", at)
	}
	if len(c.Hosts) == 0 && faithful && !c.warnedCase {
		c.warnedCase = true
		c.warnNotConverted(at, "this rule, like any others of its kind, ignores letter case and a native one does not; add the inventory to have that checked")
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
