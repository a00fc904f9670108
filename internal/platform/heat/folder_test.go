package heat_test

import (
	"strings"
	"testing"

	"github.com/berth-planner/berth"
)

func TestFolders(t *testing.T) {
	const three = "parameters: {n: 3}\n"
	top := func() folder {
		return stack("n: {type: number, default: 1}", "  rg: {type: OS::Heat::ResourceGroup, properties: {count: {get_param: n}, resource_def: "+server("")+"}}\n")
	}
	for _, c := range []struct {
		files       folder
		units, said string
	}{
		{top().with("site.env", three), "rg/0 rg/1 rg/2", "[]"},
		{top().with("site.txt", three), "rg/0 rg/1 rg/2", "[]"},
		{top().with("environment", "parameter_defaults: {n: 2}"), "rg/0 rg/1", "[]"},
		{top().with("a.conf", three).with("b.yaml", "parameters: {n: 2}"), "rg/0 rg/1", "a.conf sets n otherwise"},
		{top().with("site.env", "parameters: {n: 2}").with("site.env.1", three), "rg/0 rg/1", "[]"},
		{top().with("site.env.sample", three), "rg/0", "site.env.sample"},
		{top().with("environments/big.yaml", three), "rg/0", "environments/"},
		{top().with("parameters.yml", "parameters: {database_host: x}"), "rg/0", "parameters.yml"},
		{top().with("secrets.env", "N=3\n").with("disk.img", "\x00\xff"), "rg/0", "[]"},
		{folder{"top.template": top()["stack.yaml"]}, "rg/0", "[]"},
		{ // the top template is not the first, which only a subfolder's names
			stack("", "  tier: {type: lib/tier.yaml}\n").with("lib/tier.yaml", head+"resources: {n: {type: ../node.yaml}}").with("node.yaml", plain("")["stack.yaml"]),
			"tier.n.vm/0", "[]",
		},
	} {
		a := c.files.run(t, berth.Request{Command: berth.Validate, Inputs: []string{"."}})
		if a.units() != c.units || !strings.Contains(a.said(), c.said) {
			t.Errorf("%v gives %s and says %s", c.files, a.units(), a.said())
		}
	}
}
