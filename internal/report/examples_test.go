package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

type example struct {
	problem *model.Problem
	outcome *model.Outcome
	options report.Options
}

func (e example) as(t testing.TB, format string) string {
	t.Helper()
	var out strings.Builder
	e.options.Format = format
	if err := report.Write(&out, e.problem, e.outcome, e.options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

const site = `
hosts:
  node-1: {zone: az1, resources: {cpu: 8, memory: 32G}}
  node-2: {zone: az2, resources: {cpu: 8, memory: 32G}, used: {cpu: 1}}
  node-3: {zone: az1, resources: {cpu: 4, memory: 16G, gpu: 1}}
  node-4: {zone: az2, state: down}
  node-5: {zone: az3, state: cordoned}
applications:
  db: {units: 2, needs: {cpu: 4, memory: 8G}}
  web: {units: 3, needs: {cpu: 1, memory: 100M}, to: ["lxd:any"]}
  log: {to: [web/0]}
  agent: {units: all}
rules:
  - {name: apart, anti-affinity: db}
  - {anti-affinity: web, soft: 5}
`

const sitePlan = `db/0#0=node-1 db/1#1=node-3 web/0#0=node-1@node-1/lxd/0 web/1#1=node-2@node-2/lxd/0 web/2#2=node-2@node-2/lxd/1
	log/0#0=node-1@node-1/lxd/0 agent/node-1=node-1 agent/node-2=node-2 agent/node-3=node-3`

func scored(command string, status model.Status, problem *model.Problem, plan *model.Plan) example {
	cost, violations := verify.Plan(problem, plan)
	return example{problem, &model.Outcome{Status: status, Plan: plan, Cost: &cost, Violations: violations}, report.Options{Command: command}}
}

func at(line int) model.Position { return model.Position{File: "site.yaml", Line: line, Column: 5} }

func clash() *model.Conflict {
	return &model.Conflict{Minimal: true,
		Members: []model.Culprit{
			{ID: "ssd", At: at(14), Text: "db must run on hosts with disk=ssd", Detail: "2 hosts match: a, b"},
			{ID: "apart", At: at(15), Text: "no two db units may share a host", Detail: "db has 3 units"},
		},
		Remedies: []model.Remedy{{Text: "add 1 host like a"}, {Text: "run 2 units of db", At: at(9)}},
	}
}

func large(t testing.TB, hosts, units int) example {
	text := fmt.Sprintf("hosts:\n  a: {count: %d, zone: az1, resources: {cpu: 32}}\n  b: {count: %[1]d, zone: az2, resources: {cpu: 16}}\napplications:\n", hosts/2)
	for app := range 14 {
		text += fmt.Sprintf("  app%d: {units: %d, needs: {cpu: 2}}\n", app, units/14)
	}
	problem, plan := verifytest.Problem(t, text), &model.Plan{Next: map[string]int{}}
	for _, app := range problem.Applications {
		plan.Next[app.Name] = app.Units
		for i := range app.Units {
			host := problem.Hosts[len(plan.Units)%(hosts-1)].Name
			plan.Units = append(plan.Units, model.Unit{Application: app.Name, Key: fmt.Sprint(i), Slot: i, Host: host, Machine: host})
		}
	}
	return scored("solve", model.Optimal, problem, plan)
}

// examples holds an outcome of every shape, by the name of its golden file.
func examples(t testing.TB) map[string]example {
	all := map[string]example{}
	add := func(name, command string, status model.Status, plan string) example {
		all[name] = scored(command, status, verifytest.Problem(t, site), verifytest.Plan(plan))
		return all[name]
	}
	bare := func(name string, outcome model.Outcome, options report.Options) {
		all[name] = example{verifytest.Problem(t, site), &outcome, options}
	}
	add("optimal", "solve", model.Optimal, sitePlan).outcome.Plan.Next = map[string]int{"db": 2, "web": 3, "log": 1, "gone": 4}
	add("gap", "solve", model.Feasible, sitePlan).outcome.Bound = map[model.Objective]int64{model.Penalty: 4, model.Hosts: 3}
	add("unchanged", "solve", model.Optimal, sitePlan).problem.Previous = verifytest.Plan(sitePlan)
	replan := add("replan", "solve", model.Optimal, sitePlan)
	replan.problem.Previous, replan.outcome.Cost.Moves = &model.Plan{}, 1
	replan.outcome.Changes = []model.Change{
		{Action: "remove", Unit: "agent/node-4", From: "node-4", Reason: "node-4 is down"},
		{Action: "move", Unit: "db/1", From: "node-4", To: "node-3", Reason: "node-4 is down"},
		{Action: "add", Unit: "web/2", To: "node-2"},
	}
	add("check-valid", "check", model.Valid, sitePlan)
	add("check-broken", "check", model.Broken, strings.Replace(sitePlan, "db/1#1=node-3", "db/1#1=node-1", 1))
	add("fits", "validate", model.Valid, sitePlan)
	add("no-hosts", "validate", model.Valid, "db/0= db/1= web/0= web/1= web/2= log/0=").problem.Hosts = nil
	all["no-hosts"].outcome.Violations, all["no-hosts"].outcome.Cost = nil, nil
	juju := "db/0=node-1@10 db/1=node-3@2 web/0=node-1@10/lxd/0 web/1=node-2@0/kvm/0 web/2=node-2@0/lxd/0 log/0=node-1@10/lxd/0"
	add("juju", "solve", model.Optimal, juju).problem.NumberMachines = true
	machines := add("juju-no-hosts", "validate", model.Valid, juju)
	machines.problem.NumberMachines, machines.problem.Hosts = true, nil

	bare("conflict", model.Outcome{Status: model.Infeasible, Conflict: clash()}, report.Options{})
	long := clash()
	long.Minimal, long.Summary, long.Remedies = false, "3 units need 3 hosts and only 2 are allowed", long.Remedies[:1]
	long.Members[0].Detail = "2 hosts match: storage-1.dc1.example.com and storage-2.dc1.example.com, of which neither is down"
	bare("conflict-long", model.Outcome{Status: model.Infeasible, Conflict: long}, report.Options{})
	bare("unknown", model.Outcome{Status: model.Unknown}, report.Options{})
	bare("invalid", model.Outcome{Status: model.Invalid, Diagnostics: []model.Diagnostic{
		{Severity: model.Error, Code: "unknown-key", At: at(3), Text: `an application has no key "unist"`},
		{Severity: model.Warning, Code: "usage", Text: "nowhere in particular"},
	}}, report.Options{})
	bare("drill", model.Outcome{Status: model.Broken, Losses: []model.Loss{
		{Lost: "az1", Units: []string{"db/0", "log/0"}, Outage: []string{"log"}, NoQuorum: []string{"db"}, Verdict: model.Fails, Restart: model.Infeasible, Conflict: clash()},
		{Lost: "az2", Units: []string{"db/1"}, Pending: []string{"db/1"}, Verdict: model.Degraded, Restart: model.Infeasible, Conflict: clash()},
		{Lost: "az3", Units: []string{"web/0"}, LeftBehind: []string{"web/0"}, Verdict: model.Survives, Restart: model.Optimal, Moves: 1},
		{Lost: "", Verdict: model.Unsettled, Restart: model.Unknown},
	}}, report.Options{Command: "drill", Scope: "zone"})
	losses := make([]model.Loss, 100)
	for i := range losses {
		losses[i] = model.Loss{Lost: fmt.Sprint("h", i), Verdict: model.Survives, Restart: model.Feasible, Moves: i % 7}
	}
	losses[41].Verdict = model.Fails
	losses[41].Outage, losses[41].Units = []string{"log"}, []string{"log/0"}
	bare("drill-large", model.Outcome{Status: model.Broken, Losses: losses}, report.Options{Command: "drill", Scope: "host"})
	bare("drill-valid", model.Outcome{Status: model.Valid, Losses: losses[:2]}, report.Options{Command: "drill", Scope: "host"})

	all["large"], all["replan-large"] = large(t, 100, 700), large(t, 100, 700)
	all["replan-large"].problem.Previous = &model.Plan{}
	for i, unit := range all["large"].outcome.Plan.Units[:90] {
		change := model.Change{Action: "move", Unit: unit.Name(), From: "c", To: unit.Host, Reason: fmt.Sprintf("c-%d is down", i%12)}
		if i >= 80 {
			change = model.Change{Action: "add", Unit: unit.Name(), To: unit.Host}
		}
		all["replan-large"].outcome.Changes = append(all["replan-large"].outcome.Changes, change)
	}
	all["replan-large"].outcome.Cost.Moves = 80
	return all
}
