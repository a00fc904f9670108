package juju_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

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

// shellcheck skips the test if there is no shell.
func shellcheck(t *testing.T, script string) {
	t.Helper()

	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	t.Run("shellcheck", func(t *testing.T) {
		if _, err := exec.LookPath("shellcheck"); err != nil {
			t.Skip("needs shellcheck")
		}
		check := exec.Command("shellcheck", "-")
		check.Stdin = strings.NewReader(script)
		if complaints, err := check.CombinedOutput(); err != nil {
			t.Errorf("%s", complaints)
		}
	})
}

func try(t *testing.T, result *berth.Result, environment ...string) trial {
	t.Helper()
	shellcheck(t, written(result))
	run := runScript(t.TempDir(), written(result), "", environment...)
	if left, _ := filepath.Glob(run.folder + "/berth-*"); len(left) > 0 {
		t.Errorf("the script left %v behind", left)
	}
	return run
}

// runScript runs a script on a model whose units' agents are in the given states.
func runScript(folder, text, agents string, environment ...string) trial {
	standIn, _ := filepath.Abs("testdata")
	if err := os.WriteFile(filepath.Join(folder, "units"), []byte(agents), 0o600); err != nil {
		return trial{err: err}
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // a script may wait for ever
	defer cancel()
	script := exec.CommandContext(ctx, "sh", "-c", text)
	script.Dir, script.Env = folder, append(environment, "PATH="+standIn+":"+os.Getenv("PATH"))
	output, err := script.CombinedOutput()
	return trial{folder, string(output), err}
}

func (r trial) mustCall(t *testing.T, calls ...string) {
	t.Helper()
	changes := regexp.MustCompile(`(?m)^(status|show-unit)\|.*\n`).ReplaceAllString(r.file("calls"), "")
	if diff := cmp.Diff(strings.Join(append(calls, ""), "\n"), changes); diff != "" || r.err != nil {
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
		"add-unit|rabbitmq|--to|4/kvm/2",
		"add-unit|rabbitmq|--to|9/kvm/21")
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

func TestAnOmittedApplicationKeepsTheContainerThatItShares(t *testing.T) {
	given := files{"status.yaml": example(t, "status.yaml"), "b.yaml": `applications:
  metal: {charm: x, num_units: 3}
  guest: {charm: x, num_units: 2, to: ["kvm:metal=0", "kvm:metal=1"]}
  probe: {charm: x, num_units: 1, to: [rabbitmq=0]}`}
	result := given.solve(t, "juju-script")
	mustHave(t, machines(result), "guest/0=0/kvm/0", "rabbitmq/0=0/kvm/0", "probe/0=0/kvm/0")
	try(t, result).mustCall(t, "deploy|BUNDLE", "add-unit|probe|--to|0/kvm/0")
	if state := apply(t, written(given.solve(t, "terraform"))); state.made > 0 || state.applications["probe"].Machines[0] != "0/kvm/0" {
		t.Errorf("Terraform makes %d machines, and puts probe on %v", state.made, state.applications["probe"].Machines)
	}
	given["b.yaml"] = "applications: {metal: {charm: x, num_units: 3}}"
	mustHave(t, machines(given.solve(t, "")), "guest/0=0/kvm/0", "rabbitmq/0=0/kvm/0")
}

func TestScriptNamesTheController(t *testing.T) {
	given := files{"status.yaml": status("controller: east", "", ""), "b.yaml": "applications: {b: {charm: x, num_units: 1, to: [a]}}"}
	if got := try(t, given.solve(t, "juju-script"), "JUJU_MODEL=west:m").file("model"); got != "east:m" {
		t.Errorf("the script ran on %q", got)
	}
}

var threeReplicas = files{"h.yaml": "hosts: {h: {count: 5}}", "b.yaml": "applications: {db: {charm: x, num_units: 3}}", "status.yaml": `model: {name: m}
machines: {0: {hostname: h-0}, 1: {hostname: h-1}, 2: {hostname: h-2}}
applications: {db: {units: {db/0: {machine: "0"}, db/1: {machine: "1"}, db/2: {machine: "2"}}}}`}

const threeAgents = "db/0 idle\ndb/1 idle\ndb/2 idle\n"

func TestScriptTakesReplicasDownOneAtATime(t *testing.T) {
	result := threeReplicas.run(berth.Request{Output: "juju-script", Drain: []string{"h-0,h-1"}})
	shellcheck(t, written(result))
	either := strings.NewReplacer("h-3", "spare", "h-4", "spare").Replace(written(result))
	runScript(t.TempDir(), either, threeAgents).mustCall(t, "add-machine|spare", "add-machine|spare",
		"add-unit|db|--to|21", "sleep", "remove-unit|db/0", "sleep", "add-unit|db|--to|22", "sleep", "remove-unit|db/1")
}

func TestScriptForcesOutNoUnitThatRuns(t *testing.T) {
	result := threeReplicas.run(berth.Request{Output: "juju-script", Down: []string{"h-0"}})
	run := runScript(t.TempDir(), written(result), threeAgents)
	if run.err == nil || strings.Count(run.file("calls"), "\n") != 1 || !strings.Contains(run.output, "--drain") {
		t.Errorf("%v after\n%s%s", run.err, run.file("calls"), run.output)
	}
}
