package public

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

// readReassignment reads a model_*.txt of the ROADEF/EURO 2012 challenge, and the assignment_*.txt beside it. It keeps
// capacities, conflicts and dependencies. It gives the problem from nothing, and a replan after every fiftieth machine is lost.
func readReassignment(name string, text []byte) ([]Instance, error) {
	n := newNumbers(text)
	resources := n.count()
	n.take(2 * resources) // transience and cost
	var whole, reduced site
	machines := n.count()
	for m := 0; m < machines && n.err == nil; m++ {
		line := fmt.Sprintf("m%d: {labels: {neighbourhood: n%d}, zone: l%d, resources: %s", m, n.next(), n.next(), amounts(n.take(resources)))
		n.take(resources + machines) // safety capacities and move costs
		state := model.Ready
		if m%50 == 0 {
			state = model.Down
		}
		addLine(&whole.hosts, "%s}", line)
		addLine(&reduced.hosts, "%s, state: %s}", line, state)
	}
	dependencies := make([][]int, n.count())
	for service := range dependencies {
		n.next() // the fewest locations
		dependencies[service] = n.take(n.count())
	}
	processes, runs := n.count(), map[int]bool{}
	for p := range processes {
		service := n.next()
		addLine(&whole.applications, "p%d: {labels: {service: s%d}, needs: %s}", p, service, amounts(n.take(resources)))
		runs[service] = true
		n.next() // its move cost
	}
	addLine(&whole.rules, `- {anti-affinity: "*", each: service}`)
	for service, needed := range dependencies {
		for _, other := range slices.Compact(slices.Sorted(slices.Values(needed))) {
			if runs[service] && other != service {
				addLine(&whole.rules, "- {affinity: service=s%d, with: service=s%d, scope: neighbourhood}", service, other)
			}
		}
	}
	if n.err != nil {
		return nil, n.err
	}
	reduced.applications, reduced.rules = whole.applications, whole.rules
	replan := reduced.instance(name, model.Moves)
	replan.Name += "-loss"
	var err error
	replan.Previous, err = readAssignment(filepath.Join(filepath.Dir(name), strings.Replace(filepath.Base(name), "model_", "assignment_", 1)), processes)
	return []Instance{whole.instance(name, model.Penalty), replan}, err
}

func readAssignment(name string, processes int) (*model.Plan, error) {
	text, err := os.ReadFile(name)
	n, plan := newNumbers(text), &model.Plan{}
	if err == nil && len(n.words) != processes {
		err = fmt.Errorf("%s does not have one machine for each of %d processes", name, processes)
	}
	for p, machine := range n.take(processes) {
		plan.Units = append(plan.Units, model.Unit{Application: fmt.Sprint("p", p), Key: "0", Host: fmt.Sprint("m", machine)})
	}
	return plan, cmp.Or(err, n.err)
}
