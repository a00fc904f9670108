package juju

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// defaultSpace is where Juju puts every subnet that has no space of its own.
const defaultSpace = "alpha"

// unchecked are the constraints that choose a host by something that no inventory states.
var unchecked = []string{"container", "cpu-power", "instance-type", "root-disk-source", "virt-type"}

// filters turn constraints into host rules, as far as the inventory can judge them.
type filters struct {
	// stated holds the resources that some host lists, and arch and spaces if any has them.
	stated        map[string]bool
	names         map[string]bool
	hasDefault    bool // some host lists defaultSpace
	allMAAS       bool
	warnedMissing map[string]bool
	diags         *diag.List
}

func newFilters(hosts []model.Host, diags *diag.List) *filters {
	f := &filters{stated: map[string]bool{}, names: map[string]bool{}, warnedMissing: map[string]bool{}, allMAAS: len(hosts) > 0, diags: diags}
	for i := range hosts {
		host := &hosts[i]
		f.names[host.Name] = true
		for resource := range host.Resources {
			f.stated[resource] = true
		}
		f.stated["arch"] = f.stated["arch"] || host.Arch != ""
		f.stated["spaces"] = f.stated["spaces"] || len(host.Spaces) > 0
		f.hasDefault = f.hasDefault || slices.Contains(host.Spaces, defaultSpace)
		f.allMAAS = f.allMAAS && host.Labels[inventory.MAASStatus] != ""
	}
	return f
}

// judges is true of everything when there are no hosts, so that contradictions still show.
func (f *filters) judges(property string) bool { return len(f.names) == 0 || f.stated[property] }

// hostName finds the host that a fully qualified name means.
func (f *filters) hostName(name string) string {
	if short, _, _ := strings.Cut(name, "."); !f.names[name] && f.names[short] {
		return short
	}
	return name
}

// rule is the host rule for one constraint, without ID and units, if it makes one.
func (f *filters) rule(subject string, c constraint, at model.Position) (model.Rule, bool) {
	hosts := f.selector(c, at)
	amount := ""
	if resourceOf[c.key] != "" {
		amount = " or more"
	}
	return model.Rule{Kind: model.OnHosts, Hosts: hosts, Scope: "host", At: at, Text: subject + " needs a host with " + c.String() + amount}, hosts != nil
}

func (f *filters) selector(c constraint, at model.Position) model.Selector {
	switch {
	case c.value == "":
	case c.key == "zones":
		return f.zones(c, at)
	case c.key == "tags":
		return allOf("tag", c.list())
	case c.key == "spaces" && f.judges("spaces"):
		return allOf("space", slices.DeleteFunc(c.list(), func(space string) bool { return space == defaultSpace && !f.hasDefault }))
	case c.key == "arch" && f.judges("arch"):
		return allOf("arch", c.list())
	case resourceOf[c.key] != "" && c.amount > 0:
		return f.minimum(c, at)
	case slices.Contains(unchecked, c.key) && c.value != "none":
		f.diags.Warnf(at, "unchecked-constraint", "berth does not check %s, and plans as if every host met it", c)
	}
	return nil
}

func (f *filters) zones(c constraint, at model.Position) model.Selector {
	var selector model.Selector
	for _, zone := range c.list() {
		if strings.HasPrefix(zone, "^") {
			f.diags.Warnf(at, "bad-constraint", "^ forbids nothing in zones: Juju looks for a zone called %q", zone)
		}
		selector = append(selector, []model.Term{{Kind: model.Equal, Key: "zone", Value: zone}})
	}
	return selector
}

func (f *filters) minimum(c constraint, at model.Position) model.Selector {
	resource, amount := resourceOf[c.key], c.amount
	if !f.judges(resource) {
		if !f.warnedMissing[resource] {
			f.warnedMissing[resource] = true
			f.diags.Warnf(at, "unchecked-constraint", "no host lists its %s, so no %s constraint is checked", resource, c.key)
		}
		return nil
	}
	if c.key == "root-disk" && f.allMAAS {
		// Juju sends MAAS a whole number of GiB, which MAAS takes for decimal GB.
		const gigabyte = 1_000_000_000 * model.KiB / 1024
		amount = amount / model.GiB * gigabyte / model.KiB * model.KiB
	}
	return model.Selector{{{Kind: model.AtLeast, Key: resource, Amount: amount}}}
}

// allOf selects the hosts that have each of the names, and none of those written with ^.
func allOf(key string, names []string) model.Selector {
	var terms []model.Term
	for _, name := range names {
		term := model.Term{Kind: model.Equal, Key: key, Value: name}
		if forbidden, found := strings.CutPrefix(name, "^"); found {
			term.Kind, term.Value = model.NotEqual, forbidden
		}
		terms = append(terms, term)
	}
	if terms == nil {
		return nil
	}
	return model.Selector{terms}
}

// reviewHosts warns of a plan that keeps units on a machine that MAAS says is out of order.
func reviewHosts(problem *model.Problem, plan *model.Plan, diags *diag.List) {
	used := map[string]bool{}
	for i := range plan.Units {
		used[plan.Units[i].Host] = true
	}
	for i := range problem.Hosts {
		host := &problem.Hosts[i]
		if status := host.Labels[inventory.MAASStatus]; used[host.Name] && !slices.Contains([]string{"", "ready", "allocated", "deploying", "deployed"}, status) {
			diags.Warnf(host.At, "machine-state", "the plan uses %s, whose status in MAAS is %q; --down %s moves its units", host.Name, status, host.Name)
		}
	}
}
