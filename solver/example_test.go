package solver_test

import (
	"context"
	"fmt"

	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// replicas wants so many db units on different hosts, of which there are two.
func replicas(units int) *model.Problem {
	return &model.Problem{
		Hosts: []model.Host{
			{Name: "ash", Resources: model.Resources{"memory": 64 * model.GiB}},
			{Name: "elm", Resources: model.Resources{"memory": 32 * model.GiB}},
		},
		Applications: []model.Application{{Name: "db", Units: units, Needs: model.Resources{"memory": 16 * model.GiB}}},
		Rules:        []model.Rule{{ID: "db-apart", Kind: model.Apart, Units: model.Names("db"), Scope: "host", Limit: 1}},
	}
}

func ExampleSolve() {
	outcome := solver.Solve(context.Background(), replicas(2), solver.Options{})
	fmt.Println(outcome.Status)
	for _, unit := range outcome.Plan.Units {
		fmt.Println(unit.Name(), "on", unit.Host)
	}
	// Output:
	// optimal
	// db/0 on ash
	// db/1 on elm
}

func ExampleValidate() {
	outcome := solver.Validate(context.Background(), replicas(3), solver.Options{})
	fmt.Println(outcome.Status)
	for _, member := range outcome.Conflict.Members {
		fmt.Printf("%s: %s\n", member.ID, member.Text)
	}
	// Output:
	// infeasible
	// db-apart: no two db units may share a host
}

func ExampleCheck() {
	crowded := &model.Plan{Units: []model.Unit{
		{Application: "db", Key: "0", Slot: 0, Host: "ash"},
		{Application: "db", Key: "1", Slot: 1, Host: "ash"},
	}}
	outcome := solver.Check(context.Background(), replicas(2), crowded)
	fmt.Println(outcome.Status, outcome.Violations[0].ID)
	// Output: broken db-apart
}

func ExampleDrill() {
	outcome := solver.Drill(context.Background(), replicas(2), nil, "host", solver.Options{})
	for _, loss := range outcome.Losses {
		fmt.Println(loss.Lost, "takes", loss.Units, "and a restart is", loss.Restart)
	}
	// Output:
	// ash takes [db/0] and a restart is infeasible
	// elm takes [db/1] and a restart is infeasible
}

func ExampleFit() {
	outcome := solver.Fit(context.Background(), replicas(1), "db", solver.Options{})
	fmt.Println(outcome.Status, outcome.Fit.Units, outcome.Conflict.Members[0].ID)
	// Output: optimal 2 db-apart
}

func ExampleBuy() {
	types := []model.HostType{{Host: model.Host{Name: "spare", Cost: 900, Resources: model.Resources{"memory": 32 * model.GiB}}, Stock: model.AnyNumber}}
	outcome := solver.Buy(context.Background(), replicas(3), types, solver.Options{})
	fmt.Println(outcome.Status, outcome.Purchase.Price, outcome.Purchase.Items[0].Hosts)
	// Output: optimal 900 [spare-0]
}
