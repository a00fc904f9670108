package encode_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/model"
)

func ExampleReadSolution() {
	problem := &model.Problem{
		Hosts:        []model.Host{{Name: "ash"}, {Name: "elm"}},
		Applications: []model.Application{{Name: "db", Units: 1}},
	}
	// What `cadical problem.cnf` prints.
	output := strings.NewReader("s SATISFIABLE\nv 1 -2 3 0\n")
	plan, err := encode.ReadSolution(context.Background(), output, problem)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Units[0].Name(), "on", plan.Units[0].Host)
	// Output: db/0 on elm
}

func ExampleWriteDIMACS() {
	problem := &model.Problem{
		Hosts:        []model.Host{{Name: "ash"}, {Name: "elm"}},
		Applications: []model.Application{{Name: "db", Units: 1}},
	}
	var dimacs strings.Builder
	if err := encode.WriteDIMACS(context.Background(), &dimacs, problem); err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(dimacs.String()) {
		if strings.HasPrefix(line, "c group") || strings.HasPrefix(line, "c place") {
			fmt.Print(line)
		}
	}
	// Output:
	// c group 0 "db/0"
	// c place 2 0 "ash"
	// c place 3 0 "elm"
}
