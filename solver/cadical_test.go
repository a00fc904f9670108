package solver_test

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
)

// CaDiCaL shares no code with gini, so it is a witness for the clauses themselves.
func TestCaDiCaLAgreesWithBruteForce(outer *testing.T) {
	cadical := os.Getenv("CADICAL")
	if cadical == "" {
		outer.Skip("set CADICAL to the command, as `make test-cadical` does")
	}
	var plans, refutations int
	for _, kind := range slices.Sorted(maps.Keys(draws)) {
		seeded.Check(outer, 150, func(t *rapid.T) {
			_, problem := drawProblem(outer, t, kind)
			var dimacs bytes.Buffer
			if err := encode.WriteDIMACS(outer.Context(), &dimacs, problem); err != nil {
				if !strings.Contains(err.Error(), "previous units remain") {
					t.Fatal(err)
				}
				return
			}
			command := exec.CommandContext(outer.Context(), cadical, "-q")
			command.Stdin = &dimacs
			output, failure := command.Output() // it exits with 10 or 20
			plan, err := encode.ReadSolution(outer.Context(), bytes.NewReader(output), problem)
			switch exists := tryEverything(problem, nil).best != nil; {
			case errors.Is(err, encode.ErrUnsatisfiable) && !exists:
				refutations++
			case err != nil || !exists:
				t.Fatalf("a plan exists: %t; CaDiCaL ended with %v; its output gives %v", exists, failure, err)
			default:
				plans++
				if _, violations := verify.Plan(problem, plan); hardIDs(violations) != nil {
					t.Fatalf("%s breaks %v", verifytest.Words(plan), violations)
				}
			}
		})
	}
	if outer.Logf("%d plans, %d refutations", plans, refutations); plans < 100 || refutations < 50 {
		outer.Error("too few to be a witness")
	}
}
