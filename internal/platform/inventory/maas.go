package inventory

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/quantity"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// MAASStatus is the host label that holds a MAAS machine's status in lower case.
const MAASStatus = "maas-status"

// MAASDisks is the host label that lists the sizes of a Ready machine's unused disks, in decimal GB.
const MAASDisks = "maas-disks"

// maasStatuses names the numbers that matter; API 1.0 prints nothing else.
var maasStatuses = map[string]string{"4": "ready", "6": "deployed", "8": "broken", "9": "deploying", "10": "allocated"}

// IsMAAS reports whether a file is the output of `maas PROFILE machines read`,
// or of `machine read` for a single one.
func IsMAAS(source *platform.Source) bool {
	return slices.ContainsFunc(listed(source.Root()), func(machine yamlnode.Node) bool {
		return machine.Get("system_id").Exists()
	})
}

// ReadMAAS makes a host of each machine. One that is not Ready is down and claimed.
func ReadMAAS(sources []*platform.Source, diags *diag.List) platform.Inventory {
	inventory := platform.Inventory{Aliases: map[string]string{}}
	for _, source := range sources {
		seen := map[string]bool{}
		for _, document := range source.Docs {
			for _, machine := range listed(document) {
				host := maasHost(machine, diags)
				switch {
				case host.Name == "":
					diags.Errorf(machine.Pos(), "bad-value", "this MAAS machine has no hostname")
					continue
				case strings.ContainsFunc(host.Name, unicode.IsControl):
					diags.Errorf(host.At, "bad-value", "%q cannot be a MAAS machine's hostname", host.Name)
					continue
				case seen[host.Name]:
					diags.Errorf(host.At, "duplicate-key", "two MAAS machines are called %q", host.Name)
					continue
				case !host.IsReady():
					inventory.Claimed = append(inventory.Claimed, host.Name)
				}
				if fqdn := machine.Get("fqdn").Text(); fqdn != "" {
					inventory.Aliases[fqdn] = host.Name
				}
				seen[host.Name] = true
				inventory.Hosts = append(inventory.Hosts, host)
			}
		}
	}
	return inventory
}

func maasHost(machine yamlnode.Node, diags *diag.List) model.Host {
	name := machine.Get("hostname")
	status := maasStatus(machine, diags)
	host := model.Host{
		Name: strings.TrimSpace(name.Text()), Zone: maasName(machine.Get("zone")), Spaces: maasSpaces(machine),
		Labels: map[string]string{MAASStatus: status}, Resources: maasResources(machine, diags),
		Cost: 1, State: model.Ready, At: name.Pos(),
	}
	host.Arch, _, _ = strings.Cut(machine.Get("architecture").Text(), "/")
	if status != "ready" {
		host.State = model.Down
	} else if disks := maasSpareDisks(machine); disks != "" {
		host.Labels[MAASDisks] = disks
	}
	if pool := maasName(machine.Get("pool")); pool != "" {
		host.Labels["pool"] = pool
	}
	tags := machine.Get("tag_names")
	if !tags.IsNull() && !tags.IsList() {
		diags.Errorf(tags.Pos(), "wrong-type", "tag_names must be a list, not %s", tags.Describe())
	}
	for _, tag := range tags.Items() {
		host.Tags = append(host.Tags, tag.Text())
	}
	return host
}

// maasName reads a zone or pool, which a listing trimmed with jq gives as plain text.
func maasName(object yamlnode.Node) string {
	if object.IsMap() {
		object = object.Get("name")
	}
	return object.Text()
}

func maasStatus(machine yamlnode.Node, diags *diag.List) string {
	if name := strings.TrimSpace(machine.Get("status_name").Text()); name != "" {
		return strings.ToLower(name)
	}
	number := strings.TrimSpace(machine.Get("status").Text())
	if number == "" && machine.Get("hostname").Exists() {
		diags.Errorf(machine.Pos(), "bad-value", "MAAS machine %q has neither status nor status_name, so berth cannot tell whether it is Ready",
			machine.Get("hostname").Text())
	}
	if name, known := maasStatuses[number]; known {
		return name
	}
	return strings.ToLower(number)
}

// maasResources leaves out what MAAS gives as 0, which it does until it has measured a machine.
func maasResources(machine yamlnode.Node, diags *diag.List) model.Resources {
	resources := model.Resources{}
	// Each value is in units of 10^tens × 1024^kibis cores or KiB.
	read := func(resource string, value yamlnode.Node, tens, kibis int) {
		if value.IsNull() {
			return
		}
		var amount model.Quantity
		number, err := quantity.Parse(strings.TrimSpace(value.Text()))
		if err == nil {
			amount, err = number.Pow10(tens).Pow1024(kibis).Floor().In(model.One, quantity.Down)
		}
		switch {
		case errors.Is(err, quantity.ErrTooLarge):
			diags.Errorf(value.Pos(), limit.Code, "%s is more %s than a host may have", value.Text(), resource)
		case err != nil:
			diags.Errorf(value.Pos(), "bad-value", "a MAAS machine's %s must be a number of 0 or more, not %s", resource, value.Describe())
		case amount > 0:
			resources[resource] = amount
		}
	}
	read("cpu", machine.Get("cpu_count"), 0, 0)
	read("memory", machine.Get("memory"), 0, 1) // MiB
	if size := maasRootDevice(machine).Get("size"); !size.IsNull() {
		read("disk", size, 0, -1) // bytes
	} else {
		read("disk", machine.Get("storage"), 6, -1) // decimal MB
	}
	return resources
}

// maasRootDevice is the device that MAAS matches root-disk against: the one that
// holds /, or else the one that will.
func maasRootDevice(machine yamlnode.Node) yamlnode.Node {
	holdsRoot := func(n yamlnode.Node) bool { return n.Get("filesystem", "mount_point").Text() == "/" }
	physical := machine.Get("physicalblockdevice_set").Items()
	for _, device := range slices.Concat(machine.Get("blockdevice_set").Items(), machine.Get("virtualblockdevice_set").Items(), physical) {
		if holdsRoot(device) || slices.ContainsFunc(device.Get("partitions").Items(), holdsRoot) {
			return device
		}
	}
	if boot := machine.Get("boot_disk"); boot.IsMap() || len(physical) == 0 {
		return boot
	}
	return physical[0]
}

// maasSpareDisks lists those that MAAS would give for storage: all but the root's that have no filesystem and no partitions.
func maasSpareDisks(machine yamlnode.Node) string {

	var sizes []string
	root := maasRootDevice(machine)
	for _, disk := range machine.Get("physicalblockdevice_set").Items() {
		isRoot := disk == root || root.Get("id").IsScalar() && disk.Get("id").Text() == root.Get("id").Text()
		bytes, err := quantity.Parse(disk.Get("size").Text())
		if err != nil || isRoot || !disk.Get("filesystem").IsNull() || len(disk.Get("partitions").Items()) > 0 {
			continue
		}
		if gigabytes, err := bytes.Pow10(-9).Floor().In(model.One, quantity.Down); err == nil {
			sizes = append(sizes, gigabytes.Format(""))
		}
	}
	return strings.Join(sizes, " ")
}

func maasSpaces(machine yamlnode.Node) []string {
	var spaces []string
	for _, nic := range machine.Get("interface_set").Items() {
		spaces = append(spaces, nic.Get("vlan", "space").Text())
		for _, link := range nic.Get("links").Items() {
			spaces = append(spaces, link.Get("subnet", "space").Text())
		}
	}
	spaces = slices.DeleteFunc(spaces, func(space string) bool { return space == "" || space == "undefined" })
	for i, space := range spaces {
		spaces[i] = JujuSpace(space)
	}
	slices.Sort(spaces)
	return slices.Compact(spaces)
}

var notInSpace = regexp.MustCompile(`[^a-z0-9 -]`)

// JujuSpace gives the name under which Juju knows a MAAS space: OAM_Net is oamnet.
func JujuSpace(name string) string {
	words := strings.FieldsFunc(notInSpace.ReplaceAllString(strings.ToLower(name), ""), func(char rune) bool { return char == ' ' || char == '-' })
	return cmp.Or(strings.Join(words, "-"), "empty")
}
