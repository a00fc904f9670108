package heat_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// answer is a whole run on a folder.
type answer struct{ *berth.Result }

// run gives berth all the folder's files, with now.json as where the servers are.
func (f folder) run(t *testing.T, request berth.Request) answer {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if request.Inputs == nil {
		request.Inputs = slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return name == "now.json" })
	}
	if f["now.json"] != "" && request.Plan == "" {
		request.Previous = "now.json"
	}
	return answer{berth.Run(t.Context(), fsys, request)}
}

func (a answer) said() string { return fmt.Sprint(a.Status, a.Diagnostics) }

func (a answer) units() string {
	if a.Plan == nil {
		return a.said()
	}
	var names []string
	for _, unit := range a.Plan.Units {
		names = append(names, unit.Name())
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (a answer) json() string {
	var text strings.Builder
	_ = a.Write(&text, berth.Style{Format: "json"})
	return text.String()
}

func (a answer) written() folder {
	files := folder{}
	for _, file := range a.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func (a answer) has(severity model.Severity, code string) bool {
	return slices.ContainsFunc(a.Diagnostics, func(d model.Diagnostic) bool { return d.Severity == severity && d.Code == code })
}

// byHand writes a plan as an operator would, from words such as rg/0=a.
func byHand(words string) string {
	var units []string
	for _, word := range strings.Fields(words) {
		unit, host, _ := strings.Cut(word, "=")
		units = append(units, fmt.Sprintf(`%q: {"host": %q}`, unit, host))
	}
	return `{"version": 1, "units": {` + strings.Join(units, ", ") + `}}`
}

const sizes = `[{"Name": "small", "RAM": 1024, "VCPUs": 1}, {"Name": "large", "RAM": 2048, "VCPUs": 1}]`

func (f folder) onHosts() folder {
	return f.with("flavors.json", sizes).with("hosts.yaml", "hosts: {h: {count: 6, zone: z, resources: {cpu: 8, memory: 8G}}}")
}

// onHypervisors lists hosts a, b… of 4G, with so many GiB used on each.
func (f folder) onHypervisors(used ...int) folder {
	var rows []string
	for i, amount := range used {
		rows = append(rows, fmt.Sprintf(`{"Hypervisor Hostname": "%c", "vCPUs": 8, "vCPUs Used": %d, "Memory MB": 4096, "Memory MB Used": %d}`, 'a'+i, amount, amount*1024))
	}
	return f.with("flavors.json", sizes).with("hypervisors.json", "["+strings.Join(rows, ",")+"]")
}

func servers(count int) folder { return stack("", group("rg", count, server(""))) }

func TestRunningServersCountOnce(t *testing.T) {
	const now = "rg/0=a rg/1=a rg/2=b rg/3=b"
	for _, c := range []struct {
		name    string
		files   folder
		request berth.Request
		want    model.Status
	}{
		{"replan", servers(4).onHypervisors(4, 4), berth.Request{}, model.Optimal},
		{"others still count", servers(5).onHypervisors(4, 4), berth.Request{}, model.Infeasible},
		{"check", servers(4).onHypervisors(4, 4), berth.Request{Command: berth.Check, Plan: "now.json"}, model.Valid},
		{"drill", servers(4).onHypervisors(2, 2), berth.Request{Command: berth.Drill, Plan: "now.json", Lose: "host"}, ""},
		{"a lost host", servers(4).onHypervisors(2, 2), berth.Request{Down: []string{"a"}}, model.Optimal},
		{"a lost host and no room", servers(4).onHypervisors(2, 3), berth.Request{Down: []string{"a"}}, model.Infeasible},
		{"a retired server frees its room", servers(4).onHypervisors(4, 4), berth.Request{Retire: []string{"rg/0"}}, model.Optimal},
		{"a native used leaves them out already", servers(4).onHypervisors(4, 4).with("more.yaml", "hosts: {a: {used: {memory: 3G}}, b: {used: {memory: 3G}}}"), berth.Request{}, model.Infeasible},
	} {
		a := c.files.with("now.json", byHand(now)).run(t, c.request)
		if c.want != "" && a.Status != c.want || c.want == "" && len(a.Losses) != 2 {
			t.Errorf("%s: %s", c.name, a.said())
		}
		for _, loss := range a.Losses {
			if loss.Restart == model.Infeasible {
				t.Errorf("%s: no restart after losing %s", c.name, loss.Lost)
			}
		}
	}
}

func TestAResizedServerFreesOnlyItsOldSize(t *testing.T) {
	first := servers(2).onHypervisors(2).run(t, berth.Request{})
	larger := servers(2).onHypervisors(4).with("now.json", first.json())
	larger["stack.yaml"] = strings.ReplaceAll(larger["stack.yaml"], "small", "large")
	if a := larger.run(t, berth.Request{}); a.Status != model.Infeasible {
		t.Errorf("4G of servers beside 2G of others fit 4G: %s", a.said())
	}
}

func TestARetiredMemberNeverReturns(t *testing.T) {
	plan := ""
	for _, step := range []struct {
		count        int
		retire, want string
	}{
		{3, "", "rg/0 rg/1 rg/2"},
		{3, "rg/2", "rg/0 rg/1 rg/3"},
		{3, "", "rg/0 rg/1 rg/3"},
		{1, "rg/1", "rg/0"},
		{0, "", ""},
		{3, "", "rg/0 rg/3 rg/4"}, // Heat reuses 3, which only a lower count dropped
	} {
		files := servers(step.count).onHosts()
		if plan != "" {
			files["now.json"] = plan
		}
		a := files.run(t, berth.Request{Retire: strings.Fields(step.retire)})
		if plan = a.json(); a.units() != step.want {
			t.Fatalf("%+v gives %s", step, a.units())
		}
		if checked := files.with("now.json", plan).run(t, berth.Request{Command: berth.Check, Plan: "now.json"}); checked.Status != model.Valid {
			t.Errorf("%+v fails its check: %v", step, checked.Violations)
		}
	}
	written := servers(3).onHosts().with("now.json", plan).run(t, berth.Request{Output: "heat"}).written()
	if got := written.onHosts().run(t, berth.Request{}).units(); got != "rg/0 rg/3 rg/4" {
		t.Errorf("the written templates make %s", got)
	}
}

func TestGapsInAPlanAreRetiredMembers(t *testing.T) {
	racks := stack("", group("racks", 2, "{type: rack.yaml}")).with("rack.yaml", servers(2)["stack.yaml"]).onHosts()
	const want = "racks.rg/0.0 racks.rg/0.1 racks.rg/2.1 racks.rg/2.3"
	if got := racks.with("now.json", byHand(strings.ReplaceAll(want+" ", " ", "=h-0 "))).run(t, berth.Request{}).units(); got != want {
		t.Errorf("got %s", got)
	}
	if a := servers(1).onHosts().with("now.json", byHand("rg/999999999=h-0")).run(t, berth.Request{}); !a.has(model.Error, "limit") {
		t.Error(a.said())
	}
}

func TestRunningServersStay(t *testing.T) {
	files := stack("", group("rg", 1, server("")), "  vm: "+server("")+"\n").onHosts().
		with("now.json", byHand("rg/0=h-0 vm/0=h-0")).with("rules.yaml", "rules: [{anti-affinity: '*', hosts: h-0}]")
	a := files.run(t, berth.Request{})
	if a.Conflict == nil || !slices.ContainsFunc(a.Conflict.Members, func(c model.Culprit) bool { return strings.HasPrefix(c.ID, "stay:") }) {
		t.Errorf("%s %+v", a.said(), a.Conflict)
	}
	if a := files.run(t, berth.Request{Allow: []string{"moving-data"}}); a.Cost == nil || a.Cost.Moves != 2 {
		t.Errorf("allowed: %s", a.said())
	}
	if a := files.run(t, berth.Request{Retire: []string{"rg/0", "vm/0"}}); a.units() != "rg/1 vm/0" || a.Cost.Moves != 1 {
		t.Errorf("retired: %s", a.units())
	}
}

// pins reads written templates back for each server's host.
func pins(t *testing.T, written folder) map[string]string {
	a := written.onHosts().run(t, berth.Request{Command: berth.Validate})
	if a.Problem == nil {
		t.Fatalf("%s in %v", a.said(), written)
	}
	return zoneRules(a.Problem)
}

func TestAReplanKeepsThePinsOfRunningServers(t *testing.T) {
	for _, pin := range []string{"host", "zone"} {
		original := stack("", group("rg", 3, server("")), "  vm: "+server("availability_zone: ':h-1'")+"\n").onHosts()
		plan, first := original.run(t, berth.Request{}).json(), original.run(t, berth.Request{Output: "heat", Pin: pin}).written()
		for name, replan := range map[string]answer{
			"original": original.with("now.json", plan).run(t, berth.Request{Output: "heat", Pin: pin, Retire: []string{"rg/1"}}),
			"written":  first.onHosts().with("now.json", plan).run(t, berth.Request{Output: "heat", Retire: []string{"rg/1"}}),
		} {
			before, after := pins(t, first), pins(t, replan.written())
			if before["rg/1"] == "" || after["rg/3"] == "" || !strings.Contains(replan.written()["stack.yaml"], "':h-1'") {
				t.Errorf("%s by %s: %v became %v", name, pin, before, after)
			}
			delete(before, "rg/1")
			delete(after, "rg/3")
			if !cmp.Equal(before, after) || replan.has(model.Warning, "pin-replaces") != (name == "original") {
				t.Errorf("%s by %s: %s%s", name, pin, cmp.Diff(before, after), replan.said())
			}
		}
	}
}

func TestServersThatNovaPlacedAreNotPinned(t *testing.T) {
	files := stack("", group("rg", 2, server("")), "  vm: "+server("")+"\n").onHosts().with("now.json", byHand("rg/0=h-0 rg/1=h-1"))
	if got := pins(t, files.run(t, berth.Request{Output: "heat"}).written()); len(got) != 1 || got["vm/0"] == "" {
		t.Errorf("pinned %v, and only vm is new", got)
	}
	// A later plan remembers them, and a new member's wrapper would replace the old ones.
	files["now.json"] = files.run(t, berth.Request{}).json()
	if a := files.run(t, berth.Request{Output: "heat", Retire: []string{"rg/1"}}); !a.has(model.Error, "pin-replaces") || a.Files != nil {
		t.Error(a.said())
	}
	if a := files.run(t, berth.Request{Output: "heat", Pin: "none", Retire: []string{"rg/1"}}); !strings.Contains(a.written()["stack.yaml"], "removal_policies") {
		t.Error(a.said())
	}
}

func TestANewServerDoesNotWaitForAnOldOneIfItNeedNot(t *testing.T) {
	files := servers(2).onHypervisors(1, 1, 3).with("now.json", `{"version": 1, "units": {"rg/0": {"host": "a", "slot": 0}, "rg/1": {"host": "b", "slot": 1}}}`).
		with("rules.yaml", "rules: [{anti-affinity: rg}]")
	request := berth.Request{Output: "heat", Retire: []string{"rg/1"}}
	if a := files.run(t, request); a.Status != model.Optimal || !strings.Contains(a.written()["stack.yaml"], "::c") {
		t.Errorf("with a free host: %s%v", a.said(), a.written())
	}
	request.Down = []string{"c"}
	if a := files.run(t, request); a.Files != nil || !a.has(model.Error, "leave-first") {
		t.Errorf("with only the old server's place: %s", a.said())
	}
	if a := files.with("now.json", `{"version": 1, "units": {"rg/0": {"host": "a", "slot": 0}}}`).run(t, request); !strings.Contains(a.written()["stack.yaml"], `"2": '::b'`) {
		t.Errorf("after the advice: %s%v", a.said(), a.written())
	}
	if a := files.with("rules.yaml", "rules: []").run(t, request); a.Files == nil {
		t.Errorf("with room for both: %s", a.said())
	}
}

func TestAPlanAloneGetsNoCreditThatTheListingDenies(t *testing.T) {
	for _, c := range []struct {
		name     string
		used     []int
		previous string
		want     model.Status
		warns    bool
	}{
		{"not created, and others fill a", []int{3, 0}, "", model.Broken, true},
		{"not created, and it fits", []int{2, 0}, "", model.Valid, false},
		{"it fits only if it runs", []int{3, 2}, "", model.Valid, true},
		{"said to run", []int{3, 2}, "now.json", model.Valid, false},
	} {
		a := servers(4).onHypervisors(c.used...).with("now.json", byHand("rg/0=a rg/1=a rg/2=b rg/3=b")).
			run(t, berth.Request{Command: berth.Check, Plan: "now.json", Previous: c.previous})
		if a.Status != c.want || a.has(model.Warning, "not-running") != c.warns {
			t.Errorf("%s: %s", c.name, a.said())
		}
	}
}

func TestAPartialPlanIsWrittenOnlyWithoutItsLastMembers(t *testing.T) {
	files := servers(3).with("flavors.json", sizes).with("hosts.yaml", "hosts: {h: {count: 3, resources: {cpu: 1, memory: 1G}}}")
	files["now.json"] = `{"version": 1, "units": {"rg/0": {"host": "h-0", "slot": 0}, "rg/1": {"host": "h-1", "slot": 1}, "rg/2": {"host": "h-2", "slot": 2}}}`
	for _, c := range []struct{ down, retire, want string }{{"h-2", "", "rg/0 rg/1"}, {"h-0", "", ""}, {"h-0", "rg/0", "rg/1 rg/2"}} {
		a := files.run(t, berth.Request{Output: "heat", Partial: true, Down: []string{c.down}, Retire: strings.Fields(c.retire)})
		if c.want == "" && (a.Files != nil || !a.has(model.Error, "cannot-rewrite")) {
			t.Errorf("%+v: %s", c, a.said())
		}
		if c.want != "" && (a.written().onHosts().run(t, berth.Request{}).units() != c.want || c.retire == "" && !a.has(model.Warning, "data-left-behind")) {
			t.Errorf("%+v: %s%v", c, a.said(), a.written())
		}
	}
}
