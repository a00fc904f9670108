// Package results writes a contest's results as tables and plots.
package results

import (
	"encoding/csv"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/berth-planner/berth/bench/internal/contest"
)

var header = []string{"problem", "units", "contender", "status", "cost", "optimum", "seconds", "MiB", "note"}

func row(r *contest.Result) []string {
	seconds, memory := "", ""
	if r.Seconds > 0 {
		seconds = fmt.Sprintf("%.3f", r.Seconds)
	}
	if r.PeakBytes > 0 {
		memory = fmt.Sprint(r.PeakBytes >> 20)
	}
	return []string{r.Problem.Name, strconv.Itoa(r.Problem.Units), r.Contender, string(r.Status),
		number(r.Cost), number(r.Problem.Optimum()), seconds, memory, r.Note}
}

func number(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

// Table writes aligned columns that are also a Markdown table.
func Table(w io.Writer, results []contest.Result) error {
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	line := func(cells []string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	line(header)
	line(strings.Fields(strings.Repeat("--- ", len(header))))
	for i := range results {
		line(row(&results[i]))
	}
	return table.Flush()
}

// CSV writes the table's rows.
func CSV(w io.Writer, results []contest.Result) error {
	rows := [][]string{header}
	for i := range results {
		cells := row(&results[i])
		// A spreadsheet would run a file's name that starts like a formula.
		if strings.ContainsAny(cells[0][:1], "=+-@\t\r") {
			cells[0] = "'" + cells[0]
		}
		rows = append(rows, cells)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// Benchstat writes the runs that gave an answer in Go's benchmark format.
func Benchstat(w io.Writer, results []contest.Result) error {
	text := fmt.Appendf(nil, "goos: %s\ngoarch: %s\n", runtime.GOOS, runtime.GOARCH)
	for _, r := range results {
		if !r.Answered() {
			continue
		}
		name := strings.Join(strings.Fields(r.Problem.Name), "_")
		text = fmt.Appendf(text, "BenchmarkSolve/problem=%s/contender=%s 1 %.0f ns/op", name, r.Contender, r.Seconds*1e9)
		if r.PeakBytes > 0 {
			text = fmt.Appendf(text, " %d peak-bytes", r.PeakBytes)
		}
		if r.Cost != nil {
			text = fmt.Appendf(text, " %d cost", *r.Cost)
		}
		text = append(text, '\n')
	}
	_, err := w.Write(text)
	return err
}
