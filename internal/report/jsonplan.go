package report

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/model"
)

func (w *jsonWriter) units(problem *model.Problem, plan *model.Plan) {
	zones := zonesOf(problem)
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
	w.key("applications")
	w.nest("{}", func() {
		for i := range problem.Applications {
			app := &problem.Applications[i]
			w.application(app.Name, app.Global, byApplication[app.Name], plan)
			delete(byApplication, app.Name)
		}
		for _, name := range slices.Sorted(maps.Keys(byApplication)) {
			w.application(name, false, byApplication[name], plan)
		}
	})
}

func (w *jsonWriter) application(name string, global bool, units []*model.Unit, plan *model.Plan) {
	w.key(name)
	w.record(func() {
		if global {
			w.field("global", true)
		}
		w.key("hosts")
		w.record(func() {
			for _, unit := range units {
				w.textField(unit.Key, unit.Host)
			}
		})
		if next, known := plan.Next[name]; known && !global {
			w.key("next")
			w.number(next)
		}
	})
}
