package main

import (
	"github.com/spf13/cobra"
)

func explainCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "explain FILE... --unit UNIT",
		Short: "Say why a unit is where it is",
		Long: `Say what keeps a unit from each other host, or what moving it there would cost.
With --host, find the fewest changes that put it on that host, or the rules that
forbid it. Without --plan, units are where a fresh plan has them.`,
		Example: `  berth explain site/ --plan plan.json --unit db/0
  berth explain site/ --plan plan.json --unit db/0 --host node-7`,
	}, func(call *invocation, command *cobra.Command) {
		command.Flags().StringVar(&call.Unit, "unit", "", "explain `UNIT`, such as db/0 or a pod's name")
		command.Flags().StringVar(&call.Host, "host", "", "say what it would take to put it on `HOST`")
	}, planFlag, reportFlag, outFlag, replanFlags, surviveFlag, searchFlags, readFlags)
}
