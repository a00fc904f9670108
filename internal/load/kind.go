package load

import (
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/format"
	"github.com/berth-planner/berth/internal/format/compose"
	"github.com/berth-planner/berth/internal/format/heat"
	"github.com/berth-planner/berth/internal/format/inventory"
	"github.com/berth-planner/berth/internal/format/juju"
	"github.com/berth-planner/berth/internal/format/native"
	"github.com/berth-planner/berth/internal/format/planfile"
)

// Kind is a sort of file, and how to read it.
type Kind struct {
	Name      string // in words for people
	recognise func(*format.Source) bool
	// At most one of these is set.
	deployment func(*format.Input) *format.Deployment
	inventory  func([]*format.Source, *diag.List) format.Inventory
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
func Recognise(source *format.Source) *Kind {
	if at := slices.IndexFunc(kinds, func(kind *Kind) bool { return kind.recognise(source) }); at >= 0 {
		return kinds[at]
	}
	return nil
}

func statusHosts(sources []*format.Source, diags *diag.List) format.Inventory {
	var all format.Inventory
	for _, source := range sources {
		_, machines := juju.ReadStatus(source, diags)
		all.Hosts = append(all.Hosts, machines.Hosts...)
	}
	return all
}
