package berth

import (
	"bytes"
	"context"
	"slices"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/native/convert"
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
	CNF      Command = "cnf"      // the hard rules as DIMACS, in Result.Files
	Convert  Command = "convert"  // the inputs as one native file, in Result.Files
)

type command struct {
	run                         func(context.Context, *job) *model.Outcome
	needsDeployment, needsHosts bool
}

var commands = map[Command]command{
	Solve:    {run: solve, needsDeployment: true, needsHosts: true},
	Validate: {run: validate},
	Check:    {run: check, needsDeployment: true, needsHosts: true},
	CNF:      {run: cnf, needsDeployment: true, needsHosts: true},
	Convert:  {run: toNative},
	Drill:    {run: drill, needsDeployment: true, needsHosts: true},
}

// deployable gives, for each -o that rewrites a platform's files, the files that it is for.
var deployable = map[string]string{
	"juju": "a Juju bundle", "juju-script": "a Juju bundle", "terraform": "a Juju bundle",
	"compose": "a Rancher or Swarm stack", "heat": "a Heat template",
}

// checkNeeds reports what the command needs and the files lack.
func (j *job) checkNeeds() {
	needs := commands[j.Command]
	if needs.needsDeployment && j.Platform == "" && len(j.Problem.Applications) == 0 {
		j.diags.Errorf(model.Position{}, "no-deployment", "there is nothing to place: add a Juju bundle, a Compose file, a Heat template or a native file with applications")
		return
	}
	if needs.needsHosts && len(j.Problem.Hosts) == 0 && !j.onlyRewrites() {
		j.diags.Errorf(model.Position{}, "no-hosts", "there are no hosts: add an inventory, or use `berth validate`, which needs none")
	}
	if j.Lose != "" && len(j.Problem.Hosts) > 0 {
		if scopes := roster.Scopes(j.Problem); !slices.Contains(scopes, j.Lose) {
			misuse(&j.diags, "--lose: no host has the label %q%s", j.Lose, j.diags.Hint(j.Lose, scopes))
		}
	}
	if source, deploys := deployable[j.Output]; deploys && j.Writers[j.Output] == nil && !j.diags.HasErrors() {
		if len(j.Stacks) > 0 && j.Output != "compose" && j.Output != "heat" {
			source += " with no --stack"
		}
		misuse(&j.diags, "-o %s needs %s, which these files are not", j.Output, source)
	}
}

func (j *job) onlyRewrites() bool { return j.Pin == "none" }

func (j *job) options() solver.Options {
	options := solver.Options{Objectives: j.Objectives, Seed: j.Seed, Patient: j.Timeout > 0, Progress: j.Progress}
	if j.Engine == "sat" {
		options.Engine = solver.SAT
	}
	return options
}

func solve(ctx context.Context, j *job) *model.Outcome {
	answer := solver.Solve
	if j.onlyRewrites() {
		answer, j.Problem.Hosts = solver.Validate, nil
	}
	outcome := j.review(answer(ctx, j.Problem, j.options()))
	if write := j.Writers[j.Output]; write != nil && hasGoodPlan(outcome) {
		for _, file := range write(j.Problem, outcome.Plan, &j.diags) {
			j.files = append(j.files, File(file))
		}
	}
	return outcome
}

func validate(ctx context.Context, j *job) *model.Outcome {
	return j.review(solver.Validate(ctx, j.Problem, j.options()))
}

func check(ctx context.Context, j *job) *model.Outcome {
	return solver.Check(ctx, j.Problem, j.Loaded.Plan)
}

func drill(ctx context.Context, j *job) *model.Outcome {
	return solver.Drill(ctx, j.Problem, j.Loaded.Plan, j.Lose, j.options())
}

func cnf(ctx context.Context, j *job) *model.Outcome {
	if roster.Check(j.Problem, &j.diags); j.isInvalid() {
		return &model.Outcome{}
	}
	var dimacs bytes.Buffer
	if err := encode.WriteDIMACS(ctx, &dimacs, j.Problem); err != nil && clock.Expired(ctx) {
		return &model.Outcome{Status: model.Unknown}
	} else if err != nil {
		j.diags.Errorf(model.Position{}, limit.Code, "%v", err)
	}
	j.files = []File{{Data: dimacs.Bytes()}}
	return &model.Outcome{Status: model.Valid}
}

func toNative(_ context.Context, j *job) *model.Outcome {
	if roster.Check(j.Problem, &j.diags); j.isInvalid() {
		return &model.Outcome{}
	}
	text, err := convert.Native(j.Problem, &j.diags)
	if err != nil {
		j.diags.Errorf(model.Position{}, "unwritable", "cannot write the native file: %v", err)
	}
	j.files = []File{{Data: text}}
	return &model.Outcome{Status: model.Valid}
}

// review lets the platform's reader warn of what only a placed plan shows.
func (j *job) review(outcome *model.Outcome) *model.Outcome {
	if j.Review != nil && hasGoodPlan(outcome) && len(j.Problem.Hosts) > 0 {
		j.Review(j.Problem, outcome.Plan, &j.diags)
	}
	return outcome
}

func hasGoodPlan(outcome *model.Outcome) bool {
	return outcome.Plan != nil && slices.Contains([]model.Status{model.Optimal, model.Feasible, model.Valid}, outcome.Status)
}
