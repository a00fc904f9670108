// Package limit states how large an input may be. Each figure is far above real
// use; past it the input is refused with the diagnostic code Code.
package limit

// Code is the diagnostic code of every refusal.
const Code = "limit"

// The limits that all formats share.
const (
	FileBytes     = 256 << 20
	Memory        = 600 << 20 // to hold all the files of a run, as package yamlnode reckons it
	Nesting       = 200       // levels of maps and lists
	AliasedValues = 2_000_000 // values that aliases and merges may add to a file
	Hosts         = 200_000
	MergedValues  = 5_000_000 // labels, resources, tags and spaces that merging inventories may copy
	Units         = 1_000_000
	Entries       = Units   // of one map or list
	Rules         = 200_000 // of native files
	Applications  = 200_000
	// DeploymentValues bounds the keys and values of a bundle, a stack or a template, with what overrides it.
	DeploymentValues = 1_000_000
	SheetCells       = 3_000_000 // that are not empty, in all of a run's CSV files
	// TableCells bounds (hosts + units) × resources + hosts × scopes.
	TableCells  = 5_000_000
	Diagnostics = 50_000    // of one code and severity; later ones are not listed
	HostTypes   = 500       // of a catalogue
	Weight      = 1_000_000 // of a soft rule
	HostCost    = 1_000_000_000
	Overcommit  = 1000 // the factor
	// Quantity is in model.Quantity's thousandths: about 90P of memory or disk.
	Quantity = 100_000_000_000_000_000
)
