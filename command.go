package berth

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/native/convert"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// Command is a question about a deployment.
type Command string

// The commands.
const (
	Solve    Command = "solve"    // where does every unit go?
	Validate Command = "validate" // are the files sound, and can their rules hold?
	Check    Command = "check"    // which rules does Request.Plan break?
	Drill    Command = "drill"    // what if each domain of Request.Lose fails?
	Waves    Command = "waves"    // in which groups can the hosts be restarted?
	Explain  Command = "explain"  // why is Request.Unit where it is, and not on Request.Host?
	Fit      Command = "fit"      // how many units can Request.App have?
	Buy      Command = "buy"      // which hosts of Request.From are the cheapest to add?
	CNF      Command = "cnf"      // the hard rules as DIMACS, in Result.Files
	Convert  Command = "convert"  // the inputs as one native file, in Result.Files
)

type command struct {
	run                         func(context.Context, *execution) *model.Outcome
	needsDeployment, needsHosts bool
}

var commands = map[Command]command{
	Solve:    {run: solve, needsDeployment: true, needsHosts: true},
	Validate: {run: validate},
	Check:    {run: check, needsDeployment: true, needsHosts: true},
	CNF:      {run: cnf, needsDeployment: true, needsHosts: true},
	Convert:  {run: toNative},
	Drill:    {run: drill, needsDeployment: true, needsHosts: true},
	Waves:    {run: waves, needsDeployment: true, needsHosts: true},
	Explain:  {run: explain, needsDeployment: true, needsHosts: true},
	Fit:      {run: fit, needsDeployment: true, needsHosts: true},
	Buy:      {run: buy, needsDeployment: true},
}

// checkNeeds reports what the command needs and the files lack.
func (e *execution) checkNeeds() {
	needs := commands[e.Command]
	if needs.needsDeployment && !e.HasDeployment && len(e.Problem.Applications) == 0 {
		e.diags.Errorf(model.Position{}, "no-deployment", "there is nothing to place: add a %s or a native file with applications",
			strings.Join(load.DeploymentFormats(), ", a "))
		return
	}
	if needs.needsHosts && len(e.Problem.Hosts) == 0 && !e.onlyRewrites() {
		e.diags.Errorf(model.Position{}, "no-hosts", "there are no hosts: add an inventory, or use `berth validate`, which needs none")
	}
	e.checkScope("--lose", e.Lose)
	e.checkScope("--survive", e.Survive)
	if output := load.FindOutput(e.Output); output != nil && e.Writers[output] == nil && !e.diags.HasErrors() {
		owner := load.PlatformWriting(output)
		source := owner.DeploymentName
		if len(e.Stacks) > 0 && !owner.CopiesStacks {
			source += " with no --stack"
		}
		usageError(&e.diags, "-o %s needs %s, which these files are not", e.Output, source)
	}
}

func (e *execution) checkScope(flag, scope string) {
	if scope == "" || len(e.Problem.Hosts) == 0 {
		return
	}
	if scopes := roster.Scopes(e.Problem); !slices.Contains(scopes, scope) {
		usageError(&e.diags, "%s: no host has the label %q%s", flag, scope, e.diags.Hint(scope, scopes))
	}
}

func (e *execution) onlyRewrites() bool { return platform.Pin(e.Pin) == platform.PinNone }

func (e *execution) options() solver.Options {
	options := solver.Options{Objectives: e.Objectives, Seed: e.Seed, Patient: e.Timeout > 0, Progress: e.Progress}
	if e.Engine == "sat" {
		options.Engine = solver.SAT
	}
	return options
}

func solve(ctx context.Context, e *execution) *model.Outcome {
	answer := solver.Solve
	if e.onlyRewrites() {
		answer, e.Problem.Hosts = solver.Validate, nil
	} else if e.Found != nil {
		answer = e.checkFound
	}
	outcome := e.review(answer(ctx, e.Problem, e.options()))
	if write := e.Writers[load.FindOutput(e.Output)]; write != nil && hasGoodPlan(outcome) {
		for _, file := range write(e.Problem, outcome.Plan, &e.diags) {
			e.files = append(e.files, File(file))
		}
	}
	return outcome
}

func (e *execution) checkFound(ctx context.Context, problem *model.Problem, _ solver.Options) *model.Outcome {
	outcome := solver.Check(ctx, problem, e.Found)
	if outcome.Status == model.Valid {
		outcome.Status = model.Feasible
	}
	return outcome
}

func validate(ctx context.Context, e *execution) *model.Outcome {
	return e.review(solver.Validate(ctx, e.Problem, e.options()))
}

func check(ctx context.Context, e *execution) *model.Outcome {
	return solver.Check(ctx, e.Problem, e.Loaded.Plan)
}

func drill(ctx context.Context, e *execution) *model.Outcome {
	return e.withdrawUnproven(solver.Drill(ctx, e.Problem, e.Loaded.Plan, e.Lose, e.options()))
}

func waves(ctx context.Context, e *execution) *model.Outcome {
	return e.withdrawUnproven(solver.Waves(ctx, e.Problem, e.Loaded.Plan, e.Loaded.Hosts, e.MaxDown, e.options()))
}

// isSound checks the problem, for the commands that do not give it to the solver.
func (e *execution) isSound() bool {
	if units := roster.Check(e.Problem, &e.diags); !e.diags.HasErrors() {
		availability.Check(units, &e.diags)
	}
	return !e.isInvalid()
}

func cnf(ctx context.Context, e *execution) *model.Outcome {
	if !e.isSound() {
		return &model.Outcome{}
	}
	var dimacs bytes.Buffer
	if err := encode.WriteDIMACS(ctx, &dimacs, e.Problem); err != nil && clock.Expired(ctx) {
		return &model.Outcome{Status: model.Unknown}
	} else if err != nil {
		e.diags.Errorf(model.Position{}, limit.Code, "%v", err)
	}
	e.files = []File{{Data: dimacs.Bytes()}}
	return &model.Outcome{Status: model.Valid}
}

func toNative(_ context.Context, e *execution) *model.Outcome {
	if !e.isSound() {
		return &model.Outcome{}
	}
	text, err := convert.Native(e.Problem, &e.diags)
	if err != nil {
		e.diags.Errorf(model.Position{}, "unwritable", "cannot write the native file: %v", err)
	}
	e.files = []File{{Data: text}}
	return &model.Outcome{Status: model.Valid}
}

// review lets the platform's reader refine an outcome, and warn of what only a placed plan shows.
func (e *execution) review(outcome *model.Outcome) *model.Outcome {
	if e.Refine != nil && len(e.Problem.Hosts) > 0 {
		outcome = e.Refine(e.Problem, outcome)
	}
	if e.Review != nil && hasGoodPlan(outcome) && len(e.Problem.Hosts) > 0 {
		e.Review(e.Problem, outcome.Plan, &e.diags)
	}
	return outcome
}

func hasGoodPlan(outcome *model.Outcome) bool {
	return outcome.Plan != nil && slices.Contains([]model.Status{model.Optimal, model.Feasible, model.Valid, model.Partial}, outcome.Status)
}
