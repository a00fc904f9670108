package yaql_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/platform/heat/yaql"
	"github.com/berth-planner/berth/internal/yamlnode"
)

var answers = map[string]string{
	"len($.data.zones)":               "3",
	"$.data.zones.len() + 1":          "4",
	"$.data.n / 2":                    "3",
	"-7 / 2":                          "-4",
	"-7 mod 2":                        "1",
	"7.0 / 2":                         "3.5",
	"1 + 2 * 3 - (4 - 1)":             "4",
	"$.data.node.containsKey(flavor)": "True",
	"not $.data.node.containsKey('zone') and $.data.n > 6": "True",
	"$.data.node.get(zone, 'none')":                        "none",
	"$.data.zones[1].toUpper()":                            "B",
	"$.data.zones.where($ != a).select($ + '!')":           `["b!", "c!"]`,
	"max(1, min($.data.n, 5))":                             "5",
	"'a,b'.split(',').len() + {k => 1}.values().sum()":     "3",
	"[$.data.node].flavor[0].startsWith(sm)":               "True",
	"range(3).sum()":                                       "3",
	"int('12') in [11, 12]":                                "True",
}

func evaluate(expression string) any {
	docs, _ := yamlnode.Parse("", "{zones: [a, b, c], n: 7, node: {flavor: small}}")
	budget := 1 << 20
	return yaql.Evaluate(expression, value.FromNode(docs[0]), func(size int) *value.Unknown {
		if budget -= size; budget < 0 {
			return value.Mistakef("too much work")
		}
		return nil
	})
}

func TestAnswers(t *testing.T) {
	for expression, want := range answers {
		if got := evaluate(expression); value.FirstUnknown(got) != nil || value.Text(got) != want {
			t.Errorf("%s is %v, not %s", expression, got, want)
		}
	}
}

func TestWhatItCannotEvaluateIsNeverGuessed(t *testing.T) {
	for _, expression := range []string{
		"", "1 +", "1 / 0", "$.data.missing", "$.data.zones.orderBy($)", "let(x => 1) -> $x", "1 2",
		strings.Repeat("(", 5000), "range(1000).select(range(1000).select(range(1000)))",
	} {
		if got := evaluate(expression); value.FirstUnknown(got) == nil {
			t.Errorf("%.40s is %.40s", expression, value.Text(got))
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	for expression := range answers {
		f.Add(expression)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if got := evaluate(expression); value.FirstUnknown(got) == nil && !value.Equal(got, evaluate(expression)) {
			t.Errorf("two answers, one of them %s", value.Text(got))
		}
	})
}
