package encode

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

const legend = `c The hard rules of a berth problem. Variable 1 is always true.
c "group G NAME..." lists units that no rule tells apart.
c "place L G HOST" puts one more unit of group G on HOST if literal L holds.
`

// WriteDIMACS writes the hard rules as DIMACS CNF, which has a model exactly when
// the problem has a plan. Its comments say how to read a model as one. Nothing is
// written if the problem is unsound or needs more than four million clauses.
func WriteDIMACS(ctx context.Context, w io.Writer, problem *model.Problem) error {
	var diags diag.List
	r := roster.Check(problem, &diags)
	for _, item := range diags.Items {
		if item.Severity == model.Error {
			return errors.New(strings.TrimPrefix(item.At.String()+": "+item.Text, ": "))
		}
	}
	g := ground.FromRoster(r)
	var f sat.Formula
	var e *Encoding
	if err := f.Build(ctx, func() { e = New(&f, g, Options{}) }); errors.Is(err, sat.ErrTooLarge) {
		return fmt.Errorf("the problem needs more than %d clauses", sat.MaxClauses)
	} else if err != nil {
		return err
	}
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	line := []byte(legend)
	for i, cells := range e.cells {
		line = appendGroup(line, g, r, i, cells)
		_, _ = out.Write(line)
		line = line[:0]
	}
	line = fmt.Appendf(line, "p cnf %d %d\n1 0\n", f.Variables(), f.Len()+1)
	for clause := range f.Clauses() {
		_, _ = out.Write(line)
		line = line[:0]
		for _, lit := range clause {
			line = append(strconv.AppendInt(line, int64(lit.DIMACS()), 10), ' ')
		}
		line = append(line, "0\n"...)
	}
	_, _ = out.Write(line)
	return out.Flush()
}

func appendGroup(text []byte, g *ground.Problem, r *roster.Roster, index int, cells []cell) []byte {
	group := &g.Groups[index]
	if group.IsMachine() {
		return text
	}
	seats := g.RosterUnits[group.First : group.First+group.Count]
	place := func(lit sat.Lit, host int32) {
		text = fmt.Appendf(text, "c place %d %d %q\n", lit.DIMACS(), index, g.Hosts[host].Source.Name)
	}
	text = fmt.Appendf(text, "c group %d", index)
	for _, seat := range seats {
		text = fmt.Appendf(text, " %q", r.Name(seat))
	}
	text = append(text, '\n')
	if group.Fixed != nil {
		for _, host := range group.Fixed {
			place(sat.True, host)
		}
		return text
	}
	for _, cell := range cells {
		for n := range cell.Count.Most() {
			place(cell.Count.Reaches(n+1), cell.Host)
		}
	}
	return text
}
