package planfile_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/native/planfile"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

const whole = `{"version": 1, "added-later": [true],
 "units": {"shop/web/4": {"host": "h", "slot": 0, "machine": "h/lxd/0"}, "agent/h": {"host": "h"}, "db/2": {"host": 7}},
 "applications": {"shop/web": {"next": 9}, "db": {"next": 1}, "gone": {"next": 3}}}`

func read(text string) (*model.Plan, *diag.List) {
	diags := &diag.List{}
	return planfile.Read(platform.NewSource("plan.json", []byte(text)), diags), diags
}

func TestRead(t *testing.T) {
	plan, diags := read(whole)
	if got, want := verifytest.Words(plan), "shop/web/4#0=h@h/lxd/0 agent/h=h db/2=7"; got != want || diags.Items != nil {
		t.Fatalf("got %s and %v, want %s", got, diags.Items, want)
	}
	if diff := cmp.Diff(map[string]int{"shop/web": 9, "db": 3, "gone": 3}, plan.Next); diff != "" {
		t.Errorf("next keys (-want +got):\n%s", diff)
	}
}

func TestEveryCutIsNamedAsOne(t *testing.T) {
	for end := range len(whole) {
		if plan, diags := read(whole[:end]); plan != nil || diags.Items[0].Code != "truncated-plan" {
			t.Errorf("%q gives %v", whole[:end], diags.Items)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "units": []}`:                              "later-plan",
		`{"version": "one", "units": {}}`:                          "bad-value",
		`{"version": 1, "status": "infeasible"}`:                   `not-a-plan this answer holds no plan: its status is "infeasible"`,
		"Planned 3 units on 2 hosts.\n":                            "not-a-plan",
		"hosts: {h: {}}":                                           "not-a-plan",
		`{"version": 1, "units": []}`:                              "wrong-type",
		`{"version": 1, "units": {"db": {"host": "h"}}}`:           "bad-value",
		`{"version": 1, "units": {"db/0": "h"}}`:                   "wrong-type",
		`{"version": 1, "units": {"db/0": {"machine": "0"}}}`:      "not-a-plan db/0 has no `host`",
		"version: 1\nunits: {db/0: {host: a}, db/0: {host: b}}":    "duplicate-key",
		"version: 1\nunits: {db/0: {host: a, slot: -1}}":           "bad-value",
		"version: 1\nunits: {d/0: &s {host: a, slot: 0}, d/1: *s}": "both have slot 0",
		"version: 1\nunits: {d/9223372036854775807: {host: a}}":    "limit",
	} {
		if _, diags := read(text); len(diags.Items) != 1 || !strings.Contains(diags.Items[0].Code+" "+diags.Items[0].Text, want) {
			t.Errorf("%s gives %v, want only %q", text, diags.Items, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(whole)
	f.Fuzz(func(t *testing.T, text string) {
		plan, diags := read(text)
		if diags.HasErrors() {
			return
		}
		for _, unit := range plan.Units {
			if unit.Application == "" || unit.Key == "" || unit.Host == "" || unit.Slot < model.NoSlot || plan.Next[unit.Application] < 0 {
				t.Fatalf("accepted %+v", unit)
			}
		}
	})
}
