package phrase

import (
	"fmt"

	"github.com/berth-planner/berth/model"
)

// Rule gives a rule's own text, or else a sentence such as "no two db units may
// share a host". A soft rule says "should".
func Rule(rule *model.Rule) string {
	if rule.Text != "" {
		return rule.Text
	}
	if rule.Each != "" {
		return "in each " + rule.Each + ", " + sentence(rule)
	}
	return sentence(rule)
}

func sentence(rule *model.Rule) string {
	must, may := "must", "may"
	if rule.Weight > 0 {
		must, may = "should", "should"
	}
	who, all, domain := subject(rule.Units), units(rule.Units, "units"), indefinite(rule.Scope)
	switch rule.Kind {
	case model.OnHosts:
		return fmt.Sprintf("%s %s run on %s", who, must, hosts(rule.Hosts))
	case model.OffHosts:
		return fmt.Sprintf("%s %s not run on %s", who, must, hosts(rule.Hosts))
	case model.Beside:
		return fmt.Sprintf("%s %s share %s with %s", who, must, domain, partner(rule.Others))
	case model.AwayFrom:
		if rule.Limit > 0 {
			return fmt.Sprintf("%s %s share %s with at most %s", who, may, domain, counted(rule.Limit, rule.Others))
		}
		return fmt.Sprintf("%s %s not share %s with %s", who, must, domain, partner(rule.Others))
	case model.Together:
		return fmt.Sprintf("all %s %s share one %s", all, must, rule.Scope)
	case model.Apart:
		if rule.Limit != 1 {
			return fmt.Sprintf("no %s %s hold more than %s", rule.Scope, may, counted(rule.Limit, rule.Units))
		}
		return fmt.Sprintf("no two %s %s share %s", all, may, domain)
	case model.Spread:
		if rule.Limit != 1 {
			return fmt.Sprintf("%s %s spread over %s with a skew of at most %d", all, must, Plural(rule.Scope), rule.Limit)
		}
		return fmt.Sprintf("%s %s spread evenly over %s", all, must, Plural(rule.Scope))
	case model.Isolate:
		return fmt.Sprintf("%s %s not share %s with other %s", all, must, domain, units(rule.Others, "units"))
	case model.Stay:
		return fmt.Sprintf("%s %s stay where they are", all, must)
	}
	return rule.ID
}

func counted(n int, selector model.Selector) string {
	noun := "units"
	if n == 1 {
		noun = "unit"
	}
	return fmt.Sprintf("%d %s", n, units(selector, noun))
}
