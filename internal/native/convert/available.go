package convert

import (
	"strconv"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// availability gives the stated minimums, and rules for the defaults that differ from a native file's.
func (c *converter) availability() []model.Availability {
	rules := append([]model.Availability(nil), c.Availability...)
	impossible := map[*model.Availability]bool{}
	for _, minimum := range availability.New(roster.New(c.Problem, nil)).All {
		if size := len(minimum.Units); minimum.Rule != nil && minimum.Rule.Text != "" {
			impossible[minimum.Rule] = impossible[minimum.Rule] || minimum.Loss > size
		} else if minimum.Rule == nil && size >= 3 && minimum.Loss == 1 {
			rules = append(rules, model.Availability{ID: minimum.ID, Units: model.Names(minimum.Name), Amount: 1, At: minimum.At,
				Text: minimum.Name + " needs no quorum, and keeps one unit up"})
		}
	}
	// A platform may ask for more units than there are, which lets none go down.
	for i := range c.Availability {
		if impossible[&c.Availability[i]] {
			rules[i].Kind, rules[i].Amount = model.MaxDown, 0
		}
	}
	return rules
}

func (c *converter) available(rule *model.Availability, name string) yamlnode.Node {
	var r record
	c.setText(&r, "name", name)
	c.set(&r, "available", c.oneOrMore(c.unitSelector(rule.Units, rule.At)))
	switch percentage := strconv.Itoa(min(rule.Amount, 100)) + "%"; rule.Kind {
	case model.MinUp:
		c.set(&r, "min", yamlnode.Int(rule.Amount))
	case model.MinUpPercent:
		c.setText(&r, "min", percentage)
	case model.Quorum:
		c.setText(&r, "min", "quorum")
	case model.MaxDown:
		c.set(&r, "max-down", yamlnode.Int(rule.Amount))
	case model.MaxDownPercent:
		c.setText(&r, "max-down", percentage)
	}
	c.setText(&r, "each", rule.Each)
	return r.node().Flow()
}
