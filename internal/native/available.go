package native

import (
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// available reads a rule that says how many units must stay up.
func (s *ruleSet) available(node yamlnode.Node, fields []yamlnode.Pair) {
	named := model.Rule{ID: s.defaultID(), At: node.Pos()}
	var rule model.Availability
	amounts := 0
	for _, field := range fields {
		switch key := field.Name(); key {
		case "available", "name", "each":
			s.set(&named, field)
		case "min", "max-down":
			rule.Kind, rule.Amount = s.amount(key, field.Value)
			if amounts++; amounts > 1 {
				s.diags.Errorf(field.Key.Pos(), "bad-rule", "a rule with `available` takes `min` or `max-down`, not both")
			}
		default:
			s.diags.Errorf(field.Key.Pos(), "bad-rule", "a rule with `available` cannot have `%s` too", key)
		}
	}
	if amounts == 0 {
		s.diags.Errorf(node.Pos(), "bad-rule", "a rule with `available` needs `min` or `max-down`")
	}
	s.claimID(&named)
	rule.ID, rule.Units, rule.Each, rule.At = named.ID, named.Units, named.Each, named.At
	s.availability = append(s.availability, rule)
}

// amount reads the value of `min` or `max-down`.
func (s *ruleSet) amount(key string, value yamlnode.Node) (model.AvailabilityKind, int) {
	number, percent, forms := model.MinUp, model.MinUpPercent, "a whole number, a whole percentage up to 100% or quorum"
	if key == "max-down" {
		number, percent, forms = model.MaxDown, model.MaxDownPercent, "a whole number or a whole percentage up to 100%"
	}
	text := strings.TrimSpace(value.Text())
	if key == "min" && strings.EqualFold(text, "quorum") {
		return model.Quorum, 0
	}
	if digits, ok := strings.CutSuffix(text, "%"); ok {
		if share, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 8); err == nil && share <= 100 {
			return percent, int(share)
		}
	} else if count, ok := value.Int(); ok && count >= 0 {
		return number, s.whole(value, key, 0, limit.Units)
	}
	s.diags.Errorf(value.Pos(), "bad-value", "%s must be %s, not %s", key, forms, value.Describe())
	return number, 0
}
