package solver

import (
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/model"
)

// misuse answers a call whose arguments make no question.
func misuse(format string, args ...any) *model.Outcome {
	var diags diag.List
	diags.Errorf(model.Position{}, "usage", format, args...)
	return &model.Outcome{Status: model.Invalid, Diagnostics: diags.Items}
}

// refusal is the answer to options that cannot be followed, or nil.
func (o Options) refusal() *model.Outcome {
	for _, objective := range o.Objectives {
		if !slices.Contains(model.Objectives(), objective) {
			return misuse("there is no objective %q", objective)
		}
	}
	return nil
}
