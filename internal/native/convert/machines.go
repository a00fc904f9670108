package convert

import (
	"slices"
	"strconv"

	"github.com/berth-planner/berth/model"
)

// unitRef is an application's unit, by its slot.
type unitRef struct {
	app  *model.Application
	slot int
}

func (s unitRef) item() *model.Placement { return &s.app.To[s.app.Item(s.slot)] }

// withoutMachines says with rules what Juju says with machines. One unit stands
// for each machine: the others follow it, and no two such units share a host.
func withoutMachines(problem *model.Problem) *model.Problem {
	plain := *problem
	plain.Machines, plain.Rules, plain.Applications = nil, nil, slices.Clone(problem.Applications)
	var representatives []unitRef
	unitsOn := map[string][]unitRef{}
	for i := range plain.Applications {
		app := &plain.Applications[i]
		app.To = slices.Clone(app.To)
		for slot := 0; slot < app.Units && len(app.To) > 0; slot++ {
			if s := (unitRef{app, slot}); s.item().NewMachine {
				representatives = append(representatives, s)
			} else if s.item().Kind == model.OnMachine {
				unitsOn[s.item().Target] = append(unitsOn[s.item().Target], s)
			}
		}
	}
	for _, machine := range problem.Machines {
		units := unitsOn[machine.ID]
		// To follow a unit is to join its container, so the representative is outside a container if any unit is.
		representative := units[max(0, slices.IndexFunc(units, func(s unitRef) bool { return s.item().Container == "" }))]
		for _, s := range units {
			item := s.item()
			if item.Kind, item.Target, item.Slot = model.OnSlot, representative.app.Name, representative.slot; s == representative {
				item.Kind, item.Target = model.Anywhere, ""
			}
		}
		representatives = append(representatives, representative)
		for _, filter := range machine.Filters {
			filter.Units = selectorOf(units)
			plain.Rules = append(plain.Rules, filter)
		}
	}
	if len(representatives) > 1 {
		plain.Rules = append(plain.Rules, model.Rule{
			ID: "machines", Kind: model.Apart, Units: selectorOf(representatives), Scope: "host", Limit: 1,
			Text: "each of these stands for a machine, which takes a whole host", At: problem.MachinesAt,
		})
	}
	plain.Rules = append(plain.Rules, problem.Rules...)
	return &plain
}

// selectorOf names an application where it can stand for all its units.
func selectorOf(units []unitRef) model.Selector {
	counts := map[*model.Application]int{}
	for _, s := range units {
		counts[s.app]++
	}
	var names []string
	for _, s := range units {
		if counts[s.app] < s.app.Units {
			names = append(names, s.app.Name+"/"+strconv.Itoa(s.slot))
		} else if s.slot == 0 {
			names = append(names, s.app.Name)
		}
	}
	return model.Names(names...)
}
