package native_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// read takes files called a, b, c… in that order.
func read(texts ...string) (model.Problem, []string) {
	var sources []*platform.Source
	for i, text := range texts {
		sources = append(sources, platform.NewSource(string(rune('a'+i)), []byte(text)))
	}
	var diags diag.List
	problem := native.Read(sources, &platform.HostSet{}, &diags)
	var said []string
	for _, item := range diags.Items {
		said = append(said, fmt.Sprintf("%s:%d %s %s", item.At.File, item.At.Line, item.Code, item.Text))
	}
	return problem, said
}

var meaning = cmp.Options{cmpopts.IgnoreTypes(model.Position{}), cmpopts.EquateEmpty()}

func TestHostsAndApplications(t *testing.T) {
	got, said := read(`
berth: 1
x-small: &small {cpu: 2}
hosts:
  big: {zone: no, labels: {rack: 1.10}, tags: fast, arch: arm64, spaces: [oam], resources: {CPU: "8"}, used: *small, cost: 0, state: Cordoned}
  n: {count: 2}
applications:
  web: {units: 3, stack: shop, labels: {tier: front}, needs: *small, ports: [80, 80/tcp], to: "lxd:any"}
  agent: {units: all}
  probe: {for-each: web}
  one:
`, `
berth: 1
hosts: {n-1: {zone: az2}, big: {tags: [new]}}
applications: {web: {units: 4, needs: {memory: 1G}}}
`)
	want := model.Problem{
		Hosts: []model.Host{
			{Name: "big", Zone: "no", Labels: map[string]string{"rack": "1.10"}, Tags: []string{"fast", "new"}, Arch: "arm64", Spaces: []string{"oam"},
				Resources: model.Resources{"cpu": 8000}, Used: model.Resources{"cpu": 2000}, State: model.Cordoned},
			{Name: "n-0", Cost: 1, State: model.Ready}, {Name: "n-1", Zone: "az2", Cost: 1, State: model.Ready},
		},
		Applications: []model.Application{
			{Name: "web", Units: 4, Stack: "shop", Labels: map[string]string{"tier": "front"}, Needs: model.Resources{"cpu": 2000, "memory": model.GiB},
				Ports: []model.Port{{Number: 80, Protocol: "tcp"}}, To: []model.Placement{{Container: "lxd", Text: "lxd:any"}}},
			{Name: "agent", Global: true}, {Name: "probe", ForEach: "web"}, {Name: "one", Units: 1},
		},
	}
	if diff := cmp.Diff(want, got, meaning); diff != "" || said != nil {
		t.Errorf("%q (-want +got):\n%s", said, diff)
	}
}

func TestRuleForms(t *testing.T) {
	a, b := model.Names("a"), model.Names("b")
	for text, want := range map[string]model.Rule{
		"affinity: a, hosts: b":                {Kind: model.OnHosts, Hosts: b, Scope: "host"},
		"anti-affinity: a, hosts: b, soft: on": {Kind: model.OffHosts, Hosts: b, Scope: "host", Weight: 1},
		"affinity: a, with: [b], scope: Zone":  {Kind: model.Beside, Others: b, Scope: "zone"},
		"anti-affinity: a, with: b, max: 2":    {Kind: model.AwayFrom, Others: b, Scope: "host", Limit: 2},
		"affinity: a, each: Stack":             {Kind: model.Together, Scope: "host", Each: "stack"},
		"anti-affinity: a, soft: false":        {Kind: model.Apart, Scope: "host", Limit: 1},
		"spread: a, soft: '5'":                 {Kind: model.Spread, Scope: "zone", Limit: 1, Weight: 5},
		"isolate: a, from: b, scope: Rack":     {Kind: model.Isolate, Others: b, Scope: "Rack"},
	} {
		want.ID, want.Units = "rule:2", a
		got, said := read("rules: [{name: first, spread: a}]", "rules: [{"+text+"}]")
		if diff := cmp.Diff(want, got.Rules[1], meaning); diff != "" || said != nil {
			t.Errorf("%s: %q (-want +got):\n%s", text, said, diff)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"applications: {}":                                       "a:1 version a native file with applications needs",
		"berth: 2\nhosts: 7":                                     "a:1 version this file is in version 2",
		"hosts:\n  h: {zoen: a}":                                 `a:2 unknown-key a host has no key "zoen"; did you mean "zone"?`,
		"hosts:\n  h: {zone:a}":                                  "put a space after the colon",
		"hosts: [h]":                                             "a:1 wrong-type hosts must be a map",
		"hosts:\n  h:\n  h:":                                     "a:3 duplicate-key",
		"hosts:\n  h: {count: 2}\n  h-1:":                        "a:3 duplicate-key this entry and the one on line 2",
		"hosts:\n  h: {count: 1000000000}":                       "a:2 limit",
		"hosts:\n  a: {count: 150000}\n  b: {count: 150000}":     "a:3 limit",
		"hosts: {h: {count: 9}}\n---\nhosts: {h: {count: 9}}":    "a:3 duplicate-key",
		"hosts:\n  h: {state: cordon}":                           `did you mean "cordoned"?`,
		"hosts:\n  h: {tags: 'a,b'}":                             "a:2 bad-value",
		"hosts:\n  h: {labels: {zone: a}}":                       "a:2 reserved-label",
		"hosts:\n  h: {resources: {cpu: 1, CPU: 2}}":             "a:2 duplicate-key",
		"berth: 1\napplications: {a: {units: -1}}":               "a:2 bad-value",
		"berth: 1\napplications: {a: {units: 1e9}}":              "a:2 limit",
		"berth: 1\napplications: {a: {units: 1, for-each: b}}":   "a:2 bad-value for-each decides",
		"berth: 1\napplications: {a: {to: [lxd: any]}}":          "a colon with a space after it makes a map",
		"rules: {spread: a}":                                     "a:1 wrong-type rules must be a list",
		"rules: [{soft: 1}]":                                     "a:1 bad-rule a rule needs one of",
		"rules: [{spread: a, max: 2}]":                           "a rule with `spread` cannot have `max` too",
		"rules: [{spread: }]":                                    "a:1 bad-rule spread is empty",
		"rules: [{spread: a, soft: 0}]":                          "a:1 bad-value",
		"rules: [{affinity: a, hosts: x=1,y=2}]":                 "put quotes around a selector",
		"rules: [{affinity: cpu>=1}]":                            "applies only to hosts",
		"rules:\n- {name: n, spread: a}\n- {name: n, spread: b}": "a:3 duplicate-key",
	} {
		if _, said := read(text); len(said) != 1 || !strings.Contains(said[0], want) {
			t.Errorf("%q gives %q, want only %q", text, said, want)
		}
	}
}

func TestInventoriesThatDisagree(t *testing.T) {
	problem, said := read("hosts: {h: {zone: x, resources: {memory: 1G}}}", "hosts: {h: {zone: y, resources: {memory: 1024}}}")
	if len(said) != 1 || !strings.HasPrefix(said[0], "b:1 hosts-disagree zone") || problem.Hosts[0].Zone != "y" {
		t.Errorf("got %q and zone %s", said, problem.Hosts[0].Zone)
	}
}
