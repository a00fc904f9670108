package juju_test

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth"
)

// stockBundle has the types that Juju decodes into.
type stockBundle struct {
	Machines map[string]struct {
		Constraints, Series, Base string
		Annotations               map[string]string
	}
	Applications map[string]struct {
		Units         int `yaml:"num_units"`
		Scale         int
		To            []string
		Expose, Trust bool
	}
}

var plainItem = regexp.MustCompile(`^((lxd:|kvm:)?[0-9]+|[a-z][a-z0-9-]*/[0-9]+)$`)

func decode(t tester, text string) (base stockBundle) {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&base)
	for err == nil {
		err = decoder.Decode(&stockBundle{})
	}
	if !errors.Is(err, io.EOF) {
		t.Fatalf("%v in\n%s", err, text)
	}
	return base
}

// holdToJuju reads a written bundle again. It must draw no diagnostic, place each
// unit plainly, and give the same machines, on hosts that meet its constraints.
func holdToJuju(t tester, result *berth.Result, hosts string) {
	t.Helper()
	text := written(result)
	bundle := decode(t, text)
	for name, app := range bundle.Applications {
		for _, item := range app.To {
			if !plainItem.MatchString(item) {
				t.Errorf("%s has the item %q", name, item)
			}
		}
		if len(app.To) != app.Units+app.Scale {
			t.Errorf("%s has %d items for %d units", name, len(app.To), app.Units+app.Scale)
		}
	}
	again := files{"b.yaml": text}.validate()
	if len(again.Diagnostics) > 0 || machines(again) != machines(result) {
		t.Fatalf("%v\nplanned %s\n   read %s\n%s", again.Diagnostics, machines(result), machines(again), text)
	}
	plan := new(strings.Builder)
	if err := result.Write(plan, berth.Style{Format: "json"}); err != nil {
		t.Fatalf("%v", err)
	}
	checked := files{"b.yaml": text, "h.yaml": hosts, "included.json": plan.String()}.run(berth.Request{Command: berth.Check, Plan: "included.json"})
	if checked.Status != "valid" {
		t.Fatalf("the plan breaks its own bundle: %v %v\n%s", checked.Violations, checked.Diagnostics, text)
	}
}

const oneHost = "hosts: {ash: {zone: az1, tags: [ssd], resources: {cpu: 8, memory: 32G}}}"

func TestBundleKeepsWhatTheUserWrote(t *testing.T) {
	given := files{"h.yaml": oneHost, "a.yaml": `# About the site.
series: jammy
variables: {size: &size 3}

machines:
  # The only one.
  100:
    zone: az1 # by the door
    annotations: {owner: ops}

applications:
  web: # front
    to: lxd:100
    num_units: "1"
    # Measured.
    constraints: mem=4G
    charm: web
    options: {workers: *size}
`, "b.yaml": `applications:
  # From the overlay.
  web:
    constraints: mem=6G tags=ssd image-id=golden
    offers: {site: {endpoints: [http]}}
`}
	const want = `# About the site.
series: jammy
variables: {size: &size 3}

machines:
  # The only one.
  100:
    annotations: {owner: ops, berth-host: ash}
    constraints: zones=az1 tags=ssd mem=6G # by the door

applications:
  # From the overlay.
  web: # front
    to: ['lxd:100']
    num_units: 1
    # Measured.
    constraints: mem=6G tags=ssd
    charm: web
    options: {workers: *size}
---
applications:
  web:
    # Measured.
    constraints: mem=6G tags=ssd image-id=golden
    offers: {site: {endpoints: [http]}}
`
	result := given.solve(t, "juju")
	if _, got, _ := strings.Cut(written(result), "\n\n"); got != want {
		t.Error(cmp.Diff(want, got))
	}
	holdToJuju(t, result, oneHost)
	if again := written(files{"a.yaml": written(result), "h.yaml": oneHost}.solve(t, "juju")); again != written(result) {
		t.Errorf("a second writing differs:\n%s", cmp.Diff(written(result), again))
	}
}

func TestOddBundlesAreWrittenForStockJuju(t *testing.T) {
	hosts := example(t, "hosts.yaml")
	for name, c := range map[string]struct{ bundle, has string }{
		"shared through an alias": {"applications:\n  a: &same {charm: x, num_units: 1}\n  b: *same\n  c: {<<: *same, num_units: 2}", `to: ["2", "3"]`},
		"an overlay's anchor":     {"applications: {a: {charm: x, num_units: 1, options: {k: &v 1}}}\n---\nvariables: [&v 2]\napplications: {a: {options: {l: *v, m: *v}}}", "l: 2, m: 2"},
		"an image on the metal":   {"applications: {a: {charm: x, num_units: 1}}\n---\napplications: {a: {constraints: image-id=golden}}", "constraints: image-id=golden zones="},
		"an own base":             {"{default-base: ubuntu@22.04, applications: {a: {charm: x, num_units: 1, series: focal}}}", "series: focal, annotations"},
		"an empty to":             {"applications:\n  a:\n    to: # anywhere\n    charm: x\n    num_units: 1", `to: ["0"] # anywhere`},
		"no units":                {"applications: {a: {charm: x, num_units: 0, to: []}}", "num_units: 0}"},
		"juju-deployer": {
			"base: {services: {a: {charm: x}}}\nd:\n  inherits: base\n  series: trusty\n  services: {b: {branch: lp:b, charm: ./b, to: 'lxc:a=0'}, c: {charm: x, to: 0}, d: {charm: x, to: zone=az2}}\n  relations: [[a, [b, c]]]",
			"zones=az2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			request := berth.Request{Output: "juju"}
			if name == "juju-deployer" {
				request.Deployment = "d"
			}
			result := files{"b.yaml": c.bundle, "h.yaml": hosts}.run(request)
			if result.Plan == nil {
				t.Fatal(machines(result))
			}
			mustHave(t, written(result), c.has)
			holdToJuju(t, result, hosts)
		})
	}
}

func TestOvercommittedContainersStillMatchTheirHost(t *testing.T) {
	given := files{"h.yaml": oneHost, "b.yaml": `applications: {a: {charm: x, num_units: 3, constraints: cores=6, to: ["lxd:any"]}}`}
	result := given.run(berth.Request{Output: "juju", Overcommit: map[string]float64{"cpu": 4}})
	mustHave(t, written(result), "constraints: cores=4 zones=az1")
}

func TestBundleSaysWhatItCannotCarry(t *testing.T) {
	const bundle = "applications: {a: {charm: x, num_units: 1}}"
	for want, given := range map[string]files{
		"":             {"b.yaml": bundle, "r.yaml": "rules: [{affinity: a, hosts: zone=az1}, {anti-affinity: a}]"},
		"not-written!": {"b.yaml": bundle, "r.yaml": "rules: [{affinity: a, hosts: ash}]", "i.yaml": "hosts: {elm: {zone: az1, tags: [ssd]}}"},

		"kubernetes kubernetes!": {"b.yaml": "bundle: kubernetes\n" + bundle},
	} {
		given["h.yaml"] = oneHost
		if got := codes(given.run(berth.Request{Output: "juju"})); got != want {
			t.Errorf("got [%s], want [%s]", got, want)
		}
	}
}
