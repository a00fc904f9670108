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
	checkEach := func(at model.Position, each string) {
		if _, known := keys[each]; !known && each != "" {
			c.diags.Warnf(at, "unknown-label", "no application has the label %q, so this rule covers no unit%s", each, c.diags.Hint(each, groupings))
		}
	}
	for _, available := range c.Problem.Availability {
		if available.Text == "" {
			checkEach(available.At, available.Each)
		}
	}
	for i := range c.Problem.Rules {
		rule := &c.Problem.Rules[i]
		if rule.Text != "" { // its reader knows better what to say
			continue
		}
		checkEach(rule.At, rule.Each)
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
