package berth

import (
	"cmp"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// Request is a command line as data. Each field that is a flag names it, and
// its zero value is that flag's default.
type Request struct {
	// Command defaults to [Solve].
	Command Command
	// Inputs are files and folders, with forward slashes; "-" is Stdin.
	Inputs []string
	Stdin  io.Reader
	// Dir is the path of the folder that relative names start from. It only
	// gives its name to a Compose stack whose files lie directly in it.
	Dir string

	Output string   // -o
	Strict bool     // --strict
	Allow  []string // --allow

	Objectives []model.Objective // --objective
	Timeout    time.Duration     // --timeout
	Engine     string            // --engine
	Seed       uint64            // --seed

	Previous string   // --previous
	Plan     string   // --plan
	Lose     string   // --lose
	Down     []string // --down
	Drain    []string // --drain
	Retire   []string // --retire
	MaxMoves *int     // --max-moves

	Partial bool     // --partial
	Survive string   // --survive
	Hosts   []string // --hosts
	MaxDown int      // --max-down

	Unit string // --unit
	Host string // --host
	App  string // --app
	From string // --from

	Overcommit   map[string]float64 // --overcommit
	Set          map[string]string  // --set
	Stacks       []string           // --stack
	StackPerHost bool               // --stack-per-host
	Pin          string             // --pin
	Deployment   string             // --deployment
	Dialect      string             // --dialect

	// OutFolder is where the caller will save Output, if not in the working folder.
	// The paths in a Juju bundle or Terraform are spelt to work from there.
	OutFolder string

	// Found, if set, is the plan that an earlier run gave for the same files.
	// [Solve] then checks it and writes Output from it, with no search.
	Found *model.Plan

	// Progress, if set, is told how long work is going. It must return quickly.
	Progress func(Progress)
}

// Progress is the state of work that has not ended.
type Progress = solver.Progress

func (r *Request) files(fsys fs.FS) *load.Files {
	return &load.Files{FS: fsys, Stdin: r.Stdin, Root: r.Dir}
}

func usageError(diags *diag.List, text string, args ...any) {
	diags.Errorf(model.Position{}, "usage", text, args...)
}

// checkChoice reports a value that is not among the valid ones.
func checkChoice(diags *diag.List, flag, value string, valid ...string) {
	if !slices.Contains(valid, value) {
		usageError(diags, "%s must be %s, not %q%s", flag, phrase.Either(valid, len(valid)), value, diags.Hint(value, valid))
	}
}

// check reports what is wrong whatever the files say, and gives what reading needs.
func (r *Request) check(diags *diag.List) load.Options {
	if _, known := commands[r.Command]; !known {
		usageError(diags, "there is no command %q", r.Command)
	}
	if len(r.Inputs) == 0 {
		usageError(diags, "name at least one file or folder, or - for standard input")
	}
	output, pin := r.checkOutput(diags)
	r.checkSearch(diags)
	r.checkPlans(diags)
	r.checkMaintenance(diags)
	r.checkQuestions(diags)
	r.checkStacks(diags)
	if r.Dialect != "" {
		checkChoice(diags, "--dialect", r.Dialect, load.Dialects()...)
	}
	return load.Options{
		Inputs: r.Inputs, Previous: r.Previous, Plan: r.Plan, Catalogue: r.From, Down: r.Down, Drain: r.Drain, Hosts: r.Hosts, MaxMoves: r.MaxMoves,
		Reader: platform.Input{
			Set: r.Set, Stacks: r.Stacks, PerHost: r.StackPerHost, Deployment: r.Deployment, Dialect: r.Dialect, Allow: r.Allow, Grows: r.App,
			Retire: r.Retire, Overcommit: r.factors(diags), Output: output, Pin: pin, OutFolder: r.OutFolder,
		},
	}
}

// checkOutput gives the platform's output that -o names, if any, and its pin.
func (r *Request) checkOutput(diags *diag.List) (*platform.Output, platform.Pin) {
	output := load.FindOutput(r.Output)
	if output != nil && r.Command != Solve {
		usageError(diags, "only solve writes -o %s", r.Output)
	} else if r.Output != "" {
		checkChoice(diags, "-o", r.Output, slices.Concat(report.Formats, slices.Sorted(slices.Values(load.OutputNames())))...)
	}
	if r.Pin != "" {
		checkChoice(diags, "--pin", r.Pin, platform.Pins()...)
		if output == nil || !output.TakesPin() {
			usageError(diags, "--pin goes with -o %s", strings.Join(load.PinnedOutputs(), " or "))
		}
	}
	if output == nil {
		return nil, ""
	}
	return output, cmp.Or(platform.Pin(r.Pin), output.DefaultPin)
}

func (r *Request) checkSearch(diags *diag.List) {
	var names []string
	for _, objective := range model.Objectives() {
		names = append(names, string(objective))
	}
	for i, objective := range r.Objectives {
		checkChoice(diags, "--objective", string(objective), names...)
		if slices.Contains(r.Objectives[:i], objective) {
			usageError(diags, "--objective has %s twice", objective)
		}
	}
	if r.Engine != "" {
		checkChoice(diags, "--engine", r.Engine, "auto", "sat")
	}
	if r.Timeout < 0 {
		usageError(diags, "--timeout cannot be negative")
	}
}

func (r *Request) checkPlans(diags *diag.List) {
	switch {
	case r.Command == Check && r.Plan == "":
		usageError(diags, "check needs --plan: a plan from `berth solve -o json`, or a %s", strings.Join(load.RunningCommands(), ", or a "))
	case r.Command == Convert && (r.Previous != "" || len(r.Retire) > 0):
		usageError(diags, "a native file does not say where units are, so convert takes neither --previous nor --retire")
	case r.Command != Check && r.Command != Drill && r.Command != Waves && r.Command != Explain && r.Plan != "":
		usageError(diags, "--plan is for check, drill, waves and explain; say where units are now with --previous")
	}
	if (r.Command == Drill) != (r.Lose != "") {
		usageError(diags, "drill, and only drill, needs --lose: host, zone or a host label such as rack")
	}
	switch {
	case r.MaxMoves == nil:
	case *r.MaxMoves < 0:
		usageError(diags, "--max-moves cannot be negative")
	case r.Previous == "" && r.Plan == "" && r.Command != Drill && r.Host == "":
		usageError(diags, "--max-moves needs --previous, from which moves are counted")
	}
}

func (r *Request) checkMaintenance(diags *diag.List) {
	if r.Command != Waves && (len(r.Hosts) > 0 || r.MaxDown != 0) {
		usageError(diags, "--hosts and --max-down are for waves")
	} else if r.MaxDown < 0 {
		usageError(diags, "--max-down must be 1 or more")
	}
	if r.Partial && r.Command != Solve && r.Command != Check {
		usageError(diags, "--partial is for solve, batch and check")
	}
	if r.Survive != "" && (r.Plan != "" && r.Command != Explain || r.Command == CNF || r.Command == Convert) {
		usageError(diags, "--survive is for commands that make a plan; to try one that you have, use `berth drill --lose %s`", r.Survive)
	}
}

func (r *Request) checkStacks(diags *diag.List) {
	seen := map[string]bool{}
	for _, name := range r.Stacks {
		// A stack's name becomes a folder's, and part of selectors.
		if strings.Trim(name, ". ") == "" || strings.ContainsAny(name, `/\*,=`) {
			usageError(diags, `--stack %q: a name needs more than dots, and cannot hold / \ * , or =`, name)
		} else if seen[name] {
			usageError(diags, "--stack %s is given twice", name)
		}
		seen[name] = true
	}
}

func (r *Request) factors(diags *diag.List) model.Resources {
	if len(r.Overcommit) == 0 {
		return nil
	}
	factors := model.Resources{}
	for _, name := range slices.Sorted(maps.Keys(r.Overcommit)) {
		text := strconv.FormatFloat(r.Overcommit[name], 'f', -1, 64)
		factor, err := native.ParseQuantity(name+" factor", text)
		if r.Overcommit[name] > limit.Overcommit {
			diags.Errorf(model.Position{}, limit.Code, "--overcommit %s=%g: the limit of a factor is %d", name, r.Overcommit[name], limit.Overcommit)
		} else if err != nil || factor <= 0 {
			usageError(diags, "--overcommit %s=%s: a factor is from 0.001 to %d, with three decimals at most", name, text, limit.Overcommit)
		}
		factors[native.ResourceName(name)] = factor
	}
	return factors
}
