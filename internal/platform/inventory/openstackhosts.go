package inventory

import (
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// Hypervisor is the host label that holds an OpenStack host's hypervisor hostname.
const Hypervisor = "hypervisor"

func openStackHypervisor(row openStackRow, listing model.Position, diags *diag.List) model.Host {
	name := row.required("Hypervisor Hostname", diags)
	host := model.Host{
		Name: name, Labels: map[string]string{Hypervisor: name}, Resources: model.Resources{}, Used: model.Resources{},
		State: openStackState(row, diags), Cost: 1, At: row.at,
	}
	read := func(resource, column string, unit model.Quantity) {
		total, stated := row.amount(column, unit, diags)
		if !stated {
			diags.Warnf(listing, "no-capacity", "this listing lacks the hosts' vCPUs or memory, which Nova leaves out from microversion 2.88 on; "+
				"ask with `openstack --os-compute-api-version 2.87 hypervisor list --long -f json`")
			return
		}
		host.Resources[resource] = total
		if used, stated := row.amount(column+" Used", unit, diags); stated {
			host.Used[resource] = used
		} else {
			diags.Warnf(listing, "no-capacity", "this listing lacks %q, so berth takes it for 0", column+" Used")
		}
	}
	read("cpu", "vCPUs", model.One)
	read("memory", "Memory MB", model.MiB)
	return host
}

func openStackService(row openStackRow, diags *diag.List) model.Host {
	return model.Host{Name: row.required("Host", diags), Zone: row.text("Zone"), State: openStackState(row, diags), Cost: 1, At: row.at}
}

// openStackState is empty for a row that says nothing against its host.
func openStackState(row openStackRow, diags *diag.List) model.HostState {
	is := func(column, good, bad string) bool {
		text := strings.ToLower(row.text(column))
		if text != good && text != bad && row.cell(column).Exists() {
			diags.Errorf(row.cell(column).Pos(), "bad-value", "%q must be %s or %s, not %s", column, good, bad, row.cell(column).Describe())
		}
		return text == bad
	}
	forced, _ := row.cell("Forced Down").Bool()
	switch down, disabled := is("State", "up", "down"), is("Status", "enabled", "disabled"); {
	case down || forced:
		return model.Down
	case disabled:
		return model.Cordoned // Nova leaves its servers running
	}
	return ""
}

// joinOpenStackHosts gives each hypervisor the name and zone of its service.
// The listings share no key, so names are matched: whole, or else up to the first dot.
func joinOpenStackHosts(hypervisors, services []model.Host, diags *diag.List) []model.Host {
	var hosts platform.HostSet
	for _, service := range services {
		hosts.Merge(service)
	}
	whole, short := map[string]string{}, map[string][]string{}
	for _, service := range hosts.Hosts {
		whole[strings.ToLower(service.Name)] = service.Name
		short[shortHostname(service.Name)] = append(short[shortHostname(service.Name)], service.Name)
	}
	joined := map[string]string{}
	for _, host := range hypervisors {
		if name, ok := whole[strings.ToLower(host.Name)]; ok {
			joined[name] = host.Name
		}
	}
	for _, host := range hypervisors {
		name, ok := whole[strings.ToLower(host.Name)]
		if alike := short[shortHostname(host.Name)]; !ok && len(alike) == 1 && (joined[alike[0]] == "" || joined[alike[0]] == host.Name) {
			name, ok = alike[0], true
		}
		if ok {
			joined[name], host.Name = host.Name, name
			if hosts.Find(name).State == model.Down {
				host.State = model.Down
			}
		} else if len(services) > 0 {
			diags.Warnf(host.At, "unmatched-host", "berth cannot tell which nova-compute service has hypervisor %s, so it is left out", host.Name)
			continue
		}
		hosts.Merge(host)
	}
	for _, host := range hosts.Hosts {
		if len(hypervisors) > 0 && host.Labels == nil {
			diags.Warnf(host.At, "unmatched-host", "no hypervisor is listed for compute service %s, so its capacity is unknown", host.Name)
		}
	}
	return hosts.Hosts
}

func shortHostname(name string) string {
	short, _, _ := strings.Cut(strings.ToLower(name), ".")
	return short
}
