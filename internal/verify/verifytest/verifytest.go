// Package verifytest makes problems and plans for the tests of other packages.
package verifytest

import (
	"strconv"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// Problem reads a native file called site.yaml, after a first line `berth: 1`.
func Problem(t testing.TB, text string) *model.Problem {
	t.Helper()
	source := platform.NewSource("site.yaml", []byte("berth: 1\n"+strings.TrimPrefix(text, "\n")))
	if source.Syntax != nil {
		t.Fatalf("%v in\n%s", source.Syntax, text)
	}
	var diags diag.List
	problem := native.Read([]*platform.Source{source}, &platform.HostSet{}, &diags)
	if diags.HasErrors() {
		t.Fatalf("%v in\n%s", diags.Items, text)
	}
	return &problem
}

// Plan reads words of the form UNIT[#SLOT]=HOST[@MACHINE].
func Plan(words string) *model.Plan {
	plan := &model.Plan{}
	for word := range strings.FieldsSeq(words) {
		name, where, _ := strings.Cut(word, "=")
		name, slot, hasSlot := strings.Cut(name, "#")
		slash := strings.LastIndexByte(name, '/')
		unit := model.Unit{Application: name[:slash], Key: name[slash+1:], Slot: model.NoSlot}
		unit.Host, unit.Machine, _ = strings.Cut(where, "@")
		if hasSlot {
			unit.Slot, _ = strconv.Atoi(slot)
		}
		plan.Units = append(plan.Units, unit)
	}
	return plan
}

// Words spells a plan as [Plan] reads it.
func Words(plan *model.Plan) string {
	if plan == nil {
		return "none"
	}
	words := make([]string, len(plan.Units))
	for i, unit := range plan.Units {
		if words[i] = unit.Name(); unit.Slot != model.NoSlot {
			words[i] += "#" + strconv.Itoa(unit.Slot)
		}
		if words[i] += "=" + unit.Host; unit.Machine != "" && unit.Machine != unit.Host {
			words[i] += "@" + unit.Machine
		}
	}
	return strings.Join(words, " ")
}
