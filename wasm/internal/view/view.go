// Package view says what the page's picture needs and the JSON output lacks: the
// hosts, what units need, where they are now, and the units that each rule is about.
package view

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// View matches the type of that name in src/page/core/preview.ts.
type View struct {
	Files   []File   `json:"files"`
	Outputs []string `json:"outputs"`
	// Scopes are what a drill can lose.
	Scopes []string `json:"scopes"`
	Hosts  []Host   `json:"hosts"`
	// WholeHosts says that a unit outside any container has its host to itself, whatever it needs.
	WholeHosts   bool               `json:"wholeHosts"`
	Applications []Application      `json:"applications"`
	Needs        map[string]Amounts `json:"needs"`
	// Before is where units are now, if that is known.
	Before map[string]Place `json:"before,omitzero"`
	// Outage and BelowMinimum are the applications that dead hosts leave with no unit, and with too few.
	Outage       []string `json:"outage,omitempty"`
	BelowMinimum []string `json:"belowMinimum,omitempty"`
	Rules        []Rule   `json:"rules"`
	// Groups are lists of units' names, which rules share.
	Groups [][]string `json:"groups"`
	// Found is the whole plan, which the page hands back to have it written.
	Found json.RawMessage `json:"found,omitempty"`
}

// Application says where an application is declared and what a unit of it needs.
type Application struct {
	Name  string  `json:"name"`
	At    string  `json:"at"`
	Needs Amounts `json:"needs"`
}

// Place is where a unit is.
type Place struct {
	Host    string `json:"host"`
	Machine string `json:"machine,omitempty"`
}

// Of describes a problem and its plan. Either may be nil.
func Of(problem *model.Problem, plan *model.Plan) View {
	problem, plan = cmp.Or(problem, &model.Problem{}), cmp.Or(plan, &model.Plan{})
	previous := cmp.Or(problem.Previous, &model.Plan{})
	view := View{
		Files: []File{}, Outputs: []string{}, Applications: []Application{},
		Scopes: scopes(problem.Hosts), WholeHosts: problem.NumberMachines, Needs: ownNeeds(problem, previous, plan),
	}
	if problem.Previous != nil {
		view.Before = map[string]Place{}
	}
	ours := map[string]bool{}
	for i := range previous.Units {
		unit := &previous.Units[i]
		view.Before[unit.Name()], ours[unit.Host] = Place{unit.Host, unit.Machine}, true
	}
	view.Hosts = hosts(problem, ours)
	view.Outage, view.BelowMinimum = toll(problem, ours)
	for i := range problem.Applications {
		app := &problem.Applications[i]
		view.Applications = append(view.Applications, Application{app.Name, app.At.String(), amounts(app.Needs)})
	}
	view.Rules, view.Groups = rules(problem, plan)
	return view
}

// toll names the applications that fell below their minimum when the dead among our hosts died.
func toll(problem *model.Problem, ours map[string]bool) (outage, belowMinimum []string) {
	var dead []string
	before := *problem
	before.Hosts = slices.Clone(problem.Hosts)
	for i := range before.Hosts {
		if host := &before.Hosts[i]; ours[host.Name] && !host.Runs() {
			host.State, dead = model.Ready, append(dead, host.Name)
		}
	}
	if dead != nil {
		_, outage, belowMinimum = availability.NewCensus(roster.New(&before, nil), problem.Previous).Lose(dead)
	}
	return outage, belowMinimum
}

// mostLabelScopes keeps the drill's choices to one row.
const mostLabelScopes = 4

// scopes offers the labels that divide the hosts into groups, and not those that
// are the same for all, different for each, or another name for the zone.
func scopes(hosts []model.Host) []string {
	zones, values := map[string]bool{}, map[string]map[string]bool{}
	for i := range hosts {
		zones[hosts[i].Zone] = true
		for key, value := range hosts[i].Labels {
			if value == hosts[i].Zone || key == inventory.MAASStatus {
				continue
			}
			if values[key] == nil {
				values[key] = map[string]bool{}
			}
			values[key][value] = true
		}
	}
	maps.DeleteFunc(values, func(key string, seen map[string]bool) bool {
		return key == "host" || key == "zone" || len(seen) < 2 || len(seen) == len(hosts)
	})
	labels := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		if finer := len(values[b]) - len(values[a]); finer != 0 {
			return finer
		}
		return strings.Compare(a, b)
	})
	offered := []string{"host"}
	if len(zones) > 1 {
		offered = append(offered, "zone")
	}
	return append(offered, labels[:min(len(labels), mostLabelScopes)]...)
}
