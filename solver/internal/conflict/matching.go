package conflict

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// matching says which hosts one of the problem's host sets has, or why it has none.
func (c *Clash) matching(set int32) string {
	var names []string
	for i := range c.g.HostSets[set].All() {
		host := &c.g.Hosts[i]
		if names = append(names, host.Source.Name); host.Cordoned {
			names[len(names)-1] += " (cordoned)"
		}
	}
	if n := len(names); n > 0 {
		return fmt.Sprintf("%s %s: %s", phrase.Count(n, "host"), phrase.Agree(n > 1, "matches", "match"), phrase.List(names, mostNames))
	}
	selector := c.g.HostSelectors[set]
	for i := range c.problem.Hosts {
		if host := &c.problem.Hosts[i]; selection.MatchesHost(host, selector) {
			names = append(names, host.Name)
		}
	}
	if n := len(names); n > 0 {
		return fmt.Sprintf("only %s %s down", phrase.List(names, mostNames), phrase.Agree(n > 1, "matches, and it is", "match, and they are"))
	}
	return "no host matches" + c.nearMiss(selector)
}

// nearMiss says what the hosts have in place of the first term that none of them meets.
func (c *Clash) nearMiss(selector model.Selector) string {
	for _, term := range slices.Concat(selector...) {
		if slices.ContainsFunc(c.problem.Hosts, func(host model.Host) bool { return selection.MatchesHost(&host, model.Selector{{term}}) }) {
			continue
		}
		switch {
		case term.Kind == model.AtLeast:
			var most model.Quantity
			for i := range c.problem.Hosts {
				most = max(most, c.problem.Hosts[i].Resources[term.Key])
			}
			return "; the largest has " + most.Format(term.Key)
		case term.Kind == model.Named && !strings.Contains(term.Value, "*"), term.Kind == model.Equal && term.Key == "host":
			return new(diag.List).Hint(term.Value, c.values("host"))
		case term.Kind == model.Equal:
			if values := c.values(term.Key); len(values) > 0 {
				return fmt.Sprintf("; for %s they have %s", term.Key, phrase.List(values, mostNames))
			}
		}
	}
	return ""
}

// values lists what the hosts have for a selector's key.
func (c *Clash) values(key string) []string {
	values := map[string]bool{}
	for i := range c.problem.Hosts {
		host := &c.problem.Hosts[i]
		own := []string{host.Domain(key)}
		switch key {
		case "tag":
			own = host.Tags
		case "space":
			own = host.Spaces
		case "arch":
			own = []string{host.Arch}
		}
		for _, value := range own {
			values[value] = true
		}
	}
	delete(values, "")
	return slices.Sorted(maps.Keys(values))
}
