package load

import (
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/native/planfile"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/compose"
	"github.com/berth-planner/berth/internal/platform/heat"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/platform/juju"
)

// Kind is a sort of file, and how to read it.
type Kind struct {
	Name      string // in words for people
	recognise func(*platform.Source) bool
	// At most one of these is set.
	deployment func(*platform.Input) *platform.Deployment
	inventory  func([]*platform.Source, *diag.List) platform.Inventory
	// These say whether a deployment's reader sees to --set and --deployment.
	hasVariables, hasDeployments bool
}

var (
	planKind   = &Kind{Name: "plan", recognise: planfile.Recognise}
	statusKind = &Kind{Name: "Juju status", recognise: juju.IsStatus, inventory: statusHosts}
	nativeKind = &Kind{Name: "native file", recognise: native.Recognise}
)

// kinds are tried in this order. It is also the order in which inventories are
// laid over each other, so a later one wins where two describe one host.
var kinds = []*Kind{
	planKind,
	statusKind,
	{Name: "MAAS machines", recognise: inventory.IsMAAS, inventory: inventory.ReadMAAS},
	{Name: "Swarm nodes", recognise: inventory.IsDocker, inventory: inventory.ReadDocker},
	{Name: "Rancher hosts", recognise: inventory.IsRancher, inventory: inventory.ReadRancher},
	{Name: "OpenStack listing", recognise: inventory.IsOpenStack, inventory: inventory.ReadOpenStack},
	nativeKind,
	{Name: "Heat template", recognise: heat.Recognise, deployment: heat.Read, hasVariables: true},
	{Name: "Juju bundle", recognise: juju.Recognise, deployment: juju.Read, hasDeployments: true},
	{Name: "Compose file", recognise: compose.Recognise, deployment: compose.Read, hasVariables: true},
}

// Recognise tells a file's kind from its content; nil is none that berth reads.
func Recognise(source *platform.Source) *Kind {
	if at := slices.IndexFunc(kinds, func(kind *Kind) bool { return kind.recognise(source) }); at >= 0 {
		return kinds[at]
	}
	return nil
}

func statusHosts(sources []*platform.Source, diags *diag.List) platform.Inventory {
	var all platform.Inventory
	for _, source := range sources {
		_, machines := juju.ReadStatus(source, diags)
		all.Hosts = append(all.Hosts, machines.Hosts...)
	}
	return all
}
