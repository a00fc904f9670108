package conflict

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// hostRule is what a rule asks of hosts.
type hostRule struct {
	selector model.Selector
	wanted   bool // false bars the hosts that match
}

func (r hostRule) allows(host *model.Host) bool {
	return selection.MatchesHost(host, r.selector) == r.wanted
}

func (c *Clash) hostRuleOf(rule *ground.Rule) hostRule {
	return hostRule{c.g.HostSelectors[rule.Hosts], rule.Kind == model.OnHosts}
}

// allowed names the hosts that some rules allow between them, or says why there is none.
func (c *Clash) allowed(rules ...hostRule) string {
	var usable, down []string
	state := "draining"
	for i := range c.problem.Hosts {
		switch host := &c.problem.Hosts[i]; {
		case slices.ContainsFunc(rules, func(rule hostRule) bool { return !rule.allows(host) }):
		case host.State == model.Down:
			if down = append(down, host.Name); !host.Draining {
				state = "down"
			}
		case host.State == model.Cordoned:
			usable = append(usable, host.Name+" (cordoned)")
		default:
			usable = append(usable, host.Name)
		}
	}
	// "Matches" would be read backwards beside a rule that bars what its selector matches.
	bars, many := slices.ContainsFunc(rules, func(rule hostRule) bool { return !rule.wanted }), len(usable) > 1
	switch {
	case usable != nil && bars:
		return fmt.Sprintf("that leaves %s: %s", phrase.Count(len(usable), "host"), phrase.List(usable, mostNames))
	case usable != nil:
		return fmt.Sprintf("%s %s: %s", phrase.Count(len(usable), "host"), phrase.Agree(many, "matches", "match"), phrase.List(usable, mostNames))
	case down != nil && bars:
		return fmt.Sprintf("that leaves only %s, which %s %s", phrase.List(down, mostNames), phrase.Agree(len(down) > 1, "is", "are"), state)
	case down != nil:
		return fmt.Sprintf("only %s %s %s", phrase.List(down, mostNames), phrase.Agree(len(down) > 1, "matches, and it is", "match, and they are"), state)
	case bars:
		return "that leaves no host"
	}
	var selectors model.Selector
	for _, rule := range rules {
		selectors = append(selectors, rule.selector...)
	}
	return "no host matches" + c.nearMiss(selectors)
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
		case term.Kind == model.Absent:
			return "; all have the label " + term.Key
		case term.Kind != model.Named && term.Kind != model.NotEqual && term.Key != "host":
			if values := c.values(term.Key); len(values) > 0 {
				return fmt.Sprintf("; for %s they have %s", term.Key, phrase.List(values, mostNames))
			}
			return "; none has any " + term.Key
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
