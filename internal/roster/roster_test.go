package roster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

const hosts = "hosts: {a: {zone: z, resources: {cpu: 1}}, b: {}, c: {state: cordoned}, d: {state: down}}\n"

type setting struct{ applications, rules, previous, retire string }

func (s setting) check(t *testing.T) (*roster.Roster, *diag.List) {
	t.Helper()
	problem := verifytest.Problem(t, hosts+"applications: {"+s.applications+"}\nrules: ["+s.rules+"]")
	if problem.Retired = strings.Fields(s.retire); s.previous != "" {
		problem.Previous = verifytest.Plan(s.previous)
	}
	diags := &diag.List{}
	return roster.Check(problem, diags), diags
}

func TestSeats(t *testing.T) {
	for name, c := range map[string]struct {
		setting
		want string // UNIT#SLOT, and >UNIT for the one that it follows
	}{
		"a first plan":         {setting{applications: "x: {units: 2}"}, "x/0#0 x/1#1"},
		"growing":              {setting{applications: "x: {units: 3}", previous: "x/7#1=a"}, "x/8#0 x/7#1 x/9#2"},
		"a replacement":        {setting{applications: "x: {units: 2}", previous: "x/0#0=a x/1#1=b", retire: "x/0"}, "x/2#0 x/1#1"},
		"no recorded slots":    {setting{applications: "x: {units: 2}", previous: "x/10=a x/3=b"}, "x/3#0 x/10#1"},
		"the lost unit goes":   {setting{applications: "x: {}", previous: "x/0#0=d x/1#1=a"}, "x/1#1"},
		"a named slot stays":   {setting{applications: "x: {}, y: {to: x=1}", previous: "x/0#0=a x/1#1=b"}, "x/1#1 y/0#0>x/1"},
		"for-each":             {setting{applications: "p: {for-each: x}, x: {}", previous: "x/4#0=a"}, "x/4#0 p/4#0"},
		"global":               {setting{applications: "g: {units: all}"}, "g/a#0 g/b#1"},
		"global and cordoned":  {setting{applications: "g: {units: all}", previous: "g/c=c g/d=d"}, "g/a#0 g/b#1 g/c#2"},
		"global and host rule": {setting{applications: "g: {units: all}", rules: "{anti-affinity: g, hosts: zone=z}, {affinity: g, hosts: a, soft: 1}"}, "g/b#0"},
		"in turn":              {setting{applications: "x: {units: 2}, y: {units: 3, to: x}"}, "x/0#0 x/1#1 y/0#0>x/0 y/1#1>x/1 y/2#2>x/0"},
		"the last repeats":     {setting{applications: "x: {}, y: {units: 3, to: [any, x/0]}"}, "x/0#0 y/0#0 y/1#1>x/0 y/2#2>x/0"},
	} {
		r, diags := c.check(t)
		var got []string
		for i, unit := range r.Units {
			if got = append(got, fmt.Sprintf("%s#%d", r.Name(int32(i)), unit.Slot)); unit.Link != roster.None {
				got[i] += ">" + r.Name(unit.Link)
			}
		}
		if strings.Join(got, " ") != c.want || diags.Items != nil {
			t.Errorf("%s: got %s and %v, want %s", name, got, diags.Items, c.want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for s, want := range map[setting]string{
		{applications: "web: {}", rules: "{spread: wbe}"}:                `unknown-name there is no application "wbe"; did you mean "web"?`,
		{applications: "web: {}", rules: "{spread: web/1}"}:              "no-such-unit",
		{applications: "web: {}", rules: "{spread: tier=x}"}:             "empty-selector",
		{applications: "web: {}", rules: "{affinity: web, scope: zoen}"}: `unknown-label no host has the label "zoen", so all hosts are one domain; did you mean "zone"?`,
		{applications: "web: {}", rules: "{affinity: web, each: tier}"}:  "unknown-label",
		{applications: "x: {to: y}"}:                                     "unknown-name",
		{applications: "x: {}, y: {to: x=1}"}:                            "no-such-slot",
		{applications: "x: {units: 0}, y: {to: x}"}:                      "no-such-unit",
		{applications: "x: {to: 'lxd:y/0'}, y: {to: x=0}"}:               "cycle these placements make a cycle: x/0 → y/0 → x/0",
		{applications: "x: {for-each: y}, y: {for-each: x}"}:             "cycle",
		{applications: "x: {needs: {cpus: 1}}"}:                          `unchecked-resource x needs cpus, which no host lists, so it is not checked; did you mean "cpu"?`,
		{applications: "x: {units: 600000}, y: {units: 600000}"}:         "limit",
		{applications: "x: {units: 100, needs: {disk: 80P}}"}:            "limit",
		{applications: "x: {}", previous: "x/1#0=a", retire: "x/0"}:      "already-retired",
		{applications: "x: {}", previous: "x/1#0=a", retire: "x/2"}:      "no-such-unit",
		{applications: "x: {}, p: {for-each: x}", retire: "p/0"}:         "usage --retire p/0: its key is that of x/0",
		{applications: "g: {units: all}", retire: "g/a"}:                 "usage",
		{applications: "x: {}, y: {to: x/0}", previous: "x/1#0=a"}:       "x=N follows a slot",
	} {
		if _, diags := s.check(t); len(diags.Items) != 1 || !strings.Contains(diags.Items[0].Code+" "+diags.Items[0].Text, want) {
			t.Errorf("%+v gives %v, want only %q", s, diags.Items, want)
		}
	}
}

func TestPlanNamesSeatsSoThatUnitsStay(t *testing.T) {
	for name, c := range map[string]struct {
		setting
		hosts, want string
	}{
		"exchanged": {setting{applications: "x: {units: 2}", previous: "x/0#0=a x/1#1=b"}, "b a", "x/0#0=a x/1#1=b"},
		"shrunk":    {setting{applications: "x: {units: 2}", previous: "x/0#0=a x/1#1=a x/2#2=b"}, "b a", "x/1#1=a x/2#2=b"},
		"grown":     {setting{applications: "x: {units: 2}", previous: "x/0#0=a"}, "b a", "x/0#0=a x/1#1=b"},
	} {
		r, _ := c.check(t)
		if got := verifytest.Words(r.Plan(roster.Layout{Units: strings.Fields(c.hosts), Groups: [][]int32{{0, 1}}})); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestMachineLabels(t *testing.T) {
	r, _ := setting{applications: "m: {}, v: {units: 2, to: 'kvm:m'}, in: {to: v/1}, by: {to: 'lxd:v/1'}"}.check(t)
	layout := roster.Layout{Units: strings.Fields("a a a a a")}
	if got, want := verifytest.Words(r.Plan(layout)), "m/0#0=a v/0#0=a@a/kvm/0 v/1#1=a@a/kvm/1 in/0#0=a@a/kvm/1 by/0#0=a@a/lxd/0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	r.Problem.NumberMachines, r.Problem.Previous = true, verifytest.Plan("v/0=a@4/kvm/6")
	r.Problem.Previous.Live, r.Problem.Previous.LiveMachines = true, map[string]string{"a": "4"}
	if got, want := verifytest.Words(roster.New(r.Problem, nil).Plan(layout)), "m/0#0=a@4 v/0#0=a@4/kvm/6 v/1#1=a@4/kvm/7 in/0#0=a@4/kvm/7 by/0#0=a@4/lxd/0"; got != want {
		t.Errorf("in a live model, got %s, want %s", got, want)
	}
}

func TestKeysStayUsedWhileAnApplicationIsAway(t *testing.T) {
	r, _ := setting{applications: "x: {units: 0}", previous: "x/2#0=a gone/5#0=a"}.check(t)
	plan := r.Plan(roster.Layout{Units: []string{}})
	r.Problem.Previous, r.Problem.Applications = plan, []model.Application{{Name: "x", Units: 1}, {Name: "gone", Units: 1}}
	if back := roster.New(r.Problem, nil); back.Name(0) != "x/3" || back.Name(1) != "gone/6" {
		t.Errorf("they come back as %s and %s", back.Name(0), back.Name(1))
	}
}
