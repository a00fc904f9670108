package main

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/native/schema"
	"github.com/berth-planner/berth/internal/outfile"
)

// extraCommands are those that only some builds have.
var extraCommands []*cobra.Command

func newRoot(call *invocation) *cobra.Command {
	root := &cobra.Command{
		Use:   "berth",
		Short: "Plan where every unit of a deployment goes",
		Long: `berth says where every unit of a deployment goes before anything is deployed,
or proves that it cannot fit and shows which lines clash.

It reads a deployment in its own format or a platform's:
  ` + strings.Join(load.DeploymentFormats(), ", ") + `
with the platform's host listings, spreadsheets and any number of rule files.
Files come in any order. A folder stands for its files; - is standard input.

It exits 0 with a plan or nothing wrong, 1 when not all fits or a plan fails,
2 for bad usage or bad files, and 3 with no plan and no proof in the time given.`,
		Example: `  berth validate bundle.yaml
  berth solve bundle.yaml machines.json rules.yaml
  berth solve site/ --previous plan.json --down node-3`,
		Version: berth.Version(),
		Args:    unknownCommand,
		RunE:    func(root *cobra.Command, _ []string) error { return root.Help() },

		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
	}
	root.SetVersionTemplate("berth {{.Version}}\n")
	root.SetFlagErrorFunc(suggestFlag)
	cobra.EnableCommandSorting = false
	root.AddCommand(solveCommand(call), validateCommand(call), checkCommand(call), drillCommand(call), wavesCommand(call),
		explainCommand(call), fitCommand(call), buyCommand(call), batchCommand(call), cnfCommand(call),
		convertCommand(call), schemaCommand(call))
	root.AddCommand(extraCommands...)
	return root
}

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("there is no command %q (did you mean %s?)", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("there is no command %q", args[0])
}

// newCommand completes a command that runs once over its files.
func newCommand(call *invocation, command *cobra.Command, flags ...flagGroup) *cobra.Command {
	command.RunE = func(command *cobra.Command, files []string) error {
		call.Command = berth.Command(command.Name())
		return call.run(command.Context(), files)
	}
	return call.addFlags(command, flags...)
}

func solveCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "solve FILE...",
		Short: "Say where every unit goes, or which rules clash",
		Long: `Say where every unit goes. If no plan exists, show the few rules that cannot
hold together and what would mend them.

Ctrl-C gives the best plan so far.`,
		Example: `  berth solve bundle.yaml machines.json
  berth solve bundle.yaml machines.json -o juju --out pinned.yaml
  berth solve site/ -o json --out plan.json
  berth solve site/ --previous plan.json --down node-3 --retire db/1
  berth solve site/ --previous plan.json --down node-3 --partial
  berth solve site/ --objective penalty,hosts --timeout 30s`,
	}, deployFlags, outFlag, replanFlags, partialFlag, surviveFlag, searchFlags, readFlags)
}

func validateCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "validate FILE...",
		Short: "Find mistakes, and rules that contradict each other",
		Long: `Report every mistake in the files. Without hosts, also find rules that
contradict each other on any hardware; with hosts, also see that everything fits.`,
		Example: `  berth validate bundle.yaml overlay.yaml
  berth validate site/ --strict -o github`,
	}, reportFlag, outFlag, replanFlags, surviveFlag, searchFlags, readFlags)
}

func checkCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "check FILE... --plan PLAN",
		Short: "List the rules that a plan or a live Juju model breaks",
		Long: `List the rules that a plan or a juju status breaks. Soft rules are listed
too, and do not fail the check.`,
		Example: `  berth check site/ --plan plan.json
  juju status --format json | berth check bundle.yaml rules.yaml --plan -`,
	}, planFlag, reportFlag, outFlag, replanFlags, partialFlag, searchFlags, readFlags)
}

func drillCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "drill FILE... --lose SCOPE",
		Short: "Lose each host, zone or rack in turn",
		Long: `For each host, zone or rack in turn, say whether the plan survives its loss, is
degraded because some units cannot restart, or fails because too few units of an
application stay up. Without --plan, the drill is of a fresh plan.`,
		Example: `  berth drill site/ --lose host
  berth drill site/ --lose rack --plan plan.json`,
	}, loseFlag, planFlag, reportFlag, outFlag, replanFlags, searchFlags, readFlags)
}

func wavesCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "waves FILE...",
		Short: "Group the hosts for a rolling restart",
		Long: `Put the hosts in the fewest waves such that, with one wave down and nothing
moved, enough units of every application stay up. Hosts that cannot be restarted
even alone are listed with the reason. Without --plan, units are where a fresh
plan has them.`,
		Example: `  berth waves site/ --plan plan.json
  berth waves site/ --plan plan.json --hosts zone=az1 --max-down 10 -o csv`,
	}, planFlag, wavesFlags, reportFlag, outFlag, replanFlags, searchFlags, readFlags)
}

func cnfCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "cnf FILE...",
		Short: "Write the hard rules for any SAT solver",
		Long: `Write the hard rules as DIMACS CNF, which has a model exactly when there is a
plan. Its comments say how to read a model as one.`,
		Example: `  berth cnf site/ --out site.cnf`,
	}, outFlag, replanFlags, timeoutFlag, readFlags)
}

func convertCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "convert FILE...",
		Short: "Show what berth understood, as one native file",
		Long: `Write the deployment, the hosts and the rules as one native file that solves
alike, with a warning for whatever that file cannot say.`,
		Example: `  berth convert bundle.yaml
  berth convert stack.yml nodes.json --out site.yaml`,
	}, outFlag, readFlags)
}

func schemaCommand(call *invocation) *cobra.Command {
	command := &cobra.Command{
		Use:   "schema [input|output]",
		Short: "Print the JSON Schema of native files, or of -o json",
		Long: `Print the JSON Schema of the native format, which lets an editor complete and
check such files, or with "output" that of -o json.`,
		Example:   `  berth schema --out berth.schema.json`,
		ValidArgs: []string{"input", "output"},
		RunE: func(command *cobra.Command, args []string) error {
			which := strings.Join(args, " ")
			text, known := map[string][]byte{"": schema.Input, "input": schema.Input, "output": schema.Output}[which]
			if !known {
				return fmt.Errorf("the schemas are input and output, not %q", which)
			}
			call.prepare(nil)
			return call.write(false, outfile.Bytes(text))
		},
	}
	return call.addFlags(command, outFlag)
}

func batchCommand(call *invocation) *cobra.Command {
	var with []string
	var workers int
	command := &cobra.Command{
		Use:   "batch JOB...",
		Short: "Solve many jobs, with one line of JSON for each",
		Long: `Solve each job, a file or a folder, together with the --with files. Each gets
one line of JSON, in the order given, and the whole --timeout. The exit code is
the highest of the jobs'.`,
		Example: `  berth batch tenants/*.yaml --with hosts.yaml --with rules.yaml --jobs 4`,
		RunE: func(command *cobra.Command, jobs []string) error {
			switch {
			case len(jobs) == 0:
				return errors.New("name at least one job")
			case workers < 1:
				return errors.New("--jobs must be 1 or more")
			case call.Output != "" && call.Output != "json":
				return errors.New("batch writes only -o json")
			}
			return call.batch(command.Context(), jobs, with, workers)
		},
	}
	command.Flags().StringArrayVar(&with, "with", nil, "add `FILE` to every job (repeats)")
	command.Flags().IntVarP(&workers, "jobs", "j", runtime.GOMAXPROCS(0), "solve `N` jobs at a time")
	command.Flags().Lookup("jobs").DefValue = "one for each core"
	call.formatFlag(command, "json")
	return call.addFlags(command, outFlag, replanFlags, partialFlag, surviveFlag, searchFlags, readFlags)
}
