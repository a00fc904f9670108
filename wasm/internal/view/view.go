// Package view says what the page's picture needs and the JSON output lacks: the
// hosts with their loads, and the units that each rule is about.
package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// View matches the type of that name in src/page/core/preview.ts.
type View struct {
	// Kinds says what each file was recognised as.
	Kinds   map[string]string `json:"kinds"`
	Outputs []string          `json:"outputs"`
	// Scopes are what a drill can lose.
	Scopes       []string      `json:"scopes"`
	Hosts        []Host        `json:"hosts"`
	Applications []Application `json:"applications"`
	Rules        []Rule        `json:"rules"`
	// Groups are lists of units' names, which rules share.
	Groups [][]string `json:"groups"`
}

// Application says where an application is declared and what a unit of it needs.
type Application struct {
	Name  string `json:"name"`
	At    string `json:"at"`
	Needs string `json:"needs"`
}

// Of describes a problem and its plan. Either may be nil.
func Of(problem *model.Problem, plan *model.Plan) View {
	if problem == nil {
		problem = &model.Problem{}
	}
	if plan == nil {
		plan = &model.Plan{}
	}
	view := View{
		Kinds: map[string]string{}, Outputs: []string{}, Applications: []Application{},
		Scopes: scopes(problem.Hosts), Hosts: hosts(problem, plan),
	}
	for i := range problem.Applications {
		app := &problem.Applications[i]
		view.Applications = append(view.Applications, Application{app.Name, app.At.String(), needsText(app.Needs)})
	}
	view.Rules, view.Groups = rules(problem, plan)
	return view
}

func needsText(needs model.Resources) string {
	var parts []string
	for _, resource := range slices.Sorted(maps.Keys(needs)) {
		if needs[resource] > 0 {
			parts = append(parts, needs[resource].Format(resource)+" "+resource)
		}
	}
	return phrase.List(parts, len(parts))
}

// mostLabelScopes keeps the drill's choices to one row.
const mostLabelScopes = 4

// scopes offers the labels that divide the hosts into groups, and not those that
// are the same for all or different for each.
func scopes(hosts []model.Host) []string {
	zones, values := map[string]bool{}, map[string]map[string]bool{}
	for i := range hosts {
		zones[hosts[i].Zone] = true
		for key, value := range hosts[i].Labels {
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
