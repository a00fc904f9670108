package juju_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth"
)

// trial is a script's run against testdata/juju.
type trial struct {
	folder, output string
	err            error
}

func (r trial) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.folder, name))
	return regexp.MustCompile(`\./berth-\d+\.yaml`).ReplaceAllString(string(data), "BUNDLE")
}

func try(t *testing.T, result *berth.Result, environment ...string) trial {
	t.Helper()
	standIn, _ := filepath.Abs("testdata")
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	t.Run("shellcheck", func(t *testing.T) {
		if _, err := exec.LookPath("shellcheck"); err != nil {
			t.Skip("needs shellcheck")
		}
		check := exec.Command("shellcheck", "-")
		check.Stdin = strings.NewReader(written(result))
		if complaints, err := check.CombinedOutput(); err != nil {
			t.Errorf("%s", complaints)
		}
	})
	script := exec.Command("sh", "-c", written(result))
	script.Dir, script.Env = t.TempDir(), append(environment, "PATH="+standIn+":"+os.Getenv("PATH"))
	output, err := script.CombinedOutput()
	if left, _ := filepath.Glob(script.Dir + "/berth-*"); len(left) > 0 {
		t.Errorf("the script left %v behind", left)
	}
	return trial{script.Dir, string(output), err}
}

func (r trial) mustCall(t *testing.T, calls ...string) {
	t.Helper()
	if diff := cmp.Diff(strings.Join(append(calls, ""), "\n"), r.file("calls")); diff != "" || r.err != nil {
		t.Errorf("%v\n%s\n%s", r.err, diff, r.output)
	}
}

var twoHosts = files{
	"h.yaml": "hosts: {ash: {zone: az1}, elm: {zone: az2}}",
	"site/b.yaml": `{default-base: ubuntu@22.04, machines: {5: {zone: az2}}, applications: {
  db: {charm: ./charms/db, num_units: 2, trust: true, to: [5, new], options: {key: include-file://key.pem}}}}`,
}

func TestScriptDeploysOnTheMachinesThatJujuNumbers(t *testing.T) {
	run := try(t, twoHosts.solve(t, "juju-script"))
	run.mustCall(t,
		"add-machine|elm|--base|ubuntu@22.04|--constraints|zones=az2",
		"add-machine|ash|--base|ubuntu@22.04|--constraints|zones=az1",
		"deploy|BUNDLE|--map-machines=5=21,6=22|--trust")
	mustHave(t, run.file("deployed.yaml"), "./site/charms/db", "include-file://./site/key.pem", `to: [5, "6"]`)
	if again := (files{"b.yaml": run.file("deployed.yaml")}).validate(); codes(again) != "" {
		t.Error(again.Diagnostics)
	}
}

func TestScriptStopsAtTheFirstFailure(t *testing.T) {
	run := try(t, twoHosts.solve(t, "juju-script"), "FAIL_ON=elm")
	if run.err == nil || strings.Count(run.file("calls"), "\n") != 1 || !strings.Contains(run.output, "no such thing") {
		t.Errorf("%v after\n%s%s", run.err, run.file("calls"), run.output)
	}
}

// oddText is special to the shell, to YAML and to Terraform. oddYAML is the same, quoted.
const (
	oddText = "it's \"$HOME\" `id` $(id) ${x} $${y} %{z} \\ #"
	oddYAML = "'it''s \"$HOME\" `id` $(id) ${x} $${y} %{z} \\ #'"
)

var oddNames = files{
	"h.yaml": "hosts: {" + oddYAML + ": {zone: east wing}}",
	"b.yaml": "applications: {db: {charm: x, num_units: 1, options: {" + oddYAML + ": " + oddYAML + ", motd: \"a\\nBUNDLE\\nb\"}}}",
}

func TestNamesStayTextInTheScript(t *testing.T) {
	run := try(t, oddNames.solve(t, "juju-script"))
	run.mustCall(t, "add-machine|"+oddText+`|--constraints|zones=east\ wing`, "deploy|BUNDLE|--map-machines=0=21")
	if got := decode(t, run.file("deployed.yaml")).Machines["0"].Annotations["berth-host"]; got != oddText {
		t.Errorf("the annotation is %q", got)
	}
}

func TestHostnamesAreNotTakenForAnythingElse(t *testing.T) {
	given := files{"b.yaml": "applications: {db: {charm: x, num_units: 1}}", "h.yaml": "hosts: {-n2: }"}
	try(t, given.solve(t, "juju-script")).mustCall(t, "add-machine|--|-n2", "deploy|BUNDLE|--map-machines=0=21")
	for _, name := range []string{"ssh:root@db", "zone=az1", "4"} {
		given["h.yaml"] = "hosts: {'" + name + "': }"
		if got := codes(given.run(berth.Request{Output: "juju-script"})); got != "bad-name!" {
			t.Errorf("%s: [%s]", name, got)
		}
	}
}

func TestScriptAddsOnlyWhatALiveModelLacks(t *testing.T) {
	given := files{"status.yaml": example(t, "status.yaml"), "b.yaml": example(t, "nested.yaml")}
	run := try(t, given.solve(t, "juju-script"))
	run.mustCall(t,
		"add-machine|kvm:9|--constraints|cores=8 mem=32G",
		"add-unit|guest|--to|9/kvm/21",
		"add-unit|rabbitmq|--to|9/kvm/21",
		"add-unit|rabbitmq|--to|4/kvm/2")
	if run.file("model") != "prod" {
		t.Errorf("the script ran on the model %q", run.file("model"))
	}
	if got := codes(given.run(berth.Request{Output: "juju"})); got != "not-written!" {
		t.Errorf("a bundle cannot reach guest/5, yet the diagnostics are [%s]", got)
	}
}

const smallModel = `model: {name: prod, version: 3.6.1}
machines: {"2": {hostname: ash}, "6": {hostname: elm}}
application-endpoints: {logs: {url: ops.logs}}
applications:
  db: {units: {db/1: {machine: "2"}, db/4: {machine: 6/lxd/3}}, relations: {log: [logs], tls: [{related-application: vault}]}}
  vault: {units: {vault/0: {machine: "6"}}, relations: {certs: [{related-application: db}]}}
`

func TestScriptDeploysTheNextStage(t *testing.T) {
	run := try(t, files{"status.yaml": smallModel, "h.yaml": "hosts: {ash: , elm: , fir: }", "b.yaml": `
saas: {logs: {url: ops.logs}, metrics: {url: ops.metrics}}
applications:
  db: {charm: db, num_units: 2, to: [new, "lxd:vault=0"]}
  web: {charm: web, num_units: 2, to: [new, "lxd:db=0"], options: {port: 80}}
  ntp: {charm: ntp}
relations: [["db:log", logs], ["web:db", "db:db"], [web, metrics]]`}.solve(t, "juju-script"))
	run.mustCall(t, "add-machine|fir", "deploy|BUNDLE", "consume|ops.metrics|metrics", "integrate|web:db|db:db", "integrate|web|metrics",
		"add-unit|web|--to|21", "add-unit|web|--to|lxd:2")
	if want := "applications:\n  web: {charm: web, num_units: 0, options: {port: 80}}\n  ntp: {charm: ntp}\n"; run.file("deployed.yaml") != want {
		t.Errorf("deployed:\n%s", run.file("deployed.yaml"))
	}
}

func TestScriptReplacesTheUnitsOfDeadHosts(t *testing.T) {
	given := files{"status.yaml": smallModel, "h.yaml": "hosts: {ash: {state: down}, elm: {state: down}, fir: , oak: {tags: [hsm]}}", "b.yaml": `
applications: {db: {charm: db, num_units: 1}, vault: {charm: vault, num_units: 1, constraints: tags=hsm}}`}
	run := try(t, given.solve(t, "juju-script"))
	run.mustCall(t, "add-machine|fir", "add-machine|oak|--constraints|tags=hsm", "add-unit|db|--to|21", "add-unit|vault|--to|22",
		"remove-unit|--force|db/1", "remove-unit|--force|vault/0", "remove-unit|--force|db/4")
}

func TestScriptForAMatchingModelDoesNothing(t *testing.T) {
	given := files{"status.yaml": smallModel, "b.yaml": `applications: {vault: {charm: vault, num_units: 1}}`}
	try(t, given.solve(t, "juju-script")).mustCall(t)
}
