// Cmd generates large placement problems, and compares berth with its peers on
// them or on files of your own. docs/benchmarks.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/berth-planner/berth/bench/internal/contest"
	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/internal/outfile"
)

func main() {
	contest.Serve()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := newRoot().ExecuteContext(ctx)
	if stop(); err != nil {
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use: "bench", Short: "Generate large problems, and compare berth with its peers", SilenceUsage: true,
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "go run ./bench/cmd"},
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(generateCommand(), runCommand(), partsCommand())
	return root
}

var kindHelp = "one of " + strings.Join(generate.Kinds(), ", ")

const (
	sizeHelp = "hosts; for stacks and chain, how many stacks or links"
	fillHelp = "the share of cpu and memory that units need"
)

func generateCommand() *cobra.Command {
	spec, previous := generate.Default("planted", 1000), ""
	command := &cobra.Command{
		Use: "generate", Short: "Write a problem to standard output", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			problem, err := generate.New(spec)
			if err != nil {
				return err
			}
			if (problem.Previous != nil) != (previous != "") {
				return errors.New("--previous goes with the kinds that already run, and those need it")
			} else if previous != "" {
				err = outfile.Write(previous, false, func(w io.Writer) error { return contest.WritePlan(w, problem.Previous) })
			}
			if err == nil {
				_, err = fmt.Fprintf(command.OutOrStdout(), "# %s\n%s", problem.Answer(), problem.YAML)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&spec.Kind, "kind", spec.Kind, kindHelp)
	flags.IntVar(&spec.Size, "size", spec.Size, sizeHelp)
	flags.Float64Var(&spec.Fill, "fill", spec.Fill, fillHelp)
	flags.StringVar(&previous, "previous", "", "for a kind that already runs, write that plan to this `file`")
	addMixFlags(flags, &spec)
	return command
}

func addMixFlags(flags *pflag.FlagSet, spec *generate.Spec) {
	flags.SortFlags = false
	flags.IntVar(&spec.Zones, "zones", spec.Zones, "how many zones")
	flags.Float64Var(&spec.Rules, "rules", spec.Rules, "how dense the rules are, from 0 to 1")
	flags.Float64Var(&spec.Soft, "soft", spec.Soft, "the share of rules that are preferences")
	flags.Float64Var(&spec.Tenants, "tenants", spec.Tenants, "the share of hosts that an isolated stack has to itself")
	flags.Uint64Var(&spec.Seed, "seed", spec.Seed, "equal seeds give equal problems")
}
