package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/model"
)

type flagGroup func(*invocation, *cobra.Command)

func (call *invocation) addFlags(command *cobra.Command, groups ...flagGroup) *cobra.Command {
	command.Flags().SortFlags = false
	for _, add := range groups {
		add(call, command)
	}
	return command
}

func complete(command *cobra.Command, flag string, words ...string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func (call *invocation) formatFlag(command *cobra.Command, formats ...string) {
	usage := "write `FORMAT`: " + strings.Join(formats, ", ")
	command.Flags().StringVarP(&call.Output, "output", "o", "", strings.Replace(usage, "github, ", "github,\n", 1))
	complete(command, "output", formats...)
}

func reportFlag(call *invocation, command *cobra.Command) {
	call.formatFlag(command, report.Formats...)
}

func deployFlags(call *invocation, command *cobra.Command) {
	call.formatFlag(command, slices.Concat(report.Formats, load.OutputNames())...)
	command.Flags().StringVar(&call.Pin, "pin", "", "for -o "+either(load.PinnedOutputs())+", pin to `WHAT`: "+either(platform.Pins()))
	complete(command, "pin", platform.Pins()...)
}

func either(words []string) string { return phrase.Either(words, len(words)) }

// planUsage says what --plan and --previous take. More than one command needs a line of its own.
func planUsage(purpose string) string {
	commands, gap := load.RunningCommands(), " "
	if len(commands) > 1 {
		gap = "\n"
	}
	return "the " + either(append([]string{"`PLAN`"}, commands...)) + gap + purpose
}

// pathFlag refuses an empty path, which is what an unset shell variable gives.
func pathFlag(command *cobra.Command, target *string, name, usage string) {
	command.Flags().Func(name, usage, func(path string) error {
		if *target = filepath.ToSlash(path); path == "" {
			return errors.New("the path is empty")
		}
		return nil
	})
}

func outFlag(call *invocation, command *cobra.Command) {
	pathFlag(command, &call.out, "out", "write to `PATH`, atomically")
}

func planFlag(call *invocation, command *cobra.Command) {
	pathFlag(command, &call.Plan, "plan", planUsage("to examine"))
}

func loseFlag(call *invocation, command *cobra.Command) {
	command.Flags().StringVar(&call.Lose, "lose", "", "lose each `SCOPE`: host, zone or a host label")
	complete(command, "lose", "host", "zone")
}

func partialFlag(call *invocation, command *cobra.Command) {
	command.Flags().BoolVar(&call.Partial, "partial", false, "let the units that do not fit wait")
}

func surviveFlag(call *invocation, command *cobra.Command) {
	command.Flags().Func("survive", "accept only a plan that passes drill --lose `SCOPE`", func(scope string) error {
		if call.Survive = scope; scope == "" {
			return errors.New("write host, zone or a host label")
		}
		return nil
	})
	complete(command, "survive", "host", "zone")
}

func wavesFlags(call *invocation, command *cobra.Command) {
	command.Flags().StringArrayVar(&call.Hosts, "hosts", nil, "restart only `HOSTS`: names, or key=value")
	command.Flags().Func("max-down", "put at most `N` hosts in a wave", func(text string) (err error) {
		if call.MaxDown, err = strconv.Atoi(text); err != nil || call.MaxDown < 1 {
			return errors.New("write a whole number, 1 or more")
		}
		return nil
	})
}

func replanFlags(call *invocation, command *cobra.Command) {
	flags := command.Flags()
	pathFlag(command, &call.Previous, "previous", planUsage("of where units are now"))
	flags.StringArrayVar(&call.Down, "down", nil, "treat `HOSTS` as down: names, or key=value")
	flags.StringArrayVar(&call.Drain, "drain", nil, "empty `HOSTS`, which still run")
	flags.Func("retire", "drop `UNIT` for good and replace it (repeats)", eachOfList(func(unit string) error {
		call.Retire = append(call.Retire, unit)
		return nil
	}))
	flags.Func("max-moves", "move `N` units at most", func(text string) error {
		moves, err := strconv.Atoi(text)
		if call.MaxMoves = &moves; err != nil {
			return errors.New("write a whole number")
		}
		return nil
	})
}

func searchFlags(call *invocation, command *cobra.Command) {
	flags := command.Flags()
	flags.Func("objective", "minimise `LIST` in order, out of moves, penalty\nand hosts (default moves,penalty)", eachOfList(func(name string) error {
		call.Objectives = append(call.Objectives, model.Objective(name))
		return nil
	}))
	timeoutFlag(call, command)
	flags.StringVar(&call.Engine, "engine", "", "use the engine `NAME`: auto, or sat alone")
	flags.Uint64Var(&call.Seed, "seed", 0, "seed the search with `N`")
	complete(command, "objective", "moves", "penalty", "hosts")
	complete(command, "engine", "auto", "sat")
}

func timeoutFlag(call *invocation, command *cobra.Command) {
	command.Flags().Func("timeout", "work for up to `TIME`, such as 30s\n(default: until the search stalls, or 60s)", func(text string) (err error) {
		if call.Timeout, err = time.ParseDuration(text); err != nil || call.Timeout <= 0 {
			return errors.New("write a time above 0 with its unit, such as 500ms, 30s or 2m")
		}
		return nil
	})
}

func readFlags(call *invocation, command *cobra.Command) {
	flags := command.Flags()
	call.Overcommit, call.Set = map[string]float64{}, map[string]string{}
	flags.Func("overcommit", "multiply resources by `LIST`: cpu=4,memory=1.5", eachOfList(func(item string) (err error) {
		name, factor, _ := strings.Cut(item, "=")
		if call.Overcommit[strings.TrimSpace(name)], err = strconv.ParseFloat(strings.TrimSpace(factor), 64); err != nil || name == "" {
			return errors.New("write RESOURCE=FACTOR, such as cpu=4,memory=1.5")
		}
		return nil
	}))
	flags.Func("set", "set a variable or parameter: `NAME=VALUE`", func(item string) error {
		name, value, ok := strings.Cut(item, "=")
		if call.Set[name] = value; !ok || name == "" {
			return errors.New("write NAME=VALUE")
		}
		return nil
	})
	flags.Func("stack", "plan a copy called `NAME` (repeats)", eachOfList(func(name string) error {
		call.Stacks = append(call.Stacks, name)
		return nil
	}))
	flags.BoolVar(&call.StackPerHost, "stack-per-host", false, "put each copy whole on a host of its own")
	flags.StringVar(&call.Deployment, "deployment", "", "plan deployment `NAME` of a juju-deployer file")
	flags.StringVar(&call.Dialect, "dialect", "", "read Compose files as `NAME` does:\n"+either(load.Dialects()))
	complete(command, "dialect", load.Dialects()...)
	flags.BoolVar(&call.Strict, "strict", false, "count warnings as errors")
	flags.Func("allow", "drop the warnings with these `CODES`, or lift\nunlabelled-host, moving-data or cannot-restart", eachOfList(func(code string) error {
		call.Allow = append(call.Allow, code)
		return nil
	}))
	flags.BoolVarP(&call.verbose, "verbose", "v", false, "list every warning, the time of each phase and\nwhat each subsolver did, on standard error")
}

func eachOfList(take func(string) error) func(string) error {
	return func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			if err := take(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}
}

func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if near := new(diag.List).Nearest(unknown.GetSpecifiedName(), names); near != "" {
		return fmt.Errorf("%w (did you mean --%s?)", err, near)
	}
	return err
}
