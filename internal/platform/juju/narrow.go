package juju

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// demand is a hard rule that holds on some hosts only.
type demand struct {
	at model.Position
	// class is equal for hosts that the rule cannot tell apart.
	class func(*model.Host) string
}

// narrowMachines adds tags to a bundle's machines until every host that MAAS could give
// one keeps the hard rules as the planned host does. It refuses a rule where no tag will do.
func (l *layout) narrowMachines() {
	demands := l.demands()
	if len(demands) == 0 {
		return
	}
	f, known := newFilters(l.problem.Hosts, &diag.List{}), map[string][]string{}
	for _, m := range l.hostMachines {
		if m.running || len(demands[m]) == 0 {
			continue
		}
		alike := append([]string{l.constraintsOf(m).String()}, m.host.Tags...)
		for _, d := range demands[m] {
			alike = append(alike, d.at.String(), d.class(m.host))
		}
		key := strings.Join(alike, "\n")
		if _, done := known[key]; !done {
			known[key] = l.narrowingTags(m, demands[m], f)
		}
		m.tags = known[key]
	}
}

// demands gives the rules of the rule files, and the hosts that `to` names, by the machines that they bind.
func (l *layout) demands() map[*instance][]*demand {
	demands, index := map[*instance][]*demand{}, selection.Index(l.problem.Applications)
	add := func(unit *placedUnit, d *demand) {
		if m := unit.on.top(); !slices.Contains(demands[m], d) {
			demands[m] = append(demands[m], d)
		}
	}
	for _, rule := range l.problem.Rules[l.ownRules:] {
		d := &demand{rule.At, func(host *model.Host) string { return host.Domain(rule.Scope) }}
		switch {
		case rule.Weight > 0 || rule.Hosts == nil && cmp.Or(rule.Scope, "host") == "host":
			continue // a bundle fixes which units share a host
		case rule.Hosts != nil:
			d.class = func(host *model.Host) string { return strconv.FormatBool(selection.MatchesHost(host, rule.Hosts)) }
		case rule.Kind == model.Isolate && rule.Others == nil:
			rule.Others = model.Names("*")
		}
		for _, pick := range index.Select(slices.Concat(rule.Units, rule.Others)) {
			app := l.appByName[l.problem.Applications[pick.App].Name]
			for _, unit := range l.units[app] {
				if pick.Has(unit.Key, app.item(unit.Slot)) {
					add(unit, d)
				}
			}
		}
	}
	for _, app := range l.apps {
		for _, unit := range l.units[app] {
			if item := app.to[app.item(unit.Slot)]; item.Kind == model.OnHost {
				add(unit, &demand{item.At, func(host *model.Host) string { return host.Name }})
			}
		}
	}
	return demands
}

func (l *layout) narrowingTags(m *instance, demands []*demand, f *filters) (tags []string) {
	var required []model.Selector
	for _, c := range l.constraintsOf(m) {
		if selector := f.selector(c, model.Position{}); selector != nil {
			required = append(required, selector)
		}
	}
	for i := range l.problem.Hosts {
		other := &l.problem.Hosts[i]
		if other.State == model.Down || l.live != nil && l.live.hosts[other.Name] != nil ||
			slices.ContainsFunc(required, func(selector model.Selector) bool { return !selection.MatchesHost(other, selector) }) {
			continue
		}
		broken := slices.IndexFunc(demands, func(d *demand) bool { return d.class(other) != d.class(m.host) })
		if broken < 0 {
			continue
		}
		tag := tellApart(m.host, other)
		if tag == "" {
			l.refuse(demands[broken].at, "a bundle cannot name hosts, and MAAS could break this by taking %s in place of %s; use -o juju-script, or give them different tags",
				other.Name, m.host.Name)
			return nil
		}
		tags, required = append(tags, tag), append(required, allOf("tag", []string{tag}))
	}
	return tags
}

// tellApart gives an item of a tags constraint that one host meets and the other does not; "" if there is none.
func tellApart(host, other *model.Host) string {
	only := func(has, lacks *model.Host) []string {
		return slices.DeleteFunc(missing(has.Tags, lacks.Tags), func(tag string) bool { return !validTag.MatchString(tag) })
	}
	if tags := only(host, other); len(tags) > 0 {
		return tags[0]
	}
	if tags := only(other, host); len(tags) > 0 {
		return "^" + tags[0]
	}
	return ""
}
