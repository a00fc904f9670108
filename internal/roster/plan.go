package roster

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/model"
)

// Layout is where the solver put the seats and the declared machines.
type Layout struct {
	Seats, Machines []string // host names; nil without an inventory
	// Groups are seats that nothing tells apart, each in one pool or in none.
	Groups [][]int32
}

// Plan names the seats so that as many units as possible stay where they were.
func (r *Roster) Plan(layout Layout) *model.Plan {
	identities := make([]Identity, len(r.Seats))
	for i := range r.Seats {
		identities[i] = r.Seats[i].Identity
	}
	pooled := make([][]int32, len(r.Pools))
	for _, seats := range layout.Groups {
		if pool := r.Seats[seats[0]].Pool; pool != None {
			pooled[pool] = append(pooled[pool], seats...)
		} else if r.Problem.Previous != nil && len(seats) > 1 {
			r.match(seats, Pool{}, layout.Seats, identities)
		}
	}
	for pool, seats := range pooled {
		slices.Sort(seats)
		r.match(seats, r.Pools[pool], layout.Seats, identities)
	}
	for _, seats := range layout.Groups {
		if pool := r.Seats[seats[0]].Pool; pool != None && r.Pools[pool].Loose {
			slotInKeyOrder(seats, identities)
		}
	}
	if len(r.Pools) > 0 {
		r.copySlots(identities)
	}
	return r.list(identities, layout)
}

// copySlots gives each for-each unit the slot of its namesake, whichever seat it took.
func (r *Roster) copySlots(identities []Identity) {
	slots := map[[2]string]int{}
	for i := range r.Seats { // parents come first
		application, identity := &r.Problem.Applications[r.Seats[i].App], &identities[i]
		if slot, ok := slots[[2]string{application.ForEach, identity.Key}]; ok {
			identity.Slot = slot
		}
		slots[[2]string{application.Name, identity.Key}] = identity.Slot
	}
}

// match hands out the identities of some seats and a pool's spare ones.
func (r *Roster) match(seats []int32, pool Pool, hosts []string, identities []Identity) {
	offered := make([]Identity, 0, len(seats)+len(pool.Spare))
	for _, seat := range seats {
		offered = append(offered, r.Seats[seat].Identity)
	}
	offered = append(offered, pool.Spare...)
	given, filled := make([]bool, len(offered)), make([]bool, len(seats))
	give := func(identity, seat int) {
		given[identity], filled[seat] = true, true
		identities[seats[seat]] = offered[identity]
		if pool.Loose {
			identities[seats[seat]].Slot = r.Seats[seats[seat]].Slot
		}
	}
	waiting := map[string][]int{}
	for i, identity := range offered {
		switch {
		case identity.Old == nil:
		case i < len(seats) && identity.Old.Host == hosts[seats[i]]:
			give(i, i)
		default:
			waiting[identity.Old.Host] = append(waiting[identity.Old.Host], i)
		}
	}
	for i, seat := range seats {
		if queue := waiting[hosts[seat]]; !filled[i] && len(queue) > 0 {
			give(queue[0], i)
			waiting[hosts[seat]] = queue[1:]
		}
	}
	for i := range seats {
		if !filled[i] && !given[i] && offered[i].Old != nil {
			give(i, i)
		}
	}
	next := 0
	for i := range seats {
		if !filled[i] {
			for given[next] {
				next++
			}
			give(next, i)
		}
	}
}

func slotInKeyOrder(seats []int32, identities []Identity) {
	slots := make([]int, len(seats))
	for i, seat := range seats {
		slots[i] = identities[seat].Slot
	}
	slices.Sort(slots)
	byKey := slices.SortedFunc(slices.Values(seats), func(a, b int32) int { return CompareKeys(identities[a].Key, identities[b].Key) })
	for i, seat := range byKey {
		identities[seat].Slot = slots[i]
	}
}

// list writes the plan: applications in the problem's order, units in slot order.
func (r *Roster) list(identities []Identity, layout Layout) *model.Plan {
	plan := &model.Plan{Units: make([]model.Unit, 0, len(r.Seats)), Next: make(map[string]int, len(r.Crews))}
	if previous := r.Problem.Previous; previous != nil {
		// Keys stay used up even while their application is out of the deployment.
		maps.Copy(plan.Next, previous.Next)
		for name := range r.previous {
			if _, ok := r.Index.Find(name); !ok {
				plan.Next[name] = r.firstUnused(&model.Application{Name: name})
			}
		}
	}
	order := make([]int32, len(r.Seats))
	for i := range order {
		order[i] = int32(i)
	}
	for _, crew := range r.Crews {
		slices.SortFunc(order[crew.First:crew.First+crew.Count], func(a, b int32) int { return identities[a].Slot - identities[b].Slot })
	}
	machines := r.label(identities, layout, order)
	for app, crew := range r.Crews {
		name := r.Problem.Applications[app].Name
		plan.Next[name] = crew.Next
		for _, seat := range order[crew.First : crew.First+crew.Count] {
			unit := model.Unit{Application: name, Key: identities[seat].Key, Slot: identities[seat].Slot, Machine: machines[seat]}
			if layout.Seats != nil {
				unit.Host = layout.Seats[seat]
			}
			plan.Units = append(plan.Units, unit)
		}
	}
	return plan
}
