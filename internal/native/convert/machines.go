package convert

import (
	"slices"
	"strconv"

	"github.com/berth-planner/berth/model"
)

// seat is an application's unit, by its slot.
type seat struct {
	app  *model.Application
	slot int
}

func (s seat) item() *model.Placement { return &s.app.To[s.app.Item(s.slot)] }

// withoutMachines says with rules what Juju says with machines. One unit stands
// for each machine: the others follow it, and no two such units share a host.
func withoutMachines(problem *model.Problem) *model.Problem {
	plain := *problem
	plain.Machines, plain.Rules, plain.Applications = nil, nil, slices.Clone(problem.Applications)
	var anchors []seat
	tenants := map[string][]seat{}
	for i := range plain.Applications {
		app := &plain.Applications[i]
		app.To = slices.Clone(app.To)
		for slot := 0; slot < app.Units && len(app.To) > 0; slot++ {
			if s := (seat{app, slot}); s.item().NewMachine {
				anchors = append(anchors, s)
			} else if s.item().Kind == model.OnMachine {
				tenants[s.item().Target] = append(tenants[s.item().Target], s)
			}
		}
	}
	for _, machine := range problem.Machines {
		seats := tenants[machine.ID]
		// To follow a unit is to join its container, so the anchor is on the metal if any is.
		anchor := seats[max(0, slices.IndexFunc(seats, func(s seat) bool { return s.item().Container == "" }))]
		for _, s := range seats {
			item := s.item()
			if item.Kind, item.Target, item.Slot = model.OnSlot, anchor.app.Name, anchor.slot; s == anchor {
				item.Kind, item.Target = model.Anywhere, ""
			}
		}
		anchors = append(anchors, anchor)
		for _, filter := range machine.Filters {
			filter.Units = selectorOf(seats)
			plain.Rules = append(plain.Rules, filter)
		}
	}
	if len(anchors) > 1 {
		plain.Rules = append(plain.Rules, model.Rule{
			ID: "machines", Kind: model.Apart, Units: selectorOf(anchors), Scope: "host", Limit: 1,
			Text: "each of these stands for a machine, which takes a whole host", At: problem.MachinesAt,
		})
	}
	plain.Rules = append(plain.Rules, problem.Rules...)
	return &plain
}

// selectorOf names an application where it can stand for all its units.
func selectorOf(seats []seat) model.Selector {
	counts := map[*model.Application]int{}
	for _, s := range seats {
		counts[s.app]++
	}
	var names []string
	for _, s := range seats {
		if counts[s.app] < s.app.Units {
			names = append(names, s.app.Name+"/"+strconv.Itoa(s.slot))
		} else if s.slot == 0 {
			names = append(names, s.app.Name)
		}
	}
	return model.Names(names...)
}
