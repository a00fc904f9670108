package heat_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/berth-planner/berth/internal/platform"
)

// FuzzTemplate holds that any template is refused or else written with the same units.
func FuzzTemplate(f *testing.F) {
	others := folder{}
	for _, c := range rewriteCases(f) {
		maps.Copy(others, c.files)
		f.Add(c.files["stack.yaml"], c.files["env.yaml"])
	}
	f.Add(inGroup(2, "rules: {max_server_per_host: 2}")["stack.yaml"], "parameter_defaults: {zone: west}")
	f.Add(hinting("same_host")["stack.yaml"], "resource_registry: {'OS::Nova::*': 'My::*', My::Server: node.yaml}")
	f.Fuzz(func(t *testing.T, template, environment string) {
		files := maps.Clone(others).with("stack.yaml", template).with("env.yaml", environment)
		maps.Clone(files).inCloud().read(platform.Input{Retire: []string{"rg/0"}})
		if r := files.read(platform.Input{Output: output}); r.Writers[output] == nil {
			return
		}
		written, first := files.write(t, platform.Input{})
		if first.diags.HasErrors() {
			return
		}
		if second := written.read(platform.Input{}); second.diags.HasErrors() || !slices.Equal(first.units(), second.units()) {
			t.Errorf("%v became %v:\n%s", first.units(), second.units(), second.said())
		}
	})
}
