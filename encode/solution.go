package encode

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// ErrUnsatisfiable is what [ReadSolution] gives when the SAT solver says that there is no model.
var ErrUnsatisfiable = errors.New("the SAT solver found that there is no plan")

// ReadSolution reads a SAT solver's output for the clauses that [WriteDIMACS] wrote for the same
// problem, and gives the plan that its model stands for, once the checker has accepted it. It takes
// the SAT competition's form (s and v lines), as CaDiCaL and Kissat print, and MiniSat's result file.
func ReadSolution(ctx context.Context, output io.Reader, problem *model.Problem) (*model.Plan, error) {
	e, r, err := hardRules(ctx, problem)
	if err != nil {
		return nil, err
	}
	holds, err := readModel(output, e.f.Variables())
	if err != nil {
		return nil, err
	}
	isTrue := func(lit sat.Lit) bool { return holds[max(lit.DIMACS(), -lit.DIMACS())] == (lit.DIMACS() > 0) }
	for clause := range e.f.Clauses() {
		if !slices.ContainsFunc(clause, isTrue) {
			return nil, errors.New("the model breaks a clause: it is for another problem, or another version of berth")
		}
	}
	a := e.Decode(func(count sat.Count) int {
		return count.Base + len(slices.DeleteFunc(slices.Clone(count.Lits), func(lit sat.Lit) bool { return !isTrue(lit) }))
	})
	plan := r.Plan(e.g.Layout(r, a))
	if _, violations := verify.Plan(problem, plan); len(violations) > 0 && !violations[0].Soft {
		return nil, fmt.Errorf("a fault in berth: the model's plan breaks %s: %s", violations[0].ID, violations[0].Text)
	}
	return plan, nil
}

// readModel gives the value of each variable, from 1. Those that the model leaves out are false.
func readModel(output io.Reader, variables int) ([]bool, error) {
	holds := make([]bool, variables+1)
	holds[1] = true
	lines := bufio.NewScanner(output)
	// One line may hold every literal.
	lines.Buffer(nil, bufio.MaxScanTokenSize+16*variables)
	for number := 1; lines.Scan(); number++ {
		if strings.HasPrefix(lines.Text(), "c") {
			continue
		}
		for word := range strings.FieldsSeq(lines.Text()) {
			switch lit, err := strconv.Atoi(word); {
			case word == "s", word == "v", word == "SAT", word == "SATISFIABLE":
			case word == "UNSAT", word == "UNSATISFIABLE":
				return nil, ErrUnsatisfiable
			case word == "UNKNOWN", word == "INDET":
				return nil, errors.New("the SAT solver stopped with no answer")
			case err != nil || lit < -variables || lit > variables:
				return nil, fmt.Errorf("line %d: %.40q is not one of the problem's %d variables", number, word, variables)
			case lit == 0:
				return holds, nil
			case lit > 0:
				holds[lit] = true
			}
		}
	}
	return nil, cmp.Or(lines.Err(), errors.New("the output has no whole model: one ends with 0"))
}
