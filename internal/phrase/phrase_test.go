package phrase_test

import (
	"testing"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/verify/verifytest"
)

func TestListsAndCounts(t *testing.T) {
	names := []string{"a", "b", "c"}
	for _, c := range [][2]string{
		{phrase.List(nil, 3), ""}, {phrase.List(names[:1], 0), "a"}, {phrase.List(names, 3), "a, b and c"}, {phrase.Either(names, 2), "a, b or 1 more"},
		{phrase.Count(1, "host"), "1 host"}, {phrase.Count(0, "switch"), "0 switches"}, {phrase.Count(2, "chassis"), "2 chassis"},
		{phrase.Plural("city"), "cities"}, {phrase.Plural("bay"), "bays"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestRules(t *testing.T) {
	for rule, want := range map[string]string{
		"affinity: db, hosts: disk=ssd":              "db must run on hosts with disk=ssd",
		"affinity: '*', hosts: 'memory>=4096'":       "every unit must run on hosts with memory>=4G",
		"anti-affinity: [db, web], hosts: 'old-*'":   "db and web must not run on hosts named old-*",
		"affinity: web, with: [a, b], scope: aisle":  "web must share an aisle with a or b",
		"anti-affinity: web, with: tier!=front":      "web must not share a host with a unit with tier!=front",
		"anti-affinity: web, with: db, max: 1":       "web may share a host with at most 1 db unit",
		"affinity: '*', each: stack":                 "in each stack, all units must share one host",
		"anti-affinity: db":                          "no two db units may share a host",
		"anti-affinity: db, max: 2, soft: 1":         "no host should hold more than 2 db units",
		"spread: web":                                "web units must spread evenly over zones",
		"spread: [a, b], max-skew: 2, scope: switch": "units of a or b must spread over switches with a skew of at most 2",
		"isolate: db":                                "db units must not share a host with other units",
	} {
		if got := phrase.Rule(&verifytest.Problem(t, "rules: [{"+rule+"}]").Rules[0]); got != want {
			t.Errorf("%s reads %q, want %q", rule, got, want)
		}
	}
}
