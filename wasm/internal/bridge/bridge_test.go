package bridge

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/wasm/internal/view"
)

var (
	site  = File{"./site.yaml", []byte("berth: 1\napplications: {db: {units: 2, needs: {memory: 1.5G}}, web: {}}\nrules: [{affinity: db}]")}
	hosts = File{"/srv/hosts.yaml", []byte("hosts: {a: {resources: {cpu: 4, memory: 4G}, used: {memory: 1G}}}")}
	plan  = File{"plan.json", []byte(`{"version": 1, "units": {"db/0": {"host": "a"}}}`)}
)

func TestAPreviewAsksWhatTheFilesAllow(t *testing.T) {
	for _, c := range []struct {
		flags  string
		files  []File
		status string
	}{
		{"", []File{site}, "valid"},
		{"", []File{hosts}, "valid"},
		{"", []File{site, hosts}, "optimal"},
		{`, "plan": "plan.json"`, []File{site, hosts, plan}, "broken"},
	} {
		reply, err := Run(t.Context(), `{"command": "preview"`+c.flags+"}", c.files, nil)
		if err != nil || !strings.Contains(reply.JSON, `"status": "`+c.status+`"`) {
			t.Errorf("want %s, got %v:\n%s", c.status, err, reply.JSON)
		}
	}
}

func TestTheViewHasRoomAndEachRulesUnits(t *testing.T) {
	reply, err := Run(t.Context(), `{"command": "preview", "overcommit": {"memory": 2}, "page": {"view": true}}`, []File{site, hosts}, nil)
	var got view.View
	if err != nil || json.Unmarshal([]byte(reply.View), &got) != nil || len(got.Hosts) != 1 || len(got.Rules) != 1 {
		t.Fatalf("%v: %+v", err, reply)
	}
	want := view.Host{Name: "a", State: "ready", Total: view.Amounts{"cpu": 4, "memory": 8 << 20}, Used: view.Amounts{"memory": 1 << 20}}
	if diff := cmp.Diff(want, got.Hosts[0]); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"db/0", "db/1"}, got.Groups[got.Rules[0].Groups[0]]); diff != "" {
		t.Error(diff)
	}
}

func TestAFolderDoesNotStandForUnlistedFiles(t *testing.T) {
	files := []File{{"cloud/site.yaml", site.Data}, {"cloud/hosts.yaml", hosts.Data}}
	for unlisted, status := range map[string]string{``: "optimal", `"cloud/hosts.yaml"`: "valid"} {
		reply, err := Run(t.Context(), `{"command": "preview", "inputs": ["cloud/"], "page": {"unlisted": [`+unlisted+`]}}`, files, nil)
		if err != nil || !strings.Contains(reply.JSON, `"status": "`+status+`"`) {
			t.Errorf("want %s, got %v:\n%s", status, err, reply.JSON)
		}
	}
}

func TestAPlanThatIsHandedBackIsCheckedAgain(t *testing.T) {
	for host, status := range map[string]string{"a": "feasible", "nowhere": "broken"} {
		found := fmt.Sprintf(`{"Units": [{"Application": "web", "Key": "0", "Host": %q}]}`, host)
		lone := File{"site.yaml", []byte("berth: 1\napplications: {web: {}}")}
		reply, err := Run(t.Context(), `{"command": "solve", "page": {"found": `+found+`}}`, []File{lone, hosts}, nil)
		if err != nil || !strings.Contains(reply.JSON, `"status": "`+status+`"`) {
			t.Errorf("want %s, got %v:\n%s", status, err, reply.JSON)
		}
	}
}

func TestOptionsOfTheWrongShapeAreRefused(t *testing.T) {
	for request, want := range map[string]string{
		`{"timeout": 1}`:     `there is no option "timeout"`,
		`{"down": "a"}`:      "the option down cannot take this string",
		`{"output": "text"}`: `there is no output "text"`,
	} {
		if _, err := Run(t.Context(), request, []File{site}, nil); err == nil || err.Error() != want {
			t.Errorf("%s: want %q, got %v", request, want, err)
		}
	}
}
