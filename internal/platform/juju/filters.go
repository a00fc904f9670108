package juju

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// defaultSpace is where Juju puts every subnet that has no space of its own.
const defaultSpace = "alpha"

// defaultArch is that of an application that states none.
const defaultArch = "amd64"

// baseLabel is the host label that holds the base of a machine that runs.
const baseLabel = "base"

// validTag is what MAAS takes for the name of a tag.
var validTag = regexp.MustCompile(`^[\pL\pN_-]+$`)

// unchecked are the constraints that choose a host by something that no inventory states.
var unchecked = []string{"container", "cpu-power", "instance-type", "root-disk-source", "virt-type"}

// filters turn constraints into host rules, as far as the inventory can judge them.
type filters struct {
	// stated holds the resources that some host lists, and arch and spaces if any has them.
	stated map[string]bool
	hosts  map[string]*model.Host
	// These are all that the hosts have of tags, architectures, bases and sets of spare disks.
	tags, arches, bases, disks map[string]bool

	hasDefault    bool // some host lists defaultSpace
	onMAAS        bool // some host is from a MAAS listing
	warnedMissing map[string]bool
	diags         *diag.List
}

func newFilters(hosts []model.Host, diags *diag.List) *filters {
	f := &filters{
		stated: map[string]bool{}, hosts: map[string]*model.Host{}, tags: map[string]bool{}, arches: map[string]bool{}, bases: map[string]bool{},
		disks: map[string]bool{}, warnedMissing: map[string]bool{}, diags: diags,
	}
	for i := range hosts {
		host := &hosts[i]
		f.hosts[host.Name] = host
		f.arches[host.Arch], f.bases[host.Labels[baseLabel]], f.disks[host.Labels[inventory.MAASDisks]] = true, true, true
		for _, tag := range host.Tags {
			f.tags[tag] = true
		}
		for resource := range host.Resources {
			f.stated[resource] = true
		}
		f.stated["arch"] = f.stated["arch"] || host.Arch != ""
		f.stated["spaces"] = f.stated["spaces"] || len(host.Spaces) > 0
		f.hasDefault = f.hasDefault || slices.Contains(host.Spaces, defaultSpace)
		f.onMAAS = f.onMAAS || isMAAS(host)
	}
	return f
}

func isMAAS(host *model.Host) bool { return host.Labels[inventory.MAASStatus] != "" }

// judges is true of everything when there are no hosts, so that contradictions still show.
func (f *filters) judges(property string) bool { return len(f.hosts) == 0 || f.stated[property] }

// hostName finds the host that a fully qualified name means.
func (f *filters) hostName(name string) string {
	if short, _, _ := strings.Cut(name, "."); f.hosts[name] == nil && f.hosts[short] != nil {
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
		return allOf("tag", slices.DeleteFunc(c.list(), func(tag string) bool { return !f.checkTag(tag, at) }))
	case c.key == "spaces":
		return f.spaces(c, at)
	case c.key == "arch" && f.judges("arch"):
		return allOf("arch", c.list())
	case resourceOf[c.key] != "" && c.amount > 0:
		return f.minimum(c, at)
	case slices.Contains(unchecked, c.key) && c.value != "none":
		f.diags.Warnf(at, "unchecked-constraint", "berth does not check %s, and plans as if every host met it", c)
	}
	return nil
}

// checkTag reports whether a host can have a tag. Other clouds take other names,
// so one that MAAS cannot have is only a warning while there are no hosts.
func (f *filters) checkTag(written string, at model.Position) bool {
	tag := strings.TrimPrefix(written, "^")
	if validTag.MatchString(tag) || f.tags[tag] {
		return true
	}
	report, advice := f.diags.Errorf, ""
	if len(f.hosts) == 0 {
		report = f.diags.Warnf
	}
	if strings.Contains(tag, "|") {
		advice = "; Juju has no \"or\" between tags, so give those hosts one tag in common, or write an affinity rule with a list of tag= selectors"
	}
	report(at, "bad-constraint", "no host can have the tag %q: a MAAS tag holds only letters, digits, _ and -%s", tag, advice)
	return false
}

func (f *filters) spaces(c constraint, at model.Position) model.Selector {
	if f.onMAAS && slices.ContainsFunc(c.list(), func(space string) bool { return strings.TrimPrefix(space, "^") == defaultSpace }) {
		f.diags.Errorf(at, "bad-constraint", "MAAS has no space %s, so Juju gets no machine for %s; leave it out", defaultSpace, c)
	}
	if !f.judges("spaces") {
		return nil
	}
	return allOf("space", slices.DeleteFunc(c.list(), func(space string) bool { return space == defaultSpace && !f.hasDefault }))
}

// archesOf gives the architectures of the hosts that some units are on.
func (f *filters) archesOf(units []*model.Unit) (arches []string) {
	for _, unit := range units {
		if host := f.hosts[unit.Host]; host != nil && host.Arch != "" && !slices.Contains(arches, host.Arch) {
			arches = append(arches, host.Arch)
		}
	}
	return arches
}

// onlyArches selects the hosts that state no architecture but those allowed; nil if all do.
func (f *filters) onlyArches(allowed []string) model.Selector {
	return noneOf("arch", f.arches, func(arch string) bool { return !slices.Contains(allowed, arch) })
}

// onlySystem selects the hosts that do not run another system already; nil if none does.
func (f *filters) onlySystem(required system) model.Selector {
	return noneOf(baseLabel, f.bases, func(base string) bool {
		if strings.Contains(base, "@") {
			return required.differs(system{base: base})
		}
		return ubuntuVersions[base] != "" && required.differs(system{series: base})
	})
}

func noneOf(key string, values map[string]bool, isBarred func(string) bool) model.Selector {
	var barred []string
	for _, value := range slices.Sorted(maps.Keys(values)) {
		if value != "" && isBarred(value) {
			barred = append(barred, "^"+value)
		}
	}
	return allOf(key, barred)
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
	if c.key == "root-disk" && f.onMAAS {
		// Juju rounds up to a whole number of GiB, which MAAS takes for decimal GB.
		const gigabyte = 1_000_000_000 * model.KiB / 1024
		amount = (amount + model.GiB - 1) / model.GiB * gigabyte / model.KiB * model.KiB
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

// isFaulty reports whether MAAS says that a host is out of order.
func isFaulty(host *model.Host) bool {
	return !slices.Contains([]string{"", "ready", "allocated", "deploying", "deployed"}, host.Labels[inventory.MAASStatus])
}

// cordonFaulty keeps new units off the deployment's own hosts that are out of order.
func cordonFaulty(hosts []model.Host) []model.Host {
	hosts = slices.Clone(hosts)
	for i := range hosts {
		if hosts[i].IsReady() && isFaulty(&hosts[i]) {
			hosts[i].State = model.Cordoned
		}
	}
	return hosts
}

// reviewHosts warns of a plan that keeps units on a machine that MAAS says is out of order.
func reviewHosts(problem *model.Problem, plan *model.Plan, diags *diag.List) {
	used := map[string]bool{}
	for i := range plan.Units {
		used[plan.Units[i].Host] = true
	}
	for i := range problem.Hosts {
		host := &problem.Hosts[i]
		if status := host.Labels[inventory.MAASStatus]; used[host.Name] && isFaulty(host) {
			diags.Warnf(host.At, "machine-state", "the plan keeps units on %s, whose status in MAAS is %q; --down %s moves its units", host.Name, status, host.Name)
		}
	}
}
