package juju_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
)

const twoMetal = "m: {charm: x, num_units: 2}"

func TestPlacementFollowsJuju(t *testing.T) {
	for _, c := range []struct{ name, bundle, machines, codes string }{
		{"machines are renumbered in numeric order", `{machines: {10: , 9: }, applications: {a: {charm: x, num_units: 2, to: [10, 9]}}}`, "a/0=1 a/1=0", ""},
		{"a machine number does not repeat", `{machines: {0: }, applications: {a: {charm: x, num_units: 2, to: ["lxd:0"]}}}`, "a/0=0/lxd/0 a/1=1", "short-to"},
		{"a unit does not repeat", `applications: {` + twoMetal + `, z: {charm: x, num_units: 2, to: [m/1]}}`, "m/0=0 m/1=1 z/0=1 z/1=2", "short-to"},
		{"lxd:new repeats", `applications: {a: {charm: x, num_units: 2, to: ["lxd:new"]}}`, "a/0=0/lxd/0 a/1=1/lxd/0", "short-to"},
		{"an application runs out, and the container is lost", `applications: {` + twoMetal + `, z: {charm: x, num_units: 3, to: ["lxd:m"]}}`,
			"m/0=0 m/1=1 z/0=0/lxd/0 z/1=1/lxd/0 z/2=2", "out-of-units short-to"},
		{"a named unit does not advance the count", `applications: {` + twoMetal + `, z: {charm: x, num_units: 2, to: [m/0, m]}}`, "m/0=0 m/1=1 z/0=0 z/1=0", ""},
		{"each typed item is a container, and lxc is lxd", `{machines: {0: }, applications: {a: {charm: x, num_units: 2, to: ["lxc:0", "lxd:0"]}}}`, "a/0=0/lxd/0 a/1=0/lxd/1", ""},
		{"containers do not nest", `applications: {a: {charm: x, num_units: 1, to: ["kvm:new"]}, b: {charm: x, num_units: 2, to: [a/0, "lxd:a/0"]}}`,
			"a/0=0/kvm/0 b/0=0/kvm/0 b/1=0/lxd/0", ""},
		{"scale and services are the old names", `services: {a: {charm: x, scale: 1}}`, "a/0=0", ""},
		{"the last of two keys wins", `applications: {a: {charm: x, num_units: 2, num_units: 1}}`, "a/0=0", "duplicate-key"},
		{"a misspelt count is none", `applications: {a: {charm: x, num_untis: 2}}`, "", "no-units unknown-key"},
		{"a scalar to is read as meant", `{machines: {0: }, applications: {a: {charm: x, num_units: 1, to: "lxd:0"}}}`, "a/0=0/lxd/0", "scalar-to"},
		{"an overlay replaces to and deletes with relations", "{applications: {" + twoMetal + ", b: {charm: x, num_units: 1}, z: {charm: x, num_units: 1, to: [m/0]}}, relations: [[b, z]]}\n---\napplications: {b: , m: {}, z: {to: [m/1]}}",
			"m/0=0 m/1=1 z/0=1", ""},
		{"a wrong type voids an overlay", "applications: {" + twoMetal + "}\n---\napplications: {m: {num_units: 1, to: new}}", "m/0=0 m/1=1", "void-overlay"},
		{"deployer counts one unit, bar a subordinate", `d: {services: {a: {charm: x}, ntp: {charm: ntp}}}`, "a/0=0", ""},
		{"deployer repeats nothing and pairs by index", `d: {services: {` + twoMetal + `, z: {charm: x, num_units: 3, to: ["lxc:m=1", m]}}}`, "m/0=0 m/1=1 z/0=1/lxd/0 z/1=1 z/2=2", "short-to"},
		{"deployer's force-machine", `d: {services: {a: {charm: x, force-machine: 0}, b: {charm: x, to: "kvm:0"}}}`, "a/0=0 b/0=0/kvm/0", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := files{"b.yaml": c.bundle}.validate()
			if got := machines(result); got != c.machines || codes(result) != c.codes {
				t.Errorf("got %s [%s], want %s [%s]", got, codes(result), c.machines, c.codes)
			}
		})
	}
}

// TestWhatJujuRejectsIsAnError is also what lets a second reading vouch for a written bundle.
func TestWhatJujuRejectsIsAnError(t *testing.T) {
	app := func(fields string) string {
		return "applications: {b: {charm: x, num_units: 1}, a: {charm: x, " + fields + "}}"
	}
	top := func(fields string) string { return app("num_units: 1") + "\n" + fields }
	for code, bundles := range map[string][]string{
		"bad-value": {
			top("bundle: iaas"), top("series: Jammy"), top("default-base: ubuntu"), top("machines: {one: }"), "{series: jammy, applications: }",
			top("bundle: kubernetes\nmachines: {0: }"), top("saas: {Far: {url: a.b}}"), top("saas: {far: {url: nowhere}}"),
			app("num_units: -1"), app("num_units: 1, scale: 1"), app("revision: 3"), app("revision: -1, channel: edge"), app("base: jammy"),
			app("storage: {data: 'ten gigs'}"), app("storage: {Data: 1G}"), app("devices: {gpu: '0,gpu'}"), app(`resources: {"": 1}`),
			top("---\napplications: {a: {offers: {o: {endpoints: [Db]}}}}"), top("---\napplications: {a: {expose: true, exposed-endpoints: {db: {}}}}"),
			top("---\napplications: {a: {exposed-endpoints: {db: {expose-to-cidrs: [10.0.0.1]}}}}"),
		},
		"wrong-type": {app("num_units: two"), app("resources: {r: 1.5}"), app("options: [a]"), top("relations: [a]")},
		"no-charm":   {"applications: {b: {charm: x, num_units: 1}, a: }", app("num_units: 1, charm: ''")},
		"bad-constraint": {
			app("constraints: mem=4GB"), app("constraints: mem=4g"), app("constraints: memory=4G"), app("constraints: cores=1 cpu-cores=1"),
			app(`constraints: "tags=a\u00a0mem=4G"`), app("constraints: cores=1.5"), app("constraints: arch=x86"), app("constraints: 'mem = 4G'"), app("constraints: allocate-public-ip=maybe"),
			app("constraints: spaces=^oam, bindings: {'': oam}"), app("num_units: 1, to: [new], constraints: 'cores=1  mem=1G', bindings: {'': oam}"),
		},
		"bad-placement": {
			app("num_units: 1, to: [new, new]"), app("num_units: 1, to: [zone=az1]"), app("num_units: 1, to: [0/lxd/0]"), app("num_units: 1, to: [new/0]"),
			app("num_units: 1, to: ['01']"), app("num_units: 1, to: [b/1]"), app("num_units: 1, to: [b=1]"), app("num_units: 1, to: ['vm:b']"), app("placement: a=b"),
			app("scale: 2, to: [a=b, c=d]") + "\nbundle: kubernetes", app("scale: 1, placement: ssd") + "\nbundle: kubernetes",
		},
		"unknown-name": {
			app("num_units: 1, to: [0]"), app("num_units: 1, to: [c]"), app("num_units: 1, to: [lxd]"), top("relations: [[a, c]]"),
			app("num_units: 1, to: [b]") + "\n---\napplications: {b: }",
			app("num_units: 1, to: [0]") + "\n---\nmachines: {0: }", // an overlay cannot repair its base
			"d: {inherits: e, services: {a: {charm: x}}}",
		},
		"unused-machine": {top("machines: {0: }")},
		"cycle":          {app("num_units: 2, to: [new, a/0]"), "d: {inherits: d, services: {a: {charm: x}}}"},
		"bad-relation": {
			top("relations: [[a]]"), top("relations: [[a, 'b:DB']]"), top("relations: [['a:x', 'a:y']]"), top("relations: [[a, b], [b, a]]"),
			top("relations: [[a, b]]\n---\nrelations: [[a, b]]"),
		},
		"duplicate-key": {top("saas: {a: {url: m.a}}"), top("services: {c: {charm: x}}")},
		"overlay-only":  {app("offers: {o: {endpoints: [db]}}"), app("constraints: image-id=golden")},
		"missing-file":  {"include-config: gone.yaml\nd: {services: {a: {charm: x}}}"},
		"limit":         {app("num_units: 1000000000"), app("constraints: mem=9999999999P")},
	} {
		for _, bundle := range bundles {
			result := files{"b.yaml": bundle}.validate()
			if !strings.Contains(codes(result), code+"!") || result.Diagnostics[0].At.Line == 0 {
				t.Errorf("want %s with a line, got %v for\n%s", code, result.Diagnostics, bundle)
			}
		}
	}
}

func TestAMistakenCountIsOneError(t *testing.T) {
	for _, counted := range []string{"num_units: three", "num_units: -1", "num_units: [3]", "scale: three"} {
		for _, item := range []string{"lxd:db/0", "db/2", "db"} {
			bundle := "applications: {db: {charm: x, to: [new], " + counted + "}, web: {charm: x, num_units: 1, to: ['" + item + "']}}"
			if got := (files{"b.yaml": bundle}).validate().Diagnostics; len(got) != 1 {
				t.Errorf("got %v for\n%s", got, bundle)
			}
		}
	}
}

func TestSurprisesAreWarnings(t *testing.T) {
	for code, bundle := range map[string]string{
		"ignored-constraint":   `{machines: {0: {constraints: mem=2G}}, applications: {a: {charm: x, num_units: 1, constraints: mem=4G, to: [0]}}}`,
		"system-mismatch!":     `{machines: {0: {series: focal}}, applications: {a: {charm: x, num_units: 1, base: ubuntu@22.04, to: [0]}}}`,
		"unchecked-constraint": `applications: {a: {charm: x, num_units: 1, constraints: virt-type=kvm}}`,
		"machine-base":         `{series: focal, machines: {0: }, applications: {a: {charm: x, num_units: 1, base: ubuntu@22.04, to: [0]}}}`,
		"quoted-value":         `applications: {a: {charm: x, num_units: "1"}}`,
		"subordinate":          `applications: {a: {charm: "cs:ntp-4", num_units: 1}}`,
		"bad-name":             `applications: {Web_1: {charm: x, num_units: 1}}`,
		"text-order":           `d: {services: {m: {charm: x, num_units: 11}, z: {charm: x, to: m=2}}}`,
		"long-to":              `d: {services: {a: {charm: x, to: [0, 0]}}}`,
		"":                     `{machines: {0: {constraints: "mem=8G tags=a,b"}}, applications: {a: {charm: x, num_units: 1, constraints: mem=4G tags=b, to: [0]}}}`,
	} {
		if got := codes(files{"b.yaml": bundle}.validate()); got != code {
			t.Errorf("got [%s], want [%s] for\n%s", got, code, bundle)
		}
	}
}

func TestDeploymentsInherit(t *testing.T) {
	given := files{
		"included.yaml": "first: {services: {a: {charm: x, num_units: 2}, b: {charm: x, num_units: 2}}}",
		"d.yaml": "include-config: included.yaml\nsecond: {services: {a: {num_units: 3}, c: {charm: x}}}\n" +
			"child: {inherits: [first, second], services: {b: {num_units: 1}}}",
	}
	if got := machines(given.run(berth.Request{Command: berth.Validate, Deployment: "child"})); got != "a/0=0 a/1=1 b/0=2 c/0=3" {
		t.Errorf("the child and then its earlier parent must win; got %s", got)
	}
	mustHave(t, machines(given.validate()), "--deployment", "first, second and child")
}

func TestConstraintsChooseHosts(t *testing.T) {
	const hosts = `hosts:
  big:   {zone: a, arch: amd64, tags: [ssd, old], spaces: [oam], resources: {cpu: 8, memory: 4G, disk: 1T}}
  small: {zone: b, arch: amd64, tags: [ssd], spaces: [oam, dmz], resources: {cpu: 2, memory: 2047M, disk: 20G}}
  arm:   {zone: b, arch: arm64, tags: [ssd], spaces: [oam, dmz], resources: {cpu: 8, memory: 64G, disk: 1T}}`
	for fields, want := range map[string]string{
		"constraints: mem=2G": "big", "constraints: mem=2047.5": "big", "constraints: cpu-cores=3": "big", "constraints: root-disk=0.5T": "big",
		"constraints: 'tags=ssd,^old'": "small", "constraints: 'zones=b,c'": "small", "constraints: arch=arm64 mem=": "arm",
		"constraints: spaces=^dmz": "big", "bindings: {public: dmz}": "small", "constraints: tags=old zones=b": "",
		"constraints: tags=old mem=1G, to: ['lxd:any']": "big", "constraints: mem=5G, to: ['lxd:any']": "",
	} {
		given := files{"b.yaml": "applications: {a: {charm: x, num_units: 1, " + fields + "}}", "h.yaml": hosts}
		got := ""
		if result := given.run(berth.Request{}); result.Conflict == nil {
			got = hostsOf(result, "a")
		}
		if got != want {
			t.Errorf("%s went to %q, want %q", fields, got, want)
		}
		if other := given.run(berth.Request{Down: []string{cmp.Or(want, "big")}}); other.Conflict == nil {
			t.Errorf("%s also fits without %s", fields, want)
		}
	}
}
