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
// the problem has a plan. [ReadSolution] reads a model as one, and its comments say how.
// Nothing is written if the problem is unsound or needs more than four million clauses.
func WriteDIMACS(ctx context.Context, w io.Writer, problem *model.Problem) error {
	e, r, err := hardRules(ctx, problem)
	if err != nil {
		return err
	}
	f, g := e.f, e.g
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

func hardRules(ctx context.Context, problem *model.Problem) (e *Encoding, r *roster.Roster, err error) {
	var diags diag.List
	r = roster.Check(problem, &diags)
	for _, item := range diags.Items {
		if item.Severity == model.Error {
			return nil, nil, errors.New(strings.TrimPrefix(item.At.String()+": "+item.Text, ": "))
		}
	}
	if !r.Choice().Exact() {
		return nil, nil, errors.New("the rules depend on which of the previous units remain, which one formula cannot leave open; retire those that go, or leave out the previous plan")
	}
	var f sat.Formula
	if err = f.Build(ctx, func() { e = New(&f, ground.FromRoster(r), Options{}) }); errors.Is(err, sat.ErrTooLarge) {
		err = fmt.Errorf("the problem needs more than %d clauses", sat.MaxClauses)
	}
	return e, r, err
}

func appendGroup(text []byte, g *ground.Problem, r *roster.Roster, index int, cells []cell) []byte {
	group := &g.Groups[index]
	if group.IsMachine() {
		return text
	}
	units := g.RosterUnits[group.First : group.First+group.Count]
	place := func(lit sat.Lit, host int32) {
		text = fmt.Appendf(text, "c place %d %d %q\n", lit.DIMACS(), index, g.Hosts[host].Source.Name)
	}
	text = fmt.Appendf(text, "c group %d", index)
	for _, unit := range units {
		text = fmt.Appendf(text, " %q", r.Name(unit))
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
