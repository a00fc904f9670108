package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

func (t *text) validation() {
	units := unitsOf(t.Plan)
	contents := phrase.Count(len(t.problem.Applications), "application")
	if len(units) > 0 {
		contents += " with " + phrase.Count(len(units), "unit")
	}
	hosts := phrase.Count(len(t.problem.Hosts), "host")
	switch n := len(t.problem.Applications); {
	case n == 0:
		t.heading(green, "The files are valid: "+hosts+" and no applications.")
	case len(t.problem.Hosts) > 0:
		t.heading(green, "The files are valid, and "+contents+phrase.Agree(n != 1, " fits", " fit")+" on the "+hosts+".")
	default:
		t.heading(green, "The files are valid: "+contents+".")
		t.gap()
		if t.problem.NumberMachines && len(units) > 0 {
			t.machines(units)
		} else {
			t.applicationUnits(units)
		}
		t.heading(plain, "Add an inventory to learn whether they fit.")
	}
}

// machines lists the units of each machine that Juju would make.
func (t *text) machines(units []*model.Unit) {
	groups := groupBy(units, func(unit *model.Unit) string { return parentMachine(unit.Machine) })
	number := func(group []*model.Unit) int {
		n, _ := strconv.Atoi(parentMachine(group[0].Machine))
		return n
	}
	slices.SortStableFunc(groups, func(a, b []*model.Unit) int { return cmp.Compare(number(a), number(b)) })
	var rows []row
	for _, group := range first(groups, mostRows) {
		rows = append(rows, stacked(row{figure(bold, parentMachine(group[0].Machine))}, unitLines(group))...)
	}
	t.table(titled([]string{"machine", "units"}, rows), roomForNames)
	t.omitted(mostRows, len(groups))
}

// applicationUnits lists each application's units.
func (t *text) applicationUnits(units []*model.Unit) {
	names := map[string][]string{}
	for _, unit := range units {
		names[unit.Application] = append(names[unit.Application], unit.Name())
	}
	var rows []row
	for _, app := range first(t.problem.Applications, mostRows) {
		list := cmp.Or(phrase.List(names[app.Name], mostNames), "none")
		if app.Global {
			list = "one on each host that it may use"
		} else if app.ForEach != "" && names[app.Name] == nil {
			list = "one for each unit of " + app.ForEach
		}
		rows = append(rows, row{word(bold, app.Name), word(plain, list)})
	}
	t.table(titled([]string{"application", "units"}, rows), roomForNames)
	t.omitted(mostRows, len(t.problem.Applications))
}

// parentMachine gives the Juju machine that holds a container, or that machine itself.
func parentMachine(machine string) string {
	metal, _, _ := strings.Cut(machine, "/")
	return metal
}
