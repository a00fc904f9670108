package juju

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// isStatus reports whether a file is the output of `juju status`, as JSON or YAML.
func isStatus(source *platform.Source) bool {
	root := source.Root()
	if root.Get("model", "name").Exists() || root.Get("model").IsMap() && root.Get("machines").Exists() {
		return true
	}
	// Juju 1 names its environment, and a trimmed status still has what no bundle's machines have.
	machines := root.Get("machines")
	return machines.IsMap() && (root.Get("environment").IsScalar() || anyEntryHas(machines, "instance-id", "hardware", "juju-status"))
}

func statusApplications(root yamlnode.Node) yamlnode.Node {
	return cmp.Or(root.Get("applications"), root.Get("services"))
}

// readStatus gives where a live model's units are, and its machines as hosts.
func readStatus(source *platform.Source, diags *diag.List) (*model.Plan, platform.Inventory) {
	root := source.Root()
	plan := &model.Plan{Live: true, Next: map[string]int{}, LiveMachines: map[string]string{}}
	for _, wrong := range checkShape(statusShape, root, "the status", &diag.List{}) {
		diags.Errorf(wrong.Value.Pos(), "wrong-type", "%s", wrong)
	}
	if kind := root.Get("model", "type"); kind.Text() == "caas" {
		diags.Warnf(kind.Pos(), "kubernetes", "this is a Kubernetes model, whose status names no machines")
		return plan, platform.Inventory{}
	}
	if !statusApplications(root).Exists() {
		diags.Warnf(root.Pos(), "partial-status", "this status has no applications section; it may have been cut short")
	}
	inventory := platform.Inventory{Aliases: map[string]string{}}
	hostOf := map[string]string{}
	for _, entry := range root.Get("machines").Pairs() {
		if !validNumber.MatchString(entry.Name()) {
			diags.Errorf(entry.Key.Pos(), "bad-value", "a machine's id must be a number, not %q", entry.Name())
			continue
		}
		host := statusHost(entry, diags)
		if other, taken := plan.LiveMachines[host.Name]; taken {
			diags.Warnf(host.At, "duplicate-key", "machines %s and %s are both called %q, so the second is machine-%[2]s to berth", other, entry.Name(), host.Name)
			host.Name = "machine-" + entry.Name()
		}
		hostOf[entry.Name()], plan.LiveMachines[host.Name] = host.Name, entry.Name()
		inventory.Hosts = append(inventory.Hosts, host)
		for _, key := range []string{"hostname", "dns-name"} {
			if alias := entry.Value.Get(key).Text(); alias != "" && alias != host.Name {
				inventory.Aliases[alias] = host.Name
			}
		}
	}
	for _, app := range statusApplications(root).Pairs() {
		readUnits(app, hostOf, plan, diags)
	}
	return plan, inventory
}

var (
	statusApplicationShape = yamlnode.Record(yamlnode.Fields{"units": yamlnode.MapOf(yamlnode.Record(yamlnode.Fields{"machine": textShape}))})
	statusShape            = yamlnode.Record(yamlnode.Fields{
		"machines":     yamlnode.MapOf(yamlnode.Record(yamlnode.Fields{"hardware": textShape, "hostname": textShape, "display-name": textShape})),
		"applications": yamlnode.MapOf(statusApplicationShape), "services": yamlnode.MapOf(statusApplicationShape),
	})
)

func statusHost(entry yamlnode.Pair, diags *diag.List) model.Host {
	m := entry.Value
	host := model.Host{
		Name: cmp.Or(m.Get("display-name").Text(), m.Get("hostname").Text(), entry.Name()),
		Cost: 1, State: model.Ready, At: entry.Key.Pos(),
	}
	readHardware(m.Get("hardware"), &host, diags)
	for _, nic := range m.Get("network-interfaces").Pairs() {
		host.Spaces = append(host.Spaces, strings.Fields(nic.Value.Get("space").Text())...)
	}
	slices.Sort(host.Spaces)
	host.Spaces = slices.Compact(host.Spaces)
	warnStatusError(entry, diags)
	if runs := statusSystem(m); runs != (system{}) {
		host.Labels = map[string]string{baseLabel: cmp.Or(runs.asBase(), runs.series)}
	}
	switch agent, failure := agentState(m), provisioningError(m); {
	case failure.Exists():
		host.State = model.Down
		diags.Warnf(failure.Pos(), "machine-state", "machine %s failed to provision, so berth plans without it", entry.Name())
	case agent.Text() == "down":
		host.State = model.Down
		diags.Warnf(agent.Pos(), "machine-state", "Juju reports machine %s (%s) down, so berth plans without it", entry.Name(), host.Name)
	case isDying(m):
		host.State = model.Cordoned // Juju assigns no unit to a machine that is being removed
	}
	return host
}

// isDying reports whether Juju is removing a machine or a unit.
func isDying(entry yamlnode.Node) bool {
	return slices.Contains([]string{"dying", "dead"}, entry.Get("juju-status", "life").Text())
}

func agentState(machine yamlnode.Node) yamlnode.Node {
	return cmp.Or(machine.Get("juju-status", "current"), machine.Get("agent-state"))
}

// provisioningError is the value that says that a machine or container never came up, if one does.
func provisioningError(machine yamlnode.Node) yamlnode.Node {
	if state := machine.Get("machine-status", "current"); state.Text() == "provisioning error" {
		return state
	}
	if agent := agentState(machine); agent.Text() == "error" && slices.Contains([]string{"", "pending"}, machine.Get("instance-id").Text()) {
		return agent
	}
	return yamlnode.Node{}
}

// statusSystem is what a machine or an application of a status runs.
func statusSystem(owner yamlnode.Node) system {
	base := owner.Get("base")
	if name, channel := base.Get("name").Text(), base.Get("channel").Text(); name != "" && channel != "" {
		version, _, _ := strings.Cut(channel, "/")
		return system{base: name + "@" + version}
	}
	return system{series: owner.Get("series").Text(), base: base.Text()}
}

func warnStatusError(entry yamlnode.Pair, diags *diag.List) (failed bool) {
	failure := entry.Value.Get("status-error")
	if failure.Exists() {
		diags.Warnf(failure.Pos(), "partial-status", "Juju could not report on %s, so berth knows only its name", entry.Name())
	}
	return failure.Exists()
}

func readHardware(hardware yamlnode.Node, host *model.Host, diags *diag.List) {
	var amounts constraints
	for _, word := range hardwareWord.FindAllString(hardware.Text(), -1) {
		key, value, paired := strings.Cut(word, "=")
		c := constraint{key: strings.Replace(key, "cpu-cores", "cores", 1), value: strings.ReplaceAll(value, `"`, "")}
		switch {
		case !paired:
			diags.Warnf(hardware.Pos(), "partial-status", "%q in this machine's hardware is not key=value, so berth leaves it out", word)
		case c.key == "arch":
			host.Arch = c.value
		case c.key == "availability-zone":
			host.Zone = c.value
		case c.key == "tags":
			host.Tags = c.list()
		case resourceOf[c.key] != "":
			if err := c.parseValue(); err != nil {
				diags.Errorf(hardware.Pos(), "bad-value", "in %q, %s %v", word, key, err)
			}
			amounts = append(amounts, c)
		}
	}
	host.Resources = amounts.needs()
}

// hardwareWord is a key=value, in which Juju quotes a value that has spaces.
var hardwareWord = regexp.MustCompile(`(?:"[^"]*"|[^\s\p{Z}])+`)

// readUnits adds an application's principal units to the plan, in key order.
func readUnits(app yamlnode.Pair, hostOf map[string]string, plan *model.Plan, diags *diag.List) {
	warnStatusError(app, diags)
	first := len(plan.Units)
	for _, entry := range app.Value.Get("units").Pairs() {
		key, named := strings.CutPrefix(entry.Name(), app.Name()+"/")
		number, err := strconv.ParseUint(key, 10, 30)
		if !named || err != nil || !validNumber.MatchString(key) {
			diags.Errorf(entry.Key.Pos(), "bad-value", "%q is not the name of a unit of %s", entry.Name(), app.Name())
			continue
		}
		plan.Next[app.Name()] = max(plan.Next[app.Name()], int(number)+1)
		on := entry.Value.Get("machine")
		top, _, _ := strings.Cut(on.Text(), "/")
		switch {
		case warnStatusError(entry, diags):
		case isDying(entry.Value): // counting it would make a replan remove another unit too
		case on.Text() == "":
			diags.Warnf(entry.Key.Pos(), "partial-status", "%s has no machine yet, so berth leaves it out", entry.Name())
		case hostOf[top] == "" || !validMachine.MatchString(on.Text()):
			diags.Errorf(on.Pos(), "unknown-name", "%s is on machine %s, which this status does not list", entry.Name(), on.Text())
		default:
			plan.Units = append(plan.Units, model.Unit{
				Application: app.Name(), Key: key, Slot: model.NoSlot, Host: hostOf[top], Machine: on.Text(), At: entry.Key.Pos(),
			})
		}
	}
	slices.SortFunc(plan.Units[first:], func(a, b model.Unit) int { return roster.CompareKeys(a.Key, b.Key) })
}

var validMachine = regexp.MustCompile(`^` + numberPattern + `(?:/[a-z]+/` + numberPattern + `)*$`)
