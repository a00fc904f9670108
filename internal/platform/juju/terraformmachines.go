package juju

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// installKeys are the constraints that change what a host becomes, and not only which is chosen.
var installKeys = []string{"allocate-public-ip", "arch", "image-id", "instance-role", "root-disk-source"}

// containerNames gives each unit in a container the name that the container would have
// after it: HOST_KIND_APP, and HOST_KIND2_APP for the application's second there. A
// unit's number is no part of it, because the provider numbers units in an order of its own.
// So those that are named after the application come first, and of them those that stay.
func (t *terraform) containerNames(units []model.Unit) map[string]string {
	names, labels, owners := map[string]string{}, map[tenancy][]string{}, map[[2]string]*model.Unit{}
	for i := range units {
		if here := [2]string{units[i].Host, units[i].Machine}; owners[here] == nil || t.depthOf(&units[i]) < t.depthOf(owners[here]) {
			owners[here] = &units[i]
		}
	}
	rank := func(unit model.Unit) (rank int) {
		if owners[[2]string{unit.Host, unit.Machine}].Application != unit.Application {
			rank += 2
		}
		if !t.staying[unit.Name()] {
			rank++
		}
		return rank
	}
	for _, unit := range slices.SortedStableFunc(slices.Values(units), func(a, b model.Unit) int { return cmp.Or(rank(a)-rank(b), roster.CompareKeys(a.Key, b.Key)) }) {
		here := tenancyOf(&unit)
		if here.kind == "" {
			continue
		}
		if !slices.Contains(labels[here], unit.Machine) {
			labels[here] = append(labels[here], unit.Machine)
		}
		kind := here.kind
		if earlier := slices.Index(labels[here], unit.Machine); earlier > 0 {
			kind += strconv.Itoa(earlier + 1)
		}
		names[unit.Name()] = unit.Host + "_" + kind + "_" + unit.Application
	}
	return names
}

// depthOf is least for the unit that a shared container is named after.
func (t *terraform) depthOf(unit *model.Unit) int {
	switch app := t.appByName[unit.Application]; {
	case app == nil: // it was in an earlier bundle, which may have placed the others on it
		return 0
	case app.staged:
		return math.MaxInt
	default:
		return app.depth
	}
}

// tenancy is an application on a host's metal, or in its containers of one kind.
type tenancy struct{ host, kind, app string }

func tenancyOf(unit *model.Unit) tenancy {
	return tenancy{unit.Host, containerKind(unit.Machine), unit.Application}
}

// machines declares the plan's hosts and containers, and spares those that an earlier file had.
func (t *terraform) machines() {
	names, addresses := t.containerNames(t.plan.Units), map[*instance]string{}
	for _, m := range t.hostMachines {
		t.checkHostname(m.host)
		// The name chooses the host, so nothing that comes and goes with its units is asked for.
		install := slices.DeleteFunc(t.constraintsOf(t.asMade(m)), func(c constraint) bool {
			return !slices.Contains(installKeys, c.key) || c.value == defaultArch
		})
		t.machine(m, m.host.Name, hclText(m.host.Name), install)
		firsts := map[tenancy]*instance{}
		for _, container := range m.containers {
			if here := tenancyOf(container.units[0].Unit); firsts[here] == nil {
				firsts[here] = container
			} else {
				t.twins[firsts[here]], t.twins[container] = true, true
			}
			placement := `"` + container.kind + ":${" + t.ids[m] + `}"`
			addresses[container] = t.machine(container, names[container.units[0].Name()], placement, t.constraintsOf(container))
		}
	}
	formerNames, tenants := t.containerNames(t.previous), map[[2]string][]*model.Unit{}
	for i := range t.previous {
		unit := &t.previous[i]
		tenants[[2]string{unit.Host, unit.Machine}] = append(tenants[[2]string{unit.Host, unit.Machine}], unit)
	}
	for i := range t.previous {
		old := &t.previous[i]
		if unit := t.unitByName[old.Name()]; unit != nil && t.staying[old.Name()] && addresses[unit.on] != "" {
			t.keepContainer(addresses[unit.on], unit.on, tenants[[2]string{old.Host, old.Machine}], formerNames)
			delete(addresses, unit.on)
		}
	}
	if t.live != nil {
		t.letGoOfMachines(tenants, formerNames)
	}
}

func (t *terraform) machine(i *instance, name, placement string, all constraints) (address string) {
	made := t.systemOf(t.asMade(i))
	for _, unit := range i.units {
		// A status gives each machine's base, and the plan has kept to that.
		if required := t.systemFor(unit.app); t.live == nil && !t.staying[unit.Name()] && required.differs(made) {
			t.refuse(unit.app.at(), "%s is for %s, but would join a machine on %s that was made with %s; give a juju status as --previous, so that berth plans around it",
				unit.Name(), required, unit.Host, made)
		}
	}
	body := inModel().setText("name", name).set("placement", placement).setText("base", t.baseOf(made)).setText("constraints", all.String())
	if i.declared != nil {
		body.set("annotations", t.textMap(i.declared.body.Get("annotations")))
	}
	// Otherwise Terraform destroys a machine before it takes the units off, and adds their replacements last.
	lifecycle := ignoring("annotations", "base", "constraints", "name", "placement").set("create_before_destroy", "true")
	address = t.resource(i.host.At, "juju_machine", name, body.nest("lifecycle", lifecycle))
	if t.ids[i] = address + ".machine_id"; i.running {
		t.adopt(address, i.label+":"+name)
	}
	return address
}

// asMade is an instance with only the units that it had before, if any stay.
func (t *terraform) asMade(i *instance) *instance {
	arrives := func(unit *placedUnit) bool { return !t.staying[unit.Name()] }
	made := *i
	made.units = slices.DeleteFunc(slices.Clone(i.units), arrives)
	made.containers = slices.DeleteFunc(slices.Clone(i.containers), func(container *instance) bool { return t.asMade(container) == container })
	if len(made.units) == 0 && len(made.containers) == 0 {
		return i
	}
	return &made
}

// keepContainer moves a container that stays to its address from any other that it may have
// had: that of an application that it was shared with, or one that ends in a unit's number.
// Terraform takes one move to an address, so they form a chain; it skips those that it does not have.
func (t *terraform) keepContainer(address string, container *instance, tenants []*model.Unit, formerNames map[string]string) {
	first := container.units[0]
	names := []string{strings.Join([]string{first.Host, container.kind, first.Application, first.Key}, "_")}
	for _, tenant := range tenants {
		names = append(names, formerNames[tenant.Name()])
		if t.twins[container] && tenant.Application != first.Application && (t.live == nil || !t.staying[tenant.Name()]) {
			t.refuse(first.app.at(), "%s has several containers on %s, and berth cannot tell which address Terraform has for the one that %s shares; %s",
				first.Application, first.Host, tenant.Name(), twinAdvice(t.live != nil))
		}
	}
	for _, name := range names {
		if from := "juju_machine." + identifier(name); name != "" && !t.addresses[from] {
			t.file.nest("moved", new(block).set("from", from).set("to", address))
			t.addresses[from], address = true, from
		}
	}
}

func twinAdvice(isLive bool) string {
	if isLive {
		return "use -o juju-script"
	}
	return "give a juju status as --previous"
}

// letGoOfMachines spares the live model's machines that hold only staged units, or none.
func (t *terraform) letGoOfMachines(tenants map[[2]string][]*model.Unit, formerNames map[string]string) {
	vacated := map[string]bool{}
	for i := range t.previous {
		vacated[t.previous[i].Host] = true
	}
	for i := range t.previous {
		old := &t.previous[i]
		if !t.staying[old.Name()] {
			continue
		}
		if vacated[old.Host] = false; containerKind(old.Machine) != "" {
			for _, tenant := range tenants[[2]string{old.Host, old.Machine}] {
				t.letGo("juju_machine", formerNames[tenant.Name()])
			}
		}
	}
	for _, host := range slices.Sorted(maps.Keys(t.live.hosts)) {
		if !vacated[host] {
			t.letGo("juju_machine", host)
		}
	}
}

// checkChanges refuses a replan that one `terraform apply` would not carry out safely.
func (t *terraform) checkChanges() {
	if t.live == nil {
		t.checkUnitsKeepTheirMachines()
	}
	for _, step := range t.plan.Steps[min(1, len(t.plan.Steps)):] {
		if i := slices.IndexFunc(step, func(change model.Change) bool { return change.Interrupts }); i >= 0 {
			t.refuse(t.tree.At(), "Terraform makes all changes at once, and %s must wait its turn in these %d steps; change less at a time, or use -o juju-script with a juju status",
				step[i].Unit, len(t.plan.Steps))
			break
		}
	}
	filled, used, kept := map[tenancy]*model.Unit{}, map[string]bool{}, map[string]bool{}
	for i := range t.plan.Units {
		unit := &t.plan.Units[i]
		filled[tenancyOf(unit)], filled[tenancy{unit.Host, "?", unit.Application}] = unit, unit
		used[unit.Host], kept[unit.Host] = true, kept[unit.Host] || t.staying[unit.Name()]
	}
	for i := range t.previous {
		old := &t.previous[i]
		here := tenancyOf(old)
		if old.Machine == "" {
			here.kind = "?" // a plan may record only hosts
		}
		switch other := filled[here]; {
		case t.staying[old.Name()]:
		case other != nil:
			t.refuse(cmp.Or(old.At, t.tree.At()), "Terraform cannot tell %s, which leaves %s, from %s there; take the first away with juju remove-unit%s, and replan from juju status",
				old.Name(), old.Host, other.Name(), forgetAdvice(here))
		case used[old.Host] && !kept[old.Host] && containerKind(old.Machine) == "":
			t.refuse(cmp.Or(old.At, t.tree.At()), "Juju gives %s back when %s leaves it, before Terraform can put other units there; apply the removal by itself first, or use -o juju-script with a juju status",
				old.Host, old.Name())
		}
	}
}

// warnOfDeadHosts names the hosts whose units cannot leave by themselves, as the provider asks them to.
func (t *terraform) warnOfDeadHosts() {
	dead := map[string]bool{}
	for i := range t.previous {
		if host := t.previous[i].Host; t.isDead(host) {
			dead[host] = true
		}
	}
	if len(dead) > 0 {
		t.diags.Warnf(t.previous[0].At, "dead-machine", "Terraform would wait in vain for the units on %s to stop; take them away with juju remove-machine --force before you apply",
			phrase.List(slices.Sorted(maps.Keys(dead)), shown))
	}
}

// forgetAdvice covers containers whose addresses shift when one of them goes.
func forgetAdvice(here tenancy) string {
	if here.kind == "" {
		return ""
	}
	return ", drop " + here.app + "'s containers on that host with terraform state rm"
}
