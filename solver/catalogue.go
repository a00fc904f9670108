package solver

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/purchase"
)

// catalogue gives a problem with any purchase, which counts the hosts of each type.
type catalogue struct {
	// problem has only the hosts that there are.
	problem model.Problem
	types   []model.HostType
	taken   map[string]bool
	// names are those of each type's hosts, as far as any purchase has gone.
	names  [][]string
	next   []int
	typeOf map[string]int
}

func newCatalogue(problem *model.Problem, types []model.HostType) *catalogue {
	c := &catalogue{problem: *problem, taken: map[string]bool{}}
	// A resource that any host or type lists is checked, whatever is bought.
	listed := model.Resources{}
	for _, hosts := range [][]model.Host{problem.Hosts, hostsOfTypes(types)} {
		for i := range hosts {
			for resource := range hosts[i].Resources {
				listed[resource] = 0
			}
		}
	}
	complete := func(host *model.Host) {
		own := host.Resources
		host.Resources = maps.Clone(listed)
		maps.Copy(host.Resources, own)
	}
	if c.problem.Hosts = slices.Clone(problem.Hosts); len(problem.Hosts) > 0 {
		complete(&c.problem.Hosts[0])
	}
	for i := range problem.Hosts {
		c.taken[problem.Hosts[i].Name] = true
	}
	if problem.Previous != nil { // a new host is no lost one come back
		for i := range problem.Previous.Units {
			c.taken[problem.Previous.Units[i].Host] = true
		}
	}
	types = slices.DeleteFunc(slices.Clone(types), func(t model.HostType) bool { return t.Stock == 0 || !t.IsReady() })
	for i := range types {
		complete(&types[i].Host)
	}
	c.offer(types)
	return c
}

func hostsOfTypes(types []model.HostType) []model.Host {
	hosts := make([]model.Host, len(types))
	for i := range types {
		hosts[i] = types[i].Host
	}
	return hosts
}

func (c *catalogue) offer(types []model.HostType) {
	c.types, c.names, c.next, c.typeOf = types, make([][]string, len(types)), make([]int, len(types)), map[string]int{}
}

// stock is how many hosts of a type can be had.
func (c *catalogue) stock(t int) int {
	if c.types[t].Stock == model.AnyNumber {
		return limit.Hosts
	}
	return c.types[t].Stock
}

// named gives the names of a type's first hosts.
func (c *catalogue) named(t, count int) []string {
	for ; len(c.names[t]) < count; c.next[t]++ {
		if name := c.types[t].Name + "-" + strconv.Itoa(c.next[t]); !c.taken[name] {
			c.names[t], c.typeOf[name] = append(c.names[t], name), t
		}
	}
	return c.names[t][:count:count]
}

func (c *catalogue) with(counts []int) *model.Problem {
	problem := c.problem
	problem.Hosts = slices.Clip(problem.Hosts)
	for t, count := range counts {
		var own []string
		for key, value := range c.types[t].Labels {
			if value == c.types[t].AnyName() {
				own = append(own, key)
			}
		}
		for _, name := range c.named(t, count) {
			host := c.types[t].Host
			if host.Name = name; own != nil {
				host.Labels = maps.Clone(host.Labels)
			}
			for _, key := range own {
				host.Labels[key] = name
			}
			problem.Hosts = append(problem.Hosts, host)
		}
	}
	return &problem
}

// each gives so many of every type as are in stock.
func (c *catalogue) each(count int) []int {
	counts := make([]int, len(c.types))
	for t := range counts {
		counts[t] = min(count, c.stock(t), max(1, (limit.Hosts-len(c.problem.Hosts))/len(counts)))
	}
	return counts
}

// used counts the new hosts that hold a unit other than a global one, and gives the plan
// with those renamed, the fullest first, so that a smaller purchase loses the emptiest.
func (c *catalogue) used(plan *model.Plan) (counts []int, renamed *model.Plan) {
	isGlobal, held, hosts := map[string]bool{}, map[string]int{}, make([][]string, len(c.types))
	for _, app := range c.problem.Applications {
		isGlobal[app.Name] = app.Global
	}
	for _, unit := range plan.Units {
		if t, isNew := c.typeOf[unit.Host]; isNew && !isGlobal[unit.Application] {
			if held[unit.Host]++; held[unit.Host] == 1 {
				hosts[t] = append(hosts[t], unit.Host)
			}
		}
	}
	names := map[string]string{}
	for t := range hosts {
		slices.SortStableFunc(hosts[t], func(a, b string) int { return held[b] - held[a] })
		for i, name := range c.named(t, len(hosts[t])) {
			names[hosts[t][i]] = name
		}
		counts = append(counts, len(hosts[t]))
	}
	renamed = &model.Plan{Units: slices.Clone(plan.Units)}
	for i, unit := range renamed.Units {
		if _, isNew := c.typeOf[unit.Host]; isNew {
			renamed.Units[i].Host = names[unit.Host]
		}
	}
	return counts, renamed
}

// relaxed grounds a problem with a purchase, under the rules that any part of that purchase must keep too.
// It gives nil if no choice of units will do.
func (c *catalogue) relaxed(problem *model.Problem) (*ground.Problem, *roster.Roster) {
	r := roster.New(problem, nil)
	if problem.Survive != "" || problem.Previous != nil && len(problem.Availability) > 0 {
		if implied, _ := impliedRules(r); implied != nil {
			judged := *problem
			// How many can be spared of units that come with the hosts depends on the purchase.
			judged.Rules = slices.Concat(problem.Rules, slices.DeleteFunc(implied, func(rule model.Rule) bool { return comesWithHosts(r, rule.ID, rule.Units) }))
			r = roster.New(&judged, nil)
		}
	}
	if choice := r.Choice(); !choice.Exact() {
		if loose := choice.Roster(); loose != nil {
			r = loose
		}
	}
	return purchase.Relax(ground.FromRoster(r), func(app *model.Application) bool { return !app.Global && followsHosts(r, app) }), r
}

// followsHosts reports whether an application is global, or a copy of one.
func followsHosts(r *roster.Roster, app *model.Application) bool {
	for !app.Global && app.ForEach != "" {
		parent, _ := r.Index.Find(app.ForEach)
		app = &r.Problem.Applications[parent]
	}
	return app.Global
}

// comesWithHosts reports whether some units of a selector, or of a stated minimum with that id, follow the hosts.
func comesWithHosts(r *roster.Roster, id string, units model.Selector) bool {
	for _, rule := range r.Problem.Availability {
		if rule.ID == id && (rule.Each == "" || units == nil) {
			units = slices.Concat(units, rule.Units)
		}
	}
	return slices.ContainsFunc(r.Index.Select(units), func(pick selection.Pick) bool { return followsHosts(r, &r.Problem.Applications[pick.App]) })
}

// isNew tells the hosts of a ground problem that are bought.
func (c *catalogue) isNew(g *ground.Problem) func(int32) bool {
	return func(host int32) bool {
		_, isNew := c.typeOf[g.Hosts[host].Source.Name]
		return isNew
	}
}

// scenario is a problem that has one host of each type, as package purchase takes it.
func (c *catalogue) scenario(problem *model.Problem) purchase.Scenario {
	g, _ := c.relaxed(problem)
	samples := slices.Repeat([]int32{ground.None}, len(c.types))
	for h, host := range g.Hosts {
		if t, isNew := c.typeOf[host.Source.Name]; isNew {
			samples[t] = int32(h)
		}
	}
	return purchase.Scenario{Problem: g, Samples: samples}
}

// needless lists the types that no hard rule tells from another, which costs no more and never runs out.
func (c *catalogue) needless() (types []int) {
	if c.tellsApart() {
		return nil
	}
	terms, scopes := map[model.Term]bool{}, map[string]bool{c.problem.Survive: true}
	rules := slices.Clone(c.problem.Rules)
	for _, machine := range c.problem.Machines {
		rules = append(rules, machine.Filters...)
	}
	for _, app := range c.problem.Applications {
		for _, to := range app.To {
			if to.Kind == model.InZone {
				scopes["zone"] = true
			}
		}
	}
	for _, rule := range rules {
		if rule.Weight == 0 {
			scopes[rule.Scope] = true
			for _, term := range slices.Concat(slices.Concat(rule.Hosts, rule.Within)...) {
				terms[term] = true
			}
		}
	}
	delete(scopes, "host")
	hosts := c.with(c.each(1)).Hosts[len(c.problem.Hosts):]
	allTerms, allScopes, keys := slices.Collect(maps.Keys(terms)), slices.Collect(maps.Keys(scopes)), make([]string, len(hosts))
	cheapest := map[string]int{}
	for t := range hosts {
		key := fmt.Append(nil, hosts[t].Resources, hosts[t].Used)
		for _, term := range allTerms {
			key = strconv.AppendBool(key, selection.HostHas(&hosts[t], term))
		}
		for _, scope := range allScopes {
			key = strconv.AppendQuote(key, hosts[t].Domain(scope))
		}
		keys[t] = string(key)
		if best, known := cheapest[keys[t]]; c.types[t].Stock == model.AnyNumber && (!known || hosts[t].Cost < hosts[best].Cost) {
			cheapest[keys[t]] = t
		}
	}
	for t, key := range keys {
		if best, known := cheapest[key]; known && best != t && hosts[best].Cost <= hosts[t].Cost {
			types = append(types, t)
		}
	}
	return types
}

// tellsApart reports whether the files say something of one new host that they do not of the others of its type.
func (c *catalogue) tellsApart() bool {
	const sample = 1000
	patterns := map[string]bool{}
	note := func(selector model.Selector) {
		for _, term := range slices.Concat(selector...) {
			if term.Kind == model.Named || term.Key == "host" {
				for name := range strings.SplitSeq(term.Value, ",") {
					patterns[name] = true
				}
			}
		}
	}
	for _, rule := range c.problem.Rules {
		note(rule.Hosts)
		note(rule.Within)
	}
	for _, app := range c.problem.Applications {
		for _, to := range app.To {
			if to.Kind == model.OnHost {
				patterns[to.Target] = true
			}
		}
	}
	for t := range c.types {
		c.named(t, min(sample, c.stock(t)))
	}
	for pattern := range patterns {
		if t, isNew := c.typeOf[pattern]; isNew && c.stock(t) > 1 {
			return true
		}
		for _, names := range c.names {
			if strings.Contains(pattern, "*") && slices.ContainsFunc(names, func(name string) bool {
				return selection.Glob(pattern, name) != selection.Glob(pattern, names[0])
			}) {
				return true
			}
		}
	}
	return false
}
