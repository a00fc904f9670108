// Package platform is what the readers of deployments and inventories have in
// common. Each platform is a package below, which exports one [Platform] and
// lowers its files to the model.
package platform

import (
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/model"
)

// Platform describes all that berth reads and writes for one platform. The
// loader, the command line and the page take their lists from it.
type Platform struct {
	Formats []*Format
	Outputs []*Output

	// Read lowers a deployment to the model. It gives nil, after an error, if it
	// cannot make out the files. A platform of only inventories has none.
	Read func(*Input) *Deployment
	// DeploymentName is what Read reads, for messages: "a Juju bundle".
	DeploymentName string
	// CopiesStacks says that Read makes one copy per Input.Stacks, named
	// STACK/APPLICATION. Otherwise the loader makes them, and no output can be written.
	CopiesStacks bool
	// TakesSet and TakesDeployment say that Read sees to --set and --deployment.
	TakesSet, TakesDeployment bool
	// Dialects are the values of --dialect that Read knows.
	Dialects []string
	// ReadsRunningAlone has Read called with no Input.Sources, where no file
	// holds a deployment and Input.Running is this platform's.
	ReadsRunningAlone bool

	// ChooseInFolder, if set, says which files of a folder are the deployment's,
	// and in what order. It gets those that were recognised as such, by name, and
	// the paths of the entries that were not read: a subfolder's ends in a slash.
	// It may add any of those through Input.Open. The loader names what is left out.
	ChooseInFolder func(found []*Source, unread []string, in *Input) []*Source
}

// Format is a kind of file. It may have any of three roles: part of a
// deployment, an inventory, and running state. Whatever its roles, the
// platform's Read sees it.
type Format struct {
	Name       string // for messages and the page: "Juju bundle"
	Recognise  func(*Source) bool
	Precedence Precedence
	// IsDoubtful, if set, tells a file that Recognise accepts but that may well be
	// another tool's. In a folder it counts only beside a deployment file of its
	// platform that is not doubtful.
	IsDoubtful func(*Source) bool
	// TopKeys are suggested for a misspelt key at the top of a file.
	TopKeys []string
	// Marks are words that other tools' files seldom have. By one of them, or one of
	// TopKeys, a folder's file that does not parse is known to be a broken input.
	Marks []string
	// Extensions are those, beyond YAML's and JSON's, that make a folder's file worth
	// reading. Such a file counts only if it has this format.
	Extensions []string

	// IsDeployment makes the file one of Input.Sources.
	IsDeployment bool
	// ReadInventory reads all the files of this format, which come in name order.
	ReadInventory func([]*Source, *diag.List) Inventory
	// ReadRunning reads the file of --previous or --plan, and gives nil after an
	// error that leaves no plan. The input has the flags and the files, but no inventory yet.
	ReadRunning func(*Source, *Input) *model.Plan
	// Command is what prints the running state, for help: "juju status".
	Command string
}

// Precedence orders the recognisers. The first to accept a file decides its format.
type Precedence int

// The precedences, in the order tried.
const (
	// Certain is for keys that no other format has, as in what a client prints.
	Certain Precedence = iota
	// Likely is for keys that a Certain format may have too, such as rules.
	Likely
	// Guess is for a format known only by its shape.
	Guess
)

// Output is a value of -o that writes files for a platform to deploy.
type Output struct {
	Name string
	// Title and Description offer it in the page.
	Title, Description string
	// File names the download of an output that is one file. Without it the
	// output is a folder, which needs --out.
	File string
	// DefaultPin is set if the output takes --pin.
	DefaultPin Pin
}

// IsFolder reports whether the output is a folder of named files.
func (o *Output) IsFolder() bool { return o.File == "" }

// TakesPin reports whether --pin goes with the output.
func (o *Output) TakesPin() bool { return o.DefaultPin != "" }

// Pin says how closely an output ties units to the plan.
type Pin string

// The values of --pin.
const (
	PinHost Pin = "host"
	PinZone Pin = "zone"
	PinNone Pin = "none" // only rewrite the files, which needs no hosts
)

// Pins lists the values of --pin.
func Pins() []string { return []string{string(PinHost), string(PinZone), string(PinNone)} }
