package juju

import (
	"slices"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// FuzzConstraints holds that what is written of constraints reads back the same.
func FuzzConstraints(f *testing.F) {
	for _, seed := range []string{"cpu-cores=4 mem=1.5G root-disk=", `tags=a,^b zones=east\ wing spaces=oam`, "mem=4GB arch=x", "mem=1e99P"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var diags diag.List
		parsed := parseConstraints(yamlnode.TextEntry("constraints", text), &diags)
		if diags.HasErrors() {
			return
		}
		if again := parseConstraints(yamlnode.TextEntry("constraints", parsed.String()), &diags); !slices.Equal(again, parsed) {
			t.Fatalf("%q was written as %q and read as %q", text, parsed, again)
		}
		for _, c := range parsed {
			if c.amount < 0 || !parsed.imply(c) {
				t.Fatalf("%q gives %+v", text, c)
			}
		}
	})
}

func FuzzPlacement(f *testing.F) {
	for _, seed := range []string{"0", "new", "lxd:db/1", "kvm:db=0", "lxd:zone:az1", "lxc:any", "maas=ash", "0/lxd/0", "db/99999999999999999999"} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, deployer bool) {
		item, ok := parseItem(text, map[bool]dialect{true: deployerDialect}[deployer])
		if ok && (item.Slot < 0 || !strings.Contains(text, item.Target) || (item.Target == "") != (item.Kind == model.Anywhere)) {
			t.Fatalf("%q gives %+v", text, item)
		}
	})
}
