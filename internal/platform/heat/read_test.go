package heat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/platform"
)

const head = "heat_template_version: 2021-04-16\n"

func server(properties string) string {
	return "{type: OS::Nova::Server, properties: {flavor: small, " + properties + "}}"
}

func group(name string, count any, member string, more ...string) string {
	return fmt.Sprintf("  %s: {type: OS::Heat::ResourceGroup, properties: {count: %v, resource_def: %s, %s}}\n", name, count, member, strings.Join(more, ", "))
}

// stack is a template with parameters on line 2, and resources from line 4.
func stack(parameters string, resources ...string) folder {
	return folder{"stack.yaml": head + "parameters: {" + parameters + "}\nresources:\n" + strings.Join(resources, "")}
}

func (f folder) with(name, text string) folder {
	return platform.MergeMaps(f, folder{name: text})
}

func set(words ...string) platform.Input {
	flags := platform.Input{Set: map[string]string{}}
	for _, word := range words {
		name, text, _ := strings.Cut(word, "=")
		flags.Set[name] = text
	}
	return flags
}

const node = head + "parameters: {n: {type: number, default: 1}}\nresources:\n" +
	"  rg: {type: OS::Heat::ResourceGroup, properties: {count: {get_param: n}, resource_def: {type: OS::Nova::Server, properties: {flavor: small}}}}\n"

func TestUnits(t *testing.T) {
	sized := func() folder {
		return stack("n: {type: number, default: 1}, unset: {type: string}", group("rg", "{get_param: n}", server("image: {get_param: unset}")))
	}
	nested := func(properties string) folder {
		return stack("", "  a: {type: node.yaml, properties: {"+properties+"}}\n").with("node.yaml", node)
	}
	conditional := func(condition string) folder {
		f := stack("p: {type: string, default: yes}", "  vm: {type: OS::Nova::Server, condition: c, properties: {flavor: small}}\n")
		return f.with("stack.yaml", f["stack.yaml"]+"conditions: {c: "+condition+"}\n")
	}
	for name, c := range map[string]struct {
		files folder
		flags platform.Input
		want  string
	}{
		"a default":                       {files: sized(), want: "rg/0"},
		"--set":                           {sized(), set("n=2"), "rg/0 rg/1"},
		"parameters over their defaults":  {files: sized().with("env.yaml", "parameters: {n: 2}").with("env2.yaml", "parameter_defaults: {n: 3}"), want: "rg/0 rg/1"},
		"the later environment":           {files: sized().with("env.yaml", "parameters: {n: 2}").with("env2.yaml", "parameters: {n: 0}")},
		"null is unset":                   {files: sized().with("env.yaml", "parameters: {n: null}"), want: "rg/0"},
		"defaults reach every depth":      {files: nested("").with("env.yaml", "parameter_defaults: {n: 2}"), want: "a.rg/0 a.rg/1"},
		"a property over those":           {files: nested("n: 1").with("env.yaml", "parameter_defaults: {n: 2}"), want: "a.rg/0"},
		"a fraction is cut":               {files: stack("", group("rg", 2.7, server(""))), want: "rg/0 rg/1"},
		"gaps":                            {files: stack("", group("rg", 3, server(""), "removal_policies: [{resource_list: [1]}]")), want: "rg/0 rg/2 rg/3"},
		"--retire":                        {stack("", group("rg", 3, server(""))), platform.Input{Retire: []string{"rg/1"}}, "rg/0 rg/2 rg/3"},
		"groups in groups":                {files: stack("", group("a", 2, "{type: node.yaml}")).with("node.yaml", node), want: "a.rg/0.0 a.rg/1.0"},
		"the index as a count":            {files: stack("", group("a", 3, "{type: node.yaml, properties: {n: '%index%'}}")).with("node.yaml", node), want: "a.rg/1.0 a.rg/2.0 a.rg/2.1"},
		"a URL":                           {files: stack("", "  a: {type: 'https://example.org/x/node.yaml'}\n").with("node.yaml", node), want: "a.rg/0"},
		"a chain":                         {files: stack("", "  c: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::None, node.yaml]}}\n").with("node.yaml", node), want: "c.rg/1.0"},
		"a scaling group's least size":    {files: stack("", "  g: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 2, max_size: 5, desired_capacity: 0, resource: "+server("")+"}}\n"), want: "g/0 g/1"},
		"a chain of registry entries":     {files: stack("", "  a: {type: My::A}\n").with("env.yaml", "resource_registry: {'My::*': 'Our::*', Our::A: node.yaml}").with("node.yaml", node), want: "a.rg/0"},
		"a registry entry for one name":   {files: stack("", "  a: "+server("")+"\n  b: "+server("")+"\n").with("env.yaml", "resource_registry: {resources: {a: {OS::Nova::Server: OS::Heat::None}}}"), want: "b/0"},
		"yes becomes True":                {files: conditional("{equals: [{get_param: p}, 'True']}"), want: "vm/0"},
		"and, or and contains":            {files: conditional("{and: [{or: [false, {contains: [a, [a]]}]}, {not: false}]}"), want: "vm/0"},
		"a false term decides":            {files: conditional("{and: [{equals: [{get_param: 'OS::stack_id'}, x]}, false]}")},
		"equals does not coerce":          {files: conditional("{equals: [{get_param: p}, true]}")},
		"a stand-in for an unknown count": {stack("", "  r: {type: OS::Heat::RandomString}\n", group("rg", "{get_attr: [r, value]}", server(""))), set("rg.count=1"), "rg/0"},
	} {
		r := c.files.read(c.flags)
		if got := strings.Join(r.units(), " "); got != c.want || r.said() != "" {
			t.Errorf("%s: got %q, want %q\n%s", name, got, c.want, r.said())
		}
	}
}

func TestFunctions(t *testing.T) {
	const parameters = "list: {type: comma_delimited_list, default: 'a, b'}, map: {type: json, default: {'1': one, k: [x, y]}}"
	for expression, want := range map[string]string{
		"{get_param: [list, '1']}": " b",
		"{list_join: ['', [x, {get_param: [map, 1]}, {get_param: [map, '1']}]]}":                        "xone",
		"{str_replace: {template: ab a, params: {a: b, ab: a}}}":                                        "a b",
		"{yaql: {expression: $.data.b, data: {map_replace: [{a: p}, {keys: {a: b}, values: {p: q}}]}}}": "q",
		"{str_split: [',', 'p,q', 1]}":                                                                  "q",
		"{list_join: ['-', {list_concat_unique: [[a, b], [b, c]]}]}":                                    "a-b-c",
		"{list_join: ['-', {filter: [[b], [a, b, c]]}]}":                                                "a-c",
		"{list_join: ['-', {repeat: {for_each: {X: [a, b], Y: ['1']}, template: XY}}]}":                 "a1-b1",
		"{yaql: {expression: $.data.a, data: {map_merge: [{a: p}, {a: q}]}}}":                           "q",
		"{list_join: ['-', [a, {if: [false, b]}, {if: [true, c, d]}]]}":                                 "a-c",
		"{yaql: {expression: 'str(len($.data) * 7 / 4 mod 2)', data: [p, q]}}":                          "1",
	} {
		r := stack(parameters, "  v: {type: OS::Heat::Value, properties: {value: "+expression+"}}\n",
			"  user: "+server("availability_zone: {get_attr: [v, value]}")+"\n").read(platform.Input{})
		if got := zoneRules(r.Problem)["user/0"]; got != want {
			t.Errorf("%s gives %q, not %q\n%s", expression, got, want, r.said())
		}
	}
}

func TestMergeStrategies(t *testing.T) {
	for strategy, want := range map[string]string{"overwrite": "c", "merge": "xc", "deep_merge": "xac"} {
		zone := "{str_replace: {template: ABC, params: {A: {get_param: [p, top]}, B: {get_param: [p, in, a]}, C: {get_param: [p, in, c]}}}}"
		r := stack("p: {type: json}", "  vm: "+server("availability_zone: "+zone)+"\n").
			with("env.yaml", "parameters: {p: {top: x, in: {a: a}}}").
			with("env2.yaml", "parameter_merge_strategies: {p: "+strategy+"}\nparameters: {p: {in: {c: c}}}").read(platform.Input{})
		if got := zoneRules(r.Problem)["vm/0"]; got != want {
			t.Errorf("%s gives %q\n%s", strategy, got, r.said())
		}
	}
}

func TestDiagnostics(t *testing.T) {
	retire := func(unit string) platform.Input { return platform.Input{Retire: []string{unit}} }
	pool := func(count int, more ...string) string {
		return group("pool", count, "{type: OS::Octavia::PoolMember, properties: {address: {get_attr: [rg, first_address, '%index%']}}}", more...)
	}
	bomb := stack("", group("a", 1000, "{type: node.yaml, properties: {n: 1000}}")).with("node.yaml", node)
	reader := head + "parameters: {i: {type: number}, all: {type: json}}\noutputs: {o: {value: {get_param: [all, {get_param: i}]}}}\n"
	for _, c := range []struct {
		files folder
		flags platform.Input
		want  string
	}{
		{files: stack("n: {type: number}", group("rg", "{get_param: n}", server(""))), want: "error unset-parameter stack.yaml:2 parameter n has no value, and the count of rg depends on it; give --set n=VALUE"},
		{stack("size: {type: number}"), set("sise=1"), `error unknown-name stack.yaml:0 --set sise: the stack has no such parameter; did you mean "size"?`},
		{stack("n: {type: number}").with("env.yaml", "parameters: {n: 1}"), set("n=2"), "warning parameter-conflict env.yaml:1"},
		{files: stack("", group("rg", "{yaql: {expression: '$.data.aggregate($1 + $2)', data: [1]}}", server(""))), want: "give --set rg.count=VALUE"},
		{stack("n: {type: number, constraints: [{range: {max: 3}}]}"), set("n=4"), "error bad-value stack.yaml:2 parameter n must be at most 3"},
		{stack("p: {type: string, constraints: [{allowed_values: [a]}]}"), set("p=b"), "parameter p must be one of"},
		{files: stack("size: {type: number}", group("rg", "{get_param: sise}", server(""))), want: `error unknown-name stack.yaml:4 there is no parameter "sise"`},
		{files: stack("", group("rg", "{Fn::Select: [0, [1]]}", server(""))), want: "error template-version stack.yaml:4"},
		{files: stack("", group("rg", -1, server(""))), want: "error bad-value stack.yaml:4 count must be a number from 0 up"},
		{files: stack("", group("rg", 1, server(""), "cuont: 2")), want: `did you mean "count"?`},
		{files: stack("", "  a: {type: stack.yaml}\n"), want: "error cycle stack.yaml:4 a template includes itself"},
		{files: stack("", "  a: {type: gone.yaml}\n"), want: "error missing-file stack.yaml:4"},
		{files: stack("", "  a: {type: node.yml}\n"), want: "ends in .yaml or .template"},
		{files: stack("", group("rg", 1_000_000_000_000, server(""))), want: "error limit stack.yaml:4"},
		{files: bomb, want: "error limit node.yaml:4"},
		{files: stack("", group("rg", 1001, server(""))), want: "warning heat-limit"},
		{files: stack("", "  a: {type: OS::Magnum::Cluster}\n"), want: "warning unplanned-resource stack.yaml:4"},
		{files: stack("", "  a: {type: My::Thing}\n"), want: "if an environment file maps it"},
		{files: folder{"env.yaml": "parameters: {n: 1}"}, want: "give the template"},
		{files: stack("").with("env.yaml", "parameters: {}\njobs: {}"), want: "error unrecognised env.yaml:1"},
		{files: stack("", "  a: {type: a.yaml}\n").with("a.yaml", head+"resources: {b: {type: b.yaml}}").with("b.yaml", head+"resources: {a: {type: a.yaml}}"), want: "itself: a.yaml > b.yaml > a.yaml"},
		{files: stack("").with("env.yaml", node), want: "error two-deployments env.yaml:1"},
		{files: folder{"stack.yaml": "AWSTemplateFormatVersion: '2010-09-09'"}, want: "CloudFormation"},
		{files: stack("", group("rg", 1, server("name: %index%"))), want: "error unquoted-index stack.yaml:4"},
		{files: stack("l: {type: json, default: [a]}", "  vm: "+server("name: {get_param: [l, '%index%']}")+"\n"), want: "warning index-lookup stack.yaml:4 Heat replaces %index% only in"},
		{files: stack("l: {type: json, default: [a]}", group("rg", 2, server("availability_zone: {get_param: [l, '%index%']}"))), want: "warning missed-lookup stack.yaml:4"},
		{files: stack("", group("a", 2, "{type: OS::Heat::ResourceGroup, properties: {resource_def: "+server("name: n%index%")+"}}")), want: "warning index-taken stack.yaml:4"},
		{files: stack("", group("rg", 2, server("")), pool(3)), want: "warning unpaired-groups stack.yaml:5 pool pairs up with rg by member name, but has 3 members (0, 1 and 2) against 2 members"},
		{files: stack("", group("rg", 2, server("")), pool(2, "removal_policies: [{resource_list: ['0']}]")), want: "warning unpaired-groups stack.yaml:5"},
		{files: stack("", group("rg", 2, server("")), group("p", 2, "{type: r.yaml, properties: {i: '%index%', all: {get_attr: [rg, refs_map]}}}")).with("r.yaml", reader), want: "warning index-type r.yaml:3"},
		{files: stack("", "  vm: "+server("")+"\n  d: {type: OS::Heat::SoftwareDeploymentGroup, properties: {servers: [{get_resource: vm}]}}\n"), want: "warning refs-list stack.yaml:5"},
		{files: stack("", group("rg", 2, server(""), "removal_policies: [{resource_list: [6c1d-42]}]")), want: "warning removal-by-id stack.yaml:4"},
		{stack("", "  vm: "+server("")+"\n"), retire("vm/0"), "so --previous must say where it is"},
		{stack("", group("rg", 2, server("")), pool(2)), retire("pool/1"), "warning retired-partner stack.yaml:4 member 1 of rg goes too"},
		{stack("", group("rg", 2, server(""))), retire("rg/7"), "error no-such-unit"},
		{stack("", group("rg", 2, server(""), "removal_policies: [{resource_list: ['0']}]")), retire("rg/0"), "warning already-retired"},
	} {
		if said := c.files.read(c.flags).said(); !strings.Contains(said, c.want) {
			t.Errorf("for\n%swant %s, but berth said:\n%s", c.files["stack.yaml"], c.want, said)
		}
	}
}
