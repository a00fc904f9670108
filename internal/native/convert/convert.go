// Package convert writes a problem, read from any format, as one native file
// that solves alike. It warns of whatever that file cannot say.
package convert

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

type converter struct {
	*model.Problem
	index *selection.Applications
	diags *diag.List
	// texts saves working out the quotes that a common word needs again and again.
	texts map[string]yamlnode.Node
	// renumbered gives the number of each member of an application whose keys are not 0, 1, 2…
	renumbered map[int32]map[string]int
	// coversAll says which selectors pick every host, and confined which applications have a hard host rule.
	coversAll map[string]bool
	confined  map[int32]bool
	warned    map[string]bool
}

// Native writes a problem that has passed roster.Check and has no previous plan.
func Native(problem *model.Problem, diags *diag.List) ([]byte, error) {
	plain := withoutMachines(problem)
	c := &converter{
		Problem: plain, index: selection.Index(plain.Applications), diags: diags,
		texts: map[string]yamlnode.Node{}, renumbered: map[int32]map[string]int{}, coversAll: map[string]bool{}, warned: map[string]bool{},
	}
	c.renumber()
	var factors []string
	for _, resource := range slices.Sorted(maps.Keys(problem.Overcommit)) {
		if factor := problem.Overcommit[resource]; factor != model.One {
			factors = append(factors, resource+"="+factor.Format(""))
		}
	}
	if factors != nil {
		c.warnNotConverted(model.Position{}, "a native file lists what hosts really have; give --overcommit %s when you solve it", strings.Join(factors, ","))
	}
	if len(problem.Managers) > 0 {
		c.warnNotConverted(model.Position{}, "a native file cannot say which hosts are managers, so drill, waves and --survive will not keep their quorum")
	}
	var hosts, applications, file record
	for i := range c.Hosts {
		hosts.add(c.text(c.Hosts[i].Name), c.host(&c.Hosts[i]).Flow())
	}
	for i := range c.Applications {
		applications.add(c.text(c.Applications[i].Name), c.application(&c.Applications[i]))
	}
	c.set(&file, "berth", yamlnode.Int(1))
	c.set(&file, "hosts", hosts.unlessEmpty())
	c.set(&file, "applications", applications.unlessEmpty())
	c.set(&file, "rules", c.rules())
	return yamlnode.Encode(file.node())
}

func (c *converter) warnNotConverted(at model.Position, text string, args ...any) {
	c.diags.Warnf(at, "not-converted", text, args...)
}

func (c *converter) warnOnce(at model.Position, text string) {
	if !c.warned[text] {
		c.warned[text] = true
		c.warnNotConverted(at, "%s", text)
	}
}

// record is a map in the making. It leaves out absent values.
type record []yamlnode.Pair

func (r *record) add(key, value yamlnode.Node) {
	if value.Exists() {
		*r = append(*r, yamlnode.Pair{Key: key, Value: value})
	}
}

func (r record) node() yamlnode.Node { return yamlnode.NewMap().WithPairs(r) }

func (r record) unlessEmpty() yamlnode.Node {
	if len(r) == 0 {
		return yamlnode.Node{}
	}
	return r.node()
}

func (c *converter) set(r *record, key string, value yamlnode.Node) { r.add(c.text(key), value) }

func (c *converter) setText(r *record, key, text string) {
	if text != "" {
		c.set(r, key, c.text(text))
	}
}

func (c *converter) text(text string) yamlnode.Node {
	if _, known := c.texts[text]; !known {
		c.texts[text] = yamlnode.String(text)
	}
	return c.texts[text]
}

// list is absent if it would be empty, as are labels and amounts.
func (c *converter) list(words []string) yamlnode.Node {
	if len(words) == 0 {
		return yamlnode.Node{}
	}
	list := yamlnode.NewList().Flow()
	for _, word := range words {
		list.Append(c.text(word))
	}
	return list
}

func flowMap[V any](c *converter, values map[string]V, spell func(key string, value V) yamlnode.Node) yamlnode.Node {
	var r record
	for _, key := range slices.Sorted(maps.Keys(values)) {
		c.set(&r, key, spell(key, values[key]))
	}
	if len(r) == 0 {
		return yamlnode.Node{}
	}
	return r.node().Flow()
}

func (c *converter) labels(labels map[string]string) yamlnode.Node {
	return flowMap(c, labels, func(_, value string) yamlnode.Node { return c.text(value) })
}

func (c *converter) amounts(resources model.Resources) yamlnode.Node {
	return flowMap(c, resources, func(resource string, amount model.Quantity) yamlnode.Node {
		return yamlnode.Plain(amount.Format(resource))
	})
}

func (c *converter) host(host *model.Host) yamlnode.Node {
	var r record
	c.setText(&r, "zone", host.Zone)
	c.set(&r, "labels", c.labels(host.Labels))
	c.set(&r, "tags", c.list(host.Tags))
	c.setText(&r, "arch", host.Arch)
	c.set(&r, "spaces", c.list(host.Spaces))
	c.set(&r, "resources", c.amounts(host.Resources))
	c.set(&r, "used", c.amounts(host.Used))
	if host.Cost != 1 {
		c.set(&r, "cost", yamlnode.Int(int(host.Cost)))
	}
	if !host.IsReady() {
		c.setText(&r, "state", string(host.State))
	}
	return r.node()
}

func (c *converter) application(app *model.Application) yamlnode.Node {
	var r record
	switch {
	case app.Members == nil && app.Global:
		c.setText(&r, "units", "all")
	case app.Members == nil && app.ForEach != "":
		c.setText(&r, "for-each", app.ForEach)
	default:
		c.set(&r, "units", yamlnode.Int(count(app)))
	}
	c.setText(&r, "stack", app.Stack)
	c.set(&r, "labels", c.labels(app.Labels))
	c.set(&r, "needs", c.amounts(c.needs(app)))
	var ports, to []string
	for _, port := range app.Ports {
		text := strings.TrimSuffix(phrase.Port(port), "/tcp")
		if strings.Contains(port.Address, ":") {
			text = "[" + port.Address + "]:" + text
		} else if port.Address != "" {
			text = port.Address + ":" + text
		}
		ports = append(ports, text)
	}
	for _, item := range app.To {
		to = append(to, c.placement(item))
	}
	c.set(&r, "ports", c.list(ports))
	if slices.ContainsFunc(to, func(item string) bool { return item != "any" }) {
		c.set(&r, "to", c.list(to))
	}
	return r.node()
}

// count is how many units an application has, if it says so itself.
func count(app *model.Application) int {
	if app.Members != nil {
		return len(app.Members)
	}
	return app.Units
}

// needs gives the most that any unit needs, since a native application has one size.
func (c *converter) needs(app *model.Application) model.Resources {
	if count(app) == 0 {
		return app.Needs
	}
	var sizes []model.Resources
	for slot := range count(app) {
		size := app.Needs
		if app.Members != nil && app.Members[slot].Needs != nil {
			size = app.Members[slot].Needs
		} else if item := app.Item(slot); item >= 0 && app.To[item].Needs != nil {
			size = app.To[item].Needs
		}
		if slot == 0 || !maps.Equal(size, sizes[len(sizes)-1]) {
			sizes = append(sizes, size)
		}
	}
	most := model.Resources{}
	for _, size := range sizes {
		for resource, amount := range size {
			most[resource] = max(most[resource], amount)
		}
	}
	if len(sizes) > 1 {
		c.warnNotConverted(app.At, "the units of %s differ in what they need, which a native file cannot say; each gets the most that any needs", app.Name)
	}
	return most
}

func (c *converter) placement(item model.Placement) string {
	if app, known := c.index.Find(item.Target); known && item.Kind == model.OnUnit {
		if number, renumbered := c.renumbered[app][item.Key]; renumbered {
			item.Key = strconv.Itoa(number)
		} else if item.OrSlot {
			item.Kind = model.OnSlot
		}
	}
	return phrase.Placement(&item)
}

// renumber finds the applications whose platform chose other keys than a native file would.
func (c *converter) renumber() {
	for i := range c.Applications {
		app, numbers, first := &c.Applications[i], map[string]int{}, -1
		for number, member := range app.Members {
			if numbers[member.Key] = number; first < 0 && member.Key != strconv.Itoa(number) {
				first = number
			}
		}
		if first >= 0 {
			c.renumbered[int32(i)] = numbers
			c.warnNotConverted(app.At, "a native file numbers units from 0, so %s/%s becomes %[1]s/%[3]d, and so on", app.Name, app.Members[first].Key, first)
		}
	}
}
