package availability

import (
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// Check reports the `available` rules that could never hold. The roster must be sound.
func Check(r *roster.Roster, diags *diag.List) {
	if len(r.Problem.Availability) == 0 {
		return
	}
	for i := range r.Problem.Availability {
		switch rule := &r.Problem.Availability[i]; {
		case rule.ID == "":
			diags.Errorf(rule.At, "bad-rule", "an availability has no ID")
		case rule.Kind < model.MinUp || rule.Kind > model.MaxDownPercent || rule.Amount < 0:
			diags.Errorf(rule.At, "bad-rule", "availability %s has no known Kind, or a negative Amount", rule.ID)
		}
	}
	// The count of these follows the hosts that are up, which is no mistake in a file.
	varies := func(unit int32) bool {
		app := &r.Problem.Applications[r.Units[unit].App]
		return app.Global || app.Staged || app.Resident
	}
	reported := map[*model.Availability]bool{}
	for _, minimum := range New(r).All {
		// A platform's own rule, which has a text, may ask for more than there is.
		if rule := minimum.Rule; rule != nil && rule.Text == "" && minimum.Loss > len(minimum.Units) && !reported[rule] &&
			!slices.ContainsFunc(minimum.Units, varies) {
			reported[rule] = true
			diags.Errorf(rule.At, "bad-value", "min is %d, but %s has only %s", minimum.Loss, minimum.Name, phrase.Count(len(minimum.Units), "unit"))
		}
	}
}
