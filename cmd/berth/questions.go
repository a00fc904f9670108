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

func fitCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "fit FILE... --app APPLICATION",
		Short: "Count the most units that an application can have",
		Long: `Count the most units that an application can have under every rule, and say
what stops one more and what would make room. With --previous, nothing moves
unless --max-moves allows it. With --survive, room is kept for a failure.`,
		Example: `  berth fit site/ --app web
  berth fit site/ --app web --previous plan.json --max-moves 10
  berth fit site/ --app web --survive zone`,
	}, func(call *invocation, command *cobra.Command) {
		command.Flags().StringVar(&call.App, "app", "", "count the units of `APPLICATION`")
	}, reportFlag, outFlag, replanFlags, surviveFlag, searchFlags, readFlags)
}

func buyCommand(call *invocation) *cobra.Command {
	return newCommand(call, &cobra.Command{
		Use:   "buy FILE... --from CATALOGUE",
		Short: "Find the cheapest hosts to add",
		Long: `Find the cheapest hosts to add so that everything fits, and the plan on them.
The catalogue is a native or CSV inventory of types, each with its cost and, if
the stock is limited, its count. The files need have no hosts of their own.`,
		Example: `  berth buy site/ --from catalogue.csv
  berth buy site/ --from catalogue.csv --survive zone
  berth buy site/ --from catalogue.csv --previous plan.json --max-moves 0`,
	}, func(call *invocation, command *cobra.Command) {
		pathFlag(command, &call.From, "from", "buy the types of host in `CATALOGUE`")
	}, reportFlag, outFlag, replanFlags, surviveFlag, searchFlags, readFlags)
}
