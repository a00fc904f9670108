// Package load turns files and flags into one problem: it recognises each file,
// runs its reader, merges inventories and applies what the flags say.
package load

import (
	"errors"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// Options are the arguments and flags that bear on reading.
type Options struct {
	Inputs         []string
	Previous, Plan string
	// Catalogue is a native or CSV inventory of the types of host that can be bought.
	Catalogue          string
	Down, Drain, Hosts []string
	MaxMoves           *int
	// Reader holds the flags that readers see; Load fills in the rest of it.
	Reader platform.Input
}

// Loaded is the files, understood. It is sound only if there was no error.
type Loaded struct {
	Problem *model.Problem
	// Incomplete says that a file could not be read at all, so that names which
	// the problem lacks may well be in it.
	Incomplete bool
	// Plan is that of Options.Plan.
	Plan *model.Plan
	// Types are those of Options.Catalogue. The problem has a sample host of each.
	Types []model.HostType
	// Hosts names those that Options.Hosts picks.
	Hosts []string
	// NativeRules are those of Problem.Rules that come from native files.
	NativeRules []model.Rule
	// HasDeployment says that the files hold one, even if it has no applications.
	HasDeployment  bool
	Refine         func(*model.Problem, *model.Outcome) *model.Outcome
	Review         func(*model.Problem, *model.Plan, *diag.List)
	Writers        map[*platform.Output]platform.Writer
	OrderDependent map[string]bool
	// Read names the files that were used, other than as Options.Previous.
	Read []string
	// LeftOut names the files of folders that were read and then not used.
	LeftOut []string
}

type loader struct {
	Options
	files    *Files
	diags    *diag.List
	byFormat map[*platform.Format][]*platform.Source
	// deploymentFiles are in the order given. Their platform is nil if they are native.
	deploymentFiles []entry
	platform        *platform.Platform
	// running is the file of the previous plan, if that is a platform's running state.
	running    *file
	incomplete bool
	// needed are the resources that units need, once a first reading has shown them.
	needed []string
	cells  int // of the sheets so far
	// sheetCatalogue is the catalogue, if that is a sheet.
	sheetCatalogue *platform.Source
	// used are the files that count, and leftOut says why others of a folder do not.
	used    map[string]bool
	leftOut map[string]reason
}

// Load reads everything that it can, so that all mistakes are reported at once.
func Load(files *Files, options Options, diags *diag.List) *Loaded {
	earlier := slices.Clone(diags.Items)
	l := newLoader(files, options, diags)
	loaded := l.load()
	// Readers need the hosts, and what they read decides which columns of a sheet are resources.
	if needed := l.neededColumns(loaded.Problem); needed != nil {
		*diags = diag.List{Allowed: diags.Allowed}
		diags.Add(earlier...)
		l = newLoader(files, options, diags)
		l.needed = needed
		loaded = l.load()
	}
	return loaded
}

func newLoader(files *Files, options Options, diags *diag.List) *loader {
	return &loader{Options: options, files: files, diags: diags,
		byFormat: map[*platform.Format][]*platform.Source{}, used: map[string]bool{}, leftOut: map[string]reason{}}
}

func (l *loader) load() *Loaded {
	files, options, diags := l.files, l.Options, l.diags
	files.Share(slices.Concat(options.Inputs, []string{options.Previous, options.Plan})...)
	entries := slices.DeleteFunc(files.expand(options.Inputs), func(e entry) bool { return !e.isNamed && e.source.Name == cleanName(l.Catalogue) })
	l.classify(entries)

	in := options.Reader
	in.Open, in.ReadFile, in.AbsPath, in.FolderName, in.Diags = l.open, files.readPlain, files.absPath, files.folderName, diags
	if l.platform != nil {
		l.addSources(&in)
	}
	l.readPlans(&in)
	hosts := l.readInventories(&in)
	own := native.Read(l.byFormat[nativeFormat], hosts, diags, l.readSheets()...)
	in.Inventory.Hosts = l.finalHosts(hosts, &in)
	types := l.readCatalogue(hosts)
	addSamples(&in.Inventory, types)

	deployment := &platform.Deployment{Problem: model.Problem{Applications: own.Applications}}
	if len(l.deploymentFiles) == 0 && l.running != nil && PlatformOf(l.running.format).ReadsRunningAlone {
		l.platform = PlatformOf(l.running.format)
	}
	if l.platform != nil {
		deployment = l.readDeployment(&in)
	}
	loaded := &Loaded{Plan: in.Plan, Types: types, HasDeployment: l.platform != nil || len(l.deploymentFiles) > 0}
	if deployment == nil {
		deployment, l.incomplete = &platform.Deployment{}, true
	}
	l.blameMisspeltSections(entries)
	loaded.Problem, loaded.NativeRules = l.assemble(deployment, &own, &in)

	l.checkSize(loaded.Problem)
	if !l.incomplete {
		loaded.Hosts = l.chosenHosts(hosts)
	}
	loaded.Refine, loaded.Review, loaded.Writers, loaded.OrderDependent = deployment.Refine, deployment.Review, deployment.Writers, deployment.OrderDependent
	// What is past a limit was not read.
	loaded.Incomplete = l.incomplete || slices.ContainsFunc(diags.Items, diag.IsLimit)
	loaded.Read, loaded.LeftOut = l.reportLeftOut(entries)
	return loaded
}

func (l *loader) readDeployment(in *platform.Input) *platform.Deployment {
	if !l.admitsDeployment() {
		return nil
	}
	in.Listings = l.listings()
	if l.running != nil && PlatformOf(l.running.format) == l.platform {
		in.Running = l.running.source
	}
	return l.platform.Read(in)
}

// assemble adds the hosts, the native rules and the flags to a deployment.
func (l *loader) assemble(deployment *platform.Deployment, own *model.Problem, in *platform.Input) (whole *model.Problem, nativeRules []model.Rule) {
	problem := deployment.Problem
	if len(in.Stacks) > 0 && (l.platform == nil || !l.platform.CopiesStacks) {
		copyStacks(&problem, in.Stacks)
		// These know the deployment only under its own names.
		deployment.Refine, deployment.Review, deployment.Writers = nil, nil, nil
	}
	stacks := stacksOf(problem.Applications, in.Stacks)
	first := len(problem.Rules)
	if rules := stacks.qualifyRules(own.Rules); first == 0 {
		problem.Rules = rules
	} else {
		problem.Rules = append(problem.Rules, rules...)
	}
	nativeRules = problem.Rules[first:]
	problem.Availability = append(problem.Availability, stacks.qualifyAvailability(own.Availability)...)
	if in.PerHost {
		l.isolateStacks(&problem)
	}
	if problem.Hosts == nil {
		problem.Hosts = in.Inventory.Hosts
	}
	problem.Overcommit, problem.Previous, problem.MaxMoves = in.Overcommit, in.Previous, l.MaxMoves
	if !deployment.Retired {
		problem.Retired = in.Retire
	}
	if !l.incomplete {
		l.comparePrevious(&problem)
		l.checkUnusedFlags(in)
	}
	keepOmitted(&problem)
	return &problem, nativeRules
}

func (l *loader) checkUnusedFlags(in *platform.Input) {
	var base *file
	switch {
	case len(l.deploymentFiles) > 0:
		base = l.deploymentFiles[0].file
	case l.platform != nil:
		base = l.running
	default:
		return
	}
	if len(in.Set) > 0 && (l.platform == nil || !l.platform.TakesSet) {
		l.diags.Warnf(model.Position{}, "unused-flag", "--set has no effect: a %s has no variables", base.format.Name)
	}
	if in.Dialect != "" && (l.platform == nil || l.platform.Dialects == nil) {
		l.diags.Warnf(model.Position{}, "unused-flag", "--dialect has no effect on a %s", base.format.Name)
	}
	if in.Deployment != "" && (l.platform == nil || !l.platform.TakesDeployment) {
		l.diags.Errorf(model.Position{}, "usage", "--deployment chooses among those of a juju-deployer file, and there is none")
	}
}

func (l *loader) open(name string) (*platform.Source, error) {
	source, err := l.files.open(name)
	if err == nil {
		l.markUsed(l.files.get(name))
	} else if errors.Is(err, platform.ErrTooLarge) {
		l.unreadable(l.files.get(name))
	}
	return source, err
}

// markUsed records that a file was used.
func (l *loader) markUsed(f *file) { l.used[f.source.Name] = true }
