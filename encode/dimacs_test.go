package encode_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/irifrance/gini"
	"github.com/irifrance/gini/z"

	"github.com/berth-planner/berth/encode"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

const site = `
hosts:
  a: {count: 2, zone: az1, labels: {disk: ssd}, resources: {cpu: 6}}
  b "2": {zone: az2, labels: {disk: ssd}, resources: {cpu: 6}}
  c: {count: 2, zone: az2, resources: {cpu: 4}}
applications:
  agent: {units: all, needs: {cpu: 1}}
  db: {units: %d, needs: {cpu: 3}}
  backup: {to: ["lxd:db=1"], needs: {cpu: 1}}
  web: {units: 4, needs: {cpu: 1}, ports: [80]}
  cache: {units: 2, needs: {cpu: 1}}
  vault: {needs: {cpu: 2}}
rules:
  - {affinity: db, hosts: disk=ssd}
  - {anti-affinity: db}
  - {spread: web}
  - {affinity: cache, with: web}
  - {isolate: vault}
  - {affinity: web, soft: true}
`

// solveFile reads DIMACS as a stranger would: by a solver, and the comments.
func solveFile(t *testing.T, text string) *model.Plan {
	t.Helper()
	solver, err := gini.NewDimacs(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	if solver.Solve() != 1 {
		return nil
	}
	plan, waiting, quoted := &model.Plan{}, map[string][]string{}, regexp.MustCompile(`"(\\.|[^"])*"`)
	for line := range strings.Lines(text) {
		words, names := strings.Fields(line), quoted.FindAllString(line, -1)
		for i := range names {
			names[i], _ = strconv.Unquote(names[i])
		}
		if strings.HasPrefix(line, "c group ") {
			waiting[words[2]] = names
		} else if lit, _ := strconv.Atoi(words[min(2, len(words)-1)]); strings.HasPrefix(line, "c place ") && solver.Value(z.Dimacs2Lit(lit)) {
			app, key, _ := strings.Cut(waiting[words[3]][0], "/")
			waiting[words[3]] = waiting[words[3]][1:]
			plan.Units = append(plan.Units, model.Unit{Application: app, Key: key, Slot: model.NoSlot, Host: names[0]})
		}
	}
	return plan
}

func TestAModelOfTheFileIsAPlan(t *testing.T) {
	for replicas, exists := range map[int]bool{2: true, 3: true, 4: false} {
		problem := verifytest.Problem(t, fmt.Sprintf(site, replicas))
		var out bytes.Buffer
		if err := encode.WriteDIMACS(t.Context(), &out, problem); err != nil {
			t.Fatal(err)
		}
		plan := solveFile(t, out.String())
		if (plan != nil) != exists {
			t.Fatalf("with %d replicas the file has a model: %v", replicas, plan != nil)
		} else if plan == nil {
			continue
		}
		if _, violations := verify.Plan(problem, plan); slices.ContainsFunc(violations, func(v model.Violation) bool { return !v.Soft }) {
			t.Errorf("%s breaks %v", verifytest.Words(plan), violations)
		}
	}
}

func TestNothingIsWrittenForAProblemTooLarge(t *testing.T) {
	problem := verifytest.Problem(t, "hosts: {n: {count: 3000}}\napplications: {web: {units: 3000}}")
	var out bytes.Buffer
	if err := encode.WriteDIMACS(t.Context(), &out, problem); err == nil || out.Len() > 0 {
		t.Errorf("got %d bytes and error %v", out.Len(), err)
	}
}
