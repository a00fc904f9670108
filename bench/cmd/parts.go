package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-planner/berth/bench/internal/contest"
	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/bench/internal/results"
	"github.com/berth-planner/berth/internal/instrument"
)

// trials has, for each part of the portfolio, a problem on which it should earn its place.
var trials = []struct {
	part, kind string
	size       int
}{
	{instrument.Counting, "packing", 300},
	{instrument.LocalSearch, "packing", 300},
	{instrument.WholeSAT, "pools", 20},
	{instrument.Neighbourhoods, "mixed", 1000},
	{instrument.Neighbourhoods, "conflict-triangle", 1000},
	{instrument.Decomposition, "torn", 300},
	{instrument.FixedMoves, "loss", 1000},
	{instrument.TradeOffs, "consolidate", 300},
	{instrument.Components, "pools", 300},
	{instrument.TabuCol, "colouring", 20},
	{instrument.SetCovering, "triples", 100},
	{instrument.SecondSearch, "budget", 3000},
}

func partsCommand() *cobra.Command {
	var rules contest.Rules
	command := &cobra.Command{
		Use: "parts", Short: "Measure what each part of the portfolio earns, by switching it off", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			folder, err := os.MkdirTemp("", "berth-bench-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(folder)
			var all []contest.Result
			for _, trial := range trials {
				problem, err := contest.Generate(generate.Default(trial.kind, trial.size), folder)
				if err != nil {
					return err
				}
				for _, contender := range []string{contest.Berth, contest.Without + trial.part} {
					all = append(all, rules.Run(command.Context(), problem, contender))
				}
			}
			return errors.Join(command.Context().Err(), results.Table(command.OutOrStdout(), all), faults(all))
		},
	}
	command.Flags().DurationVar(&rules.Timeout, "timeout", 4*time.Second, "for each run")
	return command
}

// faults lists the runs that failed or gave a wrong answer.
func faults(all []contest.Result) (err error) {
	for _, result := range all {
		if result.Status == contest.Wrong || result.Status == contest.Failed {
			err = errors.Join(err, fmt.Errorf("%s on %s: %s: %s", result.Contender, result.Problem.Name, result.Status, result.Note))
		}
	}
	return err
}
