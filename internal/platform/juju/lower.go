package juju

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// lower gives the model's applications, machines and rules for a bundle.
func lower(b *bundle, hosts []model.Host, diags *diag.List) model.Problem {
	f := newFilters(hosts, diags)
	problem := model.Problem{
		Hosts: hosts, NumberMachines: !b.kubernetes, PreferTaken: !b.kubernetes, ToDefinesUnits: !b.kubernetes,
		MachinesAt: cmp.Or(b.tree.Get("machines").At(), b.tree.Get("applications").At()),
	}
	for _, m := range b.machines {
		if m.used {
			problem.Machines = append(problem.Machines, lowerMachine(m, f))
		}
	}
	for _, app := range b.apps {
		problem.Applications = append(problem.Applications, lowerApplication(app, f))
		switch {
		case app.staged || b.mostUnits(app) == 0:
		case b.kubernetes:
			problem.Rules = append(problem.Rules, podRules(app)...)
		default:
			problem.Rules = append(problem.Rules, slices.Concat(hostRules(app, f), b.systemRules(app, f), b.stayRules(app), b.diskRules(app, f), b.preferences(app))...)
		}
	}
	if b.kubernetes && len(hosts) > 0 {
		diags.Warnf(b.tree.Get("bundle").At(), "kubernetes", "Kubernetes places these pods itself; berth's plan follows their node selectors and not their constraints")
	}
	return problem
}

func lowerMachine(m *machine, f *filters) model.Machine {
	lowered := model.Machine{ID: m.id, At: m.body.KeyPos()}
	add := func(id string, c constraint, at model.Position) {
		if rule, ok := f.rule("machine "+m.id, c, at); ok {
			rule.ID = "machine:" + m.id + ":" + id
			lowered.Filters = append(lowered.Filters, rule)
		}
	}
	for _, c := range m.constraints {
		add(c.key, c, m.body.Get("constraints").At())
	}
	zone := m.body.Get("zone")
	add("zone", listConstraint("zones", zone.Text()), zone.At())
	return lowered
}

func lowerApplication(app *application, f *filters) model.Application {
	lowered := model.Application{
		Name: app.name, Staged: app.staged, To: slices.Clone(app.to),
		At: app.at(), NeedsAt: app.body.Get("constraints").At(), ToAt: cmp.Or(app.body.Get("to").At(), app.at()),
	}
	if !app.staged {
		lowered.Units = app.units
	}
	needs := app.constraints.needs()
	for i := range lowered.To {
		item := &lowered.To[i]
		if item.Container != "" && len(needs) > 0 {
			item.Needs = needs
		}
		if item.Kind == model.OnHost {
			item.Target = f.hostName(item.Target)
		}
	}
	return lowered
}

// all selects an application's units, even if its name looks like a pattern.
func (a *application) all() model.Selector {
	if validName.MatchString(a.name) {
		return model.Names(a.name)
	}
	return model.Selector{{{Kind: model.Equal, Key: "application", Value: a.name}}}
}

// placedBy selects the units of some items of the `to` list; nil if there are none.
func (a *application) placedBy(chosen func(item int) bool) model.Selector {
	var selector model.Selector
	for i := range a.to {
		if chosen(i) {
			selector = append(selector, []model.Term{{Kind: model.PlacedBy, Value: a.name, Item: i}})
		}
	}
	if len(selector) == len(a.to) {
		return a.all()
	}
	return selector
}

// onMetal selects the units that are in no container; nil if there are none.
func (a *application) onMetal() model.Selector {
	return a.placedBy(func(i int) bool { return a.locations[i].creator == nil })
}

// hostRules bind an application's hosts. Amounts bind only where a unit is not in a container.
func hostRules(app *application, f *filters) []model.Rule {
	var rules []model.Rule
	direct := app.onMetal()
	for _, c := range app.constraints {
		units := app.all()
		if resourceOf[c.key] != "" {
			units = direct
		}
		if units == nil {
			continue
		}
		if rule, ok := f.rule(app.name, c, app.body.Get("constraints").At()); ok {
			rule.ID, rule.Units = "constraint:"+app.name+":"+c.key, units
			rules = append(rules, rule)
		}
	}
	if rule, ok := f.rule(app.name, app.bound, app.body.Get("bindings").At()); ok {
		rule.ID, rule.Units = "bindings:"+app.name, app.all()
		rule.Text = fmt.Sprintf("%s's bindings need a host in the spaces %s", app.name, strings.Join(app.bound.list(), ", "))
		rules = append(rules, rule)
	}
	return rules
}

// systemRules keep an application to its architecture where it states none, and its
// new units off machines that run another base. A container has a base of its own.
func (b *bundle) systemRules(app *application, f *filters) []model.Rule {
	var rules []model.Rule
	// The model's constraints may have given a running application another architecture.
	arches, why := []string{defaultArch}, "Juju takes"
	if b.live != nil {
		if running := f.archesOf(b.live.units[app.name]); len(running) > 0 {
			arches, why = running, "runs on"
		}
	}
	if hosts := f.onlyArches(arches); hosts != nil && app.constraints.value("arch") == "" {
		rules = append(rules, model.Rule{
			ID: "constraint:" + app.name + ":arch", Kind: model.OnHosts, Units: app.all(), Hosts: hosts, Scope: "host",
			Text: fmt.Sprintf("%s states no arch, and %s %s, so it needs such a host", app.name, why, phrase.Either(arches, len(arches))),
			At:   cmp.Or(app.body.Get("constraints").At(), app.at()),
		})
	}
	required := b.systemFor(app)
	if hosts, units := f.onlySystem(required), app.onMetal(); hosts != nil && units != nil {
		rules = append(rules, model.Rule{
			ID: "base:" + app.name, Kind: model.OnHosts, Units: units, Hosts: hosts, Scope: "host", OnArrival: true,
			Text: fmt.Sprintf("%s needs a machine that runs %s, or a new one", app.name, required),
			At:   cmp.Or(app.body.Get("base").At(), app.body.Get("series").At(), app.at()),
		})
	}
	return rules
}

// preferences spread an application over zones, and its free containers over hosts.
func (b *bundle) preferences(app *application) []model.Rule {
	if b.mostUnits(app) < 2 {
		return nil
	}
	rules := []model.Rule{{
		ID: "spread:" + app.name, Kind: model.Spread, Units: app.all(), Scope: "zone", Limit: 1, Weight: 1,
		Text: app.name + " should be spread evenly over zones", At: app.at(),
	}}
	free := app.placedBy(func(i int) bool {
		return (app.to[i].Kind == model.Anywhere || app.to[i].Kind == model.InZone) && !app.to[i].NewMachine
	})
	if free != nil {
		rules = append(rules, model.Rule{
			ID: "apart:" + app.name, Kind: model.Apart, Units: free, Scope: "host", Limit: 1, Weight: 1,
			Text: app.name + "'s containers should be on different hosts", At: app.body.Get("to").At(),
		})
	}
	return rules
}

func podRules(app *application) []model.Rule {
	if app.selector == nil {
		return nil
	}
	return []model.Rule{{
		ID: "placement:" + app.name, Kind: model.OnHosts, Units: app.all(), Hosts: model.Selector{app.selector}, Scope: "host",
		Text: app.name + " must run on a node with " + phrase.Selector(model.Selector{app.selector}),
		At:   cmp.Or(app.body.Get("placement").At(), app.body.Get("to").At()),
	}}
}
