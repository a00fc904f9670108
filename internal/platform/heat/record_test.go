package heat_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// record words the parameter berth_pin of written templates: its value, and whether it is immutable.
func record(t *testing.T, a answer) string {
	t.Helper()
	var template struct {
		Parameters map[string]struct{ Default, Immutable any }
	}
	if err := yaml.Unmarshal([]byte(a.written()["stack.yaml"]), &template); err != nil || a.Files == nil {
		t.Fatal(err, a.said())
	}
	return fmt.Sprint(template.Parameters["berth_pin"])
}

func TestWrittenTemplatesSayHowTheyArePinned(t *testing.T) {
	original := servers(2).onHosts()
	plan := original.run(t, berth.Request{}).json()
	byZone := original.run(t, berth.Request{Output: "heat", Pin: "zone"}).written().onHosts().with("now.json", plan)
	for _, c := range []struct {
		files             folder
		pin, retire, want string
	}{
		{original, "", "", "{host true}"},
		{original, "zone", "", "{zone true}"},
		{original, "none", "", "{<nil> <nil>}"},
		{servers(2).onHypervisors(0), "", "", "{hypervisor true}"},
		{original.with("now.json", plan), "none", "rg/0", "{none true}"},
		{original.with("now.json", byHand("rg/0=h-0 rg/1=h-1")), "", "", "{none true}"},
		{byZone, "", "", "{zone true}"},
		{byZone, "zone", "rg/0", "{zone true}"},
		{byZone, "host", "rg/0", "{mixed false}"},
		{byZone, "none", "rg/0", "{mixed false}"},
	} {
		if got := record(t, c.files.run(t, berth.Request{Output: "heat", Pin: c.pin, Retire: strings.Fields(c.retire)})); got != c.want {
			t.Errorf("--pin %s --retire %s gives %s, want %s, for\n%s", c.pin, c.retire, got, c.want, c.files["stack.yaml"])
		}
	}
}

func TestAPlainServerKeepsItsPinByZone(t *testing.T) {
	original := stack("", "  vm: "+server("")+"\n").onHosts()
	first := original.run(t, berth.Request{Output: "heat", Pin: "zone"}).written()
	again := first.onHosts().with("now.json", original.run(t, berth.Request{}).json()).run(t, berth.Request{Output: "heat"})
	if !maps.Equal(again.written(), first) {
		t.Errorf("%s: %v became %v", again.said(), first, again.written())
	}
}

func TestAServerThatWasLeftToNovaGainsNoPin(t *testing.T) {
	original := servers(2).onHosts()
	pinned := original.run(t, berth.Request{Output: "heat"}).written().onHosts().with("now.json", original.run(t, berth.Request{}).json())
	plan := pinned.run(t, berth.Request{Retire: []string{"rg/1"}}).json()
	loose := pinned.run(t, berth.Request{Output: "heat", Pin: "none", Retire: []string{"rg/1"}}).written().onHosts()
	if a := loose.with("now.json", plan).run(t, berth.Request{Output: "heat"}); a.Files != nil || !a.has(model.Error, "pin-replaces") {
		t.Error(a.said())
	}
	if a := loose.with("now.json", strings.Replace(plan, `,"slot":1`, "", 1)).run(t, berth.Request{Output: "heat"}); !maps.Equal(a.written().onHosts(), loose) {
		t.Errorf("after the advice: %s", a.said())
	}
}

func TestRetiringAPlainServerNeedsAPin(t *testing.T) {
	files := stack("", "  vm: "+server("")+"\n").onHosts().with("now.json", byHand("vm/0=h-0"))
	if a := files.run(t, berth.Request{Output: "heat", Pin: "none", Retire: []string{"vm/0"}}); a.Files != nil || !a.has(model.Error, "unpinned") {
		t.Error(a.said())
	}
}
