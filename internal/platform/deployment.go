package platform

import (
	"errors"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/model"
)

// Inventory is what inventory files say, merged.
type Inventory struct {
	Hosts []model.Host
	// Aliases maps other names of hosts, such as an fqdn, to those in Hosts.
	Aliases map[string]string
	// Overcommit is what the platform multiplies its hosts by unless told otherwise.
	Overcommit model.Resources
	// Claimed names hosts that are down only because someone has allocated
	// them. They become ready where the previous plan shows them to be ours.
	Claimed []string
	// InModel are the hosts that a Juju model holds already.
	InModel []model.Host
	// ForSale names those of Hosts that each stand for any number of new ones.
	ForSale map[string]bool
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

// ErrTooLarge says that a file is past a limit.
var ErrTooLarge = errors.New("it is too large")

// Input is what a deployment's reader works from.
type Input struct {
	// Sources are the deployment's own files: the base, then what overrides it.
	Sources []*Source
	// Listings are the platform's other files among the inputs, in name order.
	Listings []*Source
	// Folders are the inputs that were folders and gave some of Sources.
	Folders []string
	// Open reads a file that a source refers to. The caller joins the name to
	// the referring file's folder with package path.
	Open func(name string) (*Source, error)
	// ReadFile gives the exact bytes of a plain file, which does not then count as
	// used. It refuses one of more than most bytes with [ErrTooLarge].
	ReadFile func(name string, most int) ([]byte, error)
	// AbsPath gives a name's absolute path, or "" if the working folder is unknown.
	AbsPath func(name string) string
	// FolderName gives the name of the folder that holds a file, even if that is ".".
	FolderName func(name string) string

	// Inventory has its final states; it has no hosts when none were given.
	Inventory Inventory
	// TakenDown are the hosts that --down or --drain picked.
	TakenDown map[string]bool
	// Previous is where units are now: --previous, or else --plan. Both plans
	// belong to this run, so a reader may give their units the deployment's names.
	Previous, Plan *model.Plan
	// Running is the file of Previous, if that is this platform's running state.
	Running *Source

	Set        map[string]string // --set
	Stacks     []string          // --stack
	PerHost    bool              // --stack-per-host
	Deployment string            // --deployment
	Retire     []string          // --retire
	Overcommit model.Resources   // --overcommit
	Output     *Output           // -o, or nil for a report
	Pin        Pin               // --pin, or the output's default

	OutFolder string // the folder of --out; "" for the working one

	Dialect string   // --dialect
	Allow   []string // --allow

	// Grows names an application that may get more units than its files ask for. Its rules must hold for those too.
	Grows string

	// Solve answers a changed problem briefly, for a Deployment's Refine, Review and Writers.
	Solve func(*model.Problem) *model.Outcome

	Diags *diag.List
}

// Allows reports whether --allow has a code.
func (in *Input) Allows(code string) bool { return slices.Contains(in.Allow, code) }

// Deployment is a platform's files, understood.
type Deployment struct {
	// Problem holds the applications, machines and rules. The loader adds the
	// hosts, the rule files and what the flags say.
	Problem model.Problem
	// Retired says that the reader applied Input.Retire to its keys.
	Retired bool
	// Refine, if set, may answer in the solver's place once that has spoken: with a
	// plan that the output can force, say.
	Refine func(problem *model.Problem, outcome *model.Outcome) *model.Outcome
	// OrderDependent has the IDs of the rules that take units to arrive in one order. A conflict with one is no proof.
	OrderDependent map[string]bool
	// Review, if set, warns of what only a finished plan shows.
	Review func(problem *model.Problem, plan *model.Plan, diags *diag.List)
	// Writers has one for each of the platform's outputs.
	Writers map[*Output]Writer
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
