package model_test

import (
	"fmt"

	"github.com/berth-planner/berth/model"
)

func ExampleQuantity_Format() {
	needs := model.Resources{"cpu": model.One / 4, "memory": 1536 * model.MiB}
	fmt.Println(needs["cpu"].Format("cpu"), needs["memory"].Format("memory"))
	// Output: 0.25 1.5G
}

func ExampleHost_Domain() {
	host := model.Host{Name: "ash", Zone: "az1", Labels: map[string]string{"rack": "r7"}}
	for _, scope := range []string{"host", "zone", "rack", "row"} {
		fmt.Printf("%s: %q\n", scope, host.Domain(scope))
	}
	// Output:
	// host: "ash"
	// zone: "az1"
	// rack: "r7"
	// row: ""
}
