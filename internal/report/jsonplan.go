package report

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/model"
)

func (w *jsonWriter) units(problem *model.Problem, plan *model.Plan) {
	zones, members := zonesOf(problem), map[[2]string]model.Member{}
	for i := range problem.Applications {
		for _, member := range problem.Applications[i].Members {
			members[[2]string{problem.Applications[i].Name, member.Key}] = member
		}
	}
	w.key("units")
	w.nest("{}", func() {
		for i := range plan.Units {
			unit := &plan.Units[i]
			w.key(unit.Application, "/", unit.Key)
			w.record(func() {
				w.textField("host", unit.Host)
				w.textField("zone", zones[unit.Host])
				w.textField("machine", unit.Machine)
				if unit.Slot != model.NoSlot {
					w.key("slot")
					w.number(unit.Slot)
				}
				member := members[[2]string{unit.Application, unit.Key}]
				w.textField("flavor", member.Flavor)
				if member.FoundOn != "" && member.FoundOn == unit.Host {
					w.field("found", true)
				}
			})
		}
	})
}

// applications also lists those that only the plan remembers, so that their keys
// are not used again should they come back.
func (w *jsonWriter) applications(problem *model.Problem, plan *model.Plan) {
	byApplication := make(map[string][]*model.Unit, len(problem.Applications))
	for name := range plan.Next {
		byApplication[name] = nil
	}
	for _, appUnits := range groupBy(unitsOf(plan), func(unit *model.Unit) string { return unit.Application }) {
		byApplication[appUnits[0].Application] = appUnits
	}
	pending := map[string][]model.Unit{}
	for _, unit := range plan.Pending {
		pending[unit.Application] = append(pending[unit.Application], unit)
	}
	w.key("applications")
	w.nest("{}", func() {
		for i := range problem.Applications {
			app := &problem.Applications[i]
			w.application(app, byApplication[app.Name], pending[app.Name], plan)
			delete(byApplication, app.Name)
		}
		for _, name := range slices.Sorted(maps.Keys(byApplication)) {
			w.application(&model.Application{Name: name}, byApplication[name], nil, plan)
		}
	})
}

func (w *jsonWriter) application(app *model.Application, units []*model.Unit, pending []model.Unit, plan *model.Plan) {
	w.key(app.Name)
	w.record(func() {
		if app.Global {
			w.field("global", true)
		}
		w.key("hosts")
		w.record(func() {
			for _, unit := range units {
				w.textField(unit.Key, unit.Host)
			}
		})
		if len(pending) > 0 && pending[0].Slot != model.NoSlot {
			w.key("pending")
			w.record(func() {
				for _, unit := range pending {
					w.key(unit.Key)
					w.number(unit.Slot)
				}
			})
		}
		if next, known := plan.Next[app.Name]; known && !app.Global {
			w.key("next")
			w.number(next)
		}
		if len(app.Retired) > 0 {
			w.field("retired", app.Retired)
		}
	})
}
