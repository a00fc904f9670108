package inventory

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/quantity"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// openStackRow is one object of a listing, by column. Column names are matched
// whatever their case and spacing, which differ between the client's releases.
type openStackRow struct {
	at    model.Position
	cells map[string]yamlnode.Node
}

// defaultCPURatio is Nova's initial_cpu_allocation_ratio since release 27. That for memory is 1.
const defaultCPURatio = 4 * model.One

var withoutSpacing = strings.NewReplacer(" ", "", "_", "")

func openStackColumn(name string) string { return withoutSpacing.Replace(strings.ToLower(name)) }

func newOpenStackRow(object yamlnode.Node) openStackRow {
	row := openStackRow{object.Pos(), map[string]yamlnode.Node{}}
	for _, pair := range object.Pairs() {
		row.cells[openStackColumn(pair.Name())] = pair.Value
	}
	return row
}

func (r openStackRow) cell(column string) yamlnode.Node { return r.cells[openStackColumn(column)] }

func (r openStackRow) text(column string) string { return strings.TrimSpace(r.cell(column).Text()) }

func (r openStackRow) isHypervisor() bool { return r.cell("Hypervisor Hostname").Exists() }

func (r openStackRow) isService() bool { return r.cell("Binary").Exists() }

func (r openStackRow) isFlavor() bool {
	return r.cell("RAM").Exists() || r.cell("VCPUs").Exists() && r.cell("Name").Exists()
}

// required reads a column that must have a value.
func (r openStackRow) required(column string, diags *diag.List) string {
	if r.text(column) == "" {
		diags.Errorf(cmp.Or(r.cell(column).Pos(), r.at), "bad-value", "this row has no value for %q", column)
	}
	return r.text(column)
}

// amount reads a whole number of units. An empty cell is not stated.
func (r openStackRow) amount(column string, unit model.Quantity, diags *diag.List) (amount model.Quantity, stated bool) {
	cell := r.cell(column)
	if cell.IsNull() || cell.IsScalar() && r.text(column) == "" {
		return 0, false
	}
	number, err := quantity.Parse(r.text(column))
	if err == nil {
		amount, err = number.In(unit, quantity.Exact)
	}
	switch {
	case errors.Is(err, quantity.ErrTooLarge):
		diags.Errorf(cell.Pos(), limit.Code, "%s is more than %q may be", cell.Describe(), column)
	case err != nil || amount%unit != 0:
		diags.Errorf(cell.Pos(), "bad-value", "%q must be a whole number from 0 up, not %s", column, cell.Describe())
	}
	return amount, true
}

// IsOpenStack reports whether a file is the output of `openstack hypervisor
// list`, `compute service list` or `flavor list`.
func IsOpenStack(source *platform.Source) bool {
	return slices.ContainsFunc(source.Root().Items(), func(object yamlnode.Node) bool {
		row := newOpenStackRow(object)
		return row.isHypervisor() || row.isService() || row.isFlavor()
	})
}

// ReadOpenStack joins hypervisors to their compute services, and reads flavors.
func ReadOpenStack(sources []*platform.Source, diags *diag.List) platform.Inventory {
	var inventory platform.Inventory
	var hypervisors, services []model.Host
	for _, source := range sources {
		seen := map[string]bool{}
		once := func(kind, name string, at model.Position) {
			if name != "" && seen[kind+name] {
				diags.Errorf(at, "duplicate-key", "%s %q is listed twice", kind, name)
			}
			seen[kind+name] = true
		}
		for _, document := range source.Docs {
			for _, object := range document.Items() {
				switch row := newOpenStackRow(object); {
				case row.isHypervisor():
					hypervisors = append(hypervisors, openStackHypervisor(row, source.Root().Pos(), diags))
					once("hypervisor", row.text("Hypervisor Hostname"), row.at)
				case row.isService() && strings.EqualFold(row.required("Binary", diags), "nova-compute"):
					services = append(services, openStackService(row, diags))
					once("compute service", row.text("Host"), row.at)
				case row.isFlavor():
					inventory.Flavors = append(inventory.Flavors, openStackFlavor(row, diags))
					once("flavor", row.text("Name"), row.at)
				case !row.isService():
					diags.Errorf(row.at, "bad-value", "this is not a row of `openstack hypervisor list`, `compute service list` or `flavor list`")
				}
			}
		}
	}
	inventory.Hosts, inventory.Aliases = joinOpenStackHosts(hypervisors, services, diags), map[string]string{}
	for _, host := range inventory.Hosts {
		if name := host.Labels[Hypervisor]; name != "" && name != host.Name {
			inventory.Aliases[name] = host.Name
		}
		if host.Resources["cpu"] > 0 {
			inventory.Overcommit = model.Resources{"cpu": defaultCPURatio}
		}
	}
	return inventory
}

func openStackFlavor(row openStackRow, diags *diag.List) platform.Flavor {
	row.required("VCPUs", diags)
	row.required("RAM", diags)
	flavor := platform.Flavor{ID: row.text("ID"), Name: row.required("Name", diags), ExtraSpecs: map[string]string{}, At: row.at}
	flavor.CPU, _ = row.amount("VCPUs", model.One, diags)
	flavor.Memory, _ = row.amount("RAM", model.MiB, diags)
	flavor.Disk, _ = row.amount("Disk", model.GiB, diags)
	flavor.Ephemeral, _ = row.amount("Ephemeral", model.GiB, diags)
	flavor.Swap, _ = row.amount("Swap", model.MiB, diags)
	for _, spec := range row.cell("Properties").Pairs() {
		flavor.ExtraSpecs[spec.Name()] = spec.Value.Text()
	}
	// Older clients print them as a='1', b='2'.
	for spec := range strings.SplitSeq(row.text("Properties"), "', ") {
		if key, text, ok := strings.Cut(spec, "="); ok {
			flavor.ExtraSpecs[key] = strings.Trim(text, "'")
		}
	}
	return flavor
}
