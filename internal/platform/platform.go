// Package platform is what the readers of deployments and inventories have in
// common. Each reader, in a package below, lowers its platform to the model.
package platform

import (
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Source is one file, decoded and parsed. Readers must not change it: a batch
// shares it between jobs.
type Source struct {
	Name string // as the user gave it, with forward slashes
	Text string
	Docs []yamlnode.Node
	// Syntax says why Text is not YAML or JSON. A template may still be readable.
	Syntax *model.Diagnostic
}

// Root is the first document, or an absent node.
func (s *Source) Root() yamlnode.Node {
	if len(s.Docs) == 0 {
		return yamlnode.Node{}
	}
	return s.Docs[0]
}

// Inventory is what inventory files say, merged.
type Inventory struct {
	Hosts []model.Host
	// Claimed names hosts that are down only because someone has allocated
	// them. They become ready where the previous plan shows them to be ours.
	Claimed []string
	// Running are the hosts that a juju status lists.
	Running []model.Host
	// Flavors are OpenStack's server sizes.
	Flavors []Flavor
}

// Flavor is an OpenStack server size.
type Flavor struct {
	ID, Name                           string
	CPU, Memory, Disk, Ephemeral, Swap model.Quantity
	ExtraSpecs                         map[string]string
	At                                 model.Position
}

// Input is what a deployment's reader works from.
type Input struct {
	// Sources are the deployment's own files: the base, then what overrides it.
	Sources []*Source
	// Open reads a file that a source refers to. The caller joins the name to
	// the referring file's folder with package path.
	Open func(name string) (*Source, error)
	// Folder gives the name of the folder that holds a file, even if that is ".".
	Folder func(name string) string

	// Inventory has its final states; it has no hosts when none were given.
	Inventory Inventory
	// Previous is --previous, or --plan under check. Status is its file when
	// that is a juju status.
	Previous *model.Plan
	Status   *Source

	Set        map[string]string // --set
	Stacks     []string          // --stack
	PerHost    bool              // --stack-per-host
	Deployment string            // --deployment
	Retire     []string          // --retire
	Overcommit model.Resources   // --overcommit
	Output     string            // -o
	Pin        string            // --pin

	Diags *diag.List
}

// Deployment is a platform's files, understood.
type Deployment struct {
	// Problem holds the applications, machines and rules. The loader adds the
	// hosts, the rule files and what the flags say.
	Problem model.Problem
	// Copied says that the reader made one copy per Input.Stacks, named
	// STACK/APPLICATION; otherwise the loader makes them.
	Copied bool
	// Retired says that the reader applied Input.Retire to its keys.
	Retired bool
	// Review, if set, warns of what only a finished plan shows.
	Review func(problem *model.Problem, plan *model.Plan, diags *diag.List)
	// Writers are the deployable outputs that these files have, by -o name.
	Writers map[string]Writer
}

// Writer turns a checked plan into files for its platform. The problem is the
// whole one that was solved; without an inventory the plan's units have no host.
type Writer func(problem *model.Problem, plan *model.Plan, diags *diag.List) []File

// File is one deployable output. A lone file with no Name goes to standard
// output or to --out; named ones go below the folder --out.
type File struct {
	Name       string
	Data       []byte
	Executable bool
}
