package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-planner/berth/bench/internal/contest"
	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/bench/internal/public"
	"github.com/berth-planner/berth/bench/internal/results"
	"github.com/berth-planner/berth/internal/outfile"
	"github.com/berth-planner/berth/internal/platform/kubernetes/controlplane"
	"github.com/berth-planner/berth/model"
)

// output is a flag that names a file to write.
type output struct {
	flag, help string
	write      func(io.Writer, []contest.Result) error
	path       string
}

type run struct {
	rules      contest.Rules
	contenders []string
	count      int
	objective  string
	format     string
	kinds      []string
	sizes      []int
	fills      []float64
	mix        generate.Spec
	outputs    []output
}

func runCommand() *cobra.Command {
	r := &run{mix: generate.Default("", 0), outputs: []output{
		{flag: "csv", help: "the table as CSV", write: results.CSV},
		{flag: "benchstat", help: "the runs in benchstat's format", write: results.Benchstat},
		{flag: "time-plot", help: "an SVG of time against size", write: results.TimePlot},
		{flag: "cost-plot", help: "an SVG of cost against time", write: results.CostPlot},
	}}
	command := &cobra.Command{
		Use: "run [FILE...]", Short: "Compare the contenders on your files, or else on generated problems", RunE: r.execute,
	}
	flags := command.Flags()
	flags.StringSliceVar(&r.contenders, "contenders", contest.Contenders, "who runs; for Kubernetes' files there is also "+contest.Scheduler)
	flags.DurationVar(&r.rules.Timeout, "timeout", 10*time.Second, "for each run")
	flags.IntVar(&r.count, "count", 1, "how often to repeat each run")
	flags.StringVar(&r.rules.Python, "python", os.Getenv(contest.PythonVariable), "a Python with OR-Tools, for cp-sat; also $"+contest.PythonVariable)
	flags.StringVar(&r.rules.Kubernetes, "kubernetes", os.Getenv(controlplane.Variable), "the `folder` with etcd and Kubernetes' servers; also $"+controlplane.Variable)
	flags.StringVar(&r.objective, "objective", "penalty", "for your files: penalty or hosts")
	flags.StringVar(&r.format, "format", "", "read each file as an instance of a public set: "+strings.Join(public.Formats(), ", "))
	for i := range r.outputs {
		flags.StringVar(&r.outputs[i].path, r.outputs[i].flag, "", "write "+r.outputs[i].help+" to this `file`")
	}
	flags.StringSliceVar(&r.kinds, "kind", []string{"planted"}, "each "+kindHelp)
	flags.IntSliceVar(&r.sizes, "size", []int{10, 100, 1000}, sizeHelp)
	flags.Float64SliceVar(&r.fills, "fill", []float64{r.mix.Fill}, fillHelp)
	addMixFlags(flags, &r.mix)
	return command
}

func (r *run) check(files []string, given func(flag string) bool) error {
	for _, name := range r.contenders {
		if known := append(slices.Clip(contest.Contenders), contest.Scheduler); !slices.Contains(known, name) {
			return fmt.Errorf("there is no contender %q; they are %s", name, strings.Join(known, ", "))
		}
	}
	for _, out := range r.outputs {
		target, _ := os.Stat(out.path)
		if slices.ContainsFunc(files, func(file string) bool { input, _ := os.Stat(file); return os.SameFile(input, target) }) {
			return fmt.Errorf("--%s would overwrite the input %s", out.flag, out.path)
		}
	}
	switch {
	case r.rules.Timeout <= 0 || r.count <= 0:
		return errors.New("--timeout and --count must be above 0")
	case r.objective != string(model.Penalty) && r.objective != string(model.Hosts):
		return fmt.Errorf("--objective is penalty or hosts, not %q", r.objective)
	case given("objective") && (len(files) == 0 || r.format != ""):
		return errors.New("--objective is for your own files; another problem's follows from its --kind or --format")
	case r.format != "" && len(files) == 0:
		return errors.New("--format needs the files of your copy of the set")
	case len(files) > 0 && slices.ContainsFunc(strings.Fields("kind size fill zones rules soft tenants seed"), given):
		return errors.New("give either files or flags that generate problems, not both")
	}
	return nil
}

func (r *run) execute(command *cobra.Command, files []string) error {
	if err := r.check(files, command.Flags().Changed); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "berth-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	problems, err := r.problems(files, folder)
	if err != nil {
		return err
	}
	all := r.compete(command, problems)
	err = errors.Join(command.Context().Err(), results.Table(command.OutOrStdout(), all))
	for _, out := range r.outputs {
		if out.path != "" {
			err = errors.Join(err, outfile.Write(out.path, false, func(w io.Writer) error { return out.write(w, all) }))
		}
	}
	return errors.Join(err, faults(all))
}

func (r *run) problems(files []string, folder string) (problems []*contest.Problem, err error) {
	if r.format != "" {
		for _, file := range files {
			more, err := contest.Import(r.format, file, folder)
			if problems = append(problems, more...); err != nil {
				return nil, err
			}
		}
		return problems, nil
	}
	if len(files) > 0 {
		problem, err := contest.Open(files, model.Objective(r.objective))
		return []*contest.Problem{problem}, err
	}
	for _, kind := range r.kinds {
		for _, fill := range r.fills {
			for _, size := range slices.Sorted(slices.Values(r.sizes)) {
				spec := r.mix
				spec.Kind, spec.Fill, spec.Size = kind, fill, size
				problem, err := contest.Generate(spec, folder)
				if err != nil {
					return nil, err
				}
				if !slices.ContainsFunc(problems, func(p *contest.Problem) bool { return p.Name == problem.Name }) {
					problems = append(problems, problem)
				}
			}
		}
	}
	return problems, nil
}

// compete runs one child at a time. An exact peer that runs out of time with no
// answer is spared the larger sizes, where its model alone can fill the memory.
func (r *run) compete(command *cobra.Command, problems []*contest.Problem) (all []contest.Result) {
	gaveUpAt := map[[2]string]int{}
	for _, problem := range problems {
		for _, name := range r.contenders {
			entry := [2]string{problem.Series, name}
			if size, gaveUp := gaveUpAt[entry]; gaveUp {
				all = append(all, contest.Result{Problem: problem, Contender: name, Status: contest.Skipped, Note: fmt.Sprint("no answer at size ", size)})
				continue
			}
			for range r.count {
				result := r.rules.Run(command.Context(), problem, name)
				if command.Context().Err() != nil {
					return all
				}
				command.PrintErrf("%s, %s: %s\n", problem.Name, name, result.Status)
				if all = append(all, result); result.Status == model.Unknown && (name == contest.Gini || name == contest.CPSAT) {
					gaveUpAt[entry] = problem.Size
				}
			}
		}
	}
	return all
}
