package roster

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/model"
)

// Scopes lists, in order, what divides a problem's hosts: host, zone and their labels.
func Scopes(problem *model.Problem) []string {
	keys := map[string]string{"host": "", "zone": ""}
	for i := range problem.Hosts {
		maps.Copy(keys, problem.Hosts[i].Labels)
	}
	return slices.Sorted(maps.Keys(keys))
}

// checkLabels warns of a misspelt `scope` or `each`, which may leave a rule with nothing to forbid.
func (c *checker) checkLabels() {
	keys := map[string]string{"application": "", "stack": ""}
	for i := range c.Problem.Applications {
		maps.Copy(keys, c.Problem.Applications[i].Labels)
	}
	var scopes []string
	groupings := slices.Sorted(maps.Keys(keys))
	for i := range c.Problem.Rules {
		rule := &c.Problem.Rules[i]
		if rule.Text != "" { // its reader knows better what to say
			continue
		}
		if _, known := keys[rule.Each]; !known && rule.Each != "" {
			c.diags.Warnf(rule.At, "unknown-label", "no application has the label %q, so this rule covers no unit%s", rule.Each, c.diags.Hint(rule.Each, groupings))
		}
		if rule.Scope == "" || rule.Scope == "host" || rule.Scope == "zone" || len(c.hosts) == 0 {
			continue
		}
		if scopes == nil {
			scopes = Scopes(c.Problem)
		}
		if _, known := slices.BinarySearch(scopes, rule.Scope); !known {
			c.diags.Warnf(rule.At, "unknown-label", "no host has the label %q, so all hosts are one domain%s", rule.Scope, c.diags.Hint(rule.Scope, scopes))
		}
	}
}
