package results

import (
	"io"
	"slices"

	"github.com/berth-planner/berth/bench/internal/contest"
)

// TimePlot draws time against size, with a panel for each series of problems.
func TimePlot(w io.Writer, results []contest.Result) error {
	f := figure{title: "Time against size", x: "size", y: "seconds", logY: true, key: "hollow: gave up, with no plan or proof"}
	for _, r := range results {
		if r.Seconds > 0 {
			c := f.curve(r.Problem.Series, r.Contender)
			c.marks = append(c.marks, mark{x: float64(r.Problem.Size), y: r.Seconds, hollow: !r.Answered()})
		}
	}
	return f.write(w)
}

// CostPlot draws the cost of each contender's best plan against time, with a panel
// for each problem that any of them found a plan for.
func CostPlot(w io.Writer, results []contest.Result) error {
	f := figure{title: "Cost against time", x: "seconds", y: "cost", steps: true, key: "no line: no plan; hollow: end of the run"}
	for _, r := range results {
		if r.Cost == nil {
			continue
		}
		title := r.Problem.Name + ": " + string(r.Problem.Objective)
		if optimum := r.Problem.Optimum(); optimum != nil {
			title += ", at best " + number(optimum)
		}
		if c := f.curve(title, r.Contender); c.marks == nil { // of repeated runs, the first
			for _, point := range r.Trace {
				c.marks = append(c.marks, mark{x: point.Seconds, y: float64(point.Cost)})
			}
			c.marks = append(c.marks, mark{x: r.Seconds, y: float64(*r.Cost), hollow: true})
		}
	}
	return f.write(w)
}

func (f *figure) curve(title, contender string) *curve {
	i := slices.IndexFunc(f.panels, func(p panel) bool { return p.title == title })
	if i < 0 {
		i, f.panels = len(f.panels), append(f.panels, panel{title, make([]curve, len(contest.Contenders))})
	}
	return &f.panels[i].curves[slices.Index(contest.Contenders, contender)]
}
