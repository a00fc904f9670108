package convert_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
	native "github.com/berth-planner/berth/internal/native/convert"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

func TestWhatOnlyAPlatformCanSayIsWrittenOutOrNamed(t *testing.T) {
	const site = `
hosts: {a: {zone: z1, labels: {rack: r1, gen: "9"}}, b: {zone: z2, labels: {gen: "11"}}}
applications: {db: {units: 3}, web: {units: 2}}
rules: [{spread: db}, {affinity: web, hosts: a}]`
	has := func(key string) model.Selector { return model.Selector{{{Kind: model.Present, Key: key}}} }
	for name, test := range map[string]struct {
		edit       func(*model.Problem)
		loss, text string
	}{
		"a list of values": {text: "hosts: ['gen=9,rack=r1', 'gen=11,rack=r1']", edit: func(p *model.Problem) {
			p.Rules[1].Hosts = model.Selector{{{Kind: model.OneOf, Key: "gen", Value: "9,11"}, {Kind: model.Equal, Key: "rack", Value: "r1"}}}
		}},
		"a comparison": {loss: "names today's", text: "hosts: b}", edit: func(p *model.Problem) {
			p.Rules[1].Hosts = model.Selector{{{Kind: model.Greater, Key: "gen", Value: "10"}}}
		}},
		"a scope of all hosts":   {text: "spread: db}", edit: func(p *model.Problem) { p.Rules[0].Within = has("gen") }},
		"a scope of some hosts":  {loss: "only at the hosts with a rack label", edit: func(p *model.Problem) { p.Rules[0].Within = has("rack") }},
		"rules for arrivals":     {loss: "places or moves", edit: func(p *model.Problem) { p.Rules[0].OnArrival, p.Rules[1].OnArrival = true, true }},
		"a spread of its own":    {text: "spread: db}", edit: func(p *model.Problem) { p.Rules[0].Others = model.Names("d*") }},
		"a spread among others":  {loss: "counts the units of db or web", text: "spread: db}", edit: func(p *model.Problem) { p.Rules[0].Others = model.Names("db", "web") }},
		"a least count of zones": {loss: "at least 3 zones", edit: func(p *model.Problem) { p.Rules[0].MinDomains = 3 }},
		"managers":               {loss: "managers", edit: func(p *model.Problem) { p.Managers = []string{"a"} }},
		"no quorum":              {text: "available: db, min: 1}", edit: func(p *model.Problem) { p.Applications[0].NoQuorum = true }},
		"a budget above the count": {text: "available: web, max-down: 0}", edit: func(p *model.Problem) {
			p.Availability = []model.Availability{{ID: "budget", Units: model.Names("web"), Amount: 5, Text: "5 pods must stay up"}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			problem, diags := verifytest.Problem(t, site), &diag.List{}
			test.edit(problem)
			text, err := native.Native(problem, diags)
			if err != nil || !strings.Contains(string(text), test.text) {
				t.Errorf("want %q, got %v in\n%s", test.text, err, text)
			}
			if losses := diags.Items; len(losses) != min(1, len(test.loss)) || test.loss != "" && !strings.Contains(losses[0].Text, test.loss) {
				t.Errorf("want the loss %q, got %v", test.loss, losses)
			}
			verifytest.Problem(t, strings.TrimPrefix(string(text), "berth: 1\n"))
		})
	}
}
